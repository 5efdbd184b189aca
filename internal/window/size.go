package window

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Size returns how many instructions lie between the two operations of a scope, with all calls inlined and each
// loop counted once. It tells the windows that are not worth unrolling.
func (p *Planner) Size(scope flow.Scope) int {
	from, to := scope.First.Block.Index, len(scope.Instance.Func.Blocks)-1
	if horizon := Horizon(scope); horizon != nil && horizon.Block.Index >= from {
		to = horizon.Block.Index
	}
	return p.sizeOf(scope.Instance, from, to, func(instr *ir.Instr) bool {
		return (instr.Block.Index > from || instr.ID >= scope.First.ID) && (instr.Block != scope.Last.Block || instr.Block.Index != to || instr.ID <= scope.Last.ID)
	})
}

// SizeFrom is Size for all that follows a point in its call.
func (p *Planner) SizeFrom(at Point) int {
	return p.sizeOf(at.Instance, at.Instr.Block.Index, len(at.Instance.Func.Blocks)-1, func(*ir.Instr) bool { return true })
}

func (p *Planner) sizeOf(in *flow.Instance, from, to int, counts func(*ir.Instr) bool) int {
	return size(in, in.Func.Blocks[from:to+1], counts, func(callee *flow.Instance) int { return p.sizes()[callee] })
}

func size(in *flow.Instance, blocks []*ir.Block, counts func(*ir.Instr) bool, ofCallee func(*flow.Instance) int) (sum int) {
	for _, block := range blocks {
		for _, instr := range block.Instrs {
			if !in.Reached(block) || !counts(instr) {
				continue
			}
			if sum++; instr.Op == ir.Call {
				for _, callee := range in.Callees(instr) {
					sum = min(Far, sum+ofCallee(callee))
				}
			}
		}
	}
	return sum
}

// sizesOf returns the size of each instance. A recursive call counts as nothing.
func sizesOf(facts *flow.Facts) map[*flow.Instance]int {
	sizes := map[*flow.Instance]int{}
	var of func(*flow.Instance) int
	of = func(in *flow.Instance) int {
		if _, seen := sizes[in]; !seen {
			sizes[in] = 0
			sizes[in] = size(in, in.Func.Blocks, func(*ir.Instr) bool { return true }, of)
		}
		return sizes[in]
	}
	for _, c := range facts.Contexts {
		for _, root := range c.Roots {
			of(root)
		}
	}
	return sizes
}

// Horizon returns the first instruction that comes after both operations of a scope, whichever way the call goes
// from the first, and after any loop that holds only one of them. It is nil if only the return does.
func Horizon(scope flow.Scope) *ir.Instr {
	first, last := scope.First.Block, scope.Last.Block
	isAhead := first.Index < last.Index || first == last && scope.First.ID <= scope.Last.ID && (scope.First != scope.Last || scope.First.After > 0)
	joins := first.Func.PostDominators()
	if isAhead && joins.Dominates(last, first) && last.Loop == first.Loop {
		if scope.Last.Op.IsAccess() {
			return rest(scope.Last)[0]
		}
		return last.Instrs[scope.Last.Index()+1]
	}
	for block := joins.Parent(last); block != nil; block = joins.Parent(block) {
		if joins.Dominates(block, first) && block.Index > max(first.Index, last.Index) && (isAhead || block.Loop != last.Loop) {
			return block.Instrs[0]
		}
	}
	// Each turn of a main loop ends at its top.
	if loop := first.MainLoop(); loop != nil && isAhead {
		return first.Func.Blocks[loop.First].Instrs[0]
	}
	return nil
}

// ToHorizon returns the calls of the window, which takes every path up to the horizon of its route.
func (n Narrow) ToHorizon(route Route) []unroll.Call {
	stack := slices.Clone(n.stack)
	stack[0].Horizon = Horizon(route.Scope)
	return stack
}
