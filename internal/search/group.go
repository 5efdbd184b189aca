package search

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// suspect is a candidate with all that is known of it so far.
type suspect struct {
	*flow.Candidate
	Outcome
	// fromReset is what the search from reset came to, and rounds how many it has covered.
	fromReset coverage
	rounds    int
	// inWindows is what windows came to.
	inWindows coverage
	// telling is set if the race changes a value in Execution.
	telling bool
	// tried, waited and weighed are set once the prover, longer loops and windows for harm have had their turn.
	tried, waited, weighed bool
	// provisional is set if it is possible by a walk, and a wide one may yet show that to assume too much.
	provisional bool
	// walks counts those that have been tried.
	walks int
	// lead, if not nil, is the route for the next.
	lead *window.Lead
	// harmless is set if it is an idiom between tasks, on which a long search is wasted once it has any answer.
	harmless bool
	// excused is set if windows are not to be tried.
	excused bool
	// unstable is set if the search from reset relied on registers reading back.
	unstable bool
	// obstacle says what was in the way, and fault what went wrong inside irqcheck.
	obstacle, fault string
}

func suspects(candidates []*flow.Candidate) []suspect {
	cases := make([]suspect, len(candidates))
	for i, c := range candidates {
		cases[i].Candidate = c
		if c.Refuted != "" {
			cases[i].settle(result.Refuted, c.Refuted)
		}
	}
	return cases
}

// coverage says what a search that found nothing is worth.
type coverage uint8

const (
	untried    coverage = iota
	unfinished          // it ran out of effort
	blocked             // a bound kept every execution from one of the accesses
	truncated           // likewise, in a program too large to unroll
	covered             // there is no execution within the bounds
)

func (c *suspect) settle(verdict result.Verdict, reason string) {
	c.Verdict, c.Reason = verdict, reason
}

// isFinal reports whether no search can improve on the verdict.
func (c *suspect) isFinal() bool { return c.Verdict == result.Confirmed || c.Verdict == result.Refuted }

// group is candidates that are looked for together.
type group []*suspect

// filter returns the members for which keep holds.
func (g group) filter(keep func(*suspect) bool) (kept group) {
	for _, c := range g {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func (g group) candidates() []*flow.Candidate {
	candidates := make([]*flow.Candidate, len(g))
	for i, c := range g {
		candidates[i] = c.Candidate
	}
	return candidates
}

// deserves reports whether a pass with some effort can change anything.
func (g group) deserves(e effort) bool {
	if e.method == soaking {
		return slices.ContainsFunc(g, func(c *suspect) bool { return c.needsSoak(e) })
	}
	return slices.ContainsFunc(g, func(c *suspect) bool { return c.needsReset(e) || c.needsWindow() || e.states > 0 && c.isUndecided() })
}

// isUndecided reports whether the candidate would be unknown if the search ended now.
func (c *suspect) isUndecided() bool {
	return c.Verdict == "" && c.fromReset != covered && c.inWindows != covered
}

func (c *suspect) needsReset(e effort) bool {
	answered := c.Verdict == result.Possible || c.inWindows == covered
	return !c.isFinal() && (c.fromReset == untried || c.fromReset == unfinished && (e.upgrades && !c.harmless || !answered))
}

func (c *suspect) needsWindow() bool {
	return c.isWindowed() && (c.Verdict == "" || c.provisional) && c.inWindows <= unfinished && !c.excused
}

// isWindowed reports whether a window can show the candidate.
func (c *suspect) isWindowed() bool {
	switch c.Key.Kind {
	case race.AccessOrder, race.MultiVariable, race.Torn, race.LostWakeup, race.DataRace, race.Lock:
		return c.Key.Sites[1] != 0
	default:
		return false // the others are defined from reset
	}
}

// isFromReset reports whether the candidate is one that a walk from reset can show, and no window.
func (c *suspect) isFromReset() bool {
	return c.Key.Kind == race.Order || c.Key.Kind == race.InvalidAccess
}

// groupsOf joins the open candidates whose memory overlaps. Those without memory stand alone, but
// for deadlocks, which all need the same slice. Small groups come first.
func groupsOf(cases []suspect) (groups []group) {
	var open group
	for i := range cases {
		if !cases[i].isFinal() {
			open = append(open, &cases[i])
		}
	}
	slices.SortStableFunc(open, func(a, b *suspect) int { return compareHomes(a.home(), b.home()) })
	var current home
	for _, c := range open {
		h := c.home()
		if len(groups) == 0 || h.family != current.family || h.other != current.other || !h.span.Overlaps(current.span) {
			groups, current = append(groups, nil), h
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
		current.span.To = max(current.span.To, h.span.To)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return len(a) - len(b) })
	return groups
}

// home is where a candidate is filed. Kinds that need different slices are different families.
type home struct {
	family race.Kind
	other  ir.Span
	span   ir.Span
}

func (c *suspect) home() home {
	switch kind := c.Key.Kind; {
	case kind == race.AccessOrder || kind == race.Torn || kind == race.LostWakeup:
		return home{span: c.Span}
	case c.Key.Object != 0:
		return home{family: kind, other: c.Other, span: c.Span}
	case kind == race.Deadlock:
		return home{family: kind, span: ir.Span{To: 1}}
	default:
		return home{family: kind, span: ir.Span{From: int64(c.Key.Sites[0]), To: int64(c.Key.Sites[0]) + 1}}
	}
}

func compareHomes(a, b home) int {
	spans := func(a, b ir.Span) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
	}
	return cmp.Or(cmp.Compare(a.family, b.family), spans(a.other, b.other), spans(a.span, b.span))
}
