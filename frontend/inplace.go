package frontend

import (
	"math/bits"
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// The qualifiers that say in which memory of an 8051 a variable lies. One that has neither lies
// where the memory model puts it.
const (
	direct ctype.Qualifiers = 1 << (6 + iota)
	indirect
)

// updatesInPlace reports whether the target has instructions that change a place where it lies.
func (l *lowerer) updatesInPlace(place value) bool {
	can := l.target.InPlace
	switch {
	case place.class != inMemory || place.op.Reg != 0 || place.isAtomic() || !place.typ.IsInteger():
		return false
	case place.field != nil && (!can.Folds || place.field.Unit != 1), place.field == nil && place.typ.Size() != 1:
		return false
	case place.op.Origin == ir.Device:
		return can.From <= place.op.Bits && place.op.Bits < can.To
	}
	s := l.symbolAt(place.op)
	return s != nil && s.typ.IsInteger() && (place.typ.Has(direct) || can.Variables && !place.typ.Has(indirect))
}

// statement marks where the code of an assignment starts.
type statement struct {
	block *ir.Block
	from  int
}

func (l *lowerer) here() statement { return statement{l.block, len(l.block.Instrs)} }

// fuse makes one instruction of the update of a byte that has just been lowered, if the compiler would.
// It goes by what the update does to each value, and counts says that it is ++ or --.
func (l *lowerer) fuse(place value, start statement, counts bool) {
	if l.block != start.block || l.block == l.limbo || !l.updatesInPlace(place) {
		return
	}
	can, code := l.target.InPlace, l.block.Instrs[start.from:]
	after, ok := l.tabulate(place, code)
	operators := 0
	for _, instr := range code {
		if instr.Op >= ir.Add && instr.Op <= ir.AShr {
			operators++
		}
	}
	if !ok || operators > 1 && !can.Folds && place.bit == 0 {
		return
	}
	is := func(f func(old uint8) uint8) bool {
		for old, got := range after {
			if got != f(uint8(old)) {
				return false
			}
		}
		return true
	}
	allowed := func(changed uint8) bool { return changed != 0 && (!can.OneBit || bits.OnesCount8(changed) == 1) }
	ones, zeros := after[0], ^after[0xFF]
	switch {
	case allowed(ones) && is(func(old uint8) uint8 { return old | ones }):
		l.block.Instrs = l.block.Instrs[:start.from]
		l.setBits(place, ir.Writes, ir.Const(8, uint64(ones)), ir.Const(8, uint64(ones)))
	case allowed(zeros) && is(func(old uint8) uint8 { return old &^ zeros }):
		l.block.Instrs = l.block.Instrs[:start.from]
		l.setBits(place, ir.Writes, ir.Const(8, uint64(zeros)), ir.Const(8, uint64(^zeros)))
	case can.Toggles && allowed(ones) && is(func(old uint8) uint8 { return old ^ ones }),
		can.Counts && counts && !place.typ.Has(ctype.Volatile):
		code = slices.Clone(code)
		l.block.Instrs = l.block.Instrs[:start.from]
		l.atomically(place.node, func() { l.block.Instrs = append(l.block.Instrs, code...) })
	}
}

// tabulate runs code that reads a byte once, computes with constants and writes the byte, for each value.
func (l *lowerer) tabulate(place value, code []*ir.Instr) (after [256]uint8, ok bool) {
	if len(code) < 2 || !code[len(code)-1].Op.IsAccess() || code[len(code)-1].Args[0] != place.op {
		return after, false
	}
	write, regs := code[len(code)-1], map[ir.Reg]uint64{}
	ok = true
	get := func(o ir.Operand) uint64 {
		known, set := regs[o.Reg]
		ok = ok && (set || isNumber(o))
		return known | o.Bits
	}
	for old := uint64(0); old < 256 && ok; old++ {
		reads := 0
		for _, instr := range code[:len(code)-1] {
			switch {
			case instr.Op == ir.Load && instr.Args[0] == place.op:
				regs[instr.Dst], reads = old, reads+1
			case instr.Op == ir.Load && l.target.InPlace.Folds && l.constantImage(instr.Args[0]) != nil && l.symbolAt(instr.Args[0]).unit == l.unit:
				regs[instr.Dst] = getInteger(l.constantImage(instr.Args[0]).read(int64(instr.Args[0].Bits), int64(instr.Size)), l.program.BigEndian)
			case instr.Op.IsPure() && len(instr.Args) <= 2 && l.regs[instr.Dst].Name == "":
				regs[instr.Dst] = ir.Eval(instr.Op, int(instr.Args[0].Width), l.regs[instr.Dst].Width, get(instr.Args[0]), get(instr.Args[len(instr.Args)-1]))
			default:
				return after, false
			}
		}
		mask := uint64(0xFF)
		if write.Op == ir.SetBits {
			mask = get(write.Args[1])
		}
		after[old], ok = uint8(old&^mask|get(write.Args[len(write.Args)-1])&mask), ok && reads == 1
	}
	return after, ok
}

// updateWith lowers place |= operand, &= or ^= as one instruction, if the operand is a byte that is not constant.
func (l *lowerer) updateWith(place value, operator *cc.Token, op rune, operand value, start statement) bool {
	can := l.target.InPlace
	if can.OneBit || place.bit != 0 || place.typ.Kind != ctype.Int || operand.op.Reg == 0 || !operand.typ.IsInteger() ||
		!l.updatesInPlace(place) || !l.isMadeOfBytes(operand, start) {
		return false
	}
	bits := l.resize(operand.op, 8, false)
	switch {
	case op == '|':
		l.setBits(place, ir.Writes, bits, bits)
	case op == '&':
		l.setBits(place, ir.Writes, l.complement(bits), bits)
	case op == '^' && can.Toggles:
		l.atomically(place.node, func() { l.store(place, l.binary(op, l.readToUpdate(place), operand, operator)) })
	default:
		return false
	}
	return true
}

// isMadeOfBytes reports whether an operand is a byte, or has been computed from single bytes and constants
// alone. With anything wider, SDCC reads the place into a register.
func (l *lowerer) isMadeOfBytes(operand value, start statement) bool {
	if operand.typ.Size() == 1 {
		return true
	}
	isWide := func(o ir.Operand) bool { return o.Width > 8 && l.regs[o.Reg].Name != "" }
	return l.block == start.block && !isWide(operand.op) && !slices.ContainsFunc(l.block.Instrs[start.from:], func(instr *ir.Instr) bool {
		return slices.ContainsFunc(instr.Args, isWide) || !instr.Op.IsPure() && (l.regs[instr.Dst].Width > 8 || instr.After > 0)
	})
}

// UnplacedBytes returns the size of the variables for which the memory model chooses a memory.
func (p *Linked) UnplacedBytes() (total int64) {
	for _, s := range p.named {
		if s.Defined && !s.Function && !s.Model && s.fixed == nil && !s.readOnly() && !s.typ.Has(direct|indirect) && s.typ.Kind != ctype.Bool {
			total += s.typ.Size()
		}
	}
	return total
}
