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

var variations = []variation{{0, 0, 1}, {0, 1, 1}, {0, 0, 2}, {1, 0, 1}, {0, 2, 1}, {1, 1, 1}, {0, 3, 1}, {1, 0, 2}}

// Search judges an execution and then some variations of it, until an outcome gets the wanted grade.
// It returns the first of those with the highest. An engine's execution is the simplest that shows the
// race, with inputs of zero, and so is often the one in which it does least.
func (j *Judge) Search(ctx context.Context, c *flow.Candidate, execution *witness.Execution, grade func(*Outcome) Grade, wanted Grade) Outcome {
	base := j.open(ctx, c, execution)
	best := base.judge()
	if best.Effect != Unjudged && !base.shows(ctx, best.Execution) {
		best = Outcome{}
	}
	for _, v := range variations {
		if grade(&best) >= wanted || base.origin == nil || base.work > searchWork || ctx.Err() != nil {
			break
		}
		varied := base.vary(v)
		if varied == nil {
			continue
		}
		t := j.open(ctx, c, varied)
		o := t.judge()
		if o.Effect != Unjudged && (grade(&o) > grade(&best) || best.Effect == Unjudged || best.Lapped && !o.Lapped && grade(&o) == grade(&best) ||
			o.Effect == Discarded && best.Effect == None) && t.shows(ctx, o.Execution) {
			best = o
		}
		base.work += t.work
	}
	best.Instructions = base.work
	return best
}

// shows has the interpreter check every turn of an execution that was played here, and find the race in it.
func (t *trial) shows(ctx context.Context, execution *witness.Execution) bool {
	var spans []ir.Span
	for _, span := range t.raced {
		spans = append(spans, ir.Span{Object: span.Instance.Object, From: span.From, To: span.To})
	}
	run, err := t.replayer.Replay(ctx, execution, interp.Options{NoTrace: true, Keys: []race.Key{t.key}, Spans: spans})
	if err != nil {
		return false
	}
	t.work += run.Instructions
	return run.Find(t.key) != nil
}

// vary returns an execution that may show the race, or nil. Its inputs are those that the execution lists, and arbitrary ones.
func (t *trial) vary(v variation) *witness.Execution {
	clear(t.plain)
	r, h := t.newRun(), t.intruder()
	if r.victim == nil || t.key.Kind == race.Order {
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
			r.rest(r.arrive(h, number))
			r.m.Choose = r.choose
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
	if !intrude(v.within) || !r.pass(t.last.Instr) {
		return nil
	}
	return r.played()
}

// withOtherInputs keeps the turns of the window, as a variation must where tasks race.
func (r *run) withOtherInputs(v variation) *witness.Execution {
	r.m.Choose = func(c interp.Choice) uint64 {
		r.follows = false
		defer func() { r.follows = true }()
		return r.choose(c)
	}
	if v != variations[0] || !r.interleave() {
		return nil
	}
	return r.played()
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
