package prove

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// mostBarriers is how many of the first tests of a handler are tried.
const mostBarriers = 2

// barrier is a block of the intruder's own function that it may be unable to enter while it interrupts
// the victim, as with a busy flag. One exploration settles every candidate whose intruder lies behind it.
type barrier struct {
	flow.Pair
	block *ir.Block // has one predecessor, which branches
}

// shelter is the part of the victim's own function that runs before a barrier can have been passed.
type shelter struct {
	// ends has, by block, the first instruction that is not sheltered, or zero.
	ends   []ir.InstrID
	reason string
}

func (s *shelter) lacks(instr *ir.Instr) bool {
	end := s.ends[instr.Block.Index]
	return end != 0 && instr.ID >= end
}

// proveByBarriers looks for a barrier between each victim and its intruder.
func (g *goal) proveByBarriers() string {
	if !g.fitsScope() || len(g.sites) < 2 {
		return ""
	}
	var reasons []string
	for _, pair := range g.Pairs {
		reason := g.barrierBetween(pair)
		if reason == "" {
			return ""
		}
		reasons = append(reasons, reason)
	}
	return listed(reasons)
}

func (g *goal) barrierBetween(pair flow.Pair) string {
	if pair.Victim.Handler == nil || pair.Intruder.Handler == nil {
		return ""
	}
	last := g.lastSite()
	if len(g.sites) == 2 {
		last = g.sites[0]
	}
	for _, site := range g.sites[1:max(len(g.sites)-1, 2)] {
		for _, block := range g.approachTo(visit{pair.Intruder, site}) {
			s := g.shelters.Get(barrier{pair, block}, g.shelterOf)
			if s != nil && !slices.ContainsFunc(g.leadsTo(visit{pair.Victim, last}), s.lacks) {
				return fmt.Sprintf("%s cannot get to %s while %s is on its way to %s, because it does not pass %s",
					pair.Intruder.Func.Name, g.where(site), another(pair), g.where(last), s.reason)
			}
		}
	}
	return ""
}

func another(pair flow.Pair) string {
	if pair.Victim == pair.Intruder {
		return "an earlier arrival of it"
	}
	return pair.Victim.Func.Name
}

// visit is a site as one context reaches it.
type visit struct {
	context *flow.Context
	site    ir.SiteID
}

// leadsTo returns the instructions of a context's own function that stand at a site, or call what leads to it.
func (x *index) leadsTo(v visit) []*ir.Instr {
	return x.leaders.Get(v, func(v visit) (found []*ir.Instr) {
		work := slices.Clone(x.bySite[v.site])
		for seen := map[*ir.Function]bool{}; len(work) > 0; work = work[1:] {
			f := work[0].Block.Func
			if f == v.context.Func {
				found = append(found, work[0])
			}
			if !seen[f] {
				seen[f], work = true, append(work, x.starters[f]...)
			}
		}
		return found
	})
}

// approachTo returns the first few blocks of a context's own function that a test leads to, and that
// every path to a site enters.
func (x *index) approachTo(v visit) (blocks []*ir.Block) {
	leaders, tree := x.leadsTo(v), x.outline(v.context.Func).dominators
	if len(leaders) == 0 {
		return nil
	}
	for b := leaders[0].Block; b != nil; b = tree.Parent(b) {
		if len(b.Preds) == 1 && b.Preds[0].Terminator().Op == ir.Branch &&
			!slices.ContainsFunc(leaders, func(instr *ir.Instr) bool { return !tree.Dominates(b, instr.Block) }) {
			blocks = append(blocks, b)
		}
	}
	slices.Reverse(blocks)
	return blocks[:min(len(blocks), mostBarriers)]
}

// shelterOf runs the victim from any state in which it can arrive. It returns nil if nothing is sheltered.
func (x *index) shelterOf(b barrier) *shelter {
	test := b.block.Preds[0].Terminator()
	g := &goal{index: x, Candidate: &flow.Candidate{}, barrier: b, sites: []ir.SiteID{test.Site}, instrs: []*ir.Instr{test}}
	cutter := newCutter(g)
	if cutter.follow(readsAmong(x.graph.Slice(test))); len(cutter.cells) == 0 {
		return nil
	}
	e := newExplorer(cutter.slice())
	e.budget = statesForBarrier
	for _, root := range b.Victim.Roots {
		e.startInScope(root, state{watch: e.watches.number(watch{stage: begun}), flags: isVictim})
	}
	if e.explore() != absent {
		return nil
	}
	s := &shelter{ends: make([]ir.InstrID, len(b.Victim.Func.Blocks)), reason: e.grounded("the test at "+g.where(test.Site), nil)}
	for _, id := range e.breaches {
		s.expose(x.Program.Instrs[id])
	}
	return s
}

// expose takes an instruction and all that can follow it out of the shelter.
func (s *shelter) expose(first *ir.Instr) {
	for work := []*ir.Instr{first}; len(work) > 0; work = work[1:] {
		if instr := work[0]; !s.lacks(instr) {
			s.ends[instr.Block.Index] = instr.ID
			for _, next := range instr.Block.Succs {
				work = append(work, next.Instrs[0])
			}
		}
	}
}

// passesBarrier reports whether the running activation is the intruder, and the block the barrier.
func (e *explorer) passesBarrier(b *ir.Block) bool {
	return b == e.barrier.block && e.now.flags&isVictim == 0 && e.arrivals[e.now.arrival].handler == e.barrier.Intruder.Handler
}

// advance notes where in its own function the victim of a barrier has last changed the state. Whatever
// others can do in a later gap, they can do from there on.
func (e *explorer) advance(s *step) {
	if e.barrier.block == nil || e.now.flags&isVictim == 0 || e.caller != 0 || s.role != acts {
		return
	}
	if e.now.since = s.ID; s.Op != ir.Call {
		e.now.since++
	}
}

// breach ends a state in which the barrier has been passed: at once for a handler that the victim waits for.
func (e *explorer) breach(s state) {
	switch {
	case s.flags&isVictim == 0:
		e.now, e.values = s, append(e.values[:0], e.invariants...)
		e.values = append(e.values, make([]int32, len(e.controls))...)
		e.now.watch = e.watches.number(watch{stage: intruded})
		e.finish()
	case s.since == 0:
		e.outcome = present
	default:
		e.breaches = append(e.breaches, s.since)
	}
}
