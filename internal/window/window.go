// Package window chooses where to start looking for a candidate that cannot be reached from reset.
//
// A window is a stack of calls from which one activation runs on, in any state that the static
// analysis allows. Wide windows assume little and can show that a candidate does not happen
// within the bounds. Narrow ones are cheap, and cost the same however large the program is.
package window

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Point is an instruction of an instance.
type Point = flow.CallEdge

// Planner finds windows in one program. It is safe for concurrent use.
type Planner struct {
	// Meter, if not nil, is told of all work.
	Meter *tuning.Meter

	facts *flow.Facts
	// points lists where each site stands, in every instance.
	points func() map[ir.SiteID][]Point
	// stores lists the writes that may touch each object, in the order of the program.
	stores func() map[ir.ObjectID][]Point
	sizes  func() map[*flow.Instance]int
}

// New returns a planner for the program that facts describe.
func New(facts *flow.Facts) *Planner {
	p := &Planner{facts: facts, points: sync.OnceValue(func() map[ir.SiteID][]Point { return pointsBySite(facts) })}
	p.sizes = sync.OnceValue(func() map[*flow.Instance]int { return sizesOf(facts) })
	p.stores = sync.OnceValue(p.storesByObject)
	return p
}

func (p *Planner) storesByObject() map[ir.ObjectID][]Point {
	stores := map[ir.ObjectID][]Point{}
	for site := range p.facts.Program.Sites {
		for _, at := range p.points()[ir.SiteID(site)] {
			if at.Instr.Op != ir.Store && at.Instr.Op != ir.SetBits {
				continue
			}
			for _, span := range at.Instance.Touches(at.Instr) {
				if list := stores[span.Object]; len(list) == 0 || list[len(list)-1] != at {
					stores[span.Object] = append(list, at)
				}
			}
		}
	}
	return stores
}

// Stores returns where any context may write to a span.
func (p *Planner) Stores(span ir.Span) []Point {
	return slices.DeleteFunc(slices.Clone(p.stores()[span.Object]), func(at Point) bool { return !touches(at, span) })
}

func pointsBySite(facts *flow.Facts) map[ir.SiteID][]Point {
	points, seen := map[ir.SiteID][]Point{}, map[*flow.Instance]bool{}
	var work []*flow.Instance
	for _, c := range facts.Contexts {
		work = append(work, c.Roots...)
	}
	for ; len(work) > 0; work = work[1:] {
		in := work[0]
		if seen[in] {
			continue
		}
		seen[in] = true
		for _, block := range in.Func.Blocks {
			for _, instr := range block.Instrs {
				switch {
				case !in.Reached(block):
				case instr.Op == ir.Call:
					work = append(work, in.Callees(instr)...)
				case instr.Op.IsEvent() && instr.Before == 0:
					points[instr.Site] = append(points[instr.Site], Point{Instance: in, Instr: instr})
				}
			}
		}
	}
	return points
}

// Entry returns the point at which an instance begins.
func Entry(in *flow.Instance) Point { return Point{Instance: in, Instr: in.Func.Blocks[0].Instrs[0]} }

// Widest returns the points from which every execution of from follows with no state to speak
// of carried over: the top of each main loop around it, and else the start of its context.
func Widest(from Point) (starts []Point) {
	seen := map[*flow.Instance]bool{}
	for work := []Point{from}; len(work) > 0; work = work[1:] {
		at := work[0]
		start, found := mainLoop(at)
		if !found && !seen[at.Instance] {
			seen[at.Instance] = true
			work = append(work, at.Instance.Callers...)
			start, found = Entry(at.Instance), slices.Contains(at.Instance.Context.Roots, at.Instance)
		}
		if found && !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
	}
	return starts
}

func mainLoop(at Point) (header Point, found bool) {
	loop := at.Instr.Block.MainLoop()
	if loop == nil {
		return Point{}, false
	}
	return Point{Instance: at.Instance, Instr: at.Instance.Func.Blocks[loop.First].Instrs[0]}, true
}

// Points returns where a context has an operation at a site that can touch a span.
func (p *Planner) Points(c *flow.Context, site ir.SiteID, span ir.Span) (points []Point) {
	for _, at := range p.points()[site] {
		if at.Instance.Context == c && touches(at, span) {
			points = append(points, at)
		}
	}
	return points
}

func touches(at Point, span ir.Span) bool {
	return span.Object == 0 || !at.Instr.Op.IsAccess() || slices.ContainsFunc(at.Instance.Touches(at.Instr), span.Overlaps)
}

// Start returns the point of the first piece of the access that at is a piece of.
func Start(at Point) Point {
	instrs := at.Instr.Block.Instrs
	for i := slices.Index(instrs, at.Instr); at.Instr.Before > 0; i-- {
		if instrs[i].Site == at.Instr.Site && instrs[i].Op == at.Instr.Op {
			at.Instr = instrs[i]
		}
	}
	return at
}

// mostStacks is how many chains of calls to one operation are tried.
const mostStacks = 4

// stacksTo returns chains of calls, shortest first, that lead from top down to an operation at a site,
// by way of usable points only, and whether those are all.
func (p *Planner) stacksTo(top Point, site ir.SiteID, span ir.Span, usable func(Point) bool) (stacks [][]unroll.Call, all bool) {
	if top.Instr.Op != ir.Call {
		return [][]unroll.Call{{{Instance: top.Instance, At: Start(top).Instr}}}, true
	}
	// A breadth-first search upwards finds the points of each instance that lead down to the operation.
	leads := map[*flow.Instance][]Point{}
	for work := p.Points(top.Instance.Context, site, span); len(work) > 0; work = work[1:] {
		if at := work[0]; at.Instance != top.Instance && usable(at) {
			if leads[at.Instance] = append(leads[at.Instance], at); len(leads[at.Instance]) == 1 {
				work = append(work, at.Instance.Callers...)
			}
		}
	}
	all = true
	var descend func(stack []unroll.Call, at Point)
	descend = func(stack []unroll.Call, at Point) {
		if len(stacks) == mostStacks || slices.ContainsFunc(stack, func(call unroll.Call) bool { return call.Instance == at.Instance }) {
			all = false
			return
		}
		stack = append(slices.Clip(stack), unroll.Call{Instance: at.Instance, At: at.Instr})
		if at.Instr.Op != ir.Call {
			stacks = append(stacks, stack)
			return
		}
		for _, callee := range at.Instance.Callees(at.Instr) {
			all = all && callee != top.Instance
			for _, next := range leads[callee] {
				descend(stack, next)
			}
		}
	}
	descend(nil, top)
	return stacks, all
}
