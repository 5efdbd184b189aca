package encode

import (
	"context"
	"errors"

	"github.com/irqcheck/irqcheck/encode/blast"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/solver"
)

// ErrTooLarge says that a goal needs more gates than were allowed.
var ErrTooLarge = errors.New("the circuit is too large")

// Prober puts the goals of one formula to one solver.
type Prober struct {
	formula *Formula
	solver  solver.Solver
	blaster *blast.Blaster
}

// NewProber returns a prober that has yet to give s any clause.
func NewProber(f *Formula, s solver.Solver) *Prober {
	return &Prober{formula: f, solver: s, blaster: blast.New(f.b, s)}
}

// Clauses returns the size of what has reached the solver.
func (p *Prober) Clauses() int { return p.blaster.Clauses() }

// Find returns a run that meets a goal, or nil if there is none, if that takes at most so many more
// gates. The run is good until the next call.
func (p *Prober) Find(ctx context.Context, goal Goal, gates int) (*Run, error) {
	given := p.formula.legal
	if !goal.anyRound {
		given = p.formula.b.And(given, p.formula.eventful)
	}
	if goal.Impossible() || given == term.False {
		return nil, nil
	}
	if !p.blaster.Fits(goal.term, gates) {
		return nil, ErrTooLarge
	}
	switch p.solver.Solve(ctx, p.blaster.Literal(given), p.blaster.Literal(goal.term)) {
	case solver.Sat:
		return &Run{Formula: p.formula, model: term.NewEvaluator(p.formula.b, p.blaster.Value)}, nil
	case solver.Unsat:
		return nil, nil
	default:
		return nil, p.solver.Err()
	}
}
