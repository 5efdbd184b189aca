package flow

import (
	"sort"

	"github.com/irqcheck/irqcheck/ir"
)

// trail is the ways from some stops of an instance to one place in it.
type trail struct {
	exposure exposure
	source   int32 // one of those stops
	epoch    int32 // the walk that it belongs to
}

// tracer walks forward through one instance, from chosen places to the stops that come next.
type tracer struct {
	facts *Facts
	in    *Instance
	epoch int32
	seen  []trail // by segment: at its entry
	queue []int32
	hits  []trail // by stop
	hit   []int32 // the stops that were reached
	exit  trail
	steps int // a measure of all the work of the enumeration
	limit int // if not zero, the steps after which traces leave out successions
	round int // of Facts.trace
}

func (t *tracer) begin(f *Facts, in *Instance) {
	t.facts, t.in, t.hit, t.exit = f, in, t.hit[:0], trail{}
	t.epoch++
	t.seen = append(t.seen, make([]trail, max(len(in.nodes)-len(t.seen), 0))...)
	t.hits = append(t.hits, make([]trail, max(len(in.stops)-len(t.hits), 0))...)
}

func (t *tracer) isSpent() bool { return t.limit != 0 && t.steps > t.limit }

func (t *tracer) returns() bool { return t.exit.epoch == t.epoch }

// merge adds ways to a place, and reports whether that changed anything.
func (t *tracer) merge(into *trail, from trail) bool {
	if into.epoch != t.epoch {
		*into = trail{from.exposure, from.source, t.epoch}
		return true
	}
	before := into.exposure
	into.exposure = t.facts.join(before, from.exposure)
	return into.exposure != before
}

// firstStop returns the index of the first stop at or after a step.
func (in *Instance) firstStop(step int32) int {
	return sort.Search(len(in.stops), func(i int) bool { return in.stops[i].step >= step })
}

// enter comes to the entry of a segment, and from there as far as it can without passing a stop.
func (t *tracer) enter(segment int32, way trail) {
	if in := t.in; in.skips != nil {
		limit := int32(len(in.nodes))
		if i := in.firstStop(in.layout.segments[segment].from); i < len(in.stops) {
			limit = in.stops[i].segment
		}
		for s := &in.skips[segment]; s.depth > 0 && s.near.to <= limit; s = &in.skips[segment] {
			h := s.far
			if h.to > limit {
				h = s.near
			}
			segment, way.exposure = h.to, t.facts.join(way.exposure, h.exposure)
		}
	}
	if t.merge(&t.seen[segment], way) {
		t.queue = append(t.queue, segment)
	}
}

func (t *tracer) spread() {
	for i := 0; i < len(t.queue); i++ {
		segment := t.queue[i]
		t.walk(segment, t.in.layout.segments[segment].from, t.seen[segment])
	}
	t.queue = t.queue[:0]
}

// walk goes from just before a step to the end of its segment, unless a stop ends the way.
func (t *tracer) walk(segment, step int32, way trail) {
	t.steps++
	f, in, s := t.facts, t.in, &t.in.layout.segments[segment]
	for i := in.firstStop(step); i < len(in.stops) && in.stops[i].segment == segment; i++ {
		stop := &in.stops[i]
		way.exposure, step = f.join(way.exposure, f.exposureOf(in, step, stop.step)), stop.step+1
		if t.hits[i].epoch != t.epoch {
			t.hit = append(t.hit, int32(i))
		}
		if t.merge(&t.hits[i], way); !stop.passes {
			return
		}
		way.exposure = f.join(way.exposure, stop.through)
	}
	if step == s.from {
		way.exposure = f.join(way.exposure, in.passing[segment])
	} else {
		way.exposure = f.join(way.exposure, f.exposureOf(in, step, s.to))
	}
	if s.last().Op == ir.Return {
		t.merge(&t.exit, way)
	}
	for next := range in.successors(segment) {
		t.enter(next, way)
	}
}
