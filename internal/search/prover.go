package search

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/prove"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// prover is package prove as an engine.
type prover struct {
	*engine.Setting
	*prove.Prover
}

func newProver(s *engine.Setting) engine.Engine { return prover{s, prove.New(s.Facts)} }

func (p prover) Serves(g *engine.Goal, level int) bool {
	return !g.Final() && g.Key.Kind != race.Unsupported && (level == 0 || level < 3 && (g.Undecided() || g.Witness != nil && g.Prospect > engine.Harmless))
}

func (p prover) Try(t *engine.Trial) {
	tracker := p.Tracker(p.Planner)
	for _, g := range t.Goals {
		reason := ""
		if t.Level == 0 {
			for _, member := range slices.Backward(g.Members()) {
				p.Meter.Add(tuning.Work, 200_000)
				if reason = p.Prove(t.Ctx, member); reason == "" {
					break
				}
			}
		} else if reason = p.Summarise(t.Ctx, g.Candidate, summary.Brief+summary.Depth(t.Level-1)*(summary.Thorough-summary.Brief)); reason == "" {
			p.Meter.Add(tuning.Work, 2_000_000*t.Level)
			tracked := tracker.Track(t.Ctx, g.Candidate, 20_000)
			reason, g.Lead = tracked.Reason, tracked.Lead
		}
		if reason != "" {
			g.Refute(reason, tuning.Provers)
		}
	}
}
