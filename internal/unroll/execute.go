package unroll

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

func (u *unroller) execute(f *frame, instr *ir.Instr) {
	switch instr.Op {
	case ir.Input:
		f.regs[instr.Dst] = u.plain(u.input(f.fn.Regs[instr.Dst].Width, u.mark(instr)))
	case ir.Alloc:
		u.alloc(f, instr)
	case ir.Extent:
		u.extent(f, instr)
	case ir.Free:
		u.free(f, instr)
	case ir.Load:
		if u.load(f, instr); u.b.Abandoned {
			u.Exhausted = true
			u.cut(term.True, instr)
		}
	case ir.Store, ir.SetBits:
		u.store(f, instr)
	case ir.Call:
		u.dispatch(f, instr)
	case ir.Assume:
		u.keep(u.operand(f, instr.Args[0]).Bits)
	case ir.Assert:
		u.emit(term.True, Step{Kind: Check, Mark: u.mark(instr), Mask: u.operand(f, instr.Args[0]).Bits})
	case ir.Unsupported:
		u.emit(term.True, Step{Kind: Unsupported, Mark: u.mark(instr)})
		u.keep(term.False)
	case ir.Self:
		f.regs[instr.Dst] = u.record
	case ir.AtomicBegin, ir.AtomicEnd, ir.Sleep, ir.Spawn, ir.Wait, ir.Lock, ir.Unlock:
		u.synchronise(f, instr)
	case ir.Jump:
		u.send(f, term.True, instr.Block.Succs[0])
	case ir.Branch:
		u.branch(f, instr)
	case ir.Return, ir.Exit:
		u.leave(f, instr)
	case ir.Halt:
		u.keep(term.False)
	default:
		if f.regs[instr.Dst] = u.compute(f, instr); instr.Output {
			u.observe(f.regs[instr.Dst])
		}
	}
}

func (u *unroller) input(width int, mark Mark) term.Term {
	return u.variable(width, Variable{Source: Chosen, Mark: mark})
}

func (u *unroller) operand(f *frame, arg ir.Operand) memory.Value {
	if arg.Reg != 0 {
		return u.register(f, arg.Reg)
	}
	return symbolic.Constant(u.b, arg)
}

func (u *unroller) register(f *frame, reg ir.Reg) memory.Value {
	if f.regs[reg].Bits == 0 {
		return u.number(f.fn.Regs[reg].Width, 0)
	}
	return f.regs[reg]
}

// resize fits a value, which may be missing, to a width.
func (u *unroller) resize(v memory.Value, width int) memory.Value {
	if v.Bits == 0 {
		return u.number(width, 0)
	}
	return memory.Value{Bits: u.b.Resize(v.Bits, width), Origin: v.Origin}
}

func (u *unroller) choose(when term.Term, then, otherwise memory.Value) memory.Value {
	return memory.Choose(u.b, when, then, otherwise)
}

// merge is choose for values of which either may be missing, and is then zero or not needed.
func (u *unroller) merge(when term.Term, then, otherwise memory.Value) memory.Value {
	if otherwise.Bits == 0 {
		return then
	}
	return u.choose(when, u.resize(then, u.b.Width(otherwise.Bits)), otherwise)
}

func (u *unroller) compute(f *frame, instr *ir.Instr) memory.Value {
	var args [3]memory.Value
	for i, arg := range instr.Args {
		args[i] = u.operand(f, arg)
	}
	return symbolic.Compute(u.b, instr.Op, f.fn.Regs[instr.Dst].Width, args)
}
