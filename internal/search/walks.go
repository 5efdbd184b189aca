package search

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/walk"
	"github.com/irqcheck/irqcheck/witness"
)

// searchOnFoot gives a first answer where encoding a window for every candidate would take too long.
func (q *inquiry) searchOnFoot() {
	members := q.group.filter(func(c *suspect) bool { return c.Verdict == "" && c.Key.Kind != race.Lock && q.wantsWindow(c) })
	if len(members) == 0 {
		return
	}
	router, paths := q.planner.Router(), map[*suspect][]path{}
	for _, p := range (quest{inquiry: q}).paths(router, members) {
		for _, c := range p.members {
			paths[c] = append(paths[c], p)
		}
	}
	for _, c := range members {
		c.inWindows = min(c.inWindows, unfinished)
		for ; c.walks < q.effort.walks && c.Verdict == "" && len(paths[c]) > 0 && q.ctx.Err() == nil; c.walks++ {
			q.cost.queries++
			if execution := walk.Walk(q.facts, q.unroller, router, c.plan(paths[c])); execution != nil {
				q.credit(execution, members.filter(func(c *suspect) bool { return c.Verdict == "" }))
			}
		}
	}
}

// plan returns the next walk of a candidate. Walks go round its paths, the shortest most often.
func (c *suspect) plan(paths []path) walk.Plan {
	const attemptsOnAPath = 2
	p := paths[c.walks/attemptsOnAPath%len(paths)]
	plan := walk.Plan{Candidate: c.Candidate, Route: p.route, Stack: p.Points(), Start: p.intruder, Attempt: c.walks}
	if c.Bundle != nil {
		const scatter = 7919 // a prime, so that successive members differ in both of their sites
		plan.Candidate = c.Bundle.Members[c.walks*scatter%len(c.Bundle.Members)]
	}
	var intruders []*flow.Context
	for _, pair := range plan.Candidate.Pairs {
		if intruder := c.rival(pair, p.route.Scope); intruder != nil && intruder.Handler != nil {
			intruders = append(intruders, intruder)
		}
	}
	switch {
	case p.intruder.Instance != nil:
		plan.Intruder = p.intruder.Instance.Context
	case len(intruders) > 0:
		plan.Intruder = intruders[c.walks%len(intruders)]
	}
	return plan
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
