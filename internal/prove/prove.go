package prove

import (
	"context"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
)

// Prover refutes the candidates of one program. It is safe for many goroutines.
type Prover struct {
	index      func() *index
	summaries  func() *summary.Prover
	smallSlice int
}

// New returns a prover, which does no work until it is asked.
func New(facts *flow.Facts) *Prover {
	p := &Prover{index: sync.OnceValue(func() *index { return newIndex(facts) }), smallSlice: smallSlice}
	p.summaries = sync.OnceValue(func() *summary.Prover { return summary.New(facts, p.index().graph) })
	return p
}

// Prove returns why a candidate happens in no execution, or "" if it cannot tell.
func (p *Prover) Prove(ctx context.Context, c *flow.Candidate) string {
	// These stand for more than their own key.
	if ctx.Err() != nil || c.Incomplete != "" || c.Bundle != nil {
		return ""
	}
	g, ok := newGoal(p.index(), c)
	if !ok {
		return ""
	}
	for _, method := range []func() string{g.proveByBytes, g.proveByTwins, g.proveByBarriers} {
		if reason := method(); reason != "" {
			return reason
		}
	}
	if reason := p.proveByStates(ctx, g); reason != "" {
		return reason
	}
	return g.proveByRelations(ctx)
}

// Summarise returns why a candidate happens in no execution of the whole program, or "" if it cannot tell.
func (p *Prover) Summarise(ctx context.Context, c *flow.Candidate, deepest summary.Depth) string {
	flags, refuted := p.summaries().Refute(ctx, c, deepest)
	if !refuted {
		return ""
	}
	g, _ := newGoal(p.index(), c)
	var reasons []string
	for _, route := range g.pursuitsOf(nil) {
		reasons = append(reasons, route.claim())
	}
	return listed(reasons) + g.given(flags)
}

// Limits on the explorations of one candidate, or of one barrier, in states.
const (
	statesFromReset  = 4_000
	statesInScopes   = 1_500
	statesForBarrier = 20_000
	// smallSlice is the most instructions that the functions of a slice may have to be explored from reset.
	smallSlice = 2_500
)

// proveByStates widens the slice of a goal for as long as the defect seems to happen in it. It explores
// a small slice from reset, and a large one, cut down to its flags, from each scope.
func (p *Prover) proveByStates(ctx context.Context, g *goal) string {
	cutter := newCutter(g)
	cutter.widen()
	s := cutter.slice()
	if s.extent() > p.smallSlice {
		cutter = newCutter(g)
		if cutter.flagsOnly = true; !cutter.widen() {
			return ""
		}
		s = cutter.slice()
	}
	for work := 0; ctx.Err() == nil; s = cutter.slice() {
		e := newExplorer(s)
		e.work = work
		if s.extent() <= p.smallSlice {
			e.startFromReset()
		} else if !e.startInScopes() {
			break
		}
		if outcome := e.explore(); outcome == absent {
			return e.reason()
		} else if outcome == abandoned || !cutter.widen() {
			break
		}
		work = e.work
	}
	return ""
}
