package search

import (
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/walk"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// searchOnFoot gives a first answer where encoding a window for every candidate would take too long.
func (q *inquiry) searchOnFoot() {
	members := q.group.filter(func(c *suspect) bool { return c.Verdict == "" && c.Key.Kind != race.Lock && q.wantsWindow(c) })
	if len(members) == 0 {
		return
	}
	walker := q.terrain.Walker(q.ctx)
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

// plan returns the next walk of a candidate.
func (q *inquiry) plan(c *suspect) walk.Plan {
	plan := walk.Plan{
		Candidate: c.Candidate, Attempt: c.walks, Fuel: q.effort.fuel, Lead: c.lead,
		Arrivals: q.Bounds.Arrivals, Nesting: q.Bounds.Nesting, Helpers: c.walks > 0,
	}
	if c.Bundle != nil {
		const scatter = 7919 // a prime, so that successive members differ in both of their sites
		plan.Candidate = c.Bundle.Members[c.walks*scatter%len(c.Bundle.Members)]
	}
	return plan
}

// followRoutes proves what it can of a large program, and leaves a lead for the next walk where it cannot.
func (q *inquiry) followRoutes() {
	members := q.group.filter(func(c *suspect) bool { return c.Verdict == "" })
	if q.Prover == nil || q.effort.states == 0 || len(members) == 0 {
		return
	}
	tracker := q.Prover.Tracker(q.planner)
	for _, c := range members {
		q.cost.queries++
		tracked := tracker.Track(q.ctx, c.Candidate, q.effort.states)
		if c.lead = tracked.Lead; tracked.Reason != "" {
			c.settle(result.Refuted, tracked.Reason)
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
			record(c, c.sighting(execution, seen, true))
			c.provisional = c.Verdict == result.Possible && !q.isIdiom(c)
		}
	}
}

// parties splits groups by the victim's last operation. That is what walks have in common, and a large group would keep one core busy alone.
func parties(groups []group) (parties []group) {
	for _, g := range groups {
		var byLast byKey[ir.SiteID]
		for _, c := range g {
			_, last := ownSites(c.Key)
			byLast.add(last, c)
		}
		for _, last := range byLast.keys {
			parties = append(parties, byLast.members[last])
		}
	}
	return parties
}
