package walk

import (
	"math/rand/v2"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// walk is the state of one attempt.
type walk struct {
	*Terrain
	Plan
	start
	router *window.Router
	random *rand.Rand
	none   term.Term // the origin of a number
	guide  *guide
	// notBefore is how many forks of the guide the intruder lets pass.
	notBefore int
	// written and doors remember what the terrain and the router have said.
	written map[ir.Span]*writers
	doors   map[door][]window.Point
	conditions
	assumptions
	world
	position
	history
}

const longestPath = 60_000

// setOff begins an attempt afresh.
func (w *walk) setOff(plan Plan, from start) {
	w.Plan, w.start, w.random = plan, from, rand.New(rand.NewPCG(uint64(plan.Attempt), 0))
	w.guide, w.notBefore = nil, 0
	w.conditions.reset(w.random, &w.Fuel)
	w.world.reset()
	w.history.reset()
	w.position = position{activations: 1}
	for i, site := range from.between {
		if site != 0 {
			w.pending |= 1 << i
		}
	}
	switch {
	case from.isReset():
		w.leaveReset()
	case from.intruder.Handler == nil:
		w.activations++
		fallthrough
	default:
		w.actor = w.assume(0, from.origin)
	}
}

// takeUp goes back to where the intruder first came, for a candidate that differs from the last
// only in what that does. It reports whether the path gets that far.
func (w *walk) takeUp(plan Plan, from start) bool {
	for id, s := range w.steps {
		if s.choice != 0 && w.choices[s.choice-1].kind == timed {
			w.Plan, w.between = plan, from.between
			w.rewind(stepID(id), attempt{})
			w.retreats = newRetreats(stepID(id))
			return true
		}
	}
	return false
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
	case w.resumed != nil && w.resumed.helper > 0:
		return w.summon(instr)
	case w.mayIntrude(instr):
		return w.intrude(instr)
	case instr.Op.IsEvent():
		return w.perform(instr)
	default:
		return w.execute(instr)
	}
}
