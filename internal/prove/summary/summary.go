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
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Prover answers for one program. It is safe for many goroutines.
type Prover struct {
	program   func() *program
	questions func() map[subject]*question
	meter     *tuning.Meter
}

// New returns a prover, which does no work until it is asked.
func New(facts *flow.Facts, graph *depend.Graph, meter *tuning.Meter) *Prover {
	const workOfInstruction = 200
	return &Prover{
		meter: meter,
		program: sync.OnceValue(func() *program {
			meter.Add(tuning.Work, workOfInstruction*len(facts.Program.Instrs))
			return newProgram(facts, graph)
		}),
		questions: sync.OnceValue(func() map[subject]*question { return questionsOf(facts) }),
	}
}

// Refute reports whether a candidate happens in no execution, and which variables that rests on.
func (p *Prover) Refute(ctx context.Context, c *flow.Candidate, level int) (flags []ir.Span, refuted bool) {
	members := []*flow.Candidate{c}
	if c.Bundle != nil && c.Bundle.Members != nil {
		members = c.Bundle.Members // a question has these, or else the bundle itself
	}
	for _, member := range members {
		for _, pair := range member.Pairs {
			answer := p.refutation(ctx, subject{member.Key, pair.Victim}, level)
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
	// made is set unless it was passed over, and settled if it has come to its end, now or at an earlier level.
	made, settled bool
	flags         []*flag
	refuted       map[race.Key]bool
}

// refutation returns the first answer that refutes a subject, or nil.
func (p *Prover) refutation(ctx context.Context, s subject, level int) *answer {
	if !Watches(s.key.Kind) || p.program() == nil || p.questions()[s] == nil {
		return nil
	}
	q := p.questions()[s]
	for i := range (level + 1) * len(attempts) {
		a := &q.answers[i]
		if a.once.Do(func() { p.answer(ctx, q, i) }); a.refuted[s.key] {
			return a
		}
	}
	return nil
}

// answer looks into the members of a question that no earlier attempt has refuted.
func (p *Prover) answer(ctx context.Context, q *question, i int) {
	level, how, a := i/len(attempts), attempts[i%len(attempts)], &q.answers[i]
	// One that has come to its end at the level before needs no more steps.
	if level < how.level || level > how.level && q.answers[i-len(attempts)].settled {
		a.settled = level > how.level
		return
	}
	open := slices.Clone(q.members)
	for earlier := range i {
		open = slices.DeleteFunc(open, func(c *flow.Candidate) bool { return q.answers[earlier].refuted[c.Key] })
	}
	steps := p.program().stepsFor(level, len(open))
	pass := newPass(p.program(), q, open, how, steps)
	defer func() { p.meter.Add(tuning.Work, workOfPass+workOfStep*(steps-pass.Left())) }()
	if repeats(q.answers[:i], level, how, pass.flags) {
		return
	}
	found, refuted := pass.races(ctx), map[race.Key]bool{}
	for _, c := range open {
		if !pass.holds(found, c) {
			refuted[c.Key] = true
		}
	}
	a.made, a.flags, a.settled = true, pass.flags, !pass.Spent()
	if a.settled && ctx.Err() == nil {
		a.refuted = refuted
	}
}
