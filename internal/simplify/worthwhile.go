package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Skipping is always exact, but not always a gain. The search runs a loop with a known trip count
// to its end; if an input decides how far each skip goes, it can follow only a few turns.
const (
	shortLoop = 256     // turns that are better followed one by one than skipped by an input
	longLoop  = 1 << 16 // turns that could not be followed one by one anyway
)

// loopFacts is what the loops of one function share.
type loopFacts struct {
	motions []motion // scratch, by register
	open    []bool   // by register: it may depend on an input, a load or an argument
	reach   []uint64 // by register: the size of the largest constant that it is set to
}

func (f *function) newLoopFacts() *loopFacts {
	facts := &loopFacts{motions: make([]motion, len(f.Regs)+1), reach: make([]uint64, len(f.Regs)+1)}
	facts.open = f.spread(func(instr *ir.Instr, mark func(ir.Reg), imply func(from, to ir.Reg)) {
		if !instr.Op.IsPure() {
			mark(instr.Dst)
			return
		}
		for _, arg := range instr.Args {
			if imply(arg.Reg, instr.Dst); slices.Contains(f.Params, arg.Reg) {
				mark(arg.Reg)
			}
		}
		if instr.Op == ir.Copy {
			facts.reach[instr.Dst] = max(facts.reach[instr.Dst], sizeOf(instr.Args[0]))
		}
	})
	return facts
}

// sizeOf returns the magnitude of a plain constant, and zero for anything else.
func sizeOf(o ir.Operand) uint64 {
	if o.Origin != 0 {
		return 0
	}
	return magnitude(ir.Signed(o.Bits, int(o.Width)))
}

func (s *skip) isWorthwhile() bool {
	if !slices.Contains(s.quiet, false) || all(s.blocks, s.isSettled) {
		return true
	}
	var length uint64 // an estimate
	for _, instr := range s.limited {
		for _, arg := range instr.Args {
			length = max(length, sizeOf(arg), s.reach[arg.Reg])
		}
	}
	return length >= longLoop || length > shortLoop && s.isSeldomVisible()
}

// isSettled reports whether no input decides, in b, between a silent turn and a visible one.
func (s *skip) isSettled(b *ir.Block) bool {
	return !s.isQuiet(b) || len(b.Succs) < 2 || !all(b.Succs, s.loop.Contains) || !s.open[b.Terminator().Args[0].Reg]
}

// isSeldomVisible reports whether every way to a visible block needs a counter to equal something.
func (s *skip) isSeldomVisible() bool {
	seen := map[*ir.Block]bool{s.blocks[0]: true}
	for work := []*ir.Block{s.blocks[0]}; len(work) > 0; work = work[1:] {
		if !s.isQuiet(work[0]) {
			return false
		}
		for _, next := range s.usualSuccessors(work[0]) {
			if s.loop.Contains(next) && !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
	}
	return true
}

func (s *skip) usualSuccessors(b *ir.Block) []*ir.Block {
	if len(b.Succs) < 2 {
		return b.Succs
	}
	switch test := lastDefinition(b, b.Terminator().Args[0].Reg); {
	case !slices.Contains(s.limited, test) || !isEquality(test.Op):
		return b.Succs
	case test.Op == ir.Ne:
		return b.Succs[:1]
	default:
		return b.Succs[1:]
	}
}
