package explain

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const mostSimplified = 4 // assumed values of one execution

// simplest returns a scene with the same harm from smaller assumed values, which the program gets to
// sooner: a counter tears at 0x00FF as it does at the 0x7FFF that the solver happens to pick.
func (s *scene) simplest() *scene {
	tried := 0
	for i, cell := range s.execution.Memory {
		if cell.Value.Origin.Object != 0 || cell.Value.Bits <= 0xff || tried == mostSimplified {
			continue
		}
		tried++
		for _, bits := range smaller(cell.Value.Bits) {
			if !s.mayHold(cell, bits) {
				continue
			}
			altered := *s.execution
			altered.Memory = slices.Clone(altered.Memory)
			altered.Memory[i].Value.Bits = bits
			if !s.stillShows(&altered) {
				continue
			}
			other, err := s.replay(s.ctx, s.candidate, &altered)
			if err == nil && other.seen.Assumed == s.seen.Assumed && other.harm(&result.Finding{Accesses: other.accesses()}) != "" {
				s = other
				break
			}
		}
	}
	return s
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
func (s *scene) stillShows(altered *witness.Execution) bool {
	key := s.candidate.Key
	run, err := s.replayer.Replay(s.ctx, altered, interp.Options{NoTrace: true, Keys: []race.Key{key}, Limit: s.run.Instructions + detour})
	return err == nil && run.Find(key) != nil
}

// mayHold reports whether the static analysis allows a value in a cell.
func (s *scene) mayHold(cell witness.Cell, bits uint64) bool {
	if s.program.Objects[cell.Instance.Object].Storage != ir.Static {
		return false
	}
	span, content := s.facts.Content(cell.Instance.Object, cell.Offset)
	return span.From == cell.Offset && span.To-span.From == int64(cell.Size) && content.Set.Plain.Has(bits)
}
