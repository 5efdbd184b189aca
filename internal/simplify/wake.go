package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// wakeTests finds, for each Sleep of a finished program, the loads that decide whether it is reached.
func wakeTests(program *ir.Program, graph *depend.Graph) map[ir.SiteID][]ir.SiteID {
	tests := map[ir.SiteID][]ir.SiteID{}
	for _, sleep := range program.Instrs[1:] {
		if sleep.Op != ir.Sleep {
			continue
		}
		sites := tests[sleep.Site]
		for _, load := range graph.Slice(graph.Guards(sleep)...) {
			if load.Op == ir.Load && !program.Sites[load.Site].Hidden {
				sites = append(sites, load.Site)
			}
		}
		if slices.Sort(sites); len(sites) > 0 {
			tests[sleep.Site] = slices.Compact(sites)
		}
	}
	return tests
}
