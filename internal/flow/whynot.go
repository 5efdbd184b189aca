package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Access is one access site that can be reached.
type Access struct {
	Site     ir.SiteID
	Contexts ContextSet
	Spans    []ir.Span
	// Protection names the masks and mutexes that always hold there, if any.
	Protection string
}

func (f *Facts) instrsAt(site ir.SiteID) []*ir.Instr {
	if f.sites == nil {
		f.sites = map[ir.SiteID][]*ir.Instr{}
		for _, instr := range f.Program.Instrs[1:] {
			if instr.Op.IsEvent() {
				f.sites[instr.Site] = append(f.sites[instr.Site], instr)
			}
		}
	}
	return f.sites[site]
}

// Accesses lists the access sites that can be reached and are not hidden, by rising Site.
func (f *Facts) Accesses() (accesses []Access) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	words := map[machine]string{}
	for id, site := range f.Program.Sites {
		if site.Hidden || site.Action == ir.Other {
			continue
		}
		if a, m := f.accessAt(ir.SiteID(id)); m.reached {
			if _, ok := words[m.machine]; !ok {
				words[m.machine] = f.protection(m.machine)
			}
			a.Protection = words[m.machine]
			accesses = append(accesses, a)
		}
	}
	return accesses
}

// accessAt sums up a site, and returns the machine with which it is reached.
func (f *Facts) accessAt(site ir.SiteID) (a Access, m ending) {
	a.Site = site
	for _, instr := range f.instrsAt(site) {
		a.Spans = append(a.Spans, f.spans[instr.ID]...)
		for _, in := range f.callers[instr.Block.Func] {
			if s := in.stepOf(instr); s.reached {
				a.Contexts.ids = a.Contexts.ids.with(in.Context.ID)
				m.add(machine{control: s.control, must: s.must.intersect(f.mutexes), atomic: s.atomic})
			}
		}
	}
	a.Spans = mergeSpans(a.Spans)
	return a, m
}

func (f *Facts) protection(m machine) string {
	var words []string
	masked := f.maskedIn(m.control)
	switch {
	case m.atomic > 0:
		words = append(words, "indivisible")
	case len(masked) > 1 && len(masked) == len(f.Contexts)-len(f.tasks):
		words = append(words, "all handlers masked")
	case len(masked) > 0:
		words = append(words, strings.Join(masked, ", ")+" masked")
	}
	if len(f.tasks) > 1 && f.hardware.closedGate(m.control, f.Program.Scheduler.Gates) != nil {
		words = append(words, "no task switch")
	}
	for i := range m.must.all() {
		words = append(words, "holds "+f.MutexName(f.tokens[i].object, f.tokens[i].at.first))
	}
	return strings.Join(words, "; ")
}

// maskedIn names the handlers that cannot arrive in a task.
func (f *Facts) maskedIn(states control) (masked []string) {
	if known, ok := f.masked.Load(states); ok {
		return known.([]string)
	}
	var refused bitset
	if f.crowd != nil {
		refused = f.crowd.everyone.minus(f.admittedIn(states, nil))
	}
	for i := 0; f.crowd == nil && i < len(f.handlers); i++ {
		if !f.hardware.admits(states, f.handlers[i].Handler, nil) {
			refused = refused.with(i)
		}
	}
	for i := range refused.all() {
		if c := f.handlers[i]; c.ID < len(f.Contexts) && f.Contexts[c.ID] == c {
			masked = append(masked, c.Func.Name)
		}
	}
	f.masked.Store(states, masked)
	return masked
}

// WhyNot says why a race.AccessOrder, race.Torn or race.DataRace happens in no execution. The
// Reason is empty if it may happen. With Object zero it answers for every object.
func (f *Facts) WhyNot(key race.Key) Refutation {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	count := map[race.Kind]int{race.AccessOrder: 3, race.Torn: 2, race.DataRace: 2}[key.Kind]
	if key.Kind == race.DataRace {
		key.Sites[0], key.Sites[1] = min(key.Sites[0], key.Sites[1]), max(key.Sites[0], key.Sites[1])
	}
	accesses := make([]Access, count)
	for i, site := range key.Sites[:count] {
		var m ending
		if accesses[i], m = f.accessAt(site); !m.reached && len(f.instrsAt(site)) == 0 {
			return certain("line %d is never reached", f.line(site))
		} else if !m.reached {
			return Refutation{f.unreached(f.instrsAt(site)[0]), f.anyProviso()}
		}
	}
	if count == 0 {
		return Refutation{}
	}
	if reason := f.harmless(key); reason != "" {
		return Refutation{Reason: reason}
	}
	all := Refutation{Reason: f.lines(key) + " never touch the same byte"}
	for _, span := range accesses[0].Spans {
		asked := key
		if asked.Object = span.Object; key.Object != 0 && key.Object != span.Object || !sharedByAll(accesses[1:], span) {
			continue
		}
		r := f.whyNotOn(asked, accesses)
		if all = (Refutation{r.Reason, cmp.Or(all.Proviso, r.Proviso)}); r.Reason == "" {
			break
		}
	}
	return all
}

func sharedByAll(accesses []Access, span ir.Span) bool {
	return !slices.ContainsFunc(accesses, func(a Access) bool { return !slices.ContainsFunc(a.Spans, span.Overlaps) })
}

// lines names the sites of a key.
func (f *Facts) lines(key race.Key) string {
	first, second := f.where(key.Sites[0], key.Sites[0]), f.where(key.Sites[1], key.Sites[0])
	if key.Sites[2] == 0 {
		return "the accesses at " + first + " and " + second
	}
	return "the accesses at " + first + ", " + second + " and " + f.where(key.Sites[2], key.Sites[0])
}

// harmless says why the sites of a key do not make a defect in whatever order they run.
func (f *Facts) harmless(key race.Key) string {
	a, b, c := &f.Program.Sites[key.Sites[0]], &f.Program.Sites[key.Sites[1]], &f.Program.Sites[key.Sites[2]]
	switch {
	case !a.Writes() && !b.Writes() && !c.Writes():
		return f.lines(key) + " only read"
	case key.Kind == race.AccessOrder && !race.Splits(a, b, c):
		return f.lines(key) + " have the same effect as if the middle one came first or last"
	case !a.Overlaps(b) || !c.Overlaps(b):
		return f.lines(key) + " touch different bits"
	case key.Kind == race.DataRace && a.Atomic && b.Atomic:
		return f.lines(key) + " are both atomic"
	default:
		return ""
	}
}

func (f *Facts) whyNotOn(key race.Key, accesses []Access) Refutation {
	listed := f.listThoroughly(key.Kind, key.Object)
	switch d := listed.draftOf(key); {
	case d == nil:
		return Refutation{Reason: f.whyNoCandidate(key, accesses, listed)}
	case d.open:
		return Refutation{}
	default:
		return f.refute(d)
	}
}

func (f *Facts) whyNoCandidate(key race.Key, accesses []Access, listed listing) string {
	victims, all := accesses[0].Contexts.ids, accesses[0].Contexts.ids.union(accesses[1].Contexts.ids)
	name := f.Program.Objects[key.Object].Name
	if key.Kind == race.AccessOrder {
		victims = victims.intersect(accesses[2].Contexts.ids)
		all = victims.union(accesses[1].Contexts.ids)
	}
	sole := f.Contexts[slices.Collect(all.all())[0]]
	switch meet := f.meetings(listed.locations, key); {
	case victims == "":
		return fmt.Sprintf("no context runs both %s and %s", f.where(key.Sites[0], key.Sites[0]), f.where(key.Sites[2], key.Sites[0]))
	case all.len() == 1 && !sole.Many:
		return fmt.Sprintf("only %s runs %s, and it cannot interrupt itself", sole.Func.Name, f.lines(key))
	case !f.isShared(key.Object) || meet == ownInstances:
		return "each activation has its own " + name
	case meet == differentBytes:
		return f.lines(key) + " never touch the same shared byte"
	case key.Kind == race.Torn:
		return fmt.Sprintf("the access at line %d is indivisible", f.line(key.Sites[0]))
	case key.Kind == race.AccessOrder:
		return fmt.Sprintf("%s is never the next access to that part of %s after line %d", f.where(key.Sites[2], key.Sites[0]), name, f.line(key.Sites[0]))
	default:
		return f.lines(key) + " never touch the same byte from two activations"
	}
}

type meeting uint8

const (
	differentBytes meeting = iota
	ownInstances
	sameBytes
)

// meetings says how close the sites of a key come on any one location.
func (f *Facts) meetings(locations []*location, key race.Key) (closest meeting) {
	for _, at := range locations {
		missing, how := key.Sites, ownInstances
		for _, p := range at.parties {
			for _, u := range p.uses {
				for i, site := range key.Sites {
					if site == u.site && u.loose {
						how = sameBytes
					}
					if site == u.site {
						missing[i] = 0
					}
				}
			}
		}
		if missing == [4]ir.SiteID{} {
			closest = max(closest, how)
		}
	}
	return closest
}

// listing is every candidate of one kind on one object, however plainly refuted.
type listing struct {
	*lister
	locations []*location
}

// draftOf spells out one candidate. It is nil if there is none.
func (l listing) draftOf(key race.Key) *draft {
	for _, first := range key.Sites[:2] {
		whole := key
		whole.Sites[0], whole.Sites[1] = first, 0
		if c := l.clusters[whole]; c != nil {
			for member, in := range c.all() {
				if member == key {
					l.record(key, in)
				}
			}
		}
	}
	return l.drafts[key]
}

func (f *Facts) listThoroughly(kind race.Kind, object ir.ObjectID) listing {
	key := race.Key{Kind: kind, Object: object}
	if known, ok := f.listings[key]; ok {
		return known
	}
	l, locations := f.newLister(), f.locationsOf(object, true)
	l.thorough = true
	list := map[race.Kind]func(*location){race.AccessOrder: l.listAccessOrder, race.Torn: l.listTorn, race.DataRace: l.listDataRaces}[kind]
	for _, at := range locations {
		list(at)
	}
	f.listings[key] = listing{l, locations}
	return f.listings[key]
}
