package encode

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// watch is a [defect.Monitor] on one victim and on one or two bytes, as it comes to an event.
type watch struct {
	monitor
	victim *lane
	x, y   location
	// intruder, if not nil, is the only context whose accesses count.
	intruder *flow.Context

	event *event
	state defect.State[term.Term]
	// moved holds once another activation runs in the victim's lane, for a monitor that outlasts them.
	moved term.Term
	// passed counts the boundaries of the victim's regions so far.
	passed int
}

// run returns when some events complete the defect.
func (w watch) run(events []*event) term.Term {
	automaton, happens := defect.For(w.program, w.candidate.Key), term.False
	var always defect.Marks
	if automaton.Start != defect.AtStep {
		always = defect.Begun
	}
	idle := defect.Always[term.Term](w, always)
	w.state, w.moved = idle, term.False
	drop := func(when term.Term) {
		for i, mark := range w.state {
			if automaton.Start == defect.AtReset || mark != idle[i] {
				w.state[i] = w.unless(mark, when)
			}
		}
	}
	for _, w.event = range events {
		switch e := w.event; {
		case automaton.Start == defect.AtRegion:
			before, _ := slices.BinarySearchFunc(w.victim.boundaries, e.serial, func(e *event, serial int) int { return e.serial - serial })
			if w.state != idle {
				drop(w.endsRegion(w.victim, w.passed, before))
			}
			w.passed = before
		case e.step == nil && automaton.Start == defect.AtReset:
			w.moved = w.Or(w.moved, w.And(w.state[1], e.active))
			continue
		case e.step == nil:
			drop(e.active)
			continue
		}
		effect := defect.Observe[term.Term](automaton, &w.state, &w)
		happens = w.Or(happens, w.And(effect.Completes, w.matters()))
		drop(effect.Drops)
		for i, sets := range effect.Sets {
			w.state[i] = w.Or(w.state[i], sets)
		}
	}
	return happens
}

// matters returns when the event that completes a defect is good enough for the goal. Where the intruder
// only reads, it is the second write that makes what it saw a passing value.
func (w *watch) matters() term.Term {
	if w.telling && w.candidate.Key.Kind == race.AccessOrder && !w.program.Sites[w.sites[1]].Writes() {
		return w.changes(w.event)
	}
	return term.True
}

// Must implements [defect.Event].
func (w *watch) Must(fact defect.Facts) term.Term { return w.May(fact) }

// May implements [defect.Event]. A fact that alone can move a monitor holds only if the event happens.
func (w *watch) May(fact defect.Facts) term.Term {
	e := w.event
	happens := func(holds bool) term.Term { return w.And(w.Bool(holds), e.active) }
	switch fact {
	case defect.Own:
		return w.Bool(e.lane == w.victim)
	case defect.Foreign:
		if e.lane == w.victim {
			return w.moved
		}
		return w.Bool(w.intruder == nil || e.lane.Trace.Context == w.intruder)
	case defect.FirstPiece:
		return happens(e.step.IsAccess() && e.step.Mark.Instr.Before == 0)
	case defect.LastPiece:
		return happens(e.step.IsAccess() && e.step.Mark.Instr.After == 0)
	case defect.Sleeps:
		return happens(e.is(unroll.Sleep))
	case defect.Frees:
		return happens(e.is(unroll.Free) && e.instance == w.x.instance)
	case defect.Sheltered:
		return w.Bool(e.step.Section != 0)
	case defect.TouchesX:
		return w.touches(w.x)
	case defect.TouchesY:
		return w.touches(w.y)
	case defect.SpansX:
		return w.spans(e, w.x)
	case defect.SpansY:
		return w.spans(e, w.y)
	case defect.Overwrites:
		return w.And(w.Bool(e.is(unroll.Write)), w.reaches(e, w.x))
	case defect.Initialises:
		if !e.is(unroll.Write) || e.lane.handler != nil || e.step.InMainLoop || e.mask != 0 {
			return term.False
		}
		return w.Not(w.isZero(e.after))
	case defect.Aims:
		if e.instance != w.x.instance {
			return term.False
		}
		return e.aimed
	case defect.Synchronises:
		if !e.maySynchronise() {
			return term.False
		}
		return w.synchronises(e)
	case defect.Fails:
		return w.failure(e)
	default:
		return w.Bool(w.standsAt(fact))
	}
}

func (w *watch) standsAt(fact defect.Facts) bool {
	for role := range w.sites {
		if fact == defect.Site(role) {
			return w.candidate.HasSite(role, w.event.step.Site())
		}
	}
	panic("encode: a monitor asks for a fact that the formula does not have")
}

// touches leaves out, if the race is to change a value, an intruder's write that changes none.
func (w *watch) touches(at location) term.Term {
	kind, hits := w.candidate.Key.Kind, w.hits(w.event, at)
	if w.telling && w.event.lane != w.victim && kind != race.DataRace && kind != race.Order && hits != term.False {
		return w.And(hits, w.changes(w.event))
	}
	return hits
}

// onByte returns when a defect on one byte happens to a victim.
func (m monitor) onByte(victim *lane, at location) term.Term {
	events := m.accesses(m.candidate.Span)
	switch m.candidate.Key.Kind {
	case race.Torn:
		if m.telling {
			return m.tornValue(victim, at)
		}
	case race.DataRace:
		events = slices.DeleteFunc(events, func(e *event) bool { return !e.at(m.sites[0]) && !e.at(m.sites[1]) })
	case race.Order:
	default:
		events = inOrder(events, victim.starts, victim.sleeps)
	}
	return watch{monitor: m, victim: victim, x: at}.run(events)
}

// onInstances returns when a defect on a whole instance of an object happens to a victim.
func (m monitor) onInstances(victim *lane) term.Term {
	object, happens := m.candidate.Key.Object, term.False
	events := inOrder(m.onObject(object), victim.starts)
	for _, in := range m.store.instances[object] {
		happens = m.Or(happens, watch{monitor: m, victim: victim, x: location{instance: in.origin}}.run(events))
	}
	return happens
}

// onRelated is the goal of a defect on two bytes. Of two objects, it leaves out the bytes that do not belong together.
func (m monitor) onRelated() Goal {
	var goals []Goal
	between := func(xs, ys ir.Span) {
		if c := m.candidate; xs.Overlaps(c.Span) && ys.Overlaps(c.Other) {
			goals = append(goals, m.anywhere(xs.Common(c.Span), m.sites[0], func(victim *lane, x location) term.Term {
				return m.onPairs(victim, x, ys.Common(c.Other))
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

func (m monitor) onPairs(victim *lane, x location, other ir.Span) term.Term {
	m.role = 1
	ys := m.locations(other, m.sites[3])
	m.role = 0
	var intruders []*flow.Context
	events, happens := inOrder(m.accesses(m.candidate.Span), m.accesses(m.candidate.Other), victim.starts), term.False
	for _, pair := range m.candidate.Pairs {
		if pair.Victim != victim.Trace.Context || slices.Contains(intruders, pair.Intruder) {
			continue
		}
		intruders = append(intruders, pair.Intruder)
		for _, y := range ys {
			if x.instance.Object() != y.instance.Object() || x.instance == y.instance {
				happens = m.Or(happens, watch{monitor: m, victim: victim, x: x, y: y, intruder: pair.Intruder}.run(events))
			}
		}
	}
	return happens
}
