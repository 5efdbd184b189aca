package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// builder collects new instructions of a function.
type builder struct {
	f      *ir.Function
	instrs []*ir.Instr
}

func newRegister(f *ir.Function, width int, name string) ir.Reg {
	if len(f.Regs) == 0 {
		f.Regs = append(f.Regs, ir.Register{})
	}
	f.Regs = append(f.Regs, ir.Register{Width: width, Name: name})
	return ir.Reg(len(f.Regs) - 1)
}

func clone(instr *ir.Instr) *ir.Instr {
	twin := *instr
	twin.Args = slices.Clone(instr.Args)
	return &twin
}

// become turns an instruction into a pure one with the same destination.
func become(instr *ir.Instr, op ir.Op, args ...ir.Operand) {
	*instr = ir.Instr{Op: op, Dst: instr.Dst, Args: append(instr.Args[:0], args...)}
}

func (b *builder) add(instrs ...*ir.Instr) { b.instrs = append(b.instrs, instrs...) }

func (b *builder) set(dst ir.Reg, op ir.Op, args ...ir.Operand) {
	b.add(&ir.Instr{Op: op, Dst: dst, Args: args})
}

// value computes a result of the given width into a new register.
func (b *builder) value(width uint8, op ir.Op, args ...ir.Operand) ir.Operand {
	dst := newRegister(b.f, int(width), "")
	b.set(dst, op, args...)
	return b.f.Use(dst)
}

func (b *builder) binary(op ir.Op, x, y ir.Operand) ir.Operand {
	if isComparison(op) {
		return b.value(1, op, x, y)
	}
	return b.value(x.Width, op, x, y)
}

// with applies op to x and a constant of the same width.
func (b *builder) with(op ir.Op, x ir.Operand, bits uint64) ir.Operand {
	return b.binary(op, x, ir.Const(int(x.Width), bits))
}

func (b *builder) choose(test, yes, no ir.Operand) ir.Operand {
	return b.value(yes.Width, ir.Select, test, yes, no)
}

// fit sets dst to x, truncated or extended with zeros.
func (b *builder) fit(dst ir.Reg, x ir.Operand) {
	switch width := b.f.Regs[dst].Width; {
	case width < int(x.Width):
		b.set(dst, ir.Trunc, x)
	case width > int(x.Width):
		b.set(dst, ir.ZExt, x)
	default:
		b.set(dst, ir.Copy, x)
	}
}

func (b *builder) resized(x ir.Operand, width int) ir.Operand {
	dst := newRegister(b.f, width, "")
	b.fit(dst, x)
	return b.f.Use(dst)
}

// jump makes what has been collected the body of a block that goes on to next.
func (b *builder) jump(block, next *ir.Block) *ir.Block {
	block.Instrs, block.Succs = append(b.instrs, &ir.Instr{Op: ir.Jump}), []*ir.Block{next}
	b.instrs = nil
	return block
}

func isComparison(op ir.Op) bool { return op >= ir.Eq && op <= ir.Same }

// isSilent reports whether the block does nothing but compute and go on.
func isSilent(b *ir.Block) bool {
	return !slices.ContainsFunc(b.Instrs[:len(b.Instrs)-1], func(instr *ir.Instr) bool { return !instr.Op.IsPure() })
}
