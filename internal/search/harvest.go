package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/witness"
)

// sighting is a replayed execution that shows a candidate.
type sighting struct {
	execution        *witness.Execution
	shown            *flow.Candidate // of a bundle
	assumed, telling bool
}

func (c *suspect) sighting(execution *witness.Execution, seen *interp.Observation, inWindow bool) *sighting {
	s := &sighting{execution: execution, shown: c.Candidate, assumed: seen.Assumed || inWindow}
	if c.Bundle != nil {
		s.shown = c.Bundle.ByKey[seen.Key]
	}
	return s
}

func record(c *suspect, s *sighting) {
	switch {
	case !s.assumed:
		c.settle(result.Confirmed, "")
	case c.Verdict == "" || c.provisional:
		c.settle(result.Possible, "")
	default:
		return
	}
	c.Execution, c.Shown, c.telling = s.execution, s.shown, s.telling
	c.Harmful, c.provisional = nil, false
}

// harvest replays a run that was found for one candidate, and takes every open one that it shows.
func (p *probe) harvest(run *encode.Run, asked *suspect) {
	execution := run.Execution()
	replay, err := p.replay(execution, p.open, p.replayLimit())
	if err == nil && asked.seenIn(replay) == nil {
		err = errors.New("it does not show the defect")
	}
	if err != nil {
		p.failed[asked] = true
		if p.isHoping() {
			p.misses++
		} else if p.ctx.Err() == nil && !p.program.Sampled && !p.program.Window {
			// That is a fault: only a sample, or an assumed state, need not hang together.
			asked.fault = "an execution that the solver found does not replay: " + err.Error()
		}
		return
	}
	p.open = slices.DeleteFunc(p.open, func(c *suspect) bool {
		seen := c.seenIn(replay)
		if seen == nil {
			return false
		}
		s := c.sighting(execution, seen, p.program.Window)
		wanted := p.valued && !p.isIdiom(c)
		if s.telling = wanted && run.Meets(p.formula.Tells(c.Candidate)); s.telling || !wanted {
			p.found(c, s)
			p.done[c] = true
			delete(p.dull, c)
			return true
		}
		p.dull[c] = cmp.Or(p.dull[c], s)
		return false
	})
}

// replay looks for some candidates in an execution. In a long one it watches only their memory, and so can skip the rest.
func (q *inquiry) replay(execution *witness.Execution, members group, limit int64) (*interp.Run, error) {
	options := members.replayOptions()
	options.Limit = limit
	if q.Replayer.Skips(execution) {
		options.Spans = []ir.Span{}
		for _, c := range members {
			for _, span := range seqz.Spans(c.Candidate) {
				if !slices.Contains(options.Spans, span) {
					options.Spans = append(options.Spans, span)
				}
			}
		}
	}
	return q.Replayer.Replay(q.ctx, execution, options)
}

// replayOptions makes the interpreter look for a group's defects and few others.
func (g group) replayOptions() interp.Options {
	options := interp.Options{NoTrace: true}
	for _, c := range g {
		if c.Bundle != nil {
			return interp.Options{NoTrace: true, Kinds: []race.Kind{c.Key.Kind}, Objects: []ir.ObjectID{c.Key.Object, c.Key.Other}}
		}
		options.Keys = append(options.Keys, c.Key)
	}
	return options
}

func (c *suspect) seenIn(replay *interp.Run) *interp.Observation {
	if c.Bundle == nil {
		return replay.Find(c.Key)
	}
	for i, seen := range replay.Observations {
		if seen.Key.Sites[0] == c.Key.Sites[0] && c.Bundle.ByKey[seen.Key] != nil {
			return &replay.Observations[i]
		}
	}
	return nil
}
