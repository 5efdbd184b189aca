package bmc

import (
	"cmp"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/seqz"
)

// Wide returns the engine whose windows start at the top of the main loop, and failing that of the function.
func (s *Checker) Wide() engine.Engine {
	serves := func(s *Checker, g *engine.Goal, level int) bool {
		return (level == 0 || g.InWindows == engine.Unfinished) && (g.NeedsWindow() && (g.Witness == nil || isDoubtful(g)) || s.mayFailLater(g))
	}
	return stage{s, serves, func(q *trial) {
		q.searchWide(q.Goals.Filter((*engine.Goal).Windowed))
		q.searchBeyondLoops(q.Goals.Filter(q.mayFailLater))
	}}
}

// isDoubtful reports whether a goal's witness begins so late that the code ahead of it may rule its state out.
func isDoubtful(g *engine.Goal) bool {
	return g.Prospect > race.Harmless && g.Witness.By != tuning.FormulaWide && len(g.Witness.Execution.Start) > 0
}

func (q *trial) searchWide(members engine.Goals) {
	plain := windowSearch{trial: q, doubted: map[*engine.Goal]*engine.Witness{}}
	for _, c := range members {
		plain.doubted[c] = c.Witness
	}
	plain.inWide(members, widest)
	plain.inWide(members.Filter(func(c *engine.Goal) bool { return plain.isOpen(c) && c.InWindows != engine.Covered }), nearest)
	for _, c := range members {
		if c.InWindows == engine.Covered && plain.isOpen(c) {
			c.Witness = nil
		}
	}
}

// mayFailLater reports whether a goal is a failure that no execution from reset gets to. A window lacks the other tasks.
func (s *Checker) mayFailLater(g *engine.Goal) bool {
	fails := g.Key.Kind == race.Assertion || g.Key.Kind == race.InvalidAccess
	return fails && g.Undecided() && g.FromReset >= engine.Blocked && !s.hasTasks()
}

// searchBeyondLoops clears the failures that cannot happen in any turn of the main loop.
func (q *trial) searchBeyondLoops(members engine.Goals) {
	none := windowSearch{trial: q, purpose: noExecution}
	none.inWide(members, widest)
	none.inWide(members.Filter(func(c *engine.Goal) bool { return c.InWindows == engine.Unfinished }), nearest)
}

func widest(scope flow.Scope) []window.Point {
	return window.Widest(window.Point{Instance: scope.Instance, Instr: scope.First})
}

func nearest(scope flow.Scope) []window.Point { return []window.Point{window.Entry(scope.Instance)} }

// inWide looks for members in the windows that starts gives for their scopes. They are covered
// if every one of those is.
func (q windowSearch) inWide(members engine.Goals, starts func(flow.Scope) []window.Point) {
	type opening struct{ victim, intruder window.Point }
	var windows byKey[opening]
	for _, c := range members {
		beginWindows(c)
		for _, scope := range c.Scopes {
			for _, start := range starts(scope) {
				for _, intruder := range q.intruders(c, scope, widest) {
					windows.add(opening{start, intruder}, c)
				}
			}
		}
	}
	for _, at := range windows.keys {
		codes := []*seqz.Code{q.windowAt(at.victim, false)}
		if at.intruder.Instance != nil {
			codes = append(codes, q.windowAt(at.intruder, false))
		}
		if slices.ContainsFunc(codes, isExhausted) {
			lower(windows.members[at], engine.Unfinished)
			continue
		}
		open := q.present(windows.members[at], codes)
		// What no execution from reset has shown is mostly false, and would only be asked about twice.
		if slices.ContainsFunc(open, func(c *engine.Goal) bool { return c.FromReset != engine.Covered }) {
			open = q.inPairs(open, codes)
		}
		q.judge(open, codes)
	}
}

func isExhausted(code *seqz.Code) bool { return code.Exhausted }

// beginWindows starts from full coverage, which each window that falls short lowers.
func beginWindows(c *engine.Goal) {
	if c.InWindows = engine.Covered; len(c.Scopes) == 0 || c.MoreScopes {
		c.InWindows = engine.Truncated
	}
}

// intruders returns where the tasks that disturb a scope start. The zero point stands for handlers, which just arrive.
func (q windowSearch) intruders(c *engine.Goal, scope flow.Scope, starts func(flow.Scope) []window.Point) (points []window.Point) {
	for _, pair := range c.Pairs {
		switch intruder := rival(c, pair, scope); {
		case intruder == nil:
		case intruder.Handler != nil || pair.Intruder == nil:
			points = append(points, window.Point{})
		default:
			own := q.Planner.Points(intruder, c.Key.Sites[1], c.Span)
			if len(own) == 0 {
				own = q.Planner.Points(intruder, c.Key.Sites[0], c.Span)
			}
			for _, at := range own[:min(1, len(own))] {
				points = append(points, starts(flow.Scope{Instance: at.Instance, First: at.Instr})...)
			}
		}
	}
	return points
}

// rival returns the context of a pair that disturbs a scope, or nil if the scope is not that pair's.
func rival(c *engine.Goal, pair flow.Pair, scope flow.Scope) *flow.Context {
	switch own := scope.Instance.Context; {
	case pair.Victim == own:
		return cmp.Or(pair.Intruder, own)
	case pair.Intruder == own && c.Key.Kind == race.DataRace:
		return pair.Victim
	default:
		return nil
	}
}

// windowAt returns the code that follows a point, which trials share. If a beginning will do, that is a short one.
func (q windowSearch) windowAt(start window.Point, beginning bool) *seqz.Code {
	type key struct {
		window.Point
		terms int
	}
	limits := q.windowLimits(q.Bounds.Unwind)
	if beginning {
		limits.Terms /= q.params.FormulasPerTrial
	} else if q.isSpent() || q.Planner.SizeFrom(start) > q.mostWindowTerms() {
		return &seqz.Code{Trace: &unroll.Trace{Exhausted: true}}
	}
	code, ok := q.windows.Load(key{start, limits.Terms})
	if !ok {
		code, _ = q.windows.LoadOrStore(key{start, limits.Terms}, sync.OnceValue(func() *seqz.Code {
			return seqz.Index(q.Unroller.Window(q.Ctx, []unroll.Call{{Instance: start.Instance, At: start.Instr}}, limits))
		}))
	}
	shared := code.(func() *seqz.Code)()
	if shared.Exhausted {
		q.spent += tuning.Terms.Cost(shared.Terms.Len()) // whichever trial has paid for it
	}
	return shared
}
