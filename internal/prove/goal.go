package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// goal is a candidate to refute.
type goal struct {
	*index
	*flow.Candidate
	sites   []ir.SiteID
	instrs  []*ir.Instr // at the sites, which in a bundle are many for each intrusion
	monitor *defect.Monitor
	// spent is the work on it so far, in units of tuning.Work.
	spent int
}

// newGoal reports false for the kinds of candidate that no monitor watches for.
func newGoal(x *index, c *flow.Candidate) (*goal, bool) {
	g := &goal{index: x, Candidate: c, monitor: defect.For(x.Program, c.Key)}
	var all []ir.SiteID
	for role, site := range c.Key.Sites {
		if site != 0 {
			g.sites, all = append(g.sites, site), append(all, g.sitesAt(role)...)
		}
	}
	for _, site := range slices.Compact(slices.Sorted(slices.Values(all))) {
		g.instrs = append(g.instrs, x.bySite[site]...)
	}
	return g, g.monitor != nil && len(g.instrs) > 0
}

// sitesAt returns the sites that can be one of the key's.
func (g *goal) sitesAt(role int) []ir.SiteID {
	sites := []ir.SiteID{g.Key.Sites[role]}
	if g.Bundle == nil {
		return sites
	}
	for _, instr := range slices.Concat(g.touchersOf(g.Span), g.touchersOf(g.Other)) {
		if g.HasSite(role, instr.Site) && !slices.Contains(sites, instr.Site) {
			sites = append(sites, instr.Site)
		}
	}
	return sites
}

// evident returns the facts that an instruction has whatever the state.
func (g *goal) evident(instr *ir.Instr) (facts defect.Facts) {
	for role := range g.sites {
		facts |= holding(g.HasSite(role, instr.Site), defect.Site(role))
	}
	access := instr.Op.IsAccess()
	return facts | holding(access && instr.Before == 0, defect.FirstPiece) | holding(access && instr.After == 0, defect.LastPiece) |
		holding(instr.Op == ir.Sleep, defect.Sleeps) | holding(instr.Op == ir.Free, defect.Frees)
}

func holding(holds bool, facts defect.Facts) defect.Facts {
	if holds {
		return facts
	}
	return 0
}

// isVisible reports whether a valid instruction is an access in the sense of package race.
func (x *index) isVisible(instr *ir.Instr) bool {
	return instr.Op.IsAccess() && instr.Site != 0 && !x.site(instr).Hidden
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
func (g *goal) fitsScope() bool { return g.monitor.Start == defect.AtStep }

func (g *goal) lastSite() ir.SiteID { return g.sites[len(g.sites)-1] }

func (g *goal) frees() bool { return g.monitor.Needs(defect.SawX)&defect.Frees != 0 }
