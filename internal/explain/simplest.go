package explain

import (
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const mostSimplified = 4 // assumed values of one execution

// simplest returns an execution with the same harm from smaller assumed values, which the program gets to
// sooner: a counter tears at 0x00FF as it does at the 0x7FFF that the solver happens to pick.
func (e *Explainer) simplest(ctx context.Context, c *flow.Candidate, j judgement, execution *witness.Execution) (judgement, *witness.Execution) {
	tried := 0
	if j.Length == 0 {
		return j, execution
	}
	for i, cell := range execution.Memory {
		if cell.Value.Origin.Object != 0 || cell.Value.Bits <= 0xff || tried == mostSimplified {
			continue
		}
		tried++
		for _, bits := range smaller(cell.Value.Bits) {
			if !e.mayHold(cell, bits) {
				continue
			}
			altered := *execution
			altered.Memory = slices.Clone(altered.Memory)
			altered.Memory[i].Value.Bits = bits
			if !e.stillShows(ctx, c, &altered, j.Length) {
				continue
			}
			if other := e.judged(ctx, c, &altered); other.Effect == j.Effect && other.grade == j.grade {
				j, execution = other, &altered
				break
			}
		}
	}
	return j, execution
}

// smaller returns 0, 1 and the low bytes of a value, in rising order.
func smaller(bits uint64) []uint64 {
	values := []uint64{0, 1}
	for width := 8; bits&ir.Mask(width) != bits; width += 8 {
		values = append(values, bits&ir.Mask(width))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// stillShows replays within a limit, since with other values a turn may never get to its end.
func (e *Explainer) stillShows(ctx context.Context, c *flow.Candidate, altered *witness.Execution, limit int64) bool {
	run, err := e.replayer.Replay(ctx, altered, interp.Options{NoTrace: true, Keys: []race.Key{c.Key}, Limit: limit})
	return err == nil && run.Find(c.Key) != nil && len(run.Assumptions) == 0
}

// Shows reports whether an altered execution shows a candidate within about as many instructions as the original takes.
func (e *Explainer) Shows(ctx context.Context, c *flow.Candidate, altered, original *witness.Execution) bool {
	const detour = 1 << 12
	options := interp.Options{NoTrace: true, Keys: []race.Key{c.Key}}
	run, _ := e.replayer.Replay(ctx, original, options)
	if run == nil {
		return false
	}
	options.Limit = run.Instructions + detour
	run, err := e.replayer.Replay(ctx, altered, options)
	return err == nil && run.Find(c.Key) != nil
}

// mayHold reports whether the static analysis allows a value in a cell.
func (e *Explainer) mayHold(cell witness.Cell, bits uint64) bool {
	if e.program.Objects[cell.Instance.Object].Storage != ir.Static {
		return false
	}
	span, content := e.facts.Content(cell.Instance.Object, cell.Offset)
	return span.From == cell.Offset && span.To-span.From == int64(cell.Size) && content.Set.Plain.Has(bits)
}
