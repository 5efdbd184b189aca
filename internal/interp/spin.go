package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// spinCheck recognises that private code will never come to a step: its loop holds none and
// has no exit, or a turn of pure instructions changes nothing. It looks ever more rarely,
// so that loops that do work are not slowed down.
type spinCheck struct {
	laps  int
	block *ir.Block
	saved []value // the registers one lap ago, or nil
}

// repeats is called at each jump back to the head of a loop.
func (s *spinCheck) repeats(head *ir.Block, registers []value) bool {
	if s.saved != nil && s.block == head && slices.Equal(s.saved, registers) {
		return true
	}
	s.laps++
	if s.saved = nil; s.laps < 4 || s.laps&(s.laps-1) != 0 {
		return false
	}
	s.block, s.saved = head, slices.Clone(registers)
	for loop := head.Loop; loop != nil; loop = loop.Parent {
		if isSilent(head.Func, loop) {
			return true
		}
	}
	return false
}

func isSilent(f *ir.Function, loop *ir.Loop) bool {
	for _, b := range f.Blocks[loop.First : loop.Last+1] {
		if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !loop.Contains(succ) }) {
			return false
		}
		for _, instr := range b.Instrs {
			if !instr.Op.IsPure() && !instr.Op.IsTerminator() && instr.Op != ir.Input {
				return false
			}
		}
	}
	return true
}
