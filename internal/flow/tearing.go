package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
)

// withEveryOrigin adds the origins of the later bytes to what a load in pieces sees, since each piece has its own.
func (a *analysis) withEveryOrigin(v *view, seen value.Value, partial []*write) value.Value {
	bits, origins := seen.Bits(), value.Value{}
	for _, w := range partial {
		origins = origins.Join(w.Resize(8))
	}
	if len(partial) > 0 {
		origins = origins.Join(seen.Resize(8))
	}
	for i := int64(1); i < v.size && !v.initial.Empty(); i++ {
		if later := a.initial(a.objects[v.object], v.byteOf(i)); len(partial) > 0 || !later.HasOriginsOf(v.initial) {
			origins = origins.Join(later)
		}
	}
	return seen.Join(origins.Map(func(value.Number) value.Number { return bits }))
}

// tears reports whether a load may get some bytes of a write to the very same ones, but not all.
func (a *analysis) tears(v *view, w *write, o *object) bool {
	if v.split && (v.phases&w.phases != 0 || v.reader.context == a.entry) && a.mayCutIn(w.actor, v.reader) {
		return true
	}
	return w.split && (v.cutsInto(a, w) || a.isOvertaken(w, o))
}

func (v *view) cutsInto(a *analysis, w *write) bool {
	return v.phases&w.phases != 0 && a.mayCutIn(v.reader, w.actor)
}

// isOvertaken reports whether another write may come between the pieces of one.
func (a *analysis) isOvertaken(w *write, o *object) bool {
	return slices.ContainsFunc(o.overlapping(w.footprint), func(other *write) bool {
		return other.phases&w.phases != 0 && a.mayCutIn(other.actor, w.actor)
	})
}

// findHalfWritten marks the writes that another context may find half done.
func (a *analysis) findHalfWritten() {
	for _, o := range a.objects[1:] {
		for _, w := range o.writes {
			w.halfway = w.split && (len(o.views) > a.Params.Flow.TearingViews || a.isOvertaken(w, o) || slices.ContainsFunc(o.views, func(v *view) bool {
				return v.overlap(w.footprint) != apart && v.cutsInto(a, w)
			}))
		}
	}
}
