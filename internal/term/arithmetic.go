package term

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// offset splits t into base + k.
func (b *Builder) offset(t Term) (base Term, k uint64) {
	base, k, _ = b.withConstant(ir.Add, t)
	return base, k
}

// plus returns x + k. Constants move to the outside of sums, where they meet and fold.
func (b *Builder) plus(x Term, k uint64) Term {
	width := b.Width(x)
	x, inner := b.offset(x)
	if k = (k + inner) & ir.Mask(width); k == 0 {
		return x
	}
	n := binary(ir.Add, width, x, b.Const(width, k))
	if t := b.lift(n); t != 0 {
		return t
	}
	return b.intern(n)
}

func (b *Builder) sum(x, y Term) Term {
	if b.Width(x) == 1 {
		return b.bitwise(ir.Xor, x, y)
	}
	x, y = b.ordered(x, y)
	if k, ok := b.Value(y); ok {
		return b.plus(x, k)
	}
	x, kx := b.offset(x)
	y, ky := b.offset(y)
	x, y = b.ordered(x, y)
	if n := b.Node(y); n.Op == ir.Sub && n.Args[1] == x {
		return b.plus(n.Args[0], kx+ky)
	}
	return b.plus(b.intern(binary(ir.Add, b.Width(x), x, y)), kx+ky)
}

func (b *Builder) difference(x, y Term) Term {
	width := b.Width(x)
	if width == 1 {
		return b.bitwise(ir.Xor, x, y)
	}
	if k, ok := b.Value(y); ok {
		return b.plus(x, -k)
	}
	x, kx := b.offset(x)
	y, ky := b.offset(y)
	var base Term
	switch n := b.Node(x); {
	case x == y:
		base = b.Const(width, 0)
	case n.Op == ir.Add && n.Args[0] == y:
		base = n.Args[1]
	case n.Op == ir.Add && n.Args[1] == y:
		base = n.Args[0]
	default:
		base = b.intern(binary(ir.Sub, width, x, y))
	}
	return b.plus(base, kx-ky)
}

// powerOfTwo returns n if t is the constant 2^n.
func (b *Builder) powerOfTwo(t Term) (n int, ok bool) {
	k, _ := b.Value(t)
	return bits.TrailingZeros64(k), bits.OnesCount64(k) == 1
}

func (b *Builder) product(x, y Term) Term {
	x, y = b.ordered(x, y)
	width := b.Width(x)
	if n, ok := b.powerOfTwo(y); ok {
		return b.shiftLeft(x, n)
	}
	if k, ok := b.Value(y); ok {
		if k == ir.Mask(width) {
			return b.difference(b.Const(width, 0), x)
		}
		if inner, innerK, ok := b.withConstant(ir.Mul, x); ok {
			return b.product(inner, b.Const(width, k*innerK))
		}
	}
	return b.intern(binary(ir.Mul, width, x, y))
}

func (b *Builder) divideUnsigned(op ir.Op, x, y Term) Term {
	width := b.Width(x)
	if n, ok := b.powerOfTwo(y); ok {
		if op == ir.UDiv {
			return b.shiftRight(x, n)
		}
		return b.And(x, b.Const(width, below(n)))
	}
	bx, by := b.entries[x].bounds, b.entries[y].bounds
	if op == ir.URem && (bx.hi < by.lo || by.hi == 0) {
		return x
	}
	// A quotient by zero is all ones, so it depends on the width.
	if narrow := b.significant(x, y); narrow < width && (op == ir.URem || by.lo > 0) {
		return b.Resize(b.Apply(op, narrow, b.Resize(x, narrow), b.Resize(y, narrow)), width)
	}
	return b.intern(binary(op, width, x, y))
}

func (b *Builder) divideSigned(op ir.Op, x, y Term) Term {
	width := b.Width(x)
	if b.nonNegative(x) && b.nonNegative(y) {
		if op == ir.SDiv {
			return b.divideUnsigned(ir.UDiv, x, y)
		}
		return b.divideUnsigned(ir.URem, x, y)
	}
	n, ok := b.powerOfTwo(y)
	if !ok || n == width-1 {
		return b.intern(binary(op, width, x, y))
	}
	// A shift rounds down; adding 2^n - 1 to a negative dividend makes that towards zero.
	bias := b.Ite(b.Extract(x, width-1, 1), b.Const(width, below(n)), b.Const(width, 0))
	quotient := b.shiftRightSigned(b.sum(x, bias), n)
	if op == ir.SDiv {
		return quotient
	}
	return b.difference(x, b.shiftLeft(quotient, n))
}

func (b *Builder) shift(op ir.Op, x, y Term) Term {
	width := b.Width(x)
	if op == ir.AShr && b.nonNegative(x) {
		op = ir.LShr
	}
	lo, hi := b.Range(y)
	if lo != hi && lo < uint64(width) {
		return b.intern(binary(op, width, x, y))
	}
	switch n := int(min(lo, uint64(width))); op {
	case ir.Shl:
		return b.shiftLeft(x, n)
	case ir.LShr:
		return b.shiftRight(x, n)
	default:
		return b.shiftRightSigned(x, n)
	}
}

func (b *Builder) shiftLeft(x Term, n int) Term {
	width := b.Width(x)
	if n == width {
		return b.Const(width, 0)
	}
	return b.place(b.Extract(x, 0, width-n), n, width)
}

func (b *Builder) shiftRight(x Term, n int) Term {
	width := b.Width(x)
	if n == width {
		return b.Const(width, 0)
	}
	return b.Resize(b.Extract(x, n, width-n), width)
}

func (b *Builder) shiftRightSigned(x Term, n int) Term {
	width := b.Width(x)
	n = min(n, width-1)
	return b.Apply(ir.SExt, width, b.Extract(x, n, width-n), 0)
}
