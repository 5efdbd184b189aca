package unroll

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// maxOrigins is how many constant origins are read off a term before the static analysis is asked.
const maxOrigins = 16

// pointee is one thing that an address may point into, when a condition holds.
type pointee struct {
	when term.Term
	Place
	private *instance // set if no other activation can reach it
}

// pointees splits the present paths by the instance that address points into.
func (u *unroller) pointees(instr *ir.Instr, address memory.Value) []pointee {
	b := u.b
	origin := b.Under(u.guard, address.Origin)
	var found []pointee
	add := func(object *ir.Object, when, origin term.Term, private *instance) {
		if when != term.False && object.Storage != ir.Code {
			offset := b.Apply(ir.Sub, u.program.PointerBits, address.Bits, b.Const(u.program.PointerBits, object.Address))
			found = append(found, pointee{when, Place{Object: object, Origin: origin, Offset: b.Under(u.guard, offset)}, private})
		}
	}
	if cases, ok := b.Cases(origin, maxOrigins); ok {
		for _, bits := range cases {
			if o := symbolic.Origin(bits); o != 0 {
				add(u.program.Objects[o.Object()], b.Eq(origin, o.Term(b)), o.Term(b), u.privateInstance(o))
			}
		}
		return found
	}
	targets := u.facts.Targets(instr)
	for i, span := range targets {
		object := u.program.Objects[span.Object]
		switch only := symbolic.Origin(span.Object).Term(b); {
		case i > 0 && targets[i-1].Object == span.Object:
		case !object.IsDynamic():
			add(object, b.Eq(origin, only), only, nil)
		case u.isShared(object):
			add(object, symbolic.IsOf(b, origin, span.Object), origin, nil)
		default:
			for _, own := range u.private[span.Object] {
				add(object, b.Eq(origin, own.origin), own.origin, own)
			}
			if u.window {
				add(object, b.Eq(origin, only), only, nil)
			}
		}
	}
	return found
}

// resolve returns the places that an access of size bytes touches, and when it touches any.
func (u *unroller) resolve(instr *ir.Instr, address memory.Value, size int) (places []pointee, valid term.Term) {
	valid = term.False
	places = u.pointees(instr, address)
	for i := range places {
		p := &places[i]
		p.Size = size
		p.when = u.b.And(p.when, u.admits(instr, p))
		if u.bound(instr, p); p.Span.From >= p.Span.To {
			p.when = term.False
		}
		valid = u.b.Or(valid, p.when)
	}
	return slices.DeleteFunc(places, func(p pointee) bool { return u.b.And(u.guard, p.when) == term.False }), valid
}

// admits returns when an access is valid, as far as this activation alone can tell.
func (u *unroller) admits(instr *ir.Instr, p *pointee) term.Term {
	switch {
	case p.Object.ReadOnly && instr.Op != ir.Load && instr.Op != ir.Wait:
		return term.False
	case p.private != nil:
		return u.b.And(u.b.Not(p.private.dead), symbolic.Fits(u.b, p.Offset, p.Size, p.private.size))
	case p.Object.Storage == ir.Fixed || p.Object.Storage == ir.Heap:
		return term.True
	default:
		return symbolic.Fits(u.b, p.Offset, p.Size, u.b.Const(64, uint64(p.Object.Size)))
	}
}

// bound sets the span of an access from its offset term and, unless that is constant, from the static analysis.
func (u *unroller) bound(instr *ir.Instr, p *pointee) {
	lo, hi := u.b.Range(p.Offset)
	if p.Object.Size >= int64(p.Size) && p.Object.Storage != ir.Heap && p.Object.Storage != ir.Fixed {
		hi = min(hi, uint64(p.Object.Size-int64(p.Size)))
	}
	if lo < hi && instr.Op.IsAccess() {
		offsets := u.offsets(instr, p.Object).Within(lo, hi)
		if offsets.Empty() {
			return
		}
		if first, last := offsets.Bounds(); first >= lo && last <= hi && first == offsets.Start {
			lo, hi, p.Stride = first, last, int64(offsets.Step)
		}
	}
	if lo <= hi {
		p.Span = ir.Span{Object: p.Object.ID, From: int64(lo), To: int64(hi) + int64(p.Size)}
	}
}

// offsets is flow.Facts.Offsets, remembered.
func (r *Unroller) offsets(instr *ir.Instr, object *ir.Object) value.Number {
	type key struct {
		instr  ir.InstrID
		object ir.ObjectID
	}
	known, ok := r.knownOffsets.Load(key{instr.ID, object.ID})
	if !ok {
		known, _ = r.knownOffsets.LoadOrStore(key{instr.ID, object.ID}, r.facts.Offsets(instr, object))
	}
	return known.(value.Number)
}
