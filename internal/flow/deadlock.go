package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// blocker is a Wait or Lock in one instance at which a task may stay for ever.
type blocker struct {
	CallEdge
	*step
	wants []token
}

func (b blocker) forever() bool { return b.patience&(1<<ir.Forever) != 0 }

// listMutexFaults lists double locks, stray unlocks and deadlocks.
func (l *lister) listMutexFaults() {
	var blockers []blocker
	for _, in := range l.live {
		for instr, s := range in.reachedSteps {
			if instr.Op != ir.Wait && instr.Op != ir.Lock && instr.Op != ir.Unlock {
				continue
			}
			b := blocker{CallEdge{in, instr}, s, l.mutexesAt(instr, s)}
			if instr.Op == ir.Unlock && l.mayUnlockInVain(b) || instr.Op == ir.Lock && l.mayLockTwice(b) {
				l.listBlocker(race.Lock, b)
			}
			if instr.Op != ir.Unlock && s.patience&(1<<ir.Forever|1<<ir.Parked) != 0 {
				blockers = append(blockers, b)
			}
		}
	}
	stuck := l.stuckAmong(blockers, false)
	if len(l.hardware.Handlers) == 0 {
		stuck = append(stuck, l.stuckAmong(blockers, true)...)
	}
	for _, b := range stuck {
		l.listBlocker(race.Deadlock, b)
	}
}

func (l *lister) listBlocker(kind race.Kind, b blocker) {
	d := l.single(keyOf(kind, 0, b.Instr.Site), b.Instance, b.Instr, nil)
	if len(b.wants) > 0 && d.Span.Object == 0 {
		d.Span = b.wants[0].at.span(b.wants[0].object)
	}
}

func (f *Facts) mutexesAt(instr *ir.Instr, s *step) (tokens []token) {
	for _, part := range s.address.Parts {
		if p, some := f.extentOf(instr, part); some && instr.Op != ir.Wait {
			tokens = append(tokens, token{owned, part.Object, p})
		}
	}
	return tokens
}

func (f *Facts) mayUnlockInVain(b blocker) bool {
	return slices.ContainsFunc(b.wants, func(t token) bool { return !f.holdsEither(b.must.intersect(f.mutexes), t) })
}

func (f *Facts) mayLockTwice(b blocker) bool {
	return b.forever() && b.shared.ones&1 == 0 && slices.ContainsFunc(b.wants, func(t token) bool {
		return f.peek(f.addressOf(t, ir.MutexRecursive), 1, everyWrite).Has(0) && f.mayHoldMutex(b.may, t)
	})
}

// wellKept reports whether only Lock and Unlock decide who holds a mutex, and one Unlock always frees it.
func (f *Facts) wellKept(t token) bool {
	_, shared := f.tokenIndex[token{readLocked, t.object, t.at}]
	return !shared && f.holdsAs(f.mutexes, t, owned) && f.peek(f.addressOf(t, 0), ir.MutexRecursive+1, programWrite).Is(0)
}

func (f *Facts) mayHoldMutex(may bitset, t token) bool {
	for i := range may.intersect(f.lockTokens).all() {
		if held := f.tokens[i]; held.object == t.object && held.at.overlap(t.at) != apart {
			return true
		}
	}
	return !f.wellKept(t)
}

// stuckAmong returns the greatest set of blockers that can keep each other blocked, if it has two
// tasks that wait for ever. With anyCause, that may also be for want of a signal or of a task that has
// ended; otherwise it is a cycle of mutexes.
func (f *Facts) stuckAmong(blockers []blocker, anyCause bool) []blocker {
	stuck := slices.DeleteFunc(slices.Clone(blockers), func(b blocker) bool { return !anyCause && (b.Instr.Op != ir.Lock || !b.forever()) })
	var abandoned bitset
	for _, task := range f.tasks {
		if root := task.Roots[0]; anyCause {
			abandoned = abandoned.union(root.returned.may).union(root.exited.may)
			if task.suspendable {
				abandoned = f.lockTokens
			}
		}
	}
	for count := -1; count != len(stuck); {
		count = len(stuck)
		held := abandoned
		for _, b := range stuck {
			held = held.union(b.may)
		}
		stuck = slices.DeleteFunc(stuck, func(b blocker) bool {
			return b.Instr.Op == ir.Lock && !slices.ContainsFunc(b.wants, func(t token) bool { return f.mayHoldMutex(held, t) })
		})
	}
	stuck = slices.DeleteFunc(stuck, func(b blocker) bool { return !b.forever() })
	if !slices.ContainsFunc(stuck, func(b blocker) bool {
		return b.Instance.Context.Many || b.Instance.Context != stuck[0].Instance.Context
	}) {
		return nil
	}
	return stuck
}
