package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// exits returns the branches that may leave a loop of f.
func exits(f *ir.Function, loop *ir.Loop) (tests []*ir.Instr) {
	for _, b := range f.Blocks[loop.First : loop.Last+1] {
		if !all(b.Succs, loop.Contains) {
			tests = append(tests, b.Terminator())
		}
	}
	return tests
}

// isWithin reports whether instr runs inside the loop of f, itself or by way of a call.
func (r *Recogniser) isWithin(instr *ir.Instr, f *ir.Function, loop *ir.Loop) bool {
	return slices.ContainsFunc(r.graph.Chain(instr), func(at *ir.Instr) bool { return at.Block.Func == f && loop.Contains(at.Block) })
}

// isPolling reports whether it is up to another context, or to the outside, when the loop ends.
func (r *Recogniser) isPolling(f *ir.Function, loop *ir.Loop) bool {
	polls, known := r.index().polling[loop]
	if !known {
		polls = loop.Endless || slices.ContainsFunc(r.graph.Slice(exits(f, loop)...), func(instr *ir.Instr) bool {
			return r.comesFromOutside(instr) && r.isWithin(instr, f, loop)
		})
		r.index().polling[loop] = polls
	}
	return polls
}

func (r *Recogniser) comesFromOutside(instr *ir.Instr) bool {
	a := r.accessAt(instr)
	if a == nil {
		return instr.Op == ir.Input || instr.Op == ir.Wait || instr.Op == ir.Lock
	}
	// A loop that walks along a string or a list is not waiting for anything.
	if instr.Args[0].Reg != 0 && slices.ContainsFunc(r.graph.SliceOf(instr, instr.Args[0]), r.isCarried) {
		return false
	}
	return a.isOfDevice() || slices.ContainsFunc(a.writers(), func(w *access) bool {
		return w.contexts.Len() > 1 || !slices.Equal(slices.Collect(w.contexts.All()), slices.Collect(a.contexts.All()))
	})
}

// isCarried reports whether instr uses a value that an earlier turn of a loop has set.
func (r *Recogniser) isCarried(instr *ir.Instr) bool {
	return instr.Block.Loop != nil && slices.ContainsFunc(instr.Args, func(arg ir.Operand) bool {
		if arg.Reg == 0 {
			return false
		}
		definitions, _ := r.graph.Definitions(instr, arg.Reg)
		return slices.ContainsFunc(definitions, func(def *ir.Instr) bool { return def.ID >= instr.ID })
	})
}

// waitsAhead returns the tests of the polling loops that every path to instr has left, in its
// function or in one that was called from there.
func (r *Recogniser) waitsAhead(instr *ir.Instr) (tests []*ir.Instr) {
	addWait := func(b *ir.Block) {
		if b.Loop != nil && b.Loop.First == b.Index && !b.Loop.Endless && r.isPolling(b.Func, b.Loop) {
			tests = append(tests, exits(b.Func, b.Loop)...)
		}
	}
	for _, b := range instr.Block.Func.Blocks[:instr.Block.Index+1] {
		if !r.graph.Precedes(b.Instrs[0], instr) {
			continue
		}
		if b.Loop != nil && !b.Loop.Contains(instr.Block) {
			addWait(b)
		}
		for _, call := range b.Instrs {
			if callee := r.program.Callee(call); callee != nil && call.ID < instr.ID {
				for _, inner := range callee.Blocks {
					addWait(inner)
				}
			}
		}
	}
	return tests
}

// between returns the instructions on the paths from the first operation of a scope to its last
// that stay within one turn of every polling loop, and whether there is such a path.
func (r *Recogniser) between(scope flow.Scope) (instrs []*ir.Instr, connected bool) {
	first, last := scope.First, scope.Last
	if first.Block == last.Block && first.ID < last.ID {
		return r.program.Instrs[first.ID+1 : last.ID], true
	}
	staysInTurn := func(from, to *ir.Block) bool { return to.Index > from.Index || !r.isPolling(to.Func, to.Loop) }
	ahead := flood(first.Block, func(b *ir.Block) []*ir.Block { return b.Succs }, staysInTurn)
	if !ahead[last.Block.Index] {
		return nil, false
	}
	behind := flood(last.Block, func(b *ir.Block) []*ir.Block { return b.Preds }, func(to, from *ir.Block) bool { return staysInTurn(from, to) })
	for instr := range first.Block.Func.Instructions() {
		b := instr.Block
		if (ahead[b.Index] || b == first.Block && instr.ID > first.ID) && (behind[b.Index] || b == last.Block && instr.ID < last.ID) {
			instrs = append(instrs, instr)
		}
	}
	return instrs, true
}

// flood marks, by index, the blocks at the end of one or more open edges from start.
func flood(start *ir.Block, edges func(*ir.Block) []*ir.Block, open func(b, next *ir.Block) bool) []bool {
	reached := make([]bool, len(start.Func.Blocks))
	for work := []*ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, next := range edges(work[0]) {
			if !reached[next.Index] && open(work[0], next) {
				reached[next.Index], work = true, append(work, next)
			}
		}
	}
	return reached
}

// forAllBetween reports whether something holds of what the victim does between its two accesses.
func (s *suspect) forAllBetween(holds func([]*ir.Instr) bool) bool {
	return each(s.Scopes, func(scope flow.Scope) bool {
		instrs, connected := s.between(scope)
		return !connected || holds(instrs)
	})
}

// writesBackStale reports whether the victim's last access stores what its first has read.
func (s *suspect) writesBackStale() bool { return slices.Contains(s.a2.inputs(), s.a1) }

func (s *suspect) inDifferentTurns() bool {
	return s.forAllBetween(func([]*ir.Instr) bool { return false }) && !s.writesBackStale()
}

func (s *suspect) startsUp() bool {
	return each(s.Scopes, func(scope flow.Scope) bool {
		if inMainLoop(scope.First) {
			_, connected := s.between(scope)
			return !connected
		}
		return inMainLoop(scope.Last) || scope.Last.Op == ir.Call && s.runsForEver(scope.Last)
	}) && !s.writesBackStale()
}

// runsForEver reports whether the victim's last access lies in a main loop below the call.
func (s *suspect) runsForEver(call *ir.Instr) bool {
	callee := s.program.Callee(call)
	return all(s.a2.instrs, func(instr *ir.Instr) bool {
		inCallee := slices.DeleteFunc(s.graph.Chain(instr), func(at *ir.Instr) bool { return at.Block.Func != callee })
		return each(inCallee, inMainLoop)
	})
}

func inMainLoop(instr *ir.Instr) bool {
	for loop := instr.Block.Loop; loop != nil; loop = loop.Parent {
		if loop.Endless {
			return true
		}
	}
	return false
}

// isStartUp reports whether only the entry function makes the access, outside its main loop.
func (a *access) isStartUp() bool {
	for id := range a.contexts.All() {
		if a.facts.Contexts[id].Func != a.program.Entry {
			return false
		}
	}
	return all(a.instrs, func(instr *ir.Instr) bool { return !slices.ContainsFunc(a.graph.Chain(instr), inMainLoop) })
}

// isPolled covers "busy = 1; while (busy) {}" and "start = now(); while (now() - start < 10) {}".
func (s *suspect) isPolled() bool {
	return s.a2.reads() && each(s.Scopes, func(scope flow.Scope) bool {
		_, connected := s.between(scope)
		return !connected || s.pollsIn(scope.Last)
	})
}

// pollsIn reports whether the victim's last access, made at or below instr, is there only to end a loop.
func (s *suspect) pollsIn(instr *ir.Instr) bool {
	at := []*ir.Instr{instr}
	if instr.Block.Loop == nil || instr.Block.Loop.Endless {
		at = s.a2.instrs
	}
	return each(at, func(instr *ir.Instr) bool {
		loop := instr.Block.Loop
		if loop == nil || loop.Endless {
			return false
		}
		tests := exits(instr.Block.Func, loop)
		sinks := s.graph.Sinks(instr)
		for _, sink := range sinks {
			if !slices.Contains(tests, sink.Instr) {
				return false
			}
		}
		return len(sinks) > 0 && s.isPolling(instr.Block.Func, loop)
	})
}
