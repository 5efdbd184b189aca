package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// mostRecent bounds how many of its own stores a call remembers.
const mostRecent = 8

// recent is a constant that the running call has put into a variable. Until its next call or
// its next write there, it reads that constant back, or what a context that interrupts it stores.
type recent struct {
	object ir.ObjectID
	at     footprint
	constant
	exposed bool // another context may have run since
}

// constant is one value, in a form that can be compared.
type constant struct {
	bits   uint64
	origin ir.ObjectID
}

func constantOf(v value.Value) constant {
	c := constant{bits: v.Bits().Start}
	if len(v.Parts) > 0 {
		c.origin = v.Parts[0].Object
	}
	return c
}

func (c constant) value(objects []*ir.Object, width int) value.Value {
	if c.origin == 0 {
		return value.Of(value.Exactly(width, c.bits))
	}
	return value.Into(objects[c.origin], value.Exactly(width, c.bits))
}

// variableAt returns the bytes of a Static object that a store certainly writes, if there are any.
func (a *analysis) variableAt(address value.Value, size int) (ir.ObjectID, footprint, bool) {
	if !address.Single() || len(address.Parts) == 0 {
		return 0, footprint{}, false
	}
	o := a.objects[address.Parts[0].Object]
	p, _, all := a.locate(address.Parts[0], int64(size))
	return o.ID, p, all && o.Storage == ir.Static && !o.ReadOnly
}

func (r *run) remember(id ir.ObjectID, p footprint, data value.Value) {
	if !data.Single() {
		return
	}
	if len(r.recent) == mostRecent {
		r.recent = slices.Delete(r.recent, 0, 1)
	}
	r.recent = append(r.recent, recent{object: id, at: p, constant: constantOf(data)})
}

func (r *run) forget(id ir.ObjectID, p footprint) {
	r.recent = slices.DeleteFunc(r.recent, func(old recent) bool { return old.object == id && old.at.overlap(p) != apart })
}

// crossGap notes that the gap before an event has passed.
func (r *run) crossGap() {
	if r.gap != nil && (r.gap.switches || len(r.gap.arrivals) > 0 || r.gap.admitted != "") {
		for i := range r.recent {
			r.recent[i].exposed = true
		}
	}
}

// read returns what the running context may find in some bytes.
func (r *run) read(id ir.ObjectID, p footprint, intact bool) value.Value {
	key := viewKey{object: id, footprint: p, intact: intact, early: r.machine.must.has(early), overwritten: r.holds(token{overwritten, id, p})}
	for _, own := range r.recent {
		if own.object != id || own.at != p {
			continue
		}
		if !own.exposed {
			return own.value(r.origins, int(8*p.size)).Loosen(anyObject)
		}
		key.reader, key.own = r.in.Context, own.constant
	}
	v := r.view(key)
	v.readers.add(r.place)
	return v.Value
}

// mayInterrupt is a first, rough answer to whether one context can run in the middle of another.
func (a *analysis) mayInterrupt(intruder, victim *Context) bool {
	h := a.hardware
	switch {
	case victim.Handler == nil:
		return intruder != a.entry || victim != a.entry
	case intruder.Handler == nil:
		return false
	default:
		return h.admits(h.anything, intruder.Handler, victim.Handler)
	}
}

// keepRecent leaves a node with the stores that are recent on one more way into it, too.
func (n *node) keepRecent(more []recent) (changed bool) {
	kept := n.recent[:0]
	for _, old := range n.recent {
		i := slices.IndexFunc(more, func(other recent) bool {
			return other.object == old.object && other.at == old.at && other.constant == old.constant
		})
		changed = changed || i < 0 || more[i].exposed && !old.exposed
		if i >= 0 {
			old.exposed = old.exposed || more[i].exposed
			kept = append(kept, old)
		}
	}
	n.recent = kept
	return changed
}
