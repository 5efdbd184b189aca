package symbolic

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// content is a memory.Initial made of a function.
type content struct {
	at   func(offset int64) memory.Cell
	zero int64
}

func (c content) At(offset int64, _ int) memory.Cell { return c.at(offset) }
func (c content) Zero() int64                        { return c.zero }

// Bytes returns the content whose first size bytes each come from a function, and whose others are zero.
func Bytes(size int64, value func(offset int64) memory.Value) memory.Initial {
	return content{zero: size, at: func(offset int64) memory.Cell {
		return memory.Cell{Offset: offset, Size: 1, Value: value(offset)}
	}}
}

// Cells returns the content in which each cell of the static analysis comes from a function.
func Cells(facts *flow.Facts, object *ir.Object, size int64, value func(ir.Span, flow.Value) memory.Value) memory.Initial {
	if object.Storage == ir.Heap {
		// The last cell may reach further, and must be asked for as a whole.
		span, _ := facts.Content(object.ID, Unset(size)-1)
		size = span.To
	}
	return content{zero: size, at: func(offset int64) memory.Cell {
		span, values := facts.Content(object.ID, offset)
		return memory.Cell{Offset: span.From, Size: int(span.To - span.From), Value: value(span, values)}
	}}
}

// unsized is how many bytes start with any value in a heap block that may be of any size. The rest start as zero.
const unsized = 256

// Unset returns how many bytes of an instance that can be so large start with any value.
func Unset(capacity int64) int64 {
	if capacity > 1<<20 {
		return unsized
	}
	return capacity
}

// AtReset returns what a Static object that is not Arbitrary holds at reset.
func AtReset(b *term.Builder, object *ir.Object) memory.Initial {
	return Bytes(int64(len(object.Init)), func(offset int64) memory.Value {
		var value byte
		if offset < int64(len(object.Init)) {
			value = object.Init[offset]
		}
		return memory.Value{Bits: b.Const(8, uint64(value)), Origin: Origin(object.Pointers[offset]).Term(b)}
	})
}

// Below returns a value with just enough variable bits to be any number less than limit.
func Below(b *term.Builder, width int, limit uint64, fresh func(width int) term.Term) term.Term {
	return b.Resize(fresh(min(width, max(1, bits.Len64(limit-1)))), width)
}

// AssumedSize returns the size of the instance of an object that exists without being made.
func AssumedSize(object *ir.Object) int64 {
	if object.Storage == ir.Fixed || object.Storage == ir.Heap && object.Size == 0 {
		return 1 << 32
	}
	return object.Size
}
