package machine

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// Truths is the [Logic] of plain truth values.
type Truths struct{}

// Bool implements [Logic].
func (Truths) Bool(holds bool) bool { return holds }

// And implements [Logic].
func (Truths) And(x, y bool) bool { return x && y }

// Or implements [Logic].
func (Truths) Or(x, y bool) bool { return x || y }

// Not implements [Logic].
func (Truths) Not(x bool) bool { return !x }

type numbers struct{}

// Numbers returns a device whose bytes are plain numbers.
func Numbers(p *ir.Program, byteAt func(address uint64) uint64) Device[uint64] {
	return Device[uint64]{numbers{}, p, byteAt}
}

func (numbers) Const(n uint16) uint64            { return uint64(n) }
func (numbers) Slice(x uint64, shift int) uint64 { return x >> shift & 0xff }
func (numbers) Widen(x uint64) uint64            { return x }

func (numbers) Apply(op ir.Op, x, y uint64) uint64 {
	return ir.Eval(op, ir.FormulaBits, ir.FormulaBits, x, y)
}

func (numbers) Select(condition, x, y uint64) uint64 {
	if condition != 0 {
		return x
	}
	return y
}

type sets struct{}

// Sets returns a device whose bytes are sets of numbers. If byteAt is nil, they may be anything.
func Sets(p *ir.Program, byteAt func(address uint64) value.Number) Device[value.Number] {
	if byteAt == nil {
		byteAt = func(uint64) value.Number { return value.Any(8) }
	}
	return Device[value.Number]{sets{}, p, byteAt}
}

func (sets) Const(n uint16) value.Number       { return value.Exactly(ir.FormulaBits, uint64(n)) }
func (sets) Widen(x value.Number) value.Number { return x.Resize(ir.FormulaBits) }

func (sets) Slice(x value.Number, shift int) value.Number {
	return value.WithBits(8, x.Zeros>>shift&0xff, x.Ones>>shift&0xff)
}

func (sets) Apply(op ir.Op, x, y value.Number) value.Number {
	return value.Compute(op, ir.FormulaBits, x, y).Resize(ir.FormulaBits)
}

func (sets) Select(condition, x, y value.Number) value.Number {
	switch {
	case condition.Is(0):
		return y
	case condition.Has(0):
		return x.Join(y)
	default:
		return x
	}
}
