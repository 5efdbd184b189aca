package walk

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// guide is a path on which the victim has got to its last operation. Later walks keep to it where they can.
type guide struct {
	start  window.Point
	length int
	forks  []fork
	// places has the indices of each branch among forks.
	places map[*ir.Instr][]int
	// returns has the callers that were assumed.
	returns []window.Point
	gaps    []gap
	// values has those that the variables of terms had.
	terms  *term.Builder
	values map[term.Term]uint64
}

type fork struct {
	branch *ir.Instr
	way    int
}

// gap lies before an event of the victim, after so many forks.
type gap struct {
	window.Point
	forks int
}

// trodden returns the present path as a guide.
func (w *walk) trodden() *guide {
	g := &guide{start: w.Point, length: len(w.steps), places: map[*ir.Instr][]int{}, terms: w.b, values: map[term.Term]uint64{}}
	for _, s := range w.steps[1:] {
		switch {
		case s.actor != 0 || s.role != executes || s.choice == 0:
		case s.instr.Op == ir.Branch:
			g.places[s.instr] = append(g.places[s.instr], len(g.forks))
			g.forks = append(g.forks, fork{s.instr, w.choices[s.choice-1].way})
		case s.instr.Op.IsEvent() && s.instr.Before == 0:
			g.gaps = append(g.gaps, gap{window.Point{Instance: s.frame.instance, Instr: s.instr}, len(g.forks)})
		}
	}
	for f := w.assumed; f != nil; f = f.inner {
		g.returns = append(g.returns, f.at)
	}
	for _, k := range w.kept {
		for _, variable := range w.natureOf(k.condition).variables {
			g.values[variable], _ = w.given.Get(variable)
		}
	}
	return g
}

// follow makes a walk keep to a guide, if there is one.
func (w *walk) follow(g *guide) {
	if w.guide = g; g != nil && g.terms == w.b {
		for variable, bits := range g.values {
			w.given.Set(variable, bits)
		}
		w.model.Reset()
	}
}

// advice returns the way that the guide takes at a branch of the victim, or -1.
func (w *walk) advice(branch *ir.Instr) int {
	if w.guide == nil || !w.isVictim() {
		return -1
	}
	places := w.guide.places[branch]
	next, _ := slices.BinarySearch(places, w.followed)
	if next == len(places) {
		return -1
	}
	// Far ahead, it may be in another call of this function.
	const near = 32
	if places[next] > w.followed+near && (len(places) > 1 && w.followed > 0 || w.frame.caller != nil) {
		return -1
	}
	w.followed = places[next] + 1
	return w.guide.forks[places[next]].way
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

func (w *walk) isAdvised(caller window.Point) bool {
	return w.guide != nil && slices.Contains(w.guide.returns, caller)
}
