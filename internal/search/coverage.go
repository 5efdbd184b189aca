package search

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// coverage says what it is worth that no run shows a candidate.
func (p *probe) coverage(c *suspect) coverage {
	// A window lacks the tasks that a race does not name, and one of those may have to let it go on.
	sites, partial := c.Key.Sites[:], p.program.Window && p.facts.Program.Scheduler.Policy != ir.NoTasks
	switch {
	case p.program.Crowded:
		c.obstacle = fmt.Sprintf("the program creates more than %d tasks", seqz.MaxTasks)
		return blocked
	case slices.ContainsFunc(p.program.Codes, isExhausted):
		return p.blame(c, sites[0], p.program.Codes)
	case c.Key.Kind == race.Deadlock && !slices.ContainsFunc(p.program.Codes, hasWorkingCut):
		return covered
	case partial:
	case !slices.ContainsFunc(p.program.Codes, func(code *seqz.Code) bool { return len(code.Cuts) > 0 }) || c.Key.Kind == race.InvalidAccess:
		return covered
	}
	site, known := p.unreached(sites)
	switch {
	case !known:
		return unfinished
	case site != 0 && partial:
		return blocked
	case site != 0 && (p.program.Window || p.mayBeCut()):
		return p.blame(c, site, p.program.Codes)
	default:
		return covered
	}
}

// mayBeCut reports whether some run may meet a bound. If none does, no bound is to blame for what is not reached.
func (p *probe) mayBeCut() bool {
	if p.cuts == untried {
		p.cuts = blocked
		if all := p.newProbe(p.from, nil, seqz.Options{Bounds: p.Bounds, Cuts: p.program.Codes}, encode.Options{}); all != nil && all.isNeverCut() {
			p.cuts = covered
		}
	}
	return p.cuts != covered
}

func (p *probe) isNeverCut() bool {
	defer p.close()
	for !p.formula.Overflowed() {
		if run, answered := p.find(p.formula.IsCut()); run != nil || !answered {
			break
		}
		if !p.formula.AddRound() {
			return true
		}
	}
	return false
}

// hasWorkingCut reports whether a bound cuts more than loops that wait again after a needless wake-up.
func hasWorkingCut(code *seqz.Code) bool {
	return slices.ContainsFunc(code.Cuts, func(cut *unroll.Step) bool {
		block := cut.Mark.Instr.Block
		if cut.Kind != unroll.Cut || block.Loop == nil || block.Loop.Endless {
			return true
		}
		return !slices.ContainsFunc(block.Func.Blocks[block.Loop.First:block.Loop.Last+1], func(b *ir.Block) bool {
			return slices.ContainsFunc(b.Instrs, func(instr *ir.Instr) bool { return instr.Op == ir.Sleep })
		})
	})
}
