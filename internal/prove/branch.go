package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// narrowing is a register or a cell that holds less on one side of a branch.
type narrowing struct {
	at     *word
	before word
}

// branch takes each side that the condition allows, knowing what that side says of its operands.
func (e *explorer) branch(b *body, steps []step) {
	s := &steps[len(steps)-1]
	condition := e.operand(s, 0)
	for edge := 1; edge >= 0; edge-- {
		truth := uint64(1 - edge)
		if !e.mayBe(condition, truth) {
			continue
		}
		var undo []narrowing
		if condition != anything && e.mayBe(condition, 1-truth) {
			undo = e.narrow(steps, s.Args[0].Reg, e.sets[condition].Map(value.Exactly(1, truth).Meet), nil)
		}
		e.jump(b, s.Block, edge)
		for _, n := range slices.Backward(undo) {
			*n.at = n.before
		}
	}
}

// narrow sets a register, at the end of the steps of a run, to a part of what it holds, and
// carries that back to what it was computed from.
func (e *explorer) narrow(steps []step, reg ir.Reg, to value.Value, undo []narrowing) []narrowing {
	narrowed := e.name(to)
	if narrowed == anything || narrowed == e.regs[reg] {
		return undo
	}
	undo = append(undo, narrowing{&e.regs[reg], e.regs[reg]})
	e.regs[reg] = narrowed
	at := lastDefinition(steps, reg)
	if at < 0 {
		return undo
	}
	s, later := &steps[at], steps[at:]
	if s.Op == ir.Load {
		if cell := e.stillLoaded(later); cell != nil {
			undo = append(undo, narrowing{cell, *cell})
			*cell = narrowed
		}
		return undo
	}
	if !s.Op.IsPure() || s.Op == ir.Select || slices.ContainsFunc(s.Args, func(arg ir.Operand) bool {
		return arg.Reg != 0 && (lastDefinition(later, arg.Reg) >= 0 || e.regs[arg.Reg] == anything)
	}) {
		return undo
	}
	for i, arg := range s.Args {
		if arg.Reg != 0 {
			own, other := e.sets[e.operand(s, i)], e.sets[e.operand(s, len(s.Args)-1-i)]
			undo = e.narrow(steps, arg.Reg, value.Causing(s.Op, to.Bits(), own, other, i == 1), undo)
		}
	}
	return undo
}

func lastDefinition(steps []step, reg ir.Reg) int {
	i := len(steps) - 1
	for i >= 0 && steps[i].Dst != reg {
		i--
	}
	return i
}

// stillLoaded returns the cell that the first of some steps has read, if the others leave it as it is.
// No gap lies within a run.
func (e *explorer) stillLoaded(steps []step) *word {
	s := &steps[0]
	if s.loaded < 0 || s.width() != 8*s.Size {
		return nil
	}
	for i := range steps[1:] {
		if later := &steps[1+i]; later.Op != ir.Load && slices.Contains(later.cells, s.loaded) {
			return nil
		}
	}
	return &e.values[s.loaded]
}
