package encode

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Goal is a condition on the runs of the rounds so far.
type Goal struct {
	term term.Term
	// anyRound is set unless the goal is asked after every round, and so needs only runs that use them all.
	anyRound bool
}

// Impossible reports whether the goal is false on the face of it.
func (g Goal) Impossible() bool { return g.term == term.False }

// monitor looks for one candidate.
type monitor struct {
	*Formula
	candidate *flow.Candidate
	sites     [4]ir.SiteID
	// telling asks that the race changes a value.
	telling bool
}

// Happens returns the goal that a candidate happens.
func (f *Formula) Happens(c *flow.Candidate) Goal { return monitor{f, c, c.Key.Sites, false}.goal() }

// Tells returns the goal that a candidate happens and changes a value, which makes a better witness.
// It needs seqz.Options.Values.
func (f *Formula) Tells(c *flow.Candidate) Goal { return monitor{f, c, c.Key.Sites, true}.goal() }

// Any returns the goal that one of goals is met.
func (f *Formula) Any(goals []Goal) Goal {
	some := term.False
	for _, goal := range goals {
		some = f.b.Either(some, goal.term)
	}
	return Goal{term: some}
}

// Reaches returns the goal that a watched step at a site happens.
func (f *Formula) Reaches(site ir.SiteID) Goal {
	return Goal{term: f.anyEvent(f.bySite[site], func(e *event) term.Term { return e.active }), anyRound: true}
}

// IsCut returns the goal that a watched bound, or something that is not modelled, stops a lane.
func (f *Formula) IsCut() Goal {
	return Goal{anyRound: true, term: f.anyEvent(f.events, func(e *event) term.Term {
		return f.b.Both(e.active, f.b.Bool(e.is(unroll.Cut) || e.is(unroll.Unsupported)))
	})}
}

func (f *Formula) anyEvent(events []*event, holds func(*event) term.Term) term.Term {
	some := term.False
	for _, e := range events {
		some = f.b.Either(some, holds(e))
	}
	return some
}

func (m monitor) goal() Goal {
	first, span := m.sites[0], m.candidate.Span
	switch kind := m.candidate.Key.Kind; {
	case kind == race.Torn:
		return m.anywhere(span, m.sites[1], m.onByte)
	case kind == race.MultiVariable:
		return m.onRelated()
	case kind == race.Order && m.program.Sites[first].Action != ir.Reads:
		return Goal{term: m.anyVictim(m.onInstances)}
	case kind == race.Lock && m.sites[1] != 0:
		return Goal{term: m.anyVictim(m.openedSection)}
	case kind == race.Lock:
		return Goal{term: m.b.Either(m.lockedTwice(first), m.anyEvent(m.bySite[first], misuse))}
	case kind == race.Deadlock:
		return Goal{term: m.deadlock(first)}
	case m.sites[1] != 0:
		return m.anywhere(span, first, m.onByte)
	default:
		return Goal{term: m.anyEvent(m.bySite[first], m.failure)}
	}
}

func (m monitor) anywhere(span ir.Span, site ir.SiteID, happens func(*lane, location) term.Term) Goal {
	some := term.False
	for _, at := range m.locations(span, site) {
		some = m.b.Either(some, m.anyVictim(func(victim *lane) term.Term { return happens(victim, at) }))
	}
	return Goal{term: some}
}

func (m monitor) anyVictim(happens func(*lane) term.Term) term.Term {
	var victims []*lane
	for _, pair := range m.candidate.Pairs {
		victims = append(victims, m.lanesOf[pair.Victim]...)
		if kind := m.candidate.Key.Kind; kind == race.DataRace || kind == race.Order {
			victims = append(victims, m.lanesOf[pair.Intruder]...)
		}
	}
	slices.SortFunc(victims, func(a, b *lane) int { return a.rank - b.rank })
	some := term.False
	for _, l := range slices.Compact(victims) {
		some = m.b.Either(some, happens(l))
	}
	return some
}

func (m monitor) failure(e *event) term.Term {
	if e.invalid || e.is(unroll.Failure) || e.is(unroll.Unsupported) {
		return e.active
	}
	if e.is(unroll.Check) {
		return m.unless(e.active, e.mask)
	}
	return term.False
}

func misuse(e *event) term.Term { return cmp.Or(e.misuse, term.False) }

// A monitor is a machine.Logic. Its states are no path guards, so it joins them the cheap way.

func (m monitor) Bool(holds bool) term.Term    { return m.b.Bool(holds) }
func (m monitor) And(x, y term.Term) term.Term { return m.b.Both(x, y) }
func (m monitor) Or(x, y term.Term) term.Term  { return m.b.Either(x, y) }
func (m monitor) Not(x term.Term) term.Term    { return m.b.Not(x) }

func (m monitor) unless(x, y term.Term) term.Term { return m.b.Both(x, m.b.Not(y)) }

func (m monitor) all(terms ...term.Term) term.Term {
	result := term.True
	for _, t := range terms {
		result = m.b.Both(result, t)
	}
	return result
}
