package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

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

// useless is the remoteness of a choice that has no other option.
const useless remoteness = 100

// So many addresses are tried for one access, and so many writes of other handlers ahead of one read.
const mostAddresses, mostHelpers = 4, 6

// stepsPerRemoteness is how much further back it is worth looking for a remedy that is that much better.
const stepsPerRemoteness = 600

// bestRemedy follows the blame back through the path.
func (w *run) bestRemedy(end *ir.Instr, limit remoteness) remedy {
	best := remedy{remoteness: limit}
	id := w.now()
	for ; id >= w.floor && best.remoteness > 0 && (best.at == 0 || best.at-id < stepsPerRemoteness*stepID(best.remoteness)); id-- {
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

func (w *run) retriesOf(s *step, c *choice, end *ir.Instr) [2]retry {
	keys := [2]retry{{s.instr, end, c.kind, 0}, {s.instr, end, c.kind, term.True}}
	if c.kind == forked {
		keys[1].condition = min(c.condition, w.b.Not(c.condition))
	}
	return keys
}

// reluctance is what counts against making a choice again: that it has not helped before, or leaves the guide.
func (w *run) reluctance(s *step, c *choice, end *ir.Instr) remoteness {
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

// remedyAt returns how a choice might be made again, and passes the blame on to what went into it.
func (w *run) remedyAt(s *step, c *choice) remedy {
	if c.kind == forked {
		return w.remedyAtFork(s, c)
	}
	if c.shorter {
		w.mark(s.id, byCondition, toUnblock)
	}
	r := remedy{attempt: c.attempt, remoteness: useless}
	if s.marks == 0 {
		return r
	}
	w.mark(s.cause, byRunning, s.remoteness)
	w.explain(s, s.remoteness)
	w.accuse(c.blame, s.remoteness+remoteness(min(stepID(toUnblock), w.now()-s.id)))
	reads := c.kind == summoned || s.marks&byValue != 0 && s.instr.Op != ir.Store && s.instr.Op != ir.SetBits
	if c.kind == located {
		w.explainContent(s, c)
	}
	switch r.blame = (blame{}); {
	case c.from == 0:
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
	case c.pins && s.marks&byValue != 0 && len(c.shunned) < mostAddresses:
		r.shunned, r.remoteness = append(slices.Clip(c.shunned), c.touched), s.remoteness+toChange
	case reads && c.steady && w.polls:
		r.unsteady, r.remoteness = true, s.remoteness
	case reads && c.steady:
		r.unsteady, r.remoteness = true, s.remoteness+toDoubt
	case reads && w.maySummon(c):
		r.helper, r.shunned, r.remoteness = c.helper+1, []touch{c.touched}, s.remoteness+toSummon/remoteness(max(1, w.Attempt))
	}
	return r
}

// needsHelp reports whether the intruder has read something that only another handler can change, and notes that.
func (w *run) needsHelp(c *choice) bool {
	if c.option != c.options-2 || len(w.watched) == 0 {
		return false
	}
	nearest := slices.MinFunc(w.watched, func(a, b read) int { return int(a.remoteness) - int(b.remoteness) })
	if nearest.reg != 0 || nearest.span.Object == ir.Device || nearest.writers.blocks[w.victim.Roots[0]] != nil && !w.isReset() {
		return false
	}
	c.touched = touch{originOf(nearest.span.Object), nearest.span}
	return w.maySummon(c)
}

func (w *run) remedyAtFork(s *step, c *choice) remedy {
	worth := outOfReach
	switch {
	case s.marks&byCondition != 0:
		worth = s.remoteness
	case !c.useful:
	case s.marks != 0 && !c.leaves:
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
		return remedy{remoteness: useless}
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
	return remedy{remoteness: useless}
}
