package explain

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Beyond these, a whole trace is cheaper than a sparse one.
const (
	mostTries   = 6
	widestFocus = 64
)

// focus is the memory and the instructions whose events a sparse trace keeps. An empty one asks for a whole trace.
type focus struct {
	spans  []ir.Span
	instrs []ir.InstrID
}

func (f focus) isEmpty() bool { return len(f.spans)+len(f.instrs) == 0 }

func (e *Explainer) focusOn(c *flow.Candidate, execution *witness.Execution) (f focus) {
	if c.Key.Object == 0 || !e.replayer.Skips(execution) {
		return f
	}
	if f.spans = []ir.Span{c.Span}; c.Key.Kind == race.MultiVariable {
		f.spans = append(f.spans, c.Other)
	}
	return f
}

func (f focus) with(more focus) focus {
	return focus{slices.Concat(f.spans, more.spans), slices.Concat(f.instrs, more.instrs)}
}

func (f focus) restrict(options interp.Options) interp.Options {
	options.Sparse, options.Spans, options.Instrs = !f.isEmpty(), f.spans, f.instrs
	return options
}

func (f focus) covers(span ir.Span) bool {
	return slices.ContainsFunc(f.spans, func(s ir.Span) bool { return s.Hull(span) == s && s.Object == span.Object })
}

// missSpan notes that the writes of some bytes matter.
func (s *slicer) missSpan(span ir.Span) {
	if !s.focus.isEmpty() && !s.focus.covers(span) && !s.missing.covers(span) {
		s.missing.spans = append(s.missing.spans, span)
	}
}

// missInstr notes that an instruction matters. A load that can read only one small variable asks
// for that at once, which saves a replay.
func (s *slicer) missInstr(instr *ir.Instr) {
	if s.focus.isEmpty() || slices.Contains(s.focus.instrs, instr.ID) || slices.Contains(s.missing.instrs, instr.ID) {
		return
	}
	if targets := s.facts.Targets(instr); instr.Op == ir.Load && instr.Args[0].Reg == 0 && len(targets) == 1 {
		s.missSpan(targets[0])
		return
	}
	s.missing.instrs = append(s.missing.instrs, instr.ID)
}
