package unroll

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// synchronise executes the instructions that concern the schedule.
func (u *unroller) synchronise(f *frame, instr *ir.Instr) {
	mark := u.mark(instr)
	switch instr.Op {
	case ir.AtomicBegin:
		if u.openSection() {
			u.emit(term.True, Step{Kind: Begin, Mark: mark})
		}
	case ir.AtomicEnd:
		if u.section.depth--; u.section.depth == 0 {
			u.emit(term.True, Step{Kind: End, Mark: mark})
			u.section = section{}
		}
	case ir.Sleep:
		u.emit(term.True, Step{Kind: Sleep, Mark: mark})
	case ir.Spawn:
		u.spawn(f, instr, mark)
	case ir.Wait:
		u.block(f, Step{Kind: Wait, Mark: mark, Value: u.operand(f, instr.Args[1])}, 1)
	case ir.Lock:
		shared := u.operand(f, instr.Args[2]).Bits
		u.block(f, Step{Kind: Lock, Mark: mark, Value: u.operand(f, instr.Args[1]), Mask: shared}, ir.MutexSize)
	default:
		u.block(f, Step{Kind: Unlock, Mark: mark}, ir.MutexSize)
	}
}

// openSection enters an atomic section, and reports whether it is the outermost.
func (u *unroller) openSection() bool {
	if u.section.depth++; u.section.depth == 1 {
		u.sections++
		u.section.number = u.sections
	}
	return u.section.depth == 1
}

// block emits a Wait, Lock or Unlock for each place that it may work on, and one for none.
func (u *unroller) block(f *frame, step Step, size int) {
	instr := step.Mark.Instr
	places, valid := u.resolve(instr, u.operand(f, instr.Args[0]), size)
	places = append(places, pointee{when: u.b.Not(valid)})
	outer := u.section
	if step.Kind == Wait {
		u.openSection()
	}
	inner := u.section
	var result memory.Value
	for _, p := range places {
		if u.b.And(u.guard, p.when) == term.False {
			continue
		}
		if step.Kind != Unlock {
			u.section = outer
			u.emit(p.when, Step{Kind: Approach, Mark: step.Mark})
			u.section = inner
		}
		step.Place = p.Place
		step.Outcomes[0] = u.variable(1, Variable{Source: Outcome, Index: len(u.Steps)})
		got := step.Outcomes[0]
		if step.Kind == Wait && u.b.Eq(step.Value.Bits, u.b.Const(u.b.Width(step.Value.Bits), uint64(ir.Forever))) == term.True {
			got = term.True // or it would not be over
		}
		u.emit(p.when, step)
		result = u.merge(p.when, u.plain(got), result)
	}
	f.regs[instr.Dst] = result
}

func (u *unroller) spawn(f *frame, instr *ir.Instr, mark Mark) {
	callees, _ := u.callees(f, instr)
	records, _ := u.resolve(instr, u.operand(f, instr.Args[2]), ir.TaskRecordSize)
	argument := u.resize(u.operand(f, instr.Args[1]), u.program.PointerBits)
	spawned := term.False
	for _, callee := range callees {
		for _, record := range records {
			if task := u.tasks[callee.fn]; task != nil && u.Context.Handler == nil && !u.window {
				when := u.b.And(callee.when, record.when)
				u.emit(when, Step{Kind: Spawn, Mark: mark, Place: record.Place, Value: argument, Task: task})
				spawned = u.b.Or(spawned, when)
			}
		}
	}
	u.cut(u.b.Not(spawned), instr)
}
