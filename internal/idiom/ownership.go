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
		return slices.ContainsFunc(slices.Concat(a.gates(), a.selectors(), b.gates(), b.selectors()), control.overlaps)
	}
	return s.forAllPairs(func(victim, intruder *flow.Context) bool {
		first, last := apart(side{s.a1, victim}, side{s.b1, intruder}), apart(side{s.a2, victim}, side{s.b2, intruder})
		return first && last || !s.a1.overlaps(s.a2) && (first && steers(s.a2, s.a1, s.b1) || last && steers(s.a1, s.a2, s.b2))
	})
}

// isHandshake covers the flag itself, if the intruder writes it only when it is its turn, and the data.
func (s *suspect) isHandshake() bool {
	waits := func(victim, intruder *flow.Context) bool {
		return slices.ContainsFunc(s.b1.gates(), s.b1.overlaps) || s.b1.switchesItselfOff(intruder, victim)
	}
	return s.flipsWhatItSaw() && s.forAllPairs(waits) || s.isOwned(takeTurns)
}

// takeTurns reports whether the intruder waits for a flag that the victim holds, or runs only
// once before it gives the victim a flag.
func takeTurns(victim, intruder side) bool {
	isFlag := func(flag *access) bool { return flag.isOfFlag() && !flag.overlaps(intruder.access) }
	return slices.ContainsFunc(intruder.gates(), func(flag *access) bool {
		return isFlag(flag) && flag.isWrittenBy(victim.context) && intruder.respects(flag) && victim.holds(flag)
	}) || slices.ContainsFunc(victim.gates(), func(flag *access) bool {
		return isFlag(flag) && flag.isWrittenBy(intruder.context) && victim.respects(flag) && intruder.switchesItselfOff(intruder.context, victim.context)
	})
}

// ownWrites returns the writes of a variable by the side's context.
func (s side) ownWrites(variable *access) []*access {
	return slices.DeleteFunc(slices.Clone(variable.writers()), func(w *access) bool { return !w.contexts.Has(s.context.ID) })
}

// respects reports whether the access follows a test of the flag, and no write of it since.
func (s side) respects(flag *access) bool {
	return slices.ContainsFunc(s.gates(), func(test *access) bool {
		return test.overlaps(flag) && !slices.ContainsFunc(s.ownWrites(flag), func(w *access) bool { return test.precedes(w) && w.precedes(s.access) })
	})
}

// holds reports whether the flag is on this side during the access: its context has tested it, or
// sets it before and resets it after, or has yet to set it for the first time.
func (s side) holds(flag *access) bool {
	own := s.ownWrites(flag)
	return s.respects(flag) || slices.ContainsFunc(own, func(release *access) bool {
		return s.leadsTo(release) && (s.isStartUp() || slices.ContainsFunc(own, func(claim *access) bool {
			return claim.precedes(s.access) && claim.precedes(release) && differ(claim, release)
		}))
	})
}

func (s *suspect) isRingSlot() bool {
	return s.isOwned(func(victim, intruder side) bool { return victim.usesOwnSlot(intruder) && intruder.usesOwnSlot(victim) })
}

// usesOwnSlot reports whether the access is at an index of its context's own, after a test of
// something that the peer writes, and before any update of what the peer's access waits for.
func (s side) usesOwnSlot(peer side) bool {
	checks := slices.ContainsFunc(s.gates(), func(test *access) bool { return test.isWrittenBy(peer.context) })
	return checks && slices.ContainsFunc(s.selectors(), func(index *access) bool {
		handsOverEarly := func(awaited *access) bool {
			return slices.ContainsFunc(s.ownWrites(awaited), func(w *access) bool {
				return w.isUpdate() && w.precedes(s.access) && !w.leadsTo(index)
			})
		}
		return index.isAdvancedOnlyBy(s.context) && !slices.ContainsFunc(peer.gates(), handsOverEarly)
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
				return !slices.ContainsFunc(selector.writers(), func(w *access) bool { return s.a1.precedes(w) && w.precedes(s.a2) })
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
