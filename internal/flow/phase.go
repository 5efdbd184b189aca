package flow

import (
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
)

// phases is a set of the stages of an execution. Only the entry moves it on, and never back. So a
// load sees no store of a later phase, and nothing of one phase comes between two accesses of another.
type phases uint8

const (
	solitary phases = 1 << iota // no other context can have run
	startUp                     // handlers can, but no task; or, without a kernel, the main loop has not begun
	steady
	everyPhase = solitary | startUp | steady
)

// from returns the set after the execution has moved on to a phase, unless it was there already.
func (p phases) from(least phases) phases {
	if earlier := least - 1; p&earlier != 0 {
		return p&^earlier | least
	}
	return p
}

// history returns the phases that may have begun.
func (p phases) history() phases { return 1<<bits.Len8(uint8(p)) - 1 }

// phasesAfter returns the phases in which other contexts act in a gap, and in which it ends if any can.
func (g *gap) phasesAfter() phases {
	if g.switches {
		return steady
	}
	return g.phases.from(startUp)
}

// enterLoop ends start-up, if a program without a kernel comes to a block of its main loop.
func (r *run) enterLoop(m *machine, b *ir.Block) {
	if m.phases != steady && r.in.Context == r.entry && r.program.Scheduler.Policy == ir.NoTasks && b.MainLoop() != nil {
		m.phases, m.may = steady, m.may.with(starting)
	}
}
