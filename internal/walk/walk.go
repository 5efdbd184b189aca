// Package walk finds executions in programs that are too large to encode.
//
// A walk follows one path from a candidate's first access to its last, and lets the intruder in
// on the way. It starts from an assumed state that it chooses as it goes: every unknown has a
// value, and where a branch would lead away from the goal, it looks for other values under which
// the path so far stays the same. That a walk fails says nothing, and what it returns is only a
// proposal until the interpreter has replayed it.
package walk

import (
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// fuel is how many instructions one walk may execute.
const fuel = 20_000

// Plan says what to walk to.
type Plan struct {
	Candidate *flow.Candidate
	// Route is the victim's, and Stack its calls just before the first operation.
	Route window.Route
	Stack []window.Point
	// Intruder arrives if it is a handler, and else goes on from Start.
	Intruder *flow.Context
	Start    window.Point
	// Attempt varies the choices. The first takes the shortest way and intrudes at once.
	Attempt int
}

// walk is one attempt.
type walk struct {
	Plan
	facts    *flow.Facts
	program  *ir.Program
	router   *window.Router
	unroller *unroll.Unroller
	random   *rand.Rand
	choices
	world
	fuel int

	actors    []*actor
	execution witness.Execution
	// x is the byte on which the victim's first access and the intruder meet, and y that of its last.
	x, y location
}

// Walk returns an execution in which the candidate seems to happen, or nil.
func Walk(facts *flow.Facts, unroller *unroll.Unroller, router *window.Router, plan Plan) *witness.Execution {
	if plan.Intruder == nil {
		return nil
	}
	w := &walk{
		Plan: plan, facts: facts, program: facts.Program, router: router, unroller: unroller,
		random: rand.New(rand.NewPCG(uint64(plan.Attempt), 0)), fuel: fuel,
	}
	w.choices.init(w.random)
	last := plan.Stack[len(plan.Stack)-1]
	w.world.init(last.Instance.Before(last.Instr))
	victim := w.assume(plan.Stack)
	var task *actor
	if plan.Intruder.Handler == nil {
		task = w.assume([]window.Point{plan.Start})
	}
	if !w.play(victim, task) {
		return nil
	}
	return w.finish()
}

// play takes the victim through its first operation, the intrusion and its last operation.
func (w *walk) play(victim, task *actor) bool {
	key := w.Candidate.Key
	first, ok := w.begin(victim)
	if !ok {
		return false
	}
	if key.Kind == race.Torn {
		return w.admits(victim) && w.intrude(victim, task) && w.finishAccess(victim, first)
	}
	if !w.finishAccess(victim, first) {
		return false
	}
	if key.Kind == race.DataRace {
		return w.admits(victim) && w.intrude(victim, task)
	}
	w.steer(victim, w.Route)
	// Intruding at once is simplest, but what the intruder does may turn the victim off its way.
	late, intruded := w.Attempt%2 == 1, false
	for {
		instr := w.advance(victim)
		if instr == nil {
			return false
		}
		last := instr.Site == w.Route.Last
		if !intruded && (!late || last || w.masks(instr) && w.random.IntN(2) == 0) && w.admits(victim) {
			if intruded = w.intrude(victim, task); !intruded {
				return false
			}
		}
		touched, ok := w.perform(victim, instr, w.aimOf(last && intruded))
		switch {
		case !ok:
			return false
		case last && intruded && (instr.Op == ir.Sleep || touched.holds(w.y)):
			w.endTurn(victim)
			return true
		case touched.holds(w.x) || touched.holds(w.y):
			return false
		}
	}
}

func (w *walk) aimOf(hit bool) aim {
	if hit {
		return aim{at: w.y}
	}
	return aim{avoid: [2]location{w.x, w.y}}
}

func (w *walk) masks(instr *ir.Instr) bool { return w.program.Sites[instr.Site].Action == ir.Masks }

// begin performs the first piece of the victim's first access, and picks the bytes to meet on.
func (w *walk) begin(victim *actor) (*ir.Instr, bool) {
	c, instr := w.Candidate, w.advance(victim)
	if instr == nil {
		return nil, false
	}
	touched, ok := w.perform(victim, instr, aim{at: location{originOf(c.Span.Object), w.firstByte()}, within: c.Span})
	touched.From, touched.To = touched.From-int64(instr.Before), touched.To+int64(instr.After)
	if !ok || !touched.Overlaps(c.Span) {
		return nil, false
	}
	w.x = location{touched.origin, max(touched.From, c.Span.From)}
	w.y = w.x
	if c.Key.Kind == race.MultiVariable {
		w.y = w.partner(touched)
	}
	return instr, true
}

// firstByte returns the byte to try first: the lowest of the candidate's, and on later attempts any.
func (w *walk) firstByte() int64 {
	span := w.Candidate.Span
	if w.Attempt < 2 {
		return span.From
	}
	return span.From + w.random.Int64N(span.To-span.From)
}

// partner picks a byte of a candidate's other location: if that is an array of which x is part
// too, one that lies just beyond the first access.
func (w *walk) partner(first touch) location {
	other := w.Candidate.Other
	y := location{w.x.origin, other.From}
	if other.Object != first.Object {
		y.origin = originOf(other.Object)
	}
	if first.holds(y) {
		y.offset = min(first.To, other.To-1)
	}
	return y
}

// finishAccess performs what is left of an access in pieces.
func (w *walk) finishAccess(a *actor, piece *ir.Instr) bool {
	for piece.After > 0 {
		if piece = w.advance(a); piece == nil {
			return false
		}
		if _, ok := w.perform(a, piece, aim{}); !ok {
			return false
		}
	}
	if w.Candidate.Key.Kind == race.Torn {
		w.endTurn(a)
	}
	return true
}

// admits reports whether the intruder can run now, choosing the state so that it can.
func (w *walk) admits(victim *actor) bool {
	if victim.atomic > 0 {
		return false
	}
	controller, handler := w.controller(), w.Intruder.Handler
	if handler == nil {
		return w.want(controller.Holds(w.program.Scheduler.Gates))
	}
	enabled := controller.Enables(handler)
	if outer := victim.context.Handler; outer != nil {
		enabled = w.b.And(enabled, controller.Outranks(handler, outer))
	}
	return w.want(enabled)
}

// intrude stops the victim, and takes the intruder through its accesses and as far as it must go after them.
func (w *walk) intrude(victim, intruder *actor) bool {
	w.endTurn(victim)
	handler := w.Intruder.Handler
	if handler != nil {
		intruder = w.arrive(w.Intruder)
	}
	for goals := w.intrusions(); len(goals) > 0; {
		w.steer(intruder, window.Route{Last: goals[0].site, To: goals[0].span, Free: true})
		instr, touched := w.reach(intruder, goals)
		if instr == nil {
			return false
		}
		goals = slices.DeleteFunc(goals, func(g intrusion) bool { return g.site == instr.Site && touched.holds(g.at) })
	}
	if w.Candidate.Key.Kind != race.DataRace && !w.withdraw(intruder) {
		return false
	}
	w.endTurn(intruder)
	return true
}

// intrusion is an access that the intruder has to make.
type intrusion struct {
	site ir.SiteID
	at   location
	span ir.Span
}

func (w *walk) intrusions() []intrusion {
	c := w.Candidate
	goals := []intrusion{{c.Key.Sites[1], w.x, c.Span}}
	switch {
	case c.Key.Kind == race.DataRace && w.Route.First == c.Key.Sites[1]:
		goals[0].site = c.Key.Sites[0]
	case c.Key.Kind == race.MultiVariable:
		goals = append(goals, intrusion{c.Key.Sites[2], w.y, c.Other})
		// Sites are numbered much as they run, and later attempts try the other order too.
		if goals[0].site > goals[1].site != (w.Attempt%4 >= 2) {
			slices.Reverse(goals)
		}
	}
	return goals
}

// reach runs an actor until it has made one of some accesses.
func (w *walk) reach(a *actor, goals []intrusion) (*ir.Instr, touch) {
	for {
		instr := w.advance(a)
		if instr == nil {
			return nil, touch{}
		}
		var goal aim
		if i := slices.IndexFunc(goals, func(g intrusion) bool { return g.site == instr.Site }); i >= 0 {
			goal.at = goals[i].at
		}
		touched, ok := w.perform(a, instr, goal)
		if !ok {
			return nil, touch{}
		}
		if slices.ContainsFunc(goals, func(g intrusion) bool { return g.site == instr.Site && touched.holds(g.at) }) {
			return instr, touched
		}
	}
}

// withdraw runs a handler to its end, and a task to where it can be switched away from.
func (w *walk) withdraw(intruder *actor) bool {
	handler := intruder.context.Handler
	w.steer(intruder, window.Route{})
	for handler != nil || intruder.atomic > 0 || !w.want(w.controller().Holds(w.program.Scheduler.Gates)) {
		instr := w.advance(intruder)
		if instr == nil {
			break
		}
		if _, ok := w.perform(intruder, instr, aim{}); !ok {
			return false
		}
	}
	if handler != nil {
		w.setBits(handler.OnReturn)
		return len(intruder.stack) == 0
	}
	return len(intruder.stack) > 0
}
