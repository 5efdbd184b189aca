package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// markMasks makes a mask change of each instruction that sets or clears one enable bit, as in EA = 0.
func (l *loader) markMasks() {
	if l.machine.Numbered {
		return
	}
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op != ir.SetBits || instr.Size != 1 || l.program.Sites[instr.Site].Action != ir.Writes || instr.Block.Func.Model {
			continue
		}
		for _, w := range l.deviceWrites(instr) {
			if gate, ok := l.gateAt(w.address, w.written); ok && gate.Mask == w.written && w.mayOpen(gate) != w.mayOpen(closed(gate)) {
				if l.program.Sites[instr.Site].Action = ir.Masks; w.mayOpen(gate) {
					l.program.Sites[instr.Site].Action = ir.Unmasks
				}
			}
		}
	}
}

// gateAt returns a gate of some handler among the given bits of a device byte.
func (l *loader) gateAt(address uint64, mask uint8) (ir.Bits, bool) {
	for _, h := range l.handlers {
		for _, gate := range h.gates {
			if gate.Address == address && gate.Mask&mask != 0 {
				return gate, true
			}
		}
	}
	return ir.Bits{}, false
}

// markSleeps puts a Sleep before each write that is certain to stop the processor.
func (l *loader) markSleeps() {
	sleep := l.machine.Sleep
	if sleep.Mask == 0 {
		return
	}
	for _, instr := range l.program.Instrs[1:] {
		for _, w := range l.deviceWrites(instr) {
			if w.address == sleep.Address && w.ones&^w.zeros&sleep.Mask != 0 {
				insertAt(instr, 0, l.beside(instr, ir.Sleep))
			}
		}
	}
}

// closeShadows keeps handlers out between an instruction that opens the flag and the next, if
// that sleeps or closes it again. It runs before any pass can remove what stands between the two.
func (l *loader) closeShadows() {
	if !l.machine.Shadow {
		return
	}
	for _, first := range l.program.Instrs[1:] {
		if first.Block.Func.Model || !l.changesFlag(l.soleEffect(first), ir.Unmasks) {
			continue
		}
		second := nextInstr(first)
		if effect := l.soleEffect(second); effect.Op == ir.Sleep || l.changesFlag(effect, ir.Masks) {
			insertAt(first, 0, l.beside(first, ir.AtomicBegin))
			insertAt(second, 1, l.beside(second, ir.AtomicEnd))
		}
	}
}

func (l *loader) changesFlag(instr *ir.Instr, action ir.Action) bool {
	return instr.Op == ir.SetBits && l.program.Sites[instr.Site].Action == action && instr.Args[0].Bits == l.machine.Flag.Address
}

// soleEffect looks through the call of a model that stands for one instruction of the machine.
func (l *loader) soleEffect(instr *ir.Instr) *ir.Instr {
	f := l.program.Callee(instr)
	if f == nil || !f.Model {
		return instr
	}
	if first := pastJumps(f.Blocks[0].Instrs[0]); !first.Op.IsTerminator() && nextInstr(first).Op == ir.Return {
		return first
	}
	return instr
}

func nextInstr(instr *ir.Instr) *ir.Instr {
	return pastJumps(instr.Block.Instrs[slices.Index(instr.Block.Instrs, instr)+1])
}

// pastJumps follows jumps to blocks that can be reached in no other way.
func pastJumps(instr *ir.Instr) *ir.Instr {
	for instr.Op == ir.Jump && len(instr.Block.Succs[0].Preds) == 1 {
		instr = instr.Block.Succs[0].Instrs[0]
	}
	return instr
}

// insertAt puts instructions before another, or after it if offset is 1.
func insertAt(other *ir.Instr, offset int, added ...*ir.Instr) {
	b := other.Block
	for _, instr := range added {
		instr.Block = b
	}
	b.Instrs = slices.Insert(b.Instrs, slices.Index(b.Instrs, other)+offset, added...)
}

// placeLinkedRegisters moves the volatile variables that nothing defines into the device, where
// hardware may change them. Each keeps the address that the front end has given it.
func (l *loader) placeLinkedRegisters() {
	if !l.target.LinkedRegisters {
		return
	}
	moved := map[ir.ObjectID]bool{}
	for _, s := range l.linked.Undefined() {
		if o := s.Object; o != nil && s.IsVolatile() && o.Shape.Kind <= ir.SignedInt {
			moved[o.ID] = true
			l.declare(target.Register{Address: o.Address, Size: int(o.Size), DeviceByte: ir.DeviceByte{Name: o.Name}})
		}
	}
	for _, instr := range l.program.Instrs[1:] {
		for i, arg := range instr.Args {
			if moved[arg.Origin] {
				instr.Args[i].Origin = ir.Device
			}
		}
	}
	for _, o := range l.program.Objects[ir.Device+1:] {
		for offset, pointee := range o.Pointers {
			if moved[pointee] {
				o.Pointers[offset] = ir.Device
			}
		}
	}
}
