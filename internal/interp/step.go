package interp

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// outcome is what the trace says of a step.
type outcome struct {
	at            place
	before, after value
	invalid       bool
	callee        *ir.Function
}

// step lets a poised activation take its step, whether or not that is legal.
func (m *machine) step(a *activation) {
	m.passControl(a)
	instr := a.next()
	m.retire(a, a.top(), instr)
	m.begin(a, instr)
	m.steps++
	a.status, a.overdue = computing, false
	if instr.Op == ir.Return || instr.Op == ir.Exit {
		m.stepOut(a, instr)
		return
	}
	var protection *Protection
	if m.sparse == nil {
		protection = m.protection(a)
	}
	if !instr.Op.IsAccess() && instr.Op != ir.Assert && instr.Op != ir.AtomicBegin {
		m.remark()
	}
	o := m.execute(a, instr)
	if o.invalid {
		m.noticeAlone(race.InvalidAccess, instr, m.events)
	}
	if e := m.record(a, Executed, instr); e != nil {
		e.Location, e.Size, e.Invalid, e.Callee = m.location(o.at), instr.Size, o.invalid, o.callee
		e.Before, e.After, e.Protection = m.export(o.before), m.export(o.after), cmp.Or(protection, e.Protection)
	}
	if a.sections > 0 {
		m.atomic = a
	}
}

func (m *machine) execute(a *activation, instr *ir.Instr) outcome {
	switch instr.Op {
	case ir.Load, ir.Store, ir.SetBits:
		return m.access(a, instr)
	case ir.Free:
		return m.free(a, instr)
	case ir.Assert:
		holds := a.operand(instr.Args[0])
		if holds.bits == 0 {
			m.remark()
			m.noticeAlone(race.Assertion, instr, m.events)
		}
		return outcome{after: holds}
	case ir.Sleep:
		m.noticeSleep(a, instr)
		return outcome{}
	case ir.AtomicBegin, ir.Spawn, ir.Wait, ir.Lock, ir.Unlock:
		m.synchronised(a)
		return m.synchronise(a, instr)
	case ir.Unsupported:
		m.noticeAlone(race.Unsupported, instr, m.events)
	}
	// What is left ends the execution: Unsupported, Halt and an invalid Call.
	m.ended, a.status = true, stranded
	return outcome{invalid: instr.Op == ir.Call}
}

func (m *machine) synchronise(a *activation, instr *ir.Instr) outcome {
	if instr.Op == ir.AtomicBegin {
		a.sections++
		return outcome{}
	}
	address := a.operand(instr.Args[0])
	if instr.Op == ir.Spawn {
		callee := m.function(address)
		m.spawn(callee, a.operand(instr.Args[1]), a.operand(instr.Args[2]))
		return outcome{callee: callee}
	}
	at, done := m.resolve(address), false
	switch {
	case instr.Op == ir.Wait:
		done = m.readOrZero(at, 1) != 0
		a.sections++
	case instr.Op == ir.Lock:
		done = m.lock(a, at, a.operand(instr.Args[2]).bits != 0)
	case m.isMutex(at):
		if done = m.unlock(a, at); !done {
			m.noticeAlone(race.Lock, instr, m.events)
		}
	}
	a.set(instr.Dst, truth(done))
	return outcome{at: at, after: truth(done)}
}

func (m *machine) access(a *activation, instr *ir.Instr) outcome {
	o := outcome{at: m.resolve(a.operand(instr.Args[0]))}
	o.invalid = !m.accessible(o.at, instr.Size, instr.Op != ir.Load)
	selective := m.skipper != nil || m.sparse != nil
	if selective {
		m.weigh(instr, o)
	}
	switch {
	case o.invalid:
		m.noticeUseAfterFree(a, instr, o.at)
		if instr.Op == ir.Load {
			all := ir.Mask(8 * instr.Size)
			o.after = value{bits: m.world.input(m, a, instr, 0, all) & all}
			o.before = o.after
		}
	case instr.Op == ir.Load:
		o.after = m.load(a, instr, o.at)
		o.before = o.after
		m.noticeAccess(a, instr, o.at, false)
	case selective && !m.remarkable && m.controls(o.at, instr.Size):
		if m.storeSeen(a, instr, &o); o.before.bits != o.after.bits {
			m.noticeMask(instr, o)
		}
	case m.trace == nil || selective && !m.remarkable:
		m.store(a, instr, o.at)
	default:
		m.storeSeen(a, instr, &o)
	}
	a.set(instr.Dst, o.after)
	return o
}

// storeSeen stores, and notes the bytes before and after.
func (m *machine) storeSeen(a *activation, instr *ir.Instr, o *outcome) {
	o.before = m.read(o.at, instr.Size)
	m.store(a, instr, o.at)
	o.after = m.read(o.at, instr.Size)
}

func (m *machine) load(a *activation, instr *ir.Instr, at place) value {
	if at.instance == device {
		return m.loadDevice(a, instr, at)
	}
	if startsArbitrary(m.object(at.instance)) {
		m.world.uninitialised(m, at, instr.Size)
	}
	m.noticeEarlyRead(a, instr, at)
	return m.read(at, instr.Size)
}

func (m *machine) store(a *activation, instr *ir.Instr, at place) {
	mask, v := ir.Mask(64), a.operand(instr.Args[1])
	if instr.Op == ir.SetBits {
		mask, v = v.bits, value{bits: a.operand(instr.Args[2]).bits}
	}
	if at.instance == device {
		m.storeDevice(a, instr, deviceWrite{uint64(at.offset), instr.Size, mask, v.bits}, v.origin)
	} else {
		m.noticeFirstWrite(a, instr, at, v)
		if instr.Op == ir.SetBits {
			old := m.load(a, instr, at)
			v = value{old.bits&^mask | v.bits&mask, old.origin}
		}
		m.write(at, instr.Size, v)
	}
	m.noticeAccess(a, instr, at, m.controls(at, instr.Size))
}

func (m *machine) free(a *activation, instr *ir.Instr) outcome {
	address := a.operand(instr.Args[0])
	o := outcome{at: m.resolve(address)}
	in := m.dynamic(address.origin)
	if in == nil || !in.alive {
		o.invalid = address != value{}
		return o
	}
	if m.object(address.origin).Storage == ir.Heap {
		in.freed = m.note(a, instr, o.at)
	}
	m.kill(address.origin)
	return o
}

// stepOut executes an Exit, or a Return at which locals die or the activation ends.
func (m *machine) stepOut(a *activation, instr *ir.Instr) {
	v := result(a, instr)
	m.leave(a, v)
	for instr.Op == ir.Exit && len(a.frames) > 0 {
		m.leave(a, v)
	}
	if len(a.frames) > 0 {
		return
	}
	if a.partial && instr.Op == ir.Return {
		a.status = stranded
		return
	}
	m.record(a, Returned, instr)
	a.status, a.watch = finished, watch{}
	if m.atomic == a {
		m.atomic = nil
	}
	if a.handler != nil {
		m.handlers = slices.DeleteFunc(m.handlers, func(h *activation) bool { return h == a })
		m.force(a.handler.OnReturn)
		return
	}
	m.setField(a, ir.TaskDone, 1, truth(true))
	m.setField(a, ir.TaskResult, m.pointerSize(), v)
	if m.program.Scheduler.Policy == ir.FreeThreads && instr.Op == ir.Return && a == m.tasks[0] && a.context == m.program.Entry {
		m.ended = true
	}
}
