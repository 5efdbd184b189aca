package concolic

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// journey is the victim's part of a defect.
type journey struct {
	victim *flow.Context
	// first is zero if it comes from reset, and last if it need only let the intruder in.
	first, last ir.SiteID
	from, to    ir.Span
	// via, if not zero, is where the victim must wait on its way, since the intruder may not be able to run before.
	via ir.SiteID
	// scouts is set if it is no part of a defect: a handler starts in any state, and need only get to last.
	scouts bool
}

func (j journey) isReset() bool { return j.first == 0 && !j.scouts }

// start is where a run begins, and who makes which access.
type start struct {
	origin window.Point
	journey
	intruder *flow.Context
	// between has the intruder's access to each spot.
	between [2]ir.SiteID
	length  int
}

// casts returns the ways in which a pair of contexts can share out the accesses of a candidate.
func (t *Index) casts(c *flow.Candidate, pair flow.Pair) []start {
	sites := c.Key.Sites
	one := start{journey: journey{victim: pair.Victim, from: c.Span, to: cmp.Or(c.Other, c.Span)}, intruder: pair.Intruder}
	switch one.first, one.between, one.last = c.Key.Roles(); c.Key.Kind {
	case race.Torn, race.MultiVariable, race.AccessOrder, race.LostWakeup, race.Order:
	case race.DataRace:
		other := one
		other.first, other.between[0] = sites[1], sites[0]
		return []start{one, other}
	case race.InvalidAccess:
		return t.castsOfFault(sites[0], pair.Victim)
	default:
		return nil
	}
	if one.intruder == nil || one.isReset() && (one.victim.Handler != nil || one.victim == one.intruder) {
		return nil
	}
	return []start{one}
}

// castsOfFault has a handler come to an invalid access as an intruder, on the entry function or on a task that enables it.
func (t *Index) castsOfFault(site ir.SiteID, c *flow.Context) (casts []start) {
	if c.Handler == nil {
		return []start{{journey: journey{victim: c, last: site}}}
	}
	for _, victim := range append(t.enablers(c.Handler), t.facts.Contexts[0]) {
		casts = append(casts, start{journey: journey{victim: victim}, intruder: c, between: [2]ir.SiteID{site}})
	}
	return casts
}

// narrow leaves of the memory of a start what its own contexts can touch. An index is then chosen to suit them all.
func (t *Index) narrow(s *start) {
	s.from = t.within(t.within(s.from, s.victim, s.first), s.intruder, s.between[0])
	if s.between[1] != 0 {
		s.to = t.within(t.within(s.to, s.victim, s.last), s.intruder, s.between[1])
	} else {
		s.from = t.within(s.from, s.victim, s.last)
		s.to = s.from
	}
}

// within returns the part of a span that a context can touch at a site, or all of it if that is no access.
func (t *Index) within(span ir.Span, c *flow.Context, site ir.SiteID) ir.Span {
	var reach ir.Span
	for _, at := range t.planner.Points(c, site, span) {
		for _, touched := range at.Instance.Touches(at.Instr) {
			if touched.Overlaps(span) && at.Instr.Op.IsAccess() {
				reach = reach.Hull(touched)
			}
		}
	}
	return common(span, reach)
}

// common returns the bytes that two spans share, or the first if there are none.
func common(span, other ir.Span) ir.Span {
	if span.Overlaps(other) {
		return span.Common(other)
	}
	return span
}

// moved returns the starts whose memory can be narrowed to what accesses have touched in its stead.
func moved(starts []start, missed [2]ir.Span) (found []start) {
	for _, s := range starts {
		before := s.journey
		if s.from, s.to = common(s.from, missed[0]), common(s.to, missed[1]); s.between[1] == 0 {
			s.from = common(s.from, s.to)
			s.to = s.from
		}
		if s.journey != before {
			found = append(found, s)
		}
	}
	return found
}

// sheltered is added to the length of a start at which the intruder cannot run, as it then may not on the way either.
const sheltered = 1_000

// starts returns every place of the victim's first access from which it can get to its last, nearest first.
func (k *Searcher) starts(c *flow.Candidate) (starts []start) {
	for _, pair := range c.Pairs {
		for _, s := range k.casts(c, pair) {
			if k.narrow(&s); s.isReset() {
				s.origin = window.Entry(s.victim.Roots[0])
				starts = append(starts, s)
				continue
			}
			for _, at := range k.planner.Points(s.victim, s.first, s.from) {
				if s.origin = at; s.last != 0 {
					s.length = k.router.Outward(at.Instance, window.Route{Last: s.last, From: s.from, To: s.to}).Beyond(at.Instr)
				}
				if s.via = 0; s.length < window.Far {
					if !k.facts.Admits(at.Instance, at.Instr, s.intruder) {
						s.length, s.via = s.length+sheltered, k.via(s)
					}
					starts = append(starts, s)
				}
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.length, b.length) })
	return starts
}

// byJourney splits starts. The journey with the most memory to choose from comes first.
func byJourney(starts []start) (journeys [][]start) {
	for _, s := range starts {
		if i := slices.IndexFunc(journeys, func(own []start) bool { return own[0].journey == s.journey }); i >= 0 {
			journeys[i] = append(journeys[i], s)
		} else {
			journeys = append(journeys, []start{s})
		}
	}
	room := func(s start) int64 { return s.from.To - s.from.From + s.to.To - s.to.From }
	slices.SortStableFunc(journeys, func(a, b []start) int { return cmp.Compare(room(b[0]), room(a[0])) })
	return journeys
}

// via returns the site at which the victim can soonest give way to a task that intrudes, or zero.
func (k *Searcher) via(s start) ir.SiteID {
	if s.last == 0 || s.intruder.Handler != nil {
		return 0
	}
	return k.nearestWait(s.victim, s.intruder, func(site ir.SiteID) int {
		return k.router.Outward(s.origin.Instance, window.Route{Last: site, From: s.from, To: s.to}).Beyond(s.origin.Instr)
	})
}

// nearestWait returns the site of one at which a task can let another run, or zero.
func (t *Index) nearestWait(c, other *flow.Context, distance func(ir.SiteID) int) ir.SiteID {
	sites := nearest(t.waits()[c], func(site ir.SiteID) int {
		if !slices.ContainsFunc(t.planner.Points(c, site, ir.Span{}), func(at window.Point) bool { return t.facts.Admits(at.Instance, at.Instr, other) }) {
			return window.Far
		}
		return distance(site)
	})
	if len(sites) == 0 {
		return 0
	}
	return sites[0]
}

// leaveRoot starts a context from its top.
func (w *run) leaveRoot() {
	w.begun, w.spots, w.spotsMade = true, &[2]spot{}, 0
	if w.from.Object != 0 {
		x := w.spotIn(touch{originOf(w.from.Object), w.from})
		w.spots = &[2]spot{x, x}
	}
	if w.boots(w.start) {
		w.boot()
		return
	}
	w.actor = w.topOf(w.origin.Instance, 0, w.recordOf(w.victim))
	w.headOff()
}

// headOff points a victim that has no first access at its last, or else to where the intruder can first come.
func (w *run) headOff() {
	route := window.Route{Last: w.last, To: w.to, Free: true}
	switch {
	case w.last != 0:
	case w.boots(w.start):
		route.Last = w.waitFrom(w.block, w.intruder) // the task has enabled it by then, if it does so as it starts
	default:
		route.Last = w.firstChance(w.origin.Instance, w.intruder)
	}
	w.frame = w.steered(w.frame, route)
}

// firstChance returns the site of the earliest event of a call before which another context may run, or zero.
func (t *Index) firstChance(root *flow.Instance, other *flow.Context) ir.SiteID {
	seen := map[*flow.Instance]bool{}
	var search func(in *flow.Instance) ir.SiteID
	search = func(in *flow.Instance) ir.SiteID {
		seen[in] = true
		for instr := range in.Func.Instructions() {
			if instr.Op.IsEvent() && instr.Before == 0 && in.Reached(instr.Block) && t.facts.Admits(in, instr, other) {
				return instr.Site
			}
			for _, callee := range in.Callees(instr) {
				if !seen[callee] {
					if site := search(callee); site != 0 {
						return site
					}
				}
			}
		}
		return 0
	}
	return search(root)
}
