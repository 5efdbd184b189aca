package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// turns is what is known of the present run of a loop.
type turns struct {
	made bool
	// print is that of the tests for leaving in this turn, and before that of the last.
	print, before uint32
	repeats       int
	// tests has the prints of the latest of them.
	tests [4]uint32
	// since is the step at which this turn began, and followed how far along the guide.
	since    stepID
	followed int
}

func (w *run) turnsOf(loop *ir.Loop) int { return w.firstLoop + w.frame.loops[loop] }

// noteTest records a test that has kept the run in the loops around it, since its other way could not be taken.
// It reports whether an earlier turn has made the very same test: a poll, though a time-out may count the turns.
func (w *run) noteTest(print uint32, refused *ir.Block) (stale bool) {
	for loop := w.block.Loop; loop != nil && !loop.Contains(refused); loop = loop.Parent {
		t := w.loops.items[w.turnsOf(loop)]
		stale = stale || t.made && slices.Contains(t.tests[:], print)
		t.print, t.tests = mix(t.print, print), [...]uint32{print, t.tests[0], t.tests[1], t.tests[2]}
		w.loops.set(w.turnsOf(loop), t)
	}
	return stale
}

// noteObstacle records a test that has barred the short way to the goal. While such a test changes, as that of
// a counter does, every loop around it is getting somewhere.
func (w *run) noteObstacle(print uint32) {
	for f, block := w.frame, w.block; f != nil; f = f.caller {
		for loop := block.Loop; loop != nil; loop = loop.Parent {
			index := f.firstLoop + f.loops[loop]
			t := w.loops.items[index]
			t.print = mix(t.print, print)
			w.loops.set(index, t)
		}
		if f.call != nil {
			block = f.call.Block
		}
	}
}

// isBarredAgain reports whether the very same test has already kept this activation from its goal. More turns of
// a handler's loop, over its channels for instance, are then in vain.
func (w *run) isBarredAgain(print uint32) bool {
	now := &w.steps[w.now()]
	key := bar{now.instr, print}
	earlier := w.bars[key]
	if earlier != 0 && earlier < now.id && w.steps[earlier].instr == now.instr && w.steps[earlier].actor == now.actor {
		return true
	}
	w.bars[key] = now.id
	return false
}

type bar struct {
	branch *ir.Instr
	print  uint32
}

// enter moves on to a block, unless that begins one more turn of a loop that is getting nowhere.
func (w *run) enter(block *ir.Block) outcome {
	from := w.block
	w.block, w.next = block, 0
	for w.open != nil && w.open != w.around && w.open.join == block {
		w.open = w.open.outer
	}
	if !block.IsHeader() {
		return going
	}
	index := w.turnsOf(block.Loop)
	t := w.loops.items[index]
	switch {
	case from.Index < block.Index:
		t = turns{}
	case t.made && t.print == t.before:
		t = turns{made: true, before: t.print, repeats: t.repeats + 1, tests: t.tests, followed: t.followed}
	default:
		t = turns{made: true, before: t.print, tests: t.tests}
	}
	idle := w.guide == nil || t.followed == w.followed
	t.since, t.followed = w.now(), w.followed
	if w.loops.set(index, t); idle && t.repeats > 1+3*w.Attempt {
		w.record(from.Terminator())
		return stuck
	}
	return going
}
