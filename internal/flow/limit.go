package flow

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Omission stands for defects that may happen and are not among the candidates. Its verdict is unknown.
type Omission struct {
	// Kind is race.Unsupported if they may be of any kind, anywhere.
	Kind        race.Kind
	Span, Other ir.Span
	// Sites has every access that takes part in them, in source order.
	Sites  []ir.SiteID
	Reason string
}

// Omits reports whether an omission stands for a defect.
func (f *Facts) Omits(key race.Key) bool {
	return slices.ContainsFunc(f.Omissions, func(o Omission) bool {
		return o.Kind == race.Unsupported ||
			o.Kind == key.Kind && !slices.ContainsFunc(key.Sites[:], func(site ir.SiteID) bool { return site != 0 && !slices.Contains(o.Sites, site) })
	})
}

// quota is the work done for one kind and object, which a race.Key without sites names.
type quota struct {
	key           race.Key
	listed, steps int
	clusters      []*cluster
	// omitted has the accesses of what is left out, and untraced those of the locations for which the steps ran out.
	omitted, untraced map[ir.SiteID]bool
	span, other       ir.Span
}

func (l *lister) quotaOf(key race.Key) *quota {
	key.Sites = [4]ir.SiteID{}
	q := l.quotas[key]
	if q == nil {
		q = &quota{key: key}
		l.quotas[key], l.everyQuota = q, append(l.everyQuota, q)
	}
	return q
}

// thrift divides the limits, once the whole program has had many candidates or steps.
func (l *lister) thrift() int {
	if size := len(l.Program.Instrs); len(l.order) > 2*l.Params.Flow.Listed+4*size || l.tracer.steps > 2*l.Params.Flow.ListingSteps+200*size {
		return 10
	}
	return 1
}

func (l *lister) mostListed() int {
	if l.options.Causes {
		return l.Params.Flow.ListedForCauses / l.thrift()
	}
	return l.Params.Flow.Listed / l.thrift()
}

// within lists the candidates of one kind on one or two locations, and reports whether the steps for their object were enough.
func (l *lister) within(key race.Key, list func(), locations ...*location) bool {
	q, before, most := l.quotaOf(key), l.tracer.steps, l.Params.Flow.ListingSteps/l.thrift()
	if q.steps < most && q.listed <= l.mostListed() {
		l.tracer.limit = before + most
		list()
		q.steps += l.tracer.steps - before
		spent := l.tracer.isSpent()
		if l.tracer.limit = 0; !spent {
			return true
		}
	}
	l.giveUp(q, locations...)
	return false
}

// giveUp leaves out whatever may happen on some locations.
func (l *lister) giveUp(q *quota, locations ...*location) {
	for _, at := range locations {
		span, other := at.span, ir.Span{}
		if span.Object != q.key.Object {
			span, other = other, span
		}
		for _, p := range at.parties {
			q.omit(span, other, p.uses...)
			for _, u := range p.uses {
				setIn(&q.untraced, u.site, true)
			}
		}
	}
}

func (q *quota) omit(span, other ir.Span, uses ...*use) {
	if span.Object != 0 {
		q.span = q.span.Hull(span)
	}
	if other.Object != 0 {
		q.other = q.other.Hull(other)
	}
	for _, u := range uses {
		setIn(&q.omitted, u.site, true)
	}
}

// isPartial reports whether a candidate may also happen on a location that was not traced to the end.
func (q *quota) isPartial(key race.Key) bool {
	return q.untraced != nil && !slices.ContainsFunc(key.Sites[:], func(site ir.SiteID) bool { return site != 0 && !q.untraced[site] })
}

func (l *lister) tooMany(q *quota) string {
	name := l.Program.Objects[q.key.Object].Name
	if q.key.Object == ir.Device {
		name = "the device's registers"
	}
	return fmt.Sprintf("there are too many %s candidates on %s to check them all; try verify with the places that matter", q.key.Kind, name)
}

func (l *lister) omissions() (all []Omission) {
	for _, q := range l.everyQuota {
		if q.omitted != nil {
			all = append(all, Omission{q.key.Kind, q.span, q.other, slices.SortedFunc(maps.Keys(q.omitted), l.compareSites), l.tooMany(q)})
		}
	}
	return all
}
