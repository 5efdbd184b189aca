package explain

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// raceBehind returns the events that make an invalid access the outcome of a race: the read of a
// null pointer that another context sets, and what that context last did to bring this about.
// The fault may end the execution before the pointer is set, so no other finding would show them.
func (s *scene) raceBehind(fault int) []int {
	e := s.event(fault)
	slice := s.graph.SliceOf(e.Instr, e.Instr.Args[0])
	read := s.latest(fault, func(i int) bool {
		return s.event(i).Activation == e.Activation && slices.Contains(slice, s.event(i).Instr)
	})
	if read < 0 || !s.readsNull(read) {
		return nil
	}
	pointer := s.event(read)
	cause := s.latest(read, func(i int) bool {
		return isWrite(s.event(i)) && s.event(i).Instance == pointer.Instance && spanOf(s.event(i)).Overlaps(spanOf(pointer))
	})
	if cause < 0 && s.isSetElsewhere(read) {
		cause = s.latest(read, func(i int) bool { return isWrite(s.event(i)) && s.program.TouchesControl(s.event(i).Instr) })
	}
	if cause < 0 || s.event(cause).Activation == e.Activation {
		return nil
	}
	return []int{cause, read}
}

// latest returns the last event ahead of end for which a test holds, or -1.
func (s *scene) latest(end int, holds func(i int) bool) int {
	for end--; end >= 0 && !holds(end); {
		end--
	}
	return end
}

func (s *scene) readsNull(i int) bool {
	shape := s.site(i).Shape
	return isAccess(s.event(i)) && !s.event(i).Invalid && shape != nil && shape.Kind == ir.Pointer && s.joined(s.pieces(i)).Bits == 0
}

func (s *scene) isSetElsewhere(read int) bool {
	for id := range s.facts.Writers(spanOf(s.event(read))).All() {
		if s.facts.Contexts[id].Func != s.event(read).Context {
			return true
		}
	}
	return false
}
