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

// wait is a Wait or Lock step as a round has it.
type wait struct {
	step *seqz.Step
	place
	patience, shared term.Term
	// next holds if the lane has come up to the step and stopped there.
	next term.Term
}

func (r *runner) waitOf(step *seqz.Step, at place) wait {
	return wait{step: step, place: at, patience: r.copy(step.Value.Bits), shared: r.copy(step.Mask)}
}

// noteBlocking adds step i to the places at which a task may be waiting after this turn.
func (r *runner) noteBlocking(blocked []wait, i int) []wait {
	if i == 0 || r.Steps[i-1].Kind != unroll.Approach {
		return blocked
	}
	step := &r.Steps[i]
	w := r.waitOf(step, r.placeOf(step.Place))
	if w.next = r.all(r.passed[i-1], r.b.Not(r.passed[i]), r.copy(step.Guard)); w.next == term.False {
		return blocked
	}
	return append(blocked, w)
}

func (f *Formula) hasPatience(w wait, patience ir.Patience) term.Term {
	return f.b.Eq(w.patience, f.b.Const(f.b.Width(w.patience), uint64(patience)))
}

// givesUp returns when a step may go on without what it waits for.
func (f *Formula) givesUp(w wait) term.Term {
	return f.b.Or(f.hasPatience(w, ir.Timed), f.neverBlocks(w))
}

func (f *Formula) neverBlocks(w wait) term.Term {
	never := f.hasPatience(w, ir.NoWait)
	if w.step.Kind == unroll.Lock {
		never = f.b.Or(never, f.b.Not(f.isValid(w.place)))
	}
	return never
}

func (f *Formula) isBlocked(l *lane, w wait) term.Term {
	return f.all(w.next, f.b.Not(f.neverBlocks(w)), f.b.Not(f.grants(l, w)))
}

// grants returns when what a lane waits for is there.
func (f *Formula) grants(l *lane, w wait) term.Term {
	b := f.b
	if w.step.Kind == unroll.Wait {
		return b.Not(f.isZero(f.consult(w.place, 0, 1).Bits))
	}
	return b.And(f.isValid(w.place), machine.Grants(f.mutex(l, w.place), w.shared))
}

// mutex is one as a lane finds it, as [machine.Mutex].
type mutex struct {
	symbolic.Controller
	f    *Formula
	lane *lane
	at   place
}

func (f *Formula) mutex(l *lane, at place) mutex {
	return mutex{symbolic.Controller{Terms: f.b}, f, l, at}
}

func (m mutex) owner() memory.Value {
	return m.f.consult(m.at, ir.MutexOwner, m.f.program.PointerBits/8)
}
func (m mutex) Owned() term.Term         { return m.Not(m.f.isZero(m.owner().Bits)) }
func (m mutex) Has(offset int) term.Term { return m.Not(m.f.isZero(m.f.consult(m.at, offset, 1).Bits)) }

func (m mutex) Mine() term.Term {
	owner, own := m.owner(), m.lane.record.address
	return m.f.all(m.Not(m.f.isZero(own.Bits)), m.Terms.Eq(owner.Origin, own.Origin), m.Terms.Eq(owner.Bits, own.Bits))
}

// hand makes a change if active holds: it gives the mutex an owner, or adds to a counter or subtracts.
func (m mutex) hand(active term.Term, change machine.Handover[term.Term], owner memory.Value, op ir.Op) {
	f := m.f
	count := func(when term.Term, counter int) {
		if when = m.And(active, when); when != term.False {
			at := f.field(m.at, counter, 1)
			f.write(when, at, f.plain(f.b.Apply(op, 8, f.peek(when, at).Bits, f.b.Const(8, 1))), 0)
		}
	}
	count(change.Depth, ir.MutexDepth)
	count(change.Readers, ir.MutexReaders)
	f.write(m.And(active, change.Owner), f.field(m.at, ir.MutexOwner, f.program.PointerBits/8), owner, 0)
}

// lock takes a mutex that is granted.
func (f *Formula) lock(l *lane, active term.Term, w wait) {
	m := f.mutex(l, w.place)
	m.hand(active, machine.Lock(m, w.shared), l.record.address, ir.Add)
}

// unlock undoes one Lock, and returns when there was one.
func (f *Formula) unlock(l *lane, active term.Term, at place) term.Term {
	m := f.mutex(l, at)
	change := machine.Unlock[term.Term](m)
	m.hand(active, change, f.number(f.program.PointerBits, 0), ir.Sub)
	return m.Or(m.Or(change.Owner, change.Depth), change.Readers)
}

// lockedTwice returns when the run ends with a task at a site waiting for a mutex of its own.
func (f *Formula) lockedTwice(site ir.SiteID) term.Term {
	twice := term.False
	for _, l := range f.tasks {
		for _, w := range l.blocked {
			if w.step.Kind == unroll.Lock && w.step.Site() == site {
				twice = f.b.Or(twice, f.all(f.isStuck(l, w), f.b.Not(w.shared), f.mutex(l, w.place).Mine()))
			}
		}
	}
	return twice
}

func (f *Formula) isStuck(l *lane, w wait) term.Term {
	return f.b.And(f.hasPatience(w, ir.Forever), f.isBlocked(l, w))
}

// stalemate is how the last round can end, whichever site is asked about.
type stalemate struct {
	standstill term.Term
	inCycle    []term.Term // by task
}

// deadlock returns when the run ends in a deadlock with a task at a site.
func (f *Formula) deadlock(site ir.SiteID) term.Term {
	b := f.b
	if f.stuck == nil {
		f.stuck = &stalemate{f.standstill(), f.lockCycles()}
	}
	deadlocked := term.False
	for i, l := range f.tasks {
		for _, w := range l.blocked {
			if w.step.Site() == site {
				deadlocked = b.Or(deadlocked, b.And(f.isStuck(l, w), b.Or(f.stuck.standstill, f.stuck.inCycle[i])))
			}
		}
	}
	return deadlocked
}

// standstill returns when no task can ever run again, and at least two did not mean that.
func (f *Formula) standstill() term.Term {
	if len(f.program.Controller.Handlers) > 0 || f.seq.Window {
		return term.False
	}
	b, still := f.b, term.True
	var stuck []term.Term
	for _, l := range f.tasks {
		forever, parked := term.False, term.False
		for _, w := range l.blocked {
			forever = b.Or(forever, f.isStuck(l, w))
			parked = b.Or(parked, b.And(f.hasPatience(w, ir.Parked), f.isBlocked(l, w)))
		}
		still, stuck = b.And(still, b.Or(b.Not(l.live), b.Or(forever, parked))), f.count(stuck, forever, 2)
	}
	return b.And(still, more(stuck, 1))
}

// lockCycles returns, for each task, when it waits for itself by way of others' mutexes.
func (f *Formula) lockCycles() []term.Term {
	b, n := f.b, len(f.tasks)
	waitsFor := make([][]term.Term, n)
	for i, l := range f.tasks {
		waitsFor[i] = make([]term.Term, n)
		for j, owner := range f.tasks {
			waitsFor[i][j] = term.False
			for _, w := range l.blocked {
				if i != j && w.step.Kind == unroll.Lock {
					waitsFor[i][j] = b.Or(waitsFor[i][j], b.And(f.isStuck(l, w), f.mutex(owner, w.place).Mine()))
				}
			}
		}
	}
	for via := range n {
		for i := range n {
			for j := range n {
				waitsFor[i][j] = b.Or(waitsFor[i][j], b.And(waitsFor[i][via], waitsFor[via][j]))
			}
		}
	}
	cycles := make([]term.Term, n)
	for i := range n {
		cycles[i] = waitsFor[i][i]
	}
	return cycles
}
