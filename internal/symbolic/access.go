package symbolic

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Fits reports whether size bytes at offset lie within the first limit, a term of 64 bits.
func Fits(b *term.Builder, offset term.Term, size int, limit term.Term) term.Term {
	width := b.Width(offset)
	if known, ok := b.Value(limit); ok {
		if known < uint64(size) {
			return term.False
		}
		return b.Apply(ir.ULe, 1, offset, b.Const(width, min(known-uint64(size), ir.Mask(width))))
	}
	return b.Apply(ir.ULe, 1, b.Apply(ir.Add, 64, b.Resize(offset, 64), b.Const(64, uint64(size))), limit)
}

// Capacity returns the most bytes that an instance of a size can have.
func Capacity(b *term.Builder, size term.Term) int64 {
	_, most := b.Range(size)
	return int64(min(most, math.MaxUint32))
}

// mostElements is how many offsets Listed spells out.
const mostElements = 32

// Listed returns an offset that is equal to the given one whenever that is one of those that a span and
// a stride allow, and shows them as constants if they are few. Memory then touches only those elements.
func Listed(b *term.Builder, offset term.Term, size int, span ir.Span, stride int64) term.Term {
	width, last := b.Width(offset), span.To-int64(size)
	lo, hi := b.Range(offset)
	first := b.Const(width, uint64(span.From))
	if last == span.From || hi < uint64(span.From) || lo > uint64(last) {
		return first
	}
	if _, few := b.Cases(offset, mostElements); few || stride == 0 || (last-span.From)/stride >= mostElements {
		return offset
	}
	listed := first
	for at := span.From + stride; at <= last; at += stride {
		element := b.Const(width, uint64(at))
		listed = b.Ite(b.Eq(offset, element), element, listed)
	}
	return listed
}

// Update stores a value, or the bits of it that mask has if that is given.
func Update(b *term.Builder, content *memory.Object, guard, offset term.Term, size int, value memory.Value, mask term.Term) {
	if mask != 0 {
		value = memory.Value{Bits: Blend(b, mask, value.Bits, content.Load(guard, offset, size).Bits), Origin: Origin(0).Term(b)}
	}
	content.Store(guard, offset, size, value)
}

// Blend returns the bits of chosen where mask is set, and those of rest elsewhere.
func Blend(b *term.Builder, mask, chosen, rest term.Term) term.Term {
	width := b.Width(mask)
	return b.Apply(ir.Or, width, b.Apply(ir.And, width, chosen, mask), b.Apply(ir.And, width, rest, b.Not(mask)))
}
