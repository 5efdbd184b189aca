package idiom

import (
	"regexp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

func (s *suspect) readsClock() bool {
	return s.a1.reads() && s.b1.operation() == ir.Add &&
		s.forAllPairs(func(_, intruder *flow.Context) bool { return s.a1.isAdvancedOnlyBy(intruder) })
}

// isClockSample covers "start = now(); ...; took = now() - start;" and "if (now() - last > 100) last = now();".
func (s *suspect) isClockSample() bool {
	if s.First == nil || s.Key.Kind != race.AccessOrder || s.a2.writes() || !s.readsClock() {
		return false
	}
	return all(s.sinksAt(s.a2, s.Last), func(sink depend.Sink) bool {
		if sink.Instr.Op == ir.Branch {
			return true
		}
		return !sink.IsAddress() && !sink.IsDivisor() && all(s.graph.SliceOf(sink.Instr, sink.Instr.Args[sink.Operand]), s.keepsTime)
	})
}

// keepsTime reports whether an instruction leaves a later sample of a clock a point in time, or makes an interval of it.
// The rest of a division is a part of the time, and subtracting the sample, untested, may give less than nothing.
func (s *suspect) keepsTime(instr *ir.Instr) bool {
	takesSample := func(operand int) bool { return slices.Contains(s.graph.SliceOf(instr, instr.Args[operand]), s.Last) }
	switch instr.Op {
	case ir.Sub:
		return !takesSample(1) || slices.Contains(s.graph.Slice(s.graph.LocalGuards(instr)...), s.Last)
	case ir.URem, ir.SRem, ir.And, ir.LShr, ir.AShr, ir.UDiv, ir.SDiv:
		return !takesSample(0) || !s.splitsFirst() || slices.ContainsFunc(s.graph.SliceOf(instr, instr.Args[0]), func(before *ir.Instr) bool { return before.Op == ir.Sub }) ||
			s.a2.instrs[0].After > 0 && instr.Op == ir.LShr
	default:
		return true
	}
}

// splitsFirst reports whether the earlier sample is divided or masked too.
func (s *suspect) splitsFirst() bool {
	return slices.ContainsFunc(s.graph.Influence(s.First), func(instr *ir.Instr) bool {
		return (instr.Op >= ir.UDiv && instr.Op <= ir.And || instr.Op == ir.LShr || instr.Op == ir.AShr) && slices.Contains(s.graph.SliceOf(instr, instr.Args[0]), s.First)
	})
}

// periodic matches the names that vendors give to the vectors of timers.
var periodic = regexp.MustCompile(`(?i)tick|tim|tmr|rtc|pit|wdt|^tc+\d`)

// isDelay covers "while (tick - start < 10) sleep();". A count of events has the same shape, but no further
// event need come: there the victim asks for them after it has taken the count, and they come from no timer.
func (s *suspect) isDelay() bool {
	if !s.readsClock() || len(s.b1.gates()) > 0 {
		return false
	}
	starts := s.a1.intervalStarts()
	asks := func(start *access) bool {
		return start.meets(s.a1, func(first, last *ir.Instr) bool {
			instrs, _ := s.between(first, last)
			return slices.ContainsFunc(instrs, func(instr *ir.Instr) bool { return instr.ID < last.ID && instr.Op != ir.Load && s.acts(instr) })
		})
	}
	return len(starts) > 0 && (!slices.ContainsFunc(starts, asks) || s.isPeriodic())
}

func (s *suspect) isPeriodic() bool {
	return s.forAllPairs(func(_, intruder *flow.Context) bool {
		return intruder.Handler != nil && periodic.MatchString(intruder.Func.Name)
	})
}

// intervalStarts returns the reads of an earlier value of the variable that a test subtracts from this one.
func (a *access) intervalStarts() (starts []*access) {
	isEarlier := func(read *access) bool {
		return read.overlaps(a) || slices.ContainsFunc(read.writers(), func(w *access) bool { return slices.ContainsFunc(w.inputs(), a.overlaps) })
	}
	for _, sink := range a.sinks() {
		for _, instr := range a.graph.Slice(sink.Instr) {
			behind := func(i int) []*access { return a.readsAmong(a.graph.SliceOf(instr, instr.Args[i])) }
			if sink.Instr.Op == ir.Branch && instr.Op == ir.Sub && slices.Contains(behind(0), a) {
				starts = append(starts, slices.DeleteFunc(behind(1), func(read *access) bool { return !isEarlier(read) })...)
			}
		}
	}
	return starts
}
