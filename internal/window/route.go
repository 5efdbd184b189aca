package window

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Far is the cost of what cannot be reached. Sums of a few do not overflow.
const Far = 1 << 40

// Route is the way of one activation from an operation to a later one.
type Route struct {
	Scope       flow.Scope
	First, Last ir.SiteID // Last is zero if the window need only hold First
	// From and To are the memory of the two operations, which nothing in between may access unless Free is set.
	From, To ir.Span
	Free     bool
}

// AnySlack lets a window take every path that can lead to the last operation.
const AnySlack = Far

// Router finds narrow windows, and remembers distances for the next. It is for one goroutine.
type Router struct {
	*Planner
	costs map[[2]ir.Span]*costs
	goals map[Route]*goal
}

// Router returns a new router.
func (p *Planner) Router() *Router { return &Router{p, map[[2]ir.Span]*costs{}, map[Route]*goal{}} }

// Narrow is a window that starts just before the first operation of a route.
type Narrow struct {
	// Length is the fewest instructions from there to the last operation.
	Length int
	stack  []unroll.Call
	guides []Compass
}

// Stack returns the calls of the window, kept to paths that are at each branch within slack
// instructions of the shortest.
func (n Narrow) Stack(slack int) []unroll.Call {
	stack := slices.Clone(n.stack)
	for i, frame := range n.guides {
		frame.slack = slack
		stack[i].Guide = frame
	}
	return stack
}

// Narrow returns windows for a route, and whether they are all.
func (r *Router) Narrow(route Route) (windows []Narrow, all bool) {
	g := r.goalOf(route)
	stacks, all := r.stacksTo(Point{Instance: route.Scope.Instance, Instr: route.Scope.First}, route.First, route.From, func(at Point) bool {
		return route.Last == 0 || g.after(at) < Far
	})
	for _, stack := range stacks {
		n := Narrow{Length: Far, stack: stack}
		for _, call := range stack {
			frame := g.compass(call.Instance, n.Length)
			n.guides, n.Length = append(n.guides, frame), frame.Beyond(call.At)
		}
		if route.Last == 0 {
			n.Length = 0
		}
		windows = append(windows, n)
	}
	return windows, all
}

func (r *Router) goalOf(route Route) *goal {
	context, avoid := route.Scope.Instance.Context, [2]ir.Span{route.From, route.To}
	if route.Free {
		avoid = [2]ir.Span{}
	}
	route.Scope, route.First = flow.Scope{Instance: context.Roots[0]}, 0
	if g := r.goals[route]; g != nil {
		return g
	}
	if r.costs[avoid] == nil {
		r.costs[avoid] = &costs{Planner: r.Planner, avoid: avoid, tables: map[*flow.Instance][]int{}}
	}
	g := &goal{
		costs: r.costs[avoid], route: route, tables: map[*flow.Instance][]int{}, leads: map[*flow.Instance]bool{},
		onwards: map[*flow.Instance]int{}, sequels: map[Point]sequel{},
	}
	for work := r.Points(context, route.Last, route.To); len(work) > 0; work = work[1:] {
		if in := work[0].Instance; !g.leads[in] {
			g.leads[in], work = true, append(work, in.Callers...)
		}
	}
	r.goals[route] = g
	return g
}

// costs holds how many instructions it takes to return, without an access to some memory.
type costs struct {
	avoid [2]ir.Span
	*Planner
	tables map[*flow.Instance][]int // by block
}

// table returns the cost of returning from the start of each block.
func (c *costs) table(in *flow.Instance) []int {
	if table, ok := c.tables[in]; ok {
		return table
	}
	table := slices.Repeat([]int{Far}, len(in.Func.Blocks))
	c.tables[in] = table
	c.relax(in, table, func(block *ir.Block) (through, within int) {
		through = c.run(in, block.Instrs)
		if block.Terminator().Op == ir.Return {
			return through, through
		}
		return through, Far
	})
	return table
}

// run returns the cost of getting through some instructions.
func (c *costs) run(in *flow.Instance, instrs []*ir.Instr) (cost int) {
	for _, instr := range instrs {
		switch {
		case instr.Op.IsAccess() && c.blocks(in, instr):
			return Far
		case instr.Op == ir.Call:
			cheapest := Far
			for _, callee := range in.Callees(instr) {
				cheapest = min(cheapest, c.table(callee)[0])
			}
			cost += cheapest
		}
		if cost++; cost >= Far {
			return Far
		}
	}
	return cost
}

// blocks reports whether an access is sure to touch all of the memory to avoid, or all of one half.
func (c *costs) blocks(in *flow.Instance, instr *ir.Instr) bool {
	if !slices.ContainsFunc(c.facts.Targets(instr), func(span ir.Span) bool { return span.Overlaps(c.avoid[0]) || span.Overlaps(c.avoid[1]) }) {
		return false
	}
	touched := in.Touches(instr)
	if len(touched) != 1 || touched[0].To-touched[0].From != int64(instr.Before+instr.Size+instr.After) {
		return false
	}
	return slices.ContainsFunc(c.avoid[:], func(span ir.Span) bool {
		return span.Object == touched[0].Object && touched[0].From <= span.From && span.To <= touched[0].To
	})
}

// after returns the cost of returning from just after an operation.
func (c *costs) after(at Point) int {
	block, cheapest := at.Instr.Block, Far
	if block.Terminator().Op == ir.Return {
		cheapest = 0
	}
	for _, succ := range block.Succs {
		if at.Instance.Feasible(block, succ) {
			cheapest = min(cheapest, c.table(at.Instance)[succ.Index])
		}
	}
	return min(Far, c.run(at.Instance, rest(at.Instr))+cheapest)
}

// rest returns what follows an instruction in its block, and the other pieces of its access.
func rest(instr *ir.Instr) []*ir.Instr {
	instrs := instr.Block.Instrs
	at := slices.Index(instrs, instr)
	for instrs[at].After > 0 {
		at += 1 + slices.IndexFunc(instrs[at+1:], func(next *ir.Instr) bool { return next.Site == instr.Site && next.Op == instr.Op })
	}
	return instrs[at+1:]
}

// relax fills in the least cost from each block, given that of passing through it and of ending within it.
func (p *Planner) relax(in *flow.Instance, table []int, cost func(*ir.Block) (through, within int)) {
	blocks := in.Func.Blocks
	p.Meter.Add(tuning.Routed, len(blocks))
	throughs, ends := make([]int, len(blocks)), make([]int, len(blocks))
	for i, block := range blocks {
		if throughs[i], ends[i] = Far, Far; in.Reached(block) {
			throughs[i], ends[i] = cost(block)
		}
	}
	copy(table, ends)
	for changed := true; changed; {
		changed = false
		for i, block := range slices.Backward(blocks) {
			for _, succ := range block.Succs {
				if cost := throughs[i] + table[succ.Index]; cost < table[i] && in.Feasible(block, succ) {
					table[i], changed = cost, true
				}
			}
		}
	}
}
