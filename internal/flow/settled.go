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
		if states, reached := in.controlBefore(instr); reached {
			all = all.join(f.hardware.outcomesAt(states, address))
		}
	}
	return Settled{(all.zero ^ all.one) & f.Program.Controller.Bytes[address].Control, all.one}
}

// controlBefore returns the states that the device may be in just before an instruction, if that is reached.
func (in *Instance) controlBefore(instr *ir.Instr) (control, bool) {
	index := in.layout.segmentOf(instr)
	n, next := &in.nodes[index], in.layout.stepFrom(instr)
	switch {
	case n.reached && next == in.layout.segments[index].to:
		return n.control, true
	case n.reached && in.steps[next].reached:
		return in.steps[next].control, true
	default:
		return in.facts.hardware.anything, false
	}
}
