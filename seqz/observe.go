package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Outcome is what a trace leaves behind that may depend on the order of the window and the handler.
type Outcome struct {
	Observations []unroll.Observation
	Writes       []*unroll.Step
	// Cuts are the guards of the paths that end early.
	Cuts []term.Term
}

// observe keeps all that the window leaves behind, and of the handler only what the window's writes can
// influence. The rest of it is the same in every order, however much that is.
func (s *slicer) observe() {
	s.outcomes = map[*unroll.Trace]Outcome{}
	changed := map[ir.ObjectID][]ir.Span{}
	for _, code := range s.Start {
		s.observeIn(code, &influence{Trace: code.Trace, changed: changed, all: true})
	}
	for _, code := range s.codes(s.Observed) {
		s.observeIn(code, &influence{Trace: code.Trace, changed: changed, terms: map[term.Term]bool{}})
	}
}

func (s *slicer) observeIn(code *Code, in *influence) {
	var outcome Outcome
	p := s.include(code)
	note := func(o unroll.Observation) {
		if in.reaches(o.Guard) || slices.ContainsFunc(o.Values, func(v memory.Value) bool { return in.reaches(v.Bits, v.Origin) }) {
			outcome.Observations = append(outcome.Observations, o)
			s.visit(p, o.Guard)
			for _, value := range o.Values {
				s.visit(p, value.Bits, value.Origin)
			}
		}
	}
	for i := 0; i < len(code.Steps) && !s.tooLong(); i++ {
		step := &code.Steps[i]
		if s.looks++; !in.takesIn(step) {
			continue
		}
		if step.Changes() {
			s.keep(code, i, Step{Valued: true})
			s.needRead(code.Context, step.Span)
		}
		switch {
		case step.Kind == unroll.Write:
			if outcome.Writes = append(outcome.Writes, step); step.Object.ID == ir.Device {
				note(unroll.Observation{Guard: step.Guard, Values: []memory.Value{{Bits: step.Offset}, {Bits: step.Value.Bits}, {Bits: step.Mask}}})
			}
		case step.Kind == unroll.Check:
			note(unroll.Observation{Guard: step.Guard, Values: []memory.Value{{Bits: step.Mask}}})
		case step.Kind == unroll.Cut || step.Kind == unroll.Unsupported:
			outcome.Cuts = append(outcome.Cuts, step.Guard)
			s.visit(p, step.Guard)
		case step.Kind == unroll.Failure || step.Kind == unroll.Sleep || step.Kind == unroll.Free || step.Kind >= unroll.Spawn && step.Kind <= unroll.Unlock:
			note(unroll.Observation{Guard: step.Guard})
		}
	}
	for _, o := range code.Observations {
		note(o)
	}
	s.looks += len(in.terms)
	s.outcomes[code.Trace] = outcome
}

// influence is a forward slice of a trace, from some memory that has been changed.
type influence struct {
	*unroll.Trace
	changed map[ir.ObjectID][]ir.Span
	// terms has those that have been looked at. If all is set, every one is influenced.
	terms map[term.Term]bool
	all   bool
}

// takesIn reports whether the next step is influenced, and if so adds what it changes and gives.
func (in *influence) takesIn(step *unroll.Step) bool {
	meets := step.Object != nil && slices.ContainsFunc(in.changed[step.Object.ID], step.Span.Overlaps)
	if !meets && !in.reaches(step.Guard, step.Origin, step.Offset, step.Value.Bits, step.Value.Origin, step.Mask) {
		return false
	}
	if step.Changes() && !slices.Contains(in.changed[step.Object.ID], step.Span) {
		in.changed[step.Object.ID] = append(in.changed[step.Object.ID], step.Span)
	}
	for _, variable := range step.Outcomes {
		if !in.all {
			in.terms[variable] = true
		}
	}
	return true
}

func (in *influence) reaches(terms ...term.Term) bool {
	return in.all || slices.ContainsFunc(terms, func(t term.Term) bool {
		reached, known := in.terms[t]
		if t != 0 && !known {
			operands := in.Terms.Operands(t)
			reached = in.reaches(operands[:]...)
			in.terms[t] = reached
		}
		return reached && t != 0
	})
}
