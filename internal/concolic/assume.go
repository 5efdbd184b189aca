package concolic

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// assumptions has the terms of the assumed state. They are the same in each run, so that what is learnt about them lasts.
type assumptions struct {
	bytes     map[byteKey]cell
	variants  map[ir.Span][]knownCell
	registers map[frameKey]map[ir.Reg]memory.Value
	inputs    map[inputKey]term.Term
	indices   map[spotKey]term.Term
	states    map[window.Point]flow.State
}

type byteKey struct {
	object  ir.ObjectID
	offset  int64
	start   window.Point
	atReset bool
}

type knownCell struct {
	values flow.Value
	memory.Value
}

type frameKey struct {
	actor int
	window.Point
}

// inputKey names an input by how many of its instruction the path has had before.
type inputKey struct {
	instr ir.InstrID
	count int32
}

type spotKey struct {
	touch
	number int
}

func (a *assumptions) init() {
	a.bytes, a.variants, a.registers = map[byteKey]cell{}, map[ir.Span][]knownCell{}, map[frameKey]map[ir.Reg]memory.Value{}
	a.inputs, a.indices, a.states = map[inputKey]term.Term{}, map[spotKey]term.Term{}, map[window.Point]flow.State{}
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

func (w *run) variable(key spotKey, width int) term.Term {
	return cached(w.indices, key, func() term.Term { return w.b.Var(width) })
}

// fresh returns a variable for what the present step takes from outside.
func (w *run) fresh(width int) term.Term {
	instr := w.steps[w.now()].instr
	w.counts.set(int(instr.ID), w.counts.items[instr.ID]+1)
	return cached(w.inputs, inputKey{instr.ID, w.counts.items[instr.ID]}, func() term.Term { return w.b.Var(width) })
}

func (w *run) writersAt(span ir.Span) *writers {
	return cached(w.written, span, func() *writers { return w.writersOf(span) })
}

func (w *run) anyOf(width int, values flow.Value) memory.Value {
	return symbolic.AnyOf(w.b, w.program, width, values.Set, w.b.Var)
}

func (w *run) registersAt(actor int, at window.Point) map[ir.Reg]memory.Value {
	return cached(w.registers, frameKey{actor, at}, func() map[ir.Reg]memory.Value {
		regs, state, f := map[ir.Reg]memory.Value{}, at.Instance.Before(at.Instr), at.Instance.Func
		for _, reg := range w.unroller.Liveness(f).At(at.Instr) {
			regs[reg] = w.anyOf(f.Regs[reg].Width, state.Register(reg))
		}
		w.derive(regs, at.Instr)
		return regs
	})
}

// derive replaces the registers that the block has just computed from the others, so that an address agrees with its index.
func (w *run) derive(regs map[ir.Reg]memory.Value, next *ir.Instr) {
	before, known := next.Block.Instrs[:next.Index()], maps.Clone(regs)
	// Going forwards, a register has its final value only once its last setter is past.
	last := map[ir.Reg]*ir.Instr{}
	for _, instr := range before {
		last[instr.Dst] = instr
		delete(known, instr.Dst)
	}
	for _, instr := range before {
		var args [3]memory.Value
		derived := instr.Op.IsPure() && instr.Dst != 0
		for i := 0; derived && i < len(instr.Args); i++ {
			if arg := instr.Args[i]; arg.Reg == 0 {
				args[i] = symbolic.Constant(w.b, arg)
			} else {
				args[i], derived = known[arg.Reg]
			}
		}
		v, live := regs[instr.Dst]
		switch final := live && last[instr.Dst] == instr; {
		case derived:
			v = symbolic.Compute(w.b, instr.Op, next.Block.Func.Regs[instr.Dst].Width, args)
			if known[instr.Dst] = v; final {
				regs[instr.Dst] = v
			}
		case final:
			known[instr.Dst] = v
		default:
			delete(known, instr.Dst)
		}
	}
}

func (w *run) recordOf(c *flow.Context) memory.Value {
	record := ir.Const(w.program.PointerBits, 0)
	if c.Handler == nil && w.program.Scheduler.Policy != ir.NoTasks {
		span := w.records[c.ID]()
		record.Origin, record.Bits = span.Object, w.program.Objects[span.Object].Address+uint64(span.From)
	}
	return symbolic.Constant(w.b, record)
}

// initial returns the cell that holds a byte until it is written.
func (w *run) initial(origin symbolic.Origin, offset int64) cell {
	zero := cell{Span: ir.Span{Object: origin.Object(), From: offset, To: offset + 1}, Value: w.plain(w.b.Const(8, 0))}
	if origin.Serial() != 0 || zero.Object == ir.Device && !w.isDescribed(touch{origin, zero.Span}) {
		return zero
	}
	return cached(w.bytes, byteKey{zero.Object, offset, w.origin, w.isReset()}, func() cell {
		if zero.Object == ir.Device {
			return w.register(zero)
		}
		return w.content(zero)
	})
}

func (w *run) state() flow.State {
	return cached(w.states, w.origin, func() flow.State { return w.origin.Instance.Before(w.origin.Instr) })
}

// oneOf returns the cell for a span that may hold any of some values.
func (w *run) oneOf(span ir.Span, values flow.Value) cell {
	known := w.variants[span]
	i := slices.IndexFunc(known, func(c knownCell) bool { return c.values.Set.Equal(values.Set) })
	if i < 0 {
		i, known = len(known), append(known, knownCell{values, w.anyOf(8*int(span.To-span.From), values)})
		w.variants[span] = known
	}
	return cell{Span: span, Value: known[i].Value, assumed: true}
}

func (w *run) register(c cell) cell {
	known := w.program.Controller.Bytes[uint64(c.From)]
	if known.Control != 0 && !w.isReset() {
		return w.oneOf(c.Span, w.state().Control(uint64(c.From)))
	}
	c.Bits = w.b.Const(8, uint64(known.Reset))
	return c
}

// schedules reports whether a byte is part of what decides if a task may run. Left at zero, it lets all take turns:
// the static analysis has said where the intruder can come.
func (w *run) schedules(span ir.Span) bool {
	return w.program.Scheduler.Policy != ir.NoTasks && slices.ContainsFunc(w.facts.Contexts, func(c *flow.Context) bool {
		if c.Handler != nil {
			return false
		}
		record := w.records[c.ID]()
		record.To = record.From + ir.TaskResult
		return record.Overlaps(span)
	})
}

func (w *run) content(c cell) cell {
	object := w.program.Objects[c.Object]
	if object.Arbitrary || !w.isReset() && symbolic.Varies(w.facts, object, false) && !w.schedules(c.Span) {
		return w.oneOf(w.state().Stored(c.Object, c.From))
	}
	c.Value = symbolic.AtReset(w.b, object).At(c.From, 1).Value
	return c
}
