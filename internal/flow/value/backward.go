package value

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// satisfying returns the words of x for which the comparison with some word of y has the
// given outcome. If second is set, x is the right operand.
func satisfying(op ir.Op, outcome bool, x, y Number, second bool) Number {
	if op == ir.Eq || op == ir.Same || op == ir.Ne {
		switch {
		case outcome != (op == ir.Ne):
			return x.Meet(y)
		case y.Single():
			return x.without(y.Start)
		default:
			return x
		}
	}
	var least uint64
	if op == ir.SLt || op == ir.SLe {
		least = x.sign()
	}
	lo, hi := y.rotate(least).Bounds()
	var margin uint64
	if strict := (op == ir.ULt || op == ir.SLt) == outcome; strict {
		margin = 1
	}
	switch below := outcome != second; {
	case below && hi >= margin:
		return x.Within(least, least+hi-margin)
	case !below && lo <= x.mask()-margin:
		return x.Within(least+lo+margin, least-1)
	default:
		return Number{}
	}
}

// causing returns the words of x from which the instruction can give a word of result,
// when its other operand is in y. If second is set, x is the right operand.
func causing(op ir.Op, result, x, y Number, second bool) Number {
	if result.Empty() || x.Empty() || y.Empty() {
		return Number{}
	}
	switch op {
	case ir.Eq, ir.Same, ir.Ne, ir.ULt, ir.ULe, ir.SLt, ir.SLe:
		if result.Single() {
			return satisfying(op, result.Start == 1, x, y, second)
		}
	case ir.Copy, ir.ToPointer, ir.ZExt, ir.SExt:
		if x.Width <= result.Width {
			return x.Meet(result.Meet(Compute(op, result.Width, x, x)).Resize(x.Width))
		}
	case ir.Trunc:
		if _, hi := x.Bounds(); hi <= result.mask() {
			return x.Meet(result.Resize(x.Width))
		}
		return x.knowing(result.Zeros, result.Ones)
	case ir.Add:
		return x.Meet(Compute(ir.Sub, x.Width, result, y))
	case ir.Sub:
		if second {
			return x.Meet(Compute(ir.Sub, x.Width, y, result))
		}
		return x.Meet(Compute(ir.Add, x.Width, result, y))
	case ir.Xor:
		return x.Meet(Compute(ir.Xor, x.Width, result, y))
	case ir.And:
		return x.knowing(result.Zeros&y.Ones, result.Ones)
	case ir.Or:
		return x.knowing(result.Zeros, result.Ones&y.Zeros)
	case ir.LShr:
		// This bounds the position in a loop over the bits of a word.
		if _, most := y.Bounds(); second && !result.Has(0) && most > 0 {
			return x.Meet(Between(x.Width, 0, min(ir.Mask(x.Width), uint64(bits.Len64(most)-1))))
		}
	}
	return x
}

// Causing returns the values of x from which a pure instruction other than Select can give
// a word of result, when its other operand is in y. If second is set, x is the right operand.
func Causing(op ir.Op, result Number, x, y Value, second bool) Value {
	if op == ir.Same && result.Has(0) && mayBeApart(x, y) {
		return x
	}
	other := y.Bits()
	return x.Map(func(n Number) Number { return causing(op, result, n, other, second) })
}

// mayBeApart reports whether the values may point into different objects or instances.
func mayBeApart(x, y Value) bool {
	if len(x.Parts) == 0 || len(y.Parts) == 0 {
		return false
	}
	return len(x.Parts) > 1 || len(y.Parts) > 1 || x.Parts[0].Object != y.Parts[0].Object || x.Parts[0].Allocated
}
