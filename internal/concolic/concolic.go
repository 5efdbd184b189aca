package concolic

import (
	"math/rand/v2"

	"github.com/irqcheck/irqcheck/internal/tuning"
)

// run is the state of one attempt.
type run struct {
	*Index
	Plan
	start
	*memo
	random *rand.Rand
	guide  *guide
	// notBefore is how many forks of the guide the intruder lets pass.
	notBefore int
	// mooring, if the run has shown a defect, is where the intruder first came.
	mooring *checkpoint
	conditions
	world
	position
	history
}

const (
	longestPath = 200_000
	// newGround is how many steps cost as much as one, while the path is longer than it has ever been.
	newGround = 4
)

// setOff begins an attempt afresh.
func (w *run) setOff(plan Plan, from start) {
	w.Plan, w.start, w.random = plan, from, rand.New(rand.NewPCG(uint64(plan.Attempt), 0))
	w.guide, w.notBefore, w.mooring = nil, 0, nil
	w.conditions.reset(w.random, &w.Fuel)
	w.world.reset()
	w.history.reset()
	w.position = position{activations: 1, progress: progress{detours: from.via != 0}}
	for i, site := range from.between {
		if site != 0 {
			w.pending |= 1 << i
		}
	}
	switch {
	case from.first == 0:
		w.leaveRoot()
	case from.intruder.Handler == nil:
		w.activations++
		fallthrough
	default:
		w.actor = w.assume(0, from.origin)
	}
}

// moor notes where the intruder has first come on a path that shows a defect.
func (w *run) moor() {
	for _, s := range w.steps {
		if s.role == arrives && w.choices[s.choice-1].kind == timed || s.role == cutsIn {
			from := *w.before(&w.choices[s.choice-1])
			w.mooring = &from
			return
		}
	}
}

// takeUp goes back to the mooring, for a candidate that differs from the last only in what the intruder does.
func (w *run) takeUp(plan Plan, from start) {
	w.Plan, w.between = plan, from.between
	w.restore(w.mooring, attempt{})
	w.retreats = newRetreats(w.mooring.step, w.habits)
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

func (w *run) run() bool {
	defer func(before int) { w.planner.Meter.Add(tuning.Traced, before-w.Fuel) }(w.Fuel)
	for farthest := len(w.steps); w.Fuel > 0; {
		result := w.step()
		if len(w.steps) <= farthest || len(w.steps)%newGround == 0 {
			w.Fuel--
		}
		farthest = max(farthest, len(w.steps))
		if result == shown {
			return true
		}
		if (result == stuck || len(w.steps) > longestPath) && !w.retreat() {
			break
		}
	}
	return false
}

func (w *run) step() outcome {
	instr := w.block.Instrs[w.next]
	switch {
	case w.turning:
		return w.nextErrand()
	case w.givesWay(instr):
		w.record(instr).role = decides
		return w.dispatch(w.number != 0)
	case w.mayHandBack(instr) && w.handBack():
		return going
	case w.resumed != nil && w.resumed.helper > 0, w.expectsHelper(instr):
		return w.summon(instr)
	case w.mayIntrude(instr):
		return w.intrude(instr)
	case instr.Op.IsEvent():
		return w.perform(instr)
	default:
		return w.execute(instr)
	}
}
