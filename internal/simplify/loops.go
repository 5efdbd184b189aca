package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Skipping rests on one fact. If a turn of a loop did nothing visible, the turns after it take the
// same path, and so do nothing visible either, until one of the comparisons on that path changes
// its outcome. So each turn works out how many turns that is, and ends by advancing the counters
// that far; a visible block makes the number zero. Where all is constant, folding then turns the
// few turns that are left into straight code.

const (
	skipDepth = 8 // levels of nested loops that are skipped
	guesses   = 4 // attempts to find the step of each register
)

func (f *function) skipLoops() {
	tried := map[*ir.Block]bool{}
	for range skipDepth {
		if !f.skipInnermost(tried) {
			return
		}
		f.reorder()
		f.refold()
	}
}

// skipInnermost tries each loop once, but leaves for the next round those around one that changed.
func (f *function) skipInnermost(tried map[*ir.Block]bool) (changed bool) {
	var shared *loopFacts
	waits := map[*ir.Loop]bool{}
	for _, head := range slices.Backward(f.Blocks) {
		if !head.IsHeader() || tried[head] || waits[head.Loop] {
			continue
		}
		tried[head] = true
		t := &turn{f: f, loop: head.Loop, blocks: f.Blocks[head.Index : head.Loop.Last+1]}
		if !t.findQuietPaths(isSilent) || !t.hasOneEntry() {
			continue
		}
		if shared == nil {
			shared = f.newLoopFacts()
		}
		t.live, t.facts = f.liveness(), shared.motions
		if s := (skip{turn: t, loopFacts: shared}); s.plan() && s.isWorthwhile() {
			s.rewrite()
			changed = true
			for outer := head.Loop.Parent; outer != nil; outer = outer.Parent {
				waits[outer] = true
			}
		}
	}
	return changed
}

func (t *turn) hasOneEntry() bool {
	outside := func(b *ir.Block) bool { return !t.loop.Contains(b) }
	return !slices.ContainsFunc(t.blocks[1:], func(b *ir.Block) bool { return slices.ContainsFunc(b.Preds, outside) })
}

// findQuietPaths marks the blocks on the cycles through the head that pass only allowed
// blocks, and reports whether there is such a cycle.
func (t *turn) findQuietPaths(allowed func(*ir.Block) bool) bool {
	flood := func(edges func(*ir.Block) []*ir.Block, open func(*ir.Block) bool) []bool {
		reached := make([]bool, len(t.blocks))
		for work := slices.Clone(edges(t.blocks[0])); len(work) > 0; {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; t.loop.Contains(b) && !reached[b.Index-t.loop.First] && open(b) {
				reached[b.Index-t.loop.First] = true
				work = append(work, edges(b)...)
			}
		}
		return reached
	}
	if !allowed(t.blocks[0]) {
		return false
	}
	t.quiet = flood(func(b *ir.Block) []*ir.Block { return b.Succs }, allowed)
	t.quiet = flood(func(b *ir.Block) []*ir.Block { return b.Preds }, t.isQuiet)
	return t.quiet[0]
}

// skip is the plan for one loop.
type skip struct {
	*turn
	*loopFacts
	start []motion // of the registers that are live at the head, as a turn begins
	// limited lists the instructions that need a limit.
	limited []*ir.Instr
}

// plan finds a motion for each register that one turn hands to the next, and stops skipping at any
// test that may go another way without a limit to say so.
func (s *skip) plan() bool {
	carried := s.live[s.loop.First]
	s.start = make([]motion, len(carried))
	for i, r := range carried {
		s.start[i] = motion{base: r, exact: true}
	}
	// This first look knows only that a register which no quiet block sets is steady.
	set := map[ir.Reg]bool{}
	for _, b := range s.blocks {
		for _, instr := range b.Instrs {
			set[instr.Dst] = set[instr.Dst] || s.isQuiet(b)
		}
	}
	for i, r := range carried {
		s.start[i].regular = !set[r]
	}
	s.analyse(s.start)
	for i, end := range s.atEnd {
		// What is neither a counter nor a sum is guessed to be steady.
		s.start[i].regular = end.base != carried[i] || end.exact
		if end.base == carried[i] {
			s.start[i].step = end.offset
		}
	}
	return s.settle() && s.findLimits()
}

// settle corrects the guesses until each register ends a turn with the motion that it began with.
func (s *skip) settle() bool {
	for range guesses {
		s.analyse(s.start)
		settled := true
		for i, end := range s.atEnd {
			switch start := &s.start[i]; {
			case !start.regular && end.base == start.base:
			case !end.regular:
				return false
			case !start.regular || end.step != start.step:
				start.regular, start.step, settled = true, end.step, false
			}
		}
		if settled {
			return true
		}
	}
	return false
}

// walk visits the instructions of a quiet block, each with the facts that hold ahead of it.
func (s *skip) walk(b *ir.Block, visit func(*ir.Instr)) {
	s.enter(b)
	for _, instr := range b.Instrs {
		if visit(instr); instr.Dst != 0 {
			s.facts[instr.Dst] = s.result(instr)
		}
	}
}

func (s *skip) findLimits() bool {
	erratic := map[*ir.Block]bool{}
	s.eachQuiet(func(b *ir.Block, instr *ir.Instr) {
		erratic[b] = instr.Op == ir.Branch && !s.of(instr.Args[0]).isSteady()
	})
	wasQuiet := slices.Clone(s.quiet)
	if !s.findQuietPaths(func(b *ir.Block) bool { return wasQuiet[b.Index-s.loop.First] && !erratic[b] }) {
		return false
	}
	s.eachQuiet(func(_ *ir.Block, instr *ir.Instr) {
		if s.needsLimit(instr) {
			s.limited = append(s.limited, instr)
		}
	})
	return len(s.limited) > 0
}

func (s *skip) eachQuiet(visit func(*ir.Block, *ir.Instr)) {
	for _, b := range s.blocks {
		if s.isQuiet(b) {
			s.walk(b, func(instr *ir.Instr) { visit(b, instr) })
		}
	}
}
