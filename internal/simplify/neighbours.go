package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// nearby is how many other variables may come between two that are neighbours, and how many a function may
// touch for its call to count as those accesses. It keeps the number of pairs linear in the program.
const nearby = 3

// touch is an access to a variable or a register.
type touch struct {
	variable
	writes bool
}

// proximity says which variables a function handles together.
type proximity struct {
	neighbours map[[2]touch]bool // in the order of their accesses
	// touches holds all its accesses, unless it is busy: they are more than nearby.
	touches []touch
	busy    bool
}

// findNeighbours pairs each access with the few before it, and with those of the tests that it stands under.
func (r *relation) findNeighbours() {
	f := r.f
	f.neighbours = map[[2]touch]bool{}
	recentAt, testedAt := make([][]touch, len(f.Blocks)), make([][]touch, len(f.Blocks))
	for _, b := range f.Blocks {
		if !r.enter(b) {
			continue
		}
		var recent, tested []touch
		for _, pred := range b.Preds {
			if pred.Index < b.Index {
				recent = latest(recent, recentAt[pred.Index]...)
			}
		}
		if len(b.Preds) == 1 {
			tested = testedAt[b.Preds[0].Index]
		}
		for _, instr := range b.Instrs {
			touches, busy := r.touches(instr)
			if busy {
				f.busy, recent = true, nil
			}
			for _, t := range touches {
				f.pair(recent, tested, t)
				recent, f.touches = latest(recent, t), append(f.touches, t)
			}
			if instr.Dst != 0 {
				r.facts[instr.Dst] = r.result(instr)
			}
		}
		if end := b.Terminator(); end.Op == ir.Branch {
			for _, v := range r.of(end.Args[0]).variables() {
				tested = latest(tested, touch{variable: v})
			}
		}
		recentAt[b.Index], testedAt[b.Index] = recent, tested
	}
	f.busy = f.busy || len(slices.Compact(slices.Clone(f.touches))) > nearby
}

// latest returns the last few distinct touches, once some more have come.
func latest(earlier []touch, more ...touch) []touch {
	for _, t := range more {
		earlier = append(slices.DeleteFunc(slices.Clone(earlier), func(old touch) bool { return old == t }), t)
	}
	return earlier[max(len(earlier)-nearby-1, 0):]
}

// pair notes the neighbours of an access. Two registers are neighbours only if one is written just before the other.
func (f *function) pair(recent, tested []touch, t touch) {
	isRegister := func(t touch) bool { return f.variables.spans[t.variable].Object == ir.Device }
	for i, earlier := range slices.Concat(recent, tested) {
		if earlier.variable != t.variable && (!isRegister(earlier) || !isRegister(t) || i == len(recent)-1 && earlier.writes) {
			f.neighbours[[2]touch{earlier, t}] = true
		}
	}
}

// touches returns what an instruction accesses, or that it calls a function which does too much to tell.
func (r *relation) touches(instr *ir.Instr) (touches []touch, busy bool) {
	p := r.f.program
	if instr.Op == ir.Call {
		if callee := r.f.functions[p.Callee(instr)]; callee != nil && !callee.busy {
			return callee.touches, false
		}
		return nil, true
	}
	if !instr.Op.IsAccess() || instr.Before > 0 {
		return nil, false
	}
	t, address := touch{r.accessed(instr), instr.Op != ir.Load}, instr.Args[0]
	if address.Reg == 0 && address.Origin == ir.Device && t.writes && !p.Controller.Bytes[address.Bits].Private && !p.Sites[instr.Site].Hidden {
		t.variable = r.f.variables.number(ir.Span{Object: ir.Device, From: int64(address.Bits), To: int64(address.Bits) + int64(instr.Size+instr.After)})
	}
	if t.variable == 0 {
		return nil, false
	}
	return []touch{t}, false
}

// relateNeighbours relates two variables if two contexts each handle them together, and conflict on both.
// That covers a test of one and an act on the other, a flag and its data, and a sequence of registers.
func (s *simplifier) relateNeighbours() {
	type use struct {
		context *ir.Function
		writes  [2]bool
		swapped bool
	}
	uses, contexts := map[[2]ir.Span][]use{}, s.contexts()
	for _, f := range s.program.Functions {
		for pair := range s.functions[f].neighbours {
			spans, u := [2]ir.Span{s.variables.spans[pair[0].variable], s.variables.spans[pair[1].variable]}, use{contexts[f], [2]bool{pair[0].writes, pair[1].writes}, false}
			if spans[0].Compare(spans[1]) > 0 {
				spans, u = [2]ir.Span{spans[1], spans[0]}, use{u.context, [2]bool{u.writes[1], u.writes[0]}, true}
			}
			if !slices.Contains(uses[spans], u) {
				uses[spans] = append(uses[spans], u)
			}
		}
	}
	for spans, all := range uses {
		registers := spans[1].Object == ir.Device
		if spans[0].Object == spans[1].Object && !registers || spans[0].Overlaps(spans[1]) {
			continue // the parts of one object are related anyway
		}
		if slices.ContainsFunc(all, func(x use) bool {
			return slices.ContainsFunc(all, func(y use) bool {
				return (x.context == nil || x.context != y.context) && (x.writes[0] || y.writes[0]) && (x.writes[1] || y.writes[1]) &&
					(!registers || x.swapped == y.swapped)
			})
		}) && !s.related[spans] {
			s.related[spans], s.program.Neighbours = true, append(s.program.Neighbours, spans)
		}
	}
	slices.SortFunc(s.program.Neighbours, comparePairs)
}

func comparePairs(a, b [2]ir.Span) int { return slices.CompareFunc(a[:], b[:], ir.Span.Compare) }

// contexts gives each function the entry or handler that alone calls it, or nil if there may be several activations.
func (s *simplifier) contexts() map[*ir.Function]*ir.Function {
	contexts := map[*ir.Function]*ir.Function{}
	var claim func(f, context *ir.Function)
	claim = func(f, context *ir.Function) {
		old, claimed := contexts[f]
		if claimed && (old == nil || old == context) {
			return
		} else if claimed {
			context = nil
		}
		contexts[f] = context
		for instr := range f.Instructions() {
			if callee := s.program.Callee(instr); callee != nil {
				claim(callee, context)
			}
		}
	}
	claim(s.program.Entry, s.program.Entry)
	for _, h := range s.program.Controller.Handlers {
		claim(h.Func, h.Func)
	}
	for _, f := range s.program.Functions {
		if _, claimed := contexts[f]; !claimed {
			claim(f, nil) // a task, or something that is called through a pointer
		}
	}
	return contexts
}
