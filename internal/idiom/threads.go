package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// isNoInitialisation covers a first write that is "hits++", or a change of a setting under its lock.
func (s *suspect) isNoInitialisation() bool {
	if !s.a1.reads() || s.program.Objects[s.Key.Object].Storage != ir.Static {
		return false
	}
	return s.b1.isUpdate() || s.facts.Excludes(s.facts.Held(s.a1.instrs[0]), s.facts.Held(s.b1.instrs[0]))
}

// handsOver covers "slot = a; post(&full); wait(&empty); slot = b;". If the wait does not order
// the accesses, that is a data race of its own.
func (s *suspect) handsOver() bool {
	isTested := s.a1.reads() && slices.ContainsFunc(s.a1.sinks(), func(sink depend.Sink) bool { return sink.Instr.Op == ir.Branch })
	return s.program.Scheduler.Policy == ir.FreeThreads && !isTested && !s.writesBackStale() && s.a1.overlaps(s.a2) &&
		s.forAllBetween(func(instrs []*ir.Instr) bool {
			return slices.ContainsFunc(instrs, func(instr *ir.Instr) bool { return instr.Op == ir.Wait })
		})
}
