package term

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// bounds over-approximates the values of a term: an unsigned interval, and the bits
// within its width that are always clear or always set.
type bounds struct{ lo, hi, zeros, ones uint64 }

// Range returns an unsigned interval that holds every value of t.
func (b *Builder) Range(t Term) (lo, hi uint64) {
	e := &b.entries[t]
	return e.lo, e.hi
}

// Known returns bits of t that are always clear, and bits that are always set.
func (b *Builder) Known(t Term) (zeros, ones uint64) {
	e := &b.entries[t]
	return e.zeros, e.ones
}

func anything(width int) bounds { return bounds{hi: ir.Mask(width)} }

func exactly(width int, value uint64) bounds {
	return bounds{value, value, ^value & ir.Mask(width), value}
}

func (x bounds) not(width int) bounds {
	mask := ir.Mask(width)
	return bounds{mask - x.hi, mask - x.lo, x.ones, x.zeros}
}

func (x bounds) union(y bounds) bounds {
	return bounds{min(x.lo, y.lo), max(x.hi, y.hi), x.zeros & y.zeros, x.ones & y.ones}
}

func (x bounds) intersect(y bounds) bounds {
	return bounds{max(x.lo, y.lo), min(x.hi, y.hi), x.zeros | y.zeros, x.ones | y.ones}
}

func (x bounds) disjoint(y bounds) bool {
	return x.hi < y.lo || y.hi < x.lo || x.zeros&y.ones != 0 || x.ones&y.zeros != 0
}

// tighten lets the interval and the known bits improve each other.
func (x bounds) tighten(width int) bounds {
	mask := ir.Mask(width)
	x.zeros, x.ones = x.zeros&mask, x.ones&mask
	x.lo, x.hi = max(x.lo, x.ones), min(x.hi, mask&^x.zeros)
	prefix := mask &^ below(bits.Len64(x.lo^x.hi))
	x.zeros |= prefix &^ x.lo
	x.ones |= prefix & x.lo
	return x
}

// below returns a mask of the low n bits, for any n from 0 up.
func below(n int) uint64 { return 1<<n - 1 }

func (b *Builder) boundsOf(n Node) bounds {
	width := int(n.Width)
	x, y := b.entries[n.Args[0]].bounds, b.entries[n.Args[1]].bounds
	r := anything(width)
	switch n.Op {
	case Not:
		r = x.not(width)
	case ir.And:
		r = bounds{0, min(x.hi, y.hi), x.zeros | y.zeros, x.ones & y.ones}
	case ir.Or:
		r = bounds{max(x.lo, y.lo), r.hi, x.zeros & y.zeros, x.ones | y.ones}
	case ir.Xor:
		r.zeros, r.ones = x.zeros&y.zeros|x.ones&y.ones, x.zeros&y.ones|x.ones&y.zeros
	case ir.Add:
		r = sumBounds(width, x, y, 0)
	case ir.Sub:
		r = sumBounds(width, x, y.not(width), 1)
	case ir.Mul:
		r = productBounds(width, x, y)
	case ir.UDiv:
		if y.lo > 0 {
			r.lo, r.hi = x.lo/y.hi, x.hi/y.lo
		}
	case ir.URem:
		if r.hi = x.hi; y.lo > 0 {
			r.hi = min(x.hi, y.hi-1)
		}
	case ir.Shl:
		r.zeros = below(bits.TrailingZeros64(^x.zeros) + int(min(y.lo, 64)))
		if y.hi < 64 && bits.Len64(x.hi)+int(y.hi) <= width {
			r.lo, r.hi = x.lo<<y.lo, x.hi<<y.hi
		}
	case ir.LShr:
		r.lo, r.hi = x.lo>>y.hi, x.hi>>y.lo
	case ir.SExt:
		r.zeros, r.ones = x.zeros, x.ones
	case ir.Select:
		r = y.union(b.entries[n.Args[2]].bounds)
	case Extract:
		r.zeros, r.ones = x.zeros>>n.Low, x.ones>>n.Low
		if top := int(n.Low) + width; x.lo>>top == x.hi>>top {
			r.lo, r.hi = x.lo>>n.Low&r.hi, x.hi>>n.Low&r.hi
		}
	case Concat:
		s := b.Width(n.Args[1])
		r = bounds{x.lo<<s | y.lo, x.hi<<s | y.hi, x.zeros<<s | y.zeros, x.ones<<s | y.ones}
	}
	return r.tighten(width)
}

func sumBounds(width int, x, y bounds, carry uint64) bounds {
	// Carries are monotone: one that the least and the greatest operands agree on is known.
	least, greatest := x.ones+y.ones+carry, ^x.zeros+^y.zeros+carry
	carries := ^(greatest ^ x.zeros ^ y.zeros) | (least ^ x.ones ^ y.ones)
	known := (x.zeros | x.ones) & (y.zeros | y.ones) & carries
	mask := ir.Mask(width)
	r := bounds{0, mask, known &^ least, known & least}

	lo, loWraps := bits.Add64(x.lo, y.lo, carry)
	hi, hiWraps := bits.Add64(x.hi, y.hi, carry)
	if loWraps == hiWraps && lo>>width == hi>>width {
		r.lo, r.hi = lo&mask, hi&mask
	}
	return r
}

func productBounds(width int, x, y bounds) bounds {
	r := anything(width)
	r.zeros = below(bits.TrailingZeros64(^x.zeros) + bits.TrailingZeros64(^y.zeros))
	if over, hi := bits.Mul64(x.hi, y.hi); over == 0 && hi <= r.hi {
		r.lo, r.hi = x.lo*y.lo, hi
	}
	return r
}

// nonNegative reports whether the sign bit of t is always clear.
func (b *Builder) nonNegative(t Term) bool {
	e := &b.entries[t]
	return e.hi>>(e.Width-1) == 0
}

// significant returns the number of low bits that hold every value of x and y.
func (b *Builder) significant(x, y Term) int {
	return bits.Len64(b.entries[x].hi | b.entries[y].hi | 1)
}
