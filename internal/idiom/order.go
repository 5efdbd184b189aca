package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// meets reports whether a relation holds of the two accesses, or of some calls that lead to them,
// in the nearest function that leads to both.
func (a *access) meets(b *access, holds func(ofA, ofB *ir.Instr) bool) bool {
	for _, at := range a.chain() {
		if others := b.standIns()[at.Block.Func]; others != nil {
			return slices.ContainsFunc(a.standIns()[at.Block.Func], func(own *ir.Instr) bool {
				return slices.ContainsFunc(others, func(other *ir.Instr) bool { return holds(own, other) })
			})
		}
	}
	return false
}

// chain returns the access and the calls that lead to it, the nearest first.
func (a *access) chain() []*ir.Instr {
	return a.known.chain.get(func() []*ir.Instr { return a.graph.Chain(a.instrs[0]) })
}

// standIns returns the chain by function.
func (a *access) standIns() map[*ir.Function][]*ir.Instr {
	return a.known.standIns.get(func() map[*ir.Function][]*ir.Instr {
		found := map[*ir.Function][]*ir.Instr{}
		for _, at := range a.chain() {
			found[at.Block.Func] = append(found[at.Block.Func], at)
		}
		return found
	})
}

// leadsTo reports whether b may follow a without a new turn of a loop.
func (a *access) leadsTo(b *access) bool {
	return a.meets(b, func(first, last *ir.Instr) bool {
		onward := func(b, next *ir.Block) bool { return b.Index < next.Index && next.Index <= last.Block.Index }
		return first.ID < last.ID && (first.Block == last.Block || flood(first.Block, successors, onward)[last.Block.Index])
	})
}

// precedes reports whether every path to b passes a, or a call that leads to it.
func (a *access) precedes(b *access) bool {
	seen := map[*ir.Function]bool{}
	var covered func(*ir.Instr) bool
	covered = func(at *ir.Instr) bool {
		f := at.Block.Func
		if slices.ContainsFunc(a.standIns()[f], func(own *ir.Instr) bool { return a.graph.Precedes(own, at) }) || seen[f] {
			return true
		}
		seen[f] = true
		return each(a.graph.Callers(f), covered)
	}
	return covered(b.instrs[0])
}
