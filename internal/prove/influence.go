package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// How far to look for what influences an instruction. A proof needs none of it to be complete.
const (
	mostCallers    = 12
	mostInfluences = 24
	mostEarlier    = 32 // blocks, and instructions in each
)

// influencesOf returns the loads and waits that may decide whether an instruction runs, and its
// first operand. The nearest come first.
func (x *index) influencesOf(instr *ir.Instr) []*ir.Instr {
	return x.influences.Get(instr, func(instr *ir.Instr) []*ir.Instr {
		var found []*ir.Instr
		if len(instr.Args) > 0 {
			found = readsAmong(x.graph.SliceOf(instr, instr.Args[0]))
		}
		chain := x.graph.Chain(instr)
		for _, at := range chain[:min(len(chain), mostCallers)] {
			for _, read := range x.admissions.Get(at.Block, x.admissionTo) {
				if len(found) < mostInfluences && !slices.Contains(found, read) {
					found = append(found, read)
				}
			}
			found = append(found, x.waitsIn(at.Block.Instrs[:at.Index()])...)
		}
		return found
	})
}

// admissionTo returns the reads that decide, within its function, whether a block is
// entered: those of its guards, and those that every path to it waits for.
func (x *index) admissionTo(block *ir.Block) []*ir.Instr {
	found := readsAmong(x.graph.Slice(x.graph.LocalGuards(block.Terminator())...))
	tree := x.outline(block.Func).dominators
	for b, n := tree.Parent(block), 0; b != nil && n < mostEarlier && len(found) < mostInfluences; b, n = tree.Parent(b), n+1 {
		found = append(found, x.waitsIn(b.Instrs)...)
	}
	return found
}

// waitsIn returns the reads on which some instructions wait, there or in a function that they call.
func (x *index) waitsIn(instrs []*ir.Instr) (found []*ir.Instr) {
	for _, instr := range slices.Backward(instrs[max(len(instrs)-mostEarlier, 0):]) {
		found = append(found, x.waitOf(instr)...)
		if callee := x.Program.Callee(instr); callee != nil && len(callee.Blocks) <= mostInfluences {
			for inner := range callee.Instructions() {
				found = append(found, x.waitOf(inner)...)
			}
		}
	}
	return found
}

// waitOf returns a Wait itself, and the reads that decide whether a branch leaves its loop.
func (x *index) waitOf(instr *ir.Instr) []*ir.Instr {
	b := instr.Block
	switch {
	case instr.Op == ir.Wait:
		return []*ir.Instr{instr}
	case instr.Op == ir.Branch && b.Loop != nil && b.Loop.Contains(b.Succs[0]) != b.Loop.Contains(b.Succs[1]):
		return readsAmong(x.graph.Slice(instr))
	}
	return nil
}

func readsAmong(instrs []*ir.Instr) []*ir.Instr {
	return slices.DeleteFunc(instrs, func(instr *ir.Instr) bool { return instr.Op != ir.Load && instr.Op != ir.Wait })
}
