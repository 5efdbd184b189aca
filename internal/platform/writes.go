package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// gateWrites has what the instructions of a program may do to the bytes of the controller.
type gateWrites struct {
	at map[uint64][]writer
	// anywhere has those that unmask something at an address that is not known.
	anywhere []*ir.Instr
}

type writer struct {
	deviceWrite
	instr *ir.Instr
}

func (l *loader) gateWrites() gateWrites {
	all, c := gateWrites{at: map[uint64][]writer{}}, &l.program.Controller
	for _, instr := range l.program.Instrs[1:] {
		if l.program.Sites[instr.Site].Action == ir.Unmasks && instr.Args[0].Reg != 0 {
			all.anywhere = append(all.anywhere, instr)
		}
		for _, w := range slices.Concat(l.deviceWrites(instr), l.indexedWrites(instr)) {
			rules := c.RulesAt(w.address)
			if len(rules) == 0 && c.Bytes[w.address].Control != 0 {
				all.at[w.address] = append(all.at[w.address], writer{w, instr})
			}
			for _, rule := range rules {
				all.at[rule.Target] = append(all.at[rule.Target], writer{w.through(rule), instr})
			}
		}
	}
	return all
}

// through returns what a write may do by a rule of its byte.
func (w deviceWrite) through(rule ir.Rule) deviceWrite {
	bits := func(f *ir.Formula) (ones, zeros uint8) {
		switch {
		case f.Op == 0:
			return uint8(f.Value), ^uint8(f.Value)
		case f.Op == ir.Store && f.Address == w.address:
			return w.ones, w.zeros
		default:
			return 0xFF, 0xFF
		}
	}
	changed, _ := bits(rule.Mask)
	ones, zeros := bits(rule.Value)
	return deviceWrite{address: rule.Target, written: changed, ones: changed & ones, zeros: changed & zeros}
}

// opening lists the instructions that may open a gate.
func (g gateWrites) opening(gate ir.Bits) []*ir.Instr {
	found := slices.Clone(g.anywhere)
	for _, w := range g.at[gate.Address] {
		if w.mayOpen(gate) {
			found = append(found, w.instr)
		}
	}
	return found
}

// indexedWrites returns what may follow if an instruction computes an address within a row of
// enable or priority registers, as in ISER[line / 32] or IPR[line].
func (l *loader) indexedWrites(instr *ir.Instr) (writes []deviceWrite) {
	const enableRow, priorityRow = 32, 256 // bytes
	for _, arg := range instr.Args {
		if instr.Op != ir.Add || arg.Origin != ir.Device {
			continue
		}
		for address := arg.Bits; address < arg.Bits+enableRow; address++ {
			if len(l.program.Controller.RulesAt(address)) > 0 {
				writes = append(writes, deviceWrite{address: address, ones: 0xFF})
			}
		}
		for _, h := range l.handlers {
			if h.Level != 0 && h.Level-arg.Bits < priorityRow {
				writes = append(writes, deviceWrite{address: h.Level, ones: 0xFF, zeros: 0xFF})
			}
		}
	}
	return writes
}
