package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// exposure stands for a danger: what others can do during some stretch of an activation.
type exposure int32

// sheltered is the exposure of a stretch without any gap.
const sheltered exposure = 0

type danger struct {
	contexts bitset   // that may run
	locks    bitset   // trusted tokens that are held throughout
	phases   phases   // in which they may
	outside  latchSet // the latches that they may be outside of
}

// exposures interns dangers, so that joining two is a look-up.
type exposures struct {
	dangers []danger
	byValue map[danger]exposure
	joins   map[[2]exposure]exposure
	// handlersUnmask is set if a handler writes any control bit.
	handlersUnmask bool
}

func (x *exposures) expose(d danger) exposure {
	e, ok := x.byValue[d]
	if !ok {
		e = exposure(len(x.dangers))
		x.byValue[d], x.dangers = e, append(x.dangers, d)
	}
	return e
}

func (x *exposures) join(a, b exposure) exposure {
	if a == b || a == sheltered || b == sheltered {
		return max(a, b)
	}
	key := [2]exposure{min(a, b), max(a, b)}
	e, ok := x.joins[key]
	if !ok {
		d, other := x.dangers[a], x.dangers[b]
		e = x.expose(danger{d.contexts.union(other.contexts), d.locks.intersect(other.locks), d.phases | other.phases, d.outside | other.outside})
		x.joins[key] = e
	}
	return e
}

func (f *Facts) findExposures() {
	f.exposures = exposures{dangers: []danger{{}}, byValue: map[danger]exposure{}, joins: map[[2]exposure]exposure{}}
	f.handlersUnmask = slices.ContainsFunc(f.handlers, func(c *Context) bool { return c.writes != f.hardware.identity })
	type situation struct {
		gap       *gap
		must, may bitset
	}
	known := map[situation]exposure{{}: sheltered}
	for _, in := range f.live {
		var last situation
		e := sheltered
		for instr, s := range in.reachedSteps {
			if !instr.Op.IsEvent() || s.gap == nil {
				continue
			}
			if now := (situation{s.gap, s.must, s.may}); now != last {
				if last, e = now, known[now]; e == sheltered {
					e = f.expose(f.dangerIn(s.gap, s.machine))
					known[now] = e
				}
			}
			s.exposure = e
		}
	}
	for again := true; again; {
		again = false
		for _, in := range f.live {
			again = f.findCrossing(in) && in.isRecursive() || again
		}
	}
	for _, in := range f.live {
		f.findSkips(in)
	}
}

// isRecursive reports whether some caller of the instance comes no later in the order.
func (in *Instance) isRecursive() bool {
	for _, edge := range in.Callers {
		if edge.Instance.order <= in.order {
			return true
		}
	}
	return false
}

func (f *Facts) dangerIn(g *gap, m machine) danger {
	c, contexts := g.context, g.handlers
	if g.switches {
		for id := range f.company(c, m).all() {
			if g.mode == blocked || f.overtakes(f.Contexts[id], c) {
				contexts = contexts.with(id)
			}
		}
	}
	d := f.dangerFrom(contexts, c, m)
	if d.phases, d.outside = 0, 0; d.contexts != "" {
		d.phases, d.outside = g.phasesAfter(), ^g.nested.inside
	}
	return d
}

func (f *Facts) dangerFrom(contexts bitset, victim *Context, m machine) danger {
	if !victim.Many {
		contexts = contexts.minus(only(victim.ID))
	}
	return danger{contexts: contexts, locks: m.must.intersect(f.mutexes), phases: everyPhase, outside: ^latchSet(0)}
}

// findCrossing sums up the exposure of each segment and of the whole instance, and reports whether that grew.
func (f *Facts) findCrossing(in *Instance) bool {
	if in.passing == nil {
		in.passing = make([]exposure, len(in.nodes))
	}
	for i, segment := range in.layout.segments {
		for _, callee := range in.nodes[i].callees {
			call := &in.steps[segment.to-1]
			call.exposure = f.join(call.exposure, callee.crossing)
		}
		in.passing[i] = f.exposureOf(in, segment.from, segment.to)
	}
	if in.isRoot {
		return false
	}
	before := in.crossing
	f.tracer.begin(f, in)
	f.tracer.enter(0, trail{})
	f.tracer.spread()
	in.crossing = f.join(before, f.tracer.exit.exposure)
	return in.crossing != before
}

func (f *Facts) exposureOf(in *Instance, from, to int32) exposure {
	e := sheltered
	for i := from; i < to; i++ {
		e = f.join(e, in.steps[i].exposure)
	}
	return e
}

// regionExposure returns the exposure of the regions, in the sense of race.DataRace, that hold an access.
// Masks and mutexes stay as they are in a region, so the gap before the access stands for all
// of it, except that a task may be kept waiting at its start or at its end, and that handlers
// may do something else on the other side of the start of the main loop, or of the release of a latch.
func (f *Facts) regionExposure(a *access) exposure {
	s, c := &a.instance.steps[a.step], a.instance.Context
	if s.gap == nil || f.synchronises(a.instr(), s) {
		return sheltered
	}
	var contexts bitset
	switch {
	case s.gap.mode != alone && (s.may.has(starting) || c.suspendable || f.mayChangeNext(a)):
		contexts = f.company(c, s.machine)
	case s.gap.handlers == "":
		return s.exposure
	case s.mayHold != 0 || s.gap.mode == alone && s.may.has(starting):
	case c != f.entry || s.phases == steady || f.Program.Scheduler.Policy != ir.NoTasks || !f.mayChangeNext(a):
		return s.exposure
	}
	if s.gap.mode == alone && !f.handlersUnmask {
		return f.expose(f.dangerFrom(s.gap.handlers, c, s.machine))
	}
	for _, other := range f.Contexts {
		if other.Handler != nil {
			contexts = contexts.with(other.ID)
		}
	}
	return f.expose(f.dangerFrom(contexts, c, s.machine))
}

// mayChangeNext reports whether the region of an access may end in a synchronisation that blocks,
// or, without tasks, reach into the main loop.
func (f *Facts) mayChangeNext(a *access) bool {
	const farthest = 32
	in, seen := a.instance, map[int32]bool{}
	var from func(segment, step int32) bool
	from = func(segment, step int32) bool {
		s := &in.layout.segments[segment]
		if f.Program.Scheduler.Policy == ir.NoTasks && s.block.MainLoop() != nil {
			return true
		}
		for ; step < s.to; step++ {
			instr := in.layout.steps[step]
			if f.synchronises(instr, &in.steps[step]) {
				return instr.Op == ir.Wait || instr.Op == ir.Lock
			}
		}
		if op := s.last().Op; op == ir.Call || op == ir.Return && !in.isRoot || len(seen) > farthest {
			return true
		}
		for next := range in.successors(segment) {
			if !seen[next] {
				if seen[next] = true; from(next, in.layout.segments[next].from) {
					return true
				}
			}
		}
		return false
	}
	return from(a.segment, a.step)
}
