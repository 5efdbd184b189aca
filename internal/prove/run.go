package prove

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// A row of frames is a place, the caller's frame, and the registers that are live at the place.
const (
	framePlace = iota
	frameCaller
	frameRegs
)

// run follows a state to the end of its block, or to the next gap.
func (e *explorer) run(s state) {
	at := e.restore(s.frame)
	e.now, e.values = s, append(e.values[:0], e.memories.row(s.memory)...)
	if s.atomic == 0 {
		e.now.flags &= isVictim
	}
	for i := range at.steps {
		st := &at.steps[i]
		if st.Op.IsPure() {
			e.regs[st.Dst] = e.compute(st)
			continue
		}
		if e.now.flags&inGap != 0 && e.now.atomic == 0 && needsGap(st) {
			e.pause(at.body, at.steps[i:], e.now)
			return
		}
		if st.Op.IsTerminator() {
			e.transfer(at.body, at.steps)
		} else if !e.execute(at.body, at.steps[i:]) {
			return
		}
	}
}

// needsGap reports whether a gap must not be put off until after a step.
func needsGap(s *step) bool {
	return s.role != ignored || s.Op == ir.AtomicBegin || s.Op == ir.Wait || s.Op == ir.Return
}

// restore loads the registers of a frame, and returns its place.
func (e *explorer) restore(frame int32) *place {
	row := e.frames.row(frame)
	at := e.places[row[framePlace]]
	for i, reg := range at.live {
		e.regs[reg] = row[frameRegs+i]
	}
	e.caller = row[frameCaller]
	return at
}

// frameAt returns the running call as it stands before the first of some steps.
func (e *explorer) frameAt(b *body, steps []step) int32 {
	number, _ := e.frames.number(e.rowAt(b, steps))
	return number
}

// rowAt is frameAt, as a row that is good until the next use of scratch.
func (e *explorer) rowAt(b *body, steps []step) []int32 {
	at := e.placeAt(b, steps)
	e.scratch = append(e.scratch[:0], at, e.caller)
	for _, reg := range e.places[at].live {
		e.scratch = append(e.scratch, e.regs[reg])
	}
	return e.scratch
}

// pause leaves a state to be taken up before the first of some steps, with the present memory and registers.
func (e *explorer) pause(b *body, steps []step, s state) {
	s.frame, s.memory = e.frameAt(b, steps), e.memory()
	e.push(s)
}

// stall stops the running activation for good. Others still get the gap that it owes them.
func (e *explorer) stall() {
	if s := e.now; s.flags&inGap != 0 {
		s.frame, s.held, s.memory = 0, 0, e.memory()
		e.push(s)
	}
}

func (e *explorer) operand(s *step, i int) word {
	switch arg := s.Args[i]; {
	case arg.Reg != 0:
		if !s.needed[arg.Reg] {
			return anything
		}
		return e.regs[arg.Reg]
	case i < len(s.constants):
		return s.constants[i]
	default:
		return e.name(e.constant(arg))
	}
}

func (s *step) width() int { return s.Block.Func.Regs[s.Dst].Width }

func (e *explorer) compute(s *step) word {
	x, last := e.operand(s, 0), e.operand(s, len(s.Args)-1)
	if s.Op != ir.Select {
		return e.apply(s.Op, s.width(), x, last)
	}
	return e.selected(x, e.operand(s, 1), last)
}

// execute does the first of some steps, and reports whether the run goes on.
func (e *explorer) execute(b *body, steps []step) bool {
	s := &steps[0]
	if s.role != ignored {
		if !e.hold(s.Instr) {
			return false
		}
		e.now.flags |= inGap
	}
	// What a step means to the monitor depends on registers that it may overwrite.
	t, result := e.touchOf(s), anything
	switch s.Op {
	case ir.Input:
		result = e.name(value.Of(value.Any(s.width())))
	case ir.Alloc:
		o := e.Program.Objects[s.Object]
		result = e.name(value.Into(o, value.Exactly(e.Program.PointerBits, o.Address)))
	case ir.Load:
		result = e.load(s, t)
	case ir.Store, ir.SetBits:
		e.store(s, t)
	case ir.Assume:
		if !e.mayBe(e.operand(s, 0), 1) {
			e.stall()
			return false
		}
	case ir.AtomicBegin:
		e.now.atomic++
	case ir.AtomicEnd:
		e.now.atomic = max(e.now.atomic-1, 0)
	case ir.Wait:
		var passes bool
		if result, passes = e.wait(s, t); !passes {
			return false
		}
	case ir.Lock, ir.Unlock, ir.Unsupported, ir.Spawn:
		e.clobber(s)
	}
	if s.Op == ir.Call && s.role != ignored {
		e.call(b, steps)
		return false
	}
	var fork state
	goesOn := true
	if s.role != ignored {
		fork, goesOn = e.observe(s, t)
	}
	if e.regs[s.Dst] = result; fork.watch != 0 {
		e.pause(b, steps[1:], fork)
	}
	if goesOn && s.Op == ir.Spawn && s.role == acts {
		e.spawn(b, steps)
		return false
	}
	return goesOn
}

// transfer follows the terminator that ends the steps of a run.
func (e *explorer) transfer(b *body, steps []step) {
	switch s := &steps[len(steps)-1]; {
	case s.Op == ir.Exit || s.Op == ir.Return && e.caller == 0:
		e.finish()
	case s.Op == ir.Return:
		e.leave(s)
	case b.feasible[s.Block.Index] == [2]bool{true, true}:
		e.branch(b, steps)
	case b.feasible[s.Block.Index][0]:
		e.jump(b, s.Block, 0)
	case b.feasible[s.Block.Index][1]:
		e.jump(b, s.Block, 1)
	default:
		e.stall()
	}
}

func (e *explorer) jump(b *body, from *ir.Block, edge int) {
	to := from.Succs[edge]
	steps := e.stepsOf(b, to)
	row, at := e.rowAt(b, steps), e.places[steps[0].place]
	for i, reg := range at.live {
		if at.entries > e.limits.EntriesOfBlock || to.Index <= from.Index && !b.admits(reg, row[frameRegs+i], to.Loop, e.limits.ValuesInLoop) {
			row[frameRegs+i] = anything
		}
	}
	next, fresh := e.now, false
	if next.frame, fresh = e.frames.number(row); fresh {
		at.entries++
	}
	next.memory = e.memory()
	e.push(next)
}

// admits reports whether a register may keep its value for another turn of a loop.
func (b *body) admits(reg ir.Reg, x word, loop *ir.Loop, most int) bool {
	if x == anything || !b.changes(loop, reg) {
		return true
	}
	if b.quotas[reg] == nil {
		b.quotas[reg] = new(quota)
	}
	return b.quotas[reg].admits(x, most)
}
