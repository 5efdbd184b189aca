package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// enter returns the frame in which a call starts.
func (e *explorer) enter(f *ir.Function, caller int32, args []word) int32 {
	b := e.bodyOf(f)
	at := e.placeAt(b, e.stepsOf(b, f.Blocks[0]))
	row := append(e.scratch[:0], at, caller)
	for _, reg := range e.places[at].live {
		if i := slices.Index(f.Params, reg); i >= 0 && i < len(args) {
			row = append(row, e.apply(ir.Copy, f.Regs[reg].Width, args[i], args[i]))
		} else {
			row = append(row, e.name(value.Of(value.Exactly(f.Regs[reg].Width, 0))))
		}
	}
	number, _ := e.frames.number(row)
	e.scratch = row
	return number
}

// calleesOf returns the functions that a Call or a Spawn may start now.
func (e *explorer) calleesOf(s *step) []*ir.Function {
	address := e.operand(s, 0)
	if address == anything || s.Args[0].Reg == 0 {
		return e.callees[s.Instr]
	}
	return slices.DeleteFunc(slices.Clone(e.callees[s.Instr]), func(f *ir.Function) bool {
		return !e.pointsInto(address, f.Object)
	})
}

func (e *explorer) call(b *body, steps []step) {
	s := &steps[0]
	if e.observeCall(s); e.depth() > e.limits.Calls {
		e.outcome = abandoned
		return
	}
	args := make([]word, len(s.Args)-1)
	for i := range args {
		args[i] = e.operand(s, i+1)
	}
	next, callees, caller := e.now, e.calleesOf(s), e.frameAt(b, steps)
	if next.memory = e.memory(); next.atomic == 0 {
		next.flags &^= inGap
	}
	for _, f := range callees {
		if e.roleOfFunction(f) == ignored {
			e.regs[s.Dst] = anything
			next.frame = e.frameAt(b, steps[1:])
		} else if e.affords(f) {
			next.frame = e.enter(f, caller, args)
		} else {
			e.outcome = abandoned
		}
		e.push(next)
	}
}

func (e *explorer) depth() (n int) {
	for frame := e.caller; frame != 0; frame = e.frames.row(frame)[frameCaller] {
		n++
	}
	return n
}

func (e *explorer) leave(s *step) {
	result := e.name(value.Of(value.Exactly(64, 0)))
	if len(s.Args) > 0 {
		result = e.operand(s, 0)
	}
	at := e.restore(e.caller)
	if call := &at.steps[0]; call.Dst != 0 {
		e.regs[call.Dst] = e.apply(ir.Copy, call.width(), result, result)
	}
	e.pause(at.body, at.steps[1:], e.now)
}
