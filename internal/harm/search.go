package harm

import (
	"context"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// variation is another way to the same race from the origin of a trial.
type variation struct {
	before, passed, within int // arrivals ahead of the window; first accesses that the victim makes in peace; arrivals in it
}

var variations = []variation{{0, 0, 1}, {0, 1, 1}, {0, 0, flood}, {0, 0, 2}, {1, 0, 1}, {0, 2, 1}, {1, 1, 1}, {0, 3, 1}, {1, 0, 2}}

// flood stands for as many arrivals as it takes to get to the element of an array that the victim is at.
const flood = 1 << 10

// Search judges an execution and then some variations of it, until an outcome gets the wanted grade.
// It returns the first of those with the highest. An engine's execution is the simplest that shows the
// race, with inputs of zero, and so is often the one in which it does least.
func (j *Judge) Search(ctx context.Context, c *flow.Candidate, execution *witness.Execution, grade func(*Outcome) race.Grade, wanted race.Grade) Outcome {
	base := j.open(ctx, c, execution, 0)
	best, opening := base.judge(), base.opening
	seen := map[uint64]bool{base.played: true}
	for _, v := range variations {
		if grade(&best) >= wanted && best.Effect != Unjudged || base.origin == nil || base.work+opening > searchWork || ctx.Err() != nil {
			break
		}
		varied := base.vary(v)
		if varied == nil || seen[varied.course()] {
			continue
		}
		seen[varied.course()] = true
		t := j.open(ctx, c, varied.played(), varied.length())
		o := t.judge()
		if o.Effect != Unjudged && (grade(&o) > grade(&best) || best.Effect == Unjudged || best.isInconclusive() && !o.isInconclusive() && o.Effect <= Discarded) {
			best = o
		}
		base.work += t.work
	}
	best.Work = base.work
	return best
}

// isInconclusive reports whether the execution is one in which no difference was to be expected.
func (o *Outcome) isInconclusive() bool { return o.Effect == None && !o.Telling || o.Lapped }

// vary returns a run that may show the race, or nil. Its inputs are those that the execution lists, and arbitrary ones.
func (t *trial) vary(v variation) *run {
	clear(t.plain)
	r, h := t.newRun(), t.intruder()
	if r.victim == nil || t.key.Kind == race.Order || v.within == flood && (h == nil || t.first.Instr.Args[0].Reg == 0) {
		return nil
	}
	if h == nil {
		return r.withOtherInputs(v)
	}
	r.deadline, r.victim.allowed = r.m.Instructions()+longestStretch, 2*len(variations)
	intrude := func(times int) bool {
		for range times {
			for !r.m.Admits(h) {
				if !r.step(r.victim) {
					return false
				}
			}
			number := r.m.Created()
			r.m.Choose = func(c interp.Choice) uint64 { return r.chooseAs(c, t.between.Activation) }
			state := r.state
			r.rest(r.arrive(h, number))
			if r.m.Choose = r.choose; times == flood && (r.hit || r.state == state || r.isCut()) {
				return r.hit
			}
		}
		return true
	}
	if !intrude(v.before) {
		return nil
	}
	for range v.passed + 1 {
		if !r.pass(t.first.Instr) {
			return nil
		}
	}
	for t.key.Kind != race.Torn && r.victim.access.Instr.After > 0 && r.step(r.victim) {
	}
	r.watched = r.victim.access.Location
	if r.hit = false; !intrude(v.within) || !r.pass(t.last.Instr) {
		return nil
	}
	return r
}

// withOtherInputs keeps the turns of the window, as a variation must where tasks race.
func (r *run) withOtherInputs(v variation) *run {
	r.m.Choose = func(c interp.Choice) uint64 {
		r.follows = false
		defer func() { r.follows = true }()
		return r.choose(c)
	}
	if v != variations[0] || !r.interleave() {
		return nil
	}
	return r
}

// chooseAs gives an activation the inputs that the execution lists for another.
func (r *run) chooseAs(c interp.Choice, activation int) uint64 {
	theirs := c.Input
	theirs.Activation = activation
	bits, listed := r.inputs[theirs]
	if !listed {
		return r.choose(c)
	}
	c.Bits = c.Usual&^c.Free | bits&c.Free
	r.chosen = append(r.chosen, c)
	return c.Bits
}

// pass runs the victim past the next piece like a given one, in any copy of its code.
func (r *run) pass(piece *ir.Instr) bool {
	for {
		next := r.next(r.victim)
		if !r.step(r.victim) {
			return false
		}
		if next.Site == piece.Site && next.Op == piece.Op && next.Before == piece.Before {
			return true
		}
	}
}
