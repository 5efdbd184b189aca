package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// callGraph says which functions may call which. A call through a pointer may go to any
// function whose address is taken.
type callGraph struct {
	callees  map[*ir.Function][]*ir.Function
	indirect map[*ir.Function]bool
	pointees []*ir.Function
	tasks    []*ir.Function // those that a task may start in
}

func (l *loader) callGraph() *callGraph {
	g := &callGraph{callees: map[*ir.Function][]*ir.Function{}, indirect: map[*ir.Function]bool{}}
	taken := func(id ir.ObjectID) {
		if id != 0 && l.program.Objects[id].Func != nil {
			g.pointees = append(g.pointees, l.program.Objects[id].Func)
		}
	}
	for _, o := range l.program.Objects[ir.Device+1:] {
		for _, pointee := range o.Pointers {
			taken(pointee)
		}
	}
	var started []*ir.Function
	for _, instr := range l.program.Instrs[1:] {
		args, caller := instr.Args, instr.Block.Func
		if callee := l.program.Callee(instr); callee != nil {
			args, g.callees[caller] = args[1:], append(g.callees[caller], callee)
		} else if instr.Op == ir.Call {
			g.indirect[caller] = true
		}
		if instr.Op == ir.Spawn {
			started = append(started, l.functionAt(instr.Args[0]))
		}
		for _, arg := range args {
			taken(arg.Origin)
		}
	}
	if g.tasks = started; slices.Contains(started, nil) {
		g.tasks = g.pointees
	}
	return g
}

// reach returns the functions that may run in a call of one of the roots, themselves included.
func (g *callGraph) reach(roots ...*ir.Function) map[*ir.Function]bool {
	reached, indirect := map[*ir.Function]bool{}, false
	for work := slices.Clone(roots); len(work) > 0; {
		f := work[len(work)-1]
		if work = work[:len(work)-1]; reached[f] {
			continue
		}
		reached[f], work = true, append(work, g.callees[f]...)
		if g.indirect[f] && !indirect {
			indirect, work = true, append(work, g.pointees...)
		}
	}
	return reached
}
