package prove

import (
	"context"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// Tracker follows every route of a victim to its last access, keeping only the values that it has found to matter.
// It starts with none. A route that it finds is run again with all values, and whatever rules that out is kept from then on.
// Candidates on the same memory share a tracker. It is for one goroutine.
type Tracker struct {
	*index
	words
	router    *window.Router
	constants map[ir.Operand]word
	statics   map[*flow.Effect]word
	journeys  map[journey]*Tracked
}

// Tracker returns a new tracker.
func (p *Prover) Tracker(planner *window.Planner) *Tracker {
	return &Tracker{
		index: p.index(), words: newWords(), router: planner.Router(),
		constants: map[ir.Operand]word{}, statics: map[*flow.Effect]word{}, journeys: map[journey]*Tracked{},
	}
}

// Tracked is what has come of following the routes of a candidate.
type Tracked struct {
	// Reason, if not empty, says why it happens in no execution.
	Reason string
	// Lead, if not nil, is the last route that was found.
	Lead *window.Lead

	// complete is set if nothing that can be kept rules out the lead.
	complete bool
	// exhausted is set if there were too many states.
	exhausted bool
	// work is its number of states, and wasted that of the intruders on a journey since one was refuted.
	// passed counts those that have come after too much was wasted.
	work, wasted, passed int
	// shared is what the intruders on a journey have needed so far.
	shared *precision
}

// journey is the victim's part of a defect.
type journey struct {
	kind        race.Kind
	victim      *flow.Context
	first, last ir.SiteID
	from, to    ir.Span
}

// pursuit is the search for the routes of one victim.
type pursuit struct {
	*Tracker
	*flow.Candidate
	goal *goal
	journey
	intruders []*flow.Context
	// intrusions has a bit for each access that they have to make.
	intrusions uint8
	*precision
}

// shareOfIntruders is how many times fewer states a route gets with them, where summaries have looked at them already.
const shareOfIntruders = 10

// mostRefinements is how often a pursuit may start again with more values.
const mostRefinements = 40

// Track follows the routes of a candidate, in about so many states.
func (t *Tracker) Track(ctx context.Context, c *flow.Candidate, states int) (result Tracked) {
	g, ok := newGoal(t.index, c)
	if !ok || c.Incomplete != "" {
		return result
	}
	var reasons []string
	for _, p := range g.pursuitsOf(t) {
		if p == nil {
			return Tracked{}
		}
		// Most candidates differ from others only in the intruder.
		alone := t.journeys[p.journey]
		if alone == nil {
			solitary := *p
			solitary.intruders, solitary.intrusions, solitary.precision = nil, 0, newPrecision()
			alone = solitary.pursue(ctx, states)
			t.journeys[p.journey] = alone
		}
		if result = *alone; result.Lead != nil && p.intrusions != 0 {
			result = *p.withIntruders(ctx, alone, states)
		}
		if result.Reason == "" {
			return result
		}
		if !slices.Contains(reasons, result.Reason) {
			reasons = append(reasons, result.Reason)
		}
	}
	return Tracked{Reason: listed(reasons)}
}

func (p *pursuit) withIntruders(ctx context.Context, alone *Tracked, states int) *Tracked {
	if p.kind != race.Order {
		states /= shareOfIntruders
	}
	// Where intruders have not mattered so far, they are unlikely to, and ever fewer are followed.
	if alone.wasted >= states {
		if alone.passed++; alone.passed&(alone.passed-1) != 0 {
			return alone
		}
	}
	if alone.shared == nil {
		alone.shared = newPrecision()
	}
	p.precision = alone.shared
	result := p.pursue(ctx, states)
	if result.Reason == "" && !result.complete {
		result.Lead = alone.Lead
	}
	if alone.wasted += result.work; result.Reason != "" {
		alone.wasted, alone.passed = 0, 0
	}
	if result.exhausted {
		alone.shared = nil
	}
	return result
}

// pursuitsOf returns one for each victim, which is nil if that cannot be followed.
func (g *goal) pursuitsOf(t *Tracker) (pursuits []*pursuit) {
	for _, pair := range g.Pairs {
		i := slices.IndexFunc(pursuits, func(p *pursuit) bool { return p != nil && p.victim == pair.Victim })
		if i < 0 {
			i, pursuits = len(pursuits), append(pursuits, g.newPursuit(t, pair.Victim))
		}
		if p := pursuits[i]; p != nil && p.intrusions != 0 {
			p.intruders = append(p.intruders, pair.Intruder)
		}
	}
	return pursuits
}

func (g *goal) newPursuit(t *Tracker, victim *flow.Context) *pursuit {
	first, _, last := g.Key.Roles()
	p := &pursuit{Tracker: t, Candidate: g.Candidate, goal: g, journey: journey{g.Key.Kind, victim, first, last, g.Span, g.Span}, intrusions: 1}
	switch {
	case p.kind == race.AccessOrder, p.kind == race.Order && !g.frees() && victim == g.Contexts[0]:
	case p.kind == race.MultiVariable:
		p.to, p.intrusions = g.Other, 3
	case p.kind == race.InvalidAccess:
		p.journey, p.intrusions = journey{kind: p.kind, victim: victim, last: first}, 0
	default:
		return nil
	}
	return p
}

// pursue searches and refines in turn.
func (p *pursuit) pursue(ctx context.Context, states int) *Tracked {
	result := &Tracked{}
	for range mostRefinements {
		found, work := p.search(states - result.work)
		if found == nil {
			return &Tracked{Reason: p.reason()}
		}
		if result.work += work; len(found) == 0 || ctx.Err() != nil {
			result.exhausted = true
			break
		}
		if result.Lead = p.leadOf(found); !p.refine(found) {
			result.complete = p.intrusions == 0 || p.involved
			break
		}
	}
	return result
}

func (p *pursuit) reason() string {
	var cells []ir.Span
	for _, c := range p.cells {
		cells = append(cells, c.Span)
	}
	return p.claim() + p.goal.given(cells)
}

// claim says what does not happen.
func (p *pursuit) claim() string {
	victim, last := p.victim.Func.Name, p.goal.where(p.last)
	var text string
	switch between := p.Key.Sites[1]; {
	case p.kind == race.InvalidAccess:
		text = fmt.Sprintf("every path to %s keeps the address valid", last)
	case p.kind == race.Order && p.intrusions == 0:
		text = fmt.Sprintf("%s writes %s before it gets to %s", victim, p.goal.nameOf(p.from), last)
	case p.kind == race.Order:
		text = fmt.Sprintf("%s cannot read %s before %s has first written it", p.goal.where(p.Key.Sites[0]), p.goal.nameOf(p.from), victim)
	default:
		names := listed(slices.Compact([]string{p.goal.nameOf(p.from), p.goal.nameOf(p.to)}))
		text = fmt.Sprintf("%s never gets from %s to %s without another access to %s", victim, p.goal.where(p.first), last, names)
		if p.Bundle != nil && p.intrusions != 0 {
			text += fmt.Sprintf(" and with those of %s in between", p.intruders[0].Func.Name)
		} else if p.intrusions != 0 {
			text += fmt.Sprintf(" and with that at %s in between", p.goal.where(between))
		}
	}
	return text
}
