package window

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// goal holds how many instructions it takes to get to the last operation of a route without returning.
type goal struct {
	*costs
	route  Route
	tables map[*flow.Instance][]int
	// leads holds the instances from which calls lead to the operation.
	leads map[*flow.Instance]bool
}

func (g *goal) from(in *flow.Instance, block *ir.Block) int {
	if !g.leads[in] {
		return far
	}
	table, ok := g.tables[in]
	if !ok {
		table = slices.Repeat([]int{far}, len(in.Func.Blocks))
		g.tables[in] = table
		relax(in, table, func(block *ir.Block) (through, within int) {
			return g.run(in, block.Instrs), g.within(in, block.Instrs)
		})
	}
	return table[block.Index]
}

// within returns the cost of getting to the operation in some instructions, or in a call among them.
func (g *goal) within(in *flow.Instance, instrs []*ir.Instr) int {
	cost, cheapest := 0, far
	for i, instr := range instrs {
		if instr.Site == g.route.Last && instr.Op.IsEvent() && touches(Point{Instance: in, Instr: instr}, g.route.To) {
			return min(cheapest, cost)
		}
		if instr.Op == ir.Call {
			for _, callee := range in.Callees(instr) {
				cheapest = min(cheapest, cost+g.from(callee, callee.Func.Blocks[0]))
			}
		}
		if cost += g.run(in, instrs[i:i+1]); cost >= far {
			break
		}
	}
	return cheapest
}

// guide steers one call. after is the cost of getting to the goal once it has returned.
type guide struct {
	*goal
	instance *flow.Instance
	after    int
	slack    int
}

func (g guide) distance(from, to *ir.Block) int {
	if !g.instance.Feasible(from, to) {
		return far
	}
	return min(far, g.from(g.instance, to), g.table(g.instance)[to.Index]+g.after)
}

// beyond returns the cost of getting to the goal from just after an instruction.
func (g guide) beyond(instr *ir.Instr) int {
	block, onward := instr.Block, far
	if block.Terminator().Op == ir.Return {
		onward = g.after
	}
	for _, succ := range block.Succs {
		onward = min(onward, g.distance(block, succ))
	}
	return min(far, g.within(g.instance, rest(instr)), g.run(g.instance, rest(instr))+onward)
}

// Follow implements unroll.Guide.
func (g guide) Follow(from, to *ir.Block, forced bool) bool {
	distance := g.distance(from, to)
	return distance < far && (forced || distance-g.slack <= min(g.distance(from, from.Succs[0]), g.distance(from, from.Succs[1])))
}

// Enter implements unroll.Guide.
func (g guide) Enter(call *ir.Instr, callee *ir.Function) unroll.Guide {
	instances := slices.DeleteFunc(slices.Clone(g.instance.Callees(call)), func(in *flow.Instance) bool { return in.Func != callee })
	if len(instances) != 1 {
		return nil
	}
	return guide{goal: g.goal, instance: instances[0], after: g.beyond(call), slack: g.slack}
}
