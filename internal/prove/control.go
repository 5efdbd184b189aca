package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// knownByte packs which bits of a control byte are known, and their values, as a memory holds them.
func knownByte(known, bits uint8) int32 { return int32(known)<<8 | int32(bits&known) }

// control returns what is known of a device byte in the present state.
func (e *explorer) control(address uint64) (known, bits uint8) {
	i := e.controlAt(address)
	if i < 0 {
		return 0, 0
	}
	packed := e.values[len(e.cells)+i]
	return uint8(packed >> 8), uint8(packed)
}

// setControl gives some bits of a device byte their values, and forgets some others.
func (e *explorer) setControl(address uint64, set, to, forgotten uint8) {
	if i := e.controlAt(address); i >= 0 {
		known, bits := e.control(address)
		e.values[len(e.cells)+i] = knownByte((known&^forgotten|set)&e.controls[i].mask, bits&^set|to&set)
	}
}

func (e *explorer) force(writes []ir.Bits) {
	for _, w := range writes {
		e.setControl(w.Address, w.Mask, w.Value, 0)
	}
}

func (e *explorer) forgetControls(s *step) {
	for _, i := range s.controls {
		e.values[len(e.cells)+i] = 0
	}
}

func (e *explorer) mayHold(gates []ir.Bits) bool {
	return !slices.ContainsFunc(gates, func(gate ir.Bits) bool {
		known, bits := e.control(gate.Address)
		return (bits^gate.Value)&gate.Mask&known != 0
	})
}

// mayArrive reports whether a handler may arrive while another, or nil for a task, is running.
func (e *explorer) mayArrive(h, running *ir.Handler) bool {
	return machine.Admits[bool](controlStates{e: e}, &e.Program.Controller, h, running)
}

func (e *explorer) device() machine.Device[value.Number] {
	return machine.Sets(e.Program, func(address uint64) value.Number {
		known, bits := e.control(address)
		return value.WithBits(8, uint64(known&^bits), uint64(bits))
	})
}

// controlStates tells what may hold of the control bits in the present state.
type controlStates struct {
	machine.Truths
	e *explorer
}

func (c controlStates) Holds(gates []ir.Bits) bool { return c.e.mayHold(gates) }

func (c controlStates) Exceeds(f, g *ir.Formula) bool {
	_, most := c.e.device().Evaluate(f).Bounds()
	least, _ := c.e.device().Evaluate(g).Bounds()
	return most > least
}

// loadControls reads device bytes. Only their control bits are known.
func (e *explorer) loadControls(s *step, span ir.Span) word {
	// A pointer that was stored in a register comes back with its origin.
	if content := e.contentOf(deviceByte(e.Program.Controller.Shown(uint64(span.From)))); content.Set.Empty() || len(content.Targets) > 0 {
		return anything
	}
	var zeros, ones uint64
	for i := range s.Size {
		known, bits := e.control(e.Program.Controller.Shown(uint64(span.From) + uint64(i)))
		shift := e.Program.ByteShift(i, s.Size)
		zeros, ones = zeros|uint64(known&^bits)<<shift, ones|uint64(bits)<<shift
	}
	return e.name(value.Of(value.WithBits(8*s.Size, zeros, ones)))
}

func (e *explorer) storeControls(s *step, t touch) {
	if !t.exact {
		e.forgetControls(s)
		return
	}
	if t.span.Object != ir.Device {
		return
	}
	width := 8 * s.Size
	mask, data := value.Exactly(width, ir.Mask(width)), e.bits(e.operand(s, len(s.Args)-1), width)
	if s.Op == ir.SetBits {
		mask = e.bits(e.operand(s, 1), width)
	}
	store := machine.Store[value.Number]{Address: uint64(t.span.From), Size: s.Size, Mask: mask, Data: data}
	for i := range uint64(s.Size) {
		e.device().Write(store, store.Address+i, func(target uint64, mask, data value.Number) {
			// A bit that may be given the value that it has keeps it.
			known, bits := e.control(target)
			same := known & (bits&uint8(data.Ones) | ^bits&uint8(data.Zeros))
			e.setControl(target, uint8(mask.Ones&(data.Zeros|data.Ones)), uint8(data.Ones), ^uint8(mask.Zeros)&^same)
		})
	}
}
