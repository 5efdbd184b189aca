package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// Lasting returns how many bytes of an object every pointer to it can reach. That is none
// unless it has one instance at most, which never dies.
func (f *Facts) Lasting(id ir.ObjectID) int64 {
	o := f.objects[id]
	if o.Storage == ir.Code || o.IsDynamic() && (o.freed || o.discarded || o.outlived || len(f.allocs[id]) == 0 || !f.unique(id)) {
		return 0
	}
	return o.leastSize
}

// Locks is a set of mutexes, each with the way in which it is held.
type Locks struct{ tokens bitset }

// Held returns the mutexes that every activation holds as it executes an event.
func (f *Facts) Held(instr *ir.Instr) Locks {
	held := f.mutexes
	for _, in := range f.callers[instr.Block.Func] {
		if s := in.stepOf(instr); s.reached {
			held = held.intersect(s.must)
		}
	}
	return Locks{held}
}

// Excludes reports whether two activations can never hold these mutexes at once.
func (f *Facts) Excludes(a, b Locks) bool {
	_, excluded := f.exclusion(a.tokens, b.tokens)
	return excluded
}

// Where names the line of a site as reasons do: with its file, unless that is the file of home.
func (f *Facts) Where(site, home ir.SiteID) string { return f.where(site, home) }

// RangeText describes a set of numbers as reasons do.
func RangeText(n value.Number) string { return rangeText(n) }
