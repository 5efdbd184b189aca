package flow

import "github.com/irqcheck/irqcheck/ir"

// Settled is the bits of a byte whose values are known, and those values.
type Settled struct{ Bits, Values uint8 }

// Has reports whether some bits are sure to have the given values.
func (s Settled) Has(bits, values uint8) bool {
	return s.Bits&bits == bits && (s.Values^values)&bits == 0
}

// Or takes from another what s leaves open.
func (s Settled) Or(other Settled) Settled {
	return Settled{s.Bits | other.Bits, s.Values&s.Bits | other.Values&^s.Bits}
}

// Settled returns what the Control bits of a device byte are whenever a context is about to execute an instruction.
func (f *Facts) Settled(c *Context, instr *ir.Instr, address uint64) Settled {
	var all outcomes
	for _, in := range f.callers[instr.Block.Func] {
		if in.Context != c {
			continue
		}
		if m := in.machineBefore(instr); m.reached {
			all = all.join(f.hardware.outcomesAt(m.control, address))
		}
	}
	return Settled{(all.zero ^ all.one) & f.Program.Controller.Bytes[address].Control, all.one}
}

// machineBefore returns the control, the phases and the written cells just before an instruction. They may be anything if it is not reached.
func (in *Instance) machineBefore(instr *ir.Instr) ending {
	index := in.layout.segmentOf(instr)
	n, next := &in.nodes[index], in.layout.stepFrom(instr)
	switch {
	case n.reached && next == in.layout.segments[index].to:
		return ending{machine{control: n.control, phases: n.phases, written: n.entry.written}, true}
	case n.reached && in.steps[next].reached:
		return ending{in.steps[next].machine, true}
	default:
		return ending{machine{control: in.facts.hardware.anything, phases: everyPhase}, false}
	}
}
