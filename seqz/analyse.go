package seqz

import (
	"context"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

type (
	// Candidate is a defect that may happen. Its Key has its kind, and its sites in the program.
	Candidate = flow.Candidate
	// Bounds limit the executions of a sequential program.
	Bounds = result.Bounds
)

// Analyse runs the static analysis, and returns a library in which a loop of unknown length has at most so many turns.
func Analyse(ctx context.Context, program *ir.Program, unwind int) (*Library, error) {
	facts, err := flow.Analyze(ctx, program, flow.Options{})
	if err != nil {
		return nil, err
	}
	return NewLibrary(ctx, facts, unroll.New(facts), unroll.Limits(facts, unwind)), nil
}

// Candidates returns those that the static analysis leaves open. They need not be all that can happen: what
// a limit has left out is unknown in the report of a check.
func (l *Library) Candidates() (open []*Candidate) {
	for _, c := range l.facts.Candidates {
		if c.Refuted == "" {
			open = append(open, c)
		}
	}
	return open
}
