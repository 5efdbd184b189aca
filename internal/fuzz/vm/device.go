package vm

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

func reversed(x uint64, size int) uint64 { return bits.ReverseBytes64(x) >> (64 - 8*size) }

// A device byte that the program has written has the device as its origin.
const written = device

func (l *layout) layOutDevices(controller *ir.Controller) {
	l.devices, l.end, l.described = map[uint64]slot{}, pageSize, make([]ir.DeviceByte, pageSize)
	for _, address := range controller.Addresses() {
		if l.devices[address/pageSize] == 0 {
			l.devices[address/pageSize], l.end = l.end, l.end+pageSize
			l.described = append(l.described, make([]ir.DeviceByte, pageSize)...)
		}
		known := controller.Bytes[address]
		known.Rules, known.Shows = controller.RulesAt(address), controller.Shown(address)
		l.described[l.devices[address/pageSize]+slot(address%pageSize)] = known
	}
}

// deviceSlot returns where a device byte is kept.
func (r *Machine) deviceSlot(address uint64) slot {
	number := address / pageSize
	recent := &r.recent[number%uint64(len(r.recent))]
	if recent.first == 0 || recent.number != number {
		if r.devices[number] == 0 {
			r.devices = maps.Clone(r.devices) // snapshots share it
			r.devices[number] = r.claim(pageSize)
		}
		*recent = devicePage{number, r.devices[number]}
	}
	return recent.first + slot(address%pageSize)
}

type devicePage struct {
	number uint64
	first  slot
}

var ordinary ir.DeviceByte

func (r *Machine) describe(at slot) *ir.DeviceByte {
	if int(at) < len(r.described) {
		return &r.described[at]
	}
	return &ordinary
}

// shown returns the byte that a read gives.
func (r *Machine) shown(address uint64) slot {
	at := r.deviceSlot(address)
	if other := r.describe(at).Shows; other != 0 {
		return r.deviceSlot(other)
	}
	return at
}

func (r *Machine) device() machine.Device[uint64] {
	return machine.Numbers(r.program, func(address uint64) uint64 { return uint64(r.bytes[r.deviceSlot(address)]) })
}

func (r *Machine) loadDevice(o *op, address uint64) value {
	var stored, control, free, moving uint64
	for i := range o.instr.Size {
		at := r.shown(address + uint64(i))
		known, shift := r.describe(at), r.program.ByteShift(i, o.instr.Size)
		driven := known.Driven
		moving |= uint64(driven) << shift
		if r.origins[at] != written {
			driven = 0xff
		}
		stored, control, free = stored|uint64(r.bytes[at])<<shift, control|uint64(known.Control)<<shift, free|uint64(driven)<<shift
	}
	return r.input(o, stored, stored&^(moving&^control), ir.Mask(8*o.instr.Size)&^control, free)
}

func (r *Machine) storeDevice(address uint64, size int, mask, data uint64) {
	device, store := r.device(), machine.Store[uint64]{Address: address, Size: size, Mask: mask, Data: data}
	for i := range uint64(size) {
		device.Write(store, address+i, func(target, mask, data uint64) {
			at := r.deviceSlot(target)
			r.write(at, 1, value{bits: uint64(r.bytes[at])&^mask | data&mask, origin: written})
			if r.describe(at).Control != 0 {
				r.alert()
			}
		})
	}
}

// force makes the writes of the hardware.
func (r *Machine) force(writes []ir.Bits) {
	for _, w := range writes {
		at := r.deviceSlot(w.Address)
		r.write(at, 1, value{bits: uint64(r.bytes[at]&^w.Mask | w.Value&w.Mask), origin: r.origins[at]})
	}
}

func (r *Machine) holds(gates []ir.Bits) bool {
	for i := range gates {
		if at := r.deviceSlot(gates[i].Address); (r.bytes[at]^gates[i].Value)&gates[i].Mask != 0 {
			return false
		}
	}
	return true
}

// controls is the present state of the control bits.
type controls struct {
	machine.Truths
	r *Machine
}

func (c controls) Holds(gates []ir.Bits) bool { return c.r.holds(gates) }

func (c controls) Exceeds(f, g *ir.Formula) bool {
	device := c.r.device()
	return device.Evaluate(f) > device.Evaluate(g)
}

// admits reports whether a handler may arrive now.
func (r *Machine) admits(h *ir.Handler) bool {
	state := controls{r: r}
	return r.sections == 0 && len(r.nest) < r.Nesting && r.arrivals < r.Arrivals && machine.Enabled[bool](state, &r.program.Controller, h) &&
		!slices.ContainsFunc(r.nest, func(active arrival) bool { return !machine.Preempts[bool](state, h, active.handler) })
}
