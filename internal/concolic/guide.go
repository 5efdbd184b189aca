package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// guide is a path on which the victim has got to its last operation. Later runs keep to it where they can.
type guide struct {
	path
	length int
	// places has the indices of each branch among forks.
	places map[window.Point][]int
	gaps   []gap
	habits
	// summons has the helpers that came before instructions of the victim.
	summons map[objection]attempt
	// values has those that the variables of terms had.
	terms  *term.Builder
	values map[term.Term]uint64
}

func newGuide(lead path) *guide {
	g := &guide{path: lead, length: stepsPerFork * len(lead.Forks), places: map[window.Point][]int{}}
	for i, fork := range lead.Forks {
		g.places[fork.Branch] = append(g.places[fork.Branch], i)
	}
	return g
}

const stepsPerFork = 12

// fuel returns that of one of the runs along the guide.
func (g *guide) fuel(planned int) int { return planned/2 + 2*g.length }

// gap lies before an event of the victim, after so many forks.
type gap struct {
	window.Point
	forks int
}

// trodden returns the present path as a guide.
func (w *run) trodden() *guide {
	lead, gaps := path{Start: w.origin}, []gap{}
	summons := map[objection]attempt{}
	for _, s := range w.steps[1:] {
		switch {
		case s.role == arrives:
			if c := &w.choices[s.choice-1]; !c.ticks && w.before(c).number == 0 {
				summons[objection{s.instr, len(lead.Forks)}] = attempt{helper: c.helper, shunned: c.shunned}
			}
		case s.actor != 0 || s.role != executes || s.choice == 0:
		case s.instr.Op == ir.Branch:
			lead.Forks = append(lead.Forks, turning{Branch: window.Point{Instance: s.frame.instance, Instr: s.instr}, Way: w.choices[s.choice-1].way})
		case s.instr.Op.IsEvent() && s.instr.Before == 0:
			gaps = append(gaps, gap{window.Point{Instance: s.frame.instance, Instr: s.instr}, len(lead.Forks)})
		}
	}
	for f := w.assumed; f != nil; f = f.inner {
		lead.Returns = append(lead.Returns, f.at)
	}
	g := newGuide(lead)
	g.length, g.gaps, g.terms, g.values = len(w.steps), gaps, w.b, map[term.Term]uint64{}
	g.habits, g.summons = w.clone(), summons
	for _, k := range w.kept {
		for _, variable := range w.natureOf(k.condition).variables {
			g.values[variable], _ = w.given.Get(variable)
		}
	}
	return g
}

// follow makes a run keep to a guide, if there is one.
func (w *run) follow(g *guide) {
	if w.guide = g; g == nil {
		return
	}
	if w.adopt(g.habits); g.terms == w.b {
		for variable, bits := range g.values {
			w.given.Set(variable, bits)
		}
		w.model.Reset()
	}
}

// advice returns the way that the guide takes at a branch of the victim, or -1.
func (w *run) advice(branch *ir.Instr) int {
	if !w.isVictim() {
		return w.errand.way(window.Point{Instance: w.instance, Instr: branch})
	}
	if w.guide == nil {
		return -1
	}
	places := w.guide.places[window.Point{Instance: w.instance, Instr: branch}]
	next, _ := slices.BinarySearch(places, w.followed)
	if len(places) == 0 {
		return -1
	}
	next = min(next, len(places)-1) // it has fallen back, to take one more turn of a loop
	// Far ahead, it may be in another call of this function.
	const near = 32
	if places[next] > w.followed+near && (len(places) > 1 && w.followed > 0 || w.caller != nil) {
		return -1
	}
	w.followed = places[next] + 1
	return w.guide.Forks[places[next]].Way
}

// lastChance returns after how many forks a context can come for the last time.
func (g *guide) lastChance(facts *flow.Facts, c *flow.Context) int {
	for _, at := range slices.Backward(g.gaps) {
		if facts.Admits(at.Instance, at.Instr, c) {
			return at.forks
		}
	}
	return 0
}

func (w *run) isAdvised(caller window.Point) bool {
	return w.guide != nil && slices.Contains(w.guide.Returns, caller)
}

// first returns some starts, with those of the guide ahead of the others.
func (g *guide) first(starts []start) []start {
	own := func(s start) bool { return s.origin == g.Start }
	return append(slices.DeleteFunc(slices.Clone(starts), func(s start) bool { return !own(s) }), slices.DeleteFunc(slices.Clone(starts), own)...)
}

// scouting is what has come of the runs on a journey.
type scouting struct {
	guide    *guide
	attempts int
	// failures counts the candidates since one was found.
	failures int
}

func (k *Searcher) scoutingOf(j journey) *scouting {
	return cached(k.journeys, j, func() *scouting { return &scouting{} })
}

// scout looks for a path of the victim alone. Candidates that differ only in their intruder share it.
func (k *Searcher) scout(plan Plan, starts []start) *guide {
	known, last := k.scoutingOf(starts[0].journey), starts[0].last
	if known.guide != nil || known.attempts > plan.Attempt {
		return known.guide
	}
	if known.attempts = plan.Attempt + 1; plan.Attempt > 0 {
		// The journeys of one searcher end alike, so where some have been lost the next probably will be.
		plan.Fuel = scoutsFuel * plan.Fuel / min(1+k.lost, thriftiest)
	}
	k.lost++
	starts = slices.CompactFunc(slices.Clone(starts), func(a, b start) bool { return a.origin == b.origin })
	if k.fromEach(plan, starts, func(w *run) bool {
		if w.pending = 0; plan.Attempt%2 == 1 {
			w.follow(k.latest[last])
		}
		return w.run()
	}) {
		known.guide, k.lost = k.spare.trodden(), 0
		if old := k.latest[last]; old == nil || old.length < known.guide.length {
			k.latest[last] = known.guide
		}
	}
	return known.guide
}
