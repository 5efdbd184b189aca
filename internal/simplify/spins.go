package simplify

import (
	"path/filepath"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// markSpins sets ir.Site.Spins. It sees the function as a compiler does, with all its calls and barriers.
func (f *function) markSpins() {
	clear, entries := map[*ir.Block]bool{}, map[*ir.Block]int{}
	for _, b := range f.Blocks {
		clear[b] = !slices.ContainsFunc(b.Instrs, f.isBarrier)
	}
	f.transparent = !f.Model && !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return !clear[b] })
	// What is left once the blocks that nothing clear leads to are peeled off lies on a cycle, or behind one.
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			if clear[b] {
				entries[next]++
			}
		}
	}
	work := slices.DeleteFunc(slices.Clone(f.Blocks), func(b *ir.Block) bool { return !clear[b] || entries[b] > 0 })
	for ; len(work) > 0; work = work[1:] {
		clear[work[0]] = false
		for _, next := range work[0].Succs {
			if entries[next]--; entries[next] == 0 && clear[next] {
				work = append(work, next)
			}
		}
	}
	for _, b := range f.Blocks {
		if end := b.Terminator(); clear[b] && end.Op == ir.Branch && !f.Model {
			f.program.Sites[end.Site].Spins = true
		}
	}
}

// isBarrier reports whether a compiler may have to read memory again after an instruction.
func (f *function) isBarrier(instr *ir.Instr) bool {
	switch callee := f.program.Callee(instr); {
	case callee != nil:
		visible := callee.Pos.File == f.Pos.File || filepath.Ext(callee.Pos.File) == ".h"
		return !visible || !f.simplified(callee).transparent
	case instr.Op.IsAccess():
		site := &f.program.Sites[instr.Site]
		return site.Atomic || f.program.TouchesControl(instr) || instr.Op != ir.Load && !site.Volatile
	default:
		return instr.Output || !instr.Op.IsPure() && !instr.Op.IsTerminator()
	}
}
