package idiom

import "github.com/irqcheck/irqcheck/ir"

const allBits = ^uint64(0)

// bits returns those of the variable that a read looks at, or that a write changes.
func (a *access) bits() uint64 {
	instr := a.instrs[0]
	if instr.Before > 0 || instr.After > 0 || a.site.Output {
		return allBits
	}
	if a.writes() {
		return a.changedBits(instr)
	}
	var looked uint64
	for _, sink := range a.sinks() {
		if sink.Instr.Op != ir.Branch {
			return allBits
		}
		looked |= a.testedBits(sink.Instr, sink.Instr.Args[0])
	}
	if looked == 0 {
		return allBits
	}
	return looked
}

// testedBits knows "x & 4" and "(x & 6) == 2".
func (a *access) testedBits(use *ir.Instr, o ir.Operand) uint64 {
	def, operand, constant := a.withConstant(use, o)
	switch {
	case def == nil:
		return allBits
	case def.Op == ir.Eq || def.Op == ir.Ne:
		return a.testedBits(def, operand)
	case def.Op == ir.And && a.accessAt(a.sourceOf(def, operand)) == a:
		return constant
	default:
		return allBits
	}
}

// changedBits knows "x |= 4" and "x &= ~4".
func (a *access) changedBits(store *ir.Instr) uint64 {
	def, operand, constant := a.withConstant(store, store.Args[1])
	if def == nil || store.Op != ir.Store {
		return allBits
	}
	old := a.accessAt(a.sourceOf(def, operand))
	switch width := ir.Mask(8 * store.Size); {
	case old == nil || !old.overlaps(a):
		return allBits
	case def.Op == ir.Or:
		return constant & width
	case def.Op == ir.And:
		return ^constant & width
	default:
		return allBits
	}
}

// withConstant returns the operation on a constant that gives an operand, and its two operands.
func (r *Recogniser) withConstant(use *ir.Instr, o ir.Operand) (def *ir.Instr, other ir.Operand, constant uint64) {
	def = r.sourceOf(use, o)
	for i, arg := range def.Args {
		if def.Op.IsPure() && len(def.Args) == 2 && arg.Reg == 0 {
			return def, def.Args[1-i], arg.Bits
		}
	}
	return nil, ir.Operand{}, 0
}

// sourceOf looks back through copies and changes of width for the one instruction that gives an
// operand. If there is none, it returns an instruction that does nothing.
func (r *Recogniser) sourceOf(use *ir.Instr, o ir.Operand) *ir.Instr {
	for o.Reg != 0 {
		definitions, fromEntry := r.graph.Definitions(use, o.Reg)
		if len(definitions) != 1 || fromEntry || definitions[0].ID >= use.ID {
			break
		}
		if use = definitions[0]; use.Op != ir.Copy && use.Op != ir.ZExt && use.Op != ir.SExt && use.Op != ir.Trunc {
			return use
		}
		o = use.Args[0]
	}
	return &ir.Instr{Op: ir.Jump}
}

// testsOtherBits covers "if (events & A) ...; if (events & B) ..." against "events |= B".
func (s *suspect) testsOtherBits() bool {
	return s.a2.reads() && s.b1.bits() != allBits && s.a1.bits()&s.a2.bits() == 0
}

// isSameEnableBit covers "CONTROL |= TX_ENABLE" against a handler's "CONTROL &= ~TX_ENABLE".
func (s *suspect) isSameEnableBit() bool {
	return s.a2.isOfDevice() && s.a2.writes() && s.writesBackStale() && s.a2.bits() != allBits && s.b1.bits()&^s.a2.bits() == 0
}
