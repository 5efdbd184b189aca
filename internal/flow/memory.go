package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// largestObject keeps the arithmetic on offsets clear of overflow.
const largestObject = 1 << 48

// object is what is known of all instances of an ir.Object, at all times.
type object struct {
	*ir.Object
	leastSize, mostSize int64
	born                map[int64]bool // offsets that are written before anything can read them
	writes              []*write
	ranged              []*write           // those of writes that are not exact
	exact               map[int64][]*write // the others, by offset
	widest              int64              // the greatest size of a write
	views               []*view
	thresholds          []uint64    // of the function that changed it last
	news                []footprint // written in this round
	handle              cell        // of a Heap object: the first variable that is given a pointer to it alone
	marked              []marked
	deaths
	ownership
	lifetime watchers // of the sizes and of the two above
	isRecord bool     // of a task
}

// deaths is how the instances of an object may end.
type deaths struct {
	outlived     bool // with the scope or the call of a Local
	discarded    bool // by a Free before their address has been stored
	freed        bool // by any other Free
	freedLoosely bool // by a Free through a loose pointer
}

// write is all that one kind of store puts into an object.
type write struct {
	writeKey
	value.Growing
	// Of a held write, lasting has what calls leave behind, and passing what is pending where others can run.
	lasting, passing value.Growing
	preceded         bitset // the cells that are written whenever it is made
	halfway          bool   // another context may find it half done; set by the survey
}

type writeKey struct {
	object ir.ObjectID
	footprint
	actor
	phases   phases
	byKernel bool // the scheduler's own doing, such as noting a mutex's owner
	held     bool // the call that stores it follows it for a while
	private  bool // it is to an instance that the activation made
	fills    bool // it is all the stores of a fill
	split    bool // it is made in pieces, and another context may run between them
}

func newObjects(p *ir.Program) []*object {
	objects, backing := make([]*object, len(p.Objects)), make([]object, len(p.Objects))
	for i, o := range p.Objects {
		if o == nil {
			continue
		}
		objects[i] = &backing[i]
		*objects[i] = object{Object: o, leastSize: o.Size, mostSize: o.Size}
		switch o.Storage {
		case ir.Fixed:
			size := int64(min(ir.Mask(p.PointerBits), largestObject)) + 1
			objects[i].leastSize, objects[i].mostSize = size, size
		case ir.Heap:
			objects[i].leastSize, objects[i].mostSize = largestObject, 0
		}
	}
	return objects
}

// put adds a value to what some bytes may hold. Views catch up in the next round.
func (r *run) put(key writeKey, v value.Value) *write {
	a, o, preceded, thresholds := r.analysis, r.objects[key.object], r.machine.written, r.in.layout.thresholds
	if r.weak {
		preceded = ""
	}
	w := a.writes[key]
	if w == nil {
		w = &write{writeKey: key, preceded: preceded}
		a.writes[key] = w
		o.add(w)
	}
	if !preceded.covers(w.preceded) {
		w.preceded = w.preceded.intersect(preceded)
		a.noteChange(o, w.footprint)
	}
	if !w.Include(v.Loosen(anyObject)) {
		return w
	}
	if len(thresholds) > 0 {
		o.thresholds = thresholds
	}
	a.noteChange(o, w.footprint)
	return w
}

// reveal adds to one of the parts of a held write that loads can see.
func (a *analysis) reveal(w *write, part *value.Growing, v value.Value) {
	if part.Include(v) {
		a.noteChange(a.objects[w.object], w.footprint)
	}
}

func (a *analysis) noteChange(o *object, p footprint) {
	const most = 32
	if len(o.news) == 0 {
		a.changed = append(a.changed, o)
	}
	if len(o.news) == most {
		o.news = append(o.news[:0], everywhere)
	} else if !slices.Contains(o.news, p) {
		o.news = append(o.news, p)
	}
}

// everywhere is the footprint of all the bytes of any object.
var everywhere = bytesAt(0, 2*largestObject)

func anyObject(ir.ObjectID) bool { return true }

func (o *object) add(w *write) {
	o.writes, o.widest = append(o.writes, w), max(o.widest, w.size)
	if !w.exact() {
		o.ranged = append(o.ranged, w)
		return
	}
	if o.exact == nil {
		o.exact = map[int64][]*write{}
	}
	o.exact[w.first] = append(o.exact[w.first], w)
}

// overlapping returns, in a new slice, the writes that may share a byte with a footprint.
func (o *object) overlapping(p footprint) (found []*write) {
	found = make([]*write, 0, min(len(o.writes), 16))
	add := func(writes []*write) {
		for _, w := range writes {
			if p.overlap(w.footprint) != apart {
				found = append(found, w)
			}
		}
	}
	if !p.exact() || len(o.writes) < 16 {
		add(o.writes)
		return found
	}
	add(o.ranged)
	for offset := p.first - o.widest + 1; offset < p.end(); offset++ {
		add(o.exact[offset])
	}
	return found
}

// byteOf returns the byte at an offset of a value that is size bytes long.
func (a *analysis) byteOf(v value.Value, offset, size int) value.Value {
	return bitsOf(v, 8*size, uint64(a.program.ByteShift(offset, size)), 8)
}

// assemble returns the words made of any choice of bytes, with the origin of the first.
func (a *analysis) assemble(size int, byteAt func(offset int) value.Value) value.Value {
	width := 8 * size
	place := func(offset int, n value.Number) value.Number {
		return value.Compute(ir.Shl, width, n.Resize(width), value.Exactly(width, uint64(a.program.ByteShift(offset, size))))
	}
	rest := value.Exactly(width, 0)
	for offset := 1; offset < size; offset++ {
		rest = value.Compute(ir.Or, width, rest, place(offset, byteAt(offset).Bits()))
	}
	return byteAt(0).Map(func(n value.Number) value.Number { return value.Compute(ir.Or, width, rest, place(0, n)) })
}

// initial returns what a load may give before any store.
func (a *analysis) initial(o *object, p footprint) value.Value {
	width := int(8 * p.size)
	if o.Storage != ir.Static || o.Arbitrary {
		if o.writtenAtBirth(p) {
			return value.Value{}
		}
		return value.Of(value.Any(width))
	}
	var plain value.Number
	var pointers []value.Value
	for offset := p.first; offset <= p.last; offset += max(p.stride, 1) {
		var word uint64
		for i := range min(p.size, int64(len(o.Init))-offset) {
			word |= uint64(o.Init[offset+i]) << a.program.ByteShift(int(i), int(p.size))
		}
		if origin := o.Pointers[offset]; origin != 0 {
			pointers = append(pointers, value.Into(a.program.Objects[origin], value.Exactly(width, word)))
			continue
		}
		plain = plain.Join(value.Exactly(width, word))
		if offset >= int64(len(o.Init)) && len(o.Pointers) == 0 {
			break
		}
	}
	return value.Of(plain).Join(value.JoinAll(pointers))
}
