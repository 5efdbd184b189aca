package walk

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
}

func (j journey) isReset() bool { return j.first == 0 }

// start is where a walk begins, and who makes which access.
type start struct {
	origin window.Point
	journey
	intruder *flow.Context
	// between has the intruder's access to each spot.
	between [2]ir.SiteID
	length  int
}

// casts returns the ways in which a pair of contexts can share out the accesses of a candidate.
func (t *Terrain) casts(c *flow.Candidate, pair flow.Pair) []start {
	sites, entry := c.Key.Sites, t.facts.Contexts[0]
	one := start{journey: journey{pair.Victim, sites[0], 0, c.Span, cmp.Or(c.Other, c.Span)}, intruder: pair.Intruder, between: [2]ir.SiteID{sites[1]}}
	switch c.Key.Kind {
	case race.Torn:
	case race.DataRace:
		other := one
		other.first, other.between[0] = sites[1], sites[0]
		return []start{one, other}
	case race.MultiVariable:
		one.between[1], one.last = sites[2], sites[3]
	case race.AccessOrder, race.LostWakeup:
		one.last = sites[2]
	case race.Order:
		one.first, one.last, one.between[0] = 0, sites[1], sites[0]
	case race.InvalidAccess:
		if pair.Victim == entry {
			return []start{{journey: journey{victim: entry, last: sites[0]}}}
		}
		one = start{journey: journey{victim: entry}, intruder: pair.Victim, between: [2]ir.SiteID{sites[0]}}
	default:
		return nil
	}
	if one.intruder == nil || one.isReset() && (one.victim != entry || one.intruder.Handler == nil) {
		return nil // tasks are not followed from reset
	}
	return []start{one}
}

// sheltered is added to the length of a start at which the intruder cannot run, as it then may not on the way either.
const sheltered = 1_000

// starts returns every place of the victim's first access from which it can get to its last, nearest first.
func (k *Walker) starts(c *flow.Candidate) (starts []start) {
	for _, pair := range c.Pairs {
		for _, s := range k.casts(c, pair) {
			if s.isReset() {
				s.origin = window.Entry(s.victim.Roots[0])
				starts = append(starts, s)
				continue
			}
			for _, at := range k.planner.Points(s.victim, s.first, c.Span) {
				if s.origin = at; s.last != 0 {
					s.length = k.router.Outward(at.Instance, window.Route{Last: s.last, From: s.from, To: s.to}).Beyond(at.Instr)
				}
				if s.length < window.Far {
					if !k.facts.Admits(at.Instance, at.Instr, s.intruder) {
						s.length += sheltered
					}
					starts = append(starts, s)
				}
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.length, b.length) })
	return starts
}

// leaveReset starts the entry function, towards its last access or else to where the intruder can first come.
func (w *walk) leaveReset() {
	root, route := w.origin.Instance, window.Route{Last: w.last, To: w.to, Free: true}
	w.actor = actor{frame: w.newFrame(root), block: root.Func.Blocks[0], record: w.recordOf(root.Context)}
	w.begun, w.spots, w.spotsMade = true, &[2]spot{}, 0
	if w.from.Object != 0 {
		x := w.spotIn(touch{originOf(w.from.Object), w.from})
		w.spots = &[2]spot{x, x}
	}
	if w.last == 0 {
		route.Last = w.firstChance(root, map[*flow.Instance]bool{})
	}
	w.frame = w.steered(w.frame, route)
}

// firstChance returns the site of the earliest event of a call before which the intruder may run, or zero.
func (w *walk) firstChance(in *flow.Instance, seen map[*flow.Instance]bool) ir.SiteID {
	seen[in] = true
	for instr := range in.Func.Instructions() {
		if instr.Op.IsEvent() && instr.Before == 0 && in.Reached(instr.Block) && w.facts.Admits(in, instr, w.intruder) {
			return instr.Site
		}
		for _, callee := range in.Callees(instr) {
			if !seen[callee] {
				if site := w.firstChance(callee, seen); site != 0 {
					return site
				}
			}
		}
	}
	return 0
}
