package walk

import (
	"context"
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

const (
	mostStarts = 3
	scoutsFuel = 3
	// mostTerms is how many a walker makes before it forgets them all.
	mostTerms = 400_000
)

// Walk returns an execution in which the candidate seems to happen, or nil. It is quickest if
// candidates that differ only in the intruder's accesses come one after another.
func (k *Walker) Walk(plan Plan) *witness.Execution {
	starts := k.starts(plan.Candidate)
	if len(starts) == 0 {
		return nil
	}
	known := k.scoutingOf(starts[0].journey)
	// On a journey where walks keep failing, ever fewer begin afresh.
	afresh := known.failures&(known.failures-1) == 0
	if k.takesUp(plan, starts) || afresh && k.finds(plan, starts) {
		known.failures = 0
		return k.walk.execution()
	}
	known.failures++
	return nil
}

func (k *Walker) takesUp(plan Plan, starts []start) bool {
	w := k.walk
	if w == nil {
		return false
	}
	i := slices.IndexFunc(starts, func(s start) bool { return s.journey == w.journey && s.intruder == w.intruder })
	if w.guide != nil {
		plan = plan.with(w.guide)
	}
	return i >= 0 && w.takeUp(plan, starts[i]) && w.run()
}

func (k *Walker) finds(plan Plan, starts []start) bool {
	if starts[0].last == 0 || starts[0].intruder == nil {
		return k.fromEach(plan, starts, (*walk).run)
	}
	var led *guide
	if plan.Lead != nil {
		led = newGuide(*plan.Lead)
		if k.fromEach(plan.with(led), led.first(starts)[:1], func(w *walk) bool {
			w.guide, w.notBefore = led, led.Intrusion
			return w.run()
		}) {
			return true
		}
	}
	g := k.scout(plan, starts, led)
	// Coming late cannot turn the victim off its way, and coming early leaves the intruder most freedom.
	return g != nil && slices.ContainsFunc([]bool{true, false}, func(late bool) bool {
		return k.fromEach(plan.with(g), g.first(starts), func(w *walk) bool {
			if w.follow(g); late {
				w.notBefore = g.lastChance(k.facts, w.intruder)
			}
			return (!late || w.notBefore > 0) && w.run()
		})
	})
}

// with returns the plan for one of the walks along a guide.
func (p Plan) with(g *guide) Plan {
	p.Fuel = p.Fuel/2 + 2*g.length
	return p
}

// scouting is what has come of the walks on a journey.
type scouting struct {
	guide    *guide
	attempts int
	// failures counts the candidates since one was found.
	failures int
}

func (k *Walker) scoutingOf(j journey) *scouting {
	return cached(k.journeys, j, func() *scouting { return &scouting{} })
}

// scout looks for a path of the victim alone. Candidates that differ only in their intruder share it.
func (k *Walker) scout(plan Plan, starts []start, led *guide) *guide {
	known, last := k.scoutingOf(starts[0].journey), starts[0].last
	if known.guide != nil || known.attempts > plan.Attempt {
		return known.guide
	}
	known.attempts, plan.Fuel = plan.Attempt+1, scoutsFuel*plan.Fuel
	starts = slices.CompactFunc(slices.Clone(starts), func(a, b start) bool { return a.origin == b.origin })
	if led != nil {
		starts, plan.Fuel = led.first(starts), plan.Fuel+led.length
	}
	if k.fromEach(plan, starts, func(w *walk) bool {
		if w.pending, w.guide = 0, led; led == nil && plan.Attempt%2 == 1 {
			w.follow(k.latest[last])
		}
		return w.run()
	}) {
		known.guide = k.walk.trodden()
		if old := k.latest[last]; old == nil || old.length < known.guide.length {
			k.latest[last] = known.guide
		}
	}
	return known.guide
}

// fromEach tries a few starts until the fuel is gone, and reports whether a walk succeeds.
func (k *Walker) fromEach(plan Plan, starts []start, succeeds func(*walk) bool) bool {
	for i := range min(len(starts), mostStarts) {
		if k.walk == nil || k.walk.b.Len() > mostTerms {
			k.walk = k.newWalk()
		}
		if k.walk.setOff(plan, starts[i*(1+plan.Attempt)%len(starts)]); succeeds(k.walk) {
			return true
		}
		if plan.Fuel = k.walk.Fuel; plan.Fuel <= 0 || k.ctx.Err() != nil {
			break
		}
	}
	return false
}

func (k *Walker) newWalk() *walk {
	w := &walk{Terrain: k.Terrain, router: k.router, written: map[ir.Span]*writers{}, doors: map[door][]window.Point{}}
	w.conditions.init(k.ctx)
	w.assumptions.init()
	w.none = originOf(0).Term(w.b)
	w.counts.grow(len(k.program.Instrs))
	return w
}
