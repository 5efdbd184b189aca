package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// differ reports whether two writes store different constants.
func differ(a, b *access) bool {
	x, xKnown := a.constant()
	y, yKnown := b.constant()
	return xKnown && yKnown && x != y
}

func (s *suspect) isReadAfterWaking() bool {
	if !s.a1.reads() || !s.a2.reads() || !s.a1.isOnlyTested() {
		return false
	}
	for _, tests := range s.program.WakeTests {
		if slices.Contains(tests, s.a1.id) {
			return !s.a2.isGatedBy(s.a1)
		}
	}
	return false
}

// isNextCase covers "if (state == IDLE) ... else if (state == DONE) ...".
func (s *suspect) isNextCase() bool {
	return s.a1.reads() && s.a2.reads() && s.a1.isOfFlag() && s.a1.isOnlyTested() && s.a2.isOnlyTested() &&
		s.followsIf(isUnequal) && s.forAllBetween(func(instrs []*ir.Instr) bool { return !doesSomething(instrs) })
}

// flipsWhatItSaw reports whether the victim tests a two-valued flag and sets it to the other value,
// while the intruder writes the value that the victim saw.
func (s *suspect) flipsWhatItSaw() bool {
	return s.a1.reads() && differ(s.b1, s.a2) && s.a1.isOfSwitch() && s.a1.isOnlyTested() && s.a2.isGatedBy(s.a1)
}

// mayTrigger reports whether an instruction writes a register, or something that the intruder waits for.
func (s *suspect) mayTrigger(instr *ir.Instr) bool {
	a := s.accessAt(instr)
	return a != nil && a != s.a2 && a.writes() && a.site.Action != ir.Masks && (a.isOfDevice() || testsSame(s.b1.gates(), a))
}

// setsFlagTooLate finds "start(); busy = 1;", which loses the answer of an intruder that is quick.
func (s *suspect) setsFlagTooLate() bool {
	if !differ(s.b1, s.a2) || !s.a1.reads() || !s.a2.isOfSwitch() || s.a2.isGatedBy(s.a1) {
		return false
	}
	triggers := func(instr *ir.Instr) bool {
		callee := s.program.Callee(instr)
		return s.mayTrigger(instr) || callee != nil && slices.ContainsFunc(slices.Collect(callee.Instructions()), s.mayTrigger)
	}
	set := s.a2.instrs[0]
	at := set.Index()
	return slices.ContainsFunc(set.Block.Instrs[:at], triggers) && !slices.ContainsFunc(set.Block.Instrs[at:], triggers)
}

// isEventFlag covers "if (event) { event = 0; work(); }".
func (s *suspect) isEventFlag() bool {
	return s.flipsWhatItSaw() && s.forAllBetween(func(instrs []*ir.Instr) bool {
		return all(instrs, func(instr *ir.Instr) bool { return s.isInert(instr) || s.isServedUnderMask(instr, instrs) })
	})
}

// isServedUnderMask covers "if (fresh) { mask(); copy = data; fresh = 0; unmask(); }".
func (s *suspect) isServedUnderMask(instr *ir.Instr, between []*ir.Instr) bool {
	reopens := func(later *ir.Instr) bool {
		return later.ID > instr.ID && later.Op != ir.Load && s.program.TouchesControl(later) && s.program.Sites[later.Site].Action != ir.Masks
	}
	return (s.program.Sites[instr.Site].Action == ir.Masks || s.keepsOut(instr)) && s.keepsOut(s.a2.instrs[0]) && !slices.ContainsFunc(between, reopens)
}

// isWithdrawnPointer covers "hook = f; enable(); ...; disable(); hook = NULL;".
func (s *suspect) isWithdrawnPointer() bool {
	last, known := s.a2.constant()
	return s.a1.writes() && s.b1.reads() && known && last == 0 && s.a2.site.Shape != nil && s.a2.site.Shape.Kind == ir.Pointer &&
		s.keepsOut(s.a2.instrs[0])
}

// isInert reports whether an instruction neither serves the intruder's event nor brings one about.
func (s *suspect) isInert(instr *ir.Instr) bool {
	a := s.accessAt(instr)
	switch {
	case a == nil:
		return !instr.Op.IsEvent() && instr.Op != ir.Call || instr.Op == ir.Assert || instr.Op == ir.AtomicBegin || instr.Op == ir.Free
	case a == s.a1 || a.site.Action == ir.Masks:
		return true
	case a.isOfDevice():
		return false
	case a.reads():
		return s.forAllPairs(func(_, intruder *flow.Context) bool { return !a.isWrittenBy(intruder) })
	default:
		return len(a.neighbours(func(other *access) bool { return other.reads() && other.steersAnotherThan(a) })) == 0
	}
}

// steersAnotherThan reports whether the read decides a branch in some context that does not make b.
func (a *access) steersAnotherThan(b *access) bool {
	for id := range a.contexts.All() {
		if b.contexts.Has(id) {
			continue
		}
		for _, sink := range a.sinks() {
			if sink.Instr.Op == ir.Branch {
				return true
			}
		}
	}
	return false
}

func doesSomething(instrs []*ir.Instr) bool {
	return slices.ContainsFunc(instrs, func(instr *ir.Instr) bool { return instr.Op.IsEvent() || instr.Op == ir.Call })
}

// isRequestFlag covers "done = 0; start(); if (done) ...".
func (s *suspect) isRequestFlag() bool {
	return differ(s.a1, s.b1) && s.a2.reads() && s.a2.isOfSwitch() && s.a2.isOnlyTested() && s.forAllBetween(doesSomething)
}

// isBusyFlag covers "busy = 1; work(); busy = 0;" and "hook = NULL; prepare(); hook = f;".
func (s *suspect) isBusyFlag() bool {
	first, known := s.a1.constant()
	withdraws := known && first == 0 && s.a1.site.Shape != nil && s.a1.site.Shape.Kind == ir.Pointer
	return s.b1.reads() && (withdraws || differ(s.a1, s.a2) && s.a1.isOfSwitch()) && s.b1.isTestedFirst() && s.forAllBetween(doesSomething)
}

func (s *suspect) isTestedEarlyRead() bool { return s.a1.reads() && s.a1.isTestedFirst() }
