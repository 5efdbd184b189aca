package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// survey is what is known of an instance once the fixed point stands.
type survey struct {
	visit    int
	order    int    // callees have smaller ones, but for recursion
	handlers bitset // that may run while it is under way
	count    count
	startUp  bool     // some chain of calls leads to it outside all endless loops
	crossing exposure // of the ways from its entry to a Return
	passing  []exposure
	skips    []skip
	tracing
}

// count says how often something happens in one execution.
type count uint8

const (
	uncounted count = iota
	often
	once
)

// reached is the part of the fixed point that is left when superseded instances are dropped.
type reached struct {
	visit     int
	live      []*Instance // callees first
	liveGap   []*gap
	collected bitset // members of the crowd
	spawns    map[*Context][]CallEdge
}

// collect finds the instances and gaps that the entry leads to.
func (a *analysis) collect() {
	a.reached = reached{visit: a.visit + 1, spawns: map[*Context][]CallEdge{}}
	for _, c := range a.handlers {
		c.Roots = nil
	}
	a.collectInstance(a.entry.Roots[0])
}

func (a *analysis) collectInstance(in *Instance) {
	if in.visit == a.visit {
		return
	}
	in.survey, in.Callers = survey{visit: a.visit}, nil
	if in.isRoot && in.Context.Handler != nil {
		in.Context.Roots = append(in.Context.Roots, in)
	}
	for i := range in.nodes {
		for _, callee := range in.nodes[i].callees {
			a.collectInstance(callee)
			callee.Callers = append(callee.Callers, CallEdge{in, in.layout.segments[i].last()})
		}
	}
	in.order, a.live = len(a.live), append(a.live, in)
	in.eachGap(a.collectGap)
	for instr, s := range in.reachedSteps {
		if instr.Op != ir.Spawn {
			continue
		}
		for _, f := range a.startedBy(instr, s) {
			task := a.taskOf[f]
			a.spawns[task] = append(a.spawns[task], CallEdge{in, instr})
			a.collectInstance(task.Roots[0])
		}
	}
}

func (a *analysis) collectGap(g *gap) {
	if g.visit != a.visit {
		g.visit, a.liveGap = a.visit, append(a.liveGap, g)
		for _, root := range g.arrivals {
			a.collectInstance(root)
		}
		a.collectCrowd(g)
	}
}

func (in *Instance) reachedSteps(yield func(*ir.Instr, *step) bool) {
	for i, instr := range in.layout.steps {
		if in.steps[i].reached && !yield(instr, &in.steps[i]) {
			return
		}
	}
}

func (in *Instance) stepOf(instr *ir.Instr) *step { return &in.steps[in.layout.stepFrom(instr)] }

func (in *Instance) eachGap(visit func(*gap)) {
	var last *gap
	once := func(g *gap) {
		if g != nil && g != last {
			last = g
			visit(g)
		}
	}
	for i := range in.steps {
		once(in.steps[i].gap)
	}
	for i := range in.nodes {
		once(in.nodes[i].gap)
	}
}

// unsettle reports whether the fixed point relied on something that has proved false, and if so sets it going again.
func (a *analysis) unsettle() bool {
	for _, task := range a.tasks[1:] {
		if !task.Many && len(a.spawns[task]) > 0 && !a.runsOnce(task.Roots[0]) {
			task.Many, a.unsettled = true, true
			a.reconsiderViews()
		}
	}
	if broke := a.checkLatches(); !a.unsettled {
		return broke
	}
	a.unsettled = false
	a.invalidateTaskGaps()
	a.scheduleAll()
	return true
}

func (a *analysis) runsOnce(in *Instance) bool {
	if in.count == uncounted {
		in.count = often
		starts := in.Callers
		if in.isRoot {
			starts = a.spawns[in.Context]
		}
		if in == a.entry.Roots[0] || a.happensOnce(starts) {
			in.count = once
		}
	}
	return in.count == once
}

// happensOnce reports whether, of all these instructions, at most one is executed, and only once.
func (a *analysis) happensOnce(places []CallEdge) bool {
	return len(places) == 1 && places[0].Instr.Block.Loop == nil && a.runsOnce(places[0].Instance)
}

func (f *Facts) survey() {
	f.Contexts = slices.Concat([]*Context{f.entry}, f.handlers, f.tasks[1:])
	f.Contexts = slices.DeleteFunc(f.Contexts, func(c *Context) bool { return len(c.Roots) == 0 || c.Roots[0].visit != f.visit })
	for id, c := range f.Contexts {
		c.ID = id
	}
	f.tasks = slices.DeleteFunc(slices.Clone(f.Contexts), func(c *Context) bool { return c.Handler != nil })
	f.callers = map[*ir.Function][]*Instance{}
	for _, in := range f.live {
		f.callers[in.Func] = append(f.callers[in.Func], in)
	}
	for _, task := range f.tasks {
		task.Roots[0].markStartUp()
	}
	f.findHalfWritten()
	f.findNesting()
	f.findTrust()
	f.findExposures()
	f.findMissingCalls()
	f.findEscapes()
	f.indexAccesses()
}

func (in *Instance) markStartUp() {
	if in.startUp {
		return
	}
	in.startUp = true
	for i := range in.nodes {
		for _, callee := range in.nodes[i].callees {
			if in.layout.segments[i].block.MainLoop() == nil {
				callee.markStartUp()
			}
		}
	}
}

// findEscapes marks the objects to which a pointer may lie where another activation can find it.
func (f *Facts) findEscapes() {
	f.escapes = make([]bool, len(f.objects))
	var mark func(id ir.ObjectID)
	mark = func(id ir.ObjectID) {
		if f.escapes[id] {
			return
		}
		f.escapes[id] = true
		for _, w := range f.objects[id].writes {
			for _, part := range w.Parts {
				mark(part.Object)
			}
		}
	}
	for _, o := range f.objects[1:] {
		if o.Storage != ir.Local && o.Storage != ir.Heap {
			mark(o.ID)
		}
	}
	for _, task := range f.tasks {
		for _, part := range slices.Concat(task.argument.Parts, task.record.Parts) {
			mark(part.Object)
		}
	}
}
