package concolic

import (
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// position is where a run stands. What it points to never changes, so a copy is enough to come back to it.
type position struct {
	actor // the one that runs
	progress
	activations, arrivals, allocations int
	assumed                            *assumedFrame
	// followed is how many forks of the guide lie behind.
	followed int
	// star is the number of the victim, and tasks has those that a run from reset has created.
	star  int
	tasks []task
	// turning is set if the actor has just done its errand.
	turning bool
}

// actor is one activation.
type actor struct {
	number int
	*frame
	block *ir.Block
	next  int
	// open is the innermost choice that decides whether the next instruction runs.
	open   *region
	record memory.Value
	atomic int
	// latest is the step of its latest event, and piece what the first piece of that has touched.
	latest stepID
	// stayed is the latest event after which it could not be switched away from.
	stayed stepID
	// helped is the latest step at which a helper has come.
	helped stepID
	piece  touch
	// underWay is set once it has made a whole access.
	underWay bool
	errand   errand
	// outer goes on when this one is through.
	outer *actor
}

// frame is one call.
type frame struct {
	instance *flow.Instance
	*outline
	// firstReg and firstLoop say where its part of the history's registers and loops begins.
	firstReg, firstLoop int
	compass             window.Compass
	caller              *frame
	call                *ir.Instr // in the caller
	around              *region   // of that call
}

// region is the code that runs because of a step, up to the block at which the other way would join it.
type region struct {
	step  stepID
	join  *ir.Block
	outer *region
}

// assumedFrame is a call that is under way at the start.
type assumedFrame struct {
	actor  int
	at     window.Point
	regs   map[ir.Reg]memory.Value
	record memory.Value
	inner  *assumedFrame // the one that was assumed before, of any actor
}

func (a *actor) context() *flow.Context { return a.instance.Context }
func (p *position) isVictim() bool      { return p.number == p.star }

func (w *run) newFrame(in *flow.Instance) *frame {
	o := w.outline(in.Func)
	return &frame{instance: in, outline: o, firstReg: w.regs.grow(len(in.Func.Regs)), firstLoop: w.loops.grow(len(o.loops))}
}

// topOf returns an activation that has yet to begin.
func (w *run) topOf(root *flow.Instance, number int, record memory.Value) actor {
	return actor{number: number, frame: w.newFrame(root), block: root.Func.Blocks[0], record: record}
}

// assume returns an activation that is under way, of which only the innermost call is chosen so far.
func (w *run) assume(number int, at window.Point) actor {
	a := actor{number: number, record: w.recordOf(at.Instance.Context)}
	w.assumeFrame(&a, at)
	return a
}

func (w *run) assumeFrame(a *actor, at window.Point) {
	a.frame, a.block, a.next = w.newFrame(at.Instance), at.Instr.Block, at.Instr.Index()
	w.assumed = &assumedFrame{a.number, at, w.registersAt(a.number, at), a.record, w.assumed}
	for reg, v := range w.assumed.regs {
		w.regs.items[a.firstReg+int(reg)] = value{Value: v, print: uint32(v.Bits)}
	}
}

// compassOf returns the compass that a call would have on a route.
func (w *run) compassOf(f *frame, route window.Route) window.Compass {
	if f.caller == nil {
		return w.router.Outward(f.instance, route)
	}
	return w.compassOf(f.caller, route).Into(f.call, f.instance)
}

// steered returns a stack of calls whose compasses point at the end of a route.
func (w *run) steered(f *frame, route window.Route) *frame {
	steered := *f
	if f.caller == nil {
		steered.compass = w.router.Outward(f.instance, route)
	} else {
		steered.caller = w.steered(f.caller, route)
		steered.compass = steered.caller.compass.Into(f.call, f.instance)
	}
	return &steered
}
