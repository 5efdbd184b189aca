package explain

import (
	"iter"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// controlBit is one bit of the interrupt hardware's state.
type controlBit struct {
	address uint64
	mask    uint8
}

func (b controlBit) among(list []ir.Bits) int {
	return slices.IndexFunc(list, func(bits ir.Bits) bool { return bits.Address == b.address && bits.Mask&b.mask != 0 })
}

// changedBits yields each control bit that an event changes, and whether it is set afterwards.
func (s *scene) changedBits(e *interp.Event) iter.Seq2[controlBit, bool] {
	return func(yield func(controlBit, bool) bool) {
		for n := 0; isWrite(e) && e.Instance.Object == ir.Device && n < e.Size; n++ {
			address, shift := s.program.Controller.Shown(uint64(e.Offset)+uint64(n)), s.program.ByteShift(n, e.Size)
			after := uint8(e.After.Bits >> shift)
			for changed := (uint8(e.Before.Bits>>shift) ^ after) & s.program.Controller.Bytes[address].Control; changed != 0; changed &= changed - 1 {
				if bit := changed & -changed; !yield(controlBit{address, bit}, after&bit != 0) {
					return
				}
			}
		}
	}
}

func (s *scene) changesControl(e *interp.Event) bool {
	for range s.changedBits(e) {
		return true
	}
	return false
}

// deciding returns the bits that decide whether the contexts in view may run.
func (s *scene) deciding(lines []line) []ir.Bits {
	bits, formulas := slices.Clone(s.program.Scheduler.Gates), []*ir.Formula{s.program.Controller.Threshold}
	for _, l := range lines {
		if e := s.event(l.events[0]); l.shown && e.Kind == interp.Arrived {
			h := s.handlerOf(e.Context)
			bits, formulas = append(bits, h.Gates...), append(formulas, h.Priority, h.Request)
		}
	}
	for _, formula := range formulas {
		for address, mask := range formula.Reads() {
			bits = append(bits, ir.Bits{Address: address, Mask: mask})
		}
	}
	return bits
}

// showMasks makes the state of those bits right at every step in view: between two such steps it shows the last
// change of each bit, unless that only undoes the first. It reports whether there were any to add.
func (s *scene) showMasks(lines []line) (added bool) {
	deciding, inView := s.deciding(lines), map[int]bool{}
	type change struct {
		line     int
		was, now bool
	}
	pending := map[controlBit]change{}
	for i, l := range lines {
		for _, index := range l.events {
			e := s.event(index)
			inView[e.Activation] = inView[e.Activation] || l.shown
			for bit, now := range s.changedBits(e) {
				// What the hardware sets as a handler returns does not outlast one that is not in view.
				if h := s.handlerOf(e.Context); bit.among(deciding) < 0 || h != nil && !inView[e.Activation] && bit.among(h.OnReturn) >= 0 {
					continue
				}
				was := !now
				if earlier, ok := pending[bit]; ok {
					was = earlier.was
				}
				pending[bit] = change{i, was, now}
			}
		}
		if !l.shown {
			continue
		}
		for _, c := range pending {
			if c.was != c.now && !lines[c.line].shown {
				lines[c.line].shown, added = true, true
			}
		}
		clear(pending)
	}
	return added
}

// maskEffect says whether a write masks or unmasks, if either, and names the gate if it has a name.
func (s *scene) maskEffect(e *interp.Event, deciding []ir.Bits) (op, gate string) {
	for bit, set := range s.changedBits(e) {
		if i := bit.among(deciding); i >= 0 && deciding[i].Name != "" {
			return maskVerb(set != (deciding[i].Value&bit.mask != 0)), deciding[i].Name
		}
		for address := range s.program.Controller.Threshold.Reads() {
			if address == bit.address {
				level := func(bits uint64) uint64 { return s.threshold(address, bits>>s.shift(int64(address), spanOf(e))&0xff) }
				return maskVerb(level(e.After.Bits) > level(e.Before.Bits)), ""
			}
		}
	}
	return "", ""
}

// threshold returns the priority that is masked if one byte has a value and the others are as at reset.
func (s *scene) threshold(address, value uint64) uint64 {
	return machine.Numbers(s.program, func(at uint64) uint64 {
		if at == address {
			return value
		}
		return uint64(s.program.Controller.Bytes[at].Reset)
	}).Evaluate(s.program.Controller.Threshold)
}

func maskVerb(closes bool) string {
	if closes {
		return "mask"
	}
	return "unmask"
}
