package search

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/seqz"
)

// way is a route of the victim's, and where the intruder starts if that is a task.
type way struct {
	route    window.Route
	intruder window.Point
}

func (q quest) waysOf(members group) (ways byKey[way]) {
	here := func(scope flow.Scope) []window.Point {
		return []window.Point{window.Start(window.Point{Instance: scope.Instance, Instr: scope.First})}
	}
	for _, c := range members {
		for _, scope := range c.Scopes {
			route := window.Route{Scope: scope, From: c.Span, To: c.Span}
			if route.First, route.Last = ownSites(c.Key); c.Key.Kind == race.MultiVariable {
				route.To = c.Other
			}
			for _, intruder := range q.intruders(c, scope, here) {
				ways.add(way{route, intruder}, c)
			}
		}
	}
	return ways
}

// inNarrow tries the shortest routes first. The last try takes every route, and so can cover the bounds.
func (q quest) inNarrow(members group) {
	ways := q.waysOf(members)
	tries := slacks
	if q.effort.isQuick() {
		tries = q.effort.slacks
	}
	for _, slack := range tries {
		for _, w := range ways.keys {
			if open := ways.members[w].filter(q.isOpen); len(open) > 0 && (slack == 0 || w.route.Last != 0) {
				q.alongRoute(open, w, slack, false)
			}
		}
	}
	if q.harm || q.effort.isQuick() {
		return
	}
	for _, c := range members {
		c.beginWindows()
	}
	for _, w := range ways.keys {
		if open := ways.members[w].filter(q.isOpen); len(open) > 0 {
			q.alongRoute(open, w, window.AnySlack, true)
		}
	}
}

func (q quest) alongRoute(members group, w way, slack int, last bool) {
	if q.ctx.Err() != nil {
		members.lower(unfinished)
		return
	}
	limits := q.limits(forksOfRoute)
	if !last {
		limits.Unwind = min(limits.Unwind, 2)
	}
	stacks, all := q.planner.Narrow(w.route, slack)
	if last && (!all || w.intruder.Instance != nil) {
		members.lower(truncated)
	}
	for _, stack := range stacks {
		if members = members.filter(q.isOpen); len(members) == 0 {
			return
		}
		codes := []*seqz.Code{seqz.Index(q.unroller.Window(q.ctx, stack, limits))}
		if w.intruder.Instance != nil {
			codes = append(codes, q.windowAt(w.intruder, forksOfIntruder))
		}
		switch {
		case !last:
			q.inPairs(q.present(members, codes), codes)
		case codes[0].Exhausted:
			members.lower(truncated)
		default:
			q.judge(q.present(members, codes), codes)
		}
	}
}
