package interp

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irqcheck/irqcheck/ir"
)

// stretch is what the machine did when it once ran an activation from one anchor to another of
// the same call, undisturbed and with the usual inputs. It would do the same again whenever the
// live registers and the bytes that it read are the same.
type stretch struct {
	from, to *anchor
	in, out  []value // the live registers
	patches  []*patch
	masks    []maskWrite
	// touched holds the bytes of its accesses, sorted and apart.
	touched      []ir.Span
	executions   tally[ir.InstrID]
	allocations  tally[ir.ObjectID]
	instructions int64
	synchronises bool
	// next holds, by level, what was last skipped after it, which is likely to fit again.
	next [levels]*stretch
}

// tally counts by key. It is sorted once it is settled.
type tally[K ~int32] []counted[K]

type counted[K ~int32] struct {
	key   K
	count int32
}

func (t tally[K]) of(key K) int {
	if len(t) == 0 || key < t[0].key || key > t[len(t)-1].key {
		return 0
	}
	if i := sort.Search(len(t), func(i int) bool { return t[i].key >= key }); t[i].key == key {
		return int(t[i].count)
	}
	return 0
}

// settled sorts and sums up in place.
func (t tally[K]) settled() tally[K] {
	slices.SortFunc(t, func(a, b counted[K]) int { return int(a.key - b.key) })
	sums := t[:0]
	for _, c := range t {
		if last := len(sums) - 1; last >= 0 && sums[last].key == c.key {
			sums[last].count += c.count
		} else {
			sums = append(sums, c)
		}
	}
	return sums
}

func (s *stretch) touches(span ir.Span) bool {
	i := sort.Search(len(s.touched), func(i int) bool {
		t := &s.touched[i]
		return t.Object > span.Object || t.Object == span.Object && t.To > span.From
	})
	return i < len(s.touched) && s.touched[i].Overlaps(span)
}

// merged sorts and joins in place.
func merged(spans []ir.Span) []ir.Span {
	apart := spans[:0]
	slices.SortFunc(spans, func(a, b ir.Span) int { return cmp.Or(int(a.Object-b.Object), cmp.Compare(a.From, b.From)) })
	for _, span := range spans {
		if last := len(apart) - 1; last >= 0 && apart[last].Object == span.Object && apart[last].To >= span.From {
			apart[last] = apart[last].Hull(span)
		} else {
			apart = append(apart, span)
		}
	}
	return apart
}

// draft is a stretch in the making, with its lists in the order of events.
type draft struct {
	stretch
	log    []access // if it is being recorded
	leaves []*patch // if it is being joined
}

// restart empties the draft, and keeps its buffers.
func (d *draft) restart(from *anchor, in []value) {
	d.log, d.leaves = d.log[:0], d.leaves[:0]
	d.stretch = stretch{from: from, in: in, touched: d.touched[:0], executions: d.executions[:0], allocations: d.allocations[:0]}
}

// append adds what follows.
func (d *draft) append(s *stretch) {
	d.leaves = appendLeaves(d.leaves, s.patches)
	for _, w := range s.masks {
		d.masks = pushMask(d.masks, w)
	}
	d.to, d.out = s.to, s.out
	d.touched = append(d.touched, s.touched...)
	d.executions, d.allocations = append(d.executions, s.executions...), append(d.allocations, s.allocations...)
	d.instructions += s.instructions
	d.synchronises = d.synchronises || s.synchronises
}

// finish returns the stretch. It shares the lists of a variant that has taken the same path.
func (d *draft) finish(patches []*patch, variants []*stretch) *stretch {
	s := d.stretch
	s.patches, s.allocations = patches, append(tally[ir.ObjectID](nil), s.allocations.settled()...)
	s.touched = kept(merged(s.touched), variants, func(v *stretch) []ir.Span { return v.touched })
	s.executions = kept(s.executions.settled(), variants, func(v *stretch) tally[ir.InstrID] { return v.executions })
	return &s
}

// kept returns a list that is equal to one in a buffer.
func kept[L ~[]E, E comparable](buffered L, variants []*stretch, of func(*stretch) L) L {
	for _, v := range variants {
		if slices.Equal(buffered, of(v)) {
			return of(v)
		}
	}
	return append(L(nil), buffered...)
}

// size is about how many cells' worth of memory the stretch takes.
func (s *stretch) size() int {
	const patchOverhead = 16
	size := len(s.executions) + 3*len(s.touched)
	for _, p := range s.patches {
		size += patchOverhead + len(p.parts) + len(p.reads.values) + len(p.writes.values)
	}
	return size
}
