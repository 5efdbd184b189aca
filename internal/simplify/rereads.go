package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// markRereads finds the second statement of "head++; if (head == N) head = 0;" and of "head++; head %= N;".
// Accesses count as the same if they are spelt the same.
func markRereads(program *ir.Program, graph *depend.Graph) {
	for _, f := range program.Functions {
		for _, b := range f.Blocks {
			written := map[string]ir.Pos{}
			for _, instr := range b.Instrs {
				switch site := &program.Sites[instr.Site]; {
				case instr.Op == ir.Call:
					clear(written)
				case !instr.Op.IsAccess() || site.Hidden || instr.Args[0].Origin == ir.Device:
				case instr.Op != ir.Load:
					written[site.Text] = site.Pos
				case written[site.Text] != ir.Pos{} && written[site.Text] != site.Pos: // the latter is another turn of an unrolled loop
					delete(written, site.Text)
					site.Rereads = slices.ContainsFunc(graph.Influence(instr), func(later *ir.Instr) bool {
						return later.Op == ir.Store && later.ID > instr.ID && program.Sites[later.Site].Text == site.Text
					})
				}
			}
		}
	}
}
