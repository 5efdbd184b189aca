package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// side is an access and the context that makes it.
type side struct {
	*access
	context *flow.Context
}

// isOwned reports whether a protocol keeps the victim's and the intruder's accesses apart. Of two
// locations in one struct, one may be the protocol's own flag or index.
func (s *suspect) isOwned(apart func(victim, intruder side) bool) bool {
	steers := func(control, a, b *access) bool {
		return testsSame(a.gates(), control) || testsSame(b.gates(), control) ||
			slices.ContainsFunc(a.selectors(), control.overlaps) || slices.ContainsFunc(b.selectors(), control.overlaps)
	}
	return s.forAllPairs(func(victim, intruder *flow.Context) bool {
		first, last := apart(side{s.a1, victim}, side{s.b1, intruder}), apart(side{s.a2, victim}, side{s.b2, intruder})
		return first && last || !s.a1.overlaps(s.a2) && (first && steers(s.a2, s.a1, s.b1) || last && steers(s.a1, s.a2, s.b2))
	})
}

func (s *suspect) isHandshake() bool { return s.isOwned(takeTurns) }

// takeTurns reports whether the intruder waits for a value of a flag that the victim rules out, or
// runs only once before it gives the victim the value that this waits for.
func takeTurns(victim, intruder side) bool {
	return slices.ContainsFunc(intruder.gates(), func(flag gate) bool {
		// A handler makes its test while the victim stands still, so it may go on to claim the flag itself.
		isKeptOut := intruder.context.Handler != nil && !intruder.overlaps(flag.access) || intruder.respects(flag)
		return flag.isOfFlag() && flag.isWrittenBy(victim.context) && isKeptOut && victim.shutsOut(flag)
	}) || slices.ContainsFunc(victim.gates(), func(flag gate) bool {
		opens := func(w *access) bool { return intruder.leadsTo(w) && flag.isOpenedBy(w) }
		return flag.isOfSwitch() && slices.ContainsFunc(intruder.ownWrites(flag.access), opens) && victim.respects(flag) &&
			intruder.switchesItselfOff(intruder.context, victim.context)
	})
}

// isOpenedBy reports whether the gate may admit the constant of a write.
func (g gate) isOpenedBy(w *access) bool {
	value, _ := w.constant()
	return g.admits(value)
}

// ownWrites returns the writes of a variable by the side's context.
func (s side) ownWrites(variable *access) []*access {
	return slices.DeleteFunc(slices.Clone(variable.writers()), func(w *access) bool { return !w.contexts.Has(s.context.ID) })
}

// respects reports whether the access is not of the flag, and its context does not write the flag
// between the test and the access.
func (s side) respects(flag gate) bool {
	return !s.overlaps(flag.access) &&
		!slices.ContainsFunc(s.ownWrites(flag.access), func(w *access) bool { return flag.leadsTo(w) && w.leadsTo(s.access) })
}

// shutsOut reports whether the other side's gate is closed during the access: its context has seen
// a value that closes it, has written one, or has yet to open it for the first time.
func (s side) shutsOut(theirs gate) bool {
	hasSeen := slices.ContainsFunc(s.gates(), func(own gate) bool {
		return own.overlaps(theirs.access) && s.respects(own) &&
			!slices.ContainsFunc(own.writers(), func(w *access) bool { return own.isOpenedBy(w) && theirs.isOpenedBy(w) })
	})
	own := s.ownWrites(theirs.access)
	openedSince := func(claim *access) bool {
		return slices.ContainsFunc(own, func(w *access) bool {
			return theirs.isOpenedBy(w) && (claim == nil || claim.leadsTo(w)) && w.leadsTo(s.access)
		})
	}
	return hasSeen || s.isStartUp() && !theirs.admits(0) && !openedSince(nil) || slices.ContainsFunc(own, func(claim *access) bool {
		return !theirs.isOpenedBy(claim) && claim.precedes(s.access) && !openedSince(claim)
	})
}

func (s *suspect) isRingSlot() bool {
	return s.isOwned(func(victim, intruder side) bool { return victim.usesOwnSlot(intruder) && intruder.usesOwnSlot(victim) })
}

// usesOwnSlot reports whether the access is at an index of its context's own, after a test of
// something that the peer writes, and before any update of what the peer's access waits for.
func (s side) usesOwnSlot(peer side) bool {
	// A pointer to the slot may be kept from when the test was made.
	isChecked := func(a *access) bool {
		return slices.ContainsFunc(a.gates(), func(test gate) bool { return test.isWrittenBy(peer.context) })
	}
	checks := cached(s.index().checked, [2]side{s, {context: peer.context}}, func() bool {
		return isChecked(s.access) || slices.ContainsFunc(s.selectors(), func(selector *access) bool {
			return selector.isPointer() && slices.ContainsFunc(s.ownWrites(selector), func(w *access) bool { return !w.isConstant() && isChecked(w) })
		})
	})
	return checks && slices.ContainsFunc(s.selectors(), func(index *access) bool {
		handsOverEarly := func(awaited gate) bool {
			return slices.ContainsFunc(s.ownWrites(awaited.access), func(w *access) bool {
				return w.isUpdate() && w.leadsTo(s.access) && !w.leadsTo(index)
			})
		}
		return index.isMovedOnlyBy(s.context) && !slices.ContainsFunc(peer.selectors(), index.overlaps) && !slices.ContainsFunc(peer.gates(), handsOverEarly)
	})
}

// isDoubleBuffer covers addresses that both sides work out from an index, or from two pointers, that
// are swapped only while the victim does not use its half.
func (s *suspect) isDoubleBuffer() bool {
	return s.isOwned(func(victim, intruder side) bool {
		return slices.ContainsFunc(intruder.selectors(), func(selector *access) bool {
			follows := func(c *flow.Context) bool {
				return selector.isSwappedBy(c) && slices.ContainsFunc(victim.selectors(), func(own *access) bool { return own.isSwappedBy(c) })
			}
			if follows(victim.context) {
				return !slices.ContainsFunc(selector.writers(), func(w *access) bool { return s.a1.leadsTo(w) && w.leadsTo(s.a2) })
			}
			return follows(intruder.context) && all(intruder.ownWrites(selector), func(swap *access) bool {
				return takeTurns(victim, side{swap, intruder.context})
			})
		})
	})
}

// isSwappedBy reports whether only c writes the variable, and does so with the value of this or
// another such variable, though not to count.
func (a *access) isSwappedBy(c *flow.Context) bool {
	return a.isOwnedBy(c) && slices.ContainsFunc(a.writers(), func(w *access) bool {
		return w.operation() != ir.Add && slices.ContainsFunc(w.inputs(), func(in *access) bool { return in.isOwnedBy(c) })
	})
}

// isAdvancedOnlyBy reports whether the variable is a counter or an index that, after start-up, only c writes.
func (a *access) isAdvancedOnlyBy(c *flow.Context) bool {
	return !a.isOfDevice() && slices.ContainsFunc(a.writers(), (*access).isUpdate) && a.isOwnedBy(c)
}

// isMovedOnlyBy reports whether only c gives the variable values that it works out. Others may reset it.
func (a *access) isMovedOnlyBy(c *flow.Context) bool {
	moves := slices.DeleteFunc(slices.Clone(a.writers()), (*access).isConstant)
	return !a.isOfDevice() && each(moves, func(w *access) bool { return w.contexts.Len() == 1 && w.contexts.Has(c.ID) })
}

func (a *access) isOwnedBy(c *flow.Context) bool {
	return each(a.writers(), func(w *access) bool { return w.isOnlyIn(c) || w.isConstant() && w.isStartUp() })
}
