package flow

import (
	"math"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// Value is a set of values. If it is empty, it has no Targets and is not Plain.
type Value struct {
	Lo, Hi      uint64 // unsigned bounds
	Zeros, Ones uint64 // known bits
	// Targets holds each origin that it may have, with the offsets at which it may then point.
	// They are signed but for the device, and may be out of bounds.
	Targets []ir.Span
	Plain   bool // it may have no origin
	// Set is the same in full detail.
	Set value.Value
}

func (a *analysis) export(v value.Value) Value {
	bits := v.Bits()
	result := Value{Zeros: bits.Zeros, Ones: bits.Ones, Plain: !v.Plain.Empty(), Set: v}
	if !bits.Empty() {
		result.Lo, result.Hi = bits.Bounds()
	}
	for _, part := range v.Parts {
		offsets := part.Bits.Resize(a.program.PointerBits).Plus(-a.objects[part.Object].Address)
		lo, hi := offsets.SignedBounds()
		if part.Object == ir.Device {
			least, most := offsets.Bounds()
			lo, hi = int64(min(least, math.MaxInt64-1)), int64(min(most, math.MaxInt64))
		}
		result.Targets = append(result.Targets, ir.Span{Object: part.Object, From: lo, To: min(hi, math.MaxInt64-1) + 1})
	}
	return result
}

// State is what holds at one place of an instance.
type State struct {
	facts   *analysis
	regs    map[ir.Reg]value.Value
	machine machine // its control, phases and written
}

// Register returns what a register may hold. It is empty if the place is never reached, and
// may be so if the register is dead there.
func (s State) Register(reg ir.Reg) Value { return s.facts.export(s.regs[reg]) }

// Control returns what the Control bits of a device byte may be; its other bits are unknown.
func (s State) Control(address uint64) Value {
	return s.facts.export(value.Of(s.facts.hardware.read(s.machine.control, address)))
}

// Before returns what holds just before an instruction of the instance's function, whatever
// other contexts have done since the last event.
func (in *Instance) Before(instr *ir.Instr) State {
	state := State{in.facts, map[ir.Reg]value.Value{}, in.machineBefore(instr).machine}
	index := in.layout.segmentOf(instr)
	segment, n := &in.layout.segments[index], &in.nodes[index]
	if !n.reached {
		return state
	}
	for i, reg := range segment.live {
		state.regs[reg] = n.regs[i].Value
	}
	next := segment.from
	for _, earlier := range segment.instrs[:instr.ID-segment.instrs[0].ID] {
		if isStep(earlier.Op) {
			state.regs[earlier.Dst] = in.steps[next].result
			next++
		} else if earlier.Dst != 0 {
			state.regs[earlier.Dst] = in.recompute(earlier, state.regs)
		}
	}
	return state
}

// recompute evaluates a pure instruction in a frame that holds only its operands.
func (in *Instance) recompute(instr *ir.Instr, regs map[ir.Reg]value.Value) value.Value {
	small := *instr
	small.Args = append([]ir.Operand(nil), instr.Args...)
	f := frame{origins: in.facts.program.Objects, fn: in.Func, lawful: in.facts.disciplined, regs: make([]value.Value, 1, 4)}
	for i, arg := range instr.Args {
		if arg.Reg != 0 {
			small.Args[i].Reg, f.regs = ir.Reg(len(f.regs)), append(f.regs, regs[arg.Reg])
		}
	}
	return f.compute(&small)
}

// Callees returns the instances that a Call may enter.
func (in *Instance) Callees(instr *ir.Instr) []*Instance {
	if instr.Op != ir.Call {
		return nil
	}
	return in.nodes[in.layout.segmentOf(instr)].callees
}

// Reached reports whether a block may be entered.
func (in *Instance) Reached(b *ir.Block) bool { return in.nodes[in.layout.firstOf[b.Index]].reached }

// Feasible reports whether control may pass from one block straight to another.
func (in *Instance) Feasible(from, to *ir.Block) bool {
	for next := range in.successors(in.layout.segmentOf(from.Terminator())) {
		if next == in.layout.firstOf[to.Index] {
			return true
		}
	}
	return false
}

// Touches is Facts.Targets for this instance alone.
func (in *Instance) Touches(instr *ir.Instr) (spans []ir.Span) {
	if !isStep(instr.Op) {
		return nil
	}
	first := in.layout.stepFrom(instr)
	for steps := in.layout.steps; first > 0 && steps[first].Before > 0 && steps[first-1].Site == instr.Site; {
		first--
	}
	for _, part := range in.steps[first].address.Parts {
		if p, some := in.facts.wholeOf(in, first, in.piecesFrom(first), part.Object); some {
			spans = append(spans, p.span(part.Object))
		}
	}
	return spans
}

// Content returns the cell that holds a byte of an object, and every value that a load of
// that cell may ever give. Cells have at most 8 bytes, and partition the object. One may hold
// something else between the pieces of a store or a memset, if no other context can look at it then.
func (f *Facts) Content(id ir.ObjectID, offset int64) (ir.Span, Value) {
	return State{facts: f.analysis, machine: machine{phases: everyPhase}}.Content(id, offset)
}

// Content is Facts.Content for this place. It leaves out what is stored only in a later phase of
// the execution, and an initial value that has certainly been overwritten by then.
func (s State) Content(id ir.ObjectID, offset int64) (ir.Span, Value) {
	span, content := s.Stored(id, offset)
	if s.facts.objects[id].Storage != ir.Static && s.facts.objects[id].Storage != ir.Fixed {
		// A window may open between an Alloc and the stores that fill its instance.
		content = s.facts.export(content.Set.Join(value.Of(value.Any(int(8 * (span.To - span.From))))))
	}
	return span, content
}

// Stored is Content for an instance that has been filled since it was made.
func (s State) Stored(id ir.ObjectID, offset int64) (ir.Span, Value) {
	a, o := s.facts, s.facts.objects[id]
	p := bytesAt(offset, 1)
	switch word := int64(a.program.PointerBits / 8); {
	case o.Storage == ir.Heap && offset-offset%word+word <= o.mostSize:
		p = bytesAt(offset-offset%word, word)
	case o.Storage == ir.Static || o.Storage == ir.Local:
		p = cellOf(o.Shape, offset)
	}
	key := storedKey{p.span(id), s.machine.phases.history(), o.Storage == ir.Static && o.isCovered(s.machine.written, p)}
	content, known := a.stored.Load(key)
	if !known {
		var initial value.Value
		if !key.overwritten {
			initial = a.initial(o, p)
		}
		content = a.export(a.everContent(o, p, initial, func(w *write) bool { return w.phases&key.history != 0 }))
		a.stored.Store(key, content)
	}
	return key.Span, content.(Value)
}

// storedKey is all that the result of Stored depends on.
type storedKey struct {
	ir.Span
	history     phases
	overwritten bool
}

// cellOf returns the scalar of a shape that holds a byte. Where members overlap, the first one counts.
func cellOf(shape *ir.Shape, offset int64) footprint {
	inner, start := (*ir.Shape)(nil), int64(0)
	switch {
	case shape == nil || offset >= shape.Size:
	case shape.Kind == ir.Array && shape.Element.Size > 0:
		inner, start = shape.Element, offset-offset%shape.Element.Size
	case shape.Kind == ir.Struct || shape.Kind == ir.Union:
		var end int64
		for _, m := range shape.Members {
			if m.Offset >= end && m.Offset <= offset && m.Shape != nil && m.Offset+m.Shape.Size <= shape.Size {
				inner, start, end = m.Shape, m.Offset, m.Offset+m.Shape.Size
			}
		}
	case shape.Size <= 8:
		return bytesAt(0, shape.Size)
	}
	if inner == nil {
		return bytesAt(offset, 1)
	}
	p := cellOf(inner, offset-start)
	return bytesAt(start+p.first, p.size)
}
