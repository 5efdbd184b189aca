package search

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// opening is where a window starts: for the victim, and for the intruder too if that is a task.
type opening struct{ victim, intruder window.Point }

// byKey collects members under keys, in the order in which the keys first appear.
type byKey[K comparable] struct {
	keys    []K
	members map[K]group
}

func (b *byKey[K]) add(key K, c *suspect) {
	if b.members == nil {
		b.members = map[K]group{}
	}
	if b.members[key] == nil {
		b.keys = append(b.keys, key)
	}
	if !slices.Contains(b.members[key], c) {
		b.members[key] = append(b.members[key], c)
	}
}

func isOpen(c *suspect) bool { return c.Verdict == "" }

// wantsWindow reports whether windows should be tried. Between tasks they assume too much to be
// worth it once the search from reset has covered the bounds.
func (q *inquiry) wantsWindow(c *suspect) bool {
	interrupted := slices.ContainsFunc(c.Pairs, func(p flow.Pair) bool { return p.Intruder != nil && p.Intruder.Handler != nil })
	if c.needsWindow() && (q.NoWindows || c.fromReset == covered && !interrupted) {
		c.excused = true
	}
	return c.needsWindow()
}

// searchWide starts at the top of the main loop, and failing that at the top of the function.
func (q *inquiry) searchWide() {
	members := q.group.filter(q.wantsWindow)
	q.inWide(members, forksOfLoop, widest, nil)
	members = members.filter(func(c *suspect) bool { return isOpen(c) && c.inWindows != covered })
	q.inWide(members, forksOfFunction, nearest, nil)
}

func widest(scope flow.Scope) []window.Point {
	return window.Widest(window.Point{Instance: scope.Instance, Instr: scope.First})
}

func nearest(scope flow.Scope) []window.Point { return []window.Point{window.Entry(scope.Instance)} }

// inWide looks for members in the windows that starts gives for their scopes. They are covered
// if every one of those is.
func (q *inquiry) inWide(members group, forks int, starts func(flow.Scope) []window.Point, adjust func(*probe)) {
	var windows byKey[opening]
	for _, c := range members {
		if c.inWindows = covered; len(c.Scopes) == 0 {
			c.inWindows = blocked
		}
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
		q.inWindow(windows.members[at], codes, adjust)
	}
}

// intruders returns where the tasks that disturb a scope start. The zero point stands for handlers, which just arrive.
func (q *inquiry) intruders(c *suspect, scope flow.Scope, starts func(flow.Scope) []window.Point) (points []window.Point) {
	for _, pair := range c.Pairs {
		victim, intruder := pair.Victim, pair.Intruder
		if c.Key.Kind == race.DataRace && intruder == scope.Instance.Context {
			victim, intruder = intruder, victim
		}
		switch {
		case victim != scope.Instance.Context:
		case intruder == nil || intruder.Handler != nil:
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

// windowAt returns the code that follows a point, which groups share.
func (q *inquiry) windowAt(start window.Point, forks int) *seqz.Code {
	type key struct {
		window.Point
		forks int
	}
	code, _ := q.windows.LoadOrStore(key{start, forks}, sync.OnceValue(func() *seqz.Code {
		stack := []unroll.Call{{Instance: start.Instance, At: start.Instr}}
		return seqz.Index(q.unroller.Window(q.ctx, stack, q.limits(forks)))
	}))
	return code.(func() *seqz.Code)()
}

// ownSites returns the sites of the victim's first and last operation.
func ownSites(key race.Key) (first, last ir.SiteID) {
	switch key.Kind {
	case race.Torn, race.DataRace:
		return key.Sites[0], 0
	case race.MultiVariable:
		return key.Sites[0], key.Sites[3]
	default:
		return key.Sites[0], key.Sites[2]
	}
}

// inWindow looks for members in one window, and lowers their coverage to what that is worth.
func (q *inquiry) inWindow(members group, codes []*seqz.Code, adjust func(*probe)) {
	lower := func(c *suspect, to coverage) { c.inWindows = min(c.inWindows, to) }
	members = members.filter(func(c *suspect) bool {
		first, last := ownSites(c.Key)
		has := func(site ir.SiteID) bool { return site == 0 || codes[0].Has(site, seqz.Spans(c.Candidate)...) }
		present := has(first) && has(last) || c.Key.Kind == race.DataRace && has(c.Key.Sites[1])
		if !present {
			lower(c, q.blame(c, first, codes))
		}
		return present && (isOpen(c) || adjust != nil && c.Harmful == nil)
	})
	// Most races need only their own two contexts, and a slice without the others is far smaller.
	for _, alone := range []bool{true, false} {
		if len(members) == 0 {
			return
		}
		p := q.newProbe(q.library, members, seqz.Options{Values: true, Start: codes, Alone: alone}, encode.Options{})
		if p == nil {
			break
		}
		if adjust != nil {
			adjust(p)
		}
		last := math.MaxInt
		if alone && len(codes) == 1 {
			last = 1
		}
		through := p.deepen(last, fromTheStart)
		if members = p.open; !alone && through {
			for _, c := range members.filter(func(c *suspect) bool { return !p.failed[c] }) {
				lower(c, p.coverage(c, c.Key.Sites[:]))
			}
			members = members.filter(func(c *suspect) bool { return p.failed[c] })
		}
		p.close()
	}
	for _, c := range members {
		lower(c, unfinished)
	}
}

// searchNarrow starts at the first access, and follows the shortest ways to the last.
func (q *inquiry) searchNarrow() {
	members := q.group.filter(func(c *suspect) bool {
		return isOpen(c) && c.inWindows != covered && c.inWindows != untried && !c.excused
	})
	q.inNarrow(members, nil)
}

func (q *inquiry) inNarrow(members group, adjust func(*probe)) {
	type key struct {
		route    window.Route
		intruder window.Point
	}
	here := func(scope flow.Scope) []window.Point {
		return []window.Point{{Instance: scope.Instance, Instr: scope.First}}
	}
	var routes byKey[key]
	for _, c := range members {
		for _, scope := range c.Scopes {
			route := window.Route{Scope: scope, From: c.Span, To: c.Span}
			if route.First, route.Last = ownSites(c.Key); c.Key.Kind == race.MultiVariable {
				route.To = c.Other
			}
			for _, intruder := range q.intruders(c, scope, here) {
				routes.add(key{route, intruder}, c)
			}
		}
	}
	for _, slack := range slacks {
		for _, k := range routes.keys {
			open := routes.members[k].filter(func(c *suspect) bool { return isOpen(c) || adjust != nil && c.Harmful == nil })
			if len(open) == 0 || q.ctx.Err() != nil || slack > 0 && k.route.Last == 0 {
				continue
			}
			if stack := q.planner.Narrow(k.route, slack); stack != nil {
				limits := q.limits(forksOfRoute)
				limits.Unwind = min(limits.Unwind, 2)
				codes := []*seqz.Code{seqz.Index(q.unroller.Window(q.ctx, stack, limits))}
				if k.intruder.Instance != nil {
					codes = append(codes, q.windowAt(k.intruder, forksOfFunction))
				}
				q.inWindow(open, codes, adjust)
			}
		}
	}
}

// searchHarm looks for a state in which a tear that is harmless from reset mixes two values.
func (q *inquiry) searchHarm() {
	members := q.group.filter(func(c *suspect) bool {
		happens := c.Verdict == result.Confirmed || c.Verdict == result.Possible
		return happens && c.Key.Kind == race.Torn && !c.telling && !c.weighed && !q.NoWindows && !q.isIdiom(c)
	})
	adjust := func(p *probe) {
		p.tellingOnly = true
		p.found = func(c *suspect, s *sighting) { c.Harmful = cmp.Or(c.Harmful, s.execution) }
	}
	for _, c := range members {
		c.weighed = true
	}
	q.inWide(members, forksOfLoop, widest, adjust)
	q.inNarrow(members.filter(func(c *suspect) bool { return c.Harmful == nil && c.inWindows != covered }), adjust)
}
