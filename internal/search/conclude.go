package search

import (
	"context"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/bmc"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// conclude turns the evidence about a goal into its verdict.
func (s *scheduler) conclude(ctx context.Context, g *goal) Outcome {
	o := Outcome{Candidate: g.Candidate, Cause: g.cause, Verdict: result.Unknown}
	site := s.Facts.Program.Sites[g.Key.Sites[0]]
	switch {
	case g.Key.Kind == race.Unsupported && g.Proof == nil && g.FromReset != engine.Covered:
		o.Reason = site.Text + " is not modelled, so what follows it is not checked from reset"
	case g.Witness != nil:
		o.Candidate, o.Verdict, o.By, o.Execution, o.Serial = g.Witness.Shown, result.Confirmed, g.Witness.By, g.Witness.Execution, g.Serial
		if g.Witness.Assumed {
			o.Verdict = result.Possible
		}
		if g.Harmful != nil && g.Harmful.Shown.Key == g.Witness.Shown.Key {
			o.Harmful = g.Harmful.Execution
		}
	case g.Incomplete != "":
		o.Reason = g.Incomplete
	case g.Proof != nil:
		o.Verdict, o.Reason, o.By = result.Refuted, g.Proof.Reason, g.Proof.By
	case g.Fault != "":
		o.Reason = "internal error in " + g.Fault
	case g.Key.Kind == race.DataRace && s.hasRelaxedAtomics():
		o.Reason = "it does not happen under sequential consistency, but the program has relaxed atomics, which are not modelled"
	case g.InWindows == engine.Covered && g.FromReset != engine.Covered:
		o.Verdict, o.By = result.Bounded, g.coveredBy
		o.Reason = fmt.Sprintf("from any state that the program allows, no execution within %d more arrivals and %d turns of a loop",
			min(bmc.WindowArrivals, s.Bounds.Arrivals), s.Bounds.Unwind)
	case ctx.Err() != nil && (g.Undecided() || g.NeedsWindow() || g.ReadsBack):
		o.Reason = fmt.Sprintf("not decided: %v", context.Cause(ctx))
	case !g.Undecided():
		o.Verdict, o.Reason, o.By = result.Bounded, s.withinBounds(), g.coveredBy
	case g.Obstacle != "" && g.FromReset == engine.Blocked:
		o.Reason = g.Obstacle
	default:
		o.Reason = fmt.Sprintf("the paths to and from %s:%d need more work than there was; try verify with all its places, or a larger --timeout", site.Pos.File, site.Pos.Line)
	}
	return o
}

// concludeCauses returns, for each cause, the most harmful member that is shown, and one that is undecided if it could be worse.
// A cause with neither gets the member of which least is proved, unless all could only be notes.
func (s *scheduler) concludeCauses(ctx context.Context) (outcomes []Outcome) {
	for _, c := range s.causes {
		var shown, undecided, other *Outcome
		var open []*goal
		if c.best != nil {
			if o := s.conclude(ctx, c.best); o.Verdict.Happens() {
				shown = &o
			}
		}
		for _, g := range c.goals {
			o := s.conclude(ctx, g)
			switch {
			case g.Prospect == engine.Harmless && g.Proof == nil:
			case o.Verdict == result.Unknown:
				if undecided == nil && (shown == nil || g.Prospect == engine.Harmful && c.best.Grade() < engine.Harmful) {
					undecided = &o
				}
			case other == nil || other.Verdict == result.Refuted || o.Verdict.Happens() && !other.Verdict.Happens():
				other = &o
			}
			if o.Verdict != result.Refuted && g.Prospect > engine.Harmless {
				open = append(open, g)
			}
		}
		for _, o := range []*Outcome{shown, undecided} {
			if o != nil {
				c.speakFor(o, open)
				outcomes, other = append(outcomes, *o), nil
			}
		}
		if other != nil {
			outcomes = append(outcomes, *other)
		}
	}
	return outcomes
}

func (c *cause) speakFor(o *Outcome, open []*goal) {
	for _, g := range open {
		o.Open = append(o.Open, g.Candidate)
		if g.Undecided() || g.Grade() > engine.Harmless {
			o.Alike = append(o.Alike, g.Candidate)
		}
	}
}

func (s *scheduler) withinBounds() string {
	b := s.Bounds
	text := fmt.Sprintf("no execution within %d arrivals, nesting %d and %d turns of a loop", b.Arrivals, b.Nesting, b.Unwind)
	if s.Facts.Program.Scheduler.Policy != ir.NoTasks {
		text += fmt.Sprintf(", with %d task switches", b.Switches)
	}
	return text
}

func (s *scheduler) hasRelaxedAtomics() bool {
	return slices.ContainsFunc(s.Facts.Program.Sites, func(site ir.Site) bool { return site.Relaxed })
}
