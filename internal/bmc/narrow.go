package bmc

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// Narrow returns the engine whose windows start at the first access, and follow the shortest ways to the last.
func (s *Checker) Narrow() engine.Engine {
	serves := func(_ *Checker, g *engine.Goal, level int) bool {
		return g.NeedsWindow() && g.Witness == nil && (level < len(slacks) || g.InWindows == engine.Unfinished)
	}
	return stage{s, serves, func(q *trial) {
		plain, router := windowSearch{trial: q}, q.Planner.Router()
		plain.tryShortest(plain.paths(router, q.Goals))
		open := q.Goals.Filter(plain.isOpen)
		for _, c := range open {
			beginWindows(c)
		}
		plain.tryAll(plain.paths(router, open))
	}}
}

// slacks has, by level, how many instructions a window may stray from the shortest way.
var slacks = [...]int{0, 60, 1_000}

// way is a route of the victim's, and where the intruder starts if that is a task.
type way struct {
	route    window.Route
	intruder window.Point
}

// path is one window on a way, with the candidates that it may show.
type path struct {
	window.Narrow
	way
	members engine.Goals
	// all is set if the way has no windows but those that are listed.
	all bool
}

// paths returns the narrow windows of members, shortest first.
func (q windowSearch) paths(router *window.Router, members engine.Goals) (paths []path) {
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
		if q.Ctx.Err() != nil {
			lower(members, engine.Unfinished)
			return nil
		}
		windows, all := router.Narrow(w.route)
		for _, narrow := range windows {
			paths = append(paths, path{narrow, w, ways.members[w], all})
		}
		if len(windows) == 0 {
			lower(ways.members[w], engine.Truncated)
		}
	}
	slices.SortStableFunc(paths, func(a, b path) int { return cmp.Compare(a.Length, b.Length) })
	return paths
}

// along returns the code of a path that strays no more than slack from the shortest.
func (q windowSearch) along(p path, slack, unwind int) []*seqz.Code {
	codes := []*seqz.Code{seqz.Index(q.unrollWindow(p.Stack(slack), unwind))}
	if p.intruder.Instance != nil {
		codes = append(codes, q.windowAt(p.intruder, true))
	}
	return codes
}

// tryShortest looks for each member on its few shortest paths.
func (q windowSearch) tryShortest(paths []path) {
	const unwind = 2 // enough to get from one turn to the next
	slack, tries := slacks[min(q.Level, len(slacks)-1)], map[*engine.Goal]int{}
	for _, p := range paths {
		open := p.members.Filter(func(c *engine.Goal) bool { return q.isOpen(c) && tries[c] < q.params.PathsPerGoal*(1+q.Level) })
		if len(open) == 0 || q.isSpent() || p.Length > q.mostSteps() {
			continue
		}
		for _, c := range open {
			tries[c]++
		}
		codes := q.along(p, slack, unwind)
		q.inPairs(q.present(open, codes), codes)
	}
}

// tryAll follows every path wherever it may lead, and so can cover the bounds.
func (q windowSearch) tryAll(paths []path) {
	for _, p := range paths {
		if !p.all || p.intruder.Instance != nil {
			lower(p.members, engine.Truncated)
		}
	}
	for _, p := range paths {
		// Once coverage is out of reach, so long a window is not worth its cost.
		open := p.members.Filter(func(c *engine.Goal) bool { return q.isOpen(c) && (c.InWindows == engine.Covered || q.Level > 0) })
		if len(open) == 0 {
			continue
		}
		if q.isSpent() || p.Length > q.mostSteps() {
			lower(open, engine.Unfinished)
		} else if codes := q.along(p, window.AnySlack, q.Bounds.Unwind); codes[0].Exhausted {
			lower(open, engine.Unfinished)
		} else {
			q.judge(q.present(open, codes), codes)
		}
	}
}
