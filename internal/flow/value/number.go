// Package value is the abstract domain of the static analysis: sets of machine
// words ([Number]) and of words with origins ([Value]).
//
// Every operation over-approximates: if x and y are in the operands, what package ir
// computes from them is in the result. Sets are immutable, and the zero set is empty.
package value

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// Number is the words Start, Start+Step, ... Start+Span, counted modulo 2^Width, that
// agree with the known bits. An arc of the number circle serves signed and unsigned
// code alike, and its step keeps apart the members of an array of structures.
type Number struct {
	Start, Span, Step uint64 // Step divides Span, and is zero only if Span is
	Zeros, Ones       uint64
	Width             int // zero if the set is empty
}

// Exactly returns the set of one word.
func Exactly(width int, word uint64) Number {
	mask := ir.Mask(width)
	return Number{Start: word & mask, Zeros: ^word & mask, Ones: word & mask, Width: width}
}

// Any returns the set of all words.
func Any(width int) Number { return Number{Span: ir.Mask(width), Step: 1, Width: width} }

// Between returns the words from lo upwards to hi.
func Between(width int, lo, hi uint64) Number {
	return arc(width, lo, (hi-lo)&ir.Mask(width), 1).reduce()
}

// WithBits returns the words that have the given bits clear and set.
func WithBits(width int, zeros, ones uint64) Number { return Any(width).knowing(zeros, ones) }

func arc(width int, start, span, step uint64) Number {
	if span == 0 {
		step = 0
	}
	return Number{Start: start & ir.Mask(width), Span: span, Step: step, Width: width}
}

// Empty reports whether the set has no word.
func (n Number) Empty() bool { return n.Width == 0 }

// Single reports whether Start is the one word of the set.
func (n Number) Single() bool { return n.Width != 0 && n.Span == 0 }

// Is reports whether word is the one word of the set.
func (n Number) Is(word uint64) bool { return n.Single() && n.Start == word }

// Has reports whether word is in the set.
func (n Number) Has(word uint64) bool {
	if n.Empty() || word > n.mask() || word&n.Zeros != 0 || ^word&n.Ones != 0 {
		return false
	}
	distance := (word - n.Start) & n.mask()
	return distance == 0 || distance <= n.Span && distance%n.Step == 0
}

// Bounds returns the least and the greatest word, read as unsigned.
func (n Number) Bounds() (lo, hi uint64) {
	if !n.wraps() {
		return n.Start, n.Start + n.Span
	}
	high, low := n.halves()
	return low.Start, high.Start + high.Span
}

// SignedBounds returns the least and the greatest word, read as signed.
func (n Number) SignedBounds() (lo, hi int64) {
	least, greatest := n.rotate(n.sign()).Bounds()
	return ir.Signed(least^n.sign(), n.Width), ir.Signed(greatest^n.sign(), n.Width)
}

func (n Number) mask() uint64 { return ir.Mask(n.Width) }
func (n Number) sign() uint64 { return 1 << (n.Width - 1) }
func (n Number) last() uint64 { return (n.Start + n.Span) & n.mask() }
func (n Number) wraps() bool  { return n.Span > n.mask()-n.Start }
func (n Number) full() bool   { return n.Span == n.mask() && n.Step == 1 }

// rotate adds a constant to the arc, and forgets the known bits.
func (n Number) rotate(by uint64) Number {
	if n.Empty() {
		return n
	}
	return arc(n.Width, n.Start+by, n.Span, n.Step)
}

// halves cuts an arc that wraps into the parts before and after zero.
func (n Number) halves() (high, low Number) {
	span := (n.mask() - n.Start) / n.Step * n.Step
	return arc(n.Width, n.Start, span, n.Step), arc(n.Width, n.Start+span+n.Step, n.Span-span-n.Step, n.Step)
}

// clip returns the part of the arc from lo to hi, and forgets the known bits.
func (n Number) clip(lo, hi uint64) Number {
	if n.wraps() {
		high, low := n.halves()
		return joinArcs(high.clip(lo, hi), low.clip(lo, hi))
	}
	first, last := n.Start, n.Start+n.Span
	if n.Empty() || lo > hi || first > hi || last < lo {
		return Number{}
	}
	if first < lo {
		first = last - (last-lo)/n.Step*n.Step
	}
	if last > hi {
		last = n.Start + (hi-n.Start)/n.Step*n.Step
	}
	if first > last {
		return Number{}
	}
	return arc(n.Width, first, last-first, n.Step)
}

// Within returns the words of the set that lie on the arc from lo upwards to hi.
func (n Number) Within(lo, hi uint64) Number {
	if n.Empty() {
		return n
	}
	room := (hi - lo) & n.mask()
	if distance := (n.Start - lo) & n.mask(); distance <= room && n.Span <= room-distance {
		return n
	}
	return n.rotate(-lo).clip(0, room).rotate(lo).knowing(n.Zeros, n.Ones)
}

// without removes one word, if the result can be represented.
func (n Number) without(word uint64) Number {
	switch {
	case n.Is(word):
		return Number{}
	case !n.Has(word):
		return n
	default:
		return n.Within(word+1, word-1)
	}
}

func (n Number) knowing(zeros, ones uint64) Number {
	if n.Empty() {
		return n
	}
	n.Zeros, n.Ones = (n.Zeros|zeros)&n.mask(), (n.Ones|ones)&n.mask()
	return n.reduce()
}

// reduce lets the arc and the known bits sharpen each other.
func (n Number) reduce() Number {
	zeros, ones := n.Zeros, n.Ones
	if n.Empty() || zeros&ones != 0 {
		return Number{}
	}
	if n.full() {
		n.Start = 0
	}
	if zeros|ones != 0 {
		if n = n.clip(ones, ^zeros&n.mask()).align(zeros, ones); n.Empty() {
			return n
		}
	}
	known := n.mask()
	if n.Span != 0 {
		known = n.Step&-n.Step - 1
		if !n.wraps() {
			known |= n.mask() &^ (1<<bits.Len64(n.Start^n.last()) - 1)
		}
	}
	n.Zeros, n.Ones = zeros|known&^n.Start, ones|known&n.Start
	if n.Zeros&n.Ones != 0 {
		return Number{}
	}
	return n
}

// align gives a dense arc the step that its known low bits imply.
func (n Number) align(zeros, ones uint64) Number {
	low := bits.TrailingZeros64(^(zeros | ones))
	if n.Step != 1 || low == 0 || low >= n.Width {
		return n
	}
	step := uint64(1) << low
	skip := (ones - n.Start) & (step - 1)
	if skip > n.Span {
		return Number{}
	}
	return arc(n.Width, n.Start+skip, (n.Span-skip)&^(step-1), step)
}

// GCD returns the greatest common divisor; that of zero and b is b.
func GCD(a, b uint64) uint64 {
	for b != 0 && a != 1 {
		a, b = b, a%b
	}
	return a
}
