package flow

import "github.com/irqcheck/irqcheck/ir"

// effort keeps the work of the fixed point in proportion to the program.
type effort struct {
	work      int // in instructions executed, or the like
	size      int // instructions in all instances
	nextSweep int // the work at which it is due
}

func newEffort(p *ir.Program) effort { return effort{nextSweep: 20_000} }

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
	a.nextSweep = a.work + 20_000 + a.size/2
	return revived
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
