package walk

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// world is the memory, which comes to exist as it is touched.
type world struct {
	start     flow.State
	instances map[symbolic.Origin]*memory.Object
	device    map[uint64]*deviceByte
	allocs    int
	cells     []assumedCell
	inputs    []chosenInput
}

type deviceByte struct {
	stored  term.Term
	written bool
}

type assumedCell struct {
	ir.Span
	value memory.Value
}

type chosenInput struct {
	witness.Input
	bits term.Term
}

func (s *world) init(start flow.State) {
	s.start, s.instances, s.device = start, map[symbolic.Origin]*memory.Object{}, map[uint64]*deviceByte{}
}

func (w *walk) number(width int, bits uint64) memory.Value {
	return symbolic.Constant(w.b, ir.Const(width, bits))
}

func (w *walk) input(a *actor, instr *ir.Instr, bits term.Term) memory.Value {
	w.inputs = append(w.inputs, chosenInput{witness.Input{Activation: a.number, Instr: instr.ID, Count: a.counts[instr]}, bits})
	return memory.Value{Bits: bits, Origin: originOf(0).Term(w.b)}
}

func (w *walk) assumeCell(span ir.Span, values flow.Value) memory.Value {
	value := symbolic.AnyOf(w.b, w.program, int(span.To-span.From)*8, values.Set, w.b.Var)
	w.cells = append(w.cells, assumedCell{span, value})
	return value
}

func (w *walk) content(origin symbolic.Origin) *memory.Object {
	content := w.instances[origin]
	if content == nil {
		object := w.program.Objects[origin.Object()]
		size, initial := symbolic.AssumedSize(object), symbolic.AtReset(w.b, object)
		if origin.Serial() == 0 && symbolic.Varies(w.facts, object, false) {
			initial = symbolic.Cells(w.facts, object, size, w.assumeCell)
		}
		content = memory.New(w.b, size, w.program.BigEndian, initial)
		w.instances[origin] = content
	}
	return content
}

// alloc makes an instance. Its bytes are zero, as those of a witness are unless it says otherwise.
func (w *walk) alloc(object *ir.Object) memory.Value {
	w.allocs++
	return memory.Value{Bits: w.b.Const(w.program.PointerBits, object.Address), Origin: symbolic.NewOrigin(object.ID, w.allocs, 0).Term(w.b)}
}

func (w *walk) extent(address memory.Value) uint64 {
	object := w.program.Objects[symbolic.Origin(w.fix(address.Origin)).Object()]
	if object == nil || object.ReadOnly {
		return 0
	}
	return uint64(object.Size) - min(uint64(object.Size), w.fix(address.Bits)-object.Address)
}

func (w *walk) load(at touch, offset, size int) memory.Value {
	return w.content(at.origin).Load(term.True, w.b.Const(64, uint64(at.From)+uint64(offset)), size)
}

func (w *walk) store(at touch, offset int, value memory.Value, mask term.Term) {
	b, size := w.b, w.b.Width(value.Bits)/8
	if at.Object != ir.Device {
		symbolic.Update(b, w.content(at.origin), term.True, b.Const(64, uint64(at.From)+uint64(offset)), size, value, mask)
		return
	}
	for i := range size {
		shift, bits := w.program.ByteShift(i, size), b.Const(8, 0xFF)
		if mask != 0 {
			bits = b.Extract(mask, shift, 8)
		}
		address, bits, part := symbolic.Written(b, &w.program.Controller, uint64(at.From)+uint64(i), bits, b.Extract(value.Bits, shift, 8))
		d := w.deviceByte(address)
		d.stored, d.written = symbolic.Blend(b, bits, part, d.stored), true
	}
}

func (w *walk) deviceByte(address uint64) *deviceByte {
	d := w.device[address]
	if d == nil {
		known := w.program.Controller.Bytes[address]
		d = &deviceByte{stored: w.b.Const(8, uint64(known.Reset))}
		if known.Control != 0 {
			d.stored = w.assumeCell(ir.Span{Object: ir.Device, From: int64(address), To: int64(address) + 1}, w.start.Control(address)).Bits
		}
		w.device[address] = d
	}
	return d
}

func (w *walk) readDevice(span ir.Span) term.Term {
	b, size := w.b, int(span.To-span.From)
	value := b.Const(8*size, 0)
	for i := range size {
		address := uint64(span.From) + uint64(i)
		if known := w.program.Controller.Bytes[address]; known.Effect != ir.Plain {
			address = known.Target
		}
		known, d := w.program.Controller.Bytes[address], w.deviceByte(address)
		stable := known.Control
		if d.written {
			stable |= ^known.Driven
		}
		part := b.Resize(symbolic.Blend(b, b.Const(8, uint64(stable)), d.stored, b.Var(8)), 8*size)
		value = b.Apply(ir.Or, 8*size, value, b.Apply(ir.Shl, 8*size, part, b.Const(8*size, uint64(w.program.ByteShift(i, size)))))
	}
	return value
}

func (w *walk) setBits(writes []ir.Bits) {
	for _, write := range writes {
		d := w.deviceByte(write.Address)
		d.stored = symbolic.Blend(w.b, w.b.Const(8, uint64(write.Mask)), w.b.Const(8, uint64(write.Value)), d.stored)
	}
}

func (w *walk) controller() symbolic.Controller {
	return symbolic.Controller{Controller: &w.program.Controller, Terms: w.b, Byte: func(address uint64) term.Term {
		return w.deviceByte(address).stored
	}}
}

// finish gives every unknown its final value.
func (w *walk) finish() *witness.Execution {
	e := &w.execution
	for _, input := range w.inputs {
		input.Bits = w.value(input.bits)
		e.Inputs = append(e.Inputs, input.Input)
	}
	for _, cell := range w.cells {
		e.Memory = append(e.Memory, witness.Cell{
			Instance: witness.Instance{Object: cell.Object}, Offset: cell.From, Size: int(cell.To - cell.From),
			Value: symbolic.Assumed(w.model, cell.value),
		})
	}
	for _, a := range w.actors {
		if a.assumed == nil {
			continue
		}
		start := witness.Activation{Context: a.context.Func, Record: symbolic.Assumed(w.model, a.record)}
		for _, f := range a.assumed {
			registers := map[ir.Reg]witness.Value{}
			for reg, value := range f.regs {
				registers[reg] = symbolic.Assumed(w.model, value)
			}
			start.Frames = append(start.Frames, witness.Frame{At: f.at.ID, Registers: registers})
		}
		e.Start = append(e.Start, start)
	}
	return e
}
