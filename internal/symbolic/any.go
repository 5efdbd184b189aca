package symbolic

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// mostListed is how many words of a set are spelt out, which lets what is computed from them fold.
const mostListed = 16

// AnyOf returns a value that can be any of a set and no other. fresh makes its variables. A
// pointer to a Local or Heap object points into the one instance that a window assumes, and
// a pointer that can be in bounds is.
func AnyOf(b *term.Builder, program *ir.Program, width int, set value.Value, fresh func(width int) term.Term) memory.Value {
	plain := set.Plain
	if len(set.Parts) > 0 && plain.Has(0) && width == program.PointerBits {
		plain = value.Exactly(width, 0) // among pointers, the plain number is null
	}
	result := memory.Value{Bits: anyWord(b, width, plain, fresh), Origin: Origin(0).Term(b)}
	for i, part := range set.Parts {
		object, words := program.Objects[part.Object], part.Bits
		if inside := words.Within(object.Address, object.Address+uint64(object.Size)); object.Size > 0 && width == program.PointerBits && !inside.Empty() {
			words = inside
		}
		pointer := memory.Value{Bits: anyWord(b, width, words, fresh), Origin: Origin(part.Object).Term(b)}
		if i > 0 || !plain.Empty() {
			// A variable that nothing constrains is zero, and should then point at something.
			pointer = memory.Choose(b, fresh(1), result, pointer)
		}
		result = pointer
	}
	return result
}

func anyWord(b *term.Builder, width int, n value.Number, fresh func(width int) term.Term) term.Term {
	start := b.Const(width, n.Start)
	if n.Empty() || n.Single() {
		return start
	}
	last := n.Span / n.Step
	if last < mostListed && n.Step > 1 {
		index, word := fresh(bits.Len64(last)), start
		for i := uint64(1); i <= last; i++ {
			if next := (n.Start + i*n.Step) & ir.Mask(width); n.Has(next) {
				word = b.Ite(b.Eq(index, b.Const(b.Width(index), i)), b.Const(width, next), word)
			}
		}
		return word
	}
	if n.Step&(n.Step-1) != 0 {
		index := b.Resize(fresh(bits.Len64(last)), width)
		word := b.Apply(ir.Add, width, start, b.Apply(ir.Mul, width, index, b.Const(width, n.Step)))
		return b.Ite(b.Apply(ir.ULe, 1, index, b.Const(width, last)), word, start)
	}
	_, hi := n.Bounds()
	fixed := n.Step - 1 // the low bits, which every word shares with Start
	word := b.Resize(fresh(min(width, bits.Len64(hi))), width)
	word = b.Apply(ir.And, width, word, b.Const(width, ^(n.Zeros|fixed)&ir.Mask(width)))
	word = b.Apply(ir.Or, width, word, b.Const(width, n.Ones|n.Start&fixed))
	return b.Ite(b.Apply(ir.ULe, 1, b.Apply(ir.Sub, width, word, start), b.Const(width, n.Span)), word, start)
}

// Assumed returns what a value of AnyOf is in a model.
func Assumed(model *term.Evaluator, v memory.Value) witness.Value {
	return witness.Value{Bits: model.Eval(v.Bits), Origin: witness.Instance{Object: Origin(model.Eval(v.Origin)).Object()}}
}

// Varies reports whether an object other than the device may start a window with other bytes than it has at reset.
// If the window begins where the entry function does, only what handlers write can differ.
func Varies(facts *flow.Facts, object *ir.Object, atEntry bool) bool {
	for writer := range facts.Writers(ir.Span{Object: object.ID, To: object.Size}).All() {
		if !atEntry || facts.Contexts[writer].Handler != nil {
			return true
		}
	}
	return object.IsDynamic() || object.Arbitrary
}
