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
			return !slices.Contains(s.a2.gates(), s.a1)
		}
	}
	return false
}

// flipsWhatItSaw reports whether the victim tests a two-valued flag and sets it to the other value,
// while the intruder writes the value that the victim saw.
func (s *suspect) flipsWhatItSaw() bool {
	return s.a1.reads() && differ(s.b1, s.a2) && s.a1.isOfSwitch() && s.a1.isOnlyTested() && slices.Contains(s.a2.gates(), s.a1)
}

// isEventFlag covers "if (event) { event = 0; work(); }".
func (s *suspect) isEventFlag() bool {
	return s.flipsWhatItSaw() && s.forAllBetween(func(instrs []*ir.Instr) bool { return all(instrs, s.isInert) })
}

// isInert reports whether an instruction neither serves the intruder's event nor brings one about.
func (s *suspect) isInert(instr *ir.Instr) bool {
	a := s.accessAt(instr)
	switch {
	case a == nil:
		return !instr.Op.IsEvent() && instr.Op != ir.Call || instr.Op == ir.Assert || instr.Op == ir.AtomicBegin || instr.Op == ir.Free
	case a == s.a1 || a.site.Action >= ir.Masks:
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

// isHandshake covers the flag itself, if each side writes it only after seeing the other's value,
// and the data, if the intruder tests a flag that the victim holds throughout.
func (s *suspect) isHandshake() bool {
	if s.flipsWhatItSaw() && slices.ContainsFunc(s.b1.gates(), s.b1.overlaps) {
		return true
	}
	return slices.ContainsFunc(s.b1.gates(), func(flag *access) bool {
		return !flag.overlaps(s.b1) && !flag.overlaps(s.b2) && flag.isOfFlag() &&
			s.forAllPairs(func(victim, intruder *flow.Context) bool {
				return s.b1.respects(flag, intruder) && s.b2.respects(flag, intruder) && flag.isWrittenBy(victim) &&
					s.a1.holds(flag, victim) && s.a2.holds(flag, victim)
			})
	})
}

// respects reports whether the access follows a test of the flag, with no write of the flag by
// context c between the two.
func (a *access) respects(flag *access, c *flow.Context) bool {
	return slices.ContainsFunc(a.gates(), func(test *access) bool {
		return test.overlaps(flag) && !slices.ContainsFunc(flag.writers(), func(w *access) bool {
			return w.contexts.Has(c.ID) && test.precedes(w) && w.precedes(a)
		})
	})
}

// holds reports whether context c has the flag on its side during the access: it has tested it,
// or it sets it before and resets it after, or it has not yet set it for the first time.
func (a *access) holds(flag *access, c *flow.Context) bool {
	if a.respects(flag, c) {
		return true
	}
	own := slices.DeleteFunc(slices.Clone(flag.writers()), func(w *access) bool { return !w.contexts.Has(c.ID) })
	return slices.ContainsFunc(own, func(release *access) bool {
		return a.leadsTo(release) && (a.isStartUp() || slices.ContainsFunc(own, func(claim *access) bool {
			return claim.precedes(a) && claim.precedes(release) && differ(claim, release)
		}))
	})
}

// leadsTo reports whether b stands later than a in some function that leads to both.
func (a *access) leadsTo(b *access) bool {
	later := a.graph.Chain(b.instrs[0])
	return !b.precedes(a) && slices.ContainsFunc(a.graph.Chain(a.instrs[0]), func(first *ir.Instr) bool {
		return slices.ContainsFunc(later, func(last *ir.Instr) bool { return first.Block.Func == last.Block.Func && first.ID < last.ID })
	})
}
