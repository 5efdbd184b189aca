package flow

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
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
	program   *ir.Program
	levels    map[*ir.Formula]*level
}

func newHardware(p *ir.Program) *hardware {
	h := &hardware{Controller: &p.Controller, index: map[uint64]int{}, program: p, levels: map[*ir.Formula]*level{}}
	h.trackGates(p.Scheduler.Gates)
	h.trackLevel(h.Threshold, 0xff)
	for _, gate := range p.Scheduler.Gates {
		h.major[h.index[gate.Address]] |= gate.Mask
	}
	gated := map[uint64]uint8{}
	for _, handler := range h.Handlers {
		h.trackGates(handler.Gates)
		h.trackLevel(handler.Priority, 0)
		for _, gate := range handler.Gates {
			h.major[h.index[gate.Address]] |= gated[gate.Address] & gate.Mask
			gated[gate.Address] |= gate.Mask
		}
	}
	h.trackReadBack(p)
	h.findAutomatic()
	ports := maps.Clone(h.index)
	for address := range h.Bytes {
		if _, ok := h.index[h.shown(address)]; ok {
			ports[address] = 0
		}
	}
	h.ports = slices.Sorted(maps.Keys(ports))
	h.reset = newControl(len(h.tracked), func(i int) outcomes { return writing(0xff, h.Bytes[h.tracked[i]].Reset) })
	h.identity = newControl(len(h.tracked), func(int) outcomes { return unchanged })
	h.anything = newControl(len(h.tracked), func(int) outcomes { return unknown })
	return h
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
			if address := h.shown(instr.Args[0].Bits + i); h.Bytes[address].Control != 0 {
				h.track(address)
			}
		}
	}
}

// shown returns the address of the byte that a read shows and a write changes.
func (h *hardware) shown(address uint64) uint64 {
	if b := h.Bytes[address]; b.Effect != ir.Plain {
		return b.Target
	}
	return address
}

// read returns what a device byte may read as.
func (h *hardware) read(states control, address uint64) value.Number {
	address = h.shown(address)
	if i, ok := h.index[address]; ok {
		return states.at(i).number(h.Bytes[address].Control)
	}
	return value.Any(8)
}

// known is the known bits of a word.
type known struct{ zeros, ones uint64 }

// writes visits what a write of data under mask does to each tracked byte. If its address is
// uncertain, any of them may also stay as it was.
func (h *hardware) writes(address value.Value, size int, mask, data known, visit func(i int, effect outcomes)) {
	if len(address.Parts) == 0 || address.Parts[0].Object != ir.Device {
		return
	}
	at := address.Parts[0].Bits
	lo, hi := at.Bounds()
	first, _ := slices.BinarySearch(h.ports, lo)
	for _, port := range h.ports[first:] {
		if port > hi && port-hi >= uint64(size) {
			break
		}
		for offset := range size {
			if !at.Has(port - uint64(offset)) {
				continue
			}
			effect := byteEffect(h.Bytes[port].Effect, mask, data, h.program.ByteShift(offset, size))
			if !address.Single() {
				effect.kept = 0xff
			}
			if i, ok := h.index[h.shown(port)]; ok {
				visit(i, effect)
			}
		}
	}
}

func byteEffect(effect ir.Effect, mask, data known, shift int) outcomes {
	may, must := ^uint8(mask.zeros>>shift), uint8(mask.ones>>shift)
	zeros, ones := uint8(data.zeros>>shift), uint8(data.ones>>shift)
	switch effect {
	case ir.OnesSet:
		return outcomes{kept: ^(must & ones), one: may &^ zeros}
	case ir.OnesClear:
		return outcomes{kept: ^(must & ones), zero: may &^ zeros}
	default:
		return outcomes{^must, may &^ ones, may &^ zeros}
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
	return newControl(len(h.tracked), func(i int) outcomes {
		return states.at(i).join(outcomes{zero: ^h.major[i], one: ^h.major[i]})
	})
}

// visit returns the effect of one arrival, given that of the handler's body.
func (h *hardware) visit(handler *ir.Handler, body control) control {
	effect := h.set(h.set(h.identity, handler.OnEntry).then(body), handler.OnReturn)
	for _, gate := range handler.Gates {
		// The gate held as the handler arrived, so opening it again changes nothing.
		i := h.index[gate.Address]
		o, open := effect.at(i), writing(gate.Mask, gate.Value)
		effect = effect.with(i, outcomes{o.kept | o.zero&open.zero | o.one&open.one, o.zero &^ open.zero, o.one &^ open.one})
	}
	return effect
}

// outcomesAt returns what a set of states allows of the byte at an address.
func (h *hardware) outcomesAt(states control, address uint64) outcomes {
	if i, ok := h.index[address]; ok {
		return states.at(i)
	}
	return unknown
}
