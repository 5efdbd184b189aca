package walk

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// detour is how many instructions longer a way may be before it is worth changing the state to avoid it.
const detour = 12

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

// branch takes the way to the goal, if the state can be chosen so.
func (w *walk) branch(condition value) outcome {
	block, c := w.block, w.choose(forked, !w.isFixed(condition.Bits))
	ways := [2]term.Term{condition.Bits, w.b.Not(condition.Bits)}
	distances := [2]int{w.compass.Distance(block, block.Succs[0]), w.compass.Distance(block, block.Succs[1])}
	if !w.isVictim() && w.errand.site == 0 && w.context().Handler == nil {
		distances = [2]int{} // a task need only get out of its section, and may never return
	}
	way := 1 - int(w.value(condition.Bits))
	if earlier := w.placeOf(ways[way]); earlier >= 0 {
		c.decided = w.kept[earlier].step
	}
	guided := w.advice(block.Terminator())
	advised := guided
	switch c.free = ways[way] != term.True && c.decided == 0; {
	case c.option > 0:
		advised = c.way
	case !c.free:
	case w.liked[ways[0]]:
		advised = 0
	case w.liked[ways[1]]:
		advised = 1
	}
	if advised >= 0 && distances[advised] >= window.Far {
		advised = -1
	}
	if c.free && (advised == 1-way || advised < 0 && w.prefers(block.Succs[1-way], distances[1-way], distances[way])) {
		if c.free = w.wantFor(c, ways[1-way]); c.free {
			way = 1 - way
		}
	}
	w.keep(ways[way])
	c.way, c.condition, c.useful = way, ways[way], distances[1-way] < window.Far
	c.guided = guided == way
	join := w.joins.Parent(block)
	c.shorter = c.useful && distances[1-way] < min(distances[way], w.distanceFrom(join))
	if distances[way] >= window.Far {
		return stuck
	}
	if (advised == 1-way || advised < 0 && c.shorter) && w.insist(c) {
		return going
	}
	w.open = &region{w.now(), join, w.open}
	for loop := block.Loop; loop != nil && !c.free && !loop.Contains(block.Succs[1-way]); loop = loop.Parent {
		t := w.loops.items[w.turnsOf(loop)]
		t.print = mix(t.print, condition.print)
		w.loops.set(w.turnsOf(loop), t)
	}
	return w.enter(block.Succs[way])
}

// distanceFrom returns that of the block at which two ways join, which is nil if they do on return.
func (w *walk) distanceFrom(join *ir.Block) int {
	if join == nil {
		return w.compass.OnReturn()
	}
	return w.compass.From(join)
}

// prefers reports whether a way is worth changing the state for, given its distance and that of the usual one.
func (w *walk) prefers(to *ir.Block, other, usual int) bool {
	slack := detour
	if w.Attempt%2 == 1 {
		slack *= detour
	}
	if loop := w.block.Loop; loop != nil {
		t := w.loops.items[w.turnsOf(loop)]
		if t.repeats > 0 && other < window.Far && !loop.Contains(to) {
			return true // the way out that seemed nearer is not open
		}
		if t.made {
			slack = 0
		}
	}
	restless := w.Attempt > 1 && usual < window.Far && w.random.IntN(12) == 0
	return other < window.Far && (other+slack < usual) != restless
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
