package concolic

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// Engine is the concolic search as an [engine.Engine].
type Engine struct {
	*engine.Setting
	index *Index
}

// NewEngine returns an engine that does no work until it is asked.
func NewEngine(s *engine.Setting) *Engine { return &Engine{s, New(s.Facts, s.Planner, s.Unroller)} }

// mostLevels is how many times a goal is tried.
const mostLevels = 4

// Serves implements engine.Engine.
func (e *Engine) Serves(g *engine.Goal, level int) bool {
	fromReset := g.Key.Kind == race.Order || g.Key.Kind == race.InvalidAccess
	return level < mostLevels && g.Witness == nil && (g.NeedsWindow() || fromReset && g.Undecided())
}

// Try implements engine.Engine.
func (e *Engine) Try(t *engine.Trial) {
	searcher := e.index.Searcher(t.Ctx)
	defer searcher.Release()
	isOpen := func(g *engine.Goal) bool { return g.Witness == nil }
	for _, g := range slices.SortedStableFunc(slices.Values(t.Goals), compareJourneys) {
		if !isOpen(g) || t.Ctx.Err() != nil {
			continue
		}
		execution := searcher.Search(Plan{
			Candidate: g.Candidate, Attempt: t.Level, Fuel: tuning.Traced.For(t.Work / e.Facts.Params.Search.ConcolicShare),
			Arrivals: e.Bounds.Arrivals, Nesting: e.Bounds.Nesting, Helpers: t.Level > 0, Ticks: e.AnyArrivals,
		})
		if execution != nil {
			_, _ = t.Show(execution, t.Goals.Filter(isOpen)) // a proposal that does not replay says nothing
		}
	}
}

// compareJourneys puts together the candidates that differ only in the intruder's accesses.
func compareJourneys(a, b *engine.Goal) int {
	rank := func(g *engine.Goal) []int {
		first, _, last := g.Key.Roles()
		intruder := cmp.Or(g.Pairs[0].Intruder, g.Pairs[0].Victim)
		return []int{int(last), int(first), int(g.Span.From), int(g.Other.From), g.Pairs[0].Victim.ID, intruder.ID}
	}
	return slices.Compare(rank(a), rank(b))
}
