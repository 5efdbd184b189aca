package encode

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// store is the shared memory.
type store struct {
	instances map[ir.ObjectID][]*instance
	// cells holds the initial values that are not constant, in the order of their first use.
	cells []initialCell
	known map[cellKey]memory.Value
	// version changes with all that decides which lane may run; consulted holds the objects involved.
	version   int
	consulted map[ir.ObjectID]bool
}

type instance struct {
	origin  symbolic.Origin
	alive   term.Term
	size    term.Term
	content *memory.Object
}

type cellKey struct {
	origin symbolic.Origin
	offset int64
}

type initialCell struct {
	origin symbolic.Origin
	memory.Cell
}

// place is where a step works in this round. Its object is nil if that is nowhere.
type place struct {
	object         *ir.Object
	origin, offset term.Term
	size           int
	span           ir.Span
	stride         int64
}

func (s *store) init() {
	s.instances, s.known, s.consulted = map[ir.ObjectID][]*instance{}, map[cellKey]memory.Value{}, map[ir.ObjectID]bool{}
}

// field returns a part of a place.
func (f *Formula) field(at place, offset, size int) place {
	if at.object != nil {
		at.offset = f.b.Apply(ir.Add, f.program.PointerBits, at.offset, f.b.Const(f.program.PointerBits, uint64(offset)))
	}
	at.span.From, at.span.To = at.span.From+int64(offset), at.span.To-int64(at.size-offset-size)
	at.size = size
	return at
}

// instancesAt returns the instances that a place can lie in.
func (f *Formula) instancesAt(at place) []*instance {
	if at.object == nil {
		return nil
	}
	instances, ok := f.store.instances[at.object.ID]
	if !ok && (f.seq.Window || !at.object.IsDynamic()) {
		size := symbolic.AssumedSize(at.object)
		only := &instance{origin: symbolic.Origin(at.object.ID), alive: term.True, size: f.b.Const(64, uint64(size))}
		only.content = memory.New(f.b, size, f.program.BigEndian, f.initialContent(only.origin, size))
		instances = []*instance{only}
	}
	f.store.instances[at.object.ID] = instances
	return instances
}

func (f *Formula) initialContent(origin symbolic.Origin, size int64) memory.Initial {
	object, facts := f.program.Objects[origin.Object()], f.seq.Facts
	switch {
	case object.Storage == ir.Heap && origin.Serial() > 0 && !f.seq.Shows(object.ID):
		// A model sets what it goes on to read, so zeros will do, and they fold.
		return symbolic.AtReset(f.b, object)
	case origin.Serial() > 0:
		return symbolic.Bytes(symbolic.Unset(size), func(offset int64) memory.Value {
			return f.assumeCell(origin, ir.Span{From: offset, To: offset + 1}, value.Of(value.Any(8)))
		})
	case object.Storage == ir.Fixed || !object.Arbitrary && (!f.seq.Window || !symbolic.Varies(facts, object, f.seq.Tasks[0].Trace.AtEntry)):
		return symbolic.AtReset(f.b, object)
	default:
		return symbolic.Cells(facts, object, size, func(span ir.Span, _ flow.Value) memory.Value {
			return f.initialCell(origin, span.From)
		})
	}
}

// initialCell returns the value with which a cell of an Arbitrary object, or any cell in a window, starts.
func (f *Formula) initialCell(origin symbolic.Origin, offset int64) memory.Value {
	span, values := f.seq.Facts.Content(origin.Object(), offset)
	if f.start != nil {
		return f.constant(8*int(span.To-span.From), f.start.Cell(span))
	}
	if frames := f.seq.Tasks[0].Trace.Frames; f.seq.Window && len(frames) > 0 {
		_, values = frames[len(frames)-1].State.Content(origin.Object(), offset)
	} else if !f.seq.Window {
		values.Set = value.Of(value.Any(int(span.To-span.From) * 8))
	}
	return f.assumeCell(origin, span, values.Set)
}

func (f *Formula) assumeCell(origin symbolic.Origin, span ir.Span, set value.Value) memory.Value {
	content, ok := f.store.known[cellKey{origin, span.From}]
	if !ok {
		size := int(span.To - span.From)
		content = symbolic.AnyOf(f.b, f.program, size*8, set, f.b.Var)
		f.store.known[cellKey{origin, span.From}] = content
		f.store.cells = append(f.store.cells, initialCell{origin, memory.Cell{Offset: span.From, Size: size, Value: content}})
	}
	return content
}

// bear creates the instance of a Born step, for whichever activation the lane is running.
func (f *Formula) bear(l *lane, active term.Term, at place, size term.Term) {
	if active == term.False {
		return
	}
	local, _ := f.b.Value(f.b.Extract(at.origin, 0, symbolic.OriginBits-symbolic.ActivationBits))
	for _, number := range l.activations {
		origin := symbolic.NewOrigin(at.object.ID, symbolic.Origin(local).Serial(), number)
		born := f.b.And(active, f.b.Eq(l.number, f.b.Const(symbolic.ActivationBits, uint64(number))))
		if born == term.False {
			continue
		}
		in := f.instance(at, origin, size)
		in.alive, in.size = f.b.Or(in.alive, born), f.b.Ite(born, size, in.size)
	}
}

func (f *Formula) instance(at place, origin symbolic.Origin, size term.Term) *instance {
	instances := f.instancesAt(at)
	for _, in := range instances {
		if in.origin == origin {
			return in
		}
	}
	capacity := at.object.Size
	if at.object.Storage == ir.Heap {
		capacity = symbolic.Capacity(f.b, size)
	}
	in := &instance{origin: origin, alive: term.False, size: size}
	in.content = memory.New(f.b, capacity, f.program.BigEndian, f.initialContent(origin, capacity))
	f.store.instances[at.object.ID] = append(instances, in)
	return in
}

func (f *Formula) kill(active term.Term, at place) {
	for _, in := range f.instancesAt(at) {
		in.alive = f.unless(in.alive, f.b.And(active, f.names(at, in)))
	}
	f.changed(at.object.ID)
}

func (f *Formula) changed(object ir.ObjectID) {
	if f.store.consulted[object] {
		f.store.version++
	}
}

// names returns when a place's origin is that of an instance.
func (f *Formula) names(at place, in *instance) term.Term {
	return f.b.Eq(at.origin, in.origin.Term(f.b))
}

// touches returns when an access to a place is a valid access to an instance.
func (f *Formula) touches(at place, in *instance) term.Term {
	valid := f.b.And(f.names(at, in), in.alive)
	if at.object.Storage == ir.Heap {
		valid = f.b.And(valid, symbolic.Fits(f.b, at.offset, at.size, in.size))
	}
	return valid
}

func (f *Formula) isValid(at place) term.Term {
	valid := term.False
	for _, in := range f.instancesAt(at) {
		valid = f.b.Or(valid, f.touches(at, in))
	}
	return valid
}

// read returns what a Read gives on the paths of guard.
func (f *Formula) read(guard term.Term, at place, input term.Term) memory.Value {
	if at.object.Storage == ir.Fixed {
		return f.plain(f.readDevice(guard, at, input))
	}
	if input == 0 {
		return f.peek(guard, at)
	}
	return f.choose(f.isValid(at), f.peek(guard, at), f.plain(input))
}

// peek returns what is stored at a place, or zero if the place is not valid.
func (f *Formula) peek(guard term.Term, at place) memory.Value {
	if at.object != nil && at.object.Storage == ir.Fixed {
		return f.plain(f.readDevice(guard, at, 0))
	}
	value := f.number(at.size*8, 0)
	for _, in := range f.instancesAt(at) {
		if touches := f.touches(at, in); f.b.And(guard, touches) != term.False {
			value = f.choose(touches, in.content.Load(f.b.And(guard, touches), f.offsetOf(at), at.size), value)
		}
	}
	return value
}

// offsetOf returns the offset of a place, in the form that suits memory. It is right if the step happens.
func (f *Formula) offsetOf(at place) term.Term {
	return symbolic.Listed(f.b, at.offset, at.size, at.span, at.stride)
}

// write stores a value, or the bits of it that mask has if that is given, if active holds.
func (f *Formula) write(active term.Term, at place, value memory.Value, mask term.Term) {
	if at.object != nil && at.object.Storage == ir.Fixed {
		f.writeDevice(active, at, value.Bits, mask)
		return
	}
	for _, in := range f.instancesAt(at) {
		if guard := f.b.And(active, f.touches(at, in)); guard != term.False {
			symbolic.Update(f.b, in.content, guard, f.offsetOf(at), at.size, value, mask)
			f.changed(at.object.ID)
		}
	}
}
