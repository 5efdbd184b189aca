package concolic

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// helpersAt returns the writes to some bytes by handlers that can arrive before an instruction, easiest first.
func (w *run) helpersAt(in *flow.Instance, next *ir.Instr, span ir.Span) []window.Point {
	return cached(w.helpers, appeal{window.Point{Instance: in, Instr: next}, span}, func() []window.Point {
		distances := map[window.Point]int{}
		for _, write := range w.writersAt(span).helpers {
			d := door{write.Instance.Context, write.Instr.Site, span}
			if distances[write] = window.Far; w.facts.Admits(in, next, d.context) && len(w.doorways(d)) > 0 {
				distances[write] = w.distanceThrough(d, w.doorways(d)[0].Instance)
			}
		}
		return nearest(w.writersAt(span).helpers, func(write window.Point) int { return distances[write] })
	})
}

// appeal is some bytes that are wanted otherwise, and where.
type appeal struct {
	window.Point
	ir.Span
}

// maySummon reports whether one more handler may be able to change what a read has given.
func (w *run) maySummon(c *choice) bool {
	from := w.before(c)
	next := from.block.Instrs[from.next]
	return w.Helpers && c.touched.origin != 0 && from.begun && from.latest != 0 && from.atomic == 0 && (from.arrivals < w.Arrivals || c.ticks) &&
		next.Before == 0 && c.helper < min(mostHelpers, len(w.helpersAt(from.instance, next, c.touched.Span)))
}

// summon lets a handler write what the next instruction reads.
func (w *run) summon(instr *ir.Instr) outcome {
	w.record(instr).role = decides
	c := w.choose(summoned, true)
	c.touched, c.option = c.shunned[0], 1
	write := w.helpersAt(w.instance, instr, c.touched.Span)[c.helper-1]
	helper, first := write.Instance.Context, spot{c.touched, w.b.Const(w.program.PointerBits, 0)}
	if w.helped = w.now(); !w.admits(c, helper) {
		return stuck
	}
	return w.arrive(w.entrances(helper, errand{site: write.Instr.Site, spot: first, helps: true, ticks: c.ticks})[0])
}
