package flow

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Candidate is a defect that may happen, or a near miss with the reason why it cannot.
type Candidate struct {
	Key race.Key
	// Span holds the bytes on which it can happen, and Other those of Y in a race.MultiVariable.
	Span, Other ir.Span
	Pairs       []Pair
	// Scopes holds every scope in which it can happen, unless MoreScopes is set.
	Scopes     []Scope
	MoreScopes bool
	// Refuted, if not empty, says in the user's terms why it happens in no execution.
	Refuted string
	// Incomplete, if not empty, says why it may have more bytes, pairs and scopes than these.
	// It can then be shown to happen, but neither refuted nor bounded.
	Incomplete string
	// Bundle is set on a candidate that stands for many. Its Key is that of the first member.
	Bundle *Bundle

	proviso     string        // of Refuted
	successions []*succession // all from which its scopes come, if they are known
}

// EveryMeeting reports whether something holds of the two instructions of every scope, listed or not.
// Scopes that differ only in their instance may be left out.
func (c *Candidate) EveryMeeting(holds func(Scope) bool) bool {
	fails := func(scope Scope) bool { return !holds(scope) }
	switch {
	case len(c.Scopes) == 0 || slices.ContainsFunc(c.Scopes, fails):
		return false
	case !c.MoreScopes:
		return true
	}
	return len(c.successions) > 0 && c.Incomplete == "" && !slices.ContainsFunc(c.successions, func(s *succession) bool {
		return s.moreMeetings || slices.ContainsFunc(s.meetings, fails)
	})
}

// Pair is a context that suffers a defect and the one that causes it, if any.
type Pair struct{ Victim, Intruder *Context }

// Scope is where the victim's first and last operation meet: the innermost instance that spans
// both, and in it each operation or the call that leads to it.
type Scope struct {
	Instance    *Instance
	First, Last *ir.Instr
}

// draft is a candidate that is still being put together.
type draft struct {
	Candidate
	open   bool
	misses []miss // one for each of Pairs, while it is not open
}

// miss is an intrusion that cannot happen.
type miss struct {
	*succession
	intruder *use
}

// lister collects candidates.
type lister struct {
	*Facts
	drafts map[race.Key]*draft
	order  []*draft
	// refuted counts the refuted candidates of each kind, of which mostRefuted are worth listing.
	refuted     map[race.Kind]int
	mostRefuted int
	clusters    map[race.Key]*cluster
	quotas      map[race.Key]*quota
	everyQuota  []*quota
	sifted      []*use // only saves allocations
	// thorough also lists what no mask or mutex prevents, but the very nature of the contexts.
	thorough bool
}

func (f *Facts) newLister() *lister {
	l := &lister{
		Facts: f, drafts: map[race.Key]*draft{}, clusters: map[race.Key]*cluster{}, quotas: map[race.Key]*quota{},
		refuted: map[race.Kind]int{}, mostRefuted: f.Params.Flow.Refuted,
	}
	if f.options.Causes {
		l.mostRefuted = f.Params.Flow.RefutedForCauses
	}
	return l
}

func (f *Facts) enumerate(ctx context.Context) error {
	l := f.newLister()
	locations := make([][]*location, len(f.objects))
	sleeps := l.findSleeps()
	for _, o := range f.objects[1:] {
		locations[o.ID] = f.locationsOf(o.ID, false)
		for _, at := range locations[o.ID] {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !l.within(keyOf(race.AccessOrder, o.ID), func() { l.listAccessOrder(at) }, at) {
				l.listUpdates(at)
			}
			l.listTorn(at)
			l.within(keyOf(race.Order, o.ID), func() { l.listEarlyReads(at) }, at)
			l.listLostWakeups(at, sleeps)
			if f.options.DataRaces || f.Program.Scheduler.Policy == ir.FreeThreads {
				l.within(keyOf(race.DataRace, o.ID), func() { l.listDataRaces(at) }, at)
			}
		}
		l.listUsesAfterFree(o)
	}
	if err := l.listMultiVariable(ctx, locations); err != nil {
		return err
	}
	for _, q := range l.everyQuota {
		l.spellOut(q)
	}
	l.listBrokenSections()
	l.listFaults()
	l.listMutexFaults()
	f.Candidates = l.finish()
	f.Omissions = slices.Concat(f.assumed(), f.unseen(), l.omissions())
	return nil
}

// admits reports whether an access can happen during a stretch of another activation.
func (f *Facts) admits(e exposure, victim *Context, intruder *use, kind race.Kind) bool {
	d := &f.dangers[e]
	if !d.contexts.has(intruder.context.ID) || d.phases&intruder.phases == 0 || ^d.outside&^intruder.within != 0 {
		return false
	}
	if _, excluded := f.exclusion(d.locks, intruder.locks); excluded {
		return false
	}
	// The first region of a task begins at its Spawn, not when it first runs.
	return victim.Handler != nil || victim == f.entry || intruder.company.has(victim.ID) && (intruder.begun || kind == race.DataRace)
}

// conflict reports whether two activations that touch one byte of an object can conflict there.
func conflict(a, b *use) bool {
	return (a.Writes() || b.Writes()) && a.Overlaps(b.Site) && (a.loose || b.loose)
}

// rivals reports whether it is worth asking if intruder can act in the middle of victim.
func (l *lister) rivals(victim, intruder *Context) bool {
	return (victim != intruder || victim.Many) && (l.thorough || victim.Handler == nil || intruder.Handler != nil)
}

// intrusion records that the intruders, all of one function, may or may not act within a succession.
func (l *lister) intrusion(key race.Key, span, other ir.Span, s *succession, intruders ...*use) {
	victim := s.first.context
	barred := func(e exposure) int {
		return slices.IndexFunc(intruders, func(u *use) bool { return !l.admits(e, victim, u, key.Kind) })
	}
	culprit := barred(s.exposure)
	open := culprit < 0 || l.options.NoPruning
	d := l.drafts[key]
	switch {
	case d != nil && d.open && !open:
		return
	case d == nil || d.open != open:
		d = l.draft(key, open)
	}
	for _, u := range intruders {
		if d.addPair(victim, u.context) && !open {
			d.misses = append(d.misses, miss{s, intruders[culprit]})
		}
	}
	d.add(s, span, other, func(e exposure) bool { return culprit >= 0 || barred(e) < 0 })
}

// add notes that it can happen within a succession, in the scopes whose exposure allows.
func (c *Candidate) add(s *succession, span, other ir.Span, allows func(exposure) bool) {
	c.Span, c.Other, c.MoreScopes = c.Span.Hull(span), c.Other.Hull(other), c.MoreScopes || s.moreScopes
	if n := len(c.successions); n == 0 || c.successions[n-1] != s {
		c.successions = append(c.successions, s)
	}
	for _, scope := range s.scopes {
		if allows(scope.exposure) {
			c.addScope(scope.Scope)
		}
	}
}

// draft returns the draft of a key. Once it is open, what was noted of its misses is dropped.
func (l *lister) draft(key race.Key, open bool) *draft {
	d := l.drafts[key]
	switch {
	case d == nil:
		d = &draft{Candidate: Candidate{Key: key}, open: open}
		l.drafts[key], l.order = d, append(l.order, d)
	case open && !d.open:
		*d = draft{Candidate: Candidate{Key: key}, open: true}
	default:
		return d
	}
	if open {
		l.quotaOf(key).listed++
	}
	return d
}

// single records an open candidate whose victim does one thing.
func (l *lister) single(key race.Key, in *Instance, instr *ir.Instr, intruder *Context) *draft {
	d := l.draft(key, true)
	d.addPair(in.Context, intruder)
	d.addScope(Scope{in, instr, instr})
	return d
}

func (c *Candidate) addPair(victim, intruder *Context) bool {
	pair := Pair{victim, intruder}
	if slices.Contains(c.Pairs, pair) {
		return false
	}
	c.Pairs = append(c.Pairs, pair)
	return true
}

func (c *Candidate) addScope(scope Scope) {
	switch {
	case slices.Contains(c.Scopes, scope):
	case len(c.Scopes) < mostScopes:
		c.Scopes = append(c.Scopes, scope)
	default:
		c.MoreScopes = true
	}
}

func (l *lister) finish() []*Candidate {
	candidates := make([]*Candidate, 0, len(l.order))
	for _, d := range l.order {
		if q := l.quotaOf(d.Key); q.isPartial(d.Key) {
			if d.MoreScopes, d.Incomplete = true, l.tooMany(q); !d.open {
				continue
			}
		}
		if len(d.misses) > 0 {
			r := l.refute(d)
			d.Refuted, d.proviso = r.Reason, r.Proviso
		}
		d.misses, candidates = nil, append(candidates, &d.Candidate)
	}
	ranks := l.rankSites(candidates)
	slices.SortFunc(candidates, func(a, b *Candidate) int {
		for i, site := range a.Key.Sites {
			if order := ranks[site] - ranks[b.Key.Sites[i]]; order != 0 {
				return int(order)
			}
		}
		return cmp.Or(cmp.Compare(a.Key.Kind, b.Key.Kind), int(a.Key.Object-b.Key.Object), int(a.Key.Other-b.Key.Other))
	})
	return candidates
}

// rankSites numbers the sites of the candidates in source order.
func (f *Facts) rankSites(candidates []*Candidate) []int32 {
	ranks := make([]int32, len(f.Program.Sites))
	var sites []ir.SiteID
	for _, c := range candidates {
		for _, site := range c.Key.Sites {
			if site != 0 && ranks[site] == 0 {
				ranks[site], sites = 1, append(sites, site)
			}
		}
	}
	slices.SortFunc(sites, f.compareSites)
	for i, site := range sites {
		ranks[site] = int32(i + 1)
	}
	return ranks
}

func (f *Facts) compareSites(a, b ir.SiteID) int {
	p, q := &f.Program.Sites[a].Pos, &f.Program.Sites[b].Pos
	return cmp.Or(strings.Compare(p.File, q.File), p.Line-q.Line, p.Column-q.Column, int(a-b))
}
