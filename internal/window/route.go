package window

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// far is the cost of what cannot be reached. Sums of a few do not overflow.
const far = 1 << 40

// Route is the way of one activation from an operation to a later one.
type Route struct {
	Scope       flow.Scope
	First, Last ir.SiteID // Last is zero if the window need only hold First
	// From and To are the memory of the two operations, which nothing in between may access.
	From, To ir.Span
}

// AnySlack lets a window take every path that can lead to the last operation.
const AnySlack = far

// Narrow returns windows that start just before the first operation of a route, and whether they are
// all. They keep to paths that are at each branch within slack instructions of the shortest.
func (p *Planner) Narrow(route Route, slack int) (stacks [][]unroll.Call, all bool) {
	shared, _ := p.routes.LoadOrStore([2]ir.Span{route.From, route.To}, &costs{avoid: [2]ir.Span{route.From, route.To}})
	returns := shared.(*costs)
	g := &goal{costs: returns, route: route, slack: slack, tables: map[*flow.Instance][]int{}, leads: map[*flow.Instance]bool{}}
	for work := p.Points(route.Scope.Instance.Context, route.Last, route.To); len(work) > 0; work = work[1:] {
		if in := work[0].Instance; !g.leads[in] {
			g.leads[in], work = true, append(work, in.Callers...)
		}
	}
	stacks, all = p.stacksTo(Point{Instance: route.Scope.Instance, Instr: route.Scope.First}, route.First, route.From, func(at Point) bool {
		return route.Last == 0 || returns.after(at) < far
	})
	for _, stack := range stacks {
		after := far
		for i, call := range stack {
			frame := guide{goal: g, instance: call.Instance, after: after}
			stack[i].Guide, after = frame, frame.beyond(call.At)
		}
	}
	return stacks, all
}

// costs holds how many instructions it takes to return, without an access to some memory.
type costs struct {
	avoid  [2]ir.Span
	lock   sync.Mutex
	tables map[*flow.Instance][]int // by block
}

// table returns the cost of returning from the start of each block.
func (c *costs) table(in *flow.Instance) []int {
	c.lock.Lock()
	defer c.lock.Unlock()
	return c.compute(in)
}

func (c *costs) compute(in *flow.Instance) []int {
	if table, ok := c.tables[in]; ok {
		return table
	}
	if c.tables == nil {
		c.tables = map[*flow.Instance][]int{}
	}
	table := slices.Repeat([]int{far}, len(in.Func.Blocks))
	c.tables[in] = table
	relax(in, table, func(block *ir.Block) (through, within int) {
		through = c.run(in, block.Instrs, c.compute)
		if block.Terminator().Op == ir.Return {
			return through, through
		}
		return through, far
	})
	return table
}

// run returns the cost of getting through some instructions.
func (c *costs) run(in *flow.Instance, instrs []*ir.Instr, table func(*flow.Instance) []int) (cost int) {
	for _, instr := range instrs {
		switch {
		case instr.Op.IsAccess() && c.blocks(in.Touches(instr), instr):
			return far
		case instr.Op == ir.Call:
			cheapest := far
			for _, callee := range in.Callees(instr) {
				cheapest = min(cheapest, table(callee)[0])
			}
			cost += cheapest
		}
		if cost++; cost >= far {
			return far
		}
	}
	return cost
}

// blocks reports whether an access is sure to touch all of the memory to avoid, or all of one half.
func (c *costs) blocks(touched []ir.Span, instr *ir.Instr) bool {
	if len(touched) != 1 || touched[0].To-touched[0].From != int64(instr.Before+instr.Size+instr.After) {
		return false
	}
	return slices.ContainsFunc(c.avoid[:], func(span ir.Span) bool {
		return span.Object == touched[0].Object && touched[0].From <= span.From && span.To <= touched[0].To
	})
}

// after returns the cost of returning from just after an operation.
func (c *costs) after(at Point) int {
	block, cheapest := at.Instr.Block, far
	if block.Terminator().Op == ir.Return {
		cheapest = 0
	}
	for _, succ := range block.Succs {
		if at.Instance.Feasible(block, succ) {
			cheapest = min(cheapest, c.table(at.Instance)[succ.Index])
		}
	}
	return min(far, c.run(at.Instance, rest(at.Instr), c.table)+cheapest)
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
func relax(in *flow.Instance, table []int, cost func(*ir.Block) (through, within int)) {
	blocks := in.Func.Blocks
	throughs, ends := make([]int, len(blocks)), make([]int, len(blocks))
	for i, block := range blocks {
		if throughs[i], ends[i] = far, far; in.Reached(block) {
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
