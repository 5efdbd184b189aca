package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// undoes pairs the operations with which two contexts hand work to each other through one variable.
var undoes = [...]ir.Op{ir.Add: ir.Sub, ir.Sub: ir.Add, ir.Or: ir.And, ir.And: ir.Or, ir.Halt: 0}

// isSeparateUpdate covers "if (count > 0) { ...; count--; }" against "count++", and one update
// after another. Whether the update itself is protected is a finding of its own.
func (s *suspect) isSeparateUpdate() bool {
	return s.a2.reads() && s.b1.isUpdate() && each(s.a2.sinks(), func(sink depend.Sink) bool {
		store := s.accessAt(sink.Instr)
		if store == nil || sink.Operand != 1 || !store.overlaps(s.a2) {
			return false
		}
		return s.a1.isUpdate() || s.a1.reads() && store.operation() != 0 && store.operation() == undoes[s.b1.operation()]
	})
}

// isNextTransaction covers "taken = keys & mask; keys ^= taken;" twice, each under a mask, against "keys |= pressed".
func (s *suspect) isNextTransaction() bool {
	return s.a1.isUpdate() && s.a2.reads() && !s.a2.isIndex() && s.b1.operation() == ir.Or && s.a1.operation() != ir.Or && s.keepsOut(s.a2.instrs[0])
}

// publishesAgain covers "for (i = 0; i < 100; i++) { duty = i; pause(); }".
func (s *suspect) publishesAgain() bool { return s.a1 == s.a2 && s.a1.writes() && !s.a1.isUpdate() }

// isPeek covers "if (count) { n = count; ... }" against "count++".
func (s *suspect) isPeek() bool {
	set, known := s.b1.constant()
	raises := s.b1.operation() == ir.Add || s.b1.operation() == ir.Or || known && set != 0 && s.b1.isOfSwitch()
	return s.a1.reads() && s.a2.reads() && raises && s.a1.isOnlyTested() && !s.a1.isSubtracted() && s.followsIf(isHigh)
}

// isSubtracted reports whether some test of the value looks at what is left, as in "SIZE - count > 0".
func (a *access) isSubtracted() bool {
	return slices.ContainsFunc(a.sinks(), func(sink depend.Sink) bool {
		return slices.ContainsFunc(a.graph.Slice(sink.Instr), func(instr *ir.Instr) bool {
			return instr.Op == ir.Sub && slices.Contains(a.readsAmong(a.graph.SliceOf(instr, instr.Args[1])), a)
		})
	})
}

func (s *suspect) isAtomic() bool {
	return s.a1.site.Atomic && s.b1.site.Atomic && s.a2.site.Atomic && s.a2.reads() && !s.a2.isGatedBy(s.a1)
}

// isAdvancedOnlyBy reports whether the variable is a counter or an index that, after start-up,
// only c writes.
func (a *access) isAdvancedOnlyBy(c *flow.Context) bool {
	return !a.isOfDevice() && slices.ContainsFunc(a.writers(), (*access).isUpdate) && a.isOwnedBy(c)
}

func (a *access) isOwnedBy(c *flow.Context) bool {
	return each(a.writers(), func(w *access) bool { return w.isOnlyIn(c) || w.isConstant() && w.isStartUp() })
}

// isRingIndex covers a second look at the other side's index, and a look at it that is followed
// by an advance of one's own.
func (s *suspect) isRingIndex() bool {
	theirs, mine := s.a1, s.a2
	if s.a1.writes() {
		theirs, mine = mine, theirs
	}
	return theirs.reads() && s.forAllPairs(func(victim, intruder *flow.Context) bool {
		if !theirs.isAdvancedOnlyBy(intruder) {
			return false
		}
		if s.Key.Kind == race.MultiVariable {
			return mine.isAdvancedOnlyBy(victim) && theirs.isComparedWith(mine.overlaps)
		}
		isOwnIndex := func(other *access) bool { return other.isAdvancedOnlyBy(victim) }
		return s.a1.isComparedWith(isOwnIndex) && s.a2.isComparedWith(isOwnIndex)
	})
}

// isComparedWith reports whether the value decides a branch together with that of a wanted read.
func (a *access) isComparedWith(wanted func(*access) bool) bool {
	return slices.ContainsFunc(a.sinks(), func(sink depend.Sink) bool {
		return sink.Instr.Op == ir.Branch && slices.ContainsFunc(a.readsTestedBy(sink.Instr), wanted)
	})
}
