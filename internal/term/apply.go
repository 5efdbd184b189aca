package term

import "github.com/irqcheck/irqcheck/ir"

// Apply returns any pure operation but Select. width is that of the result, and y is
// zero for a unary one. Origins are the caller's business, so Same is Eq.
func (b *Builder) Apply(op ir.Op, width int, x, y Term) Term {
	if ex, ey := &b.entries[x], &b.entries[y]; ex.Op == Constant && (y == 0 || ey.Op == Constant) {
		return b.Const(width, ir.Eval(op, int(ex.Width), width, ex.lo, ey.lo))
	}
	switch op {
	case ir.Copy, ir.ToPointer, ir.ZExt, ir.Trunc:
		return b.Resize(x, width)
	case ir.And:
		return b.And(x, y)
	case ir.Or:
		return b.Or(x, y)
	case ir.Xor:
		return b.bitwise(op, x, y)
	case ir.Eq, ir.Same:
		return b.Eq(x, y)
	case ir.Ne:
		return b.Not(b.Eq(x, y))
	case ir.ULt, ir.SLt:
		return b.less(op, x, y)
	case ir.ULe:
		return b.Not(b.less(ir.ULt, y, x))
	case ir.SLe:
		return b.Not(b.less(ir.SLt, y, x))
	}
	n := binary(op, width, x, y)
	if t := b.lift(n); t != 0 {
		return t
	}
	switch op {
	case ir.Add:
		return b.sum(x, y)
	case ir.Sub:
		return b.difference(x, y)
	case ir.Mul:
		return b.product(x, y)
	case ir.UDiv, ir.URem:
		return b.divideUnsigned(op, x, y)
	case ir.SDiv, ir.SRem:
		return b.divideSigned(op, x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return b.shift(op, x, y)
	case ir.SExt:
		return b.signExtend(x, width)
	default:
		return b.intern(n)
	}
}

// ordered puts the operands of a commutative operation in one order, a constant last.
func (b *Builder) ordered(x, y Term) (Term, Term) {
	if b.isConst(x) || x > y && !b.isConst(y) {
		return y, x
	}
	return x, y
}

// withConstant matches t against op(x, k) for a constant k.
func (b *Builder) withConstant(op ir.Op, t Term) (x Term, k uint64, ok bool) {
	if e := &b.entries[t]; e.Op == op && b.isConst(e.Args[1]) {
		return e.Args[0], b.entries[e.Args[1]].lo, true
	}
	return t, 0, false
}
