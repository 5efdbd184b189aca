package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// A function that saves a control byte and writes it back leaves it as it was, whatever that was. Its values
// alone would say less: that each caller finds there afterwards what any caller had.

// planRestores pairs each write of a control byte with the load that its data can only come from.
func (l *layout) planRestores(p *ir.Program, f *ir.Function) {
	var setters map[ir.Reg]*ir.Instr // nil for a register that is set twice
	for _, store := range l.steps {
		if store.Op != ir.Store && store.Op != ir.SetBits || store.Size != 1 || store.Args[0].Origin != ir.Device || store.Args[len(store.Args)-1].Reg == 0 {
			continue
		}
		if at := store.Args[0].Bits; p.Controller.Bytes[at].Control == 0 || !p.Controller.IsStored(at) {
			continue
		}
		if setters == nil {
			setters, l.restores = onlySetters(f, l.segments[0].live), map[*ir.Instr]*ir.Instr{}
		}
		from := setters[store.Args[len(store.Args)-1].Reg]
		for hops := 0; from != nil && hops < 8 && slices.Contains([]ir.Op{ir.Copy, ir.ZExt, ir.Trunc}, from.Op) && f.Regs[from.Dst].Width >= 8; hops++ {
			from = setters[from.Args[0].Reg]
		}
		if from != nil && from.Op == ir.Load && from.Size == 1 && from.Args[0] == store.Args[0] {
			l.restores[store], l.restores[from] = from, from
		}
	}
}

// onlySetters returns the one instruction that sets each register, for those that are never read before it.
func onlySetters(f *ir.Function, liveAtEntry []ir.Reg) map[ir.Reg]*ir.Instr {
	setters := map[ir.Reg]*ir.Instr{0: nil}
	for _, reg := range liveAtEntry {
		setters[reg] = nil
	}
	for instr := range f.Instructions() {
		if _, known := setters[instr.Dst]; known {
			setters[instr.Dst] = nil
		} else {
			setters[instr.Dst] = instr
		}
	}
	return setters
}

// noteSave lets the stores run again that restore what a load reads, before its step takes on a new effect.
func (r *run) noteSave(load *ir.Instr, s *step) {
	if s.reached && s.effect != r.machine.effect && r.in.layout.restores[load] == load {
		r.wake(&r.in.restorers)
	}
}

// restore makes the effect on the bits that a store writes back what it was when they were read.
func (r *run) restore(store *ir.Instr, s *step) {
	load := r.in.layout.restores[store]
	if load == nil || !r.in.stepOf(load).reached {
		return
	}
	r.in.restorers.add(r.place)
	address := store.Args[0].Bits
	i, bits := r.hardware.index[address], r.hardware.Bytes[address].Control&uint8(s.mask.ones)
	now, then := r.machine.effect.at(i), r.in.stepOf(load).effect.at(i)
	r.machine.effect = r.machine.effect.with(i, outcomes{
		now.kept&^bits | then.kept&bits, now.zero&^bits | then.zero&bits, now.one&^bits | then.one&bits,
	})
}
