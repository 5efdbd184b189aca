package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// footprint bounds, object by object, what some lanes read and change under each set of mutexes.
type footprint map[ir.ObjectID][]use

type use struct {
	held          flow.Locks
	reads, writes ir.Span
}

func (p *Program) footprintOf(lanes []*Lane) footprint {
	f := footprint{}
	for _, lane := range lanes {
		for _, step := range lane.Steps {
			if step.Object == nil {
				continue
			}
			uses, held := f[step.Object.ID], p.held(step)
			i := slices.IndexFunc(uses, func(u use) bool { return u.held == held })
			if i < 0 {
				i, uses = len(uses), append(uses, use{held: held})
				f[step.Object.ID] = uses
			}
			if step.Changes() {
				uses[i].writes = uses[i].writes.Hull(step.Span)
			} else {
				uses[i].reads = uses[i].reads.Hull(step.Span)
			}
		}
	}
	return f
}

// held returns the mutexes that are sure to be held at an access.
func (p *Program) held(step Step) flow.Locks {
	if len(p.Tasks) == 1 || !step.IsAccess() {
		return flow.Locks{}
	}
	return p.Facts.Held(step.Mark.Instr)
}

// conflicts reports whether others can access a step's memory, in conflict with it, while a lane stands before it.
func (p *Program) conflicts(step Step, others footprint) bool {
	whole, held := step.Whole(), p.held(step)
	return slices.ContainsFunc(others[whole.Object], func(u use) bool {
		return (u.writes.Overlaps(whole) || step.Changes() && u.reads.Overlaps(whole)) && !p.Facts.Excludes(held, u.held)
	})
}

// placePoints lets a lane stop only before steps that do not commute with all that can run
// meanwhile. A stop before any other step has the same outcome as one just after it.
func (p *Program) placePoints(s *slicer) {
	p.impatient = slices.ContainsFunc(slices.Concat(p.Tasks, p.Handlers), (*Lane).peeksAtMutexes)
	for i, lane := range p.Handlers {
		p.placeIn(lane, p.preemptors(lane, p.Handlers[:i]), s.everyPoint)
	}
	for i, lane := range p.Tasks {
		p.placeIn(lane, slices.Concat(p.Handlers, p.Tasks[:i], p.Tasks[i+1:]), s.everyPoint)
	}
}

// preemptors returns those of the lanes ahead of a handler's that can run while it is active.
func (p *Program) preemptors(lane *Lane, ahead []*Lane) []*Lane {
	active := []*Lane{lane}
	for _, inner := range slices.Backward(ahead) {
		if slices.Contains(lane.Peers, inner) {
			continue
		}
		if slices.ContainsFunc(active, func(outer *Lane) bool { return p.Facts.Preempts(inner.Trace.Context, outer.Trace.Context) }) {
			active = append(active, inner)
		}
	}
	return active[1:]
}

func (p *Program) placeIn(lane *Lane, rivals []*Lane, everywhere bool) {
	if len(rivals) == 0 {
		return
	}
	others := p.footprintOf(rivals)
	var first *Step
	for i := range lane.Steps {
		step := &lane.Steps[i]
		// The steps of one instruction are one, but a task can wait once it has come up to it.
		if i == 0 || first.Mark != step.Mark || lane.Steps[i-1].Kind == unroll.Approach {
			first = step
		}
		first.Point = first.Point || p.needsPoint(lane, step, others, everywhere)
	}
}

func (p *Program) needsPoint(lane *Lane, step *Step, others footprint, everywhere bool) bool {
	switch step.Kind {
	case unroll.Born, unroll.End, unroll.Check, unroll.Failure, unroll.Unsupported, unroll.Cut:
		return false
	case unroll.Read, unroll.Write:
		return everywhere || step.Object.ID == ir.Device || p.conflicts(*step, others) || p.schedules(step)
	case unroll.Approach:
		return everywhere || !p.isFree()
	case unroll.Unlock:
		// All that it does for others is to let them go on, unless one of them may give up on the mutex.
		return everywhere || !p.isFree() || p.impatient
	case unroll.Finish:
		handler := lane.Trace.Context.Handler
		return everywhere || handler == nil || len(handler.OnReturn) > 0
	default:
		return true
	}
}

// schedules reports whether a write can change which task runs, which no step needs to read for.
func (p *Program) schedules(step *Step) bool {
	return len(p.Tasks) > 1 && !p.isFree() && step.Changes() && p.Facts.Program.Sites[step.Site()].Hidden
}

func (p *Program) isFree() bool { return p.Facts.Program.Scheduler.Policy == ir.FreeThreads }

// peeksAtMutexes reports whether a lane can see that a mutex is held, other than by waiting for it.
func (l *Lane) peeksAtMutexes() bool {
	return slices.ContainsFunc(l.Steps, func(step Step) bool {
		if step.Kind != unroll.Lock {
			return false
		}
		patience, known := l.Trace.Terms.Value(step.Value.Bits)
		return !known || ir.Patience(patience) != ir.Forever
	})
}
