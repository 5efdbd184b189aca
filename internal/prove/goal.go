package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// goal is a candidate to refute.
type goal struct {
	*index
	*flow.Candidate
	// barrier is set, and the candidate empty, if the goal is to prove that.
	barrier barrier
	sites   []ir.SiteID
	instrs  []*ir.Instr // at the sites
}

// newGoal reports false for the kinds of candidate that no monitor watches for.
func newGoal(x *index, c *flow.Candidate) (*goal, bool) {
	g := &goal{index: x, Candidate: c}
	for _, site := range c.Key.Sites {
		if site != 0 {
			g.sites = append(g.sites, site)
		}
	}
	for _, site := range slices.Compact(slices.Sorted(slices.Values(g.sites))) {
		g.instrs = append(g.instrs, x.bySite[site]...)
	}
	return g, c.Key.Kind != race.Lock && c.Key.Kind != race.Deadlock && c.Key.Kind != race.Unsupported && len(g.instrs) > 0
}

// synchronisations returns the instructions that may end a region.
func (x *index) synchronisations() []*ir.Instr {
	found := slices.Concat(x.byOp[ir.Spawn], x.byOp[ir.Wait], x.byOp[ir.Lock], x.byOp[ir.Unlock], x.byOp[ir.AtomicBegin])
	for _, instr := range x.byObject[ir.Device] {
		if writes(instr) && slices.ContainsFunc(x.Targets(instr), x.controlsAny) {
			found = append(found, instr)
		}
	}
	return found
}

// controlsAny reports whether a span is a few device bytes, and writing them can change control bits.
func (x *index) controlsAny(span ir.Span) bool {
	for address := span.From; span.Object == ir.Device && address < min(span.To, span.From+8); address++ {
		if x.Program.Controller.Controls(uint64(address)) {
			return true
		}
	}
	return false
}

// fitsScope reports whether all of the defect happens during one call of the function of a scope.
func (g *goal) fitsScope() bool { return g.Key.Kind != race.DataRace && g.Key.Kind != race.Order }

func (g *goal) lastSite() ir.SiteID { return g.sites[len(g.sites)-1] }

// frees reports whether the first site is that of a Free.
func (g *goal) frees() bool {
	return slices.ContainsFunc(g.bySite[g.sites[0]], func(instr *ir.Instr) bool { return instr.Op == ir.Free })
}
