package concolic

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// retreats is the state of going back from dead ends.
type retreats struct {
	// floor is the earliest step that may be made again.
	floor stepID
	// fault is what is known to have ended the path, other than its last step.
	fault   blame
	marked  []stepID
	watched []read
	// newest is the latest since among them.
	newest stepID
	// tried counts how often each choice has been made again because of each dead end.
	tried      map[retry]remoteness
	objections map[objection]int
	// bars has the latest step at which each test has barred the way.
	bars map[bar]stepID
	// polls is set while the dead end is a loop that waits for the hardware or for a handler.
	polls bool
	habits
	// liked has the conditions that a dead end has spoken for, and wish the latest that could not be met.
	liked map[term.Term]bool
	wish  term.Term
}

func newRetreats(floor stepID, h habits) retreats {
	return retreats{
		floor: floor, tried: map[retry]remoteness{}, objections: map[objection]int{}, bars: map[bar]stepID{}, habits: h, liked: map[term.Term]bool{},
	}
}

// objection is a branch, and how far along the guide it is met.
type objection struct {
	branch   *ir.Instr
	followed int
}

type retry struct {
	choice, end *ir.Instr
	kind        choiceKind
	// condition is zero in the key that counts for all of them.
	condition term.Term
}

// mostObjections is how often a run insists on one branch.
const mostObjections = 3

// retreat goes back from a dead end to the choice that is most directly to blame, and has another option.
func (w *run) retreat() bool {
	return w.goBack(outOfReach+remoteness(w.Attempt), func() {
		w.mark(w.now(), byCondition, 0)
		w.accuse(w.fault, 0)
	})
}

// insist goes back from a branch that has not gone the way that it should, if there is a remedy close at hand.
func (w *run) insist(c *choice, polls bool) bool {
	s := &w.steps[w.now()]
	key := objection{s.instr, w.followed}
	if w.objections[key] >= mostObjections {
		return false
	}
	w.objections[key]++
	w.polls = polls
	defer func() { w.polls = false }()
	went := w.goBack(toSummon+1, func() {
		w.explain(s, 0)
		w.accuse(c.blame, 0)
		w.mark(c.decided, byCondition, 0)
	})
	if !went {
		w.objections[key] = mostObjections
	}
	return went
}

// goBack applies the best remedy, up to some remoteness, for what accuses marks.
func (w *run) goBack(limit remoteness, accuses func()) bool {
	end := w.steps[w.now()].instr
	for w.Fuel > 0 {
		accuses()
		best := w.bestRemedy(end, limit)
		if w.acquit(); best.at == 0 {
			break
		}
		s := &w.steps[best.at]
		c := &w.choices[s.choice-1]
		if c.kind == forked && !w.mayTurn(c) {
			continue
		}
		for _, key := range w.retriesOf(s, c, end) {
			w.tried[key]++
		}
		if w.fault = (blame{}); best.unsteady {
			w.doubted[s.instr] = true
		}
		w.restore(w.before(c), best.attempt)
		return true
	}
	return false
}

// mayTurn reports whether the other way of a branch can be taken, given only what came before it.
func (w *run) mayTurn(c *choice) bool {
	other := w.b.Not(c.condition)
	if c.free = w.allows(other, int(w.before(c).kept)); c.free {
		w.liked[other], w.liked[c.condition] = true, false
	} else {
		w.regret(term.False, &c.blame)
	}
	return c.free
}
