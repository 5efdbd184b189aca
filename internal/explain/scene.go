package explain

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// scene is a replayed execution in which a candidate happens. Events go by their indices.
type scene struct {
	*Explainer
	ctx       context.Context
	candidate *flow.Candidate
	execution *witness.Execution
	focus     focus
	run       *interp.Run
	relevant  relevance
	seen      *interp.Observation
	marked    []int // the events that are the finding's accesses, in order
	cited     []int // further events that the harm speaks of, which the trace must show
}

// replay keeps few events of a long execution, and again with more until none that matters is missing.
func (e *Explainer) replay(ctx context.Context, c *flow.Candidate, execution *witness.Execution, limit int64) (*scene, error) {
	f := e.focusOn(c, execution)
	for tries := 1; ; tries++ {
		s, err := e.stage(ctx, c, execution, f, limit)
		if err != nil && !f.isEmpty() {
			f = focus{}
			continue
		} else if err != nil {
			return nil, err
		}
		var missing focus
		if s.relevant, missing = s.slice(); missing.isEmpty() {
			return s, nil
		}
		if f = f.with(missing); tries == mostTries || len(f.spans)+len(f.instrs) > widestFocus {
			f = focus{}
		}
	}
}

func (e *Explainer) stage(ctx context.Context, c *flow.Candidate, execution *witness.Execution, f focus, limit int64) (*scene, error) {
	options := interp.Options{Keys: []race.Key{c.Key}, Limit: limit}
	if c.Key.Kind == race.Deadlock {
		options = interp.Options{Kinds: []race.Kind{race.Deadlock}}
	}
	run, err := e.replayer.Replay(ctx, execution, f.restrict(options))
	if run == nil || limit > 0 && err != nil || run.Find(c.Key) == nil {
		return nil, cmp.Or(err, errors.New("it does not show this defect"))
	}
	s := &scene{Explainer: e, ctx: ctx, candidate: c, execution: execution, focus: f, run: run, seen: run.Find(c.Key)}
	// Only a deadlock has other observations: the other waits in it.
	for _, seen := range run.Observations {
		s.marked = append(s.marked, seen.Events...)
	}
	if c.Key.Kind == race.InvalidAccess {
		s.marked = append(s.raceBehind(s.first()), s.marked...)
	}
	return s, nil
}

func (s *scene) kind() race.Kind           { return s.candidate.Key.Kind }
func (s *scene) first() int                { return s.marked[0] }
func (s *scene) last() int                 { return s.marked[len(s.marked)-1] }
func (s *scene) event(i int) *interp.Event { return &s.run.Events[i] }
func (s *scene) site(i int) *ir.Site       { return &s.program.Sites[s.event(i).Instr.Site] }

func isAccess(e *interp.Event) bool { return e.Kind == interp.Executed && e.Instr.Op.IsAccess() }
func isWrite(e *interp.Event) bool  { return isAccess(e) && e.Instr.Op != ir.Load }

func spanOf(e *interp.Event) ir.Span {
	return ir.Span{Object: e.Instance.Object, From: e.Offset, To: e.Offset + int64(e.Size)}
}

// wholeSpan returns the bytes of the access of which an event is a piece.
func wholeSpan(e *interp.Event) ir.Span {
	span := spanOf(e)
	span.From, span.To = span.From-int64(e.Instr.Before), span.To+int64(e.Instr.After)
	return span
}

// pieces returns the events of the access of which event i is a piece, as far as they have run.
func (s *scene) pieces(i int) []int {
	found := []int{i}
	if !isAccess(s.event(i)) {
		return found
	}
	for _, step := range []int{-1, 1} {
		for at, piece := i+step, s.event(i); at >= 0 && at < len(s.run.Events); at += step {
			if step < 0 && piece.Instr.Before == 0 || step > 0 && piece.Instr.After == 0 {
				break
			}
			if next := s.event(at); next.Activation == piece.Activation && isAccess(next) {
				found, piece = append(found, at), next
			}
		}
	}
	slices.Sort(found)
	return found
}

// datum is the content of up to eight bytes.
type datum struct {
	witness.Value
	size int
}

// joined puts together what some consecutive pieces read or wrote.
func (s *scene) joined(pieces []int) datum {
	var d datum
	for _, i := range pieces {
		e := s.event(i)
		if s.program.BigEndian {
			d.Bits = d.Bits<<(8*e.Size) | e.After.Bits
		} else {
			d.Bits |= e.After.Bits << (8 * d.size)
		}
		d.size += e.Size
	}
	d.Origin = s.event(pieces[0]).After.Origin
	return d
}
