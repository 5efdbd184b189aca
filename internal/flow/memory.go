package flow

import (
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
	thresholds          []uint64 // of the function that changed it last
	changed             bool
	freed               bool     // a Free may end an instance behind the back of any pointer
	outlived            bool     // the scope or the call of a Local may end
	lifetime            watchers // of the sizes and of the two above
	isRecord            bool     // of a task
}

// write is all that one kind of store puts into an object.
type write struct {
	writeKey
	value.Growing
	bytes []value.Value // the same, one byte at a time
}

type writeKey struct {
	object ir.ObjectID
	footprint
	context  *Context
	byKernel bool // the scheduler's own doing, such as noting a mutex's owner
}

// view is all that one kind of load can see.
type view struct {
	viewKey
	value.Growing
	initial value.Value
	readers watchers
}

type viewKey struct {
	object ir.ObjectID
	footprint
	overwritten bool // the initial value is known to be gone
	intact      bool // it is of a pointer that is taken to be safe from overruns
	early       bool // no task but the entry has run
	// If reader is not nil, it has stored own, and sees no other stores but those that can interrupt it.
	reader *Context
	own    constant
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
func (a *analysis) put(key writeKey, v value.Value, thresholds []uint64) {
	o := a.objects[key.object]
	w := a.writes[key]
	if w == nil {
		w = &write{writeKey: key}
		a.writes[key] = w
		o.add(w)
	}
	if !w.Include(v.Loosen(anyObject)) && w.bytes != nil {
		return
	}
	w.bytes = w.bytes[:0]
	for i := range int(w.size) {
		w.bytes = append(w.bytes, a.byteOf(w.Value, i, int(w.size)))
	}
	if len(thresholds) > 0 {
		o.thresholds = thresholds
	}
	if !o.changed {
		o.changed, a.changed = true, append(a.changed, o)
	}
}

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

// near returns at least the writes that overlap a footprint.
func (o *object) near(p footprint) []*write {
	if !p.exact() || len(o.writes) < 16 {
		return o.writes
	}
	near := append([]*write(nil), o.ranged...)
	for offset := p.first - o.widest + 1; offset < p.end(); offset++ {
		near = append(near, o.exact[offset]...)
	}
	return near
}

func (a *analysis) view(key viewKey) *view {
	v := a.views[key]
	if v == nil {
		o := a.objects[key.object]
		v = &view{viewKey: key}
		if key.reader != nil {
			v.initial = key.own.value(a.program.Objects, int(8*key.size)).Loosen(anyObject)
		} else if !key.overwritten {
			v.initial = a.initial(o, key.footprint)
		}
		v.Include(a.look(v))
		a.views[key], o.views = v, append(o.views, v)
	}
	return v
}

// refreshViews ends a round: it shows the stores of that round to the loads.
func (a *analysis) refreshViews() {
	const patience = 3
	for _, o := range a.changed {
		o.changed = false
		for _, v := range o.views {
			if a.grow(&v.Growing, a.look(v), patience, o.thresholds) {
				a.wake(&v.readers)
			}
		}
	}
	a.changed = a.changed[:0]
}

func (a *analysis) look(v *view) value.Value {
	o := a.objects[v.object]
	a.work += 4 + len(o.ranged)
	return a.content(o, v.footprint, v.initial, func(w *write) bool {
		if v.intact && !w.makesPointers() || v.early && w.context.Handler == nil && w.context != a.entry {
			return false
		}
		return v.reader == nil || w.byKernel || a.mayInterrupt(w.context, v.reader)
	})
}

func everyWrite(*write) bool     { return true }
func programWrite(w *write) bool { return !w.byKernel }

// content returns every value that a load may give, if it sees only the chosen writes.
func (a *analysis) content(o *object, p footprint, initial value.Value, sees func(*write) bool) value.Value {
	values := append(make([]value.Value, 0, 8), initial)
	var partial []*write
	for _, w := range o.near(p) {
		switch overlap := p.overlap(w.footprint); {
		case overlap == apart || !sees(w):
		case overlap == aligned:
			values = append(values, w.Value)
		default:
			partial = append(partial, w)
		}
	}
	whole := value.JoinAll(values)
	if len(partial) == 0 {
		return whole
	}
	return a.assemble(int(p.size), func(i int) value.Value {
		b := value.Growing{Value: a.byteOf(whole, i, int(p.size))}
		for _, w := range partial {
			for j := range w.size {
				if p.byteOf(int64(i)).overlap(w.byteOf(j)) != apart {
					b.Include(w.bytes[j])
				}
			}
		}
		return b.Value
	})
}

// byteOf returns the byte at an offset of a value that is size bytes long.
func (a *analysis) byteOf(v value.Value, offset, size int) value.Value {
	shift := value.Exactly(8*size, uint64(a.program.ByteShift(offset, size)))
	return v.Map(func(n value.Number) value.Number { return value.Compute(ir.LShr, 8*size, n, shift).Resize(8) })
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
