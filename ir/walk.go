package ir

import "iter"

// Instructions yields the function's instructions, block by block.
func (f *Function) Instructions() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for _, instr := range b.Instrs {
				if !yield(instr) {
					return
				}
			}
		}
	}
}

// Callee returns the function that a Call names by a constant, and nil for any other instruction.
func (p *Program) Callee(instr *Instr) *Function {
	if instr.Op != Call || instr.Args[0].Origin == 0 {
		return nil
	}
	if o := p.Objects[instr.Args[0].Origin]; o.Address == instr.Args[0].Bits {
		return o.Func
	}
	return nil
}

// TouchesControl reports whether an instruction reads or changes a mask or another control bit,
// as far as its site and a constant address tell.
func (p *Program) TouchesControl(instr *Instr) bool {
	if !instr.Op.IsAccess() {
		return false
	}
	address := instr.Args[0]
	return p.Sites[instr.Site].Action >= Masks || address.Origin == Device && p.Controller.Bytes[address.Bits].Control != 0
}
