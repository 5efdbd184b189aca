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
	// onwards has the cost from the return of an instance to whichever caller suits best.
	onwards map[*flow.Instance]int
	sequels map[Point]sequel
}

// sequel is the cost, from just after an instruction, of getting to the goal and of returning.
type sequel struct{ toGoal, toReturn int }

func (g *goal) sequelOf(at Point) sequel {
	s, ok := g.sequels[at]
	if !ok {
		in, onward := at.Instance, Far
		for _, succ := range at.Instr.Block.Succs {
			if in.Feasible(at.Instr.Block, succ) {
				onward = min(onward, g.from(in, succ))
			}
		}
		s = sequel{min(g.within(in, rest(at.Instr)), g.run(in, rest(at.Instr))+onward), g.after(at)}
		g.sequels[at] = s
	}
	return s
}

func (g *goal) onward(in *flow.Instance) int {
	cost, ok := g.onwards[in]
	if !ok {
		cost, g.onwards[in] = Far, Far
		for _, call := range in.Callers {
			s := g.sequelOf(call)
			if cost = min(cost, s.toGoal); s.toReturn < cost {
				cost = min(cost, s.toReturn+g.onward(call.Instance))
			}
		}
		g.onwards[in] = cost
	}
	return cost
}

func (g *goal) from(in *flow.Instance, block *ir.Block) int {
	if table := g.tableOf(in); table != nil {
		return table[block.Index]
	}
	return Far
}

func (g *goal) tableOf(in *flow.Instance) []int {
	if !g.leads[in] {
		return nil
	}
	table, ok := g.tables[in]
	if !ok {
		table = slices.Repeat([]int{Far}, len(in.Func.Blocks))
		g.tables[in] = table
		g.relax(in, table, func(block *ir.Block) (through, within int) {
			return g.run(in, block.Instrs), g.within(in, block.Instrs)
		})
	}
	return table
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
	// toGoal and toReturn are the tables of the instance. The first is nil if it does not lead there.
	toGoal, toReturn []int
}

func (g *goal) compass(in *flow.Instance, after int) Compass {
	return Compass{goal: g, instance: in, after: after, toGoal: g.tableOf(in), toReturn: g.table(in)}
}

// Distance returns the fewest instructions to the goal by way of an edge, or Far.
func (g Compass) Distance(from, to *ir.Block) int {
	if !g.instance.Feasible(from, to) {
		return Far
	}
	return g.From(to)
}

// From returns the fewest instructions to the goal from the start of a block, or Far.
func (g Compass) From(block *ir.Block) int {
	distance := min(Far, g.toReturn[block.Index]+g.after)
	if g.toGoal != nil {
		return min(distance, g.toGoal[block.Index])
	}
	return distance
}

// OnReturn returns the fewest instructions to the goal once the call has returned, or Far.
func (g Compass) OnReturn() int { return g.after }

// Beyond returns the fewest instructions to the goal from just after an instruction, or Far.
func (g Compass) Beyond(instr *ir.Instr) int {
	s := g.sequelOf(Point{Instance: g.instance, Instr: instr})
	return min(Far, s.toGoal, s.toReturn+g.after)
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
	inner := g.compass(callee, g.Beyond(call))
	inner.slack = g.slack
	return inner
}

// Outward returns the compass of a call that may return to any caller. It leads to the last operation
// of a route, or if that has none, out of the call.
func (r *Router) Outward(in *flow.Instance, route Route) Compass {
	route.Scope.Instance = in
	return Compass{goal: r.goalOf(route)}.Out(in)
}

// Out returns the compass of a call that has been returned to.
func (g Compass) Out(caller *flow.Instance) Compass {
	if g.route.Last == 0 {
		return g.compass(caller, 0)
	}
	return g.compass(caller, g.onward(caller))
}
