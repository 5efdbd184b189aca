package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// controlWrites returns, in order, the steps that can write a device byte with control bits.
func (l *Library) controlWrites(code *Code) []int {
	code.controlled.Do(func() {
		for i, step := range code.on(unroll.Everything(ir.Device)) {
			within := ir.Within(l.described, uint64(step.Span.From), uint64(step.Span.To))
			if step.Kind == unroll.Write && slices.ContainsFunc(within, l.facts.Program.Controller.Controls) {
				code.controlWrites = append(code.controlWrites, i)
			}
		}
		slices.Sort(code.controlWrites)
	})
	return code.controlWrites
}

// watchRegions keeps the control writes that can begin or end the region of an access of a data race.
// Those beyond a write that is sure to happen with the access cannot, so other modules cost nothing.
func (s *slicer) watchRegions(code *Code, c *flow.Candidate) {
	writes := s.controlWrites(code)
	type search struct {
		at, direction int
		guard         term.Term
	}
	searched := map[search]bool{}
	s.near(code, c.Span, func(own int, access *unroll.Step) {
		if !slices.Contains(c.Key.Sites[:], access.Site()) {
			return
		}
		guard := access.Guard
		before, isWrite := slices.BinarySearch(writes, own)
		after := before
		if isWrite {
			after++
		}
		for _, next := range []search{{before - 1, -1, guard}, {after, 1, guard}} {
			for ; next.at >= 0 && next.at < len(writes) && !searched[next]; next.at += next.direction {
				searched[next] = true
				s.keep(code, writes[next.at], Step{Watched: true})
				if isSureWith(&code.Steps[writes[next.at]], guard) {
					break
				}
			}
		}
	})
}

// isSureWith reports whether a write goes to one fixed place whenever a guard holds.
func isSureWith(write *unroll.Step, guard term.Term) bool {
	return write.IsFixed() && (write.Guard == guard || write.Guard == term.True)
}
