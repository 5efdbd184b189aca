package encode

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// intrudes returns when an event is an access, at site number role of the key, to a location that is good enough for the goal.
func (m monitor) intrudes(e *event, role int, at location) term.Term {
	switch {
	case e.step == nil || !m.candidate.HasSite(role, e.step.Site()):
		return term.False
	case m.telling:
		return m.b.Both(m.hits(e, at), m.changes(e))
	default:
		return m.hits(e, at)
	}
}

// ends returns when an event of the victim's ends a stretch without access to a location.
func (m monitor) ends(e *event, at location) term.Term {
	if e.step == nil {
		return e.active
	}
	return m.hits(e, at)
}

// latch returns the next state of a bit that when sets to value.
func (m monitor) latch(state, when term.Term, value bool) term.Term {
	if value {
		return m.b.Either(state, when)
	}
	return m.unless(state, when)
}

// interposed serves AccessOrder, and LostWakeup, in which the victim's last operation is a Sleep.
func (m monitor) interposed(victim *lane, at location) term.Term {
	b := m.b
	armed, disturbed, happens := term.False, term.False, term.False
	for _, e := range inOrder(m.accesses(m.candidate.Span), victim.starts, victim.sleeps) {
		if e.lane != victim {
			if armed != term.False {
				disturbed = b.Either(disturbed, b.Both(armed, m.intrudes(e, 1, at)))
			}
			continue
		}
		if armed == term.False && !e.at(m.sites[0]) {
			continue
		}
		ends := m.ends(e, at)
		if e.is(unroll.Sleep) && m.candidate.Key.Kind == race.LostWakeup {
			ends = e.active
		}
		if e.at(m.sites[2]) {
			// Where the intruder only reads, it is the second write that makes what it saw a passing value.
			last := ends
			if m.telling && !m.program.Sites[m.sites[1]].Writes() {
				last = b.Both(last, m.changes(e))
			}
			happens = b.Either(happens, b.Both(disturbed, last))
		}
		armed, disturbed = m.latch(armed, ends, e.at(m.sites[0])), m.unless(disturbed, ends)
	}
	return happens
}

func (m monitor) torn(victim *lane, at location) term.Term {
	if m.telling {
		return m.tornValue(victim, at)
	}
	b := m.b
	inside, disturbed, happens := term.False, term.False, term.False
	for _, e := range m.accesses(m.candidate.Span) {
		switch {
		case e.lane != victim:
			disturbed = b.Either(disturbed, b.Both(inside, m.intrudes(e, 1, at)))
		case !e.at(m.sites[0]) || e.instance != at.instance:
		case e.step.Mark.Instr.After == 0:
			happens = b.Either(happens, b.Both(disturbed, e.active))
			inside = m.unless(inside, e.active)
		case e.step.Mark.Instr.Before == 0:
			inside = b.Either(inside, b.Both(e.active, m.spans(e, at)))
		}
	}
	return happens
}

// tornValue is torn for a mix of two values that is neither: whichever side writes changes
// bytes both below and above the tear.
func (m monitor) tornValue(victim *lane, at location) term.Term {
	b, width := m.b, m.program.PointerBits
	writes := m.program.Sites[m.sites[0]].Writes()
	inside, tear := term.False, b.Const(width, 0)
	below, above, disturbed, happens := term.False, term.False, term.False, term.False
	for _, e := range m.accesses(m.candidate.Span) {
		if e.instance != at.instance {
			continue
		}
		if e.lane != victim && e.at(m.sites[1]) {
			intrudes := m.all(inside, e.active, m.spans(e, at))
			if writes {
				disturbed = b.Either(disturbed, m.all(intrudes, m.hits(e, at), below))
				continue
			}
			isBelow := b.Apply(ir.ULt, 1, e.offset, tear)
			disturbed = b.Either(disturbed, b.Both(inside, m.hits(e, at)))
			below = b.Either(below, m.all(intrudes, m.changes(e), isBelow))
			above = b.Either(above, m.all(intrudes, m.changes(e), b.Not(isBelow)))
		}
		if e.lane != victim || !e.at(m.sites[0]) {
			continue
		}
		instr := e.step.Mark.Instr
		if instr.Before == 0 {
			inside = b.Either(inside, b.Both(e.active, m.spans(e, at)))
			below, above, disturbed = m.unless(below, e.active), m.unless(above, e.active), m.unless(disturbed, e.active)
		}
		if writes {
			changed := b.Both(e.active, m.changes(e))
			below, above = b.Either(below, changed), b.Either(above, b.Both(changed, disturbed))
		}
		tear = b.Ite(e.active, b.Apply(ir.Add, width, e.offset, b.Const(width, uint64(e.size))), tear)
		if instr.After == 0 {
			happens = b.Either(happens, m.all(e.active, disturbed, below, above))
			inside = m.unless(inside, e.active)
		}
	}
	return happens
}

// anyRelated is the goal of a MultiVariable. Of two objects, it leaves out the bytes that do not belong together.
func (m monitor) anyRelated() Goal {
	var goals []Goal
	between := func(xs, ys ir.Span) {
		if c := m.candidate; xs.Overlaps(c.Span) && ys.Overlaps(c.Other) {
			goals = append(goals, m.anywhere(xs.Common(c.Span), m.sites[0], func(victim *lane, x location) term.Term {
				return m.multiVariable(victim, x, ys.Common(c.Other))
			}))
		}
	}
	if c := m.candidate; c.Span.Object == c.Other.Object {
		between(c.Span, c.Other)
		return goals[0]
	}
	for _, pair := range m.program.Related {
		between(pair[0], pair[1])
		between(pair[1], pair[0])
	}
	return m.Any(goals)
}

func (m monitor) multiVariable(victim *lane, x location, other ir.Span) term.Term {
	m.role = 1
	ys := m.locations(other, m.sites[3])
	m.role = 0
	var intruders []*flow.Context
	happens := term.False
	for _, pair := range m.candidate.Pairs {
		if pair.Victim != victim.Trace.Context || slices.Contains(intruders, pair.Intruder) {
			continue
		}
		intruders = append(intruders, pair.Intruder)
		for _, y := range ys {
			if x.instance.Object() != y.instance.Object() || x.instance == y.instance {
				happens = m.b.Either(happens, m.splitPair(victim, pair.Intruder, x, y))
			}
		}
	}
	return happens
}

// splitPair returns when intruder accesses both x and y between the victim's accesses to them.
func (m monitor) splitPair(victim *lane, intruder *flow.Context, x, y location) term.Term {
	b := m.b
	armed, sawX, sawY, happens := term.False, term.False, term.False, term.False
	for _, e := range inOrder(m.accesses(m.candidate.Span), m.accesses(m.candidate.Other), victim.starts) {
		if e.lane != victim {
			if e.lane.Trace.Context == intruder && armed != term.False {
				sawX = b.Either(sawX, b.Both(armed, m.intrudes(e, 1, x)))
				sawY = b.Either(sawY, b.Both(armed, m.intrudes(e, 2, y)))
			}
			continue
		}
		if armed == term.False && !e.at(m.sites[0]) {
			continue
		}
		if e.at(m.sites[3]) {
			happens = b.Either(happens, m.all(sawX, sawY, m.hits(e, y), b.Not(m.spans(e, x))))
		}
		ends := b.Either(m.ends(e, x), m.ends(e, y))
		armed, sawX, sawY = m.unless(armed, ends), m.unless(sawX, ends), m.unless(sawY, ends)
		if e.at(m.sites[0]) {
			armed = b.Either(armed, m.unless(m.hits(e, x), m.spans(e, y)))
		}
	}
	return happens
}

func (m monitor) dataRace(victim *lane, at location) term.Term {
	return m.b.Either(m.inRegion(victim, at, m.sites[0], m.sites[1]), m.inRegion(victim, at, m.sites[1], m.sites[0]))
}

// inRegion returns when another's access at theirs falls in a region of the victim's with an access at own.
func (m monitor) inRegion(victim *lane, at location, own, theirs ir.SiteID) term.Term {
	b := m.b
	done, intruded, happens := term.False, term.False, term.False
	passed := 0 // of the victim's boundaries
	for _, e := range m.accesses(m.candidate.Span) {
		isOwn := e.lane == victim && e.at(own) && e.step.Section == 0
		if !isOwn && (e.lane == victim || !e.at(theirs)) {
			continue
		}
		before, _ := slices.BinarySearchFunc(victim.boundaries, e.serial, func(e *event, serial int) int { return e.serial - serial })
		if done != term.False || intruded != term.False {
			ended := m.endsRegion(victim, passed, before)
			done, intruded = m.unless(done, ended), m.unless(intruded, ended)
		}
		if passed = before; isOwn {
			inside := m.hits(e, at)
			if e.maySynchronise() {
				inside = m.unless(inside, m.synchronises(e)) // it lies between two regions
			}
			happens, done = b.Either(happens, b.Both(intruded, inside)), b.Either(done, inside)
		} else {
			happens, intruded = b.Either(happens, b.Both(done, m.hits(e, at))), b.Either(intruded, m.hits(e, at))
		}
	}
	return happens
}

// maySynchronise reports whether an event can end a region of its lane.
func (e *event) maySynchronise() bool {
	if e.step == nil {
		return true
	}
	switch e.step.Kind {
	case unroll.Spawn, unroll.Wait, unroll.Lock, unroll.Unlock, unroll.Begin, unroll.Finish:
		return true
	}
	return e.is(unroll.Write) && e.instance.Object() == ir.Device
}

// synchronises returns when an event that may end a region does.
func (f *Formula) synchronises(e *event) term.Term {
	if !e.is(unroll.Write) {
		return e.active
	}
	controls := term.False
	f.eachDescribed(e.place, func(address uint64, when term.Term, _ int) {
		controls = f.b.Either(controls, f.b.Both(when, f.b.Bool(f.program.Controller.Controls(address))))
	})
	return f.b.Both(e.active, controls)
}
