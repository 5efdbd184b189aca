package unroll

import (
	"github.com/irqcheck/irqcheck/internal/memory"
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
		u.load(f, instr)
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
		f.regs[instr.Dst] = u.compute(f, instr)
	}
}

func (u *unroller) input(width int, mark Mark) term.Term {
	return u.variable(width, Variable{Source: Chosen, Mark: mark})
}

func (u *unroller) operand(f *frame, arg ir.Operand) memory.Value {
	if arg.Reg != 0 {
		return u.register(f, arg.Reg)
	}
	value := u.number(int(arg.Width), arg.Bits)
	if arg.Origin != 0 {
		value.Origin = Origin(arg.Origin).Term(u.b)
	}
	return value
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

// compute evaluates a pure instruction.
func (u *unroller) compute(f *frame, instr *ir.Instr) memory.Value {
	b := u.b
	x, y := u.operand(f, instr.Args[0]), memory.Value{Origin: u.none}
	if len(instr.Args) > 1 {
		y = u.operand(f, instr.Args[1])
	}
	if instr.Op == ir.Select {
		return u.choose(x.Bits, y, u.operand(f, instr.Args[2]))
	}
	bits := b.Apply(instr.Op, f.fn.Regs[instr.Dst].Width, x.Bits, y.Bits)
	switch {
	case instr.Op == ir.ToPointer:
		isNull := b.Eq(bits, b.Const(b.Width(bits), 0))
		fixed := b.And(b.Eq(x.Origin, u.none), b.Not(isNull))
		return memory.Value{Bits: bits, Origin: b.Ite(fixed, Origin(ir.Device).Term(b), x.Origin)}
	case x.Origin == u.none && y.Origin == u.none:
		return u.plain(bits)
	case instr.Op == ir.Same:
		loose := b.Or(u.isLoose(x.Origin), u.isLoose(y.Origin))
		return u.plain(b.And(bits, b.Or(loose, b.Eq(x.Origin, y.Origin))))
	default:
		return memory.Value{Bits: bits, Origin: u.carry(instr.Op.OriginRule(), x.Origin, y.Origin)}
	}
}

// isLoose reports whether an origin ties a pointer to no particular object.
func (u *unroller) isLoose(origin term.Term) term.Term {
	return u.b.Or(u.b.Eq(origin, u.none), u.b.Eq(origin, Origin(ir.Device).Term(u.b)))
}

func (u *unroller) carry(rule ir.OriginRule, x, y term.Term) term.Term {
	switch {
	case rule == ir.NoOrigin:
		return u.none
	case rule == ir.FirstOrigin || y == u.none:
		return x
	case rule == ir.EitherOrigin:
		return u.b.Ite(u.b.Eq(x, u.none), y, x)
	default:
		return u.b.Ite(u.b.Eq(y, u.none), x, u.none)
	}
}
