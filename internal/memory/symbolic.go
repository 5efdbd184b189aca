package memory

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Up to this many values of an offset, each is tried in turn. Beyond it, comparing a load
// with each logged store gives fewer clauses than updating every cell at every store.
const (
	maxPlaces           = 16
	maxPlacesWithoutLog = 32 // for a load, which then has no such stores to compare with
)

// maxReachable is how many initial cells one load may choose from. Beyond it, the builder is abandoned.
const maxReachable = 1 << 15

// write is a store whose offset has too many values.
type write struct {
	guard, offset term.Term
	size          int
	value         Value
}

// alignment returns the greatest power of two modulo which offset is known, and its residue.
func (o *Object) alignment(offset term.Term) (stride, residue uint64) {
	zeros, ones := o.b.Known(offset)
	stride = 1 << min(bits.TrailingZeros64(^(zeros|ones)), 32)
	return stride, ones % stride
}

// span returns a progression that holds every value of offset that is in bounds. It is empty if first > last.
func (o *Object) span(offset term.Term, size int) (first, last, stride int64) {
	lo, hi := o.b.Range(offset)
	if !o.holds(lo, size) {
		return 1, 0, 1
	}
	step, residue := o.alignment(offset)
	return int64(lo + (residue-lo)%step), int64(min(hi, uint64(o.size-int64(size)))), int64(step)
}

// places lists the values of offset that are in bounds, if there are at most limit.
func (o *Object) places(offset term.Term, size, limit int) (places []int64, few bool) {
	if values, ok := o.b.Cases(offset, limit); ok {
		for _, at := range values {
			if o.holds(at, size) {
				places = append(places, int64(at))
			}
		}
		return places, true
	}
	first, last, stride := o.span(offset, size)
	if (last-first)/stride >= int64(limit) {
		return nil, false
	}
	for at := first; at <= last; at += stride {
		places = append(places, at)
	}
	return places, true
}

// deltas yields each distance from offset at which w may start and overlap the size bytes there.
func (o *Object) deltas(offset term.Term, size int, w write) iter.Seq[int] {
	return func(yield func(int) bool) {
		lo, hi := o.b.Range(offset)
		writeLo, writeHi := o.b.Range(w.offset)
		if hi < writeLo && writeLo-hi >= uint64(size) || writeHi < lo && lo-writeHi >= uint64(w.size) {
			return
		}
		stride, residue := o.alignment(offset)
		writeStride, writeResidue := o.alignment(w.offset)
		for delta := 1 - w.size; delta < size; delta++ {
			if (residue+uint64(delta)-writeResidue)&(min(stride, writeStride)-1) == 0 && !yield(delta) {
				return
			}
		}
	}
}

// border returns a position inside the size bytes at offset where w may start or end, or 0.
func (o *Object) border(offset term.Term, size int, w write) int {
	for delta := range o.deltas(offset, size, w) {
		if delta > 0 {
			return delta
		}
		if delta+w.size < size {
			return delta + w.size
		}
	}
	return 0
}

// overlay returns what old, the bytes at offset, become by w.
func (o *Object) overlay(old Value, offset term.Term, w write) Value {
	v := old
	for delta := range o.deltas(offset, o.b.Width(old.Bits)/8, w) {
		if hit := o.b.And(w.guard, o.startsAt(w.offset, offset, delta)); hit != term.False {
			v = Choose(o.b, hit, o.splice(old, w.value, delta), v)
		}
	}
	return v
}

// startsAt returns whether start is offset + delta, without wrapping around.
func (o *Object) startsAt(start, offset term.Term, delta int) term.Term {
	if at, ok := o.b.Value(offset); ok {
		return o.equals(start, int64(at)+int64(delta))
	}
	if at, ok := o.b.Value(start); ok {
		return o.equals(offset, int64(at)-int64(delta))
	}
	moved := o.b.Apply(ir.Add, 64, o.b.Resize(offset, 64), o.b.Const(64, uint64(delta)))
	return o.b.Eq(o.b.Resize(start, 64), moved)
}

// loadAnywhere replays the history of the object on zeros: each cell as a write at its
// own offset, placed among the logged writes by how many of them it has taken in.
func (o *Object) loadAnywhere(guard, offset term.Term, size int) Value {
	cells := o.reachable(offset, size)
	v := o.zero(size)
	if _, last, _ := o.span(offset, size); last < o.initial.Zero() && len(cells) > 0 && cells[0].Size == size {
		// Cells cover every byte. Zero would be one more case, such as a null pointer in a table that has none.
		v = o.under(guard, cells[0].Value)
	}
	for logged := 0; ; logged++ {
		for len(cells) > 0 && cells[0].logged == logged {
			c, run := cells[0], o.run(cells, offset, size)
			content := o.under(guard, c.Value)
			if run > 1 {
				v = Choose(o.b, o.between(offset, c.Offset, cells[run-1].Offset), content, v)
			} else {
				v = o.overlay(v, offset, write{term.True, o.b.Const(64, uint64(c.Offset)), c.Size, content})
			}
			cells = cells[run:]
		}
		if logged == len(o.log) {
			return v
		}
		if w := o.log[logged]; !o.b.Implies(guard, o.b.Not(w.guard)) {
			if o.b.Implies(guard, w.guard) {
				w.guard = term.True
			}
			v = o.overlay(v, offset, w)
		}
	}
}

// reachable returns the cells that a load may touch, oldest first and then by offset.
// Every other byte that it may touch started as zero, and only the log has changed it.
func (o *Object) reachable(offset term.Term, size int) []*cell {
	first, last, stride := o.span(offset, size)
	if (min(last, o.initial.Zero())-first)/stride > maxReachable {
		o.b.Abandoned = true
		return nil
	}
	for start, zero := first, o.initial.Zero(); start <= last && start < zero; start += stride {
		for at, end := start, start+int64(size); at < end; {
			at = o.fetch(at, int(end-at)).end()
		}
	}
	var cells []*cell
	for _, c := range o.cells {
		if c.end() > first && c.Offset < last+int64(size) {
			cells = append(cells, c)
		}
	}
	slices.SortFunc(cells, func(x, y *cell) int {
		return cmp.Or(cmp.Compare(x.logged, y.logged), cmp.Compare(x.Offset, y.Offset))
	})
	return cells
}

// run returns how many cells from the first on are equal elements of an array that the
// load indexes, so that one test of the offset covers them all. It is at least 1.
func (o *Object) run(cells []*cell, offset term.Term, size int) int {
	first := cells[0]
	stride, residue := o.alignment(offset)
	if first.Size != size || stride != uint64(size) || uint64(first.Offset)%stride != residue {
		return 1
	}
	n := 1
	for n < len(cells) && cells[n].Offset == cells[n-1].end() && cells[n].Value == first.Value && cells[n].logged == first.logged {
		n++
	}
	return n
}

func (o *Object) between(offset term.Term, first, last int64) term.Term {
	wide := o.b.Resize(offset, 64)
	return o.b.And(
		o.b.Apply(ir.ULe, 1, o.b.Const(64, uint64(first)), wide),
		o.b.Apply(ir.ULe, 1, wide, o.b.Const(64, uint64(last))))
}
