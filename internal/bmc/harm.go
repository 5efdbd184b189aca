package bmc

import (
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
)

// Harm returns the engine that asks the solver what a race that has been shown can do. It finds an execution
// that does more harm, or proves that every interleaving of the race's window equals a serial order.
func (s *Checker) Harm() engine.Engine {
	serves := func(_ *Checker, g *engine.Goal, level int) bool {
		return level < len(slacks) && g.LacksHarm() && slices.Contains([]race.Kind{race.AccessOrder, race.MultiVariable, race.Torn}, g.Key.Kind)
	}
	return stage{s, serves, func(q *trial) {
		harm := windowSearch{trial: q, purpose: harmfulExecution, told: map[*engine.Goal]bool{}}
		before := map[*engine.Goal]engine.Coverage{}
		for _, g := range q.Goals {
			before[g] = g.InWindows
		}
		paths := harm.paths(q.Planner.Router(), q.Goals)
		harm.compareOrders(paths)
		harm.tryShortest(slices.DeleteFunc(paths, func(p path) bool {
			return !slices.ContainsFunc(p.members, func(g *engine.Goal) bool { return g.Prospect == race.Harmful })
		}))
		if q.Level > 0 {
			harm.inWide(q.Goals.Filter(func(g *engine.Goal) bool { return g.LacksHarm() && g.Prospect == race.Harmful }), widest)
		}
		for _, g := range q.Goals {
			g.InWindows = before[g]
		}
	}}
}

// compareOrders sets each window beside its serial orders, for each handler that can intrude.
func (q windowSearch) compareOrders(paths []path) {
	serial := map[*engine.Goal]bool{}
	for _, p := range paths {
		for _, g := range p.members {
			// The formula does not know what a register is left with.
			serial[g] = !g.MoreScopes && g.Key.Object != ir.Device && g.Key.Other != ir.Device && !slices.ContainsFunc(g.Pairs, func(p flow.Pair) bool { return p.Intruder == nil || p.Intruder.Handler == nil })
		}
	}
	// A goal is serial only if each of its scopes has a window.
	for g := range serial {
		for _, scope := range g.Scopes {
			serial[g] = serial[g] && slices.ContainsFunc(paths, func(p path) bool { return p.route.Scope == scope && slices.Contains(p.members, g) })
		}
	}
	tries := map[*engine.Goal]int{}
	for _, p := range paths {
		open := p.members.Filter(func(g *engine.Goal) bool {
			tries[g]++
			return g.LacksHarm() && (serial[g] || g.Grade() < race.Visible && tries[g] <= q.params.PathsPerGoal)
		})
		proved := q.compare(p, open)
		for _, g := range p.members {
			serial[g] = serial[g] && p.all && slices.Contains(proved, g)
		}
	}
	for g, proved := range serial {
		g.Serial = g.Serial || proved
	}
}

// compare returns the goals of which every interleaving in one window equals a serial order.
// Each byte of a raced object may become a term, so a large one waits for a larger trial.
func (q windowSearch) compare(p path, goals engine.Goals) engine.Goals {
	goals = goals.Filter(func(g *engine.Goal) bool {
		return g.Key.Object == ir.Device || q.Facts.Program.Objects[g.Key.Object].Size <= int64(q.mostWindowTerms())
	})
	if len(goals) == 0 || p.intruder.Instance != nil || q.isSpent() || q.Planner.Size(p.route.Scope) > q.mostWindowTerms() {
		return nil
	}
	code := seqz.Index(q.unrollWindow(p.ToHorizon(p.route), q.Bounds.Unwind))
	if code.Exhausted {
		return nil
	}
	var byIntruder byKey[*flow.Context]
	for _, g := range goals {
		for _, pair := range g.Pairs {
			if pair.Victim == code.Context && pair.Intruder != nil && pair.Intruder.Handler != nil {
				byIntruder.add(pair.Intruder, g)
			}
		}
	}
	doubted := map[*engine.Goal]bool{}
	for _, intruder := range byIntruder.keys {
		members := byIntruder.members[intruder]
		proved := q.compareWith(code, intruder, members)
		for _, g := range members {
			doubted[g] = doubted[g] || !slices.Contains(proved, g)
		}
	}
	return goals.Filter(func(g *engine.Goal) bool { return !doubted[g] && !code.HidesState })
}

// compareWith leaves it to the solver to choose the sites, so that one query serves all goals.
func (q windowSearch) compareWith(code *seqz.Code, intruder *flow.Context, goals engine.Goals) (proved engine.Goals) {
	if q.isSpent() || q.library.Code(intruder).Exhausted {
		return nil
	}
	options := seqz.Options{Bounds: q.Bounds, Start: []*seqz.Code{code}, Values: true, Observed: intruder}
	options.Bounds.Arrivals, options.Bounds.Switches = 1, 0
	p := q.windowProbe(goals, options)
	if p == nil {
		return nil
	}
	defer p.close()
	if len(p.program.Handlers) != 1 || !p.formula.AddRound() {
		return nil
	}
	differs := p.formula.Unserialisable()
	for open := goals; len(open) > 0 && !p.formula.Overflowed(); {
		happens := make([]encode.Goal, len(open))
		for i, g := range open {
			happens[i] = p.formula.Happens(g.Candidate)
		}
		run, answered := p.find(p.formula.Both(differs, p.formula.Any(happens)))
		if run == nil && answered && !p.formula.Overflowed() {
			return open
		} else if run == nil {
			break
		}
		_, _ = q.Show(p.executionOf(run), open.Filter(func(g *engine.Goal) bool { return run.Meets(p.formula.Happens(g.Candidate)) })) // what does not replay shows no harm
		open = open.Filter(func(g *engine.Goal) bool { return !run.Meets(p.formula.Happens(g.Candidate)) })
	}
	return nil
}
