package flow

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// A load does not see the initial value of bytes that have certainly been written. Each such cell has a
// number. Those of Static objects are in machine.written, hold for good, and pass to the handlers that
// arrive and the tasks that start. Those of other objects are in machine.own, and speak of the
// instance that the activation made last.

// marks numbers the cells whose being written is worth following.
type marks struct {
	numbers        map[cell]int
	statics, owned int
	heaps          map[int]*object // by the number of their alive fact
}

// marked is a cell of an object, and its number.
type marked struct {
	at     footprint
	number int
}

// mark returns the number of a cell, if it has one or is worth one.
func (a *analysis) mark(c cell, isPointer bool) (int, bool) {
	if number, known := a.marks.numbers[c]; known {
		return number, true
	}
	o, next := a.objects[c.object], &a.marks.statics
	if o.IsDynamic() {
		next = &a.marks.owned
	}
	if most := a.Params.Flow.Initialised; *next >= most || *next >= most/2 && !isPointer || !o.IsDynamic() && !a.uses(tuning.DefiniteWrites) {
		return 0, false
	}
	number := *next
	*next++
	a.marks.numbers[c], o.marked = number, append(o.marked, marked{c.at, number})
	if o.IsDynamic() {
		o.facts = o.facts.with(number)
	}
	return number, true
}

// noteWritten notes a store that certainly goes to a cell.
func (r *run) noteWritten(m *machine, c cell, data value.Value) {
	o, isPointer := r.objects[c.object], len(data.Parts) > 0
	if len(data.Parts) == 1 && !o.IsDynamic() {
		target := r.objects[data.Parts[0].Object]
		target.handle = cmp.Or(target.handle, c)
	}
	set := &m.written
	switch {
	case o.IsDynamic():
		if set = &m.own; o.writtenAtBirth(c.at) {
			return
		}
	case !isPointer && (r.in.Context.Handler != nil || r.in.Context == r.entry && m.phases == steady && r.program.Scheduler.Policy == ir.NoTasks):
		return // it initialises nothing
	}
	if number, ok := r.mark(c, isPointer); ok {
		*set = set.with(number)
	}
}

// isWritten reports whether all bytes that an access through a pointer may touch have been written.
func (a *analysis) isWritten(m *machine, part value.Part, p footprint) bool {
	o := a.objects[part.Object]
	if !part.Allocated {
		return o.isCovered(m.written, p)
	}
	return (!part.Loose || o.isCovered(o.whenShared, p)) && (!part.Own || !o.several && o.isCovered(m.own, p))
}

func (o *object) isCovered(set bitset, p footprint) bool {
	if set == "" || p.last-p.first > 64*p.stride {
		return false
	}
	for offset := p.first; offset < p.end(); {
		if !p.touches(offset) {
			offset++
			continue
		}
		i := slices.IndexFunc(o.marked, func(m marked) bool { return m.at.touches(offset) && set.has(m.number) })
		if i < 0 {
			return false
		}
		offset = o.marked[i].at.end()
	}
	return true
}

// herald is a variable that the final test of a segment bears on, and the register that it was read into.
// If it is no longer zero, something else has been stored there, and all that came before that store has happened.
type herald struct {
	cell
	reg ir.Reg
}

// learnFromTests adds the cells that were written before the variables were set that a test has found not to be zero.
func (r *run) learnFromTests(m *machine) {
	for _, h := range r.heralds {
		if r.regs[h.reg].Bits().Has(0) {
			continue
		}
		if v := r.watch(viewKey{object: h.object, footprint: h.at, heralds: true}); v.initial.Single() && v.initial.Plain.Is(0) {
			m.written = m.written.union(v.preceded)
		}
	}
}

// precedes returns the cells that are written whenever anything but zero is stored in some bytes.
func (o *object) precedes(p footprint) (cells bitset) {
	first := true
	for _, w := range o.overlapping(p) {
		switch {
		case w.Single() && w.Plain.Is(0):
		case first:
			cells, first = w.preceded, false
		default:
			cells = cells.intersect(w.preceded)
		}
	}
	return cells
}
