package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// observe keeps all that the program's contexts leave behind: their writes, their outputs and their failures.
func (s *slicer) observe() {
	for _, c := range s.facts.Contexts {
		for _, code := range s.codes(c) {
			p := s.include(code)
			for i := range code.Steps {
				if step := &code.Steps[i]; step.Changes() && !s.tooLong() {
					s.keep(code, i, Step{Valued: true})
					s.needRead(c, step.Span)
				}
			}
			for _, cut := range code.Cuts {
				s.visit(p, cut.Guard)
			}
			for _, o := range Observations(code.Trace) {
				s.visit(p, o.Guard)
				for _, value := range o.Values {
					s.visit(p, value.Bits, value.Origin)
				}
			}
		}
	}
}

// Observations returns what the outside sees of a trace: its own observations, its writes to
// registers, and whether it fails or synchronises.
func Observations(trace *unroll.Trace) []unroll.Observation {
	all := slices.Clip(trace.Observations)
	for i := range trace.Steps {
		switch step := &trace.Steps[i]; {
		case step.Kind == unroll.Write && step.Object.ID == ir.Device:
			all = append(all, unroll.Observation{Guard: step.Guard, Values: []memory.Value{{Bits: step.Offset}, {Bits: step.Value.Bits}, {Bits: step.Mask}}})
		case step.Kind == unroll.Check:
			all = append(all, unroll.Observation{Guard: step.Guard, Values: []memory.Value{{Bits: step.Mask}}})
		case step.Kind == unroll.Failure || step.Kind == unroll.Sleep || step.Kind == unroll.Free || step.Kind >= unroll.Spawn && step.Kind <= unroll.Unlock:
			all = append(all, unroll.Observation{Guard: step.Guard})
		}
	}
	return all
}
