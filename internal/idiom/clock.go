package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

func (s *suspect) readsClock() bool {
	return s.a1.reads() && s.b1.operation() == ir.Add &&
		s.forAllPairs(func(_, intruder *flow.Context) bool { return s.a1.isAdvancedOnlyBy(intruder) })
}

// isClockSample covers "start = now(); ...; end = now();" and "if (tick - last > 100) last = tick;".
func (s *suspect) isClockSample() bool {
	if !s.readsClock() {
		return false
	}
	if s.a1 == s.a2 {
		return !s.a1.isIndex()
	}
	return s.a2.reads() && s.a1.isTimestamp() && s.a2.isTimestamp() && len(s.a1.neighbours((*access).timesInterval)) > 0
}

// isDelay covers "while (tick - start < 10) sleep();".
func (s *suspect) isDelay() bool {
	return s.readsClock() && len(s.b1.gates()) == 0 && s.a1.timesInterval()
}

// isTimestamp reports whether the value is only tested, or kept as it is.
func (a *access) isTimestamp() bool {
	return !a.site.Output && each(a.sinks(), func(sink depend.Sink) bool {
		return sink.Instr.Op == ir.Branch || sink.Instr.Op == ir.Store && sink.Operand == 1 &&
			all(a.graph.SliceOf(sink.Instr, sink.Instr.Args[1]), func(instr *ir.Instr) bool { return !instr.Op.IsPure() || len(instr.Args) == 1 })
	})
}

// timesInterval reports whether a test subtracts an earlier value of the variable from the one that is read.
func (a *access) timesInterval() bool {
	isEarlier := func(read *access) bool {
		return read.overlaps(a) || slices.ContainsFunc(read.writers(), func(w *access) bool { return slices.ContainsFunc(w.inputs(), a.overlaps) })
	}
	return a.reads() && slices.ContainsFunc(a.sinks(), func(sink depend.Sink) bool {
		return sink.Instr.Op == ir.Branch && slices.ContainsFunc(a.graph.Slice(sink.Instr), func(instr *ir.Instr) bool {
			behind := func(i int) []*access { return a.readsAmong(a.graph.SliceOf(instr, instr.Args[i])) }
			return instr.Op == ir.Sub && slices.Contains(behind(0), a) && slices.ContainsFunc(behind(1), isEarlier)
		})
	})
}

// isCountdown covers "timer = 200; ...; if (timer) ..." against "if (timer) timer--;".
func (s *suspect) isCountdown() bool {
	return s.a1.writes() && s.a2.isOnlyTested() && s.b1.operation() == ir.Sub && testsSame(s.b1.gates(), s.b1) &&
		all(s.a1.writers(), func(w *access) bool { return w == s.b1 || !w.isUpdate() && !w.sharesContextWith(s.b1) })
}
