package concolic

import (
	"context"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Plan says what to aim at.
type Plan struct {
	Candidate *flow.Candidate
	// Fuel is about how many instructions the run may execute, on all the paths that it tries.
	Fuel int
	// Arrivals and Nesting are the bounds. Handlers other than the intruder arrive only if Helpers is set.
	Arrivals, Nesting int
	Helpers           bool
	// Ticks lets a helper arrive beyond the bounds, for as long as a loop waits for it to count.
	Ticks bool
	// Attempt varies the choices. The first takes the shortest way.
	Attempt int
}

// Searcher takes runs on the same memory, which share distances, terms and what the solver has
// said. It is for one goroutine.
type Searcher struct {
	*Index
	ctx    context.Context
	router *window.Router
	// held is the run that has last shown a defect, and spare the one for fresh attempts.
	held, spare *run
	journeys    map[journey]*scouting
	// latest has the longest guide to each last operation.
	latest map[ir.SiteID]*guide
	// lost counts the scouts since one got through.
	lost int
}

// Searcher returns a new searcher.
func (t *Index) Searcher(ctx context.Context) *Searcher {
	return &Searcher{Index: t, ctx: ctx, router: t.planner.Router(), journeys: map[journey]*scouting{}, latest: map[ir.SiteID]*guide{}}
}

const (
	mostStarts = 3
	// After the first attempt a scout has so many times the fuel of a run, or at worst that divided by thriftiest.
	scoutsFuel, thriftiest = 3, 6
)

// Search returns an execution in which the candidate seems to happen, or nil. It is quickest if
// candidates that differ only in the intruder's accesses come one after another.
func (k *Searcher) Search(plan Plan) *witness.Execution {
	var starts []start
	if plan.Candidate, starts = k.choose(plan); len(starts) == 0 {
		return nil
	}
	if !k.takesUp(plan, starts) {
		journeys := byJourney(starts)
		if !slices.ContainsFunc(journeys[:min(len(journeys), 1+plan.Attempt)], func(starts []start) bool { return k.beginsAfresh(plan, starts) }) {
			return nil
		}
		k.held, k.spare = k.spare, k.held
	}
	k.scoutingOf(k.held.journey).failures = 0
	k.held.moor()
	k.held.learnTracks()
	return k.held.execution()
}

// choose returns the candidate to aim at, which of a bundle is a member, and its starts.
func (k *Searcher) choose(plan Plan) (c *flow.Candidate, starts []start) {
	const (
		scatter     = 7919 // a prime, so that successive members differ in both of their sites
		mostMembers = 12
	)
	members := plan.Candidate.Members()
	for i := 0; i < min(len(members), mostMembers) && len(starts) == 0; i++ {
		c = members[(plan.Attempt+i)*scatter%len(members)]
		if starts = k.starts(c); plan.Attempt == 1 {
			starts = slices.DeleteFunc(starts, k.isHopeless)
		}
	}
	return c, starts
}

// beginsAfresh does so ever more seldom on a journey where runs keep failing.
func (k *Searcher) beginsAfresh(plan Plan, starts []start) bool {
	known := k.scoutingOf(starts[0].journey)
	if known.failures++; bits.OnesCount(uint(known.failures-1)) > 1 {
		return false
	}
	k.spareRun().missed = [2]ir.Span{}
	return k.finds(plan, starts) || k.finds(plan, moved(starts, k.spare.missed))
}

// isHopeless reports whether the intruder has not got to one of its accesses even with the state all its own.
func (k *Searcher) isHopeless(s start) bool {
	if s.isReset() || s.intruder.Handler == nil {
		return false
	}
	return k.scouted(k.ctx, door{s.intruder, s.between[0], s.from}) == nil || s.between[1] != 0 && k.scouted(k.ctx, door{s.intruder, s.between[1], s.to}) == nil
}

func (k *Searcher) takesUp(plan Plan, starts []start) bool {
	w := k.held
	if w == nil || w.mooring == nil {
		return false
	}
	i := slices.IndexFunc(starts, func(s start) bool { return s.journey == w.journey && s.intruder == w.intruder })
	if w.guide != nil {
		plan.Fuel = w.guide.fuel(plan.Fuel)
	}
	if i >= 0 {
		w.takeUp(plan, starts[i])
	}
	return i >= 0 && w.run()
}

func (k *Searcher) finds(plan Plan, starts []start) bool {
	if len(starts) == 0 {
		return false
	}
	if starts[0].last == 0 || starts[0].intruder == nil || k.boots(starts[0]) {
		return k.fromEach(plan, starts, (*run).run)
	}
	g := k.scout(plan, starts)
	if g == nil {
		return false
	}
	// Coming late cannot turn the victim off its way, and coming early leaves the intruder most freedom.
	late := g.lastChance(k.facts, starts[0].intruder)
	return late > 0 && k.along(g, plan, starts, late) || k.along(g, plan, starts, 0)
}

// along runs by a guide, of which the intruder lets so many forks pass.
func (k *Searcher) along(g *guide, plan Plan, starts []start, forks int) bool {
	plan.Fuel = g.fuel(plan.Fuel)
	return k.fromEach(plan, g.first(starts), func(w *run) bool {
		if w.follow(g); w.intruder == starts[0].intruder {
			w.notBefore = forks
		} else if forks > 0 {
			w.notBefore = g.lastChance(k.facts, w.intruder)
		}
		return w.run()
	})
}

// fromEach tries a few starts until the fuel is gone, and reports whether a run succeeds.
func (k *Searcher) fromEach(plan Plan, starts []start, succeeds func(*run) bool) bool {
	for i := range min(len(starts), mostStarts) {
		w := k.spareRun()
		if w.setOff(plan, starts[i*(1+plan.Attempt)%len(starts)]); succeeds(w) {
			return true
		}
		if plan.Fuel = w.Fuel; plan.Fuel <= 0 || k.ctx.Err() != nil {
			break
		}
	}
	return false
}
