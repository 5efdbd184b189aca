package symbolic

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

const priorityBits = 16

// Controller is one state of the interrupt hardware.
type Controller struct {
	*ir.Controller
	Terms *term.Builder
	// Byte returns the device byte at an address.
	Byte func(address uint64) term.Term
}

// Holds returns when all the gates are open.
func (c Controller) Holds(gates []ir.Bits) term.Term {
	b, open := c.Terms, term.True
	for _, gate := range gates {
		bits := b.Apply(ir.And, 8, c.Byte(gate.Address), b.Const(8, uint64(gate.Mask)))
		open = b.And(open, b.Eq(bits, b.Const(8, uint64(gate.Value))))
	}
	return open
}

// Enables returns when nothing masks a handler.
func (c Controller) Enables(handler *ir.Handler) term.Term {
	return c.Terms.And(c.Holds(handler.Gates), c.Terms.Apply(ir.ULt, 1, c.eval(c.Threshold), c.eval(handler.Priority)))
}

// Outranks returns when a handler, if it is enabled, can arrive while another is active.
func (c Controller) Outranks(inner, outer *ir.Handler) term.Term {
	if inner.Reentrant {
		return term.True
	}
	return c.Terms.Apply(ir.ULt, 1, c.eval(outer.Priority), c.eval(inner.Priority))
}

func (c Controller) eval(formula *ir.Formula) term.Term {
	b := c.Terms
	if formula == nil {
		return b.Const(priorityBits, 0)
	}
	var args [3]term.Term
	for i, arg := range formula.Args {
		args[i] = c.eval(arg)
	}
	switch op := formula.Op; {
	case op == 0:
		return b.Const(priorityBits, uint64(formula.Value))
	case op == ir.Load:
		return b.Resize(c.Byte(formula.Address), priorityBits)
	case op == ir.Select:
		return b.Ite(b.Eq(args[0], b.Const(priorityBits, 0)), args[2], args[1])
	case op >= ir.Eq && op <= ir.Same:
		return b.Resize(b.Apply(op, 1, args[0], args[1]), priorityBits)
	default:
		return b.Apply(op, priorityBits, args[0], args[1])
	}
}

// Written returns what a write of some bits does to the device byte at an address: which bits of
// which byte it changes, and to what.
func Written(b *term.Builder, c *ir.Controller, address uint64, mask, value term.Term) (uint64, term.Term, term.Term) {
	switch known := c.Bytes[address]; known.Effect {
	case ir.OnesSet:
		return known.Target, b.Apply(ir.And, 8, mask, value), b.Const(8, 0xFF)
	case ir.OnesClear:
		return known.Target, b.Apply(ir.And, 8, mask, value), b.Const(8, 0)
	default:
		return address, mask, value
	}
}
