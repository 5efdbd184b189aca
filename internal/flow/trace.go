package flow

import (
	"cmp"
	"slices"
)

// mark is an access to be traced. One that ends hides the accesses before it from those after it.
type mark struct {
	*access
	ends bool
}

// reach is a use, and the exposure between it and the start or the end of some code.
type reach struct {
	*use
	exposure exposure
}

// summary is what some code does to the marked accesses.
type summary struct {
	first, last []reach
	passes      bool // it can be left without a mark that ends
	through     exposure
}

// stop is a step that is marked, or a call that leads to one.
type stop struct {
	segment, step int32
	callees       []*Instance // those of a call that lead to a mark
	summary
}

// tracing is the part of an instance that serves the trace under way.
type tracing struct {
	round int
	stops []stop
	summary
}

// succession is a use that can follow another of the same activation with no ending mark in between.
type succession struct {
	first, second *use
	exposure      exposure
	scopes        []exposedScope
	moreScopes    bool
	meetings      []Scope // one scope for each pair of instructions, in their order
	moreMeetings  bool
}

type exposedScope struct {
	Scope
	exposure exposure
}

// mostScopes bounds Candidate.Scopes.
const mostScopes = 8

// mostMeetings bounds the pairs of instructions at which two uses are known to meet.
const mostMeetings = 2048

// trace is the result of following some marks, all of one context.
type trace struct {
	successions []*succession
	byUses      map[[2]*use]*succession
	wanted      func(first, second *use) bool
	opening     []reach // the uses that can come first, with the exposure since the activation began
	closing     []reach // those that can come last, if it can return without a mark that ends
}

func marksOf(accesses []*access) []mark {
	marks := make([]mark, len(accesses))
	for i, a := range accesses {
		marks[i] = mark{a, a.certain}
	}
	return marks
}

// trace finds the wanted successions, if any. It visits only the instances that lead to a mark, callees first.
func (f *Facts) trace(marks []mark, wanted func(first, second *use) bool) *trace {
	result := &trace{byUses: map[[2]*use]*succession{}, wanted: wanted}
	instances := f.placeStops(marks)
	f.tracer.steps += 8 * (len(marks) + len(instances))
	for again := true; again && !f.tracer.isSpent(); {
		again = false
		for _, in := range instances {
			again = f.summarise(in, result) && in.isRecursive() || again
		}
	}
	for _, in := range instances {
		if in.isRoot {
			result.opening = f.addReaches(result.opening, in.first, sheltered)
		}
		if in.isRoot && in.passes {
			result.closing = f.addReaches(result.closing, in.last, sheltered)
		}
		in.stops = nil
	}
	return result
}

func (f *Facts) placeStops(marks []mark) (instances []*Instance) {
	f.tracer.round++
	add := func(in *Instance, s stop) {
		if in.round != f.tracer.round {
			in.tracing, instances = tracing{round: f.tracer.round}, append(instances, in)
		}
		in.stops = append(in.stops, s)
	}
	for _, m := range marks {
		gap := m.state().exposure
		first, last := []reach{{m.use, f.join(gap, m.inner)}}, []reach{{m.use, sheltered}}
		add(m.instance, stop{m.segment, m.step, nil, summary{first, last, !m.ends, gap}})
	}
	for i := 0; i < len(instances); i++ {
		for _, edge := range instances[i].Callers {
			l := edge.Instance.layout
			segment := l.segmentOf(edge.Instr)
			add(edge.Instance, stop{segment: segment, step: l.segments[segment].to - 1, callees: instances[i : i+1 : i+1]})
		}
	}
	for _, in := range instances {
		slices.SortStableFunc(in.stops, func(a, b stop) int { return int(a.step - b.step) })
		in.stops = f.mergeStops(in.stops)
	}
	return slices.SortedFunc(slices.Values(instances), func(a, b *Instance) int { return a.order - b.order })
}

// mergeStops leaves one stop for each step.
func (f *Facts) mergeStops(stops []stop) []stop {
	merged := stops[:1]
	for _, s := range stops[1:] {
		if last := &merged[len(merged)-1]; last.step == s.step {
			last.first, last.last = f.addReaches(last.first, s.first, sheltered), f.addReaches(last.last, s.last, sheltered)
			last.passes, last.callees = last.passes && s.passes, append(last.callees, s.callees...)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// addReaches adds more to a list, each with an extra exposure.
func (f *Facts) addReaches(list, more []reach, extra exposure) []reach {
	f.tracer.steps += len(more)
	for _, r := range more {
		r.exposure = f.join(r.exposure, extra)
		i, found := slices.BinarySearchFunc(list, r, func(a, b reach) int {
			if a.site != b.site {
				return int(a.site - b.site)
			}
			return int(a.object - b.object)
		})
		if found {
			list[i].exposure = f.join(list[i].exposure, r.exposure)
		} else {
			list = slices.Insert(list, i, r)
		}
	}
	return list
}

func (f *Facts) summariseCall(in *Instance, s *stop) {
	callees := in.nodes[s.segment].callees
	if len(callees) > len(s.callees)+f.Params.Flow.TracedCallees {
		// A large table of functions is not gone through again for each location.
		callees, s.passes, s.through = s.callees, true, in.steps[s.step].exposure
	}
	for _, callee := range callees {
		inner := summary{passes: callee.returned.reached, through: callee.crossing}
		if callee.round == f.tracer.round {
			inner = callee.summary
		}
		s.first, s.last = f.addReaches(s.first, inner.first, sheltered), f.addReaches(s.last, inner.last, sheltered)
		if inner.passes {
			s.passes, s.through = true, f.join(s.through, inner.through)
		}
	}
}

// summarise finds the successions that meet in an instance, and reports whether its summary changed.
func (f *Facts) summarise(in *Instance, result *trace) bool {
	for i := range in.stops {
		if len(in.stops[i].callees) > 0 {
			f.summariseCall(in, &in.stops[i])
		}
	}
	t, before := &f.tracer, in.summary
	t.begin(f, in)
	t.enter(0, trail{})
	t.spread()
	in.summary = summary{passes: t.returns(), through: t.exit.exposure}
	for _, i := range t.hit {
		in.first = f.addReaches(in.first, in.stops[i].first, t.hits[i].exposure)
	}
	for _, s := range sourcesOf(in, f.Params.Flow.TracedAccesses) {
		if !t.isSpent() {
			f.follow(in, s, result)
		}
	}
	now := in.summary
	return now.passes != before.passes || now.through != before.through || !slices.Equal(now.first, before.first) || !slices.Equal(now.last, before.last)
}

// source is uses that are followed in one walk, and the stops at which it starts.
type source struct {
	uses  []reach
	seeds []trail
}

// sourcesOf gives each stop its own walk. Where there are very many, it gives each use one instead.
func sourcesOf(in *Instance, many int) (sources []source) {
	byUse := map[*use]int{}
	for i, s := range in.stops {
		if len(in.stops) < many && len(s.last) > 0 {
			sources = append(sources, source{s.last, []trail{{source: int32(i)}}})
			continue
		}
		for _, r := range s.last {
			k, ok := byUse[r.use]
			if !ok {
				k = len(sources)
				byUse[r.use], sources = k, append(sources, source{uses: []reach{{r.use, sheltered}}})
			}
			sources[k].seeds = append(sources[k].seeds, trail{exposure: r.exposure, source: int32(i)})
		}
	}
	return sources
}

func (f *Facts) follow(in *Instance, from source, result *trace) {
	t := &f.tracer
	t.begin(f, in)
	for _, seed := range from.seeds {
		t.walk(in.stops[seed.source].segment, in.stops[seed.source].step+1, seed)
	}
	t.spread()
	if t.returns() {
		in.last = f.addReaches(in.last, from.uses, t.exit.exposure)
	}
	for _, i := range t.hit {
		if result.wanted == nil || t.isSpent() {
			return
		}
		way := t.hits[i]
		scope := Scope{in, in.layout.steps[in.stops[way.source].step], in.layout.steps[in.stops[i].step]}
		t.steps += len(from.uses) * len(in.stops[i].first)
		for _, first := range from.uses {
			for _, second := range in.stops[i].first {
				if result.wanted(first.use, second.use) {
					e := f.join(f.join(first.exposure, way.exposure), second.exposure)
					f.addSuccession(result, first.use, second.use, exposedScope{scope, e}, len(from.seeds) > 1)
				}
			}
		}
	}
}

func (f *Facts) addSuccession(result *trace, first, second *use, scope exposedScope, moreScopes bool) {
	s := result.byUses[[2]*use{first, second}]
	if s == nil {
		s = &succession{first: first, second: second}
		result.byUses[[2]*use{first, second}], result.successions = s, append(result.successions, s)
	}
	s.exposure, s.moreScopes = f.join(s.exposure, scope.exposure), s.moreScopes || moreScopes
	s.moreMeetings = s.moreMeetings || moreScopes || len(s.meetings) == mostMeetings
	order := func(m, n Scope) int { return cmp.Or(int(m.First.ID-n.First.ID), int(m.Last.ID-n.Last.ID)) }
	if at, known := slices.BinarySearchFunc(s.meetings, scope.Scope, order); !s.moreMeetings && !known {
		s.meetings = slices.Insert(s.meetings, at, scope.Scope)
	}
	switch {
	case slices.Contains(s.scopes, scope):
	case len(s.scopes) < 2*mostScopes:
		s.scopes = append(s.scopes, scope)
	default:
		s.moreScopes = true
	}
}
