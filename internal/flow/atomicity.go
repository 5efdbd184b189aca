package flow

import (
	"cmp"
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
			if l.tracer.isSpent() {
				return
			}
			l.gatherAccessOrder(at, s, intruders)
		}
	}
}

func (l *lister) gatherAccessOrder(at *location, s *succession, intruders []*use) {
	l.gather(keyOf(race.AccessOrder, at.span.Object, s.first.site, 0, s.second.site), at, s, intruders, func(b *use) bool {
		return race.Splits(s.first.Site, b.Site, s.second.Site) && (conflict(s.first, b) || s.first.Rereads) && conflict(s.second, b)
	})
}

// listUpdates serves a location that has too many accesses to trace. It pairs each write with the read before it in its function.
func (l *lister) listUpdates(at *location) {
	for _, victim := range at.parties {
		accesses := slices.SortedFunc(slices.Values(victim.accesses), func(a, b *access) int {
			return cmp.Or(a.instance.order-b.instance.order, int(a.step-b.step))
		})
		updates, intruders := &trace{byUses: map[[2]*use]*succession{}}, l.intrudersOn(at, victim)
		for i, write := range accesses[1:] {
			if read, in := accesses[i], write.instance; read.instance == in && !read.Writes() && write.Writes() {
				between := l.join(l.exposureOf(in, read.step+1, write.step+1), write.inner)
				l.addSuccession(updates, read.use, write.use, exposedScope{Scope{in, read.instr(), write.instr()}, between}, true)
			}
		}
		for _, s := range updates.successions {
			l.gatherAccessOrder(at, s, intruders)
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
			l.gather(keyOf(race.Torn, at.span.Object, s.first.site), at, s, l.intrudersOn(at, victim), func(b *use) bool { return conflict(s.first, b) })
		}
	}
}

func (l *lister) listDataRaces(at *location) {
	for _, victim := range at.parties {
		intruders := l.intrudersOn(at, victim)
		for _, s := range l.around(victim.accesses, func(a *access) (exposure, bool) { return l.regionExposure(a), len(intruders) > 0 }) {
			l.gather(keyOf(race.DataRace, at.span.Object, s.first.site), at, s, intruders, func(b *use) bool {
				return conflict(s.first, b) && (!s.first.Atomic || !b.Atomic)
			})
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
	key := race.Key{Kind: race.MultiVariable, Object: x.span.Object, Other: others[0].span.Object}
	for i, y := range others {
		if !l.within(key, func() { l.listPairOfLocations(x, y) }, x) {
			l.giveUp(l.quotaOf(key), others[i:]...)
			return
		}
	}
}

func (l *lister) isAskedFor(id ir.ObjectID) bool {
	return l.options.Lines == nil || l.thorough || l.usage[id].onLine
}

// side is one of the two locations of a race.MultiVariable, as one victim sees it.
type side struct {
	*location
	intruders []*use
	functions []*ir.Function // in which their contexts start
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
		for _, b := range first.intruders {
			first.functions = union(first.functions, []*ir.Function{b.context.Func})
		}
		second.functions = first.functions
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
	if !x.open[s.first] || !y.open[s.second] || l.tracer.isSpent() {
		return
	}
	key := race.Key{Kind: race.MultiVariable, Object: x.span.Object, Other: y.span.Object, Sites: [4]ir.SiteID{s.first.site, 3: s.second.site}}
	for _, fn := range x.functions {
		firsts, open := l.sift(key.Kind, s, x.intruders, func(b *use) bool { return b.context.Func == fn && conflict(s.first, b) })
		if len(firsts) == 0 {
			continue
		}
		if seconds, also := l.sift(key.Kind, s, y.intruders, func(b *use) bool { return b.context.Func == fn && conflict(s.second, b) }); len(seconds) > 0 {
			l.addProduct(key, product{s, x.span, y.span, firsts, seconds}, open*also)
		}
	}
}
