package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// view is all that one kind of load can see.
type view struct {
	viewKey
	value.Growing
	initial  value.Value
	mixed    bool   // it may be made of the bytes of several writes
	preceded bitset // of a herald: see object.precedes
	readers  watchers
}

type viewKey struct {
	object ir.ObjectID
	footprint
	reader      actor
	phases      phases
	overwritten bool // the initial value is known to be gone
	intact      bool // it is of a pointer that is taken to be safe from overruns
	private     bool // it is of an instance that the reader made
	wide        bool // it is read in pieces
	split       bool // another context may run between its pieces
	everything  bool // it sees even what is pending
	heralds     bool // it has no values, but what their being stored implies
	// If intruders is not empty, the view has only what they may store while the reader is under way.
	intruders intruders
}

func (a *analysis) view(key viewKey) *view {
	v := a.views[key]
	if v == nil {
		o := a.objects[key.object]
		v = &view{viewKey: key}
		if !key.overwritten && key.intruders == 0 {
			v.initial = a.initial(o, key.footprint)
		}
		if key.heralds {
			v.preceded = o.precedes(key.footprint)
		} else {
			v.Value, v.mixed = a.look(v)
		}
		a.views[key], o.views = v, append(o.views, v)
	}
	return v
}

// refreshViews ends a round: it shows the stores of that round to the loads.
func (a *analysis) refreshViews() {
	for _, o := range a.changed {
		for _, v := range o.views {
			if !slices.ContainsFunc(o.news, func(p footprint) bool { return p.overlap(v.footprint) != apart }) {
				continue
			}
			if a.refreshView(o, v) {
				a.wake(&v.readers)
			}
		}
		o.news = o.news[:0]
	}
	a.changed = a.changed[:0]
}

func (a *analysis) refreshView(o *object, v *view) (changed bool) {
	if v.heralds {
		before := v.preceded
		v.preceded = o.precedes(v.footprint)
		return v.preceded != before
	}
	seen, mixed := a.look(v)
	changed, v.mixed = mixed && !v.mixed, v.mixed || mixed
	return a.grow(&v.Growing, seen, a.Params.Flow.MemoryDelay, o.thresholds) || changed
}

// reconsiderViews follows a change in who can interrupt whom.
func (a *analysis) reconsiderViews() {
	for _, o := range a.objects[1:] {
		if len(o.views) > 0 {
			a.noteChange(o, everywhere)
		}
	}
}

// look returns what a view has by now, and whether that may be a mixture of bytes.
func (a *analysis) look(v *view) (value.Value, bool) {
	o := a.objects[v.object]
	a.work += 4 + len(o.ranged)
	writes := o.overlapping(v.footprint)
	whole, partial := writes[:0], []*write(nil)
	for _, w := range writes {
		switch {
		case !a.sees(v, w):
		case !w.spans(v.footprint) || a.tears(v, w, o):
			partial = append(partial, w)
		default:
			whole = append(whole, w)
		}
	}
	values := append(make([]value.Value, 0, 8), v.initial)
	for _, w := range whole {
		switch {
		case w.fills:
			values = append(values, a.mix(v.footprint, value.Value{}, []*write{w}))
		case !w.held || v.everything || !v.exact() || len(partial) > 0: // some bytes may outlast the rest
			values = append(values, w.Value)
		case a.mayCutIn(v.reader, actor{context: w.context, guarded: w.guarded}): // lines may have opened since
			values = append(values, w.lasting.Value, w.passing.Value)
		default:
			values = append(values, w.lasting.Value)
		}
	}
	seen := a.mix(v.footprint, value.JoinAll(values), partial)
	if v.wide && (len(partial) > 0 || len(o.Pointers) > 0 && !v.initial.Empty()) {
		seen = a.withEveryOrigin(v, seen, partial)
	}
	return seen, len(partial) > 0
}

func (a *analysis) sees(v *view, w *write) bool {
	switch {
	case v.intact && !w.makesPointers(), w.phases&v.phases.history() == 0:
		return false
	case v.private && w.private && (w.context != v.reader.context || v.intruders != 0):
		return false
	case v.intruders == 0 || w.byKernel:
		return true
	default:
		// Only the entry lasts from one phase into the next.
		return w.context.kind()&v.intruders != 0 && (v.reader.context == a.entry || w.phases&v.phases != 0) && a.mayCutIn(w.actor, v.reader)
	}
}

// spans reports whether a write that overlaps some bytes sets all of them as one.
func (w *write) spans(p footprint) bool {
	return w.overlap(p) == aligned || w.fills && w.first <= p.first && p.end() <= w.end()
}

// everContent returns every value that any context may find in some bytes: the initial one, or one of the chosen writes.
func (a *analysis) everContent(o *object, p footprint, initial value.Value, chosen func(*write) bool) value.Value {
	values, partial := []value.Value{initial}, []*write(nil)
	for _, w := range o.overlapping(p) {
		switch {
		case !chosen(w):
		case !w.spans(p) || w.halfway:
			partial = append(partial, w)
		case w.fills:
			values = append(values, a.mix(p, value.Value{}, []*write{w}))
		default:
			values = append(values, w.Value)
		}
	}
	return a.mix(p, value.JoinAll(values), partial)
}

func everyWrite(*write) bool     { return true }
func programWrite(w *write) bool { return !w.byKernel }

// mix returns what some bytes may hold if writes replace any of those of a value.
func (a *analysis) mix(p footprint, whole value.Value, partial []*write) value.Value {
	if len(partial) == 0 {
		return whole
	}
	return a.assemble(int(p.size), func(i int) value.Value {
		b := value.Growing{Value: a.byteOf(whole, i, int(p.size))}
		for _, w := range partial {
			for j := range w.size {
				if p.byteOf(int64(i)).overlap(w.byteOf(j)) != apart {
					b.Include(a.byteOf(w.Value, int(j), int(w.size)))
				}
			}
		}
		return b.Value
	})
}
