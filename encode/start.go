package encode

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// State is a concrete state of the program, at the start of a window.
type State interface {
	// Register returns one of the call that lies so far from the innermost.
	Register(depth int, r ir.Reg) witness.Value
	// Cell returns up to eight bytes. For a byte of the device, the origin says whether the program has written it.
	Cell(ir.Span) witness.Value
}

// startInState gives the window's registers their values, and the device what the program has written there.
func (f *Formula) startInState() {
	b, l := f.b, f.tasks[0]
	for i, frame := range l.Trace.Frames {
		for _, register := range frame.Registers {
			assumed := l.copyValue(register.Value)
			known := f.constant(b.Width(assumed.Bits), f.start.Register(len(l.Trace.Frames)-1-i, register.Reg))
			f.legal = b.Both(f.legal, b.Both(b.Eq(assumed.Bits, known.Bits), b.Eq(assumed.Origin, known.Origin)))
		}
	}
	done := map[int64]bool{}
	for _, l := range append(f.handlers[:len(f.handlers):len(f.handlers)], l) {
		for _, step := range l.Steps {
			for at := step.Span.From; step.Kind == unroll.Read && step.Object.ID == ir.Device && step.IsFixed() && at < step.Span.To; at++ {
				if v := f.start.Cell(ir.Span{Object: ir.Device, From: at, To: at + 1}); v.Origin.Object != 0 && !done[at] {
					offset := f.offsetOf(place{object: step.Object, offset: b.Const(f.program.PointerBits, uint64(at)), size: 1, span: step.Span})
					f.device.stored.Store(b.Bool(true), offset, 1, f.number(8, v.Bits))
					f.device.written.Store(b.Bool(true), offset, 1, f.number(8, 0xFF))
					done[at] = true
				}
			}
		}
	}
}

func (f *Formula) constant(width int, v witness.Value) memory.Value {
	return memory.Value{Bits: f.b.Const(width, v.Bits&ir.Mask(width)), Origin: symbolic.Origin(v.Origin.Object).Term(f.b)}
}
