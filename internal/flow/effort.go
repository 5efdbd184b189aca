package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// effort keeps the work of the fixed point in proportion to the program.
type effort struct {
	work      int // in instructions executed, or the like
	size      int // instructions in all instances
	nextSweep int // the work at which it is due
	allowance int // the work after which haste grows
	// coarse is set if there are too many handlers and control bytes to analyse each handler for
	// each state that start-up code passes through. Only the major bits then tell its instances apart.
	coarse bool
}

func newEffort(p *ir.Program, h *hardware, limits *tuning.Flow) effort {
	return effort{
		nextSweep: limits.SweepWork, allowance: limits.Work + limits.WorkPerInstr*len(p.Instrs),
		coarse: len(h.tracked) > limits.FineBytes && len(h.Handlers)*len(p.Instrs) > limits.FineWork,
	}
}

// haste is how much precision is given up for the sake of coming to an end.
type haste int

const (
	leisurely haste = iota
	hurried         // values widen at once, and new instances differ only in the major bits
	headlong        // a value that grows becomes any value, and a function gets one more instance at most
)

func (e *effort) haste() haste { return min(haste(e.work/e.allowance), headlong) }

// grow adds to a value on a cycle, widening it after patience changes or as haste demands.
func (e *effort) grow(g *value.Growing, v value.Value, patience int, thresholds []uint64) bool {
	switch e.haste() {
	case leisurely:
		return g.Add(v, patience, thresholds)
	case hurried:
		return g.Add(v, 0, nil)
	default:
		return g.Add(v, value.NoPatience, nil)
	}
}

// sweep lets the instances and gaps rest that others have superseded, and reports whether any
// that were resting are needed again.
func (a *analysis) sweep() (revived bool) {
	a.collect()
	for _, in := range a.everyInstance {
		if in.visit != a.visit {
			in.dormant = true
		} else if in.dormant {
			a.revive(in)
			revived = true
		}
	}
	for _, g := range a.everyGap {
		if g.visit != a.visit {
			g.dormant = true
		} else if g.dormant {
			a.reviveGap(g)
			revived = true
		}
	}
	a.refund()
	a.nextSweep = a.work + a.Params.Flow.SweepWork + a.size/2
	return revived
}

// refund lets only the live instances count against the budget and the quotas.
func (a *analysis) refund() {
	a.budget = a.Params.Flow.Clones + a.Params.Flow.ClonesPerInstr*len(a.program.Instrs)
	clear(a.clones)
	for _, in := range a.live {
		if in.quota.fn != nil {
			a.clones[in.quota]++
			a.budget -= in.layout.size
		}
	}
}

func (a *analysis) revive(in *Instance) {
	if !in.dormant {
		return
	}
	in.dormant = false
	if in.lowest < len(in.dirty) {
		a.push(in)
	}
	for i := range in.nodes {
		for _, callee := range in.nodes[i].callees {
			a.revive(callee)
		}
	}
	in.eachGap(a.reviveGap)
}

func (a *analysis) reviveGap(g *gap) {
	if !g.dormant {
		return
	}
	if g.dormant = false; g.stale {
		a.staleGaps = append(a.staleGaps, g)
	}
	for _, root := range g.arrivals {
		a.revive(root)
	}
}
