package encode

import (
	"github.com/irqcheck/irqcheck/internal/machine"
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
		running = b.And(running, machine.MayResume[term.Term, term.Term](f.scheduler(nil, term.False), l.rank))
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

// permits returns when the scheduler lets a running lane take its next step.
func (f *Formula) permits(l *lane, moved term.Term) term.Term {
	policy := f.program.Scheduler.Policy
	if l.handler != nil || policy == ir.NoTasks {
		return term.True
	}
	awake := f.isZero(f.recorded(l, l.Held, ir.TaskHeld, 1))
	return f.b.And(awake, machine.MayProceed[term.Term, term.Term](f.scheduler(l, moved), policy, l.rank))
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

// scheduler is the present state of the tasks, as [machine.Tasks]. One may be running, and have moved in its turn.
type scheduler struct {
	symbolic.Controller
	f       *Formula
	running *lane
	moved   term.Term
}

func (f *Formula) scheduler(running *lane, moved term.Term) scheduler {
	return scheduler{f.controller(term.True), f, running, moved}
}

func (s scheduler) Count() int                            { return len(s.f.tasks) }
func (s scheduler) Ready(task int) term.Term              { return s.f.isReady(s.f.tasks[task]) }
func (s scheduler) Switches() term.Term                   { return s.Holds(s.f.program.Scheduler.Gates) }
func (s scheduler) Below(x, y term.Term) term.Term        { return s.Terms.Apply(ir.ULt, 1, x, y) }
func (s scheduler) Choose(when, x, y term.Term) term.Term { return s.Terms.Ite(when, x, y) }

func (s scheduler) RanLast(task int) term.Term {
	l := s.f.tasks[task]
	return s.Or(l.ranLast, s.And(s.Bool(l == s.running), s.moved))
}

func (s scheduler) Priority(task int) term.Term {
	l := s.f.tasks[task]
	if l.live == term.False {
		return s.Terms.Const(16, 0)
	}
	return s.f.recorded(l, l.Priority, ir.TaskPriority, 2)
}

func (s scheduler) Lends(waiter, owner int) term.Term {
	l, lends := s.f.tasks[waiter], term.False
	for _, w := range l.blocked {
		if w.step.Kind == unroll.Lock && l != s.running {
			m := s.f.mutex(s.f.tasks[owner], w.place)
			lends = s.Or(lends, s.f.all(m.Has(ir.MutexInherits), m.Mine(), s.f.isBlocked(l, w)))
		}
	}
	return lends
}
