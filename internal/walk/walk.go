// Package walk finds executions in programs that are too large to encode.
//
// A walk follows one path from a candidate's first access to its last, and lets the intruder in
// on the way. It starts from an assumed state that it chooses as it goes: every unknown has a
// value, and where a branch would lead away from the goal, it looks for other values under which
// the path so far stays the same. At a dead end it works out which of its choices are to blame,
// and goes back to the latest of those.
//
// That a walk fails says nothing, and what it returns is only a proposal until the interpreter has replayed it.
package walk

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Plan says what to walk to.
type Plan struct {
	Candidate *flow.Candidate
	// Fuel is about how many instructions the walk may execute, on all the paths that it tries.
	Fuel int
	// Arrivals and Nesting are the bounds. Handlers other than the intruder arrive only if Helpers is set.
	Arrivals, Nesting int
	Helpers           bool
	// Lead, if not nil, is the path to try.
	Lead *window.Lead
	// Attempt varies the choices. The first takes the shortest way.
	Attempt int
}

// Walker takes walks on the same memory, which share distances, terms and what the solver has
// said. It is for one goroutine.
type Walker struct {
	*Terrain
	ctx      context.Context
	router   *window.Router
	walk     *walk
	journeys map[journey]*scouting
	// latest has the longest guide to each last operation.
	latest map[ir.SiteID]*guide
}

// Walker returns a new walker.
func (t *Terrain) Walker(ctx context.Context) *Walker {
	return &Walker{Terrain: t, ctx: ctx, router: t.planner.Router(), journeys: map[journey]*scouting{}, latest: map[ir.SiteID]*guide{}}
}

// start is where a walk begins, and who takes part.
type start struct {
	window.Point
	intruder *flow.Context
	// sites has the intruder's access to each spot, and last the victim's last operation if it has one.
	sites  [2]ir.SiteID
	last   ir.SiteID
	length int
}

// walk is the state of one attempt.
type walk struct {
	*Terrain
	Plan
	start
	router *window.Router
	random *rand.Rand
	guide  *guide
	// notBefore is how many forks of the guide the intruder lets pass.
	notBefore int
	conditions
	assumptions
	world
	position
	history
}

// Limits of a walk.
const (
	mostStarts  = 3
	scoutsFuel  = 3
	longestPath = 40_000
	// mostTerms is how many a walker makes before it forgets them all.
	mostTerms = 400_000
)

// Walk returns an execution in which the candidate seems to happen, or nil.
func (k *Walker) Walk(plan Plan) *witness.Execution {
	starts := k.starts(plan.Candidate)
	if len(starts) == 0 {
		return nil
	}
	if starts[0].last == 0 {
		return k.fromEach(plan, starts, (*walk).run).executionIfAny()
	}
	var led *guide
	if plan.Lead != nil {
		led = newGuide(*plan.Lead)
		starts = led.first(starts)
		if w := k.fromEach(plan.with(led), starts[:1], func(w *walk) bool {
			w.guide, w.notBefore = led, led.Intrusion
			return w.run()
		}); w != nil {
			return w.execution()
		}
	}
	g := k.scout(plan, starts, led)
	if g == nil {
		return nil
	}
	starts = g.first(starts)
	// Coming early leaves the intruder most freedom, and coming late cannot turn the victim off its way.
	for _, late := range [2]bool{false, true} {
		if w := k.fromEach(plan.with(g), starts, func(w *walk) bool {
			if w.follow(g); late {
				w.notBefore = g.lastChance(k.facts, w.intruder)
			}
			return (!late || w.notBefore > 0) && w.run()
		}); w != nil {
			return w.execution()
		}
	}
	return nil
}

// with returns the plan for one of the walks along a guide.
func (p Plan) with(g *guide) Plan {
	p.Fuel = p.Fuel/2 + 2*g.length
	return p
}

// first puts the starts of a guide ahead of the others.
func (g *guide) first(starts []start) []start {
	own := slices.DeleteFunc(slices.Clone(starts), func(s start) bool { return s.Point != g.Start })
	return append(own, slices.DeleteFunc(starts, func(s start) bool { return s.Point == g.Start })...)
}

func (w *walk) executionIfAny() *witness.Execution {
	if w == nil {
		return nil
	}
	return w.execution()
}

// journey is the victim's part of a defect.
type journey struct {
	first, last ir.SiteID
	from, to    ir.Span
	victim      *flow.Context
}

// scouting is what has come of the walks on a journey.
type scouting struct {
	guide    *guide
	attempts int
}

// scout looks for a path of the victim alone. Candidates that differ only in their intruder share it.
func (k *Walker) scout(plan Plan, starts []start, led *guide) *guide {
	c, last := plan.Candidate, starts[0].last
	known := cached(k.journeys, journey{c.Key.Sites[0], last, c.Span, c.Other, starts[0].Instance.Context}, func() *scouting { return &scouting{} })
	if known.guide != nil || known.attempts > plan.Attempt {
		return known.guide
	}
	known.attempts, plan.Fuel = plan.Attempt+1, scoutsFuel*plan.Fuel
	starts = slices.CompactFunc(slices.Clone(starts), func(a, b start) bool { return a.Point == b.Point })
	if w := k.fromEach(plan, starts, func(w *walk) bool {
		if w.pending, w.guide = 0, led; led == nil && plan.Attempt%2 == 1 {
			w.follow(k.latest[last])
		}
		return w.run()
	}); w != nil {
		known.guide = w.trodden()
		if old := k.latest[last]; old == nil || old.length < known.guide.length {
			k.latest[last] = known.guide
		}
	}
	return known.guide
}

// fromEach tries a few starts until the fuel is gone, and returns the walk that succeeds.
func (k *Walker) fromEach(plan Plan, starts []start, succeeds func(*walk) bool) *walk {
	for i := range min(len(starts), mostStarts) {
		w := k.begin(plan, starts[i*(1+plan.Attempt)%len(starts)])
		if succeeds(w) {
			return w
		}
		if plan.Fuel = w.Fuel; plan.Fuel <= 0 || k.ctx.Err() != nil {
			break
		}
	}
	return nil
}

// starts returns every place of the victim's first access from which it can get to its last, nearest first.
func (k *Walker) starts(c *flow.Candidate) (starts []start) {
	for _, pair := range c.Pairs {
		for _, s := range roles(c.Key, pair) {
			for _, at := range k.planner.Points(s.victim, s.first, c.Span) {
				from := start{Point: at, intruder: s.intruder, sites: s.between, last: s.last}
				if s.last != 0 {
					route := window.Route{Last: s.last, From: c.Span, To: cmp.Or(c.Other, c.Span)}
					from.length = k.router.Outward(at.Instance, route).Beyond(at.Instr)
				}
				if from.length < window.Far && s.intruder != nil {
					starts = append(starts, from)
				}
			}
		}
	}
	slices.SortStableFunc(starts, func(a, b start) int { return cmp.Compare(a.length, b.length) })
	return starts
}

func (k *Walker) begin(plan Plan, from start) *walk {
	if k.walk == nil || k.walk.b.Len() > mostTerms {
		k.walk = &walk{Terrain: k.Terrain, router: k.router}
		k.walk.conditions.init(k.ctx)
		k.walk.assumptions.init()
		k.walk.counts.grow(len(k.program.Instrs))
	}
	w := k.walk
	w.Plan, w.start, w.random = plan, from, rand.New(rand.NewPCG(uint64(plan.Attempt), 0))
	w.guide, w.notBefore = nil, 0
	w.conditions.reset(w.random, &w.Fuel)
	w.world.reset()
	w.history.reset()
	w.position = position{activations: 1, progress: progress{pending: 1}}
	if from.sites[1] != 0 {
		w.pending = 3
	}
	if from.intruder.Handler == nil {
		w.activations++
	}
	w.actor = w.assume(0, from.Point)
	return w
}

// outcome is what becomes of one step.
type outcome uint8

const (
	going outcome = iota
	stuck
	shown
)

func goingIf(ok bool) outcome {
	if ok {
		return going
	}
	return stuck
}

func (w *walk) run() bool {
	for ; w.Fuel > 0; w.Fuel-- {
		result := w.step()
		if result == shown {
			return true
		}
		if (result == stuck || len(w.steps) > longestPath) && !w.retreat() {
			break
		}
	}
	return false
}

func (w *walk) step() outcome {
	instr := w.block.Instrs[w.next]
	switch {
	case w.turning:
		return w.nextErrand()
	case w.mayHandBack(instr) && w.handBack():
		return going
	case w.mayIntrude(instr):
		return w.intrude(instr)
	case w.resumed != nil && w.resumed.helper > 0:
		return w.summon(instr)
	case instr.Op.IsEvent():
		return w.perform(instr)
	default:
		return w.execute(instr)
	}
}
