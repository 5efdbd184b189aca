package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// harm says what goes wrong in the execution, or returns "" if it cannot show anything.
func (s *scene) harm(f *result.Finding) string {
	first, context := s.event(s.first()), f.Accesses[0].Context
	switch kind := s.kind(); {
	case kind == race.AccessOrder:
		return cmp.Or(s.lostUpdate(), s.lostCount())
	case kind == race.Torn && isWrite(first):
		return s.tornWrite()
	case kind == race.Torn:
		return s.tornRead()
	case kind == race.Assertion:
		return "the program's own check does not hold"
	case kind == race.Deadlock:
		return "none of these waits ever ends"
	case kind == race.Order && first.Instr.Op == ir.Free:
		return f.Accesses[1].Context + " uses memory that has been freed"
	case kind == race.Lock && first.Instr.Op == ir.Lock:
		return context + " waits for itself for ever"
	case kind == race.Lock && first.Instr.Op == ir.Unlock:
		return context + " releases a mutex that it does not hold"
	default:
		return ""
	}
}

// lostCount shows an update that falls between taking a variable's value and clearing it.
func (s *scene) lostCount() string {
	read, update, reset := s.pieces(s.first()), s.pieces(s.marked[1]), s.pieces(s.last())
	whole := wholeSpan(s.event(s.first()))
	if whole.Object == ir.Device || whole.To-whole.From > 8 || !s.idioms.TakesAndClears(s.candidate) ||
		read[len(read)-1] > update[0] || update[len(update)-1] > reset[0] || wholeSpan(s.event(update[0])) != whole {
		return ""
	}
	taken, updated := s.joined(read), s.joined(update)
	if taken.size != updated.size || taken.Bits == updated.Bits || updated.Bits == 0 {
		return ""
	}
	victim := s.event(s.first()).Context.Name
	return fmt.Sprintf("%s takes %s from %s, and clears the %s that %s has just made of it; in either serial order that update is kept",
		victim, s.format(taken, s.first()), s.nameAt(s.first()), s.format(updated, s.first()), s.event(update[0]).Context.Name)
}

// tornRead shows a value that is used although the variable held it at no point of the access.
func (s *scene) tornRead() string {
	i, pieces := s.first(), s.pieces(s.first())
	whole, got := wholeSpan(s.event(i)), s.joined(pieces)
	if got.size > 8 || whole.Object == ir.Device || !s.isUsed(pieces) {
		return ""
	}
	old, known := s.contentAt(i, s.event(i).Instance, whole)
	now := old
	for at := i; at < s.last(); at++ {
		if e := s.event(at); isWrite(e) && e.Instance == s.event(i).Instance {
			if now = s.overwritten(now, whole, at); e.Instr.After == 0 && now.Bits == got.Bits {
				return ""
			}
		}
	}
	if !known || got.Bits == old.Bits || got.Bits == now.Bits {
		return ""
	}
	return s.mixture(i, got, old, now)
}

// tornWrite shows what the intruder reads, or what is left, in the middle of a write.
func (s *scene) tornWrite() string {
	i, b := s.first(), s.marked[1]
	whole, intruding := wholeSpan(s.event(i)), s.pieces(b)
	written, theirs := s.joined(s.pieces(i)), s.joined(intruding)
	if written.size > 8 || whole != wholeSpan(s.event(b)) || theirs.size != written.size {
		return ""
	}
	if !isWrite(s.event(b)) {
		old, known := s.contentAt(i, s.event(i).Instance, whole)
		if !known || !s.isUsed(intruding) || theirs.Bits == old.Bits || theirs.Bits == written.Bits {
			return ""
		}
		return s.mixture(b, theirs, old, written)
	}
	left := written
	for at := i; at <= s.last(); at++ {
		if e := s.event(at); isWrite(e) && e.Instance == s.event(i).Instance {
			left = s.overwritten(left, whole, at)
		}
	}
	if left.Bits == written.Bits || left.Bits == theirs.Bits {
		return ""
	}
	return fmt.Sprintf("%s ends at %s, a mixture of the %s and the %s that were written",
		s.nameAt(i), s.format(left, i), s.format(written, i), s.format(theirs, i))
}

func (s *scene) mixture(read int, got, old, now datum) string {
	return fmt.Sprintf("%s reads %s as %s, which is neither the old value %s nor the new value %s",
		s.event(read).Context.Name, s.nameAt(read), s.format(got, read), s.format(old, read), s.format(now, read))
}

// overwritten returns the content of a span after the write at event i.
func (s *scene) overwritten(d datum, span ir.Span, i int) datum {
	e := s.event(i)
	for offset := max(span.From, e.Offset); offset < min(span.To, e.Offset+int64(e.Size)); offset++ {
		shift := s.shift(offset, span)
		d.Bits = d.Bits&^(0xff<<shift) | e.After.Bits>>s.shift(offset, spanOf(e))&0xff<<shift
	}
	return d
}

func (s *scene) isUsed(pieces []int) bool {
	return slices.ContainsFunc(pieces, func(i int) bool { return s.site(i).Output || len(s.graph.Sinks(s.event(i).Instr)) > 0 })
}
