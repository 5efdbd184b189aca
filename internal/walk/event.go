package walk

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// location is one byte of an instance. The zero value is none.
type location struct {
	origin symbolic.Origin
	offset int64
}

// touch is the bytes of an instance that an access has touched.
type touch struct {
	origin symbolic.Origin
	ir.Span
}

func (t touch) holds(at location) bool {
	return t.origin == at.origin && t.From <= at.offset && at.offset < t.To
}

// aim says where an access should go, if it has the choice.
type aim struct {
	at     location
	within ir.Span
	avoid  [2]location
}

func originOf(object ir.ObjectID) symbolic.Origin { return symbolic.Origin(object) }

// perform runs the event that an actor has come up to, and reports whether it can go on.
func (w *walk) perform(a *actor, instr *ir.Instr, goal aim) (touched touch, ok bool) {
	f := a.stack[len(a.stack)-1]
	w.fuel--
	a.counts[instr]++
	a.last = instr
	f.next++
	switch instr.Op {
	case ir.Load, ir.Store, ir.SetBits:
		touched = w.locate(w.operand(f, instr.Args[0]), instr, instr.Size, goal)
		w.access(a, f, instr, touched)
		if w.program.Sites[instr.Site].Hidden {
			touched = touch{}
		}
	case ir.AtomicBegin:
		a.atomic++
	case ir.AtomicEnd:
		a.atomic--
	case ir.Wait, ir.Lock, ir.Unlock:
		return touched, w.synchronise(a, f, instr)
	case ir.Spawn, ir.Unsupported:
		return touched, false
	}
	return touched, true
}

// locate fixes the address of an access, and returns its bytes. They are none if it is invalid.
func (w *walk) locate(address memory.Value, instr *ir.Instr, size int, goal aim) touch {
	b, width := w.b, w.program.PointerBits
	offsetIn := func(origin symbolic.Origin) term.Term {
		return b.Apply(ir.Sub, width, address.Bits, b.Const(width, w.program.Objects[origin.Object()].Address))
	}
	// between returns when the access, with its other pieces, has a byte from one offset up to another.
	between := func(origin symbolic.Origin, from, to int64) term.Term {
		first := max(0, from-int64(size+instr.After)+1)
		beyond := b.Apply(ir.Sub, width, offsetIn(origin), b.Const(width, uint64(first)))
		return b.And(b.Eq(address.Origin, origin.Term(b)), b.Apply(ir.ULt, 1, beyond, b.Const(width, uint64(to+int64(instr.Before)-first))))
	}
	if hit := goal.at.origin != 0 && w.want(between(goal.at.origin, goal.at.offset, goal.at.offset+1)); !hit && goal.within.Object != 0 {
		w.want(between(originOf(goal.within.Object), goal.within.From, goal.within.To))
	}
	for _, at := range goal.avoid {
		if at.origin != 0 && symbolic.Origin(w.value(address.Origin)) == at.origin {
			w.want(b.Not(between(at.origin, at.offset, at.offset+1)))
		}
	}
	w.want(b.Not(b.Eq(address.Origin, originOf(0).Term(b))))
	origin := symbolic.Origin(w.fix(address.Origin))
	if origin == 0 {
		return touch{}
	}
	object := w.program.Objects[origin.Object()]
	fits := symbolic.Fits(b, offsetIn(origin), size, b.Const(64, uint64(symbolic.AssumedSize(object))))
	if !w.want(fits) || object.ReadOnly && instr.Op != ir.Load && instr.Op != ir.Wait {
		w.keep(b.Eq(fits, b.Bool(w.value(fits) != 0)))
		return touch{}
	}
	offset := int64(w.fix(offsetIn(origin)))
	return touch{origin, ir.Span{Object: object.ID, From: offset, To: offset + int64(size)}}
}

func (w *walk) access(a *actor, f *frame, instr *ir.Instr, at touch) {
	width := instr.Size * 8
	switch {
	case instr.Op == ir.Load && at.origin == 0:
		w.assign(f, instr.Dst, w.number(width, 0))
	case instr.Op == ir.Load && at.Object == ir.Device:
		w.assign(f, instr.Dst, w.input(a, instr, w.readDevice(at.Span)))
	case instr.Op == ir.Load:
		w.assign(f, instr.Dst, w.load(at, 0, instr.Size))
	case at.origin != 0:
		value := w.operand(f, instr.Args[len(instr.Args)-1])
		value.Bits = w.b.Resize(value.Bits, width)
		var mask term.Term
		if instr.Op == ir.SetBits {
			mask = w.b.Resize(w.operand(f, instr.Args[1]).Bits, width)
		}
		w.store(at, 0, value, mask)
	}
}

// synchronise passes a Wait, Lock or Unlock without blocking, or reports that it cannot.
func (w *walk) synchronise(a *actor, f *frame, instr *ir.Instr) bool {
	b, size := w.b, ir.MutexSize
	if instr.Op == ir.Wait {
		size = 1
	}
	at := w.locate(w.operand(f, instr.Args[0]), instr, size, aim{})
	if at.origin == 0 {
		return false
	}
	isZero := func(offset, size int) term.Term { return b.Eq(w.load(at, offset, size).Bits, b.Const(8*size, 0)) }
	pointer, got := w.program.PointerBits/8, true
	switch instr.Op {
	case ir.Wait:
		if got = w.want(b.Not(isZero(0, 1))); !got {
			w.keep(isZero(0, 1))
		}
		a.atomic++
	case ir.Lock:
		if got = w.want(b.And(isZero(ir.MutexOwner, pointer), isZero(ir.MutexReaders, 1))); got {
			w.store(at, ir.MutexOwner, a.record, 0)
		}
	default:
		w.want(b.Eq(w.load(at, ir.MutexOwner, pointer).Origin, a.record.Origin))
		w.store(at, ir.MutexOwner, w.number(8*pointer, 0), 0)
	}
	w.assign(f, instr.Dst, memory.Value{Bits: b.Bool(got), Origin: originOf(0).Term(b)})
	if got {
		return true
	}
	patience := ir.Patience(w.fix(w.operand(f, instr.Args[1]).Bits))
	return patience == ir.Timed || patience == ir.NoWait
}
