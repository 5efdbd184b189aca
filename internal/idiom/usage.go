package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// isOnlyTested reports whether the value is used, and only to choose a branch.
func (a *access) isOnlyTested() bool {
	return each(a.sinks(), func(s depend.Sink) bool { return s.Instr.Op == ir.Branch })
}

// isTestedFirst reports whether the value is tested on its own, and used only under such a test.
func (a *access) isTestedFirst() bool {
	isOwnTest := func(test *ir.Instr) bool {
		return test.Op == ir.Branch && slices.Equal(a.readsTestedBy(test), []*access{a})
	}
	return each(a.sinks(), func(s depend.Sink) bool {
		return isOwnTest(s.Instr) || slices.ContainsFunc(a.graph.Guards(s.Instr), isOwnTest)
	})
}

// constant returns the value that a write stores, if it is always the same.
func (a *access) constant() (value uint64, ok bool) {
	if a.reads() {
		return 0, false
	}
	var seen, bits uint64
	for _, instr := range a.instrs {
		stored, shift := instr.Args[len(instr.Args)-1], a.program.BitOffset(instr.Before, instr.After)
		piece := ir.Mask(8*instr.Size) << shift
		if stored.Reg != 0 || (bits^stored.Bits<<shift)&seen&piece != 0 {
			return 0, false
		}
		seen, bits = seen|piece, bits|stored.Bits<<shift
	}
	return bits, true
}

func (a *access) isConstant() bool {
	_, ok := a.constant()
	return ok
}

// isOfFlag reports whether the variable is written, and only ever with constants.
func (a *access) isOfFlag() bool { return !a.isOfDevice() && each(a.writers(), (*access).isConstant) }

// isOfSwitch reports whether it is a flag that is written with two values at most.
func (a *access) isOfSwitch() bool {
	values := map[uint64]bool{}
	for _, w := range a.writers() {
		value, _ := w.constant()
		values[value] = true
	}
	return a.isOfFlag() && len(values) <= 2
}

// isUpdate reports whether a write stores something worked out from the variable's own value.
func (a *access) isUpdate() bool { return a.writes() && slices.ContainsFunc(a.inputs(), a.overlaps) }

// followsCount reports whether a read comes after an increment or a decrement of its variable in the same block.
func (a *access) followsCount() bool {
	return slices.ContainsFunc(a.writers(), func(w *access) bool {
		return w.instrs[0].Block == a.instrs[0].Block && w.instrs[0].ID < a.instrs[0].ID && (w.operation() == ir.Add || w.operation() == ir.Sub)
	})
}

// isReplacement reports whether it is a write of the whole variable that owes nothing to the old value.
func (a *access) isReplacement() bool {
	return a.writes() && !a.isUpdate() && a.instrs[0].Op == ir.Store
}

// operation returns Add, Sub, Or, And or the like if that is the last step of an update, or zero.
func (a *access) operation() ir.Op {
	step := a.lastStep()
	switch {
	case step == nil:
		return 0
	case step.Op == ir.Add && step.Args[1].Reg == 0 && ir.Signed(step.Args[1].Bits, int(step.Args[1].Width)) < 0:
		return ir.Sub
	default:
		return step.Op
	}
}

// lastStep returns the last instruction with two operands that goes into an update, or nil.
func (a *access) lastStep() *ir.Instr {
	if !a.isUpdate() {
		return nil
	}
	store := a.instrs[0]
	for use, value := store, store.Args[1]; value.Reg != 0; value = use.Args[0] {
		definitions, _ := a.graph.Definitions(use, value.Reg)
		if len(definitions) != 1 || definitions[0].ID >= use.ID || !definitions[0].Op.IsPure() {
			break
		}
		if use = definitions[0]; len(use.Args) > 1 && (use.Op != ir.LShr || store.After == 0) {
			return use
		}
	}
	return nil
}

// change is what a write always does: Store a constant, set some bits by Or, or clear some by And. Otherwise it is zero.
type change struct {
	op   ir.Op
	bits uint64
}

func (a *access) change() change {
	store, step := a.instrs[0], a.lastStep()
	whole := ir.Mask(8 * min(8, store.Before+store.Size+store.After))
	value, isConstant := a.constant()
	switch {
	case isConstant && store.Op == ir.Store:
		return change{ir.Store, value}
	case isConstant && store.Args[1].Reg == 0 && value&store.Args[1].Bits != 0:
		return change{ir.Or, store.Args[1].Bits}
	case isConstant && store.Args[1].Reg == 0:
		return change{ir.And, store.Args[1].Bits}
	case step == nil || step.Args[1].Reg != 0:
		return change{}
	case step.Op == ir.Or:
		return change{ir.Or, step.Args[1].Bits & whole}
	case step.Op == ir.And:
		return change{ir.And, ^step.Args[1].Bits & whole}
	default:
		return change{}
	}
}
