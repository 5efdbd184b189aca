package concolic

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// value is what a register holds.
type value struct {
	memory.Value
	// source is the step that made it. print is a hash of how, which tells the tests i < 3 of two turns apart.
	source stepID
	print  uint32
}

func mix(a, b uint32) uint32 { return (a^b)*0x9E3779B1 + a>>15 }

func (w *run) operand(arg ir.Operand) value {
	if arg.Reg != 0 {
		if v := w.regs.items[w.firstReg+int(arg.Reg)]; v.Bits != 0 {
			return v
		}
	}
	if arg.Origin == 0 {
		return value{Value: w.plain(w.b.Const(int(arg.Width), arg.Bits)), print: uint32(arg.Bits)}
	}
	return value{Value: symbolic.Constant(w.b, arg), print: uint32(arg.Bits)}
}

func (w *run) assign(reg ir.Reg, v value) {
	if reg != 0 && v.Bits != 0 {
		v.Bits = w.b.Resize(v.Bits, w.instance.Func.Regs[reg].Width)
		w.regs.set(w.firstReg+int(reg), v)
	}
}

// give sets the result of the present step.
func (w *run) give(instr *ir.Instr, v memory.Value) {
	w.assign(instr.Dst, value{v, w.now(), uint32(v.Bits)})
}

func (w *run) plain(bits term.Term) memory.Value {
	return memory.Value{Bits: bits, Origin: w.none}
}

// begin records a step for an instruction, and returns its first operands.
func (w *run) begin(instr *ir.Instr) (args [3]value) {
	s := w.record(instr)
	for i, arg := range instr.Args[:min(len(args), len(instr.Args))] {
		args[i] = w.operand(arg)
		s.inputs[i] = args[i].source
	}
	return args
}

// execute runs an instruction that is no event.
func (w *run) execute(instr *ir.Instr) outcome {
	if instr.Op == ir.Jump {
		return w.enter(w.block.Succs[0])
	}
	args, width := w.begin(instr), w.instance.Func.Regs[instr.Dst].Width
	switch instr.Op {
	case ir.Branch:
		return w.branch(args[0])
	case ir.Call:
		return w.call(instr, args[0])
	case ir.Return:
		return w.leave(args[0])
	case ir.Exit, ir.Halt:
		return stuck
	case ir.Assume:
		if !w.need(args[0].Bits) {
			return stuck
		}
	case ir.Input:
		w.give(instr, w.input(w.fresh(width)))
	case ir.Alloc:
		w.give(instr, w.alloc(w.program.Objects[instr.Object]))
	case ir.Extent:
		w.give(instr, w.plain(w.b.Const(width, w.extent(args[0].Value))))
	case ir.Self:
		w.give(instr, w.actor.record)
	case ir.AtomicEnd:
		w.atomic, w.latest = max(0, w.atomic-1), w.now()
	default:
		if instr.Op.ReadsFloats() {
			w.takeForFloat(args[0].Bits)
			w.takeForFloat(args[1].Bits)
		}
		if instr.Op >= ir.UDiv && instr.Op <= ir.SRem {
			w.settleDivisor(args[1].Bits)
		}
		result := symbolic.Compute(w.b, instr.Op, width, [3]memory.Value{args[0].Value, args[1].Value, args[2].Value})
		w.assign(instr.Dst, value{result, w.now(), mix(mix(args[0].print, args[1].print), args[2].print)})
	}
	w.next++
	return going
}

// settleDivisor gives a divisor a value other than zero for good, since few conditions on a quotient of two unknowns can be met.
func (w *run) settleDivisor(divisor term.Term) {
	if !w.isFixed(divisor) {
		w.want(w.b.Not(w.b.Eq(divisor, w.b.Const(w.b.Width(divisor), 0))))
		w.fix(divisor)
	}
}

// nearest returns the options that can lead to the goal, in the order of their distances.
func nearest[T any](options []T, distance func(T) int) []T {
	options = slices.DeleteFunc(slices.Clone(options), func(option T) bool { return distance(option) >= window.Far })
	slices.SortStableFunc(options, func(a, b T) int { return cmp.Compare(distance(a), distance(b)) })
	return options
}

// pick returns the first option not tried yet whose condition can be met, and makes that a choice.
func pick[T any](w *run, options []T, condition func(T) term.Term) (option T, ok bool) {
	c := w.choose(listed, true)
	for c.options = len(options); c.option < c.options; c.option++ {
		if w.wantFor(c, condition(options[c.option])) {
			return options[c.option], true
		}
	}
	return option, false
}

func (w *run) call(instr *ir.Instr, address value) outcome {
	callees, open := w.instance.Callees(instr), w.open
	if len(callees) == 0 {
		return stuck
	}
	callee := callees[0]
	if len(callees) > 1 || instr.Args[0].Reg != 0 {
		callees = nearest(callees, func(in *flow.Instance) int { return w.compass.Into(instr, in).From(in.Func.Blocks[0]) })
		named := func(in *flow.Instance) term.Term {
			return w.points(address, touch{originOf(in.Func.Object), ir.Span{Object: in.Func.Object}})
		}
		var ok bool
		if callee, ok = pick(w, callees, named); !ok {
			return stuck
		}
		open = &region{step: w.now(), outer: open}
	}
	f := w.newFrame(callee)
	f.caller, f.call, f.around, f.compass = w.frame, instr, w.open, w.compass.Into(instr, callee)
	for i, param := range callee.Func.Params[:min(len(callee.Func.Params), len(instr.Args)-1)] {
		v := w.operand(instr.Args[i+1])
		v.Bits = w.b.Resize(v.Bits, callee.Func.Regs[param].Width)
		w.regs.items[f.firstReg+int(param)] = v
	}
	w.frame, w.block, w.next, w.open = f, callee.Func.Blocks[0], 0, open
	return going
}

// leave returns from a call. If no caller is known, it assumes one.
func (w *run) leave(result value) outcome {
	result.source = w.now()
	switch f := w.frame; {
	case f.caller != nil:
		w.frame, w.block, w.next, w.open = f.caller, f.call.Block, f.call.Index(), f.around
	case w.outer != nil && w.context().Handler != nil:
		return w.withdraw()
	default:
		callers := nearest(f.instance.Callers, func(at window.Point) int { return f.compass.Out(at.Instance).Beyond(at.Instr) })
		if i := slices.IndexFunc(callers, w.isAdvised); i > 0 {
			callers[0], callers[i] = callers[i], callers[0]
		}
		at, ok := pick(w, callers, func(window.Point) term.Term { return term.True })
		if !ok {
			return stuck
		}
		w.choices[len(w.choices)-1].guided = w.isAdvised(at)
		w.open = &region{step: w.now()}
		w.assumeFrame(&w.actor, at)
		w.compass = f.compass.Out(at.Instance)
	}
	w.assign(w.block.Instrs[w.next].Dst, result)
	w.next++
	return going
}
