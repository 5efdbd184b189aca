package bmc

import (
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Snapshot returns the engine whose windows start in a concrete state, which a run from reset has got to.
// The solver chooses the arrivals and inputs from there on, so what it finds is still confirmed.
func (s *Checker) Snapshot(source engine.Snapshots) engine.Engine {
	const attempts = 4
	serves := func(_ *Checker, g *engine.Goal, level int) bool {
		isPair := g.Key.Kind == race.AccessOrder || g.Key.Kind == race.MultiVariable || g.Key.Kind == race.Torn
		return level < attempts && isPair && g.Interrupted() && lacksRun(g) && source.Reaches(g)
	}
	return stage{s, serves, func(q *trial) {
		router := q.Planner.Router()
		var byFirst byKey[ir.SiteID]
		for _, g := range q.Goals {
			byFirst.add(g.Key.Sites[0], g)
			defer func(before engine.Coverage) { g.InWindows = before }(g.InWindows) // one state says nothing about the others
		}
		for _, first := range byFirst.keys {
			if goals := byFirst.members[first].Filter(lacksRun); len(goals) > 0 && !q.isSpent() {
				source.Take(goals[0], q.Level, func(start engine.Snapshot) {
					search := windowSearch{trial: q, purpose: executionFromReset, start: start}
					search.fromSnapshot(search.paths(router, goals))
				})
			}
		}
	}}
}

// lacksRun reports whether a goal may have an execution from reset, or a more harmful one.
func lacksRun(g *engine.Goal) bool {
	return g.InWindows != engine.Covered && !g.Serial && (g.Witness == nil || len(g.Witness.Execution.Start) > 0 || g.Witness.Grade < g.Prospect)
}

func (q windowSearch) fromSnapshot(paths []path) {
	calls := q.start.Calls()
	paths = slices.DeleteFunc(paths, func(p path) bool {
		stack := p.Stack(0)
		slices.Reverse(stack)
		return p.intruder.Instance != nil || len(stack) > len(calls) ||
			!slices.EqualFunc(stack, calls[:len(stack)], func(call unroll.Call, at *ir.Instr) bool { return call.At == at })
	})
	for _, p := range paths[:min(len(paths), q.params.PathsPerGoal)] {
		q.compare(p, p.members.Filter(lacksRun))
	}
	q.tryShortest(paths)
}

// executionOf returns a run as an execution of the program.
func (p *probe) executionOf(run *encode.Run) *witness.Execution {
	if p.start != nil {
		return p.start.Splice(run.Execution())
	}
	return run.Execution()
}
