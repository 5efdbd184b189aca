package search

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/irqcheck/irqcheck/internal/fuzz"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/interp"
)

const soakStage = "soak"

// longestUpgrade is the most work of an execution that is worth showing in the place of a short one from an assumed state.
const longestUpgrade = 60_000

func (c *suspect) needsSoak(e effort) bool {
	return fuzz.Seeks(c.Key.Kind) && (c.isUndecided() || e.upgrades && !c.isFinal())
}

// explore runs the soak for the whole job, so that each shard finds the same.
func (s *searcher) explore(ctx context.Context, e effort) {
	start := time.Now()
	if s.soak == nil {
		bounds := vm.Bounds{Arrivals: s.Bounds.Arrivals, Nesting: s.Bounds.Nesting}
		if s.AnyArrivals {
			bounds.Arrivals = math.MaxInt32
		}
		s.soak = fuzz.New(s.facts, s.Load, bounds)
	}
	if s.soak != nil && s.soakFault == nil {
		s.soakFault = s.soak.Explore(ctx, e.exploring, s.Jobs)
	}
	s.meter.add(slices.IndexFunc(stages[:], func(s stage) bool { return s.name == soakStage }), cost{time: time.Since(start)})
}

// pursue takes what the soak has found, and has it look further for what is undecided.
func (q *inquiry) pursue() {
	if q.soak == nil {
		return
	}
	members := q.group.filter(func(c *suspect) bool { return c.needsSoak(q.effort) })
	if q.soakFault != nil {
		for _, c := range members {
			c.fault = soakStage + ": " + q.soakFault.Error()
		}
		return
	}
	pursued := members.filter((*suspect).isUndecided).candidates()
	for i, find := range q.soak.Pursue(q.ctx, members.candidates(), pursued, q.effort.pursuing) {
		c := members[i]
		if find == nil || q.ctx.Err() != nil || c.Verdict != "" && (find.Assumed || find.Work > longestUpgrade) {
			continue
		}
		q.cost.queries++
		execution := q.soak.Execution(find)
		if execution == nil {
			continue
		}
		if replay, err := q.replay(execution, group{c}, interp.DefaultLimit); err == nil && c.seenIn(replay) != nil {
			before := c.Outcome
			record(c, c.sighting(execution, c.seenIn(replay), false))
			// The execution from an assumed state may do more harm.
			if c.Execution != before.Execution && c.Shown == before.Shown {
				c.Harmful = before.Execution
			}
		}
	}
}
