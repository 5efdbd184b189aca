package encode

import (
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// device is the memory at fixed addresses.
type device struct {
	unstable bool
	// trusted is set once a read has relied on a register reading back.
	trusted   bool
	described []uint64
	bytes     map[uint64]*deviceByte
	// stored and written cover the bytes that are not described. A written byte is all ones in written.
	stored, written *memory.Object
}

type deviceByte struct{ stored, written term.Term }

func (f *Formula) initDevice(options Options) {
	blank := func() *memory.Object {
		return memory.New(f.b, 1<<32, f.program.BigEndian, symbolic.AtReset(f.b, f.program.Objects[ir.Device]))
	}
	f.device = device{
		unstable: options.Unstable, described: f.seq.Described, bytes: map[uint64]*deviceByte{},
		stored: blank(), written: blank(),
	}
}

// TrustsRegisters reports whether Options.Unstable would allow more runs.
func (f *Formula) TrustsRegisters() bool { return f.device.trusted }

func (f *Formula) deviceByte(address uint64) *deviceByte {
	d := f.device.bytes[address]
	if d == nil {
		known := f.program.Controller.Bytes[address]
		d = &deviceByte{stored: f.b.Const(8, uint64(known.Reset)), written: term.False}
		if f.start != nil {
			v := f.start.Cell(ir.Span{Object: ir.Device, From: int64(address), To: int64(address) + 1})
			d = &deviceByte{stored: f.b.Const(8, v.Bits), written: f.b.Bool(v.Origin.Object != 0)}
		} else if f.seq.Window && known.Control != 0 {
			frames := f.seq.Tasks[0].Trace.Frames
			start := frames[len(frames)-1]
			span := ir.Span{From: int64(address), To: int64(address) + 1}
			d.stored = f.assumeCell(symbolic.Origin(ir.Device), span, start.State.Control(address).Set).Bits
		}
		f.device.bytes[address] = d
	}
	return d
}

// setBits does the hardware's own writes.
func (f *Formula) setBits(active term.Term, writes []ir.Bits) {
	for _, w := range writes {
		f.storeBits(active, w.Address, f.b.Const(8, uint64(w.Mask)), f.b.Const(8, uint64(w.Value)))
	}
}

func (f *Formula) storeBits(active term.Term, address uint64, mask, value term.Term) {
	d := f.deviceByte(address)
	stored := f.b.Ite(active, symbolic.Blend(f.b, mask, value, f.b.Under(active, d.stored)), d.stored)
	if stored != d.stored && f.program.Controller.Bytes[address].Control != 0 {
		f.store.version++
	}
	d.stored = stored
}

// eachDescribed visits each described byte that an access can touch: when it does, and at which bit of the value.
func (f *Formula) eachDescribed(at place, visit func(address uint64, when term.Term, shift int)) {
	lo, hi := f.b.Range(at.offset)
	lo, hi = max(lo, uint64(at.span.From)), min(hi, uint64(at.span.To)-uint64(at.size))
	for i := range uint64(at.size) {
		for _, address := range ir.Within(f.device.described, lo+i, max(lo, hi)+i+1) {
			if when := f.b.Eq(at.offset, f.b.Const(f.program.PointerBits, address-i)); when != term.False {
				visit(address, when, f.program.ByteShift(int(i), at.size))
			}
		}
	}
}

// readDevice returns what a read gives if hardware would supply input; without one, what is stored.
func (f *Formula) readDevice(guard term.Term, at place, input term.Term) term.Term {
	b, width := f.b, at.size*8
	stored := f.device.stored.Load(guard, f.offsetOf(at), at.size).Bits
	written := f.device.written.Load(guard, f.offsetOf(at), at.size).Bits
	control := b.Const(width, 0)
	f.eachDescribed(at, func(address uint64, when term.Term, shift int) {
		address = f.program.Controller.Shown(address)
		known := f.program.Controller.Bytes[address]
		d, set := f.deviceByte(address), func(word, part term.Term) term.Term {
			shifted := b.Apply(ir.Shl, width, b.Resize(part, width), b.Const(width, uint64(shift)))
			return b.Ite(when, symbolic.Blend(b, b.Const(width, 0xFF<<shift), shifted, word), word)
		}
		stored = set(stored, b.Under(guard, d.stored))
		written = set(written, b.Ite(d.written, b.Const(8, uint64(^known.Driven&^known.Control)), b.Const(8, 0)))
		control = set(control, b.Const(8, uint64(known.Control)))
	})
	if input == 0 {
		return stored
	}
	if f.isZero(written) != term.True {
		f.device.trusted = true
		if f.device.unstable {
			written = b.Ite(b.Var(1), b.Const(width, 0), written)
		}
	}
	return symbolic.Blend(b, b.Apply(ir.Or, width, written, control), stored, input)
}

// isDescribed reports whether an access is sure to touch only described bytes.
func (f *Formula) isDescribed(at place) bool {
	address, fixed := f.b.Value(at.offset)
	return fixed && len(ir.Within(f.device.described, address, address+uint64(at.size))) == at.size
}

func (f *Formula) writeDevice(active term.Term, at place, value, mask term.Term) {
	b, width := f.b, at.size*8
	ones := b.Const(width, ir.Mask(width))
	if !f.isDescribed(at) {
		symbolic.Update(b, f.device.stored, active, f.offsetOf(at), at.size, f.plain(value), mask)
		f.device.written.Store(active, f.offsetOf(at), at.size, f.plain(ones))
	}
	if mask == 0 {
		mask = ones
	}
	f.eachDescribed(at, func(address uint64, when term.Term, shift int) {
		when = b.And(active, when)
		symbolic.Device(b, f.program, f.controller(when).Byte).Write(f.storeOver(address, shift, at.size, mask, value), address,
			func(target uint64, mask, value term.Term) {
				f.storeBits(when, target, mask, value)
				d := f.deviceByte(target)
				d.written = b.Or(d.written, when)
			})
	})
}

// storeOver returns the store of size bytes in which the byte at an address lies so many bits up.
func (f *Formula) storeOver(address uint64, shift, size int, mask, data term.Term) machine.Store[term.Term] {
	return machine.Store[term.Term]{Address: address - uint64(f.program.ByteShift(shift/8, size)/8), Size: size, Mask: mask, Data: data}
}

// controller returns the state of the interrupt hardware, on the paths of guard.
func (f *Formula) controller(guard term.Term) symbolic.Controller {
	return symbolic.Controller{Controller: &f.program.Controller, Terms: f.b, Byte: func(address uint64) term.Term {
		return f.b.Under(guard, f.deviceByte(address).stored)
	}}
}
