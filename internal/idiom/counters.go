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

// isClockSample covers "start = now(); ...; end = now();".
func (s *suspect) isClockSample() bool {
	return s.a1 == s.a2 && s.a1.reads() && s.b1.operation() == ir.Add &&
		s.forAllPairs(func(_, intruder *flow.Context) bool { return s.a1.isAdvancedOnlyBy(intruder) }) &&
		!slices.ContainsFunc(s.a1.sinks(), func(sink depend.Sink) bool { return sink.Instr.Op.IsAccess() && sink.Operand == 0 })
}

func (s *suspect) isAtomic() bool {
	return s.a1.site.Atomic && s.b1.site.Atomic && s.a2.site.Atomic && s.a2.reads() && !slices.Contains(s.a2.gates(), s.a1)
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
		return sink.Instr.Op == ir.Branch && slices.ContainsFunc(a.readsAmong(a.graph.Slice(sink.Instr)), wanted)
	})
}

func (s *suspect) isRingSlot() bool {
	return s.a1.reads() == s.a2.reads() && s.forAllPairs(func(victim, intruder *flow.Context) bool {
		return s.a1.usesOwnSlot(victim, intruder, s.b1) && s.a2.usesOwnSlot(victim, intruder, s.b2) &&
			s.b1.usesOwnSlot(intruder, victim, s.a1) && s.b2.usesOwnSlot(intruder, victim, s.a2)
	})
}

// usesOwnSlot reports whether context c makes the access at an index of its own, after a test of
// something that its peer writes, and before it changes anything that the peer's access waits for.
func (a *access) usesOwnSlot(c, peer *flow.Context, peerAccess *access) bool {
	checks := slices.ContainsFunc(a.gates(), func(test *access) bool { return test.isWrittenBy(peer) })
	return checks && slices.ContainsFunc(a.selectors(), func(index *access) bool {
		handsOverEarly := func(test *access) bool {
			return slices.ContainsFunc(test.writers(), func(w *access) bool {
				return w.contexts.Has(c.ID) && w.isUpdate() && w.precedes(a) && !w.leadsTo(index) || index.precedes(w) && w.precedes(a)
			})
		}
		return index.isAdvancedOnlyBy(c) && !slices.ContainsFunc(peerAccess.gates(), handsOverEarly)
	})
}

// isDoubleBuffer covers addresses that both sides work out from an index, or from two pointers,
// that the victim swaps, though not while it uses its half.
func (s *suspect) isDoubleBuffer() bool {
	return s.forAllPairs(func(victim, _ *flow.Context) bool {
		return slices.ContainsFunc(s.b1.selectors(), func(theirs *access) bool {
			swaps := func(w *access) bool {
				return slices.ContainsFunc(w.inputs(), func(in *access) bool { return in.isOwnedBy(victim) })
			}
			follows := func(a *access) bool {
				return slices.ContainsFunc(a.selectors(), func(mine *access) bool { return mine.isOwnedBy(victim) })
			}
			return theirs.isOwnedBy(victim) && follows(s.a1) && follows(s.a2) &&
				slices.ContainsFunc(theirs.writers(), func(w *access) bool { return swaps(w) && w.operation() != ir.Add }) &&
				!slices.ContainsFunc(theirs.writers(), func(w *access) bool { return s.a1.precedes(w) && w.precedes(s.a2) })
		})
	})
}
