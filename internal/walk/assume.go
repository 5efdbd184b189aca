package walk

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// assumptions has the terms of the assumed state. They are the same in each walk, so that what is learnt about them lasts.
type assumptions struct {
	bytes     map[byteKey]cell
	values    map[ir.Span]memory.Value
	registers map[frameKey]map[ir.Reg]memory.Value
	controls  map[window.Point]flow.State
	indices   map[spotKey]term.Term
	written   map[ir.Span]*writers
	doors     map[door][]window.Point
	inputs    map[inputKey]term.Term
}

type byteKey struct {
	object  ir.ObjectID
	offset  int64
	atReset bool
	start   window.Point // for control bytes
}

type frameKey struct {
	actor int
	window.Point
}

// inputKey names an input by how many of its instruction the path has had before.
type inputKey struct {
	instr       *ir.Instr
	count, part int
}

type spotKey struct {
	touch
	number int
}

func (a *assumptions) init() {
	*a = assumptions{
		map[byteKey]cell{}, map[ir.Span]memory.Value{}, map[frameKey]map[ir.Reg]memory.Value{},
		map[window.Point]flow.State{}, map[spotKey]term.Term{}, map[ir.Span]*writers{}, map[door][]window.Point{}, map[inputKey]term.Term{},
	}
}

// cached returns what a map has for a key, which it makes if need be.
func cached[K comparable, V any](known map[K]V, key K, make func() V) V {
	v, ok := known[key]
	if !ok {
		v = make()
		known[key] = v
	}
	return v
}

func (w *walk) variable(key spotKey, width int) term.Term {
	return cached(w.indices, key, func() term.Term { return w.b.Var(width) })
}

// fresh returns a variable for a part of what the present step takes from outside.
func (w *walk) fresh(part, width int) term.Term {
	instr := w.steps[w.now()].instr
	if part == 0 {
		w.counts.set(int(instr.ID), w.counts.items[instr.ID]+1)
	}
	return cached(w.inputs, inputKey{instr, int(w.counts.items[instr.ID]), part}, func() term.Term { return w.b.Var(width) })
}

func (w *walk) writersAt(span ir.Span) *writers {
	return cached(w.written, span, func() *writers { return w.writersOf(span) })
}

func (w *walk) anyOf(width int, values flow.Value) memory.Value {
	return symbolic.AnyOf(w.b, w.program, width, values.Set, w.b.Var)
}

func (w *walk) registersAt(actor int, at window.Point) map[ir.Reg]memory.Value {
	return cached(w.registers, frameKey{actor, at}, func() map[ir.Reg]memory.Value {
		regs, state, f := map[ir.Reg]memory.Value{}, at.Instance.Before(at.Instr), at.Instance.Func
		for _, reg := range w.unroller.Liveness(f).At(at.Instr) {
			regs[reg] = w.anyOf(f.Regs[reg].Width, state.Register(reg))
		}
		return regs
	})
}

func (w *walk) recordOf(c *flow.Context) memory.Value {
	record := ir.Const(w.program.PointerBits, 0)
	if c.Handler == nil && w.program.Scheduler.Policy != ir.NoTasks {
		span := w.records[c.ID]()
		record.Origin, record.Bits = span.Object, w.program.Objects[span.Object].Address+uint64(span.From)
	}
	return symbolic.Constant(w.b, record)
}

// initial returns the cell that holds a byte until it is written.
func (w *walk) initial(origin symbolic.Origin, offset int64) cell {
	key := byteKey{object: origin.Object(), offset: offset}
	zero := cell{Span: ir.Span{Object: key.object, From: offset, To: offset + 1}, Value: w.plain(w.b.Const(8, 0))}
	switch known := w.program.Controller.Bytes[uint64(offset)]; {
	case origin.Serial() != 0:
		return zero
	case key.object != ir.Device:
		key.atReset = w.isReset()
		return cached(w.bytes, key, func() cell { return w.content(zero) })
	case known.Control == 0 || w.isReset():
		zero.Bits = w.b.Const(8, uint64(known.Reset))
		return zero
	}
	key.start = w.Point
	return cached(w.bytes, key, func() cell {
		state := cached(w.controls, w.Point, func() flow.State { return w.Point.Instance.Before(w.Point.Instr) })
		return cell{Span: zero.Span, Value: w.anyOf(8, state.Control(uint64(offset))), assumed: true}
	})
}

// content returns the cell of an object's assumed instance that holds a byte, which is otherwise zero.
func (w *walk) content(zero cell) cell {
	object := w.program.Objects[zero.Object]
	varies := object.Arbitrary || !w.isReset() && symbolic.Varies(w.facts, object, false)
	content := symbolic.AtReset(w.b, object)
	if varies {
		content = symbolic.Cells(w.facts, object, symbolic.AssumedSize(object), func(span ir.Span, values flow.Value) memory.Value {
			return cached(w.assumptions.values, span, func() memory.Value { return w.anyOf(8*int(span.To-span.From), values) })
		})
	}
	if zero.From >= content.Zero() {
		return zero
	}
	c := content.At(zero.From, 1)
	return cell{Span: ir.Span{Object: object.ID, From: c.Offset, To: c.Offset + int64(c.Size)}, Value: c.Value, assumed: varies}
}
