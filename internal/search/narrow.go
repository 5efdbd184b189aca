package search

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// way is a route of the victim's, and where the intruder starts if that is a task.
type way struct {
	route    window.Route
	intruder window.Point
}

// path is one window on a way, with the candidates that it may show.
type path struct {
	window.Narrow
	way
	members group
	// all is set if the way has no windows but those that are listed.
	all bool
}

// paths returns the narrow windows of members, shortest first.
func (q quest) paths(router *window.Router, members group) (paths []path) {
	here := func(scope flow.Scope) []window.Point {
		return []window.Point{window.Start(window.Point{Instance: scope.Instance, Instr: scope.First})}
	}
	var ways byKey[way]
	for _, c := range members {
		for _, scope := range c.Scopes {
			route := window.Route{Scope: scope, From: c.Span, To: c.Span}
			if route.First, _, route.Last = c.Key.Roles(); c.Key.Kind == race.MultiVariable {
				route.To = c.Other
			}
			if c.Key.Kind == race.DataRace && scope.First.Op != ir.Call {
				route.First = scope.First.Site
			}
			for _, intruder := range q.intruders(c, scope, here) {
				ways.add(way{route, intruder}, c)
			}
		}
	}
	for _, w := range ways.keys {
		if q.ctx.Err() != nil {
			members.lower(unfinished)
			return nil
		}
		windows, all := router.Narrow(w.route)
		for _, narrow := range windows {
			paths = append(paths, path{narrow, w, ways.members[w], all})
		}
		if len(windows) == 0 {
			ways.members[w].lower(truncated)
		}
	}
	slices.SortStableFunc(paths, func(a, b path) int { return cmp.Compare(a.Length, b.Length) })
	return paths
}

// along returns the code of a path that strays no more than slack from the shortest.
func (q quest) along(p path, slack, unwind int) []*seqz.Code {
	limits := q.limits(forksOfRoute)
	limits.Unwind = min(limits.Unwind, unwind)
	codes := []*seqz.Code{seqz.Index(q.unroller.Window(q.ctx, p.Stack(slack), limits))}
	if p.intruder.Instance != nil {
		codes = append(codes, q.windowAt(p.intruder, forksOfIntruder))
	}
	return codes
}

// tryShortest looks for each member on its few shortest paths.
func (q quest) tryShortest(paths []path) {
	const unwind = 2 // enough to get from one turn to the next
	for _, slack := range q.effort.slacks {
		tries := map[*suspect]int{}
		for _, p := range paths {
			open := p.members.filter(func(c *suspect) bool { return q.isOpen(c) && tries[c] < q.effort.paths })
			if len(open) == 0 || q.isSpent() || slack > 0 && p.route.Last == 0 {
				continue
			}
			for _, c := range open {
				tries[c]++
			}
			codes := q.along(p, slack, unwind)
			q.inPairs(q.present(open, codes), codes)
		}
	}
}

// tryAll follows every path wherever it may lead, and so can cover the bounds.
func (q quest) tryAll(paths []path) {
	for _, p := range paths {
		if !p.all || p.intruder.Instance != nil {
			p.members.lower(truncated)
		}
	}
	for _, p := range paths {
		// Once coverage is out of reach, so long a window is not worth its cost.
		open := p.members.filter(func(c *suspect) bool { return q.isOpen(c) && (c.inWindows == covered || !q.sprawling) })
		if len(open) == 0 {
			continue
		}
		if q.isSpent() {
			open.lower(unfinished)
		} else if codes := q.along(p, window.AnySlack, q.Bounds.Unwind); codes[0].Exhausted {
			open.lower(truncated)
		} else {
			q.judge(q.present(open, codes), codes)
		}
	}
}
