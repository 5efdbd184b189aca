package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// isOnlyTested reports whether the value is used, and only to choose a branch.
func (a *access) isOnlyTested() bool {
	return !a.site.Output && each(a.sinks(), func(s depend.Sink) bool { return s.Instr.Op == ir.Branch })
}

// isIndex reports whether the value goes into an address.
func (a *access) isIndex() bool {
	return a.reads() && slices.ContainsFunc(a.sinks(), func(s depend.Sink) bool { return s.Instr.Op.IsAccess() && s.Operand == 0 })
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

// operation returns Add, Sub, Or, And or the like if that is the last step of an update, or zero.
func (a *access) operation() ir.Op {
	if !a.isUpdate() {
		return 0
	}
	store := a.instrs[0]
	for use, value := store, store.Args[1]; value.Reg != 0; value = use.Args[0] {
		definitions, _ := a.graph.Definitions(use, value.Reg)
		if len(definitions) != 1 || definitions[0].ID >= use.ID || !definitions[0].Op.IsPure() {
			break
		}
		switch use = definitions[0]; {
		case use.Op == ir.Add && use.Args[1].Reg == 0 && ir.Signed(use.Args[1].Bits, int(use.Args[1].Width)) < 0:
			return ir.Sub
		case len(use.Args) > 1 && (use.Op != ir.LShr || store.After == 0):
			return use.Op
		}
	}
	return 0
}
