package prove

import (
	"context"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
)

// Prover refutes the candidates of one program. It is safe for many goroutines.
type Prover struct {
	index      func() *index
	smallSlice int
}

// New returns a prover, which does no work until it is asked.
func New(facts *flow.Facts) *Prover {
	return &Prover{index: sync.OnceValue(func() *index { return newIndex(facts) }), smallSlice: smallSlice}
}

// Prove returns why a candidate happens in no execution, or "" if it cannot tell.
func (p *Prover) Prove(ctx context.Context, c *flow.Candidate) string {
	if ctx.Err() != nil {
		return ""
	}
	g, ok := newGoal(p.index(), c)
	if !ok {
		return ""
	}
	if reason := p.proveByStates(ctx, g); reason != "" {
		return reason
	}
	return g.proveByRelations(ctx)
}

// Limits of one exploration, in states.
const (
	statesFromReset = 6_000
	statesInScopes  = 1_500
	// smallSlice is the most instructions that the functions of a slice may have to be explored from reset.
	smallSlice = 2_500
)

// proveByStates widens the slice for as long as the defect seems to happen in it.
func (p *Prover) proveByStates(ctx context.Context, g *goal) string {
	cutter := newCutter(g)
	for first := true; ctx.Err() == nil && (cutter.widen() || first); first = false {
		e := newExplorer(cutter.slice())
		if !e.start(e.size <= p.smallSlice) {
			break
		}
		switch e.explore() {
		case absent:
			return e.reason()
		case abandoned:
			return ""
		case present:
		}
	}
	return ""
}
