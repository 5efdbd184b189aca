package vm

import "github.com/irqcheck/irqcheck/ir"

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
func (r *Rig) alert() { r.alerted = r.hasTasks || len(r.due) > 0 }

func (r *Rig) next() awaited {
	switch o := &r.ops[r.pc]; o.code {
	case ir.Wait:
		return awaited{o.code, r.locate(&r.regs[o.x], 1, false), ir.Patience(r.regs[o.y].bits), false}
	case ir.Lock:
		return awaited{o.code, r.locate(&r.regs[o.x], ir.MutexSize, true), ir.Patience(r.regs[o.y].bits), r.regs[o.z].bits != 0}
	default:
		return awaited{}
	}
}

func (r *Rig) field(t *task, offset, size int) uint64 {
	if at := r.locate(&t.record, ir.TaskRecordSize, false); at != 0 {
		return r.bits(at+slot(offset), size)
	}
	return 0
}

func (r *Rig) owner(mutex slot) value { return r.read(mutex+ir.MutexOwner, r.program.PointerBits/8) }

func (r *Rig) owns(t *task, mutex slot) bool {
	owner := r.owner(mutex)
	return owner.bits != 0 && owner.bits == t.record.bits && owner.origin == t.record.origin
}

// isMet reports whether a task can have what it awaits.
func (r *Rig) isMet(t *task, a awaited) bool {
	switch {
	case a.op == 0 || a.at == 0:
		return a.op != ir.Wait
	case a.op == ir.Wait:
		return r.bytes[a.at] != 0
	case r.owner(a.at).bits != 0:
		return r.owns(t, a.at) && r.bytes[a.at+ir.MutexRecursive] != 0
	default:
		return a.shared || r.bytes[a.at+ir.MutexReaders] == 0
	}
}

func (r *Rig) isBlocked(t *task) bool {
	return t.awaited.patience != ir.NoWait && !r.isMet(t, t.awaited)
}

func (r *Rig) isReady(t *task) bool {
	return !t.ended && !r.isBlocked(t) && r.field(t, ir.TaskHeld, 1) == 0
}

// blocks reports whether what runs cannot pass its next event.
func (r *Rig) blocks() bool {
	self := r.self()
	self.awaited = r.next()
	return r.isBlocked(self) && !r.timedOut
}

// self returns the running task, or for a handler one without a record.
func (r *Rig) self() *task {
	if len(r.nest) > 0 {
		return &task{}
	}
	return &r.tasks[r.running]
}

func (r *Rig) urgency(t *task) uint64 {
	if r.program.Scheduler.Policy != ir.FixedPriority {
		return 0
	}
	urgency := r.field(t, ir.TaskPriority, 2)
	for i := range r.tasks {
		if a := &r.tasks[i].awaited; a.op == ir.Lock && a.at != 0 && r.bytes[a.at+ir.MutexInherits] != 0 && r.owns(t, a.at) && r.isBlocked(&r.tasks[i]) {
			urgency = max(urgency, r.field(&r.tasks[i], ir.TaskPriority, 2))
		}
	}
	return urgency
}

// foremost returns the task that has to run unless another is woken, or -1, and whether it can be switched away from.
func (r *Rig) foremost() (best int, yields bool) {
	best, r.tasks[r.running].awaited = -1, r.next()
	if r.isReady(&r.tasks[r.running]) {
		if best = r.running; !r.holds(r.program.Scheduler.Gates) {
			return best, false
		}
	}
	r.work += len(r.tasks)
	for i := range r.tasks {
		if t := &r.tasks[i]; i != best && r.isReady(t) && (best < 0 || r.urgency(t) > r.urgency(&r.tasks[best])) {
			best = i
		}
	}
	return best, true
}

// schedule lets the foremost task run, and reports whether there is one.
func (r *Rig) schedule() bool {
	if len(r.nest) > 0 || r.sections > 0 {
		return false
	}
	best, _ := r.foremost()
	if best >= 0 {
		r.switchTo(best)
	}
	return best >= 0
}

// wake lets a task run next, if need be because its time is up.
func (r *Rig) wake(index int) bool {
	if index >= len(r.tasks) || len(r.nest) > 0 || r.sections > 0 {
		return false
	}
	best, yields := r.foremost()
	t := &r.tasks[index]
	if best == index || !yields || t.ended || r.field(t, ir.TaskHeld, 1) != 0 || r.isBlocked(t) && t.awaited.patience != ir.Timed ||
		best >= 0 && r.urgency(&r.tasks[best]) > r.urgency(t) {
		return false
	}
	r.switchTo(index)
	r.timedOut = r.isBlocked(t)
	return true
}

func (r *Rig) switchTo(index int) {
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

func (r *Rig) finish(result value) {
	t := &r.tasks[r.running]
	t.ended, r.sections = true, 0
	r.recorder.end(r.activation)
	if at := r.locate(&t.record, ir.TaskRecordSize, true); at != 0 {
		r.write(at+ir.TaskDone, 1, truth(true))
		r.write(at+ir.TaskResult, r.program.PointerBits/8, result)
	}
	r.halted = r.program.Scheduler.Policy == ir.FreeThreads && r.running == 0
}

func (r *Rig) synchronise(o *op, x, y *value) value {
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
		done = r.lock(self, r.locate(x, ir.MutexSize, true), r.regs[o.z].bits != 0)
	default:
		done = r.unlock(self, r.locate(x, ir.MutexSize, true))
	}
	self.awaited, r.timedOut = awaited{}, false
	r.alert()
	return truth(done)
}

func (r *Rig) adjust(at slot, by int) { r.write(at, 1, value{bits: uint64(int(r.bytes[at]) + by)}) }

func (r *Rig) lock(t *task, mutex slot, shared bool) bool {
	switch {
	case mutex == 0 || !r.isMet(t, awaited{op: ir.Lock, at: mutex, shared: shared}):
		return false
	case r.owns(t, mutex):
		r.adjust(mutex+ir.MutexDepth, +1)
	case shared:
		r.adjust(mutex+ir.MutexReaders, +1)
	default:
		r.write(mutex+ir.MutexOwner, r.program.PointerBits/8, t.record)
	}
	return true
}

func (r *Rig) unlock(t *task, mutex slot) bool {
	switch owns := mutex != 0 && r.owns(t, mutex); {
	case owns && r.bytes[mutex+ir.MutexDepth] != 0:
		r.adjust(mutex+ir.MutexDepth, -1)
	case owns:
		r.write(mutex+ir.MutexOwner, r.program.PointerBits/8, value{})
	case mutex != 0 && r.bytes[mutex+ir.MutexReaders] != 0:
		r.adjust(mutex+ir.MutexReaders, -1)
	default:
		return false
	}
	return true
}
