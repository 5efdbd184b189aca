package interp

import "github.com/irqcheck/irqcheck/ir"

func devicePlace(address uint64) place { return place{device, int64(address)} }

func (m *machine) deviceByte(at place) ir.DeviceByte {
	return m.program.Controller.Bytes[uint64(at.offset)]
}

// controls reports whether a write can change control bits.
func (m *machine) controls(at place, size int) bool {
	for i := 0; at.instance == device && i < size; i++ {
		if m.program.Controller.Controls(uint64(at.plus(i).offset)) {
			return true
		}
	}
	return false
}

// shown returns the byte that an access to at really reads or changes.
func (m *machine) shown(at place) place {
	if at.instance != device {
		return at
	}
	if b := m.deviceByte(at); b.Effect != ir.Plain {
		return devicePlace(b.Target)
	}
	return at
}

// loadDevice lets the world choose all but the control bits, and notes what that assumes.
func (m *machine) loadDevice(a *activation, instr *ir.Instr, at place) value {
	stored := m.read(at, instr.Size)
	var control, free uint64
	for i := range instr.Size {
		target, shift := m.shown(at.plus(i)), m.program.ByteShift(i, instr.Size)
		b := m.deviceByte(target)
		if !m.cell(target).written {
			b.Driven = 0xff
		}
		control |= uint64(b.Control) << shift
		free |= uint64(b.Driven&^b.Control) << shift
	}
	bits := stored.bits&control | m.world.input(m, a, instr, stored.bits, free)&^control&ir.Mask(8*instr.Size)
	if bits == stored.bits {
		return stored
	}
	for i := range instr.Size {
		if shift := m.program.ByteShift(i, instr.Size); uint8((bits^stored.bits)&^free>>shift) != 0 {
			m.assumptions = append(m.assumptions, Assumption{
				Event: m.events, Instr: instr, Address: uint64(at.plus(i).offset),
				Stored: uint8(stored.bits >> shift), Read: uint8(bits >> shift),
			})
		}
	}
	return value{bits: bits}
}

// storeDevice writes the bits in mask of one device byte, and returns the byte and the
// bits that this sets or clears.
func (m *machine) storeDevice(at place, mask uint8, v value) (place, uint8) {
	bits := uint8(v.bits)
	switch m.deviceByte(at).Effect {
	case ir.OnesSet:
		mask, bits = mask&bits, 0xff
	case ir.OnesClear:
		mask, bits = mask&bits, 0
	case ir.Plain:
	}
	target := m.shown(at)
	m.write(target, 1, value{uint64(m.cell(target).bits&^mask | bits&mask), v.origin})
	m.trace.protectionChanged()
	return target, mask
}

// force makes the writes of the hardware.
func (m *machine) force(writes []ir.Bits) {
	for _, w := range writes {
		at := devicePlace(w.Address)
		c := m.cell(at)
		c.bits, c.set = c.bits&^w.Mask|w.Value&w.Mask, true
		m.put(at, c)
		m.trace.protectionChanged()
	}
}
