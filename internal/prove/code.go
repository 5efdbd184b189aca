package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// body is a function without the instructions that a slice can do without.
type body struct {
	*outline
	needed []bool   // by register
	blocks [][]step // by index, filled in when first entered
	quotas map[ir.Reg]*quota
}

// step is an instruction that is kept.
type step struct {
	*ir.Instr
	role      role
	constants [3]word // of the first operands
	cells     []int   // of the slice, which it may touch
	controls  []int   // likewise
	needed    []bool  // of its body
	loaded    int     // the cell that a Load has just read, or -1
	place     int32   // its number among the places, once a state has stopped there
	// seen has the values that a read has given, by the stage of the monitor.
	seen  [stages]quota
	noted bool
}

// place is where an activation can stand: just before a step.
type place struct {
	body  *body
	steps []step // the rest of the block
	live  []ir.Reg
	// entries counts the sets of registers with which a block has been entered.
	entries int
}

func (e *explorer) bodyOf(f *ir.Function) *body {
	if b := e.bodies[f]; b != nil {
		return b
	}
	b := &body{outline: e.outline(f), needed: make([]bool, len(f.Regs)), blocks: make([][]step, len(f.Blocks)), quotas: map[ir.Reg]*quota{}}
	for instr := range f.Instructions() {
		for _, arg := range e.inputsOf(instr, b) {
			b.need(arg.Reg)
		}
	}
	if len(e.regs) < len(f.Regs) {
		e.regs = append(e.regs, make([]word, len(f.Regs)-len(e.regs))...)
	}
	e.bodies[f], e.work = b, e.work+sizeOfFunction(f)/instructionsPerState
	return b
}

// inputsOf returns the operands that matter, whether or not the result does.
func (e *explorer) inputsOf(instr *ir.Instr, b *body) []ir.Operand {
	switch {
	case instr.Op.IsPure():
		return nil
	case instr.Op == ir.Branch && b.feasible[instr.Block.Index] != [2]bool{true, true}:
		return nil
	case instr.Op == ir.Branch || instr.Op == ir.Return || instr.Op == ir.Assume:
		return instr.Args
	case e.roleOf(instr) == ignored:
		return nil
	case instr.Op.IsAccess() && len(e.cellsOf(instr))+len(e.controlsOf(instr)) == 0:
		return instr.Args[:1]
	}
	return instr.Args
}

func (b *body) need(reg ir.Reg) {
	if reg == 0 || b.needed[reg] {
		return
	}
	b.needed[reg] = true
	for _, instr := range b.definitions[reg] {
		if instr.Op.IsPure() {
			for _, arg := range instr.Args {
				b.need(arg.Reg)
			}
		}
	}
}

func (e *explorer) cellsOf(instr *ir.Instr) (found []int) {
	for i, at := range e.cells {
		if slices.ContainsFunc(e.Targets(instr), at.Overlaps) {
			found = append(found, i)
		}
	}
	return found
}

func (e *explorer) controlsOf(instr *ir.Instr) (found []int) {
	targets := e.Targets(instr)
	if instr.Op != ir.Unsupported && (len(targets) == 0 || targets[0].Object != ir.Device) {
		return nil
	}
	for i, bits := range e.controls {
		if instr.Op == ir.Unsupported || slices.ContainsFunc(e.aliases[bits.address], func(alias uint64) bool {
			return slices.ContainsFunc(targets, deviceByte(alias).Overlaps)
		}) {
			found = append(found, i)
		}
	}
	return found
}

func (e *explorer) stepsOf(b *body, block *ir.Block) []step {
	if steps := b.blocks[block.Index]; steps != nil {
		return steps
	}
	var steps []step
	for _, instr := range block.Instrs {
		s := step{Instr: instr, needed: b.needed, loaded: -1}
		if !instr.Op.IsPure() && instr.Op != ir.Branch {
			s.role = e.roleOf(instr)
		}
		if s.role == ignored && !b.needed[instr.Dst] && !structural(instr.Op) {
			continue
		}
		if s.role != ignored || instr.Op == ir.Load {
			s.cells, s.controls = e.cellsOf(instr), e.controlsOf(instr)
		}
		if len(s.controls) > 0 {
			s.role = max(s.role, observes)
		}
		for i, arg := range instr.Args[:min(len(instr.Args), len(s.constants))] {
			if arg.Reg == 0 {
				s.constants[i] = e.name(e.constant(arg))
			}
		}
		steps = append(steps, s)
	}
	b.blocks[block.Index] = steps
	return steps
}

func structural(op ir.Op) bool {
	return op.IsTerminator() || op == ir.Assume || op == ir.AtomicBegin || op == ir.AtomicEnd || op == ir.Wait
}

// placeAt returns the number of the place before the first of some steps.
func (e *explorer) placeAt(b *body, steps []step) int32 {
	if s := &steps[0]; s.place == 0 {
		s.place = int32(len(e.places))
		e.places = append(e.places, &place{body: b, steps: steps, live: b.liveAt(steps)})
	}
	return steps[0].place
}

// liveAt returns the needed registers that may be read, from the first of some steps on, before they are set.
func (b *body) liveAt(steps []step) (live []ir.Reg) {
	add := func(reg ir.Reg) {
		if b.needed[reg] && !slices.Contains(live, reg) {
			live = append(live, reg)
		}
	}
	for _, next := range steps[0].Block.Succs {
		for _, reg := range b.live[next.Index] {
			add(reg)
		}
	}
	for i := len(steps) - 1; i >= 0; i-- {
		if at := slices.Index(live, steps[i].Dst); at >= 0 {
			live = slices.Delete(live, at, at+1)
		}
		for _, arg := range steps[i].Args {
			add(arg.Reg)
		}
	}
	return live
}
