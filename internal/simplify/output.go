package simplify

import "github.com/irqcheck/irqcheck/ir"

// markOutputs sets Site.Output on the reads whose values are handed to the outside world. To the
// engines those values are dead, so folding is about to drop every other sign that they are used.
func (f *function) markOutputs() {
	var seeds []ir.Operand
	for instr := range f.Instructions() {
		if instr.Op == ir.Copy && instr.Site != 0 && f.program.Sites[instr.Site].Output {
			seeds = append(seeds, instr.Args[0])
		} else if callee := f.calleeOf(instr); callee != nil {
			for _, param := range callee.outputParams {
				if param+1 < len(instr.Args) {
					seeds = append(seeds, instr.Args[param+1])
				}
			}
		}
	}
	if len(seeds) == 0 {
		return
	}
	handed := f.markReadsBehind(seeds)
	for i, r := range f.Params {
		if handed[r] {
			f.outputParams = append(f.outputParams, i)
		}
	}
}

// calleeOf returns the function that an instruction calls directly, simplified, unless the call is recursive.
func (f *function) calleeOf(instr *ir.Instr) *function {
	if called := f.program.Callee(instr); called != nil {
		if callee := f.simplified(called); callee.done {
			return callee
		}
	}
	return nil
}

// markReadsBehind marks the reads that go into some operands, and returns the registers that do.
func (f *function) markReadsBehind(seeds []ir.Operand) []bool {
	handed := f.spread(func(instr *ir.Instr, mark func(ir.Reg), imply func(from, to ir.Reg)) {
		for ; len(seeds) > 0; seeds = seeds[1:] {
			mark(seeds[0].Reg)
		}
		for _, arg := range instr.Args {
			if instr.Op.IsPure() {
				imply(instr.Dst, arg.Reg)
			}
		}
	})
	for instr := range f.Instructions() {
		if !handed[instr.Dst] {
			continue
		}
		if instr.Op == ir.Load {
			f.program.Sites[instr.Site].Output = true
		} else if callee := f.calleeOf(instr); callee != nil && !callee.outputResult {
			callee.outputResult = true
			callee.markReadsBehind(callee.results())
		}
	}
	return handed
}

func (f *function) results() (operands []ir.Operand) {
	for _, b := range f.Blocks {
		if end := b.Terminator(); end.Op == ir.Return {
			operands = append(operands, end.Args...)
		}
	}
	return operands
}
