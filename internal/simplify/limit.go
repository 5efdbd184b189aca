package simplify

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// needsLimit reports whether an instruction keeps its motion only for a while.
func (t *turn) needsLimit(instr *ir.Instr) bool {
	if !isComparison(instr.Op) && !isExtension(instr) {
		return false
	}
	x, y := t.of(instr.Args[0]), t.of(instr.Args[len(instr.Args)-1])
	return x.regular && y.regular && (x.step != 0 || y.step != 0)
}

func isEquality(op ir.Op) bool { return op == ir.Eq || op == ir.Ne || op == ir.Same }

// moving is an operand and its signed step.
type moving struct {
	ir.Operand
	step int64
}

func (t *turn) moving(o ir.Operand) moving { return moving{o, ir.Signed(t.of(o).step, int(o.Width))} }

// limit emits code, to stand ahead of instr, for numbers of further turns. For the least of
// them a comparison keeps its outcome, and an extension its step.
func (t *turn) limit(out *builder, instr *ir.Instr) []ir.Operand {
	x, y := t.moving(instr.Args[0]), t.moving(instr.Args[len(instr.Args)-1])
	switch instr.Op {
	case ir.ZExt:
		return untilWrap(out, x)
	case ir.SExt:
		return untilWrap(out, unsigned(out, x))
	case ir.SLt:
		return whileOrdered(out, unsigned(out, x), unsigned(out, y))
	case ir.SLe:
		return whileOrdered(out, unsigned(out, y), unsigned(out, x))
	case ir.ULt:
		return whileOrdered(out, x, y)
	case ir.ULe:
		return whileOrdered(out, y, x)
	default:
		return untilEqual(out, x, y)
	}
}

// unsigned shifts a signed value into the unsigned range, which keeps its order and step.
func unsigned(out *builder, x moving) moving {
	return moving{out.with(ir.Xor, x.Operand, 1<<(x.Width-1)), x.step}
}

func allOnes(like ir.Operand) ir.Operand { return ir.Const(int(like.Width), ^uint64(0)) }

func magnitude(step int64) uint64 { return uint64(max(step, -step)) }

// divided returns how many whole strides fit in a distance.
func divided(out *builder, distance ir.Operand, stride uint64) ir.Operand {
	if stride&(stride-1) == 0 {
		return out.with(ir.LShr, distance, uint64(bits.TrailingZeros64(stride)))
	}
	return out.with(ir.UDiv, distance, stride)
}

func untilWrap(out *builder, x moving) []ir.Operand {
	switch {
	case x.step > 0:
		return []ir.Operand{divided(out, out.binary(ir.Sub, allOnes(x.Operand), x.Operand), uint64(x.step))}
	case x.step < 0:
		return []ir.Operand{divided(out, x.Operand, magnitude(x.step))}
	default:
		return nil
	}
}

// whileOrdered keeps the outcome of x < y: neither may wrap, and they may not cross.
func whileOrdered(out *builder, x, y moving) []ir.Operand {
	limits := append(untilWrap(out, x), untilWrap(out, y)...)
	less, never := out.binary(ir.ULt, x.Operand, y.Operand), allOnes(x.Operand)
	switch {
	case x.step > y.step:
		gap := out.with(ir.Sub, out.binary(ir.Sub, y.Operand, x.Operand), 1)
		return append(limits, out.choose(less, divided(out, gap, uint64(x.step-y.step)), never))
	case x.step < y.step:
		gap := out.binary(ir.Sub, x.Operand, y.Operand)
		return append(limits, out.choose(less, never, divided(out, gap, uint64(y.step-x.step))))
	default:
		return limits
	}
}

// untilEqual solves n * (x.step - y.step) = y - x, modulo the width, for the least n.
func untilEqual(out *builder, x, y moving) []ir.Operand {
	width := int(x.Width)
	closing := uint64(x.step-y.step) & ir.Mask(width)
	if closing == 0 {
		return nil
	}
	twos := bits.TrailingZeros64(closing)
	gap := out.binary(ir.Sub, y.Operand, x.Operand)
	turns := out.with(ir.And, scaled(out, out.with(ir.LShr, gap, uint64(twos)), inverse(closing>>twos)), ir.Mask(width-twos))
	turns = out.with(ir.Sub, turns, 1)
	if twos > 0 {
		meets := out.with(ir.Eq, out.with(ir.And, gap, ir.Mask(twos)), 0)
		turns = out.choose(meets, turns, allOnes(gap))
	}
	return []ir.Operand{out.choose(out.with(ir.Eq, gap, 0), ir.Const(width, 0), turns)}
}

// inverse returns the number whose product with an odd one is 1, by Newton's method.
func inverse(odd uint64) uint64 {
	x := odd
	for range 5 {
		x *= 2 - odd*x
	}
	return x
}

// scaled multiplies by a constant, and spares the solver a multiplier for the usual steps.
func scaled(out *builder, x ir.Operand, factor uint64) ir.Operand {
	switch ir.Signed(factor, int(x.Width)) {
	case 1:
		return x
	case -1:
		return out.binary(ir.Sub, ir.Const(int(x.Width), 0), x)
	default:
		return out.with(ir.Mul, x, factor)
	}
}
