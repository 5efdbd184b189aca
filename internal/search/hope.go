package search

import (
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

const (
	// manyCuts is how many loops must be cut for it to pay to hope.
	manyCuts = 32
	// leastToHope is the size, in instructions, below which whole slices are small anyway.
	leastToHope = 1_000
	// hopedInstructions limits a replay, for each instruction of the program, in case a loop does not end.
	hopedInstructions = 64
)

// needsHope reports whether the program has so many loops of unknown length that each slice would
// be mostly the conditions under which the earlier ones end within the bound.
func (s *searcher) needsHope() bool {
	if len(s.facts.Program.Instrs) < leastToHope || s.sprawling || s.NoSlicing || s.facts.Program.Scheduler.Policy != ir.NoTasks {
		return false
	}
	cuts := 0
	for _, c := range s.facts.Contexts {
		for _, cut := range s.library.Code(c).Cuts {
			if cut.Kind == unroll.Cut {
				cuts++
			}
		}
	}
	return cuts >= manyCuts
}

// searchHopefully takes for granted that loops end, and leaves it to the replay to run them. It can only confirm.
func (q *inquiry) searchHopefully() {
	members := q.group.filter(func(c *suspect) bool { return c.fromReset == untried && !c.isFinal() })
	if q.hopeful != nil {
		q.glance(q.hopeful, members)
	}
}

// isHoping reports whether the program has runs that are no executions.
func (p *probe) isHoping() bool { return p.from == p.hopeful }

func (p *probe) replayLimit() int64 {
	if p.isHoping() {
		return hopedInstructions * int64(len(p.facts.Program.Instrs))
	}
	return interp.DefaultLimit
}
