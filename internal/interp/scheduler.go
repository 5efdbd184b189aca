package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// objectToStep says why a poised activation may not take its step now. Every task must
// have looked ahead.
func (m *machine) objectToStep(a *activation) objection {
	switch {
	case m.ended:
		return hasEnded
	case m.atomic != nil && m.atomic != a:
		return inSection
	case len(m.handlers) > 0 && m.handlers[len(m.handlers)-1] != a:
		return underHandler
	case m.cannotPass(a):
		return isBlocked
	case a.handler != nil || m.atomic == a || m.program.Scheduler.Policy == ir.NoTasks:
		return ""
	default:
		return m.objectToTask(a)
	}
}

func (m *machine) objectToTask(a *activation) objection {
	last := m.tasks[m.lastTask]
	locked := m.closedGate(m.program.Scheduler.Gates) != nil
	switch {
	case m.field(a, ir.TaskHeld, 1) != 0:
		return isHeld
	case locked && a != last && m.ready(last):
		return cannotSwitch
	case locked && a == last || m.program.Scheduler.Policy != ir.FixedPriority:
		return ""
	}
	urgency := m.urgency(a)
	for _, other := range m.tasks {
		if other != a && m.ready(other) && m.urgency(other) > urgency {
			return notMostUrgent
		}
	}
	return ""
}

// passControl makes a the task that ran last.
func (m *machine) passControl(a *activation) {
	if a.handler == nil && a != m.tasks[m.lastTask] {
		m.lastTask = slices.Index(m.tasks, a)
		m.switches++
		m.force(m.program.Scheduler.OnSwitch)
	}
}

// field reads a task's record, which counts as zero where it cannot be read.
func (m *machine) field(a *activation, offset, size int) uint64 {
	return m.readOrZero(m.resolve(a.record).plus(offset), size)
}

func (m *machine) setField(a *activation, offset, size int, v value) {
	if at := m.resolve(a.record).plus(offset); m.accessible(at, size, true) {
		m.write(at, size, v)
	}
}

func (m *machine) readOrZero(at place, size int) uint64 {
	if !m.accessible(at, size, false) {
		return 0
	}
	return m.read(at, size).bits
}

func (m *machine) ready(a *activation) bool {
	_, blocked := m.blocked(a)
	return a.status != finished && !blocked && m.field(a, ir.TaskHeld, 1) == 0
}

// blocked reports whether the next step is a Wait or Lock that has to wait, and with what patience.
func (m *machine) blocked(a *activation) (ir.Patience, bool) {
	instr := a.next()
	if instr == nil || instr.Op != ir.Wait && instr.Op != ir.Lock {
		return 0, false
	}
	at, patience := m.resolve(a.operand(instr.Args[0])), ir.Patience(a.operand(instr.Args[1]).bits)
	switch {
	case patience == ir.NoWait:
		return patience, false
	case instr.Op == ir.Wait:
		return patience, m.readOrZero(at, 1) == 0
	default:
		return patience, m.isMutex(at) && !m.available(a, at, a.operand(instr.Args[2]).bits != 0)
	}
}

// cannotPass reports whether a is blocked and may not time out.
func (m *machine) cannotPass(a *activation) bool {
	patience, blocked := m.blocked(a)
	return blocked && patience != ir.Timed
}

// awaitedMutex returns the mutex at whose Lock a is blocked.
func (m *machine) awaitedMutex(a *activation) (place, bool) {
	if _, blocked := m.blocked(a); !blocked || a.next().Op != ir.Lock {
		return place{}, false
	}
	return m.resolve(a.operand(a.next().Args[0])), true
}

func (m *machine) urgency(a *activation) uint64 {
	urgency := m.field(a, ir.TaskPriority, 2)
	for _, waiter := range m.tasks {
		if mutex, waits := m.awaitedMutex(waiter); waits && m.flag(mutex, ir.MutexInherits) && m.owns(a, mutex) {
			urgency = max(urgency, m.field(waiter, ir.TaskPriority, 2))
		}
	}
	return urgency
}

// spawn creates a task. One whose function is invalid has finished at once.
func (m *machine) spawn(f *ir.Function, argument, record value) {
	a := m.newActivation(m.world.taskNumber(m), f)
	a.record = record
	m.tasks = append(m.tasks, a)
	if f == nil {
		a.status = finished
		return
	}
	a.push(f)
	if len(f.Params) > 0 {
		a.set(f.Params[0], argument)
	}
}
