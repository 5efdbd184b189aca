// Package summary refutes races that flags, masks and loops rule out across a whole program of handlers. An open
// [flow.Candidate] of kind access-order or multi-variable goes in; out comes whether it happens in no execution.
//
// Candidates on the same memory are one question (question.go). It keeps the bits of the flags that
// lie nearest to their accesses (flags.go), and of the registers that lead to and from those or to the addresses (plan.go).
// All else may have any value. Each block becomes a few steps between sets of states (compile.go), beside three
// bits that watch for the race (monitor.go). Each function and handler is then summed up once, as a
// relation between the states in which it begins and ends, and so is any number of arrivals (solve.go). That of
// the entry function, from reset, holds every combination of sites that can race.
//
// A question holds all the candidates of the program that belong to it, and its work is counted.
// So an answer depends neither on the machine nor on what else has been asked.
package summary

import (
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Prover answers for one program. It is safe for many goroutines.
type Prover struct {
	program   func() *program
	questions func() map[subject]*question
}

// New returns a prover, which does no work until it is asked.
func New(facts *flow.Facts, graph *depend.Graph) *Prover {
	return &Prover{
		program:   sync.OnceValue(func() *program { return newProgram(facts, graph) }),
		questions: sync.OnceValue(func() map[subject]*question { return questionsOf(facts) }),
	}
}

// Depth says how much a proof may keep.
type Depth int

// The depths. Each includes those before it.
const (
	Addresses Depth = iota // and the masks of the intruders
	NearFlags
	FarFlags
	depths
)

// limit is what a depth allows.
type limit struct {
	// bits of flags, and steps of work
	bits, work int
	// locals is set if local variables that only hold constants are kept too.
	locals bool
}

var limits = [depths]limit{{0, 3_000_000, false}, {16, 3_000_000, false}, {32, 30_000_000, true}}

// Refute reports whether a candidate happens in no execution, and which variables that rests on.
func (p *Prover) Refute(ctx context.Context, c *flow.Candidate, deepest Depth) (flags []ir.Span, refuted bool) {
	members := []*flow.Candidate{c}
	if c.Bundle != nil {
		members = c.Bundle.Members
	}
	for _, member := range members {
		for _, pair := range member.Pairs {
			answer := p.refutation(ctx, subject{member.Key, pair.Victim}, deepest)
			if answer == nil {
				return nil, false
			}
			flags, refuted = append(flags, answer.flags...), true
		}
	}
	return flags, refuted
}

// answer is what has come of a question at one depth.
type answer struct {
	once    sync.Once
	flags   []ir.Span
	refuted []race.Key
	// failed is set if there was too much work, and so will be at any greater depth.
	failed bool
}

func (p *Prover) refutation(ctx context.Context, s subject, deepest Depth) *answer {
	q := p.questions()[s]
	if q == nil || p.program() == nil {
		return nil
	}
	for depth := range deepest + 1 {
		a := &q.answers[depth]
		a.once.Do(func() { p.program().answer(ctx, q, depth) })
		if slices.Contains(a.refuted, s.key) {
			return a
		}
		if a.failed {
			break
		}
	}
	return nil
}

// answer looks into the members of a question that no lesser depth has refuted.
func (x *program) answer(ctx context.Context, q *question, depth Depth) {
	a, open := &q.answers[depth], slices.Clone(q.members)
	for earlier := range depth {
		open = slices.DeleteFunc(open, func(c *flow.Candidate) bool { return slices.Contains(q.answers[earlier].refuted, c.Key) })
	}
	p := newPass(x, q, open, limits[depth])
	found := p.races(ctx)
	refuted := slices.DeleteFunc(open, func(c *flow.Candidate) bool { return p.holds(found, c) })
	if a.failed = p.Spent() || ctx.Err() != nil; a.failed {
		return
	}
	for _, c := range refuted {
		a.refuted = append(a.refuted, c.Key)
	}
	for _, f := range p.flags {
		if f.object != ir.Device {
			a.flags = append(a.flags, f.span())
		}
	}
}
