package flow

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

func keyOf(kind race.Kind, object ir.ObjectID, sites ...ir.SiteID) race.Key {
	key := race.Key{Kind: kind, Object: object}
	copy(key.Sites[:], sites)
	return key
}

func everyPair(_, _ *use) bool { return true }

// intrudersOn returns the uses of a location by the rivals of one party, if either side writes.
func (l *lister) intrudersOn(at *location, victim *party) (uses []*use) {
	for _, p := range at.parties {
		if l.rivals(victim.context, p.context) && (p.writes || victim.writes) {
			uses = append(uses, p.uses...)
		}
	}
	return uses
}

func (l *lister) listAccessOrder(at *location) {
	for _, victim := range at.parties {
		intruders := l.intrudersOn(at, victim)
		if len(intruders) == 0 {
			continue
		}
		for _, s := range l.trace(marksOf(victim.accesses), everyPair).successions {
			if !l.spend(keyOf(race.AccessOrder, at.span.Object), len(intruders)) {
				return
			}
			for _, b := range intruders {
				if race.Unserialisable(s.first.Writes(), b.Writes(), s.second.Writes()) && conflict(s.first, b) && conflict(s.second, b) {
					l.intrusion(keyOf(race.AccessOrder, at.span.Object, s.first.site, b.site, s.second.site), at.span, ir.Span{}, s, b)
				}
			}
		}
	}
}

// around returns the stretches of one access each, merged by use. Accesses without one are left out.
func (l *lister) around(accesses []*access, stretch func(*access) (exposure, bool)) []*succession {
	result := &trace{byUses: map[[2]*use]*succession{}}
	for _, a := range accesses {
		if e, ok := stretch(a); ok {
			last := a.instance.layout.steps[a.step+a.instance.piecesFrom(a.step)-1]
			l.addSuccession(result, a.use, a.use, exposedScope{Scope{a.instance, a.instr(), last}, e}, false)
		}
	}
	return result.successions
}

func (l *lister) listTorn(at *location) {
	for _, victim := range at.parties {
		for _, s := range l.around(victim.accesses, func(a *access) (exposure, bool) { return a.inner, a.torn }) {
			for _, b := range l.intrudersOn(at, victim) {
				if conflict(s.first, b) {
					l.intrusion(keyOf(race.Torn, at.span.Object, s.first.site, b.site), at.span, ir.Span{}, s, b)
				}
			}
		}
	}
}

func (l *lister) listDataRaces(at *location) {
	for _, victim := range at.parties {
		intruders := l.intrudersOn(at, victim)
		for _, s := range l.around(victim.accesses, func(a *access) (exposure, bool) { return l.regionExposure(a), len(intruders) > 0 }) {
			for _, b := range intruders {
				if a := s.first; conflict(a, b) && (!a.Atomic || !b.Atomic) {
					l.intrusion(keyOf(race.DataRace, at.span.Object, min(a.site, b.site), max(a.site, b.site)), at.span, ir.Span{}, s, b)
				}
			}
		}
	}
}

func (l *lister) listMultiVariable(ctx context.Context, locations [][]*location) error {
	for _, own := range locations[ir.Device+1:] {
		for i, x := range own {
			if err := ctx.Err(); err != nil {
				return err
			}
			l.listPairsWith(x, own[i:])
		}
	}
	for _, related := range l.Program.Related {
		others := overlapping(locations, related[1])
		for _, x := range overlapping(locations, related[0]) {
			if err := ctx.Err(); err != nil {
				return err
			}
			l.listPairsWith(x, others)
		}
	}
	return nil
}

func overlapping(locations [][]*location, span ir.Span) []*location {
	return slices.DeleteFunc(slices.Clone(locations[span.Object]), func(l *location) bool { return !l.span.Overlaps(span) })
}

// listPairsWith pairs a location with others, all of one object.
func (l *lister) listPairsWith(x *location, others []*location) {
	if len(others) == 0 || !l.isAskedFor(x.span.Object) && !l.isAskedFor(others[0].span.Object) {
		return
	}
	for _, y := range others {
		if !l.within(race.Key{Kind: race.MultiVariable, Object: x.span.Object, Other: y.span.Object}, x, func() { l.listPairOfLocations(x, y) }) {
			return
		}
	}
}

func (l *lister) isAskedFor(id ir.ObjectID) bool {
	return l.options.Line == 0 || l.thorough || l.usage[id].onLine
}

// side is one of the two locations of a race.MultiVariable, as one victim sees it.
type side struct {
	*location
	intruders []*use
	// open holds the victim's uses that may touch it and leave out the byte of the other side.
	open map[*use]bool
}

func (l *lister) listPairOfLocations(x, y *location) {
	if x == y && x.span.To-x.span.From < 2 {
		return
	}
	for _, onX := range x.parties {
		l.tracer.steps += len(onX.accesses)
		onY := y.partyOf(onX.context)
		if onY == nil {
			continue
		}
		first, second := side{location: x, intruders: l.intrudersOn(x, onX)}, side{location: y, intruders: l.intrudersOn(y, onY)}
		first.intruders = sharingFunction(first.intruders, second.intruders)
		if second.intruders = sharingFunction(second.intruders, first.intruders); len(second.intruders) == 0 {
			continue
		}
		if first.open, second.open = leavingOut(onX, y), leavingOut(onY, x); len(first.open) == 0 || len(second.open) == 0 {
			continue
		}
		marks := marksOf(slices.Concat(onX.accesses, onY.accesses))
		for i, m := range marks {
			// An access to an instance that has died ends nothing for the other object.
			marks[i].ends = m.ends && (x.span.Object == y.span.Object || l.objects[m.object].Storage == ir.Static)
		}
		wanted := func(a1, a2 *use) bool { return first.open[a1] && second.open[a2] || second.open[a1] && first.open[a2] }
		for _, s := range l.trace(marks, wanted).successions {
			l.listAcross(s, first, second)
			if x != y {
				l.listAcross(s, second, first)
			}
		}
	}
}

// sharingFunction keeps the uses whose context starts in the same function as that of one of the others.
func sharingFunction(uses, others []*use) []*use {
	var last *Context
	var shares bool
	return slices.DeleteFunc(uses, func(u *use) bool {
		if u.context != last {
			last, shares = u.context, slices.ContainsFunc(others, func(o *use) bool { return o.context.Func == u.context.Func })
		}
		return !shares
	})
}

func leavingOut(p *party, other *location) map[*use]bool {
	open := map[*use]bool{}
	for _, a := range p.accesses {
		if !a.at.exact() || a.object != other.span.Object || !a.at.touches(other.span.From) {
			open[a.use] = true
		}
	}
	return open
}

func (l *lister) listAcross(s *succession, x, y side) {
	if !x.open[s.first] || !y.open[s.second] {
		return
	}
	worthwhile := func(b *use) bool {
		return l.room[race.MultiVariable] > 0 || l.options.NoPruning || l.admits(s.exposure, s.first.context, b, race.MultiVariable)
	}
	for _, b1 := range x.intruders {
		if !conflict(s.first, b1) || !worthwhile(b1) {
			continue
		}
		if !l.spend(race.Key{Kind: race.MultiVariable, Object: x.span.Object, Other: y.span.Object}, len(y.intruders)) {
			return
		}
		for _, b2 := range y.intruders {
			if b1.context.Func == b2.context.Func && conflict(s.second, b2) {
				key := keyOf(race.MultiVariable, x.span.Object, s.first.site, b1.site, b2.site, s.second.site)
				key.Other = y.span.Object
				l.intrusion(key, x.span, y.span, s, b1, b2)
			}
		}
	}
}
