package value

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// Compute returns the results, of the given width, of a pure instruction other than
// Select. An instruction with one operand takes it as both x and y.
func Compute(op ir.Op, width int, x, y Number) Number {
	switch {
	case x.Empty() || y.Empty():
		return Number{}
	case x.Single() && y.Single():
		return Exactly(width, ir.Eval(op, x.Width, width, x.Start, y.Start))
	}
	switch op {
	case ir.Copy, ir.ToPointer, ir.ZExt, ir.Trunc:
		return x.Resize(width)
	case ir.SExt:
		return x.Plus(x.sign()).Resize(width).Plus(-x.sign())
	case ir.Add:
		return add(x, y)
	case ir.Sub:
		return add(x, y.not().Plus(1))
	case ir.Mul:
		return multiply(x, y)
	case ir.UDiv, ir.URem:
		return divideUnsigned(op, x, y)
	case ir.SDiv, ir.SRem:
		return divideSigned(op, x, y)
	case ir.And:
		return and(x, y)
	case ir.Or, ir.Xor:
		return or(op, x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return shift(op, x, y)
	case ir.Eq, ir.Same, ir.Ne, ir.ULt, ir.ULe, ir.SLt, ir.SLe:
		return Truth(!satisfying(op, false, x, y, false).Empty(), !satisfying(op, true, x, y, false).Empty())
	default:
		return Any(width)
	}
}

// Truth returns the set of bits that has 0, 1, both or neither.
func Truth(canFail, canHold bool) Number {
	switch {
	case canFail && canHold:
		return Any(1)
	case canHold:
		return Exactly(1, 1)
	case canFail:
		return Exactly(1, 0)
	default:
		return Number{}
	}
}

// Resize truncates or zero-extends.
func (n Number) Resize(width int) Number {
	switch {
	case n.Empty() || width == n.Width:
		return n
	case n.Span == 0:
		return Exactly(width, n.Start)
	case width < n.Width && n.Span > ir.Mask(width):
		return WithBits(width, n.Zeros, n.Ones)
	case width < n.Width:
		return arc(width, n.Start, n.Span, n.Step).knowing(n.Zeros, n.Ones)
	}
	wide := n
	if n.wraps() {
		high, low := n.halves()
		high.Width, low.Width = width, width
		wide = low.stretchOver(high)
	}
	wide.Width = width
	return wide.knowing(n.Zeros|^n.mask(), n.Ones)
}

// Plus adds a constant.
func (n Number) Plus(word uint64) Number {
	switch {
	case n.Empty() || word == 0:
		return n
	case n.Single():
		return Exactly(n.Width, n.Start+word)
	default:
		return add(n, Exactly(n.Width, word))
	}
}

// Blend returns the words that have the bits of chosen where a mask has ones, and elsewhere those of old.
func Blend(width int, mask, chosen, old Number) Number {
	others := Compute(ir.Xor, width, mask, Exactly(width, ir.Mask(width)))
	return Compute(ir.Or, width, Compute(ir.And, width, old, others), Compute(ir.And, width, chosen, mask))
}

func (n Number) not() Number {
	return Number{Start: ^n.last() & n.mask(), Span: n.Span, Step: n.Step, Zeros: n.Ones, Ones: n.Zeros, Width: n.Width}
}

func add(x, y Number) Number {
	sum := Any(x.Width)
	if y.Span <= x.mask()-x.Span {
		sum = arc(x.Width, x.Start+y.Start, x.Span+y.Span, GCD(x.Step, y.Step))
	}
	// A bit is known if it is in both operands, and the least and greatest sums carry alike into it.
	least, greatest := x.Ones+y.Ones, ^x.Zeros+^y.Zeros
	known := (x.Zeros | x.Ones) & (y.Zeros | y.Ones) &^ (least ^ greatest)
	return sum.knowing(known&^least, known&least)
}

func multiply(x, y Number) Number {
	if x.Single() {
		x, y = y, x
	}
	product := Any(x.Width)
	if y.Single() {
		if y.Start > y.sign() {
			x, y = x.not().Plus(1), Exactly(y.Width, -y.Start)
		}
		if over, span := bits.Mul64(x.Span, y.Start); over == 0 && span <= y.mask() {
			product = arc(y.Width, x.Start*y.Start, span, x.Step*y.Start)
		}
	} else {
		xLo, xHi := x.Bounds()
		yLo, yHi := y.Bounds()
		if over, hi := bits.Mul64(xHi, yHi); over == 0 && hi <= x.mask() {
			product = Between(x.Width, xLo*yLo, hi)
		}
	}
	return product.knowing(1<<(bits.TrailingZeros64(^x.Zeros)+bits.TrailingZeros64(^y.Zeros))-1, 0)
}

func divideUnsigned(op ir.Op, x, y Number) Number {
	xLo, xHi := x.Bounds()
	yLo, yHi := y.Bounds()
	switch {
	case op == ir.UDiv && yLo == 0:
		return Any(x.Width)
	case op == ir.UDiv:
		return Between(x.Width, xLo/yHi, xHi/yLo)
	case xHi < yLo:
		return x
	case yLo == 0:
		return Between(x.Width, 0, xHi)
	default:
		return Between(x.Width, 0, min(xHi, yHi-1))
	}
}

func divideSigned(op ir.Op, x, y Number) Number {
	xLo, xHi := x.SignedBounds()
	yLo, yHi := y.SignedBounds()
	switch {
	case yLo <= 0:
		return Any(x.Width)
	case op == ir.SDiv:
		return Between(x.Width, uint64(min(xLo/yLo, xLo/yHi)), uint64(max(xHi/yLo, xHi/yHi)))
	case xLo >= 0:
		return divideUnsigned(ir.URem, x, y)
	default:
		return Between(x.Width, uint64(max(xLo, 1-yHi)), uint64(max(0, min(xHi, yHi-1))))
	}
}

func and(x, y Number) Number {
	switch x.mask() {
	case x.Zeros | y.Ones:
		return x
	case y.Zeros | x.Ones:
		return y
	}
	_, xHi := x.Bounds()
	_, yHi := y.Bounds()
	return WithBits(x.Width, x.Zeros|y.Zeros, x.Ones&y.Ones).Within(0, min(xHi, yHi))
}

func or(op ir.Op, x, y Number) Number {
	switch {
	case x.Zeros|y.Zeros == x.mask():
		return add(x, y)
	case op == ir.Or:
		return WithBits(x.Width, x.Zeros&y.Zeros, x.Ones|y.Ones)
	case y.Is(y.mask()):
		return x.not()
	default:
		return WithBits(x.Width, x.Zeros&y.Zeros|x.Ones&y.Ones, x.Zeros&y.Ones|x.Ones&y.Zeros)
	}
}

func shift(op ir.Op, x, counts Number) Number {
	var result Number
	width := uint64(x.Width)
	lo, hi := counts.Bounds()
	for count := min(lo, width); count <= min(hi, width); count++ {
		if count == width || counts.Has(count) {
			result = result.Join(shiftBy(op, x, count))
		}
	}
	return result
}

func shiftBy(op ir.Op, x Number, count uint64) Number {
	switch {
	case count == 0:
		return x
	case op == ir.Shl:
		return multiply(x, Exactly(x.Width, 1<<count)).knowing(x.Zeros<<count, x.Ones<<count)
	case op == ir.LShr:
		lo, hi := x.Bounds()
		return Between(x.Width, lo>>count, hi>>count).knowing(x.Zeros>>count, x.Ones>>count)
	default:
		lo, hi := x.SignedBounds()
		return Between(x.Width, uint64(lo>>count), uint64(hi>>count)).knowing(x.Zeros>>count, x.Ones>>count)
	}
}
