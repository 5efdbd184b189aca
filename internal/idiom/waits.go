package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Hazard is a way in which a loop can miss the write that it waits for. A replay of the candidate does not show it:
// it takes a compiler, for ever, or an earlier arrival.
type Hazard uint8

// The hazards.
const (
	Safe    Hazard = iota
	Hoisted        // the variable is not volatile, and nothing in the loop makes the compiler read it again
	Skipped        // the loop ends at one value of a counter that runs freely
	Erased         // start-up overwrites what the handler has reported, and the handler does not come again
)

// Hazard tells how the loop of which a candidate is two turns can miss the intruder's write.
func (r *Recogniser) Hazard(c *flow.Candidate) (hazard Hazard) {
	r.ask(c, func(s *suspect) bool {
		if s.Key.Kind != race.AccessOrder || s.a2.writes() || s.a2.isOfDevice() {
			return false
		} else if s.a1.writes() {
			if s.initialisesLate() {
				hazard = Erased
			}
			return true
		}
		for _, sink := range s.a2.sinks() {
			switch test := sink.Instr; {
			case test.Op != ir.Branch || !s.isRepeatedFor(test):
			case s.isHoistedFrom(test):
				hazard = Hoisted
			case hazard == Safe && s.isSkippedBy(test):
				hazard = Skipped
			}
		}
		return true
	})
	return hazard
}

// initialisesLate covers "enable(); status = OK;" against a handler that stores another constant and masks itself for good.
func (s *suspect) initialisesLate() bool {
	own, theirs := s.a1.change(), s.b1.change()
	return own.op == ir.Store && theirs.op == ir.Store && own != theirs && s.a1.isStartUp() && !s.a1.isProtected &&
		s.forAllPairs(func(_, intruder *flow.Context) bool {
			return s.b1.masksItself(intruder, func(off *access) bool {
				return all(off.writers(), func(w *access) bool { return w.site.Action == ir.Masks || w == off || w.isStartUp() })
			})
		})
}

// isRepeatedFor reports whether both reads lie in the loop of a test that waits: it ends that, or that is a main loop.
func (s *suspect) isRepeatedFor(test *ir.Instr) bool {
	loop := test.Block.Loop
	return loop != nil && (loop.Endless || !all(test.Block.Succs, loop.Contains)) && slices.ContainsFunc(s.Scopes, func(scope flow.Scope) bool {
		return scope.Instance.Func == test.Block.Func && loop.Contains(scope.First.Block) && loop.Contains(scope.Last.Block) &&
			scope.First.ID >= scope.Last.ID && slices.Contains(s.graph.Slice(test), scope.Last)
	}) && !s.movesOn(test)
}

// movesOn reports whether a test depends on what its loop has done so far.
func (r *Recogniser) movesOn(test *ir.Instr) bool {
	f, loop := test.Block.Func, test.Block.Loop
	return slices.ContainsFunc(r.graph.Slice(test), func(instr *ir.Instr) bool {
		if read := r.accessAt(instr); read != nil && !read.isOfDevice() && !loop.Endless && r.isWithin(instr, f, loop) {
			return slices.ContainsFunc(read.writers(), func(w *access) bool { return r.isWithin(w.instrs[0], f, loop) })
		}
		return instr.Block.Func == f && loop.Contains(instr.Block) && r.isCarried(instr)
	})
}

func (s *suspect) isHoistedFrom(test *ir.Instr) bool {
	return s.program.Sites[test.Site].Spins && !s.a2.site.Volatile && !s.a2.site.Atomic && s.program.Scheduler.Policy != ir.FreeThreads
}

// isSkippedBy covers "while (ticks != until) {}". A handler that looks at a variable before it counts may know when to stop.
func (s *suspect) isSkippedBy(test *ir.Instr) bool {
	loop := test.Block.Loop
	if op := s.b1.operation(); op != ir.Add && op != ir.Sub || loop.Endless || s.a1 != s.a2 || !s.isReadOnce() || len(exits(test.Block.Func, loop)) > 1 {
		return false
	}
	definitions, _ := s.graph.Definitions(test, test.Args[0].Reg)
	if len(definitions) != 1 || definitions[0].Op != ir.Eq && definitions[0].Op != ir.Ne || endsIfUnequal(definitions[0]) {
		return false
	}
	return s.isClock(s.a2) && !slices.ContainsFunc(s.graph.Slice(test), func(instr *ir.Instr) bool { return instr.Op == ir.And || instr.Op == ir.URem }) &&
		s.forAllPairs(func(victim, intruder *flow.Context) bool {
			return intruder.Handler != nil && !s.b1.switchesItselfOff(intruder, victim) && all(s.graph.Guards(s.b1.instrs[0]), func(guard *ir.Instr) bool {
				return all(s.readsTestedBy(guard), (*access).isOfDevice)
			})
		})
}

// isReadOnce reports whether each turn of the loop samples the variable once, unlike a loop that reads until two samples agree.
func (s *suspect) isReadOnce() bool {
	return slices.ContainsFunc(s.Scopes, func(scope flow.Scope) bool { return scope.First == scope.Last })
}

// isClock reports whether one handler alone changes the variable, after start-up, and only counts with it.
func (r *Recogniser) isClock(a *access) bool {
	counts := func(w *access) bool { return w.operation() == ir.Add || w.operation() == ir.Sub }
	i := slices.IndexFunc(a.writers(), counts)
	return i >= 0 && all(a.writers(), func(w *access) bool {
		return w.isConstant() && w.isStartUp() || counts(w) && w.contexts == a.writers()[i].contexts && w.contexts.Len() == 1
	})
}

// Wait is a loop whose end depends on a variable that nothing can write meanwhile.
type Wait struct {
	Test           *ir.Instr
	Read, Write    ir.SiteID
	Span           ir.Span
	Waiter, Writer *flow.Context
	// TimesOut is set if the test is a time-out, and the loop can still end by other means.
	TimesOut bool
}

// EndlessWaits lists the waits for a handler that is masked, or is not urgent enough to preempt the waiter.
func (r *Recogniser) EndlessWaits() (waits []Wait) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.program.Functions {
		for _, b := range f.Blocks {
			if !b.IsHeader() || b.Loop.Endless || len(r.facts.Instances(f)) == 0 {
				continue
			}
			tests := exits(f, b.Loop)
			if !r.isPolling(f, b.Loop) || slices.ContainsFunc(tests, func(test *ir.Instr) bool { return test.Block.Loop != b.Loop || r.movesOn(test) }) {
				continue
			}
			for _, in := range r.facts.Instances(f) {
				if w, found := r.endlessWait(in, tests); found && !slices.Contains(waits, w) {
					waits = append(waits, w)
				}
			}
		}
	}
	return waits
}

func (r *Recogniser) endlessWait(in *flow.Instance, tests []*ir.Instr) (wait Wait, found bool) {
	f, loop := in.Func, tests[0].Block.Loop
	others, repeats := r.facts.During(in, loop)
	if !repeats {
		return wait, false
	}
	var clock, open bool
	for _, test := range tests {
		sources := slices.DeleteFunc(r.graph.Slice(test), func(instr *ir.Instr) bool {
			return instr.Op.IsPure() || instr.Op.IsTerminator() || r.program.Callee(instr) != nil || !r.isWithin(instr, f, loop)
		})
		if !all(sources, func(instr *ir.Instr) bool { return r.isFrozen(instr, in, loop, others) }) {
			open = true
			continue
		}
		reads := r.readsAmong(sources)
		for _, read := range reads {
			if slices.ContainsFunc(reads, func(again *access) bool { return again != read && again.overlaps(read) }) {
				return wait, false // it reads until two samples agree
			}
			for _, w := range read.writers() {
				for id := range w.contexts.All() {
					if writer := r.facts.Contexts[id]; writer.Handler != nil && writer != in.Context && (!found || !clock && r.isClock(read)) && decidesAlone(read, test) {
						wait, found, clock = Wait{Test: test, Read: read.id, Write: w.id, Span: read.spans[0], Waiter: in.Context, Writer: writer}, true, r.isClock(read)
					}
				}
			}
		}
	}
	wait.TimesOut = open
	return wait, found && (clock || !open)
}

// decidesAlone reports whether a read is of one known variable, and goes into a test other than as an address.
func decidesAlone(read *access, test *ir.Instr) bool {
	return len(read.spans) == 1 && slices.Contains(read.sinks(), depend.Sink{Instr: test})
}

// isFrozen reports whether an instruction reads memory that no context which can run during a loop writes.
func (r *Recogniser) isFrozen(instr *ir.Instr, in *flow.Instance, loop *ir.Loop, others flow.ContextSet) bool {
	read := r.accessAt(instr)
	if read == nil || read.isOfDevice() {
		return false
	}
	// The waiter's own writes by direct calls have been ruled out. It may also call through a pointer.
	calls := slices.ContainsFunc(in.Func.Blocks[loop.First:loop.Last+1], func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(call *ir.Instr) bool { return call.Op == ir.Call && !r.isAccessor(call) })
	})
	return all(read.spans, func(span ir.Span) bool {
		return !r.program.Objects[span.Object].Arbitrary && !slices.ContainsFunc(slices.Collect(r.facts.Writers(span).All()), func(id int) bool {
			return others.Has(id) || id == in.Context.ID && calls
		})
	})
}
