package interp

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sort"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// relation indexes Program.Related by linked lists.
// Link 2i+1 is the first object of pair i and 2i+2 the second; zero ends a list.
type relation struct {
	pairs [][2]ir.Span
	first []int32 // by ObjectID
	next  []int32 // by link
}

func newRelation(p *ir.Program) relation {
	r := relation{p.Related, make([]int32, len(p.Objects)), make([]int32, 1, 1+2*len(p.Related))}
	for _, pair := range p.Related {
		for _, partner := range [...]ir.ObjectID{pair[1].Object, pair[0].Object} {
			r.next = append(r.next, r.first[partner])
			r.first[partner] = int32(len(r.next) - 1)
		}
	}
	return r
}

func (r *relation) has(object ir.ObjectID) bool { return r.first != nil && r.first[object] != 0 }

// of yields what is related to a byte.
func (r *relation) of(object ir.ObjectID, offset int64) iter.Seq[ir.Span] {
	return func(yield func(ir.Span) bool) {
		for link := r.first[object]; link != 0; link = r.next[link] {
			pair := &r.pairs[(link-1)/2]
			if own := pair[link%2]; own.From <= offset && offset < own.To && !yield(pair[(link-1)%2]) {
				return
			}
		}
	}
}

// suspects are the bytes X of one instance with the same first half of a MultiVariable:
// the activation accessed them last at a1, and one context has since conflicted at b1. They
// index the windows by the time of a1, so that a loop over an array does not search it at each turn.
type suspects struct {
	instance instanceID
	a1, b1   ir.SiteID
	context  ir.ObjectID
	bytes    []suspect
	sorted   bool
}

// suspect is stale if the activation has accessed the byte again since that time.
type suspect struct {
	offset int64
	time   int
}

func (m *machine) suspect(a *activation, x place, a1, b1 *note) {
	if !m.multiVariable || a1.site == 0 || !m.conflict(a1, b1) {
		return
	}
	object := m.name(x.instance).Object
	if !m.related.has(object) && (x.instance == device || a1.from <= 0 && a1.to >= m.size(x.instance)) {
		return
	}
	groups := a.suspects[object]
	i := slices.IndexFunc(groups, func(g suspects) bool {
		return g.instance == x.instance && g.a1 == a1.site && g.b1 == b1.site && g.context == b1.context
	})
	if i < 0 {
		if a.suspects == nil {
			a.suspects = map[ir.ObjectID][]suspects{}
		}
		i, groups = len(groups), append(groups, suspects{instance: x.instance, a1: a1.site, b1: b1.site, context: b1.context})
		a.suspects[object] = groups
	}
	groups[i].bytes, groups[i].sorted = append(groups[i].bytes, suspect{x.offset, a1.time}), false
}

// noticeMultiVariable takes the byte y, whose window is w, as the Y of a2.
func (m *machine) noticeMultiVariable(a *activation, y place, w *window, a2 *note) {
	if len(a.suspects) == 0 {
		return
	}
	other := m.name(y.instance).Object
	for i := range w.foreign {
		b2 := &w.foreign[i]
		if !m.conflict(a2, b2) {
			continue
		}
		second := secondHalf{y, w.own.time, a2, b2}
		if y.instance != device {
			m.complete(a, ir.Span{Object: other, To: math.MaxInt64}, second)
		}
		for span := range m.related.of(other, y.offset) {
			m.complete(a, span, second)
		}
	}
}

type secondHalf struct {
	y      place
	since  int // the time of the activation's previous access to y
	a2, b2 *note
}

// complete looks for first halves in a span.
func (m *machine) complete(a *activation, span ir.Span, s secondHalf) {
	object, other := span.Object, m.name(s.y.instance).Object
	groups := a.suspects[object]
	for i := range groups {
		g := &groups[i]
		key := race.Key{Kind: race.MultiVariable, Object: object, Other: other, Sites: [4]ir.SiteID{g.a1, g.b1, s.b2.site, s.a2.site}}
		if g.context != s.b2.context || object == other && g.instance != s.y.instance || !m.open(key) {
			continue
		}
		if x := g.match(&a.windows, span, s); x != nil {
			b1 := x.foreign[slices.IndexFunc(x.foreign, func(b note) bool { return b.site == g.b1 && b.context == g.context })]
			spans := []Span{m.common(g.instance, x.own, b1), m.common(s.y.instance, *s.a2, *s.b2)}
			m.observe(key, spans, x.own.event, b1.event, s.b2.event, s.a2.event)
		}
	}
}

// match returns the window of a byte of a span whose a1 came after the last access to y and before b2.
func (g *suspects) match(windows *table[window], span ir.Span, s secondHalf) *window {
	if !g.sorted {
		slices.SortStableFunc(g.bytes, func(a, b suspect) int { return cmp.Compare(a.time, b.time) })
		g.sorted = true
	}
	end := sort.Search(len(g.bytes), func(i int) bool { return g.bytes[i].time > s.b2.time })
	for i := end - 1; i >= 0 && g.bytes[i].time > s.since; i-- {
		offset := g.bytes[i].offset
		x := windows.find(place{g.instance, offset})
		if x == nil || x.own.time != g.bytes[i].time {
			g.bytes = slices.Delete(g.bytes, i, i+1)
		} else if offset < span.From || offset >= span.To {
			continue
		} else if g.instance != s.y.instance || !x.own.covers(s.y.offset) && !s.a2.covers(offset) {
			return x
		}
	}
	return nil
}
