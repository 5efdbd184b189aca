package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// blame notes which bound in codes may have kept every execution from a site, and returns what
// the search is then worth. With none to blame, the site is just not reached within the bounds.
func (q *inquiry) blame(c *suspect, site ir.SiteID, codes []*seqz.Code) coverage {
	program := q.facts.Program
	where := place(program.Sites[site].Pos)
	if slices.ContainsFunc(codes, isExhausted) {
		c.obstacle = fmt.Sprintf("the code on the way to %s has too many paths to unroll; try a smaller --unwind", where)
		return truncated
	}
	var cuts []*unroll.Step
	for _, code := range codes {
		cuts = append(cuts, code.Cuts...)
	}
	if len(cuts) == 0 {
		return covered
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
		return covered // the window began at the top of that loop, in any state
	}
	c.obstacle = fmt.Sprintf("no execution gets to %s: %s", where, q.describe(cut))
	return blocked
}

func (s *searcher) describe(cut *unroll.Step) string {
	instr := cut.Mark.Instr
	site := s.facts.Program.Sites[instr.Site]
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

// conclude turns what is known of a candidate into its verdict.
func (s *searcher) conclude(ctx context.Context, c *suspect) Outcome {
	site := s.facts.Program.Sites[c.Key.Sites[0]]
	switch {
	case c.Key.Kind == race.Unsupported && c.Verdict != result.Refuted && c.fromReset != covered:
		return Outcome{Verdict: result.Unknown, Reason: site.Text + " is not modelled, so what follows it is not checked from reset"}
	case c.Incomplete != "" && c.Verdict != result.Confirmed:
		return Outcome{Verdict: result.Unknown, Reason: c.Incomplete}
	case c.Verdict != "":
	case c.fault != "":
		c.settle(result.Unknown, "internal error in "+c.fault)
	case c.Key.Kind == race.DataRace && s.hasRelaxedAtomics():
		c.settle(result.Unknown, "it does not happen under sequential consistency, but the program has relaxed atomics, which are not modelled")
	case c.inWindows == covered && c.fromReset != covered:
		c.settle(result.Bounded, fmt.Sprintf("from any state that the program allows, no execution within %d more arrivals and %d turns of a loop",
			min(windowArrivals, s.Bounds.Arrivals), s.Bounds.Unwind))
	case c.inWindows == covered || c.fromReset == covered && !c.unstable && !c.needsWindow():
		c.settle(result.Bounded, s.withinBounds())
	case ctx.Err() != nil && (c.fromReset <= unfinished || c.needsWindow()):
		c.settle(result.Unknown, fmt.Sprintf("not decided: %v", context.Cause(ctx)))
	case c.fromReset == covered:
		c.settle(result.Bounded, s.withinBounds())
	case c.obstacle != "" && (!s.sprawling || c.fromReset == blocked):
		c.settle(result.Unknown, c.obstacle)
	case c.inWindows == truncated || s.sprawling:
		c.settle(result.Unknown, "there are too many paths to and from "+place(site.Pos)+"; try verify with all its places, or a larger --timeout")
	default:
		c.settle(result.Unknown, "the formula for "+place(site.Pos)+" is too large; try smaller bounds, or --solver")
	}
	return c.Outcome
}

func (s *searcher) withinBounds() string {
	b := s.Bounds
	text := fmt.Sprintf("no execution within %d arrivals, nesting %d and %d turns of a loop", b.Arrivals, b.Nesting, b.Unwind)
	if s.facts.Program.Scheduler.Policy != ir.NoTasks {
		text += fmt.Sprintf(", with %d task switches", b.Switches)
	}
	return text
}

func (s *searcher) hasRelaxedAtomics() bool {
	return slices.ContainsFunc(s.facts.Program.Sites, func(site ir.Site) bool { return site.Relaxed })
}
