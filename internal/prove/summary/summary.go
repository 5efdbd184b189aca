// Package summary refutes races that flags, masks and loops rule out across a whole program. An open
// [flow.Candidate] of kind access-order, multi-variable or order goes in; out comes whether it happens in no execution.
//
// Candidates on the same memory are one question (question.go). Each attempt at it (attempt.go) keeps a few bits of the flags
// that lie nearest to their accesses (flags.go), and of the registers that lead to and from those or to the addresses (plan.go).
// All else may have any value. Each block becomes a few steps between sets of states (compile.go), beside three
// bits that watch for the race (monitor.go). Each function and handler is then summed up once, as a
// relation between the states in which it begins and ends, and so is any number of arrivals (solve.go, gap.go). That of
// the victim holds every combination of sites that can race.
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

// Refute reports whether a candidate happens in no execution, and which variables that rests on.
func (p *Prover) Refute(ctx context.Context, c *flow.Candidate, deepest Depth) (flags []ir.Span, refuted bool) {
	for _, member := range c.Members() {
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

// answer is what has come of one attempt at a question.
type answer struct {
	once sync.Once
	// made is set unless it was passed over, and spent if its work ran out.
	made, spent bool
	flags       []*flag
	refuted     map[race.Key]bool
}

// refutation returns the first answer that refutes a subject, or nil.
func (p *Prover) refutation(ctx context.Context, s subject, deepest Depth) *answer {
	if !isWatched(s.key.Kind) || p.program() == nil || p.questions()[s] == nil {
		return nil
	}
	q := p.questions()[s]
	for depth := range deepest {
		a := &q.answers[depth]
		if a.once.Do(func() { p.program().answer(ctx, q, depth) }); a.refuted[s.key] {
			return a
		}
	}
	return nil
}

// answer looks into the members of a question that no earlier attempt has refuted.
func (x *program) answer(ctx context.Context, q *question, depth Depth) {
	if earlier := attempts[depth].deepens; earlier != 0 && len(q.answers[earlier].refuted) == 0 {
		return
	}
	a, open := &q.answers[depth], slices.Clone(q.members)
	for earlier := range depth {
		open = slices.DeleteFunc(open, func(c *flow.Candidate) bool { return q.answers[earlier].refuted[c.Key] })
	}
	p := newPass(x, q, open, attempts[depth])
	if q.repeats(depth, p.flags) {
		return
	}
	a.flags = p.flags
	found := p.races(ctx)
	refuted := map[race.Key]bool{}
	for _, c := range open {
		if !p.holds(found, c) {
			refuted[c.Key] = true
		}
	}
	if a.made, a.spent = true, p.Spent(); !a.spent && ctx.Err() == nil {
		a.refuted = refuted
	}
}
