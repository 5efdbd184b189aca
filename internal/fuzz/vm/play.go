package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Result is how a script has ended.
type Result struct {
	// Work is about the number of instructions.
	Work int
	// Edges has the ways of branches that were taken. It is valid until the next script.
	Edges  []int32
	Misses []Miss
	// Halted is set if no script can follow, and Unfinished if more time would have changed more.
	Halted, Unfinished bool
}

// performance is the state of playing one script.
type performance struct {
	script *Script
	// alerted is set if something may be due before the next step.
	alerted, halted, restless bool
	// work is counted up to limit. The program is taken to be idle from deadline on, or after some laps of a main loop.
	work, limit, deadline, laps int
	due                         []due
	steady                      []Level // by InstrID
	sprung                      []bool  // by trap
	counts                      []int32 // by InstrID, of those that are trapped
	taken                       []bool  // by edge
	edges                       []int32
	misses                      []Miss
	missed                      []int32 // by edge: its index among misses
}

// due is a stimulus that waits for its chance, with no more handlers active than when it began to.
type due struct {
	cue, again, depth int
}

// Play runs a script for at most about limit instructions.
func (r *Machine) Play(s *Script, limit int) Result {
	for _, edge := range r.edges {
		r.taken[edge] = false
	}
	r.script, r.work, r.limit, r.due, r.edges, r.alerted = s, 0, limit, r.due[:0], r.edges[:0], true
	r.misses = r.misses[:0]
	r.sprung = append(r.sprung[:0], make([]bool, len(s.Traps))...)
	for i := range r.nest {
		r.nest[i].cue = -1
	}
	r.setTraps(true)
	defer r.setTraps(false)
	if r.restless = false; len(s.Traps)+len(s.Settings) > 0 || len(s.Steps) == 0 {
		r.stimulate()
		r.settle()
	}
	for i := range s.Steps {
		r.give(i, 0)
	}
	unfinished := r.background()
	return Result{r.work, r.edges, r.misses, r.halted, unfinished || r.restless}
}

func (r *Machine) setTraps(trapped bool) {
	set := func(id ir.InstrID) { r.ops[r.at[id]].trapped, r.counts[id] = trapped, 0 }
	for _, trap := range r.script.Traps {
		set(trap.Instr)
	}
	for _, setting := range r.script.Settings {
		set(setting.Instr)
		r.steady[setting.Instr] = Level{}
	}
	for _, level := range r.script.Steady {
		if r.steady[level.Instr] = level; !trapped {
			r.steady[level.Instr] = Level{}
		}
	}
}

func (r *Machine) take(edge int32) { r.taken[edge], r.edges = true, append(r.edges, edge) }

func (r *Machine) stimulate() { r.stimuli, r.laps = r.stimuli+1, 0 }

// background reports whether it has ended for lack of rounds. Bursts grow, to spare the idle loops between them.
func (r *Machine) background() bool {
	const longestBurst = 32
	for round := range r.script.Rounds {
		before := r.digest
		for i, s := range r.script.Background {
			burst := 0
			if s.Actor < len(r.program.Controller.Handlers) {
				burst = min(round/2, longestBurst)
			}
			r.give(len(r.script.Steps)+i, burst)
		}
		if r.digest == before || r.halted {
			return r.work > r.limit
		}
	}
	return r.script.Rounds > 0
}

// give delivers a stimulus to a program that is idle, if that can take it.
func (r *Machine) give(cue, more int) {
	if r.halted || r.work > r.limit {
		return
	}
	waiting := len(r.due)
	if r.due = append(r.due, due{cue, r.script.Cue(cue).Again + more, len(r.nest)}); r.deliver(waiting) {
		r.settle()
	}
	r.due = slices.DeleteFunc(r.due, func(d due) bool { return d.cue == cue })
}

// settle runs until the program is idle.
func (r *Machine) settle() {
	r.deadline, r.restless = min(r.limit, r.work+r.script.Patience), false
	for !r.halted && r.work <= r.limit && (r.pc != 0 || r.deliverAny() || r.schedule()) {
		if r.compute(); r.pc != 0 {
			break
		}
	}
}

func (r *Machine) deliverAny() bool {
	for i := range r.due {
		if r.deliver(i) {
			return true
		}
	}
	return false
}

func (r *Machine) deliver(index int) bool {
	const cost = 10
	d, handlers := &r.due[index], r.program.Controller.Handlers
	actor := r.script.Cue(d.cue).Actor
	switch r.work += cost; {
	case len(r.nest) > d.depth:
		return false
	case actor >= len(handlers):
		if !r.wake(actor - len(handlers)) {
			return false
		}
	case r.admits(handlers[actor]):
		r.arrive(handlers[actor], d.cue)
	default:
		return false
	}
	if d.again--; d.again < 0 {
		r.due = slices.Delete(r.due, index, index+1)
	}
	r.stimulate()
	return true
}

// attend does what is due before an instruction. It reports whether that has to wait, and if so whether something else runs.
func (r *Machine) attend(o *op) (displaced, goesOn bool) {
	if o.trapped {
		r.spring(o.instr.ID, false)
	}
	if r.alerted && o.step && r.sections == 0 {
		if r.deliverAny() {
			return true, true
		}
		if before := r.running; r.hasTasks && len(r.nest) == 0 && !r.timedOut {
			if ready := r.schedule(); !ready || r.running != before {
				return true, ready
			}
		}
		r.alerted = false
	}
	if o.trapped {
		r.spring(o.instr.ID, true)
		r.counts[o.instr.ID]++
	}
	return false, true
}

func (r *Machine) spring(id ir.InstrID, after bool) {
	for i := range r.script.Traps {
		if t := &r.script.Traps[i]; t.Instr == id && t.After == after && t.Count == r.counts[id] && !r.sprung[i] {
			r.sprung[i], r.alerted, r.due = true, true, append(r.due, due{r.script.Cues() - len(r.sprung) + i, t.Again, len(r.nest)})
		}
	}
}
