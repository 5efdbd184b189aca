package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// From reset, a task gets to run once the entry function has started the scheduler, and every more urgent task has blocked.

// task is one that the path has created, as it stood when it last ran.
type task struct {
	actor
	blocked bool
}

// nobody is the number of the victim until it runs.
const nobody = -1

// boots reports whether a run goes from reset through tasks.
func (t *Index) boots(s start) bool {
	return s.isReset() && (s.victim != t.facts.Contexts[0] || s.intruder != nil && s.intruder.Handler == nil)
}

// boot sends the entry function to where tasks can first run.
func (w *run) boot() {
	root, wanted := w.facts.Contexts[0].Roots[0], w.victim
	if wanted == root.Context {
		wanted = w.intruder
	}
	w.star, w.actor = nobody, w.topOf(root, 0, w.recordOf(root.Context))
	w.tasks = []task{{actor: w.actor}}
	w.setErrand(errand{site: w.firstChance(root, wanted), yields: wanted})
}

// spawn creates a task. It runs only if the run boots.
func (w *run) spawn(args [3]value) {
	number := w.activations
	w.activations++
	if !w.boots(w.start) {
		return
	}
	code := w.fix(args[0].Origin)
	for _, c := range w.facts.Contexts[1:] {
		if c.Handler != nil || len(c.Roots) == 0 || uint64(originOf(c.Func.Object)) != code {
			continue
		}
		t := task{actor: w.topOf(c.Roots[0], number, args[2].Value)}
		if params := c.Func.Params; len(params) > 0 {
			args[1].Bits = w.b.Resize(args[1].Bits, c.Func.Regs[params[0]].Width)
			w.regs.items[t.firstReg+int(params[0])] = args[1]
		}
		w.tasks = append(slices.Clip(w.tasks), t)
	}
}

// givesWay reports whether an actor that is only in the way can stop before an instruction.
func (w *run) givesWay(next *ir.Instr) bool {
	if w.errand.yields == nil || !next.Op.IsEvent() || w.atomic > 0 || next.Before > 0 {
		return false
	}
	if w.number == 0 {
		return w.facts.Admits(w.instance, next, w.errand.yields) && w.value(w.controller(&blame{}).Holds(w.program.Scheduler.Gates)) != 0
	}
	return next.Op == ir.Wait && ir.Patience(w.fix(w.operand(next.Args[1]).Bits)) != ir.NoWait && w.peek(w.operand(next.Args[0]), 0, 1) == 0
}

// peek returns the number that some bytes hold, which stays so. It is zero if they cannot be read.
func (w *run) peek(address value, offset, size int) uint64 {
	var c choice
	at := w.locate(&c, address, offset+size, false)
	if at.origin == 0 {
		return 0
	}
	return w.fix(w.load(&c, at.part(offset, size)).Bits)
}

// dispatch goes on with the task that is wanted next, or with one that must block before that can run.
func (w *run) dispatch(blocks bool) outcome {
	w.tasks = slices.Clone(w.tasks)
	w.tasks[slices.IndexFunc(w.tasks, func(t task) bool { return t.number == w.number })] = task{w.actor, blocks}
	wanted := w.victim
	if w.pending != 0 && w.intruder.Handler == nil {
		wanted = w.intruder
	}
	target := slices.IndexFunc(w.tasks, func(t task) bool { return t.context() == wanted })
	if target < 0 {
		return stuck
	}
	next := w.tasks[target]
	for _, t := range w.tasks {
		if !t.blocked && w.urgency(t) > w.urgency(next) {
			next = t
		}
	}
	if next.number != w.number {
		w.setBits(w.program.Scheduler.OnSwitch)
	}
	w.actor, w.turning = next.actor, false
	switch {
	case next.number != w.tasks[target].number:
		w.setErrand(errand{site: w.waitFrom(w.block, wanted), yields: wanted})
	case w.pending != 0 && wanted == w.intruder:
		w.setErrand(w.errands()[0])
	default:
		w.star, w.errand, w.floor = w.number, errand{}, max(w.floor, w.now())
		w.headOff()
	}
	return going
}

func (w *run) urgency(t task) uint64 { return w.peek(value{Value: t.record}, ir.TaskPriority, 2) }

// waitFrom returns the nearest site at which the present actor can let a task run, or zero.
func (w *run) waitFrom(block *ir.Block, other *flow.Context) ir.SiteID {
	return w.nearestWait(w.context(), other, func(site ir.SiteID) int {
		return w.compassOf(w.frame, window.Route{Last: site, Free: true}).From(block)
	})
}

// seeksWait reports whether the present actor is a task that need only block, wherever that is.
func (w *run) seeksWait() bool { return w.errand.yields != nil && w.number != 0 }

// findsOtherWait reports whether such a task can still do so from a block, and heads for that.
func (w *run) findsOtherWait(block *ir.Block) bool {
	if !w.seeksWait() {
		return false
	}
	w.setErrand(errand{site: w.waitFrom(block, w.errand.yields), yields: w.errand.yields})
	return w.errand.site != 0
}

// enablers returns the tasks that write to a gate of a handler which is shut at reset.
func (t *Index) enablers(handler *ir.Handler) []*flow.Context {
	return slices.DeleteFunc(slices.Clone(t.facts.Contexts[1:]), func(c *flow.Context) bool {
		return c.Handler != nil || len(c.Roots) == 0 || !slices.ContainsFunc(handler.Gates, func(gate ir.Bits) bool {
			return t.program.Controller.Bytes[gate.Address].Reset&gate.Mask != gate.Value && t.facts.Writers(deviceByte(gate.Address).Span).Has(c.ID)
		})
	})
}
