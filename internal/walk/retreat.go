package walk

import (
	"slices"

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
	// doubted has the reads of registers that are no longer taken to read back.
	doubted map[*ir.Instr]bool
	// liked has the conditions that a dead end has spoken for, and wish the latest that could not be met.
	liked map[term.Term]bool
	wish  term.Term
}

func newRetreats(floor stepID) retreats {
	return retreats{
		floor: floor, tried: map[retry]remoteness{}, objections: map[objection]int{}, doubted: map[*ir.Instr]bool{}, liked: map[term.Term]bool{},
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

// remedy is a choice to make again, and how.
type remedy struct {
	at stepID
	attempt
	remoteness
}

// What it adds to the remoteness of a remedy to be of some sort.
const (
	toAvoid    remoteness = 1 // a marked step
	toChange   remoteness = 2 // what a marked step reads
	toUnblock  remoteness = 2 // a way that could not be taken
	toPostpone remoteness = 3 // the intruder, or to take that back
	toStray    remoteness = 3 // from the guide
	toDoubt    remoteness = 3 // that a register reads back
	toSummon   remoteness = 4 // another handler
)

const (
	mostAddresses  = 4
	mostHelpers    = 6
	mostObjections = 3
)

// retreat goes back from a dead end to the choice that is most directly to blame, and has another option.
func (w *walk) retreat() bool {
	return w.goBack(outOfReach+remoteness(w.Attempt), func() {
		w.mark(w.now(), byCondition, 0)
		w.accuse(w.fault, 0)
	})
}

// insist goes back from a branch that has not gone the way that it should, if there is a remedy close at hand.
func (w *walk) insist(c *choice) bool {
	s := &w.steps[w.now()]
	key := objection{s.instr, w.followed}
	if w.objections[key] >= mostObjections {
		return false
	}
	w.objections[key]++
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
func (w *walk) goBack(limit remoteness, accuses func()) bool {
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
		w.fault, w.doubted[s.instr] = blame{}, best.unsteady || w.doubted[s.instr]
		w.rewind(best.at, best.attempt)
		return true
	}
	return false
}

// mayTurn reports whether the other way of a branch can be taken, given only what came before it.
func (w *walk) mayTurn(c *choice) bool {
	other := w.b.Not(c.condition)
	if c.free = w.allows(other, c.from.kept); c.free {
		w.liked[other], w.liked[c.condition] = true, false
	} else {
		w.regret(term.False, &c.blame)
	}
	return c.free
}

// bestRemedy follows the blame back through the path.
func (w *walk) bestRemedy(end *ir.Instr, limit remoteness) remedy {
	best := remedy{remoteness: limit}
	id := w.now()
	for ; id >= w.floor && best.remoteness > 0; id-- {
		s := &w.steps[id]
		if s.choice == 0 {
			if s.marks != 0 {
				w.mark(s.cause, byRunning, s.remoteness)
				w.explain(s, s.remoteness)
			}
			continue
		}
		if w.newest >= id {
			w.unwatch(id)
		}
		c := &w.choices[s.choice-1]
		if r := w.remedyAt(s, c); r.remoteness < best.remoteness {
			if r.remoteness += w.reluctance(s, c, end); r.remoteness < best.remoteness {
				if best, best.at = r, id; c.kind == timed {
					best.blame = w.blameBefore(id)
				}
			}
		}
	}
	w.Fuel -= int(w.now()-id) / 16
	return best
}

func (w *walk) retriesOf(s *step, c *choice, end *ir.Instr) [2]retry {
	keys := [2]retry{{s.instr, end, c.kind, 0}, {s.instr, end, c.kind, term.True}}
	if c.kind == forked {
		keys[1].condition = min(c.condition, w.b.Not(c.condition))
	}
	return keys
}

// reluctance is what counts against making a choice again: that it has not helped before, or leaves the guide.
func (w *walk) reluctance(s *step, c *choice, end *ir.Instr) remoteness {
	keys := w.retriesOf(s, c, end)
	r := w.tried[keys[0]]/4 + w.tried[keys[1]]
	if c.kind == forked {
		r += 2 * w.tried[keys[1]]
	}
	if c.guided {
		r += toStray
	}
	return r
}

const none remoteness = 100

// remedyAt returns how a choice might be made again, and passes the blame on to what went into it.
func (w *walk) remedyAt(s *step, c *choice) remedy {
	if c.kind == forked {
		return w.remedyAtFork(s, c)
	}
	if c.shorter {
		w.mark(s.id, byCondition, toUnblock)
	}
	r := remedy{attempt: c.attempt, remoteness: none}
	if s.marks == 0 {
		return r
	}
	w.mark(s.cause, byRunning, s.remoteness)
	w.explain(s, s.remoteness)
	w.accuse(c.blame, s.remoteness+min(toUnblock, remoteness(w.now()-s.id)))
	reads := c.kind == summoned || s.marks&byValue != 0 && s.instr.Op != ir.Store && s.instr.Op != ir.SetBits
	if c.kind == located {
		w.explainContent(s, c)
	}
	switch r.blame = (blame{}); {
	case c.from == nil:
	case c.kind == timed && w.needsHelp(c):
		r.helper, r.shunned, r.remoteness = 1, []touch{c.touched}, s.remoteness+toPostpone
	case c.kind == timed && c.options > 1:
		r.option, r.remoteness = (c.option+1)%c.options, s.remoteness+toPostpone
	case c.kind == listed || c.kind == timed:
		if r.option++; r.option < c.options {
			r.remoteness = s.remoteness + toChange
		}
	case c.loose && s.marks&byCondition != 0 && len(c.shunned) < mostAddresses:
		r.shunned, r.remoteness = append(slices.Clip(c.shunned), c.touched), s.remoteness
	case reads && c.steady:
		r.unsteady, r.remoteness = true, s.remoteness+toDoubt
	case reads && w.maySummon(c):
		r.helper, r.shunned, r.remoteness = c.helper+1, []touch{c.touched}, s.remoteness+toSummon/remoteness(max(1, w.Attempt))
	}
	return r
}

// needsHelp reports whether the intruder has read something that only another handler can change, and notes that.
func (w *walk) needsHelp(c *choice) bool {
	if c.option == c.options-1 || len(w.watched) == 0 {
		return false
	}
	nearest := slices.MinFunc(w.watched, func(a, b read) int { return int(a.remoteness) - int(b.remoteness) })
	if nearest.reg != 0 || nearest.writers.blocks[w.victim.Roots[0]] != nil && !w.isReset() {
		return false
	}
	c.touched = touch{originOf(nearest.span.Object), nearest.span}
	return w.maySummon(c)
}

func (w *walk) remedyAtFork(s *step, c *choice) remedy {
	worth := outOfReach
	switch {
	case s.marks&byCondition != 0:
		worth = s.remoteness
	case !c.useful:
	case s.marks != 0:
		worth = s.remoteness + toAvoid
	case c.shorter:
		worth = toAvoid
	default:
		worth = w.help(s, c) + toChange
	}
	if s.marks != 0 && c.useful && c.free {
		w.mark(s.cause, byRunning, s.remoteness+toAvoid)
	} else if s.marks != 0 {
		w.mark(s.cause, byRunning, s.remoteness)
	}
	if worth >= outOfReach {
		return remedy{remoteness: none}
	}
	if c.free && c.useful {
		if s.marks&byCondition != 0 {
			w.explain(s, worth+toChange)
		}
		return remedy{attempt: attempt{option: 1, way: 1 - c.way}, remoteness: worth}
	}
	if s.marks&byCondition == 0 {
		worth += toUnblock
		w.mark(s.cause, byRunning, worth+toAvoid)
	}
	w.explain(s, worth)
	w.accuse(c.blame, worth)
	w.mark(c.decided, byCondition, worth)
	return remedy{remoteness: none}
}
