package machine

import "github.com/irqcheck/irqcheck/ir"

// Tasks answers for one state of the tasks, which it numbers from zero. P is a priority.
type Tasks[B comparable, P any] interface {
	Logic[B]
	Count() int
	Ready(task int) B
	RanLast(task int) B
	// Switches returns when all gates of the scheduler are open.
	Switches() B
	Priority(task int) P
	// Lends returns when a task is blocked on an inheriting mutex of another's.
	Lends(waiter, owner int) B
	Below(x, y P) B
	Choose(when B, x, y P) P
}

// Urgency returns the priority of a task, raised to that of those that wait for it.
func Urgency[B comparable, P any, T Tasks[B, P]](s T, task int) P {
	urgency := s.Priority(task)
	for waiter := range s.Count() {
		if waiter == task {
			continue
		}
		if lends := s.Lends(waiter, task); lends != s.Bool(false) {
			lent := s.Priority(waiter)
			urgency = s.Choose(s.And(lends, s.Below(urgency, lent)), lent, urgency)
		}
	}
	return urgency
}

// MayResume returns when control may pass to a task from the one that ran last.
func MayResume[B comparable, P any, T Tasks[B, P]](s T, task int) B {
	may := s.Or(s.RanLast(task), s.Switches())
	for other := 0; other < s.Count() && may != s.Bool(true); other++ {
		if other != task {
			may = s.Or(may, s.And(s.RanLast(other), s.Not(s.Ready(other))))
		}
	}
	return may
}

// MayProceed returns when no more urgent task keeps one from its next event.
func MayProceed[B comparable, P any, T Tasks[B, P]](s T, policy ir.Policy, task int) B {
	if policy != ir.FixedPriority {
		return s.Bool(true)
	}
	keeps := s.And(s.RanLast(task), s.Not(s.Switches()))
	if keeps == s.Bool(true) {
		return keeps
	}
	outranked, own := s.Bool(false), Urgency[B, P](s, task)
	for other := range s.Count() {
		if other == task {
			continue
		}
		if above := s.Below(own, Urgency[B, P](s, other)); above != s.Bool(false) {
			outranked = s.Or(outranked, s.And(above, s.Ready(other)))
		}
	}
	return s.Or(keeps, s.Not(outranked))
}

// Mutex answers for one mutex, as one task finds it.
type Mutex[B comparable] interface {
	Logic[B]
	Owned() B
	// Mine returns when that task is the owner.
	Mine() B
	// Has returns when the byte at an offset is not zero.
	Has(offset int) B
}

// Handover says when a Lock or an Unlock changes each part of a mutex. A Lock makes the task the
// owner or counts up, and an Unlock undoes that.
type Handover[B comparable] struct{ Owner, Depth, Readers B }

// Grants returns when a Lock need not wait.
func Grants[B comparable, M Mutex[B]](m M, shared B) B {
	free := m.And(m.Not(m.Owned()), m.Or(shared, m.Not(m.Has(ir.MutexReaders))))
	return m.Or(free, takesAgain[B](m))
}

func takesAgain[B comparable, M Mutex[B]](m M) B { return m.And(m.Mine(), m.Has(ir.MutexRecursive)) }

// Lock returns what one does that is granted.
func Lock[B comparable, M Mutex[B]](m M, shared B) Handover[B] {
	again := takesAgain[B](m)
	return Handover[B]{Owner: m.And(m.Not(again), m.Not(shared)), Depth: again, Readers: m.And(m.Not(again), shared)}
}

// Unlock returns what one does. If that is nothing, the mutex is misused.
func Unlock[B comparable, M Mutex[B]](m M) Handover[B] {
	mine, nested := m.Mine(), m.Has(ir.MutexDepth)
	return Handover[B]{Owner: m.And(mine, m.Not(nested)), Depth: m.And(mine, nested), Readers: m.And(m.Not(mine), m.Has(ir.MutexReaders))}
}
