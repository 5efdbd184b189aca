// Package summary refutes races that flags, masks and loops rule out across a whole program. An open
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

// Depth says how many attempts to make.
type Depth int

// The depths. Each includes those before it.
const (
	Brief    Depth = 3
	Cheap    Depth = 4
	Thorough Depth = 6
	Utmost   Depth = Depth(len(attempts))
)

// attempt says what one pass keeps.
type attempt struct {
	// It takes so many bits of the flags around some operations, and so many steps of work.
	foci       []focus
	bits, work int
	// counters is set if small numbers and pointers that may be null count as flags, and locals if variables that only hold constants are kept.
	counters, locals bool
	// fromReset is set if flags are followed ahead of the function of the first access too.
	fromReset bool
}

// A question gets the work of an attempt once more for each so many open members, up to a limit.
const (
	membersPerShare = 200
	mostShares      = 5
)

// attempts go for different reasons why a race cannot happen. The work grows steeply with the bits, so several small ones do better than one large.
var attempts = [...]attempt{
	{work: 1_500_000, fromReset: true},
	{foci: []focus{pointers}, bits: 12, work: 2_500_000, counters: true},
	{foci: []focus{ends}, bits: 6, work: 1_500_000, fromReset: true},
	{foci: []focus{intrusions}, bits: 8, work: 1_500_000, fromReset: true},
	{foci: []focus{openings}, bits: 9, work: 1_500_000, fromReset: true, counters: true},
	{foci: []focus{intrusions}, bits: 12, work: 1_500_000},
	{foci: []focus{intrusions, ends, interveners}, bits: 16, work: 30_000_000, fromReset: true},
	{foci: []focus{intrusions, ends, interveners, openings}, bits: 28, work: 30_000_000, fromReset: true, counters: true, locals: true},
}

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
			for _, f := range answer.flags {
				if f.object != ir.Device {
					flags = append(flags, f.span())
				}
			}
			refuted = true
		}
	}
	return flags, refuted
}

// answer is what has come of a question at one depth.
type answer struct {
	once    sync.Once
	flags   []*flag
	refuted []race.Key
}

func (p *Prover) refutation(ctx context.Context, s subject, deepest Depth) *answer {
	q := p.questions()[s]
	if q == nil || p.program() == nil {
		return nil
	}
	for depth := range deepest {
		a := &q.answers[depth]
		a.once.Do(func() { p.program().answer(ctx, q, depth) })
		if slices.Contains(a.refuted, s.key) {
			return a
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
	p := newPass(x, q, open, attempts[depth])
	for earlier, old := range attempts[:depth] {
		if old.work >= p.attempt.work && (old.fromReset || !p.fromReset) && slices.EqualFunc(q.answers[earlier].flags, p.flags, func(f, g *flag) bool { return *f == *g }) {
			return
		}
	}
	a.flags = p.flags
	found := p.races(ctx)
	refuted := slices.DeleteFunc(open, func(c *flow.Candidate) bool { return p.holds(found, c) })
	if p.Spent() || ctx.Err() != nil {
		return
	}
	for _, c := range refuted {
		a.refuted = append(a.refuted, c.Key)
	}
}
