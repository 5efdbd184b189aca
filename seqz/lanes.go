package seqz

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// MaxTasks limits the tasks of one execution. A Spawn beyond it never happens.
const MaxTasks = 64

func (p *part) lane() *Lane { return &Lane{Trace: p.Trace, Steps: p.steps()} }

// addTasks gives a lane to each Spawn. Any order is right, but one that runs from urgent to less
// so lets a chain of tasks block one after another within a round.
func (p *Program) addTasks(s *slicer) {
	for _, code := range s.bases() {
		p.Tasks = append(p.Tasks, s.parts[code].lane())
	}
	bases := len(p.Tasks)
	for i := 0; i < len(p.Tasks) && !p.Window; i++ {
		parent := p.Tasks[i]
		for _, step := range parent.Steps {
			p.Crowded = p.Crowded || step.Kind == unroll.Spawn && len(p.Tasks) == MaxTasks
			if step.Kind == unroll.Spawn && !p.Crowded {
				lane := s.parts[s.Code(step.Task)].lane()
				lane.Parent, lane.Spawn = parent, step.Step
				p.Tasks = append(p.Tasks, lane)
			}
		}
	}
	priority := func(lane *Lane) uint64 {
		_, values := p.Facts.Content(lane.Spawn.Object.ID, lane.Spawn.Span.From+ir.TaskPriority)
		return values.Hi
	}
	if p.Facts.Program.Scheduler.Policy == ir.FixedPriority {
		slices.SortStableFunc(p.Tasks[bases:], func(a, b *Lane) int { return cmp.Compare(priority(b), priority(a)) })
	}
}

// addHandlers orders the handlers so that each comes before any that it can preempt.
func (p *Program) addHandlers(s *slicer) {
	var parts []*part
	for _, part := range s.order {
		if part.Context.Handler != nil && !slices.Contains(s.Start, part.Code) {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b *part) int { return a.Context.ID - b.Context.ID })
	for _, component := range preemptionOrder(p.Facts, parts) {
		only := component[0].Context
		if len(component) == 1 && (!p.Facts.Preempts(only, only) || p.Bounds.Arrivals == 1) {
			p.Handlers = append(p.Handlers, component[0].lane())
			continue
		}
		var outer, levels []*Lane
		for range min(p.Bounds.Nesting, p.Bounds.Arrivals) {
			level := make([]*Lane, len(component))
			for i, part := range component {
				level[i] = part.lane()
				level[i].Peers, level[i].Outer = level, outer
			}
			outer, levels = level, slices.Concat(level, levels)
		}
		p.Handlers = append(p.Handlers, levels...)
	}
}

// preemptionOrder returns the sets of handlers that can preempt one another, preemptors first.
// It is Tarjan's algorithm, along the edges from a handler to those that preempt it.
func preemptionOrder(facts *flow.Facts, parts []*part) (components [][]*part) {
	depth := map[*part]int{}
	var stack []*part
	var visit func(outer *part) int
	visit = func(outer *part) int {
		if d, seen := depth[outer]; seen {
			return d
		}
		own := len(stack)
		depth[outer], stack = own, append(stack, outer)
		lowest := own
		for _, inner := range parts {
			if facts.Preempts(inner.Context, outer.Context) {
				lowest = min(lowest, visit(inner))
			}
		}
		if lowest < own {
			return lowest
		}
		for _, member := range stack[own:] {
			depth[member] = len(parts)
		}
		components, stack = append(components, slices.Clone(stack[own:])), stack[:own]
		return len(parts)
	}
	for _, part := range parts {
		visit(part)
	}
	return components
}
