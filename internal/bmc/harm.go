package bmc

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
)

// Harm returns the engine that looks for a state in which a race that has been shown does harm.
func (s *Checker) Harm() engine.Engine {
	serves := func(_ *Checker, g *engine.Goal, level int) bool {
		return level < 2 && g.LacksHarm() && slices.Contains([]race.Kind{race.AccessOrder, race.MultiVariable, race.Torn}, g.Key.Kind)
	}
	return stage{s, serves, func(q *trial) {
		harm := windowSearch{trial: q, purpose: harmfulExecution, told: map[*engine.Goal]bool{}}
		before := map[*engine.Goal]engine.Coverage{}
		for _, g := range q.Goals {
			before[g] = g.InWindows
		}
		harm.inWide(q.Goals, q.params.ForksOfLoop, widest)
		harm.tryShortest(harm.paths(q.Planner.Router(), q.Goals.Filter(func(c *engine.Goal) bool { return harm.isOpen(c) && c.InWindows != engine.Covered })))
		for _, g := range q.Goals {
			g.InWindows = before[g]
		}
	}}
}
