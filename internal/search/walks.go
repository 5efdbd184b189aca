package search

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/concolic"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/prove"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// searchOnFoot gives a first answer where encoding a window for every candidate would take too long.
func (q *inquiry) searchOnFoot() {
	members := q.group.filter(func(c *suspect) bool {
		return c.Verdict == "" && (c.isWindowed() && q.wantsWindow(c) || c.isFromReset() && q.sprawling)
	})
	if len(members) == 0 {
		return
	}
	slices.SortStableFunc(members, compareJourneys)
	walker := q.terrain.Walker(q.ctx)
	defer walker.Release()
	for _, c := range members {
		c.inWindows = min(c.inWindows, unfinished)
		if c.Verdict != "" || q.ctx.Err() != nil {
			continue
		}
		q.cost.queries++
		if execution := walker.Walk(q.plan(c)); execution != nil {
			q.credit(execution, members.filter(func(c *suspect) bool { return c.Verdict == "" }))
		}
		c.walks++
	}
}

// compareJourneys puts together the candidates that differ only in the intruder's accesses.
func compareJourneys(a, b *suspect) int {
	rank := func(c *suspect) []int {
		first, _, _ := c.Key.Roles()
		if c.isFromReset() {
			first = 0
		}
		intruder := cmp.Or(c.Pairs[0].Intruder, c.Pairs[0].Victim)
		return []int{int(first), int(c.Span.From), int(c.Other.From), c.Pairs[0].Victim.ID, intruder.ID}
	}
	return slices.Compare(rank(a), rank(b))
}

// plan returns the next walk of a candidate.
func (q *inquiry) plan(c *suspect) concolic.Plan {
	return concolic.Plan{
		Candidate: c.Candidate, Attempt: c.walks, Fuel: q.effort.fuel, Lead: c.lead,
		Arrivals: q.Bounds.Arrivals, Nesting: q.Bounds.Nesting, Helpers: c.walks > 0, Ticks: q.sprawling && q.AnyArrivals,
	}
}

// followRoutes proves what it can of a large program, and leaves a lead for the next walk where it cannot.
func (q *inquiry) followRoutes() {
	// What comes just before a walk's start may rule out the state that it has assumed.
	members := q.group.filter(func(c *suspect) bool { return c.isUndecided() || c.provisional && q.affords(priceOfDoubt) })
	if q.Prover == nil || q.effort.states == 0 || len(members) == 0 {
		return
	}
	slices.SortStableFunc(members, compareJourneys)
	tracker := q.Prover.Tracker(q.planner)
	for _, c := range members {
		q.cost.queries++
		depth := summary.Thorough
		switch {
		case q.effort.states > moreWalks.states:
			depth = summary.Utmost
		case !q.affords(priceOfDoubt):
			depth = summary.Brief
		}
		tracked := prove.Tracked{Reason: q.Prover.Summarise(q.ctx, c.Candidate, depth)}
		if tracked.Reason == "" {
			tracked = tracker.Track(q.ctx, c.Candidate, q.effort.states)
		}
		if c.lead = tracked.Lead; tracked.Reason != "" {
			c.Outcome, c.provisional = Outcome{Verdict: result.Refuted, Reason: tracked.Reason}, false
		}
	}
}

// credit replays a proposed execution, and settles each of members that it shows.
func (q *inquiry) credit(execution *witness.Execution, members group) {
	replay, err := q.replay(execution, members, interp.DefaultLimit)
	if err != nil {
		return
	}
	for _, c := range members {
		if seen := c.seenIn(replay); seen != nil {
			record(c, c.sighting(execution, seen, len(execution.Start) > 0))
			c.provisional = c.Verdict == result.Possible && c.isWindowed() && !q.isIdiom(c)
		}
	}
}

// parties splits groups by the victim's last operation. That is what walks have in common, and a large group would keep one core busy alone.
func parties(groups []group) (parties []group) {
	for _, g := range joinFaults(groups) {
		var byLast byKey[ir.SiteID]
		for _, c := range g {
			_, _, last := c.Key.Roles()
			byLast.add(last, c)
		}
		for _, last := range byLast.keys {
			parties = append(parties, byLast.members[last])
		}
	}
	return parties
}

// joinFaults makes one group of the invalid accesses of each context, since walks come to all of them in the same way.
func joinFaults(groups []group) (joined []group) {
	var faults byKey[*flow.Context]
	for _, g := range groups {
		if g[0].Key.Kind != race.InvalidAccess {
			joined = append(joined, g)
			continue
		}
		for _, c := range g {
			faults.add(c.Pairs[0].Victim, c)
		}
	}
	for _, victim := range faults.keys {
		joined = append(joined, faults.members[victim])
	}
	return joined
}
