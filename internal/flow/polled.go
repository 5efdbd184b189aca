package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Polled returns the bits of registers that some loop waits for, although no other context writes them and
// nor does the loop. Only the hardware can end that wait, so the program itself says that it drives them.
func (f *Facts) Polled() (bits []ir.Bits) {
	for _, test := range f.Program.Instrs[1:] {
		loop := test.Block.Loop
		if test.Op != ir.Branch || loop == nil || loop.Endless || loop.Contains(test.Block.Succs[0]) == loop.Contains(test.Block.Succs[1]) {
			continue
		}
		load, mask := maskedLoad(test)
		if load == nil {
			continue
		}
		for _, in := range f.Instances(test.Block.Func) {
			if spans := in.Touches(load); len(spans) == 1 && spans[0].Object == ir.Device && spans[0].To-spans[0].From == int64(load.Size) && f.isLeftAlone(spans[0], in, loop) {
				for i := range load.Size {
					bits = append(bits, ir.Bits{Address: uint64(spans[0].From) + uint64(i), Mask: uint8(mask >> f.Program.ByteShift(i, load.Size))})
				}
			}
		}
	}
	return slices.DeleteFunc(bits, func(b ir.Bits) bool { return b.Mask == 0 })
}

// maskedLoad returns the load in its own block of which a branch tests some bits, as in (REG & MASK) != VALUE, or nil.
func maskedLoad(test *ir.Instr) (*ir.Instr, uint64) {
	wanted, mask := test.Args[0].Reg, uint64(0)
	for _, instr := range slices.Backward(test.Block.Instrs) {
		switch {
		case instr.Dst != wanted || wanted == 0:
			continue
		case instr.Op == ir.Load:
			return instr, mask
		case !instr.Op.IsPure() || len(instr.Args) > 1 && instr.Args[1].Reg != 0:
			return nil, 0
		case instr.Op == ir.And:
			mask = instr.Args[1].Bits
		case len(instr.Args) > 1:
			mask = 0 // one further on is not in the register's own positions
		}
		wanted = instr.Args[0].Reg
	}
	return nil, 0
}

func (f *Facts) isLeftAlone(register ir.Span, in *Instance, loop *ir.Loop) bool {
	for id := range f.Writers(register).All() {
		if id != in.Context.ID {
			return false
		}
	}
	return !slices.ContainsFunc(in.Func.Blocks[loop.First:loop.Last+1], func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(instr *ir.Instr) bool {
			return (instr.Op == ir.Store || instr.Op == ir.SetBits) && slices.ContainsFunc(in.Touches(instr), register.Overlaps)
		})
	})
}
