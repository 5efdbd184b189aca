package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// class says what the operand of a value is.
type class uint8

const (
	// computed: the value itself. A truth value may still be a single bit.
	computed class = iota
	// inMemory: the address of a place. Structs and unions are always in memory.
	inMemory
	// inRegister: the register of a local variable.
	inRegister
)

// value is the result of an expression: a value, or a place that has not been read yet.
type value struct {
	typ   *ctype.Type
	op    ir.Operand
	node  cc.Node      // the lvalue, for sites
	field *ctype.Field // of a bit-field, whose storage unit op addresses
	// whole is, for a pointer made by & or from an array, the type of what it was made from.
	whole    *ctype.Type
	variable int32 // which of the function's variables is in the register
	class    class
	bit      uint8 // the mask of an sbit
	order    memoryOrder
	hidden   bool // the place is a temporary
	// threadLocal marks a number of which each task has its own. It is part of no race, and a read gives any value.
	threadLocal bool
	packed      bool // the place may be out of alignment
	spaced      bool // it is an integer that has been cast to a pointer into memory that starts at address 0
}

// memoryOrder says whether an access is atomic, and how strongly.
type memoryOrder uint8

const (
	notAtomic memoryOrder = iota
	relaxed
	acquireRelease
	sequential
)

func (v value) isAtomic() bool { return v.order != notAtomic || v.typ.Has(ctype.Atomic) }

// integer returns the value of an integer constant.
func (v value) integer() int64 {
	if v.typ.Signed {
		return ir.Signed(v.op.Bits, int(v.op.Width))
	}
	return int64(v.op.Bits)
}

func (p *Linked) number(t *ctype.Type, n int64) value {
	return value{typ: t, op: ir.Const(t.Bits(), uint64(n))}
}

func (p *Linked) void() value { return value{typ: p.types.Void} }

// truthValue returns the int that a bit stands for.
func (p *Linked) truthValue(bit ir.Operand) value { return value{typ: p.types.Int, op: bit} }

// rvalue lowers an expression and reads its value.
func (l *lowerer) rvalue(n cc.ExpressionNode) value { return l.read(l.expression(n)) }

// read returns the value that a place holds. Arrays and functions become pointers; a struct or
// union stays where it is until it is copied.
func (l *lowerer) read(v value) value {
	switch {
	case v.typ.Kind == ctype.Array:
		return value{typ: l.types.Decay(v.typ), op: v.op, whole: v.typ, packed: v.packed}
	case v.typ.Kind == ctype.Function:
		return value{typ: l.types.Decay(v.typ), op: v.op}
	case v.typ.Kind == ctype.Void:
		return l.void()
	case v.typ.IsRecord():
		return v
	case v.class == inMemory:
		return l.load(v)
	case v.class == inRegister:
		return value{typ: v.typ, op: v.op}
	default:
		v.op = l.resize(v.op, v.typ.Bits(), false)
		return v
	}
}

// frozen returns a value that later assignments to a variable in a register leave alone.
func (l *lowerer) frozen(v value) value {
	if v.class == computed && l.regs[v.op.Reg].Name != "" {
		v.op = l.result(l.emit(ir.Copy, 0, v.op), int(v.op.Width))
	}
	return v
}

func (l *lowerer) integerValue(n cc.ExpressionNode) value {
	v := l.rvalue(n)
	if !v.typ.IsInteger() {
		l.fail(n, "an integer is needed here, not %s", v.typ)
	}
	return v
}

// tryConstant evaluates n without running it, and reports whether it is a number or an address.
func (l *lowerer) tryConstant(n cc.ExpressionNode) (v value, ok bool) {
	pure := l.aside(func() { v = l.rvalue(n) })
	return v, pure && v.typ.IsScalar() && v.op.Reg == 0
}

func (l *lowerer) integerConstant(n cc.ExpressionNode) value {
	outer := l.foldsLoads
	l.foldsLoads = true
	v, ok := l.tryConstant(n)
	l.foldsLoads = outer
	if !ok || !v.typ.IsInteger() || !isNumber(v.op) {
		l.fail(n, "an integer constant is needed here")
	}
	return v
}

func (l *lowerer) typeOf(n cc.ExpressionNode) (t *ctype.Type) {
	l.aside(func() { t = l.expression(n).typ })
	return t
}

// truth returns the bit that says whether a value is not zero.
func (l *lowerer) truth(v value, at cc.Node) ir.Operand {
	if v.class == computed && v.op.Width == 1 {
		return v.op
	}
	switch v = l.read(v); {
	case !v.typ.IsScalar():
		panic(l.unit.errorAt(at, "a number or a pointer is needed here, not %s", v.typ))
	case v.typ.Kind == ctype.Float:
		return l.not(l.compare(ir.FEq, v.op, like(v.op, 0)))
	default:
		return l.compare(ir.Ne, v.op, like(v.op, 0))
	}
}

// convertible reports whether a value of one type can be assigned to another.
func convertible(from, to *ctype.Type) bool {
	if from.IsRecord() || to.IsRecord() {
		return from.Record == to.Record
	}
	return from.IsScalar() && to.IsScalar() &&
		(from.Kind != ctype.Pointer || to.Kind != ctype.Float) && (from.Kind != ctype.Float || to.Kind != ctype.Pointer)
}

// convert reads v and converts it to a type.
func (l *lowerer) convert(v value, to *ctype.Type, at cc.Node) value {
	if to.Kind == ctype.Bool {
		return value{typ: to, op: l.resize(l.truth(v, at), to.Bits(), false)}
	}
	v = l.read(v)
	from, width := v.typ, to.Bits()
	if !convertible(from, to) {
		l.fail(at, "%s cannot be converted to %s", from, to)
	}
	switch {
	case to.IsRecord():
		return v
	case to.Exotic:
		v.op = l.result(l.unsupported(at, "arithmetic in the type "+to.String()), width)
	case from.Kind == ctype.Float || to.Kind == ctype.Float:
		if from.Kind != to.Kind || from.Bits() != width {
			v.op = l.unary(floatConversion(from, to), width, v.op)
		}
	case to.Kind == ctype.Pointer && from.Kind != ctype.Pointer:
		v.op = l.toPointer(l.resize(v.op, width, from.Signed))
	case to.Kind != ctype.Pointer && v.op.Origin == ir.Device:
		v.op = ir.Const(width, v.op.Bits)
	default:
		v.op = l.resize(v.op, width, from.Signed)
	}
	v.typ, v.spaced = to, false
	return v
}

func floatConversion(from, to *ctype.Type) ir.Op {
	switch {
	case from.Kind == to.Kind:
		return ir.FToF
	case from.Signed:
		return ir.SToF
	case from.IsInteger():
		return ir.UToF
	case to.Signed:
		return ir.FToS
	default:
		return ir.FToU
	}
}

func (l *lowerer) promote(v value, at cc.Node) value { return l.convert(v, l.types.Promote(v.typ), at) }

// sizeOf returns the size of a type as a size_t.
func (l *lowerer) sizeOf(t *ctype.Type, at cc.Node) ir.Operand {
	width := l.types.Size.Bits()
	if !t.IsVariable() {
		if !t.IsComplete() && t.Kind != ctype.Void && t.Kind != ctype.Function {
			l.fail(at, "the size of %s is not known", t)
		}
		return ir.Const(width, uint64(t.Size()))
	}
	count, known := l.lengths[t.Bound]
	if t.Bound == 0 {
		count = ir.Const(width, uint64(t.Len))
	} else if !known {
		count = l.result(l.unsupported(at, "a parameter that points to an array of variable length"), width)
	}
	return l.compute(ir.Mul, count, l.sizeOf(t.Elem, at))
}
