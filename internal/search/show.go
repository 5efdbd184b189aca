package search

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/witness"
)

const workOfSettingUp = 2_000 // instructions

// show has the interpreter replay an execution that an engine proposes, and offers it to each goal that it shows.
func (s *scheduler) show(t *engine.Trial, by tuning.Switch, execution *witness.Execution, goals engine.Goals) (shown engine.Goals, err error) {
	if !s.AnyArrivals && len(execution.Start) == 0 && execution.Arrivals() > s.Bounds.Arrivals {
		return nil, nil // a window from a snapshot has gone past the user's bound
	}
	replay, err := s.options.Replayer.Replay(t.Ctx, execution, s.replayOptions(t, execution, goals))
	if replay != nil {
		s.Meter.Add(tuning.Replayed, workOfSettingUp+int(replay.Work))
	}
	if err != nil {
		return nil, err
	}
	for _, g := range goals {
		i := slices.IndexFunc(replay.Observations, func(seen interp.Observation) bool { return g.Member(seen.Key) != nil })
		if i < 0 {
			continue
		}
		seen := &replay.Observations[i]
		w := &engine.Witness{Execution: execution, Shown: g.Member(seen.Key), Assumed: seen.Assumed || len(execution.Start) > 0, By: by, Grade: g.Prospect}
		if s.options.Judge != nil && g.Prospect > race.Harmless {
			var replayed int64
			w.Grade, replayed = s.options.Judge.Judge(t.Ctx, w.Shown, execution)
			s.Meter.Add(tuning.Replayed, int(replayed))
		}
		g.Offer(w)
		shown = append(shown, g)
	}
	return shown, nil
}

// replayOptions makes the interpreter look for the goals' defects and few others. In a long execution it watches only their memory.
func (s *scheduler) replayOptions(t *engine.Trial, execution *witness.Execution, goals engine.Goals) interp.Options {
	// A formula may take for granted that a loop ends.
	options := interp.Options{NoTrace: true, Limit: int64(t.Work + s.params.ReplayPerInstr*len(s.Facts.Program.Instrs))}
	for _, g := range goals {
		options.Keys, options.Kinds = append(options.Keys, g.Key), append(options.Kinds, g.Key.Kind)
		options.Objects = append(options.Objects, g.Key.Object, g.Key.Other)
		options.Spans = append(options.Spans, seqz.Spans(g.Candidate)...)
	}
	if slices.ContainsFunc(goals, func(g *engine.Goal) bool { return g.Bundle != nil }) {
		options.Keys = nil
	} else {
		options.Kinds, options.Objects = nil, nil
	}
	slices.SortFunc(options.Spans, ir.Span.Compare)
	if options.Spans = append([]ir.Span{}, slices.Compact(options.Spans)...); !s.options.Replayer.Skips(execution) {
		options.Spans = nil
	}
	return options
}
