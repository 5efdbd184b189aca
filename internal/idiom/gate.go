package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// How far back from an instruction its gates are sought, which keeps the cost linear.
const (
	mostDominators = 64
	mostCalls      = 8
)

// gate is a read whose value a branch has tested on every path to some place.
type gate struct {
	*access
	branch *ir.Instr
	taken  bool // the outcome that leads there
}

// gates returns those of the access. A read that is not used until a later test has that one too.
func (a *access) gates() []gate {
	return a.known.gates.get(func() []gate {
		var uses []*ir.Instr
		if a.reads() {
			for _, sink := range a.sinks() {
				uses = append(uses, sink.Instr)
			}
		}
		own := commonGates(a.instrs, a.gatesOf)
		if !all(uses, func(use *ir.Instr) bool { return use.Block.Func == a.instrs[0].Block.Func }) {
			return own
		}
		return append(own, slices.DeleteFunc(commonGates(uses, a.localGates), func(g gate) bool { return g.access == a || slices.Contains(own, g) })...)
	})
}

// gatesOf returns the gates of an instruction: those in its function, and those on a variable
// that every caller tests.
func (r *Recogniser) gatesOf(instr *ir.Instr) []gate {
	f, cache := instr.Block.Func, r.index().inherited
	inherited, known := cache[f]
	if !known {
		cache[f] = nil // for recursion
		inherited = commonGates(r.graph.Callers(f), r.gatesOf)
		cache[f] = inherited
	}
	return slices.Concat(r.localGates(instr), r.waitsAhead(instr), inherited)
}

// commonGates returns the gates of several places that are on a variable which each of them tests.
func commonGates(places []*ir.Instr, gatesOf func(*ir.Instr) []gate) (common []gate) {
	for i, place := range places {
		gates := gatesOf(place)
		if i > 0 {
			gates = slices.DeleteFunc(gates, func(g gate) bool { return !testsSame(common, g.access) })
			common = slices.DeleteFunc(common, func(g gate) bool { return !testsSame(gates, g.access) })
		}
		for _, g := range gates {
			if !slices.Contains(common, g) {
				common = append(common, g)
			}
		}
		if len(common) == 0 {
			break
		}
	}
	return common
}

func testsSame(gates []gate, a *access) bool {
	return slices.ContainsFunc(gates, func(g gate) bool { return g.overlaps(a) })
}

func (r *Recogniser) localGates(instr *ir.Instr) (gates []gate) {
	b := instr.Block
	for range mostDominators {
		parent := r.graph.Dominator(b)
		if parent == nil {
			break
		}
		// Any other way into b must be a way back round a loop.
		if len(parent.Succs) == 2 && all(b.Preds, func(pred *ir.Block) bool { return pred == parent || pred.Index >= b.Index }) {
			for _, read := range r.readsTestedBy(parent.Terminator()) {
				gates = append(gates, gate{read, parent.Terminator(), parent.Succs[0] == b})
			}
		}
		b = parent
	}
	return gates
}

func (r *Recogniser) readsTestedBy(branch *ir.Instr) []*access {
	return cached(r.index().tested, branch, func() []*access { return r.readsAmong(r.graph.Slice(branch)) })
}

// waitsAhead returns what the functions that are called just ahead of instr have waited for.
func (r *Recogniser) waitsAhead(instr *ir.Instr) (gates []gate) {
	calls := 0
	for id := instr.ID - 1; id >= instr.Block.Instrs[0].ID && calls < mostCalls; id-- {
		callee := r.program.Callee(r.program.Instrs[id])
		if callee == nil {
			continue
		}
		calls++
		var returns []*ir.Instr
		for _, b := range callee.Blocks {
			if b.Terminator().Op == ir.Return {
				returns = append(returns, b.Terminator())
			}
		}
		gates = append(gates, commonGates(returns, r.localGates)...)
	}
	return gates
}

// isGatedBy reports whether the access runs only after a test of the value that b reads.
func (a *access) isGatedBy(b *access) bool {
	return slices.ContainsFunc(a.gates(), func(g gate) bool { return g.access == b })
}

// isGuardedBy is like isGatedBy, where one of several paths may do without the test.
func (a *access) isGuardedBy(b *access) bool {
	return slices.ContainsFunc(a.graph.Guards(a.instrs[0]), func(test *ir.Instr) bool { return slices.Contains(a.readsTestedBy(test), b) })
}

// admits reports whether the gate may let execution by when its variable has a value.
func (g gate) admits(value uint64) bool {
	outcome, known := g.evaluate(g.branch, g.branch.Args[0], value, mostDominators)
	return !known || (outcome != 0) == g.taken
}

// evaluate works out an operand that depends on nothing but the gate's read.
func (g gate) evaluate(use *ir.Instr, o ir.Operand, value uint64, depth int) (bits uint64, known bool) {
	if o.Reg == 0 {
		return o.Bits, true
	}
	definitions, fromEntry := g.graph.Definitions(use, o.Reg)
	if len(definitions) != 1 || fromEntry || depth == 0 {
		return 0, false
	}
	switch def := definitions[0]; {
	case g.accessAt(def) == g.access:
		return value >> g.program.BitOffset(def.Before, def.After) & ir.Mask(int(o.Width)), true
	case def.Op.IsPure() && def.Op != ir.Select:
		x, known := g.evaluate(def, def.Args[0], value, depth-1)
		y := x
		if known && len(def.Args) > 1 {
			y, known = g.evaluate(def, def.Args[1], value, depth/2)
		}
		return ir.Eval(def.Op, int(def.Args[0].Width), int(o.Width), x, y), known
	case g.program.Callee(def) != nil && len(g.program.Callee(def).Blocks) == 1:
		if end := g.program.Callee(def).Blocks[0].Terminator(); end.Op == ir.Return && len(end.Args) > 0 {
			return g.evaluate(end, end.Args[0], value, depth-1)
		}
	}
	return 0, false
}
