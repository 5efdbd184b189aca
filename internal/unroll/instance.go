package unroll

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// instance is a Local or Heap instance that this activation made.
type instance struct {
	object  *ir.Object
	origin  term.Term
	size    term.Term
	dead    term.Term
	content *memory.Object // nil if it is shared
}

// isShared reports whether the instances of an object are left to the sequential program.
func (u *unroller) isShared(object *ir.Object) bool {
	return u.kernel[object.ID] || u.facts.Escapes(object.ID)
}

func (u *unroller) privateInstance(o symbolic.Origin) *instance {
	if serial := o.Serial(); serial > 0 && u.instances[serial-1].content != nil {
		return u.instances[serial-1]
	}
	return nil
}

func (u *unroller) alloc(f *frame, instr *ir.Instr) {
	b, object, mark := u.b, u.program.Objects[instr.Object], u.mark(instr)
	made := &instance{object: object, size: b.Const(64, uint64(object.Size)), dead: term.False}
	if object.Storage == ir.Heap {
		made.size = b.Resize(u.operand(f, instr.Args[0]).Bits, 64)
	} else {
		f.locals = append(f.locals, made)
	}
	u.instances = append(u.instances, made)
	u.Births = append(u.Births, Birth{Object: object, Guard: u.guard})
	serial := len(u.instances)
	made.origin = symbolic.NewOrigin(object.ID, serial, 0).Term(b)
	if u.isShared(object) {
		made.origin = b.Concat(u.activation, b.Extract(made.origin, 0, symbolic.OriginBits-symbolic.ActivationBits))
		u.emit(term.True, Step{Kind: Born, Mark: mark, Place: u.whole(made), Value: u.plain(made.size)})
	} else {
		size := symbolic.Capacity(b, made.size)
		made.content = memory.New(b, size, u.program.BigEndian, symbolic.Bytes(symbolic.Unset(size), func(offset int64) memory.Value {
			span := ir.Span{Object: object.ID, From: offset, To: offset + 1}
			return u.plain(u.variable(8, Variable{Source: Garbage, Index: serial, Span: span}))
		}))
		u.private[object.ID] = append(u.private[object.ID], made)
	}
	f.regs[instr.Dst] = u.addressOf(object, made.origin)
}

// whole returns the place of an entire instance.
func (u *unroller) whole(of *instance) Place {
	return Place{Object: of.object, Origin: of.origin, Offset: u.b.Const(u.program.PointerBits, 0), Span: Everything(of.object.ID)}
}

// Everything returns the span that holds any byte of an object.
func Everything(object ir.ObjectID) ir.Span { return ir.Span{Object: object, To: math.MaxInt64 / 2} }

// bury ends the life of the shared ones among the locals of a call that is over.
func (u *unroller) bury(locals []*instance, mark Mark) {
	for _, local := range locals {
		if local.content == nil {
			u.emit(term.True, Step{Kind: Free, Mark: mark, Place: u.whole(local)})
		}
	}
}

func (u *unroller) free(f *frame, instr *ir.Instr) {
	b, address, mark := u.b, u.operand(f, instr.Args[0]), u.mark(instr)
	valid := b.And(b.Eq(address.Origin, u.none), b.Eq(address.Bits, b.Const(u.program.PointerBits, 0)))
	for _, p := range u.pointees(instr, address) {
		switch {
		case p.private != nil:
			valid = b.Or(valid, b.And(p.when, b.Not(p.private.dead)))
			p.private.dead = b.Or(p.private.dead, b.And(u.guard, p.when))
		case p.Object.IsDynamic():
			valid = b.Or(valid, p.when)
			p.Offset, p.Span = b.Const(u.program.PointerBits, 0), Everything(p.Object.ID)
			u.emit(p.when, Step{Kind: Free, Mark: mark, Place: p.Place})
		}
	}
	u.emit(b.Not(valid), Step{Kind: Failure, Mark: mark})
}

func (u *unroller) extent(f *frame, instr *ir.Instr) {
	b := u.b
	left := b.Const(64, 0)
	for _, p := range u.pointees(instr, u.operand(f, instr.Args[0])) {
		if p.Object.ReadOnly || p.Object.Storage == ir.Fixed {
			continue
		}
		size, known := u.sizeOf(p)
		u.cut(b.And(p.when, b.Not(known)), instr)
		offset := b.Resize(p.Offset, 64)
		left = b.Ite(b.And(p.when, b.Apply(ir.ULt, 1, offset, size)), b.Apply(ir.Sub, 64, size, offset), left)
	}
	f.regs[instr.Dst] = u.plain(b.Resize(left, f.fn.Regs[instr.Dst].Width))
}

// sizeOf returns the size of an instance, and when it is known: only its maker knows that of a Heap one.
func (u *unroller) sizeOf(p pointee) (size, known term.Term) {
	size = u.b.Const(64, uint64(p.Object.Size))
	if p.Object.Storage != ir.Heap {
		return size, term.True
	}
	known = term.False
	for _, own := range u.instances {
		if own.object == p.Object {
			is := u.b.Eq(p.Origin, own.origin)
			size, known = u.b.Ite(is, own.size, size), u.b.Or(known, is)
		}
	}
	return size, known
}
