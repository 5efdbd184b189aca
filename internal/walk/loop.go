package walk

import "github.com/irqcheck/irqcheck/ir"

// turns is what is known of the present run of a loop.
type turns struct {
	made bool
	// print is that of the tests for leaving in this turn, and before that of the last.
	print, before uint32
	repeats       int
	// followed is how far along the guide this turn began.
	followed int
}

func (w *walk) turnsOf(loop *ir.Loop) int { return w.firstLoop + w.frame.loops[loop] }

// noteTest records a test that has kept the walk in the loops around it, since its other way could not be taken.
func (w *walk) noteTest(print uint32, refused *ir.Block) {
	for loop := w.block.Loop; loop != nil && !loop.Contains(refused); loop = loop.Parent {
		t := w.loops.items[w.turnsOf(loop)]
		t.print = mix(t.print, print)
		w.loops.set(w.turnsOf(loop), t)
	}
}

// enter moves on to a block, unless that begins one more turn of a loop that is getting nowhere.
func (w *walk) enter(block *ir.Block) outcome {
	from := w.block
	w.block, w.next = block, 0
	for w.open != nil && w.open != w.around && w.open.join == block {
		w.open = w.open.outer
	}
	if block.Loop == nil || block.Loop.First != block.Index {
		return going
	}
	index := w.turnsOf(block.Loop)
	t := w.loops.items[index]
	switch {
	case from.Index < block.Index:
		t = turns{}
	case t.made && t.print == t.before:
		t = turns{made: true, before: t.print, repeats: t.repeats + 1, followed: t.followed}
	default:
		t = turns{made: true, before: t.print}
	}
	w.loops.set(index, turns{t.made, t.print, t.before, t.repeats, w.followed})
	if t.repeats > 1+3*w.Attempt && (w.guide == nil || t.followed == w.followed) {
		w.record(from.Terminator())
		return stuck
	}
	return going
}
