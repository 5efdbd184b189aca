package encode

import (
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// task is the part of a lane that the scheduler sees.
type task struct {
	argument memory.Value
	record   record
	// ranLast holds if no other task has taken a step since this one did.
	ranLast term.Term
	// blocked lists the steps at which the lane may have stopped to wait.
	blocked []wait
}

// record is the record of a task.
type record struct {
	place
	address memory.Value
}

func (f *Formula) initTasks() {
	null := f.number(f.program.PointerBits, 0)
	for _, l := range f.handlers {
		l.record.address = null
	}
	for i, l := range f.tasks {
		l.argument, l.record.address, l.ranLast = null, null, f.b.Bool(i == 0)
		l.live = f.b.Bool(l.Parent == nil)
		l.number, l.activations = f.b.Const(symbolic.ActivationBits, uint64(i)), []int{i}
		f.activations = append(f.activations, activation{lane: l, begins: l.live, values: l.values})
		if l.Parent == nil && l.handler == nil && f.program.Scheduler.Policy != ir.NoTasks {
			span := seqz.RecordOf(f.seq.Facts, l.Trace.Context)
			l.record = f.recordAt(place{
				object: f.program.Objects[span.Object], origin: symbolic.Origin(span.Object).Term(f.b),
				offset: f.b.Const(f.program.PointerBits, uint64(span.From)), size: ir.TaskRecordSize,
				span: ir.Span{Object: span.Object, From: span.From, To: span.From + ir.TaskRecordSize},
			})
		}
	}
}

func (f *Formula) recordAt(at place) record {
	width := f.program.PointerBits
	bits := f.b.Apply(ir.Add, width, f.b.Const(width, at.object.Address), at.offset)
	return record{at, memory.Value{Bits: bits, Origin: at.origin}}
}

func (f *Formula) spawn(child *lane, active term.Term, at place, argument memory.Value) {
	if child == nil || active == term.False {
		return
	}
	if child.record.object != nil {
		argument = f.choose(active, argument, child.argument)
		at.origin, at.offset = f.b.Ite(active, at.origin, child.record.origin), f.b.Ite(active, at.offset, child.record.offset)
	}
	child.argument, child.record, child.live = argument, f.recordAt(at), f.b.Or(child.live, active)
	for variable := range child.values {
		if source := child.Trace.Variables[variable].Source; source == unroll.Argument || source == unroll.Record {
			delete(child.values, variable)
		}
	}
	born := &f.activations[child.activations[0]]
	born.begins = f.b.Or(born.begins, active)
	f.note(&event{lane: child, active: active})
	f.store.version++
}

func (f *Formula) finish(l *lane, active term.Term, result memory.Value) {
	l.live = f.unless(l.live, active)
	if l.handler != nil {
		f.setBits(active, l.handler.OnReturn)
		return
	}
	f.write(active, f.field(l.record.place, ir.TaskDone, 1), f.number(8, 1), 0)
	f.write(active, f.field(l.record.place, ir.TaskResult, f.program.PointerBits/8), result, 0)
}

// runTasks gives each task its turn, if no handler is active and control may pass to it.
func (f *Formula) runTasks() {
	b := f.b
	for _, turn := range f.seq.Turns(f.round) {
		l := f.tasks[turn.Task]
		running := f.unless(l.live, b.Or(f.preempted, f.frozen))
		if l.live == term.False {
			continue
		}
		if len(f.tasks) == 1 {
			f.run(l, running, turn.Steps)
			continue
		}
		running = b.And(running, f.mayResume(l))
		onSwitch := f.program.Scheduler.OnSwitch
		if f.consults(onSwitch) {
			running = b.And(running, b.Var(1))
			f.setBits(f.unless(running, l.ranLast), onSwitch)
		}
		moved := f.run(l, running, turn.Steps)
		if f.consults(onSwitch) {
			f.legal = b.And(f.legal, b.Or(moved, b.Not(running)))
		}
		for _, other := range f.tasks {
			other.ranLast = b.Ite(moved, b.Bool(other == l), other.ranLast)
		}
	}
}

// consults reports whether the program depends on a byte that one of the writes changes.
func (f *Formula) consults(writes []ir.Bits) bool {
	for _, w := range writes {
		if f.seq.Needs(w.Address) {
			return true
		}
	}
	return false
}

// mayResume returns when control may pass to a task from the one that ran last.
func (f *Formula) mayResume(l *lane) term.Term {
	may := f.b.Or(l.ranLast, f.controller(term.True).Holds(f.program.Scheduler.Gates))
	for _, other := range f.tasks {
		if may != term.True && other != l {
			may = f.b.Or(may, f.unless(other.ranLast, f.isReady(other)))
		}
	}
	return may
}

// permits returns when the scheduler lets a running lane take its next step.
func (f *Formula) permits(l *lane, moved term.Term) term.Term {
	b := f.b
	if l.handler != nil || f.program.Scheduler.Policy == ir.NoTasks {
		return term.True
	}
	awake := f.isZero(f.recorded(l, l.Held, ir.TaskHeld, 1))
	if f.program.Scheduler.Policy != ir.FixedPriority {
		return awake
	}
	keeps := f.unless(b.Or(l.ranLast, moved), f.controller(term.True).Holds(f.program.Scheduler.Gates))
	if keeps == term.True {
		return awake
	}
	outranked, own := term.False, f.urgency(l, l)
	for _, other := range f.tasks {
		if other == l || other.live == term.False {
			continue
		}
		if above := b.Apply(ir.ULt, 1, own, f.urgency(other, l)); above != term.False {
			outranked = b.Or(outranked, b.And(above, f.isReady(other)))
		}
	}
	return b.And(awake, b.Or(keeps, b.Not(outranked)))
}

// consult reads a field of the scheduler's state.
func (f *Formula) consult(at place, offset, size int) memory.Value {
	if at.object != nil {
		f.store.consulted[at.object.ID] = true
	}
	return f.peek(term.True, f.field(at, offset, size))
}

// recorded returns a field of a live task's record.
func (f *Formula) recorded(l *lane, field seqz.Field, offset, size int) term.Term {
	if field.Fixed {
		return f.b.Const(8*size, field.Value)
	}
	return f.consult(l.record.place, offset, size).Bits
}

func (f *Formula) isReady(l *lane) term.Term {
	ready := f.b.And(l.live, f.isZero(f.recorded(l, l.Held, ir.TaskHeld, 1)))
	for _, w := range l.blocked {
		ready = f.unless(ready, f.isBlocked(l, w))
	}
	return ready
}

// urgency returns the priority of a task, raised to that of those that wait for it, while running runs.
func (f *Formula) urgency(l, running *lane) term.Term {
	b := f.b
	priority := func(of *lane) term.Term { return f.recorded(of, of.Priority, ir.TaskPriority, 2) }
	urgency := priority(l)
	for _, waiter := range f.tasks {
		if waiter == l || waiter == running {
			continue
		}
		lends := term.False
		for _, w := range waiter.blocked {
			if w.step.Kind == unroll.Lock {
				inherits := b.Not(f.isZero(f.consult(w.place, ir.MutexInherits, 1).Bits))
				lends = b.Or(lends, f.all(inherits, f.owns(l, w.place), f.isBlocked(waiter, w)))
			}
		}
		if lends != term.False {
			lent := priority(waiter)
			urgency = b.Ite(b.And(lends, b.Apply(ir.ULt, 1, urgency, lent)), lent, urgency)
		}
	}
	return urgency
}
