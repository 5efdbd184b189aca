package memory

import "github.com/irqcheck/irqcheck/internal/term"

const maxCellSize = 8

// cell is the content of some bytes after the first logged writes of the log, and after
// every store to them that is not in the log.
type cell struct {
	Cell
	logged int
}

func (c *Cell) end() int64 { return c.Offset + int64(c.Size) }

// part returns the bytes of c from offset from up to, but not including, to.
func (o *Object) part(c *cell, from, to int64) *cell {
	return &cell{Cell{from, int(to - from), o.slice(c.Value, int(from-c.Offset), int(to-c.Offset))}, c.logged}
}

// find returns the cell that has the byte at offset, or nil.
func (o *Object) find(offset int64) *cell {
	for at := offset; at >= 0 && at > offset-maxCellSize; at-- {
		if c := o.cells[at]; c != nil {
			if c.end() > offset {
				return c
			}
			break
		}
	}
	return nil
}

// fetch returns the cell that has the byte at offset, taking it from the initial content if need be.
func (o *Object) fetch(offset int64, hint int) *cell {
	if c := o.find(offset); c != nil {
		return c
	}
	fresh := &cell{}
	if offset >= o.initial.Zero() {
		fresh.Cell = Cell{offset, hint, o.zero(hint)}
	} else {
		fresh.Cell = o.initial.At(offset, hint)
	}
	// Only the gaps between the cells that exist are filled.
	for at := fresh.Offset; at < fresh.end(); {
		if c := o.find(at); c != nil {
			at = c.end()
			continue
		}
		end := at + 1
		for end < fresh.end() && o.cells[end] == nil {
			end++
		}
		o.cells[at] = o.part(fresh, at, end)
		at = end
	}
	return o.find(offset)
}

// current is fetch, with the whole log applied to the cell.
func (o *Object) current(offset int64, hint int) *cell {
	for {
		c := o.fetch(offset, hint)
		if o.catchUp(c) {
			return c
		}
	}
}

// catchUp applies the log to c. It reports false if it had to split c instead.
func (o *Object) catchUp(c *cell) bool {
	for ; c.logged < len(o.log); c.logged++ {
		w, at := o.log[c.logged], o.b.Const(64, uint64(c.Offset))
		if w.value.Origin != c.Value.Origin {
			// The bytes of a cell share an origin, so it cannot take a part of this write.
			if border := o.border(at, c.Size, w); border != 0 {
				o.cut(c, c.Offset+int64(border))
				return false
			}
		}
		c.Value = o.overlay(c.Value, at, w)
	}
	return true
}

// cut splits c before the byte at offset, and returns the two parts.
func (o *Object) cut(c *cell, offset int64) (first, second *cell) {
	first, second = o.part(c, c.Offset, offset), o.part(c, offset, c.end())
	o.cells[first.Offset], o.cells[second.Offset] = first, second
	return first, second
}

func (o *Object) loadAt(guard term.Term, offset int64, size int) Value {
	var v Value
	for at, end := offset, offset+int64(size); at < end; {
		c := o.current(at, int(end-at))
		to := min(c.end(), end)
		v = o.join(v, o.slice(o.under(guard, c.Value), int(at-c.Offset), int(to-c.Offset)))
		at = to
	}
	return v
}

func (o *Object) storeAt(guard term.Term, offset int64, size int, v Value) {
	if guard == term.False {
		return
	}
	var scratch [maxCellSize]*cell
	covered := scratch[:0]
	for at, end := offset, offset+int64(size); at < end; {
		c := o.current(at, int(end-at))
		if c.Offset < at {
			_, c = o.cut(c, at)
		}
		if c.end() > end {
			c, _ = o.cut(c, end)
		}
		covered, at = append(covered, c), c.end()
	}
	for _, c := range o.merge(covered, guard) {
		from := int(c.Offset - offset)
		c.Value = Choose(o.b, guard, o.slice(v, from, from+c.Size), c.Value)
	}
}

// merge makes one cell of consecutive ones that are about to be stored to, unless their
// origins differ and may outlive the store.
func (o *Object) merge(cells []*cell, guard term.Term) []*cell {
	first := cells[0]
	for _, c := range cells[1:] {
		if c.Value.Origin != first.Value.Origin && guard != term.True {
			return cells
		}
	}
	for _, c := range cells[1:] {
		first.Value, first.Size = o.join(first.Value, c.Value), first.Size+c.Size
		delete(o.cells, c.Offset)
	}
	return cells[:1]
}
