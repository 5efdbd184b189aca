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

// concludeCauses gathers the parts of each cause.
func (s *scheduler) concludeCauses(ctx context.Context) (outcomes []Outcome) {
	type key struct {
		name  string
		class int
	}
	var keys []key
	parts := map[key][]*cause{}
	for _, c := range s.causes {
		k := key{c.goals[0].cause, c.class}
		if parts[k] = append(parts[k], c); len(parts[k]) == 1 {
			keys = append(keys, k)
		}
	}
	for _, k := range keys {
		for _, o := range s.concludeCause(ctx, parts[k]) {
			o.Class = k.class
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

// concludeCause returns the most harmful member that is shown of each part, and one that is undecided if it could be worse
// than those. A cause with neither gets the member of which least is proved, unless all could only be notes.
func (s *scheduler) concludeCause(ctx context.Context, parts []*cause) (outcomes []Outcome) {
	var undecided, other *Outcome
	var unspoken []*goal
	worst, feared := race.Harmless, race.Harmless
	for _, c := range parts {
		var open []*goal
		for _, g := range c.goals {
			hopeful := g.Prospect >= race.Visible || g.Grade() > race.Harmless
			if !hopeful && g.Proof == nil && g.Witness == nil {
				continue
			}
			o := s.conclude(ctx, g)
			switch {
			case o.Verdict == result.Unknown && hopeful:
				if g.Prospect > feared {
					undecided, feared = &o, g.Prospect
				}
			case o.Verdict == result.Unknown:
			case other == nil || other.Verdict == result.Refuted || o.Verdict.Happens() && !other.Verdict.Happens():
				other = &o
			}
			if hopeful && o.Verdict != result.Refuted {
				open = append(open, g)
			}
		}
		if c.best == nil {
			unspoken = append(unspoken, open...)
		} else if o := s.conclude(ctx, c.best); o.Verdict.Happens() {
			o.speakFor(open, c.best.Prospect)
			outcomes, worst = append(outcomes, o), max(worst, c.best.Grade(), race.Visible)
		}
	}
	switch {
	case feared > worst:
		undecided.speakFor(unspoken, feared)
		return append(outcomes, *undecided)
	case len(outcomes) > 0:
		outcomes[0].speakFor(unspoken, worst)
	case other != nil:
		outcomes = append(outcomes, *other)
	}
	return outcomes
}

// speakFor adds some open goals to an outcome. Those that are undecided look alike from a certain prospect on.
func (o *Outcome) speakFor(open []*goal, prospect race.Grade) {
	for _, g := range open {
		o.Open = append(o.Open, g.Candidate)
		if g.Undecided() || g.Grade() > race.Harmless {
			o.Live = append(o.Live, g.Candidate)
		}
		if g.Undecided() && g.Prospect >= prospect || g.Grade() > race.Harmless {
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
