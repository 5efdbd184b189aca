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
		return Far
	}
	table, ok := g.tables[in]
	if !ok {
		table = slices.Repeat([]int{Far}, len(in.Func.Blocks))
		g.tables[in] = table
		relax(in, table, func(block *ir.Block) (through, within int) {
			return g.run(in, block.Instrs), g.within(in, block.Instrs)
		})
	}
	return table[block.Index]
}

// within returns the cost of getting to the operation in some instructions, or in a call among them.
func (g *goal) within(in *flow.Instance, instrs []*ir.Instr) int {
	cost, cheapest := 0, Far
	for i, instr := range instrs {
		if instr.Site == g.route.Last && instr.Op.IsEvent() && touches(Point{Instance: in, Instr: instr}, g.route.To) {
			return min(cheapest, cost)
		}
		if instr.Op == ir.Call {
			for _, callee := range in.Callees(instr) {
				cheapest = min(cheapest, cost+g.from(callee, callee.Func.Blocks[0]))
			}
		}
		if cost += g.run(in, instrs[i:i+1]); cost >= Far {
			break
		}
	}
	return cheapest
}

// Compass steers one call. after is the cost of getting to the goal once it has returned.
type Compass struct {
	*goal
	instance *flow.Instance
	after    int
	slack    int
}

// Distance returns the fewest instructions to the goal by way of an edge, or Far.
func (g Compass) Distance(from, to *ir.Block) int {
	if !g.instance.Feasible(from, to) {
		return Far
	}
	return min(Far, g.from(g.instance, to), g.table(g.instance)[to.Index]+g.after)
}

// beyond returns the cost of getting to the goal from just after an instruction.
func (g Compass) beyond(instr *ir.Instr) int {
	block, onward := instr.Block, Far
	if block.Terminator().Op == ir.Return {
		onward = g.after
	}
	for _, succ := range block.Succs {
		onward = min(onward, g.Distance(block, succ))
	}
	return min(Far, g.within(g.instance, rest(instr)), g.run(g.instance, rest(instr))+onward)
}

// Follow implements unroll.Guide.
func (g Compass) Follow(from, to *ir.Block, forced bool) bool {
	distance := g.Distance(from, to)
	return distance < Far && (forced || distance-g.slack <= min(g.Distance(from, from.Succs[0]), g.Distance(from, from.Succs[1])))
}

// Enter implements unroll.Guide.
func (g Compass) Enter(call *ir.Instr, callee *ir.Function) unroll.Guide {
	instances := slices.DeleteFunc(slices.Clone(g.instance.Callees(call)), func(in *flow.Instance) bool { return in.Func != callee })
	if len(instances) != 1 {
		return nil
	}
	return g.Into(call, instances[0])
}

// Into returns the compass for an instance that a call starts.
func (g Compass) Into(call *ir.Instr, callee *flow.Instance) Compass {
	return Compass{goal: g.goal, instance: callee, after: g.beyond(call), slack: g.slack}
}

// FromEntry returns the fewest instructions to the goal from the start of the call, or Far.
func (g Compass) FromEntry() int {
	return min(Far, g.from(g.instance, g.instance.Func.Blocks[0]), g.table(g.instance)[0]+g.after)
}

// Toward returns a compass for each call of a stack that leads to the last operation of a route,
// or if that has none, out of the outermost call.
func (r *Router) Toward(stack []Point, route Route) []Compass {
	route.Scope.Instance = stack[0].Instance
	compasses := []Compass{{goal: r.goalOf(route), instance: stack[0].Instance, after: Far}}
	if route.Last == 0 {
		compasses[0].after = 0
	}
	for i, at := range stack[1:] {
		compasses = append(compasses, compasses[i].Into(stack[i].Instr, at.Instance))
	}
	return compasses
}
