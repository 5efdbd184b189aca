package flow

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// gap is what other contexts may do between two events of one context.
type gap struct {
	gapKey
	effect   control     // of any number of arrivals and turns of other tasks
	after    control     // the states that it leads to
	arrivals []*Instance // roots of the handlers that may arrive, other than inside each other
	admitted bitset      // in place of arrivals: members of the crowd
	switches bool        // another task may run
	written  bitset      // the cells that have been written whenever it comes
	stale    bool
	dormant  bool // no live instance has it at present, so it may stay stale
	readers  watchers

	handlers bitset // that may run in it, nested or not; set by the survey
	visit    int
}

type gapKey struct {
	context *Context
	states  control
	mode    gapMode
	phases  phases
	nested  latching // of the handlers that arrive
	facts   bitset   // tokens that hold for good, and so in the handlers that arrive
}

type gapMode uint8

const (
	alone   gapMode = iota // no other task can run: there is none yet, or a handler is active
	ready                  // another task can run if the scheduler lets it
	blocked                // the context may not be ready, so any task can run
)

// settle finds the gap before the next event, and lets it act on the machine.
func (r *run) settle(blocking bool) {
	m := &r.machine
	if m.atomic > 0 {
		r.gap = nil
		return
	}
	key := gapKey{r.in.Context, m.control, r.mode(blocking), m.phases, m.nested(), m.must.minus(r.lockTokens)}
	g := r.gaps[key]
	if g == nil {
		g = &gap{gapKey: key, written: m.written}
		r.gaps[key], r.everyGap = g, append(r.everyGap, g)
		if key.mode != alone {
			r.taskGaps = append(r.taskGaps, g)
		}
		r.refreshGap(g)
	}
	if !m.written.covers(g.written) {
		g.written = g.written.intersect(m.written)
		r.invalidate(g)
	}
	r.reviveGap(g)
	r.gap = g
	g.readers.add(r.place)
	if g.effect != r.hardware.identity {
		m.control, m.effect = g.after, m.effect.then(g.effect)
	}
	if g.company() != 0 {
		m.phases = g.phasesAfter()
		r.expose(g.company())
	}
	if g.switches && r.in.Context == r.entry {
		m.may = m.may.with(begun)
		r.inherit(*m)
	}
}

func (a *analysis) invalidate(g *gap) {
	if !g.stale {
		g.stale, a.staleGaps = true, append(a.staleGaps, g)
	}
}

func (a *analysis) refreshGap(g *gap) {
	effect, company := g.effect, g.company()
	if g.stale = false; effect == "" {
		g.effect = a.hardware.identity
	}
	for {
		g.arrivals = g.arrivals[:0]
		own := a.admitHandlers(g, g.effect)
		g.effect = own.join(a.admitTasks(g, own))
		if g.effect == own {
			break
		}
	}
	g.after = g.states.then(g.effect)
	if g.effect != effect || g.company() != company {
		a.wake(&g.readers)
	}
}

// admitHandlers extends an effect by any number of arrivals, and notes those in the gap.
func (a *analysis) admitHandlers(g *gap, effect control) control {
	if a.crowd != nil {
		return a.admitCrowd(g, effect)
	}
	h, noted := a.hardware, len(g.arrivals)
	for {
		before, states := effect, g.states.then(effect)
		a.work += len(a.handlers)
		g.arrivals, g.switches = g.arrivals[:noted], g.switches || a.switchesIn(g, states)
		for _, c := range a.handlers {
			if !a.mayPreempt(states, c, g.context) {
				c.keptOutByGuess = c.keptOutByGuess || c.Handler.Inferred && g.context.Handler == nil && h.closedGate(states, c.Handler.Gates) == nil &&
					h.outranks(states, c.Handler.Priority, cmp.Or(h.Threshold, ir.Number(0)))
				continue
			}
			root := a.arrive(c, g, states)
			g.arrivals = append(g.arrivals, root)
			if !slices.Contains(root.arrivesIn[max(len(root.arrivesIn)-1, 0):], g) {
				root.arrivesIn = append(root.arrivesIn, g)
			}
			for _, end := range []ending{root.returned, root.exited} {
				if end.reached && (end.effect != h.identity || len(c.Handler.OnEntry)+len(c.Handler.OnReturn) > 0) {
					effect = effect.mayThen(h.visit(c.Handler, end.effect))
				}
			}
		}
		if effect == before {
			return effect
		}
	}
}

// arrive enters the root of a handler in one of some states of a gap.
func (a *analysis) arrive(c *Context, g *gap, states control) *Instance {
	h := a.hardware
	states, _ = a.ranked(states, c)
	m := machine{control: h.set(h.set(states, c.Handler.Gates), c.Handler.OnEntry), phases: g.phasesAfter(), latching: g.nested}
	root := a.instanceFor(family{c, c.Func, true}, nil, nil, m)
	m.must, m.written = g.facts, g.written.union(c.written)
	a.enter(root, nil, m, nil, a.latched(c, m.inside)...)
	return root
}

// admitTasks extends an effect by the turns of other tasks, until control comes back.
func (a *analysis) admitTasks(g *gap, effect control) control {
	h, scheduler := a.hardware, &a.program.Scheduler
	states := g.states.then(effect)
	if !a.switchesIn(g, states) {
		return effect
	}
	if g.mode == ready {
		states = h.set(states, scheduler.Gates)
	}
	a.handOver(h.set(states, scheduler.OnSwitch))
	others := h.identity.join(h.set(h.identity, scheduler.OnSwitch))
	for _, task := range a.tasks {
		if task != g.context || task.Many {
			others = others.join(task.writes)
		}
	}
	return a.admitHandlers(g, effect.then(others)).within(a.handover)
}

func (a *analysis) switchesIn(g *gap, states control) bool {
	return g.mode == blocked || g.mode == ready && a.hardware.closedGate(states, a.program.Scheduler.Gates) == nil
}
