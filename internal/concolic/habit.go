package concolic

import (
	"maps"

	"github.com/irqcheck/irqcheck/ir"
)

// habits are the remedies that a run applies without waiting for another dead end.
type habits struct {
	// doubted has the reads of registers that are no longer taken to read back.
	doubted map[*ir.Instr]bool
	// clocks has the reads that a loop waits on, and the helper that comes before each of them.
	clocks map[*ir.Instr]attempt
}

// mostActivations bounds the ticks of clocks.
const mostActivations = 1_000

func newHabits() habits { return habits{map[*ir.Instr]bool{}, map[*ir.Instr]attempt{}} }

func (h habits) adopt(other habits) {
	maps.Copy(h.doubted, other.doubted)
	maps.Copy(h.clocks, other.clocks)
}

func (h habits) clone() habits { return habits{maps.Clone(h.doubted), maps.Clone(h.clocks)} }

// findsClock reports whether a helper has come in this turn of a loop, whose way out is still shut. What it has written is then taken for a clock.
func (w *run) findsClock(refused *ir.Block) bool {
	loop := w.block.Loop
	if !w.Ticks || loop == nil || loop.Contains(refused) || w.helped <= w.loops.items[w.turnsOf(loop)].since {
		return false
	}
	s := &w.steps[w.helped]
	c := &w.choices[s.choice-1]
	w.clocks[s.instr] = attempt{helper: c.helper, shunned: c.shunned, ticks: true}
	return s.instr.Op == ir.Load
}

// expectsHelper reports whether the next instruction reads a clock, or has had a helper on the guide, and if so calls for that.
func (w *run) expectsHelper(instr *ir.Instr) bool {
	if instr.Op != ir.Load || w.resumed != nil || w.helped > w.latest || w.atomic > 0 || w.activations >= mostActivations {
		return false
	}
	call, known := w.clocks[instr]
	if !known && w.guide != nil && w.isVictim() {
		call, known = w.guide.summons[objection{instr, w.followed}]
	}
	if known = known && call.helper <= len(w.helpersAt(w.instance, instr, call.shunned[0].Span)); known {
		w.resumed = new(call)
	}
	return known
}
