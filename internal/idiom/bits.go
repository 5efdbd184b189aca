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
		changed, width := a.changedBits(instr, instr.Args[1]), ir.Mask(8*instr.Size)
		if instr.Op != ir.Store || changed&width == width {
			return allBits
		}
		return changed & width
	}
	var looked uint64
	for _, sink := range a.sinks() {
		if sink.Instr.Op != ir.Branch {
			return allBits
		}
		looked |= a.neededBits(sink.Instr, sink.Instr.Args[0], 1)
	}
	if looked == 0 {
		return allBits
	}
	return looked
}

// neededBits returns the bits of the read that decide some wanted bits of an operand, as in
// "x & 4", "(x & 6) == 2" or the test of a bit-field.
func (a *access) neededBits(use *ir.Instr, o ir.Operand, wanted uint64) uint64 {
	def := a.onlyDefinition(use, o)
	if wanted &= ir.Mask(int(o.Width)); def == nil {
		return allBits
	} else if a.accessAt(def) == a {
		return wanted
	}
	operand, constant, ok := unary(def)
	switch {
	case !ok:
		return allBits
	case def.Op == ir.And:
		wanted &= constant
	case def.Op == ir.LShr || def.Op == ir.AShr && wanted<<constant&ir.Mask(int(o.Width))>>constant == wanted:
		wanted <<= constant
	case def.Op == ir.Shl:
		wanted >>= constant
	case !keepsBits(def) || wanted > ir.Mask(int(operand.Width)) && def.Op == ir.SExt:
		wanted = allBits
	}
	return a.neededBits(def, operand, wanted)
}

// changedBits returns the bits in which an operand may differ from the variable's old value, as in
// "x |= 4", "x &= ~4" or the store of a constant to a bit-field.
func (a *access) changedBits(use *ir.Instr, o ir.Operand) uint64 {
	def := a.onlyDefinition(use, o)
	if def == nil {
		return allBits
	} else if old := a.accessAt(def); old != nil && old.overlaps(a) {
		return ^ir.Mask(int(o.Width))
	}
	switch operand, constant, ok := unary(def); {
	case ok && def.Op == ir.And:
		return a.changedBits(def, operand) | ^constant
	case ok && def.Op == ir.Or:
		return a.changedBits(def, operand) | constant
	case ok && keepsBits(def):
		return a.changedBits(def, operand)
	default:
		return allBits
	}
}

func keepsBits(instr *ir.Instr) bool {
	return instr.Op == ir.Copy || instr.Op == ir.ZExt || instr.Op == ir.SExt || instr.Op == ir.Trunc
}

// unary returns the operands of an operation on one value and perhaps a constant.
func unary(instr *ir.Instr) (operand ir.Operand, constant uint64, ok bool) {
	switch args := instr.Args; {
	case !instr.Op.IsPure() || len(args) > 2:
		return operand, 0, false
	case len(args) == 1:
		return args[0], 0, true
	case args[0].Reg == 0 && (instr.Op == ir.And || instr.Op == ir.Or):
		return args[1], args[0].Bits, true
	default:
		return args[0], args[1].Bits, args[1].Reg == 0
	}
}

// onlyDefinition returns the one earlier instruction that gives an operand, or nil.
func (r *Recogniser) onlyDefinition(use *ir.Instr, o ir.Operand) *ir.Instr {
	if o.Reg == 0 {
		return nil
	}
	definitions, fromEntry := r.graph.Definitions(use, o.Reg)
	if len(definitions) != 1 || fromEntry || definitions[0].ID >= use.ID {
		return nil
	}
	return definitions[0]
}

// testsOtherBits covers "if (events & A) ...; if (events & B) ..." against "events |= B".
func (s *suspect) testsOtherBits() bool {
	return s.a2.reads() && s.b1.bits() != allBits && s.a1.bits()&s.a2.bits() == 0
}

// isSameEnableBit covers "CONTROL |= TX_ENABLE" against a handler's "CONTROL &= ~TX_ENABLE".
func (s *suspect) isSameEnableBit() bool {
	return s.a2.isOfDevice() && s.a2.writes() && s.writesBackStale() && s.a2.bits() != allBits && s.b1.bits()&^s.a2.bits() == 0
}
