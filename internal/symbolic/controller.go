package symbolic

import (
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Controller is one state of the interrupt hardware, as terms.
type Controller struct {
	*ir.Controller
	Terms *term.Builder
	// Byte returns the device byte at an address.
	Byte func(address uint64) term.Term
}

// Bool implements [machine.Logic].
func (c Controller) Bool(holds bool) term.Term { return c.Terms.Bool(holds) }

// And implements [machine.Logic].
func (c Controller) And(x, y term.Term) term.Term { return c.Terms.And(x, y) }

// Or implements [machine.Logic].
func (c Controller) Or(x, y term.Term) term.Term { return c.Terms.Or(x, y) }

// Not implements [machine.Logic].
func (c Controller) Not(x term.Term) term.Term { return c.Terms.Not(x) }

// Holds returns when all the gates are open.
func (c Controller) Holds(gates []ir.Bits) term.Term {
	b, open := c.Terms, term.True
	for _, gate := range gates {
		bits := b.Apply(ir.And, 8, c.Byte(gate.Address), b.Const(8, uint64(gate.Mask)))
		open = b.And(open, b.Eq(bits, b.Const(8, uint64(gate.Value))))
	}
	return open
}

// Exceeds returns when one formula is larger than another.
func (c Controller) Exceeds(f, g *ir.Formula) term.Term {
	d := Device(c.Terms, nil, c.Byte)
	return c.Terms.Apply(ir.ULt, 1, d.Evaluate(g), d.Evaluate(f))
}

// Enables is [machine.Enabled].
func (c Controller) Enables(h *ir.Handler) term.Term {
	return machine.Enabled[term.Term](c, c.Controller, h)
}

// Outranks is [machine.Preempts].
func (c Controller) Outranks(inner, outer *ir.Handler) term.Term {
	return machine.Preempts[term.Term](c, inner, outer)
}

// Device returns a device whose bytes are terms.
func Device(b *term.Builder, p *ir.Program, byteAt func(address uint64) term.Term) machine.Device[term.Term] {
	return machine.Device[term.Term]{Domain: terms{b}, Program: p, Byte: byteAt}
}

type terms struct{ b *term.Builder }

func (t terms) Const(n uint16) term.Term               { return t.b.Const(ir.FormulaBits, uint64(n)) }
func (t terms) Slice(x term.Term, shift int) term.Term { return t.b.Extract(x, shift, 8) }
func (t terms) Widen(x term.Term) term.Term            { return t.b.Resize(x, ir.FormulaBits) }

func (t terms) Select(condition, x, y term.Term) term.Term {
	return t.b.Ite(t.b.Eq(condition, t.Const(0)), y, x)
}

func (t terms) Apply(op ir.Op, x, y term.Term) term.Term {
	if op >= ir.Eq && op <= ir.Same {
		return t.Widen(t.b.Apply(op, 1, x, y))
	}
	return t.b.Apply(op, ir.FormulaBits, x, y)
}
