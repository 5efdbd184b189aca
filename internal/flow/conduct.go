package flow

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// conduct is what an instance and its callees may do that bears on what a caller knows of memory.
type conduct struct {
	writes    []ir.Span // sorted and apart
	unbounded bool      // it may write anything
	exposed   intruders
	// handles has the facts of machine.own that it may end: it allocates, frees or shares such an object.
	handles bitset
	// allocates has the alive fact of each Heap object that it allocates.
	allocates bitset
}

// from returns the first of the writes that ends after a span begins.
func (c *conduct) from(span ir.Span) int {
	i, _ := slices.BinarySearchFunc(c.writes, span, func(own, span ir.Span) int {
		return cmp.Or(cmp.Compare(own.Object, span.Object), cmp.Compare(own.To, span.From+1))
	})
	return i
}

func (c *conduct) mayWrite(span ir.Span) bool {
	i := c.from(span)
	return c.unbounded || i < len(c.writes) && c.writes[i].Overlaps(span)
}

func (c *conduct) write(r *run, span ir.Span) {
	first := c.from(span)
	if c.unbounded || r.in.isRoot || first < len(c.writes) && c.writes[first].Object == span.Object && c.writes[first].Hull(span) == c.writes[first] {
		return
	}
	end := first
	for ; end < len(c.writes) && c.writes[end].Overlaps(span); end++ {
		span = span.Hull(c.writes[end])
	}
	if c.writes = slices.Replace(c.writes, first, end, span); len(c.writes) > r.Params.Flow.ModifiedSpans {
		c.writes, c.unbounded = nil, true
	}
	r.wake(&r.in.waiting)
}

func (c *conduct) expose(r *run, to intruders) {
	if to&^c.exposed != 0 {
		c.exposed |= to
		r.wake(&r.in.waiting)
	}
}

func (c *conduct) handle(r *run, handles, allocates bitset) {
	if !c.handles.covers(handles) || !c.allocates.covers(allocates) {
		c.handles, c.allocates = c.handles.union(handles), c.allocates.union(allocates)
		r.wake(&r.in.waiting)
	}
}

// absorb makes the conduct of a callee that of the running instance, too, and forgets what it may change.
func (r *run) absorb(callee *Instance) {
	own, other := &r.in.conduct, &callee.conduct
	unlatches := r.machine.mayHold != 0 && slices.ContainsFunc(r.latches, func(l latch) bool { return other.mayWrite(l.at.span(l.object)) })
	r.forget(func(k *knowledge) bool { return unlatches || other.mayWrite(k.at.span(k.object)) })
	r.expose(other.exposed)
	own.handle(r, other.handles, other.allocates)
	if other.unbounded && !own.unbounded {
		own.writes, own.unbounded = nil, true
		r.wake(&r.in.waiting)
	}
	for i := 0; own != other && !r.in.isRoot && i < len(other.writes); i++ {
		own.write(r, other.writes[i])
	}
}

// disturb notes a write through a pointer, which ends what is known of the bytes.
func (r *run) disturb(part value.Part, p footprint) {
	r.unlatch(part.Object, p)
	r.forget(func(k *knowledge) bool { return k.object == part.Object && k.at.overlap(p) != apart })
	if part.Object != ir.Device && (!isPrivate(part) || !slices.Contains(r.in.layout.locals, part.Object) || r.passedIn(part.Object)) {
		r.in.conduct.write(r, p.span(part.Object))
	}
}
