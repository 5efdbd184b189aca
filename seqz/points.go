package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// footprint bounds, object by object, what some lanes read and what they change.
type footprint struct{ reads, writes map[ir.ObjectID]ir.Span }

func footprintOf(lanes []*Lane) footprint {
	f := footprint{map[ir.ObjectID]ir.Span{}, map[ir.ObjectID]ir.Span{}}
	for _, lane := range lanes {
		for _, step := range lane.Steps {
			if step.Object == nil {
				continue
			}
			spans := f.reads
			if step.Changes() {
				spans = f.writes
			}
			spans[step.Object.ID] = spans[step.Object.ID].Hull(step.Span)
		}
	}
	return f
}

func (f footprint) conflicts(step Step) bool {
	whole := step.Whole()
	return f.writes[whole.Object].Overlaps(whole) || step.Changes() && f.reads[whole.Object].Overlaps(whole)
}

// placePoints lets a lane stop only before steps that do not commute with all that can run
// meanwhile. A stop before any other step has the same outcome as one just after it.
func (p *Program) placePoints(s *slicer) {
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
	others := footprintOf(rivals)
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
	case unroll.Born, unroll.End, unroll.Check, unroll.Failure, unroll.Unsupported:
		return false
	case unroll.Read, unroll.Write:
		return everywhere || step.Object.ID == ir.Device || others.conflicts(*step) || p.schedules(step)
	case unroll.Finish:
		handler := lane.Trace.Context.Handler
		return everywhere || handler == nil || len(handler.OnReturn) > 0
	default:
		return true
	}
}

// schedules reports whether a write can change which task runs, which no step needs to read for.
func (p *Program) schedules(step *Step) bool {
	return len(p.Tasks) > 1 && step.Changes() && p.Facts.Program.Sites[step.Site()].Hidden
}
