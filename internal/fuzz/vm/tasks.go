package vm

import (
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// task is the entry function, or what a Spawn has made.
type task struct {
	actor
	record value
	// parked is nil while it runs, and until it first does.
	parked   *parked
	argument value
	awaited  awaited
	ended    bool
}

// awaited is what the next event of a task needs, if that is a Wait or a Lock.
type awaited struct {
	op       ir.Op
	at       slot
	patience ir.Patience
	shared   bool
}

const mostTasks = 64

// alert has the next step look whether something else is due first.
func (r *Machine) alert() { r.alerted = r.hasTasks || len(r.due) > 0 }

func (r *Machine) next() awaited {
	switch o := &r.ops[r.pc]; o.code {
	case ir.Wait:
		return awaited{o.code, r.locate(&r.regs[o.x], 1, false), ir.Patience(r.regs[o.y].bits), false}
	case ir.Lock:
		return awaited{o.code, r.locate(&r.regs[o.x], ir.MutexSize, true), ir.Patience(r.regs[o.y].bits), r.regs[o.z].bits != 0}
	default:
		return awaited{}
	}
}

func (r *Machine) field(t *task, offset, size int) uint64 {
	if at := r.locate(&t.record, ir.TaskRecordSize, false); at != 0 {
		return r.bits(at+slot(offset), size)
	}
	return 0
}

// mutex is one as a task finds it, as [machine.Mutex].
type mutex struct {
	machine.Truths
	r    *Machine
	task *task
	at   slot
}

func (m mutex) owner() value        { return m.r.read(m.at+ir.MutexOwner, m.r.program.PointerBits/8) }
func (m mutex) Owned() bool         { return m.owner().bits != 0 }
func (m mutex) Has(offset int) bool { return m.r.bytes[m.at+slot(offset)] != 0 }

func (m mutex) Mine() bool {
	owner := m.owner()
	return owner.bits != 0 && owner.bits == m.task.record.bits && owner.origin == m.task.record.origin
}

// hand gives it an owner or adds to a counter, and reports whether there is any change.
func (m mutex) hand(change machine.Handover[bool], owner value, by int) bool {
	count := func(at slot) { m.r.write(at, 1, value{bits: uint64(int(m.r.bytes[at]) + by)}) }
	switch {
	case change.Owner:
		m.r.write(m.at+ir.MutexOwner, m.r.program.PointerBits/8, owner)
	case change.Depth:
		count(m.at + ir.MutexDepth)
	case change.Readers:
		count(m.at + ir.MutexReaders)
	}
	return change != machine.Handover[bool]{}
}

// isMet reports whether a task can have what it awaits.
func (r *Machine) isMet(t *task, a awaited) bool {
	switch {
	case a.op == 0 || a.at == 0:
		return a.op != ir.Wait
	case a.op == ir.Wait:
		return r.bytes[a.at] != 0
	default:
		return machine.Grants(mutex{r: r, task: t, at: a.at}, a.shared)
	}
}

func (r *Machine) isBlocked(t *task) bool {
	return t.awaited.patience != ir.NoWait && !r.isMet(t, t.awaited)
}

func (r *Machine) isReady(t *task) bool {
	return !t.ended && !r.isBlocked(t) && r.field(t, ir.TaskHeld, 1) == 0
}

// blocks reports whether what runs cannot pass its next event.
func (r *Machine) blocks() bool {
	self := r.self()
	self.awaited = r.next()
	return r.isBlocked(self) && !r.timedOut
}

// self returns the running task, or for a handler one without a record.
func (r *Machine) self() *task {
	if len(r.nest) > 0 {
		return &task{}
	}
	return &r.tasks[r.running]
}

// scheduler is the present state of the tasks, as [machine.Tasks].
type scheduler struct {
	machine.Truths
	r *Machine
}

func (s scheduler) Count() int             { return len(s.r.tasks) }
func (s scheduler) Ready(task int) bool    { return s.r.isReady(&s.r.tasks[task]) }
func (s scheduler) RanLast(task int) bool  { return task == s.r.running }
func (s scheduler) Switches() bool         { return s.r.holds(s.r.program.Scheduler.Gates) }
func (s scheduler) Below(x, y uint64) bool { return x < y }

func (s scheduler) Priority(task int) uint64 { return s.r.field(&s.r.tasks[task], ir.TaskPriority, 2) }

func (s scheduler) Choose(when bool, x, y uint64) uint64 {
	if when {
		return x
	}
	return y
}

func (s scheduler) Lends(waiter, owner int) bool {
	t := &s.r.tasks[waiter]
	m := mutex{r: s.r, task: &s.r.tasks[owner], at: t.awaited.at}
	return t.awaited.op == ir.Lock && m.at != 0 && m.Has(ir.MutexInherits) && m.Mine() && s.r.isBlocked(t)
}

// mayRun reports whether the scheduler lets a task go on, if what it waits for does.
func (r *Machine) mayRun(task int) bool {
	s := scheduler{r: r}
	return machine.MayResume[bool, uint64](s, task) && machine.MayProceed[bool, uint64](s, r.program.Scheduler.Policy, task)
}

// foremost returns the task that runs unless another is woken, or -1. The one that ran last goes on if it may.
func (r *Machine) foremost() int {
	r.tasks[r.running].awaited = r.next()
	r.work += len(r.tasks)
	if r.isReady(&r.tasks[r.running]) && r.mayRun(r.running) {
		return r.running
	}
	for i := range r.tasks {
		if i != r.running && r.isReady(&r.tasks[i]) && r.mayRun(i) {
			return i
		}
	}
	return -1
}

// schedule lets the foremost task run, and reports whether there is one.
func (r *Machine) schedule() bool {
	if len(r.nest) > 0 || r.sections > 0 {
		return false
	}
	best := r.foremost()
	if best >= 0 {
		r.switchTo(best)
	}
	return best >= 0
}

// wake lets a task run next, if need be because its time is up.
func (r *Machine) wake(index int) bool {
	if index >= len(r.tasks) || len(r.nest) > 0 || r.sections > 0 {
		return false
	}
	t := &r.tasks[index]
	if r.foremost() == index || t.ended || r.field(t, ir.TaskHeld, 1) != 0 || r.isBlocked(t) && t.awaited.patience != ir.Timed || !r.mayRun(index) {
		return false
	}
	r.switchTo(index)
	r.timedOut = r.isBlocked(t)
	return true
}

func (r *Machine) switchTo(index int) {
	if index == r.running {
		return
	}
	r.tasks[r.running].parked = r.park()
	t := &r.tasks[index]
	if r.running, r.actor, r.timedOut = index, t.actor, false; t.parked != nil {
		r.unpark(t.parked)
	} else {
		r.enter(r.routines[t.context], []value{t.argument})
	}
	t.parked = nil
	r.stimulate()
	r.force(r.program.Scheduler.OnSwitch)
}

func (r *Machine) finish(result value) {
	t := &r.tasks[r.running]
	t.ended, r.sections = true, 0
	r.recorder.end(r.activation)
	if at := r.locate(&t.record, ir.TaskRecordSize, true); at != 0 {
		r.write(at+ir.TaskDone, 1, truth(true))
		r.write(at+ir.TaskResult, r.program.PointerBits/8, result)
	}
	r.halted = r.program.Scheduler.Policy == ir.FreeThreads && r.running == 0
}

func (r *Machine) synchronise(o *op, x, y *value) value {
	self, done := r.self(), false
	switch o.code {
	case ir.Spawn:
		t := task{actor: actor{activation: r.activations}, record: r.regs[o.z], argument: *y, ended: true}
		if f := r.routineAt(x); f != nil {
			t.context, t.ended = f.Object, false
		}
		r.activations++
		r.tasks, r.halted = append(r.tasks, t), len(r.tasks) == mostTasks
	case ir.Wait:
		done = r.isMet(self, awaited{op: o.code, at: r.locate(x, 1, false)})
		r.sections++
	case ir.Lock:
		m, shared := mutex{r: r, task: self, at: r.locate(x, ir.MutexSize, true)}, r.regs[o.z].bits != 0
		done = m.at != 0 && machine.Grants(m, shared) && m.hand(machine.Lock(m, shared), self.record, +1)
	default:
		m := mutex{r: r, task: self, at: r.locate(x, ir.MutexSize, true)}
		done = m.at != 0 && m.hand(machine.Unlock[bool](m), value{}, -1)
	}
	self.awaited, r.timedOut = awaited{}, false
	r.alert()
	return truth(done)
}
