package harm

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// run is one order in which a trial is played.
type run struct {
	*trial
	record
	m      *interp.Stepper
	actors []*actor
	victim *actor
	// follows is set while the run keeps to the execution.
	follows bool
	// deadline is the instruction at which it is cut short.
	deadline int64
	// bypasses counts the times that an actor has passed over other modules.
	bypasses int64

	// hit is set once another actor than the victim accesses watched.
	watched interp.Location
	hit     bool

	turns []witness.Turn
	// latest has made the last turn, up to an event of which the turn does not have the count yet.
	latest *actor
	event  *ir.Instr
	chosen []interp.Choice
}

// actor is an activation that takes part.
type actor struct {
	interp.Thread
	number int
	// A lap is a new turn of a main loop, or a time-out. The actor rests when it would take more than allowed.
	laps, allowed int
	atLoopHead    bool
	// spin identifies the state at its last jump back, and stuck the state of memory in which it spins.
	spin, stuck uint64
	notes
}

func (t *trial) newRun() *run {
	r := &run{trial: t, m: t.origin.Fork(), record: newRecord()}
	r.m.Choose, r.deadline = r.choose, r.m.Instructions()+longestWindow
	r.victim = r.actor(t.last.Activation)
	return r
}

// actor returns nil for an activation that does not exist.
func (r *run) actor(number int) *actor {
	if i := slices.IndexFunc(r.actors, func(a *actor) bool { return a.number == number }); i >= 0 {
		return r.actors[i]
	}
	thread, live := r.m.Thread(number)
	if !live {
		return nil
	}
	r.actors = append(r.actors, &actor{Thread: thread, number: number, notes: newNotes()})
	return r.actors[len(r.actors)-1]
}

func (r *run) arrive(h *ir.Handler, number int) *actor {
	r.closeTurn()
	r.m.Arrive(h, number)
	r.turns = append(r.turns, witness.Turn{Activation: number, Arrives: h, Idle: true})
	a := r.actor(number)
	r.bypass(a)
	return a
}

// bypass leaves tasks alone: the turn of one must end where it blocks.
func (r *run) bypass(a *actor) {
	if instr, _ := a.Next(); instr != nil && (a.Handler() != nil || r.program.Scheduler.Policy == ir.NoTasks) {
		if to := r.modules().beyond(instr, r.needed); to != instr {
			a.SkipTo(to)
			r.bypasses++
		}
	}
}

// length bounds the instructions of a replay of what has been played.
func (r *run) length() int64 {
	return r.m.Instructions() + lookAhead + r.bypasses*(longestWindow+int64(len(r.program.Instrs)))
}

func (r *run) isCut() bool { return r.m.Instructions() >= r.deadline }

// next returns the actor's next instruction, or nil if it rests.
func (r *run) next(a *actor) *ir.Instr {
	instr, timesOut := a.Next()
	if r.isCut() || a.stuck == r.state+1 || (timesOut || a.atLoopHead) && a.laps >= a.allowed && !r.follows {
		return nil
	}
	return instr
}

// step reports whether the actor has executed an instruction.
func (r *run) step(a *actor) bool {
	if r.next(a) == nil {
		return false
	}
	if _, timesOut := a.Next(); timesOut || a.atLoopHead {
		a.laps++
	}
	if a != r.latest {
		r.closeTurn()
	}
	s := a.Step()
	r.work += stepWork
	a.atLoopHead = s.Repeats != nil && s.Repeats.Endless
	if s.Repeats != nil && !a.atLoopHead && !r.follows {
		spin := mix(uint64(s.Instr.ID), a.Registers(), r.state, uint64(len(r.chosen)+len(a.outputs)))
		if spin == a.spin {
			a.stuck = r.state + 1
		}
		a.spin = spin
	}
	if s.Instr.Op.IsEvent() || s.Invalid || a.Finished() {
		r.latest, r.event = a, s.Instr
	}
	r.hit = r.hit || a != r.victim && s.Instr.Op.IsAccess() && s.Location == r.watched
	r.note(a, &s)
	r.bypass(a)
	return true
}

// closeTurn makes the turns go on past the latest event.
func (r *run) closeTurn() {
	a := r.latest
	if r.latest = nil; a == nil {
		return
	}
	turn := witness.Turn{Activation: a.number}
	if !a.Finished() {
		turn.Until, turn.Count, turn.Inclusive = r.event.ID, a.Executions(r.event), true
	}
	e := witness.Execution{Turns: r.turns}
	e.Extend(turn)
	r.turns = e.Turns
}

// played returns the execution so far.
func (r *run) played() *witness.Execution {
	r.closeTurn()
	e := *r.execution
	e.Turns = slices.Clone(r.prefix)
	for _, turn := range r.turns {
		if turn.Arrives != nil {
			e.Turns = append(e.Turns, turn)
		} else {
			e.Extend(turn)
		}
	}
	made := map[witness.Input]bool{}
	for _, c := range r.chosen {
		made[keyOf(c.Input)] = true
	}
	e.Inputs = slices.DeleteFunc(slices.Clone(e.Inputs), func(in witness.Input) bool { return made[keyOf(in)] })
	for _, c := range r.chosen {
		if c.Bits != c.Usual {
			e.Inputs = append(e.Inputs, c.Input)
		}
	}
	return &e
}

// hasPassedLast reports whether the victim has executed the piece at which the race shows.
func (r *run) hasPassedLast() bool { return r.victim.Executions(r.last.Instr) >= r.last.Count }

// finishLast completes the last access, and the update that it begins.
func (r *run) finishLast() {
	site := &r.program.Sites[r.last.Instr.Site]
	isUnfinished := func() bool {
		instr := r.victim.access.Instr
		return instr != nil && (instr.After > 0 || site.Updates && instr.Site == r.last.Instr.Site)
	}
	for isUnfinished() && r.step(r.victim) {
	}
}

// interleave plays the window as the execution does, and reports whether that got to the last access.
func (r *run) interleave() bool {
	r.follows = true
	for _, turn := range r.window {
		if turn.Arrives != nil {
			r.arrive(turn.Arrives, turn.Activation)
		}
		a := r.actor(turn.Activation)
		if r.victim = r.actor(r.last.Activation); a == nil {
			return false
		}
		for !turn.Idle && !r.hasStopped(a, turn) && (a != r.victim || !r.hasPassedLast()) && r.step(a) {
		}
		for r.isInSection(a) && r.step(a) {
		}
	}
	if r.victim == nil || !r.hasPassedLast() {
		return false
	}
	r.finishLast()
	r.follows = false
	for _, a := range r.actors {
		a.allowed = a.laps
	}
	return true
}

// isInSection reports whether an actor is about to close an atomic section, which has to come before any other turn.
func (r *run) isInSection(a *actor) bool {
	instr := r.next(a)
	if instr == nil {
		return false
	}
	rest := instr.Block.Instrs[instr.Index():]
	i := slices.IndexFunc(rest, func(instr *ir.Instr) bool { return instr.Op.IsEvent() || instr.Op == ir.AtomicEnd })
	return i >= 0 && rest[i].Op == ir.AtomicEnd
}

func (r *run) hasStopped(a *actor, turn witness.Turn) bool {
	until := r.program.Instrs[turn.Until]
	if until == nil {
		return false
	}
	next, _ := a.Next()
	return a.Executions(until) >= turn.Count || !turn.Inclusive && next == until && a.Executions(until) == turn.Count-1
}

// serialise plays the first so many of the other activations ahead of the victim, and the rest after its
// last access. One that is masked or blocked goes on as soon as it can. Each takes the laps that it does in like.
func (r *run) serialise(ahead int, like *run) {
	pending := r.others()
	// A window that begins in a critical section has no earlier point for the intruder.
	forced := r.intruder() != nil && !r.m.Admits(r.intruder())
	serve := func(left int) {
		for ; len(pending) > left; pending = pending[1:] {
			if turn := pending[0]; turn.Arrives != nil && !forced && !r.m.Admits(turn.Arrives) {
				return
			} else if turn.Arrives != nil {
				r.arrive(turn.Arrives, turn.Activation)
			}
			if a := r.actor(pending[0].Activation); a != nil {
				a.allowed = like.actor(a.number).allowed
				r.rest(a)
			}
		}
	}
	behind := len(pending) - ahead
	r.victim.allowed = like.victim.allowed
	serve(behind)
	for forced = false; !r.hasPassedLast() && (r.step(r.victim) || r.restOthers() && r.step(r.victim)); {
		if next := r.next(r.victim); len(pending) > behind && next != nil && next.Op.IsEvent() {
			serve(behind)
		}
	}
	if r.hasPassedLast() {
		r.finishLast()
	}
	r.closeWindow(func() bool {
		serve(0)
		return len(pending) == 0
	})
}

// closeWindow lets the other activations finish what they are doing. The victim goes on only as far as it must
// for those to arrive that served is waiting for.
func (r *run) closeWindow(served func() bool) {
	r.deadline = r.m.Instructions() + longestWindow
	for !served() && r.step(r.victim) {
	}
	r.restOthers()
	r.closed()
}

// rest runs an actor until it rests, and reports whether it has moved.
func (r *run) rest(a *actor) (moved bool) {
	for start := r.m.Instructions(); (a == r.victim || a.Handler() != nil || r.m.Instructions() < start+longestStretch) && r.step(a); {
		moved = true
	}
	return moved
}

func (r *run) restOthers() (moved bool) {
	for _, a := range slices.Backward(r.actors) {
		moved = a != r.victim && r.rest(a) || moved
	}
	return moved
}

// settle plays the stretch past the window: the rest of the turn, and one more for what was put off to be done.
// If it is eager, the intruder arrives again ahead of that one, with the number next.
func (r *run) settle(eager bool, next int) {
	r.deadline = r.m.Instructions() + longestStretch
	for turn := 0; turn < 2 && r.finishTurn(); turn++ {
		v := r.victim
		r.awaits = r.awaits || v.stuck == r.state+1 && v.quiet && v.access.Instr.Op == ir.Load && r.isRaced(v.access.Location)
		if eager && turn == 0 && r.m.Admits(r.intruder()) {
			r.rest(r.arrive(r.intruder(), max(next, r.m.Created())))
		}
	}
}

// recur lets the intruder arrive twice more, with a turn after each, to see what a difference leads to.
// The arrivals are numbered from next on.
func (r *run) recur(next int) {
	r.deadline = r.m.Instructions() + longestStretch
	for number := next; number < next+2 && r.m.Admits(r.intruder()); number++ {
		again := r.arrive(r.intruder(), number)
		r.rest(again)
		if r.revived = r.revived || again.acts; !r.finishTurn() {
			return
		}
		r.recurred++
	}
}

// finishTurn runs all actors until they rest, and allows each another lap. It reports whether they got that far.
func (r *run) finishTurn() bool {
	for r.rest(r.victim); r.restOthers() && r.rest(r.victim); {
	}
	if r.isCut() {
		return false
	}
	r.snapshot(true)
	for _, a := range r.actors {
		a.allowed = a.laps + 1
	}
	return true
}
