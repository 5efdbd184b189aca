// Package symbolic gives the meaning of the ir in terms: values with origins, pure instructions,
// the state that a run starts from, and the interrupt controller. The symbolic engines share it.
package symbolic

import (
	"cmp"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Constant returns the value of an operand that is no register.
func Constant(b *term.Builder, arg ir.Operand) memory.Value {
	return memory.Value{Bits: b.Const(int(arg.Width), arg.Bits), Origin: Origin(arg.Origin).Term(b)}
}

// Compute evaluates a pure instruction. The arguments that it does not have are zero.
func Compute(b *term.Builder, op ir.Op, width int, args [3]memory.Value) memory.Value {
	x, y, none := args[0], args[1], Origin(0).Term(b)
	if op == ir.Select {
		return memory.Choose(b, x.Bits, y, args[2])
	}
	y.Origin = cmp.Or(y.Origin, none)
	result := memory.Value{Bits: b.Apply(op, width, x.Bits, y.Bits), Origin: none}
	switch rule := op.OriginRule(); {
	case op == ir.ToPointer:
		fixed := b.And(b.Eq(x.Origin, none), b.Not(b.Eq(result.Bits, b.Const(width, 0))))
		result.Origin = b.Ite(fixed, Origin(ir.Device).Term(b), x.Origin)
	case x.Origin == none && y.Origin == none:
	case op == ir.Same:
		result.Bits = b.And(result.Bits, b.Or(b.Or(isLoose(b, x.Origin), isLoose(b, y.Origin)), b.Eq(x.Origin, y.Origin)))
	case rule == ir.NoOrigin:
	case rule == ir.FirstOrigin || y.Origin == none:
		result.Origin = x.Origin
	case rule == ir.EitherOrigin:
		result.Origin = b.Ite(b.Eq(x.Origin, none), y.Origin, x.Origin)
	default:
		result.Origin = b.Ite(b.Eq(y.Origin, none), x.Origin, none)
	}
	return result
}

// isLoose returns when an origin ties a pointer to no particular object.
func isLoose(b *term.Builder, origin term.Term) term.Term {
	return b.Or(b.Eq(origin, Origin(0).Term(b)), b.Eq(origin, Origin(ir.Device).Term(b)))
}
