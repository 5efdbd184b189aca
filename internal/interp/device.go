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

// shown returns the byte that a read of at gives.
func (m *machine) shown(at place) place {
	if at.instance != device {
		return at
	}
	return devicePlace(m.program.Controller.Shown(uint64(at.offset)))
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

// deviceWrite is a write of the bits in mask of size bytes.
type deviceWrite struct {
	address    uint64
	size       int
	mask, data uint64
}

// storeDevice follows the rules of each byte that a write covers.
func (m *machine) storeDevice(a *activation, instr *ir.Instr, w deviceWrite, origin instanceID) {
	for i := range uint64(w.size) {
		rules := m.program.Controller.RulesAt(w.address + i)
		if len(rules) == 0 {
			rules = []ir.Rule{ir.Stores(w.address + i)}
		}
		for _, rule := range rules {
			target, mask, bits := devicePlace(rule.Target), uint8(m.evaluate(rule.Mask, w)), uint8(m.evaluate(rule.Value, w))
			m.write(target, 1, value{uint64(m.cell(target).bits&^mask | bits&mask), origin})
			m.noticeGateWrite(a, instr, target, mask)
		}
	}
	m.trace.protectionChanged()
}

// evaluate returns the value of a formula during a write, which is empty unless the formula is a rule's.
func (m *machine) evaluate(f *ir.Formula, w deviceWrite) uint64 {
	part := func(word uint64) uint64 {
		if f.Address-w.address >= uint64(w.size) {
			return 0
		}
		return word >> m.program.ByteShift(int(f.Address-w.address), w.size) & 0xff
	}
	switch {
	case f == nil:
		return 0
	case f.Op == 0:
		return uint64(f.Value)
	case f.Op == ir.Load:
		return uint64(m.cell(devicePlace(f.Address)).bits)
	case f.Op == ir.SetBits:
		return part(w.mask)
	case f.Op == ir.Store:
		return part(w.mask & w.data)
	case f.Op == ir.Select && m.evaluate(f.Args[0], w) != 0:
		return m.evaluate(f.Args[1], w)
	case f.Op == ir.Select:
		return m.evaluate(f.Args[2], w)
	default:
		return ir.Eval(f.Op, ir.FormulaBits, ir.FormulaBits, m.evaluate(f.Args[0], w), m.evaluate(f.Args[len(f.Args)-1], w))
	}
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
