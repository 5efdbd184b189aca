package fuzz

import (
	"context"
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// Engine is the fuzzer as an [engine.Explorer].
type Engine struct {
	*engine.Setting
	// fuzzer is made for the goals that are open when it first gets work. It stays nil if the program has too much memory.
	fuzzer *Fuzzer
	begun  bool
	fault  error
}

// NewEngine returns an engine that does no work until it is asked.
func NewEngine(s *engine.Setting) *Engine { return &Engine{Setting: s} }

// seeks leaves alone a goal that has no execution from any state within the bounds.
func (e *Engine) seeks(g *engine.Goal) bool {
	return Seeks(g.Key.Kind) && !g.Final() && g.InWindows != engine.Covered && (g.FromReset != engine.Covered || e.AnyArrivals) && (!e.begun || e.Knows(g))
}

// Wants implements engine.Explorer.
func (e *Engine) Wants(goals engine.Goals) bool {
	return slices.ContainsFunc(goals, func(g *engine.Goal) bool { return e.seeks(g) && (!e.begun || !e.hasGivenUp(g)) })
}

// hasGivenUp does not let news of other code keep up the search for what is likely a note.
func (e *Engine) hasGivenUp(g *engine.Goal) bool {
	const mostExtension = 8
	patience := e.patience(g)
	return e.fuzzer.isStale(patience) || g.Prospect <= race.Unproven && e.fuzzer.spent > mostExtension*patience
}

// Serves implements engine.Engine.
func (e *Engine) Serves(g *engine.Goal, _ int) bool {
	return e.begun && e.seeks(g) && e.fuzzer.hasNews(g.Candidate)
}

// Pursuit returns the engine that joins what exploring has found into an execution for one goal.
func (e *Engine) Pursuit() engine.Engine { return pursuer{e} }

type pursuer struct{ fuzz *Engine }

// Serves waits until exploring has had half its time.
func (p pursuer) Serves(g *engine.Goal, level int) bool {
	e := p.fuzz
	return level < 2 && e.begun && e.seeks(g) && isWorthPursuing(g) && e.fuzzer.spent > e.patience(g)/2 &&
		len(ripe([]*goal{e.fuzzer.wanted.byCandidate[g.Candidate]}, e.fuzzer.corpus)) > 0
}

func (p pursuer) Try(t *engine.Trial) { p.fuzz.harvest(t, t.Goals) }

// isWorthPursuing reports whether a goal is undecided and either looks harmful or has no window, or has a harmful witness that only assumes its state.
func isWorthPursuing(g *engine.Goal) bool {
	return g.Undecided() && (g.Prospect == race.Harmful || g.Prospect == race.Visible && !g.Windowed()) || g.Grade() == race.Harmful && len(g.Witness.Execution.Start) > 0
}

// patience returns how many instructions to explore for a goal, however little that brings: the more, the less is known without.
func (e *Engine) patience(g *engine.Goal) int {
	params := &e.Facts.Params.Search
	least := max(params.FuzzTask, params.FuzzPatience*len(e.Facts.Program.Instrs))
	switch {
	case g.Prospect <= race.Unproven:
		return least
	case g.Undecided():
		return max(least, params.FuzzForUndecided)
	case !g.Windowed():
		return max(least, params.FuzzForFailures) // no window has looked beyond the bounds
	default:
		return least
	}
}

// Knows reports whether the fuzzer has looked for a goal.
func (e *Engine) Knows(g *engine.Goal) bool {
	return e.fuzzer != nil && e.fault == nil && e.fuzzer.wanted.byCandidate[g.Candidate] != nil
}

// Explore implements engine.Explorer.
func (e *Engine) Explore(ctx context.Context, goals engine.Goals, work int) {
	if !e.begun {
		bounds := vm.Bounds{Arrivals: e.Bounds.Arrivals, Nesting: e.Bounds.Nesting}
		if e.AnyArrivals {
			bounds.Arrivals = math.MaxInt32
		}
		e.begun, e.fuzzer = true, New(e.Facts, goals.Candidates(), bounds, e.Meter)
	}
	if e.fuzzer == nil {
		return
	}
	patience := 0
	for _, g := range goals {
		if e.seeks(g) {
			patience = max(patience, e.patience(g))
		}
	}
	if e.fault = e.fuzzer.Explore(ctx, tuning.Fuzzed.For(work), patience, e.Jobs); e.fault != nil {
		for _, g := range goals {
			g.Fault = "the fuzzer: " + e.fault.Error()
		}
	}
}

// Try takes what exploring has found.
func (e *Engine) Try(t *engine.Trial) { e.harvest(t, nil) }

func (e *Engine) harvest(t *engine.Trial, pursued engine.Goals) {
	goals := t.Goals.Filter(e.Knows)
	if len(goals) == 0 {
		return
	}
	for i, find := range e.fuzzer.Pursue(t.Ctx, goals.Candidates(), pursued.Candidates(), tuning.Fuzzed.For(t.Work)/mostFunded) {
		if g := goals[i]; find != nil && t.Ctx.Err() == nil && e.fuzzer.take(g.Candidate, find) && (g.Witness == nil || !find.Assumed || len(g.Witness.Execution.Start) > 0) {
			e.Meter.Add(tuning.Fuzzed, recordingCost*find.Work)
			if execution := e.fuzzer.Execution(find); execution != nil {
				_, _ = t.Show(execution, engine.Goals{g}) // a proposal that does not replay says nothing
			}
		}
	}
}

// recordingCost is how many times dearer a run is if its choices are written down.
const recordingCost = 4
