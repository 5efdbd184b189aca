package concolic

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// trail is a slice whose changes can be taken back.
type trail[T any] struct {
	items []T
	log   []change[T]
}

type change[T any] struct {
	index int
	old   T
}

type trailMark struct{ items, log int32 }

// grow adds zeros, and returns the index of the first.
func (t *trail[T]) grow(n int) int {
	t.items = append(t.items, make([]T, n)...)
	return len(t.items) - n
}

func (t *trail[T]) set(index int, item T) {
	t.log = append(t.log, change[T]{index, t.items[index]})
	t.items[index] = item
}

func (t *trail[T]) mark() trailMark { return trailMark{int32(len(t.items)), int32(len(t.log))} }

// undo takes back the changes since a mark, but keeps what has been added.
func (t *trail[T]) undo(m trailMark) {
	for i := len(t.log) - 1; i >= int(m.log); i-- {
		t.items[t.log[i].index] = t.log[i].old
	}
	t.log = t.log[:m.log]
}

func (t *trail[T]) rewind(m trailMark) {
	t.undo(m)
	t.items = t.items[:m.items]
}

// stepID is an index of history.steps. Zero is none.
type stepID int32

// step is one thing that the present path has done.
type step struct {
	instr *ir.Instr
	frame *frame
	// inputs made its operands, and cause decided that it runs.
	inputs [3]stepID
	cause  stepID
	choice int32 // one more than its index, or zero
	// input is the value that it took from outside, if it did.
	input term.Term
	actor uint16
	role  role
	marks marks
	remoteness
	id stepID
}

type role uint8

const (
	executes role = iota
	decides       // it executes nothing
	cutsIn        // as a task that is under way
	arrives       // as a handler, which is its frame's context
	returns       // from a handler
)

type choiceKind uint8

const (
	listed   choiceKind = iota // among numbered options
	forked                     // between the ways of a branch
	located                    // of an address, and of what a read gives
	timed                      // whether the intruder comes now
	summoned                   // of a handler that changes what the next read gives
)

// choice is a step that could have gone otherwise, with all that it takes to do it again.
type choice struct {
	attempt
	kind    choiceKind
	options int
	// from is one more than the index of its checkpoint, or zero if nothing about it can go otherwise.
	from int32

	// useful is set if the way not taken can lead to the goal, and shorter if it does so before the two join.
	useful, shorter bool
	// leaves is set if the way taken is out of a loop, and the other only makes one more turn.
	leaves bool
	// guided is set if it has gone as the guide does.
	guided bool
	// condition is that of the way taken. It is free unless that is known to follow, if need be from the step that decided it.
	condition term.Term
	free      bool
	decided   stepID
	// loose is set if an address could have been another, and steady if a read could have given another value.
	loose, steady bool
	// pins is set if the address has made constants of some registers.
	pins    bool
	touched touch
	writers [2]stepID
}

// checkpoint is the state just before a step.
type checkpoint struct {
	position
	regs, loops, slots, counts   trailMark
	step                         stepID
	kept, read, choices, earlier int32 // earlier counts checkpoints
}

// attempt is what a choice knows when it is made again.
type attempt struct {
	option, way int
	// blame is why the other options have failed.
	blame    blame
	shunned  []touch
	unsteady bool
	helper   int
	// ticks is set if the helper comes out of habit.
	ticks bool
}

// history is the present path.
type history struct {
	steps       []step
	choices     []choice
	checkpoints []checkpoint
	regs        trail[value]
	loops       trail[turns]
	// counts has, by instruction, how many inputs it has taken.
	counts trail[int32]
	// resumed is for the next choice.
	resumed *attempt
	retreats
}

func (h *history) reset() {
	h.steps, h.choices, h.resumed = append(h.steps[:0], step{}), h.choices[:0], nil
	h.checkpoints = h.checkpoints[:0]
	h.regs = trail[value]{h.regs.items[:0], h.regs.log[:0]}
	h.loops = trail[turns]{h.loops.items[:0], h.loops.log[:0]}
	h.counts.undo(trailMark{})
	h.retreats = newRetreats(1, newHabits())
}

func (h *history) now() stepID { return stepID(len(h.steps) - 1) }

// record adds a step of the present actor.
func (w *run) record(instr *ir.Instr) *step {
	s := step{id: stepID(len(w.steps)), instr: instr, frame: w.frame, actor: uint16(w.number)}
	if w.open != nil {
		s.cause = w.open.step
	}
	w.steps = append(w.steps, s)
	w.conditions.step = w.now()
	return &w.steps[w.now()]
}

// choose makes the present step a choice, which can be made again if it is open. It must have changed nothing yet.
func (w *run) choose(kind choiceKind, open bool) *choice {
	w.choices = append(w.choices, choice{kind: kind})
	w.steps[w.now()].choice = int32(len(w.choices))
	c := &w.choices[len(w.choices)-1]
	if open {
		w.checkpoints = append(w.checkpoints, checkpoint{
			w.position, w.regs.mark(), w.loops.mark(), w.slots.mark(), w.counts.mark(),
			w.now(), int32(len(w.kept)), int32(len(w.read)), int32(len(w.choices) - 1), int32(len(w.checkpoints)),
		})
		c.from = int32(len(w.checkpoints))
	}
	if w.resumed != nil {
		c.attempt, w.resumed = *w.resumed, nil
	}
	return c
}

func (h *history) before(c *choice) *checkpoint { return &h.checkpoints[c.from-1] }

// restore goes back to just before a choice.
func (w *run) restore(c *checkpoint, next attempt) {
	w.position, w.resumed, w.read = c.position, &next, w.read[:c.read]
	w.regs.rewind(c.regs)
	w.loops.rewind(c.loops)
	w.slots.undo(c.slots)
	w.counts.undo(c.counts)
	w.release(int(c.kept))
	w.steps, w.choices, w.checkpoints = w.steps[:c.step], w.choices[:c.choices], w.checkpoints[:c.earlier]
}
