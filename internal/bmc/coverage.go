package bmc

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// coverage says what it is worth that no run shows a candidate.
func (p *probe) coverage(c *engine.Goal) engine.Coverage {
	// A window lacks the tasks that a race does not name, and one of those may have to let it go on.
	sites, partial := c.Key.Sites[:], p.program.Window && p.Facts.Program.Scheduler.Policy != ir.NoTasks
	switch {
	case p.program.Crowded:
		c.Obstacle = fmt.Sprintf("the program creates more than %d tasks", seqz.MaxTasks)
		return engine.Blocked
	case slices.ContainsFunc(p.program.Codes, isExhausted):
		return p.blame(c, sites[0], p.program.Codes)
	case c.Key.Kind == race.Deadlock && !slices.ContainsFunc(p.program.Codes, hasWorkingCut):
		return engine.Covered
	case partial:
	case !slices.ContainsFunc(p.program.Codes, func(code *seqz.Code) bool { return len(code.Cuts) > 0 }) || c.Key.Kind == race.InvalidAccess:
		return engine.Covered
	}
	site, known := p.unreached(sites)
	switch {
	case !known:
		return engine.Unfinished
	case site != 0 && partial:
		return engine.Blocked
	case site != 0 && (p.program.Window || p.mayBeCut()):
		return p.blame(c, site, p.program.Codes)
	default:
		return engine.Covered
	}
}

// mayBeCut reports whether some run may meet a bound. If none does, no bound is to blame for what is not reached.
func (p *probe) mayBeCut() bool {
	if p.cuts == engine.Untried {
		p.cuts = engine.Blocked
		if all := p.newProbe(p.from, nil, seqz.Options{Bounds: p.Bounds, Cuts: p.program.Codes}, encode.Options{}); all != nil && all.isNeverCut() {
			p.cuts = engine.Covered
		}
	}
	return p.cuts != engine.Covered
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

// blame notes which bound in codes may have kept every execution from a site, and returns what
// the search is then worth. With none to blame, the site is just not reached within the bounds.
func (q *trial) blame(c *engine.Goal, site ir.SiteID, codes []*seqz.Code) engine.Coverage {
	program := q.Facts.Program
	where := place(program.Sites[site].Pos)
	if slices.ContainsFunc(codes, isExhausted) {
		c.Obstacle = fmt.Sprintf("the code on the way to %s has too many paths to unroll; try a smaller --unwind", where)
		return engine.Truncated
	}
	var cuts []*unroll.Step
	for _, code := range codes {
		cuts = append(cuts, code.Cuts...)
	}
	if len(cuts) == 0 {
		return engine.Covered
	}
	// What is not modelled is the likeliest cause, and a main loop, which does nothing new, the least.
	rank := func(cut *unroll.Step) int {
		switch loop := cut.Mark.Instr.Block.Loop; {
		case cut.Kind == unroll.Unsupported:
			return 0
		case loop == nil || !loop.Endless:
			return 1
		default:
			return 2
		}
	}
	cut := slices.MinFunc(cuts, func(a, b *unroll.Step) int { return rank(a) - rank(b) })
	if rank(cut) == 2 && c.Key.Kind != race.Unsupported && len(seqz.Spans(c.Candidate)) > 0 && codes[0].Frames != nil {
		return engine.Covered // the window began at the top of that loop, in any state
	}
	c.Obstacle = fmt.Sprintf("no execution gets to %s: %s", where, q.describe(cut))
	return engine.Blocked
}

func (s *Checker) describe(cut *unroll.Step) string {
	instr := cut.Mark.Instr
	site := s.Facts.Program.Sites[instr.Site]
	switch {
	case cut.Kind == unroll.Unsupported:
		return fmt.Sprintf("%s at %s is not modelled", site.Text, place(site.Pos))
	case instr.Op == ir.Call:
		return fmt.Sprintf("the recursion at %s goes deeper than %d; try a larger --unwind", place(site.Pos), s.Bounds.Unwind)
	case instr.Op.IsTerminator() && instr.Block.Loop != nil:
		return fmt.Sprintf("the loop at %s needs more than %d turns; try a larger --unwind", place(instr.Block.Loop.Pos), s.Bounds.Unwind)
	case instr.Op == ir.Spawn:
		return fmt.Sprintf("the task created at %s cannot be followed", place(site.Pos))
	default:
		return fmt.Sprintf("the size of the memory passed in %s is not known", instr.Block.Func.Name)
	}
}

func place(pos ir.Pos) string { return fmt.Sprintf("%s:%d", pos.File, pos.Line) }
