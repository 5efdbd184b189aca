package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// isRemovable reports whether an instruction matters only for its result.
func (f *function) isRemovable(instr *ir.Instr) bool {
	return instr.Op.IsPure() && !instr.Output || instr.Op == ir.Input && f.program.Sites[instr.Site].Missing == "" || instr.Op == ir.Self || instr.Op == ir.Extent
}

// dropDeadCode removes the instructions whose results nothing needs.
func (f *function) dropDeadCode() {
	useful := f.usefulRegisters()
	for _, b := range f.Blocks {
		b.Instrs = slices.DeleteFunc(b.Instrs, func(instr *ir.Instr) bool {
			return f.isRemovable(instr) && !useful[instr.Dst] || instr.Op == ir.Assume && instr.Args[0] == ir.Const(1, 1)
		})
	}
	f.live = nil
	live := f.liveness() // what follows leaves it too large at worst, which is safe
	liveIn := make([]*ir.Block, len(f.Regs)+1)
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			for _, r := range live[succ.Index] {
				liveIn[r] = b
			}
		}
		f.dropOverwritten(b, liveIn)
	}
}

// dropOverwritten walks back through b. A register is live at the point in hand if liveIn holds b for it.
func (f *function) dropOverwritten(b *ir.Block, liveIn []*ir.Block) {
	kept := len(b.Instrs)
	for _, instr := range slices.Backward(b.Instrs) {
		if f.isRemovable(instr) && liveIn[instr.Dst] != b || instr.Op == ir.Copy && instr.Args[0].Reg == instr.Dst {
			continue
		}
		liveIn[instr.Dst] = nil
		for _, arg := range instr.Args {
			liveIn[arg.Reg] = b
		}
		kept--
		b.Instrs[kept] = instr
	}
	b.Instrs = b.Instrs[kept:]
}

// usefulRegisters marks those on which some effect depends. Unlike liveness, it sees through a
// counter that only feeds itself.
func (f *function) usefulRegisters() []bool {
	return f.spread(func(instr *ir.Instr, mark func(ir.Reg), imply func(from, to ir.Reg)) {
		for _, arg := range instr.Args {
			if f.isRemovable(instr) {
				imply(instr.Dst, arg.Reg)
			} else {
				mark(arg.Reg)
			}
		}
	})
}

// spread returns the least set of registers that obeys the rule for every instruction.
func (f *function) spread(rule func(instr *ir.Instr, mark func(ir.Reg), imply func(from, to ir.Reg))) []bool {
	type link struct {
		to   ir.Reg
		next int32
	}
	marked, head := make([]bool, len(f.Regs)+1), make([]int32, len(f.Regs)+1)
	links, work := make([]link, 1, len(f.Regs)+1), make([]ir.Reg, 0, len(f.Regs))
	mark := func(r ir.Reg) {
		if r != 0 && !marked[r] {
			marked[r], work = true, append(work, r)
		}
	}
	imply := func(from, to ir.Reg) {
		links = append(links, link{to, head[from]})
		head[from] = int32(len(links) - 1)
	}
	for instr := range f.Instructions() {
		rule(instr, mark, imply)
	}
	for i := 0; i < len(work); i++ {
		for at := head[work[i]]; at != 0; at = links[at].next {
			mark(links[at].to)
		}
	}
	return marked
}

// renumber drops the registers that nothing mentions any more.
func (f *function) renumber() {
	number, regs := make([]ir.Reg, len(f.Regs)), make([]ir.Register, 1)
	rename := func(r ir.Reg) ir.Reg {
		if number[r] == 0 {
			number[r], regs = ir.Reg(len(regs)), append(regs, f.Regs[r])
		}
		return number[r]
	}
	for i, r := range f.Params {
		f.Params[i] = rename(r)
	}
	for instr := range f.Instructions() {
		renameRegisters(instr, rename)
	}
	f.Regs, f.live = regs, nil
}

func renameRegisters(instr *ir.Instr, rename func(ir.Reg) ir.Reg) {
	for i, arg := range instr.Args {
		if arg.Reg != 0 {
			instr.Args[i].Reg = rename(arg.Reg)
		}
	}
	if instr.Dst != 0 {
		instr.Dst = rename(instr.Dst)
	}
}
