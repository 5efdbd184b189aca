package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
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
	if !e.mayHold(h.Gates) {
		return false
	}
	_, priority := e.evaluate(h.Priority).Bounds()
	above := func(f *ir.Formula) bool {
		level, _ := e.evaluate(f).Bounds()
		return priority > level
	}
	return above(e.Program.Controller.Threshold) && (running == nil || h.Reentrant || h != running && above(running.Priority))
}

func (e *explorer) evaluate(f *ir.Formula) value.Number {
	const width = 16
	switch {
	case f == nil:
		return value.Exactly(width, 0)
	case f.Op == 0:
		return value.Exactly(width, uint64(f.Value))
	case f.Op == ir.Load:
		known, bits := e.control(f.Address)
		return value.WithBits(width, 0xff00|uint64(known&^bits), uint64(bits))
	}
	x, last := e.evaluate(f.Args[0]), e.evaluate(f.Args[len(f.Args)-1])
	switch {
	case f.Op >= ir.Eq && f.Op <= ir.SLe:
		return value.Compute(f.Op, 1, x, last).Resize(width)
	case f.Op != ir.Select:
		return value.Compute(f.Op, width, x, last)
	case x.Is(0):
		return last
	case !x.Has(0):
		return e.evaluate(f.Args[1])
	default:
		return e.evaluate(f.Args[1]).Join(last)
	}
}

// loadControls reads device bytes. Only their control bits are known.
func (e *explorer) loadControls(s *step, span ir.Span) word {
	// A pointer that was stored in a register comes back with its origin.
	if content := e.contentOf(deviceByte(e.shown(uint64(span.From)))); content.Set.Empty() || len(content.Targets) > 0 {
		return anything
	}
	var zeros, ones uint64
	for i := range s.Size {
		known, bits := e.control(e.shown(uint64(span.From) + uint64(i)))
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
	for i := range s.Size {
		address, shift := uint64(t.span.From)+uint64(i), e.Program.ByteShift(i, s.Size)
		surely, maybe := uint8(mask.Ones>>shift), ^uint8(mask.Zeros>>shift)
		zeros, ones := uint8(data.Zeros>>shift), uint8(data.Ones>>shift)
		switch b := e.Program.Controller.Bytes[address]; b.Effect {
		case ir.Plain:
			e.setControl(address, surely&(zeros|ones), ones, maybe)
		case ir.OnesSet:
			e.setControl(b.Target, surely&ones, 0xff, maybe&^zeros)
		case ir.OnesClear:
			e.setControl(b.Target, surely&ones, 0, maybe&^zeros)
		}
	}
}
