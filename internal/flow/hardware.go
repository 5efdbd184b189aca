package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	rules "github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// hardware evaluates the interrupt controller and the scheduler's gates on sets of states.
type hardware struct {
	*ir.Controller
	tracked   []uint64       // addresses of the bytes that a control describes
	index     map[uint64]int // the reverse
	ports     []uint64       // sorted addresses at which a write changes a tracked byte
	major     []uint8        // by tracked byte: bits that concern several contexts at once
	automatic []uint8        // by tracked byte: bits that the hardware writes
	reset     control
	identity  control
	anything  control
	minor     control // the states in which the major bits have no value, and the others any
	visits    map[visit]control
	program   *ir.Program
	levels    map[*ir.Formula]*level
}

func newHardware(p *ir.Program) *hardware {
	h := &hardware{Controller: &p.Controller, index: map[uint64]int{}, program: p, visits: map[visit]control{}, levels: map[*ir.Formula]*level{}}
	h.trackGates(p.Scheduler.Gates)
	h.trackLevel(h.Threshold, 0xff)
	for _, gate := range p.Scheduler.Gates {
		h.major[h.index[gate.Address]] |= gate.Mask
	}
	gated := map[uint64]uint8{} // the bits that some handler has been seen to depend on
	for _, handler := range h.Handlers {
		for address, bits := range handler.Request.Reads() {
			gated[address] |= bits
		}
	}
	for _, handler := range h.Handlers {
		h.trackGates(handler.Gates)
		h.trackLevel(handler.Priority, 0)
		h.trackLevel(handler.Request, 0)
		for _, gate := range handler.Gates {
			h.major[h.index[gate.Address]] |= gated[gate.Address] & gate.Mask
			gated[gate.Address] |= gate.Mask
		}
	}
	h.trackReadBack(p)
	h.findPorts()
	h.findAutomatic()
	h.reset = newControl(len(h.tracked), func(i int) outcomes { return writing(0xff, h.Bytes[h.tracked[i]].Reset) })
	h.identity = newControl(len(h.tracked), func(int) outcomes { return unchanged })
	h.minor = newControl(len(h.tracked), func(i int) outcomes { return outcomes{zero: ^h.major[i], one: ^h.major[i]} })
	h.anything = newControl(len(h.tracked), func(int) outcomes { return unknown })
	return h
}

// findPorts also tracks the bytes that the rules of a tracked byte read.
func (h *hardware) findPorts() {
	ports := h.Ports()
	for i := 0; i < len(h.tracked); i++ {
		target := h.tracked[i]
		h.ports = append(append(h.ports, target), ports[target]...)
		for _, port := range ports[target] {
			for _, rule := range h.RulesAt(port) {
				for address := range ir.Apply(ir.Or, rule.Mask, rule.Value).Reads() {
					h.track(address)
				}
			}
		}
	}
	slices.Sort(h.ports)
	h.ports = slices.Compact(h.ports)
}

func (h *hardware) findAutomatic() {
	h.automatic = make([]uint8, len(h.tracked))
	note := func(writes []ir.Bits) {
		for _, w := range writes {
			if i, ok := h.index[w.Address]; ok {
				h.automatic[i] |= w.Mask
			}
		}
	}
	note(h.program.Scheduler.OnSwitch)
	for _, handler := range h.Handlers {
		note(handler.OnEntry)
		note(handler.OnReturn)
	}
}

func (h *hardware) track(address uint64) int {
	i, ok := h.index[address]
	if !ok {
		i = len(h.tracked)
		h.index[address], h.tracked, h.major = i, append(h.tracked, address), append(h.major, 0)
	}
	return i
}

func (h *hardware) trackGates(gates []ir.Bits) {
	for _, gate := range gates {
		h.track(gate.Address)
	}
}

// trackReadBack adds the control bytes that gate nothing but that the program reads, such as nesting counts.
func (h *hardware) trackReadBack(p *ir.Program) {
	for _, instr := range p.Instrs[1:] {
		if instr.Op != ir.Load || instr.Args[0].Origin != ir.Device {
			continue
		}
		for i := range uint64(instr.Size) {
			if address := h.Shown(instr.Args[0].Bits + i); h.Bytes[address].Control != 0 {
				h.track(address)
			}
		}
	}
}

// read returns what a device byte may read as.
func (h *hardware) read(states control, address uint64) value.Number {
	address = h.Shown(address)
	if i, ok := h.index[address]; ok {
		return states.at(i).number(h.Bytes[address].Control)
	}
	return value.Any(8)
}

// known is the known bits of a word.
type known struct{ zeros, ones uint64 }

func (k known) number(size int) value.Number {
	return value.WithBits(8*size, k.zeros&ir.Mask(8*size), k.ones&ir.Mask(8*size))
}

// writes visits what a write of data under mask does to each tracked byte, in a set of states. If its
// address is uncertain, any of them may also stay as it was.
func (h *hardware) writes(states control, address value.Value, size int, mask, data known, visit func(i int, effect outcomes)) {
	if len(address.Parts) == 0 || address.Parts[0].Object != ir.Device {
		return
	}
	at := address.Parts[0].Bits
	lo, hi := at.Bounds()
	first, _ := slices.BinarySearch(h.ports, lo)
	device := rules.Sets(h.program, func(address uint64) value.Number { return h.outcomesAt(states, address).number(0xff) })
	change := func(target uint64, mask, data value.Number) {
		i, tracked := h.index[target]
		if !tracked {
			return
		}
		may := ^uint8(mask.Zeros)
		effect := outcomes{^uint8(mask.Ones), may &^ uint8(data.Ones), may &^ uint8(data.Zeros)}
		if !address.Single() {
			effect.kept = 0xff
		}
		states = states.with(i, states.at(i).then(effect))
		visit(i, effect)
	}
	for _, port := range h.ports[first:] {
		if port > hi && port-hi >= uint64(size) {
			break
		}
		for offset := range size {
			if from := port - uint64(offset); at.Has(from) {
				device.Write(rules.Store[value.Number]{Address: from, Size: size, Mask: mask.number(size), Data: data.number(size)}, port, change)
			}
		}
	}
}

// set applies writes by the hardware, or narrows a set of states to those in which gates hold.
func (h *hardware) set(c control, writes []ir.Bits) control {
	for _, w := range writes {
		if i, ok := h.index[w.Address]; ok {
			c = c.with(i, c.at(i).then(writing(w.Mask, w.Value)))
		}
	}
	return c
}

// closedGate returns a gate that fails in every one of the states, or nil.
func (h *hardware) closedGate(states control, gates []ir.Bits) *ir.Bits {
	for i, gate := range gates {
		if o := states.at(h.index[gate.Address]); gate.Mask&^(o.one&gate.Value|o.zero&^gate.Value) != 0 {
			return &gates[i]
		}
	}
	return nil
}

// coarsen forgets all but the major bits of a set of states.
func (h *hardware) coarsen(states control) control {
	return states.join(h.minor)
}

// visit is one arrival, with the effect of the handler's body.
type visit struct {
	handler *ir.Handler
	body    control
}

// visit returns the effect of one.
func (h *hardware) visit(handler *ir.Handler, body control) control {
	effect, known := h.visits[visit{handler, body}]
	if known {
		return effect
	}
	effect = h.set(h.set(h.identity, handler.OnEntry).then(body), handler.OnReturn)
	for _, gate := range handler.Gates {
		// The gate held as the handler arrived, so opening it again changes nothing.
		i := h.index[gate.Address]
		o, open := effect.at(i), writing(gate.Mask, gate.Value)
		effect = effect.with(i, outcomes{o.kept | o.zero&open.zero | o.one&open.one, o.zero &^ open.zero, o.one &^ open.one})
	}
	h.visits[visit{handler, body}] = effect
	return effect
}

// outcomesAt returns what a set of states allows of the byte at an address.
func (h *hardware) outcomesAt(states control, address uint64) outcomes {
	if i, ok := h.index[address]; ok {
		return states.at(i)
	}
	return unknown
}
