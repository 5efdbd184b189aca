// Package race defines the defects that irqcheck looks for. The static analysis, the
// encoder and the interpreter each implement these definitions on their own, and meet
// in the [Key] that names one defect.
//
// Below, an access is a valid Load, Store or SetBits whose site is not Hidden, and whose
// bytes are not Private device bytes. A is one activation: one arrival of a handler, one
// task, or the entry function. Two accesses conflict if they share a byte of one
// instance, their sites overlap (ir.Site.Overlaps), and at least one writes.
package race

import "github.com/irqcheck/irqcheck/ir"

// Kind is a class of defect, spelt as reports spell it.
type Kind string

const (
	// AccessOrder has Sites a1, b, a2. A accesses a byte at a1 and next at a2, and in
	// between another activation accesses it at b. The three are R-W-R, W-W-R, R-W-W or
	// W-R-W, and b overlaps both.
	AccessOrder Kind = "access-order"

	// MultiVariable has Sites a1, b1, b2, a2. A accesses byte X at a1 and then byte Y at
	// a2, and neither in between; the whole access a1 does not cover Y, nor a2 X. In
	// between, other activations of one entry function access X at b1, in conflict with
	// a1, and Y at b2, in conflict with a2, in either order or at once. X and Y lie in one
	// instance that is not the Device (Other equals Object), or in a Related pair (X in
	// Object, Y in Other).
	MultiVariable Kind = "multi-variable"

	// Torn has Sites a, b. Between the first and the last piece of an access at a, another
	// activation makes an access at b that conflicts with the whole of it.
	Torn Kind = "torn"

	// Lock has no Object, and one of two forms.
	//
	// Sites m, u, end: for one bit that gates a handler, A Masks it at m, it is opened at
	// u, and A Unmasks it at end. Either u is another activation's Unmasks, and A does not
	// write the bit between m and end; or A's writes of the bit are exactly m, one more
	// Masks, its own Unmasks u, and end.
	//
	// One site: an exclusive Lock with patience Forever of a mutex that A owns and that is
	// not recursive, which counts as soon as it is A's next event; or an Unlock of a valid
	// mutex with nothing to undo.
	Lock Kind = "lock"

	// Order has one of two forms.
	//
	// Sites read, write: another activation than A reads a byte that nothing has written,
	// of a Heap instance or of a Static object that is neither Initialised nor Arbitrary.
	// The first write of that byte follows: a Store by A of a value other than zero, where
	// A is no handler and none of its calls stands in an Endless loop. The read is not that of
	// an update (ir.Site.Updates), which the write could follow only as an AccessOrder.
	//
	// Sites free, use: A frees a Heap instance, and another activation then tries to access it.
	Order Kind = "order"

	// LostWakeup has Sites test, b, sleep. A reads a byte at test, another activation
	// writes it at b, and A sleeps, with no access of A to the byte and no other Sleep in
	// between. test is among the WakeTests of sleep.
	LostWakeup Kind = "lost-wakeup"

	// Deadlock has one site and no Object: a Wait or Lock with patience Forever at which a
	// task is blocked. Either it is in a cycle of two or more tasks, each so blocked at a
	// Lock of a mutex that the next one owns; or the program has no handler, every task
	// that has not returned is blocked with patience Forever or Parked, and at least two
	// are with Forever.
	Deadlock Kind = "deadlock"

	// DataRace has Sites a, b, the smaller first. They are conflicting accesses, not both
	// Atomic, one of which falls inside the region of another activation that holds the
	// other. A region is a stretch of an activation between two of its synchronisations:
	// its start, its end, Spawn, Wait, Lock, Unlock, AtomicBegin, and writes to device
	// bytes with Control bits. Accesses inside an atomic section lie in no region.
	DataRace Kind = "data-race"

	// Assertion has the one site of an Assert that fails, and no Object.
	Assertion Kind = "assertion"

	// InvalidAccess has one site, Hidden or not, and no Object: an access, Call or Free
	// that is invalid.
	InvalidAccess Kind = "invalid-access"

	// Transient is how a key of kind AccessOrder is reported whose accesses are R-R-W. It is a defect if a1
	// reads what A has just written (ir.Site.Rereads): b then sees a value that a2 is about to correct.
	Transient Kind = "transient-value"

	// EndlessWait is a loop or a sleep that waits for what cannot come. It has no key: it follows from the
	// program's structure, and no engine looks for it.
	EndlessWait Kind = "endless-wait"

	// Unsupported has the one site of an Unsupported instruction that is reached. It is no
	// defect: it stands for whatever lies behind that place, and is never confirmed.
	Unsupported Kind = "unsupported"
)

// Key names one defect: there is one finding for each.
type Key struct {
	Kind          Kind
	Object, Other ir.ObjectID
	Sites         [4]ir.SiteID // unused ones are zero
}

// Unserialisable reports whether three accesses, given by whether each writes, form one
// of the patterns of AccessOrder.
func Unserialisable(first, between, second bool) bool {
	if between {
		return !first || !second
	}
	return first && second
}

// Roles sorts the sites of a key: the victim's first and last operation, and what the intruder does between them.
// There is no last if the victim has only one, and an Order has no first, since all from reset leads up to it.
func (k Key) Roles() (first ir.SiteID, between [2]ir.SiteID, last ir.SiteID) {
	switch s := k.Sites; k.Kind {
	case MultiVariable:
		return s[0], [2]ir.SiteID{s[1], s[2]}, s[3]
	case Order:
		return 0, [2]ir.SiteID{s[0]}, s[1]
	default:
		return s[0], [2]ir.SiteID{s[1]}, s[2]
	}
}

// Splits reports whether accesses at three sites form an AccessOrder, or the Transient that goes by its key.
func Splits(first, between, second *ir.Site) bool {
	return Unserialisable(first.Writes(), between.Writes(), second.Writes()) || first.Rereads && second.Writes()
}

// Reported returns the kind under which a defect is reported.
func (k Key) Reported(p *ir.Program) Kind {
	if k.Kind == AccessOrder && !p.Sites[k.Sites[0]].Writes() && !p.Sites[k.Sites[1]].Writes() {
		return Transient
	}
	return k.Kind
}
