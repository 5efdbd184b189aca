package bmc

import (
	"context"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/seqz"
)

// hopefulLibrary returns nil unless the program has so many loops of unknown length that each slice would
// be mostly the conditions under which the earlier ones end within the bound.
func (s *Checker) hopefulLibrary(ctx context.Context) *seqz.Library {
	if s.off(tuning.Slicing) || s.off(tuning.LoopExits) || s.hasTasks() || s.library.Code(s.Facts.Contexts[0]).Exhausted {
		return nil
	}
	cuts := 0
	for _, c := range s.Facts.Contexts {
		for _, cut := range s.library.Code(c).Cuts {
			if cut.Kind == unroll.Cut {
				cuts++
			}
		}
	}
	if cuts < s.params.CutsToHope {
		return nil
	}
	limits := s.limits()
	limits.Hopeful = true
	return seqz.NewLibrary(ctx, s.Facts, s.Unroller, limits)
}

// searchHopefully takes for granted that loops end, and leaves it to the replay to run them. It can only confirm.
func (q *trial) searchHopefully() {
	if q.Level > 0 || q.hopeful() == nil {
		return
	}
	if p := q.newProbe(q.hopeful(), q.Goals, seqz.Options{Bounds: q.Bounds, Values: true, Sample: true}, encode.Options{}); p != nil {
		defer p.close()
		p.deepen(shallowRounds, fromTheStart)
	}
}
