package blast

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// exponentWidth holds, in two's complement, any exponent on the way to a 64-bit result.
const exponentWidth = 14

// float is a number on its way to being rounded. Unless it is NaN or infinite, its
// magnitude is significand * 2^exponent, with the point after the significand's top bit.
type float struct {
	negative, nan, infinite wire // nan overrides infinite
	exponent, significand   word
}

// format returns the number of fraction bits and the bias of IEEE floats of 32 or 64 bits.
func format(width int) (fraction, bias int) {
	if width == 32 {
		return 23, 127
	}
	return 52, 1023
}

func exponent(n int) word { return constant(exponentWidth, uint64(n)) }

func (c *circuit) floatOperation(op ir.Op, width int, x, y word) word {
	switch op {
	case ir.FAdd:
		return c.round(c.floatSum(x, y), width)
	case ir.FSub:
		return c.round(c.floatSum(x, append(slices.Clone(y[:len(y)-1]), y.sign().not())), width)
	case ir.FMul:
		return c.round(c.floatProduct(c.unpack(x), c.unpack(y)), width)
	case ir.FDiv:
		return c.round(c.floatQuotient(c.unpack(x), c.unpack(y)), width)
	case ir.FEq, ir.FLt, ir.FLe:
		return word{c.floatCompare(op, x, y)}
	case ir.SToF:
		return c.round(float{negative: x.sign(), exponent: exponent(len(x) - 1), significand: c.absolute(x)}, width)
	case ir.UToF:
		return c.round(float{exponent: exponent(len(x) - 1), significand: x}, width)
	case ir.FToS, ir.FToU:
		return c.floatToInteger(c.unpack(x), width, op == ir.FToS)
	default:
		return c.round(c.unpack(x), width)
	}
}

func (c *circuit) unpack(x word) float {
	fraction, bias := format(len(x))
	field := x[fraction : len(x)-1]
	normal, special := c.any(field), c.any(field.not()).not()
	biased := field.resize(exponentWidth)
	biased[0] = c.or(biased[0], normal.not()) // subnormals have the least normal exponent
	return float{
		negative:    x.sign(),
		nan:         c.and(special, c.any(x[:fraction])),
		infinite:    special,
		exponent:    c.subtract(biased, exponent(bias)),
		significand: slices.Concat(x[:fraction], word{normal}),
	}
}

func (c *circuit) isZero(f float) wire { return c.any(f.significand).not() }

// normalize shifts the significand until its top bit is set, unless it is zero.
func (c *circuit) normalize(f float) float {
	n := len(f.significand)
	shift := make(word, exponentWidth)
	for i := bits.Len(uint(n-1)) - 1; i >= 0; i-- {
		by := 1 << i
		shift[i] = c.any(f.significand[n-by:]).not()
		f.significand = c.choose(shift[i], slices.Concat(make(word, by), f.significand[:n-by]), f.significand)
	}
	f.exponent = c.subtract(f.exponent, shift)
	return f
}

// shiftSticky shifts right, and sets the lowest bit if a set bit was lost. That is all
// that rounding needs to know of the lost bits.
func (c *circuit) shiftSticky(x, amount word) word {
	out, lost := c.shiftOut(x, amount, low, true)
	out[0] = c.or(out[0], lost)
	return out
}

// round returns the nearest float of the given width, on a tie the even one.
func (c *circuit) round(f float, width int) word {
	fraction, bias := format(width)
	zero := c.isZero(f)
	f = c.normalize(f)

	// Keep the hidden bit, the fraction, a half and a sticky bit.
	padded := slices.Concat(make(word, fraction+3), f.significand)
	dropped := len(padded) - (fraction + 2)
	kept := slices.Concat(word{c.any(padded[:dropped])}, padded[dropped:])

	aboveLeast := c.add(f.exponent, exponent(bias-1), low)
	subnormal := aboveLeast.sign()
	kept = c.shiftSticky(kept, c.choose(subnormal, c.negateIf(high, aboveLeast), exponent(0)))
	field := c.choose(c.or(subnormal, zero), exponent(0), c.add(f.exponent, exponent(bias), low))

	// A carry out of the fraction raises the exponent, up to infinity if need be.
	up := c.and(kept[1], c.or(kept[0], kept[2]))
	magnitude := c.add(slices.Concat(kept[2:fraction+2], field[:width-1-fraction]), make(word, width-1), up)

	infinity := uint64(2*bias+1) << fraction
	overflow := c.and(zero.not(), c.lessSigned(exponent(bias), f.exponent))
	magnitude = c.choose(c.or(f.infinite, overflow), constant(width-1, infinity), magnitude)
	return c.choose(f.nan, constant(width, infinity|1<<(fraction-1)), append(magnitude, f.negative))
}

func (c *circuit) floatSum(x, y word) float {
	swap := c.less(x[:len(x)-1], y[:len(y)-1])
	large, small := c.unpack(c.choose(swap, y, x)), c.unpack(c.choose(swap, x, y))
	subtracts := c.xor(x.sign(), y.sign())

	// Three more bits below are enough to round exactly, and one above takes the carry.
	extend := func(f float) word { return slices.Concat(make(word, 3), f.significand, word{low}) }
	aligned := c.shiftSticky(extend(small), c.subtract(large.exponent, small.exponent))
	sum := c.add(extend(large), c.choose(subtracts, aligned.not(), aligned), subtracts)
	return float{
		negative:    c.and(large.negative, c.or(subtracts.not(), c.any(sum))), // x - x is +0
		nan:         c.or(large.nan, c.and(small.infinite, subtracts)),        // a NaN is the larger
		infinite:    large.infinite,
		exponent:    c.add(large.exponent, exponent(1), low),
		significand: sum,
	}
}

func (c *circuit) floatProduct(x, y float) float {
	n := 2 * len(x.significand)
	invalid := c.or(c.and(x.infinite, c.isZero(y)), c.and(y.infinite, c.isZero(x)))
	return float{
		negative:    c.xor(x.negative, y.negative),
		nan:         c.any(word{x.nan, y.nan, invalid}),
		infinite:    c.or(x.infinite, y.infinite),
		exponent:    c.add(x.exponent, y.exponent, high),
		significand: c.multiply(x.significand.resize(n), y.significand.resize(n)),
	}
}

func (c *circuit) floatQuotient(x, y float) float {
	zeroX, zeroY := c.isZero(x), c.isZero(y)
	x, y = c.normalize(x), c.normalize(y)
	n := len(x.significand)
	// The top bit is clear only in a zero, whose quotient is not used.
	divisor := slices.Concat(y.significand[:n-1], word{high})
	quotient, remainder := c.divide(slices.Concat(make(word, n+1), x.significand), divisor)
	significand := slices.Concat(word{c.any(remainder)}, quotient[:n+2])
	return float{
		negative:    c.xor(x.negative, y.negative),
		nan:         c.any(word{x.nan, y.nan, c.and(zeroX, zeroY), c.and(x.infinite, y.infinite)}),
		infinite:    c.or(x.infinite, zeroY),
		exponent:    c.subtract(x.exponent, y.exponent),
		significand: c.choose(y.infinite, make(word, len(significand)), significand),
	}
}

func (c *circuit) floatCompare(op ir.Op, x, y word) wire {
	magnitudeX, magnitudeY := x[:len(x)-1], y[:len(y)-1]
	equal := c.or(c.equal(x, y), c.or(c.any(magnitudeX), c.any(magnitudeY)).not())
	holds := equal
	if op != ir.FEq {
		// This is the order of two different numbers.
		less := c.mux(c.xor(x.sign(), y.sign()), x.sign(), c.xor(x.sign(), c.less(magnitudeX, magnitudeY)))
		if holds = c.or(less, equal); op == ir.FLt {
			holds = c.and(less, equal.not())
		}
	}
	return c.and(holds, c.or(c.unpack(x).nan, c.unpack(y).nan).not())
}

func (c *circuit) floatToInteger(f float, width int, signed bool) word {
	// With its top bit at width-1, the significand is the number if the exponent is width-1 too.
	shift := c.subtract(exponent(width-1), f.exponent)
	top := slices.Concat(make(word, width), f.significand)[len(f.significand):]
	magnitude := c.shiftRight(top, shift, low)
	result, wrongSign := magnitude, f.negative
	if signed {
		result = c.negateIf(f.negative, magnitude)
		wrongSign = c.xor(result.sign(), f.negative) // or the result is zero anyway
	}
	// NaN and infinity have an exponent above any width.
	return c.choose(c.or(shift.sign(), wrongSign), make(word, width), result)
}
