package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/ir"
)

// between returns the instructions on the paths from one operation of a function to another
// that stay within one turn of every polling loop, and whether there is such a path.
func (r *Recogniser) between(first, last *ir.Instr) (instrs []*ir.Instr, connected bool) {
	s := cached(r.index().stretches, [2]*ir.Instr{first, last}, func() (s stretch) {
		s.instrs, s.connected = r.findBetween(first, last)
		return s
	})
	return s.instrs, s.connected
}

// stretch is what between has found.
type stretch struct {
	instrs    []*ir.Instr
	connected bool
}

func (r *Recogniser) findBetween(first, last *ir.Instr) (instrs []*ir.Instr, connected bool) {
	if first.Block == last.Block && first.ID < last.ID {
		return r.program.Instrs[first.ID+1 : last.ID], true
	}
	staysInTurn := func(from, to *ir.Block) bool { return to.Index > from.Index || !r.isPolling(to.Func, to.Loop) }
	ahead := flood(first.Block, successors, staysInTurn)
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

func successors(b *ir.Block) []*ir.Block { return b.Succs }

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

// runsForEver reports whether the victim's last access lies in a main loop below the call.
func (s *suspect) runsForEver(call *ir.Instr) bool {
	return each(s.a2.standIns()[s.program.Callee(call)], inMainLoop)
}

func inMainLoop(instr *ir.Instr) bool { return instr.Block.MainLoop() != nil }

// isStartUp reports whether only the entry function makes the access, outside its main loop.
func (a *access) isStartUp() bool {
	for id := range a.contexts.All() {
		if a.facts.Contexts[id].Func != a.program.Entry {
			return false
		}
	}
	return !slices.ContainsFunc(a.chain(), inMainLoop)
}

// isPolledAt reports whether the read, made at or below instr, is there only to end a loop.
func (a *access) isPolledAt(instr *ir.Instr) bool {
	at := []*ir.Instr{instr}
	if instr.Block.Loop == nil || instr.Block.Loop.Endless {
		at = a.instrs
	}
	return each(at, func(instr *ir.Instr) bool {
		f, loop := instr.Block.Func, instr.Block.Loop
		if loop == nil || loop.Endless {
			return false
		}
		tests := exits(f, loop)
		return each(a.graph.Sinks(instr), func(sink depend.Sink) bool { return slices.Contains(tests, sink.Instr) }) && a.isPolling(f, loop)
	})
}
