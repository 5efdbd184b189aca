package encode

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// decision is a variable by which a lane goes on, or a handler arrives.
type decision struct {
	variable term.Term
	round    int
}

func (f *Formula) decide() term.Term {
	variable := f.b.Var(1)
	f.decisions = append(f.decisions, decision{variable, f.round})
	return variable
}

// Unserialisable returns the goal that a window ends as neither serial order does: with other outputs, other live
// registers or other memory. The program must have one handler, which has arrived once, and seqz.Options.Observed.
//
// The serial orders are the same circuit with other decisions, on the same inputs and from the same state: the victim
// stops at its first point, or at none. A run that meets a bound, or in which an order is not open, counts as different.
func (f *Formula) Unserialisable() Goal {
	b := f.b
	legal, finishes := term.True, term.True
	for _, d := range f.decisions {
		if d.round > 0 {
			legal = b.Both(legal, d.variable)
		}
	}
	for _, l := range slices.Concat(f.tasks, f.handlers) {
		l.copier.Reset(b)
		if len(l.passed) > 0 {
			finishes = b.Both(finishes, l.passed[len(l.passed)-1])
		}
		for _, cut := range f.seq.Outcomes[l.Trace].Cuts {
			finishes = b.Both(finishes, b.Not(l.copy(cut)))
		}
	}
	finishes = b.Both(finishes, f.eventful)
	for _, victimGoesOn := range []term.Term{term.False, term.True} {
		fixed := map[term.Term]term.Term{}
		for _, d := range f.decisions {
			if fixed[d.variable] = term.True; d.round == 0 {
				fixed[d.variable] = victimGoesOn
			}
		}
		serial := term.NewCopier(b, b, func(v term.Term) term.Term { return cmp.Or(fixed[v], v) })
		same := b.Both(finishes, serial.Copy(finishes))
		for _, t := range f.outcome() {
			same = b.Both(same, b.Eq(t, serial.Copy(t)))
		}
		legal = b.Both(legal, b.Not(same))
	}
	b.Abandoned = b.Abandoned || b.Len() > f.maxTerms
	return Goal{term: legal}
}

// outcome returns terms that are equal in two runs only if these end alike. Of memory that is
// written at an unknown offset it gives one byte, which each call lets the solver choose anew.
func (f *Formula) outcome() (terms []term.Term) {
	b, written := f.b, map[ir.Span]bool{}
	add := func(guard term.Term, v memory.Value) {
		for _, t := range []term.Term{v.Bits, v.Origin} {
			if t != 0 {
				terms = append(terms, b.Ite(guard, t, b.Const(b.Width(t), 0)))
			}
		}
	}
	for _, l := range slices.Concat(f.tasks, f.handlers) {
		for _, o := range f.seq.Outcomes[l.Trace].Observations {
			guard := l.copy(o.Guard)
			terms = append(terms, guard)
			for _, value := range o.Values {
				add(guard, l.copyValue(value))
			}
		}
		for _, step := range f.seq.Outcomes[l.Trace].Writes {
			if written[step.Span] {
				continue
			}
			written[step.Span] = true
			at := place{object: step.Object, origin: symbolic.Origin(step.Object.ID).Term(b), size: step.Size, span: step.Span}
			if at.offset = b.Const(f.program.PointerBits, uint64(step.Span.From)); !step.IsFixed() {
				f.role++
				at.offset, at.size = f.anyOffset(step.Span), 1
			}
			add(term.True, f.peek(term.True, at))
		}
	}
	f.role = 0
	return terms
}

// Both returns the goal that two are met.
func (f *Formula) Both(x, y Goal) Goal { return Goal{term: f.b.Both(x.term, y.term)} }
