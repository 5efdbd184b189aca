package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// errand is the access that an actor other than the victim is on its way to. Without one it is leaving.
type errand struct {
	site ir.SiteID
	spot spot
	// helps is set if the access is no part of the defect.
	helps, done bool
	// ticks is set if it only lets time pass, and so does not count as an arrival.
	ticks bool
	// yields, if not nil, is the task that it need only get out of the way of.
	yields *flow.Context
	stretch
}

func (e errand) route() window.Route { return window.Route{Last: e.site, To: e.spot.Span, Free: true} }

// errands returns the accesses that the intruder has yet to make.
func (w *run) errands() (errands []errand) {
	for i, site := range w.between {
		if w.pending&(1<<i) != 0 {
			errands = append(errands, errand{site: site, spot: w.spots[i]})
		}
	}
	// Sites are numbered much as they run.
	slices.SortStableFunc(errands, func(a, b errand) int { return int(a.site - b.site) })
	return errands
}

// mayIntrude reports whether the intruder can come before an instruction, as far as can be told at once.
func (w *run) mayIntrude(instr *ir.Instr) bool {
	if !w.isVictim() || !w.begun || w.pending == 0 || w.deferred != nil || w.atomic > 0 {
		return false
	}
	if w.Candidate.Key.Kind == race.DataRace {
		return w.steps[w.latest].instr.After == 0
	}
	return instr.Op.IsEvent() && (w.followed >= w.notBefore || instr.Site == w.last) && (instr.Before > 0) == (w.Candidate.Key.Kind == race.Torn) && w.facts.Admits(w.instance, instr, w.intruder)
}

// entrance is where an intruder begins, and what for.
type entrance struct {
	at window.Point
	errand
}

type door struct {
	context *flow.Context
	site    ir.SiteID
	span    ir.Span
}

const mostEntrances = 2

// entrances returns the nearest few for an errand: where a handler starts, or where a task is about to do it.
func (w *run) entrances(c *flow.Context, e errand) (found []entrance) {
	points := w.doorways(door{c, e.site, e.spot.Span})
	for i := range min(len(points), mostEntrances) {
		found = append(found, entrance{points[(i+w.Attempt)%len(points)], e})
	}
	return found
}

func (w *run) doorways(d door) []window.Point {
	return cached(w.doors, d, func() (points []window.Point) {
		if d.context.Handler == nil {
			return w.planner.Points(d.context, d.site, d.span)
		}
		for _, root := range nearest(d.context.Roots, func(in *flow.Instance) int { return w.distanceThrough(d, in) }) {
			points = append(points, window.Entry(root))
		}
		return points
	})
}

func (w *run) distanceThrough(d door, root *flow.Instance) int {
	return w.router.Outward(root, window.Route{Last: d.site, To: d.span, Free: true}).From(root.Func.Blocks[0])
}

// intrude lets the intruder in. The last option is to put that off.
func (w *run) intrude(instr *ir.Instr) outcome {
	w.record(instr).role = decides
	c := w.choose(timed, true)
	var entrances, others []entrance
	errands := w.errands()
	if w.notBefore == 0 && w.Attempt%2 == 1 {
		slices.Reverse(errands) // a run that comes late has tried the other order
	}
	for _, e := range errands {
		if all := w.entrances(w.intruder, e); len(all) > 0 {
			entrances, others = append(entrances, all[0]), append(others, all[1:]...)
		}
	}
	entrances = append(entrances, others...)
	entrances = slices.DeleteFunc(entrances, w.strands)
	c.options = len(entrances) + 1
	switch {
	case c.option < len(entrances) && w.admits(c, w.intruder):
		return w.arrive(entrances[c.option])
	case w.Candidate.Key.Kind == race.DataRace:
		c.options = 0
		return stuck
	default:
		if c.option < len(entrances) {
			c.options = 0 // it is not admitted
		}
		deferred := c.blame
		deferred.steps = append(slices.Clip(deferred.steps), blamed{w.now(), byRunning})
		w.deferred = &deferred
		return going
	}
}

// strands reports whether a task that begins at one of its accesses could not go on to the other.
func (w *run) strands(e entrance) bool {
	return w.intruder.Handler == nil && slices.ContainsFunc(w.errands(), func(other errand) bool {
		return other.site != e.site && w.router.Outward(e.at.Instance, other.route()).Beyond(e.at.Instr) >= window.Far
	})
}

// admits reports whether a context can run now, choosing the state so that it can.
func (w *run) admits(c *choice, other *flow.Context) bool {
	controller, handler := w.controller(&c.blame), other.Handler
	if handler == nil {
		return w.context().Handler == nil && w.wantFor(c, controller.Holds(w.program.Scheduler.Gates))
	}
	enabled, depth := controller.Enables(handler), 0
	for a := &w.actor; a != nil; a = a.outer {
		if outer := a.context().Handler; outer != nil {
			enabled, depth = w.b.And(enabled, controller.Outranks(handler, outer)), depth+1
		}
	}
	return (w.arrivals < w.Arrivals || c.ticks) && depth < w.Nesting && w.wantFor(c, enabled)
}

// arrive stops the present actor, and starts another.
func (w *run) arrive(e entrance) outcome {
	outer, open := w.actor, &region{step: w.now()}
	if handler := e.at.Instance.Context.Handler; handler != nil {
		w.actor = w.topOf(e.at.Instance, w.activations, w.plain(w.b.Const(w.program.PointerBits, 0)))
		w.activations++
		if !e.ticks {
			w.arrivals++
		}
		s := &w.steps[w.now()]
		s.role, s.actor, s.frame = arrives, uint16(w.number), w.frame
		w.setBits(handler.OnEntry)
	} else {
		w.actor, w.steps[w.now()].role = w.assume(1, e.at), cutsIn
	}
	w.outer, w.open = &outer, open
	w.setErrand(e.errand)
	return going
}

func (w *run) setErrand(e errand) {
	e.stretch = w.stretchFor(w.context(), e)
	w.errand, w.frame = e, w.steered(w.frame, e.route())
}

// nextErrand sends an actor that has made its access on to the other one, or out.
func (w *run) nextErrand() outcome {
	latest := w.steps[w.latest].instr
	if w.record(latest).role = decides; w.outer == nil {
		return w.dispatch(false)
	}
	var errands []errand
	if !w.errand.helps {
		errands = nearest(w.errands(), func(e errand) int { return w.compassOf(w.frame, e.route()).Beyond(latest) })
	}
	if w.pending == 0 || w.context().Handler != nil {
		errands = append(errands, errand{})
	}
	if w.Attempt%2 == 1 && w.context().Handler != nil && len(errands) == 2 && !w.isNear(errands[0], latest) {
		slices.Reverse(errands) // another arrival is more likely to get there than another turn of this one's loop
	}
	e, ok := pick(w, errands, func(errand) term.Term { return term.True })
	w.choices[len(w.choices)-1].shorter = e.site != 0 // whatever ends this errand, a second arrival may do it
	w.turning = false
	w.setErrand(e)
	return goingIf(ok)
}

// isNear reports whether an errand is nearer from just after an instruction of a handler than from its start.
func (w *run) isNear(e errand, after *ir.Instr) bool {
	d := door{w.context(), e.site, e.spot.Span}
	origins := w.doorways(d)
	return len(origins) == 0 || w.compassOf(w.frame, e.route()).Beyond(after) < w.distanceThrough(d, origins[0].Instance)
}

// withdraw ends a handler.
func (w *run) withdraw() outcome {
	if w.errand.site != 0 {
		return stuck
	}
	w.steps[w.now()].role = returns
	w.setBits(w.context().Handler.OnReturn)
	w.actor = *w.outer
	return going
}

// mayHandBack reports whether a task that intrudes is through, and has just made an event outside a section.
func (w *run) mayHandBack(next *ir.Instr) bool {
	return w.outer != nil && w.errand.site == 0 && w.stayed != w.latest && w.atomic == 0 && w.context().Handler == nil && next.Before == 0
}

func (w *run) handBack() bool {
	switches := w.want(w.controller(&blame{}).Holds(w.program.Scheduler.Gates))
	if w.stayed = w.latest; switches {
		w.actor = *w.outer
	}
	return switches
}
