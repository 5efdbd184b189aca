package term

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// Not returns x with every bit flipped.
func (b *Builder) Not(x Term) Term {
	e := &b.entries[x]
	switch e.Op {
	case Constant:
		return b.Const(int(e.Width), ^e.lo)
	case Not:
		return e.Args[0]
	}
	n := binary(Not, int(e.Width), x, 0)
	if t := b.lift(n); t != 0 {
		return t
	}
	return b.intern(n)
}

// And returns the bitwise and. When extending a path guard, pass the guard first.
func (b *Builder) And(x, y Term) Term {
	if b.Width(x) == 1 {
		return b.conjoin(x, y)
	}
	return b.bitwise(ir.And, x, y)
}

// Or returns the bitwise or.
func (b *Builder) Or(x, y Term) Term {
	if b.Width(x) == 1 {
		return b.disjoin(x, y)
	}
	return b.bitwise(ir.Or, x, y)
}

// bitwise returns And or Or of words, or Xor of any width.
func (b *Builder) bitwise(op ir.Op, x, y Term) Term {
	x, y = b.ordered(x, y)
	width := b.Width(x)
	n := binary(op, width, x, y)
	if t := b.lift(n); t != 0 {
		return t
	}
	if t := b.trivialBitwise(op, x, y); t != 0 {
		return t
	}
	if k, ok := b.Value(y); ok {
		if inner, innerK, ok := b.withConstant(op, x); ok {
			return b.bitwise(op, inner, b.Const(width, ir.Eval(op, width, width, innerK, k)))
		}
		// A mask that keeps one field cuts it out. One that clears a single flag would only scatter the word.
		low, ones := bits.TrailingZeros64(k), bits.OnesCount64(k)
		if op == ir.And && k>>low == below(ones) && ones < width-1 {
			return b.place(b.Extract(x, low, ones), low, width)
		}
	}
	if b.isPadded(x) && (b.isPadded(y) || b.isConst(y)) {
		// Shifted and masked pieces meet here, and rejoin to the value that they came from.
		return b.push(n, func() Term {
			high, low := b.entries[x].Args[0], b.entries[x].Args[1]
			highWidth, lowWidth := b.Width(high), b.Width(low)
			return b.Concat(
				b.Apply(op, highWidth, high, b.Extract(y, lowWidth, highWidth)),
				b.Apply(op, lowWidth, low, b.Extract(y, 0, lowWidth)))
		})
	}
	return b.intern(n)
}

// isPadded reports whether t is a concatenation with a constant at one end.
func (b *Builder) isPadded(t Term) bool {
	e := &b.entries[t]
	return e.Op == Concat && (b.isConst(e.Args[0]) || b.isConst(e.Args[1]))
}

// trivialBitwise returns the result if it needs no binary operation, else 0.
func (b *Builder) trivialBitwise(op ir.Op, x, y Term) Term {
	width := b.Width(x)
	all := ir.Mask(width)
	bx, by := b.entries[x].bounds, b.entries[y].bounds
	if op == ir.Or {
		bx, by = bx.not(width), by.not(width) // the dual of And
	}
	switch {
	case b.opposite(x, y):
		return b.Const(width, ir.Eval(op, width, width, 0, all))
	case op != ir.Xor && (x == y || bx.zeros|by.ones == all):
		return x
	case op != ir.Xor && by.zeros|bx.ones == all:
		return y
	case op != ir.Xor:
		return 0
	case x == y:
		return b.Const(width, 0)
	case by.zeros == all:
		return x
	case by.ones == all:
		return b.Not(x)
	}
	return 0
}
