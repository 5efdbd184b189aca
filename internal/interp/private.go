package interp

import "github.com/irqcheck/irqcheck/ir"

const (
	// stride is how many private instructions run in one go, and so how far the machine looks ahead.
	stride = 1 << 20
	// maxDepth bounds the frames of an activation.
	maxDepth = 1 << 14
)

// advance runs private instructions. The activation is still computing afterwards only
// if it has used up a stride or its calls are too deep.
func (m *machine) advance(a *activation) {
	var spin spinCheck
	for end := m.instructions + stride; a.status == computing && m.instructions < end && len(a.frames) <= maxDepth; {
		f := a.top()
		registers := a.registers[f.registers:]
		instr := m.runPure(a, f, registers)
		if m.skipper != nil && a.sections == 0 {
			if at := m.skipper.anchors.at[instr.ID]; at != nil && m.passAnchor(a, at) {
				spin.saved = nil
				continue
			}
		}
		if instr.Op != ir.Jump && instr.Op != ir.Branch {
			m.runPrivate(a, instr)
			spin.saved = nil
			continue
		}
		m.retire(a, f, instr)
		from := f.block
		if f.block, f.index = from.Succs[0], 0; instr.Op == ir.Branch && operand(registers, &instr.Args[0]).bits == 0 {
			f.block = from.Succs[1]
		}
		if f.block.Index <= from.Index && spin.repeats(f.block, registers) {
			a.status = spinning
		}
	}
	if m.atomic == a && a.sections == 0 {
		m.atomic = nil
	}
}

// lookAhead finds the next step of each task, on which the scheduler depends, and
// whether an atomic section closes before the next step of its activation.
func (m *machine) lookAhead() {
	for a := range m.live {
		matters := a == m.atomic || a.handler == nil && m.program.Scheduler.Policy != ir.NoTasks
		if matters && a.status == computing && !a.overdue && m.ctx.Err() == nil {
			m.advance(a)
			a.overdue = a.status == computing
		}
	}
	m.noticeBlocking()
}

// retire counts an instruction and moves past it.
func (m *machine) retire(a *activation, f *frame, instr *ir.Instr) {
	m.count(a, instr)
	f.index++
}

// runPure runs up to the first instruction that is not pure, and returns it.
func (m *machine) runPure(a *activation, f *frame, registers []value) *ir.Instr {
	widths := f.block.Func.Regs
	for {
		instr := f.instr()
		if !instr.Op.IsPure() {
			return instr
		}
		registers[instr.Dst] = compute(instr, widths[instr.Dst].Width, registers)
		m.retire(a, f, instr)
	}
}

func compute(instr *ir.Instr, width int, registers []value) value {
	x, y := operand(registers, &instr.Args[0]), value{}
	if len(instr.Args) > 1 {
		y = operand(registers, &instr.Args[1])
	}
	switch {
	case instr.Op == ir.Select && x.bits != 0:
		return y
	case instr.Op == ir.Select:
		return operand(registers, &instr.Args[2])
	case instr.Op == ir.Same:
		return truth(same(x, y))
	}
	result := value{bits: ir.Eval(instr.Op, int(instr.Args[0].Width), width, x.bits, y.bits)}
	switch rule := instr.Op.OriginRule(); {
	case rule == ir.NoOrigin, rule == ir.OffsetOrigin && y.origin != 0:
	case rule == ir.EitherOrigin && x.origin == 0:
		result.origin = y.origin
	case instr.Op == ir.ToPointer && x.origin == 0 && result.bits != 0:
		result.origin = device
	default:
		result.origin = x.origin
	}
	return result
}

// runPrivate executes an instruction that is neither pure nor a jump, unless it is a step.
func (m *machine) runPrivate(a *activation, instr *ir.Instr) {
	f := a.top()
	switch instr.Op {
	case ir.Input:
		m.retire(a, f, instr)
		m.begin(a, instr)
		a.set(instr.Dst, value{bits: m.world.input(m, a, instr, 0, ir.Mask(64))})
		if e := m.record(a, Executed, instr); e != nil {
			e.After = m.export(a.operand(ir.Operand{Reg: instr.Dst}))
		}
		return
	case ir.Alloc:
		a.set(instr.Dst, m.allocate(a, instr))
	case ir.Extent:
		a.set(instr.Dst, m.extent(a.operand(instr.Args[0])))
	case ir.Self:
		a.set(instr.Dst, a.record)
	case ir.AtomicEnd:
		a.sections = max(a.sections-1, 0)
	case ir.Assume:
		if a.operand(instr.Args[0]).bits == 0 {
			a.status = rejected
			return
		}
	case ir.Call:
		m.call(a, instr)
		return
	default:
		if instr.Op != ir.Return || len(a.frames) == 1 || len(a.locals) > f.locals {
			a.status = poised
			return
		}
		m.retire(a, f, instr)
		m.leave(a, result(a, instr))
		return
	}
	m.retire(a, f, instr)
}

// function returns the function at an address, or nil.
func (m *machine) function(address value) *ir.Function {
	o := m.object(address.origin)
	if o == nil || o.Func == nil || len(o.Func.Blocks) == 0 || m.resolve(address).offset != 0 {
		return nil
	}
	return o.Func
}

func (m *machine) call(a *activation, instr *ir.Instr) {
	callee := m.function(a.operand(instr.Args[0]))
	if callee == nil {
		a.status = poised
		return
	}
	m.count(a, instr)
	m.begin(a, instr)
	if e := m.record(a, Executed, instr); e != nil {
		e.Callee = callee
	}
	caller := a.top().registers
	m.enter(a, callee)
	for i, param := range callee.Params[:min(len(callee.Params), len(instr.Args)-1)] {
		a.set(param, operand(a.registers[caller:], &instr.Args[i+1]))
	}
}

// result is the value of a Return or Exit.
func result(a *activation, instr *ir.Instr) value {
	if len(instr.Args) == 0 {
		return value{}
	}
	return a.operand(instr.Args[0])
}

// leave closes the innermost frame, and completes the Call of the next, if there is one.
func (m *machine) leave(a *activation, result value) {
	f := a.top()
	for _, local := range a.locals[f.locals:] {
		m.kill(local)
	}
	a.registers, a.locals, a.frames = a.registers[:f.registers], a.locals[:f.locals], a.frames[:len(a.frames)-1]
	if len(a.frames) > 0 {
		a.set(a.top().instr().Dst, result)
		a.top().index++
	}
}
