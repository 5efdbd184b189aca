// Package memory holds the symbolic content of one object.
//
// Loads and stores come in execution order, each with the guard under which it happens;
// nothing is copied at a branch. A load gives terms that equal the content whenever its
// guard holds. Every byte has an origin, and a load takes that of its lowest byte.
//
// The content is a sparse set of disjoint cells, each as wide as the access that made it,
// and a log of the stores whose offsets have too many values to try one by one. A cell
// takes in the log when it is next touched.
package memory

import (
	"github.com/irqcheck/irqcheck/internal/term"
)

// Value is bits and a 64-bit origin, which is the constant 0 for none.
type Value struct{ Bits, Origin term.Term }

// Cell is 1 to 8 consecutive bytes that share an origin.
type Cell struct {
	Offset int64
	Size   int
	Value  Value
}

// Initial gives the content of an object before any store.
type Initial interface {
	// At returns a cell that contains the byte at offset; size is that of the access, as a
	// hint. It is not asked again for any byte of that cell, nor for one from Zero on.
	At(offset int64, size int) Cell
	// Zero returns the offset from which all bytes are zero and without origin. A load at a
	// symbolic offset costs time in proportion to the bytes before it that it may reach.
	Zero() int64
}

// Object is the content of one instance of an object.
type Object struct {
	b         *term.Builder
	size      int64
	bigEndian bool
	initial   Initial
	cells     map[int64]*cell // by offset
	log       []write
}

// New returns an object of size bytes.
func New(b *term.Builder, size int64, bigEndian bool, initial Initial) *Object {
	return &Object{b: b, size: size, bigEndian: bigEndian, initial: initial, cells: map[int64]*cell{}}
}

// Load returns the size bytes at offset, which may have any width and must be in bounds
// whenever guard holds. The result means nothing when guard does not hold.
func (o *Object) Load(guard, offset term.Term, size int) Value {
	offset = o.b.Under(guard, offset)
	if at, ok := o.b.Value(offset); ok && o.holds(at, size) {
		return o.loadAt(guard, int64(at), size)
	}
	limit := maxPlaces
	if len(o.log) == 0 {
		limit = maxPlacesWithoutLog
	}
	places, few := o.places(offset, size, limit)
	if !few {
		return o.under(guard, o.loadAnywhere(guard, offset, size))
	}
	if len(places) == 0 {
		return o.zero(size)
	}
	v := o.loadAt(guard, places[0], size)
	for _, at := range places[1:] {
		v = Choose(o.b, o.equals(offset, at), o.loadAt(guard, at, size), v)
	}
	return v
}

// Store writes v to the size bytes at offset if guard holds. offset is as for Load.
func (o *Object) Store(guard, offset term.Term, size int, v Value) {
	if guard == term.False {
		return
	}
	offset = o.b.Under(guard, offset)
	if at, ok := o.b.Value(offset); ok && o.holds(at, size) {
		o.storeAt(guard, int64(at), size, v)
		return
	}
	places, few := o.places(offset, size, maxPlaces)
	if !few {
		o.log = append(o.log, write{guard, offset, size, v})
	}
	for _, at := range places {
		o.storeAt(o.b.And(guard, o.equals(offset, at)), at, size, v)
	}
}

func (o *Object) holds(offset uint64, size int) bool {
	return int64(size) <= o.size && offset <= uint64(o.size-int64(size))
}

func (o *Object) equals(offset term.Term, at int64) term.Term {
	if _, hi := o.b.Range(offset); uint64(at) > hi {
		return term.False
	}
	return o.b.Eq(offset, o.b.Const(o.b.Width(offset), uint64(at)))
}
