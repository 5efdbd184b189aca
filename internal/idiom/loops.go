package idiom

import (
	"slices"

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
		// A load that is no access is a model's look at its own state, as in a store-exclusive.
		return instr.Op == ir.Load || instr.Op == ir.Input || instr.Op == ir.Wait || instr.Op == ir.Lock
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
