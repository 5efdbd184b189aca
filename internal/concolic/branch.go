package concolic

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// detour is how many instructions longer a way may be before it is worth changing the state to avoid it.
const detour = 12

// branch takes the way to the goal, if the state can be chosen so.
func (w *run) branch(condition value) outcome {
	block, c := w.block, w.choose(forked, !w.isFixed(condition.Bits))
	ways := [2]term.Term{condition.Bits, w.b.Not(condition.Bits)}
	distances := [2]int{w.compass.Distance(block, block.Succs[0]), w.compass.Distance(block, block.Succs[1])}
	if !w.isVictim() && w.errand.site == 0 && w.context().Handler == nil && w.outer != nil {
		distances = [2]int{} // a task need only get out of its section, and may never return
	}
	way := 1 - int(w.value(condition.Bits))
	if earlier := w.placeOf(ways[way]); earlier >= 0 {
		c.decided = w.kept[earlier].step
	}
	c.free = ways[way] != term.True && c.decided == 0
	guided := w.advice(block.Terminator())
	advised := w.learnt(c, ways, guided)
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
	c.leaves = block.Loop != nil && !block.Loop.Contains(block.Succs[way]) && block.Loop.Contains(block.Succs[1-way])
	if distances[way] >= window.Far && !w.findsOtherWait(block.Succs[way]) {
		return stuck
	}
	urgent := advised == 1-way || advised < 0 && c.shorter
	if !c.free {
		promising := c.useful && (distances[1-way] < distances[way] || w.distanceFrom(join) <= distances[way])
		return w.passRefused(c, condition.print, urgent, promising)
	}
	if urgent && !w.seeksWait() && w.insist(c, false) {
		return going
	}
	return w.take(c)
}

// passRefused goes on from a branch whose other way cannot be taken. That way is urgent if the path should have
// taken it, and promising if it is no worse.
func (w *run) passRefused(c *choice, print uint32, urgent, promising bool) outcome {
	refused := w.block.Succs[1-c.way]
	if c.shorter && c.condition == term.True {
		w.noteObstacle(print)
	}
	stale := w.noteTest(mix(print, uint32(w.block.Index)), refused) && (urgent || promising)
	if !urgent && !promising || w.findsClock(refused) || !urgent && !stale {
		return w.take(c)
	}
	// Start-up from reset would rather wait for a time-out than assume anything.
	polls := stale && (!w.isReset() || w.number != 0)
	switch {
	case (polls || !w.seeksWait()) && w.insist(c, polls):
		return going
	case w.context().Handler != nil && w.isBarredAgain(print):
		return stuck
	default:
		return w.take(c)
	}
}

func (w *run) take(c *choice) outcome {
	w.open = &region{w.now(), w.joins.Parent(w.block), w.open}
	return w.enter(w.block.Succs[c.way])
}

// learnt returns the way that a dead end has spoken for, and if none has, that of the guide.
func (w *run) learnt(c *choice, ways [2]term.Term, guided int) int {
	switch {
	case c.option > 0:
		return c.way
	case c.free && w.liked[ways[0]]:
		return 0
	case c.free && w.liked[ways[1]]:
		return 1
	default:
		return guided
	}
}

// distanceFrom returns that of the block at which two ways join, which is nil if they do on return.
func (w *run) distanceFrom(join *ir.Block) int {
	if join == nil {
		return w.compass.OnReturn()
	}
	return w.compass.From(join)
}

// prefers reports whether a way is worth changing the state for, given its distance and that of the usual one.
func (w *run) prefers(to *ir.Block, other, usual int) bool {
	slack := detour
	if w.Attempt%2 == 1 {
		slack *= detour
	}
	if loop := w.block.Loop; loop != nil {
		t := w.loops.items[w.turnsOf(loop)]
		// The way out that seemed nearer is not open, or leads to the same place.
		if other < window.Far && !loop.Contains(to) && (t.repeats > 0 || t.made && w.distanceFrom(w.joins.Parent(w.block)) <= usual) {
			return true
		}
		if t.made {
			slack = 0
		}
	}
	restless := w.Attempt > 1 && usual < window.Far && w.random.IntN(12) == 0
	return other < window.Far && (other+slack < usual) != restless
}
