package search

import (
	"cmp"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// wantsWindow reports whether windows should be tried. Between tasks they assume too much, such as
// the state of every semaphore, so there they are only for what a search from reset cannot get to,
// and for notes that it finds hard.
func (q *inquiry) wantsWindow(c *suspect) bool {
	interrupted := slices.ContainsFunc(c.Pairs, func(p flow.Pair) bool { return p.Intruder != nil && p.Intruder.Handler != nil })
	c.harmless = c.harmless || !interrupted && c.fromReset == unfinished && c.Verdict == "" && q.isIdiom(c)
	c.excused = q.NoWindows || !interrupted && !q.sprawling && c.fromReset != blocked && c.fromReset != truncated && !c.harmless
	return c.needsWindow()
}

// searchWide starts at the top of the main loop, and failing that at the top of the function.
func (q *inquiry) searchWide() {
	members, plain := q.group.filter(q.wantsWindow), quest{inquiry: q}
	plain.inWide(members, forksOfLoop, widest)
	plain.inWide(members.filter(func(c *suspect) bool { return plain.isOpen(c) && c.inWindows != covered }), forksOfFunction, nearest)
	for _, c := range members.filter(func(c *suspect) bool { return c.provisional }) {
		if c.inWindows == covered {
			c.Outcome = Outcome{}
		}
		c.provisional = false
	}
}

// searchBeyondLoops clears the failures that no execution from reset gets to, if they cannot happen in any turn of the main loop.
func (q *inquiry) searchBeyondLoops() {
	members := q.group.filter(func(c *suspect) bool {
		fails := c.Key.Kind == race.Assertion || c.Key.Kind == race.InvalidAccess
		return fails && c.Verdict == "" && c.fromReset >= blocked && c.fromReset != covered && c.inWindows <= unfinished
	})
	if q.NoWindows || q.facts.Program.Scheduler.Policy != ir.NoTasks {
		return // a window lacks the other tasks
	}
	none := quest{inquiry: q, purpose: noExecution}
	none.inWide(members, forksOfLoop, widest)
	none.inWide(members.filter(func(c *suspect) bool { return c.inWindows == truncated }), forksOfFunction, nearest)
}

// searchNarrow starts at the first access, and follows the shortest ways to the last.
func (q *inquiry) searchNarrow() {
	members := q.group.filter(func(c *suspect) bool {
		return c.Verdict == "" && c.isWindowed() && c.inWindows != covered && c.inWindows != untried && !c.excused
	})
	plain := quest{inquiry: q}
	router := q.planner.Router()
	if !q.sprawling || q.effort.upgrades { // else walks have just been there
		plain.tryShortest(plain.paths(router, members))
	}
	members = members.filter(plain.isOpen)
	for _, c := range members {
		c.beginWindows()
	}
	plain.tryAll(plain.paths(router, members))
}

// searchHarm looks for a state in which a race that has so far changed no value does.
func (q *inquiry) searchHarm() {
	members := q.group.filter(func(c *suspect) bool {
		return c.Execution != nil && !c.telling && !c.weighed && !q.NoWindows && q.canHarm(c) && !q.isIdiom(c)
	})
	for _, c := range members {
		c.weighed = q.effort.method == encoding
	}
	harm := quest{inquiry: q, purpose: harmfulExecution}
	if q.effort.method == encoding {
		harm.inWide(members, forksOfLoop, widest)
	}
	harm.tryShortest(harm.paths(q.planner.Router(), members.filter(func(c *suspect) bool { return harm.isOpen(c) && c.inWindows != covered })))
}

// canHarm reports whether a candidate is a tear or, if only found in a window, a lost update.
func (q *inquiry) canHarm(c *suspect) bool {
	sites := q.facts.Program.Sites
	updates := c.Key.Kind == race.AccessOrder && !sites[c.Key.Sites[0]].Writes() && sites[c.Key.Sites[2]].Writes()
	return c.Key.Kind == race.Torn || updates && len(c.Execution.Start) > 0
}

func widest(scope flow.Scope) []window.Point {
	return window.Widest(window.Point{Instance: scope.Instance, Instr: scope.First})
}

func nearest(scope flow.Scope) []window.Point { return []window.Point{window.Entry(scope.Instance)} }

// inWide looks for members in the windows that starts gives for their scopes. They are covered
// if every one of those is.
func (q quest) inWide(members group, forks int, starts func(flow.Scope) []window.Point) {
	type opening struct{ victim, intruder window.Point }
	var windows byKey[opening]
	for _, c := range members {
		c.beginWindows()
		for _, scope := range c.Scopes {
			for _, start := range starts(scope) {
				for _, intruder := range q.intruders(c, scope, widest) {
					windows.add(opening{start, intruder}, c)
				}
			}
		}
	}
	for _, at := range windows.keys {
		codes := []*seqz.Code{q.windowAt(at.victim, forks)}
		if at.intruder.Instance != nil {
			codes = append(codes, q.windowAt(at.intruder, forks))
		}
		if slices.ContainsFunc(codes, isExhausted) {
			windows.members[at].lower(truncated)
			continue
		}
		open := q.present(windows.members[at], codes)
		// What no execution from reset has shown is mostly false, and would only be asked about twice.
		if slices.ContainsFunc(open, func(c *suspect) bool { return c.fromReset != covered }) {
			open = q.inPairs(open, codes)
		}
		q.judge(open, codes)
	}
}

func isExhausted(code *seqz.Code) bool { return code.Exhausted }

// beginWindows starts from full coverage, which each window that falls short lowers.
func (c *suspect) beginWindows() {
	if c.inWindows = covered; len(c.Scopes) == 0 || c.MoreScopes {
		c.inWindows = truncated
	}
}

func (g group) lower(to coverage) {
	for _, c := range g {
		c.inWindows = min(c.inWindows, to)
	}
}

// intruders returns where the tasks that disturb a scope start. The zero point stands for handlers, which just arrive.
func (q quest) intruders(c *suspect, scope flow.Scope, starts func(flow.Scope) []window.Point) (points []window.Point) {
	for _, pair := range c.Pairs {
		switch intruder := c.rival(pair, scope); {
		case intruder == nil:
		case intruder.Handler != nil || pair.Intruder == nil:
			points = append(points, window.Point{})
		default:
			own := q.planner.Points(intruder, c.Key.Sites[1], c.Span)
			if len(own) == 0 {
				own = q.planner.Points(intruder, c.Key.Sites[0], c.Span)
			}
			for _, at := range own[:min(1, len(own))] {
				points = append(points, starts(flow.Scope{Instance: at.Instance, First: at.Instr})...)
			}
		}
	}
	return points
}

// rival returns the context of a pair that disturbs a scope, or nil if the scope is not that pair's.
func (c *suspect) rival(pair flow.Pair, scope flow.Scope) *flow.Context {
	switch own := scope.Instance.Context; {
	case pair.Victim == own:
		return cmp.Or(pair.Intruder, own)
	case pair.Intruder == own && c.Key.Kind == race.DataRace:
		return pair.Victim
	default:
		return nil
	}
}

// windowAt returns the code that follows a point, which groups share.
func (q quest) windowAt(start window.Point, forks int) *seqz.Code {
	type key struct {
		window.Point
		forks int
	}
	code, ok := q.windows.Load(key{start, forks})
	if !ok {
		code, _ = q.windows.LoadOrStore(key{start, forks}, sync.OnceValue(func() *seqz.Code {
			trace := q.unroller.Window(q.ctx, []unroll.Call{{Instance: start.Instance, At: start.Instr}}, q.limits(forks))
			if trace.Exhausted && forks != forksOfIntruder {
				trace = &unroll.Trace{Exhausted: true} // of no use, and large
			}
			return seqz.Index(trace)
		}))
	}
	return code.(func() *seqz.Code)()
}
