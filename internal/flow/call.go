package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// functionsAt returns the functions that an address may be of, and whether it is always one of them.
func (a *analysis) functionsAt(address value.Value) (functions []*ir.Function, always bool) {
	always = address.Plain.Empty()
	for _, part := range address.Parts {
		o := a.objects[part.Object]
		if o.Func != nil && part.Bits.Has(o.Address) {
			functions = append(functions, o.Func)
		}
		always = always && o.Func != nil && part.Bits.Is(o.Address)
	}
	return functions, always
}

func (r *run) call(instr *ir.Instr, n *node) {
	args := make([]value.Value, len(instr.Args)-1)
	for i, arg := range instr.Args[1:] {
		args[i] = r.operand(arg)
	}
	before, inner := r.machine, r.machine
	inner.atomic, inner.own = min(inner.atomic, 1), r.lend(args)
	functions, _ := r.functionsAt(r.operand(instr.Args[0]))
	n.callees = n.callees[:0]
	r.commit(r.recent)
	var returned ending
	var results []value.Value
	for _, f := range functions {
		pointees := r.handOn(instr, f)
		callee := r.instanceFor(family{context: r.in.Context, fn: f}, args, pointees, inner)
		n.callees = append(n.callees, callee)
		r.enter(callee, args, inner, pointees)
		callee.waiting.add(r.place)
		if callee.returned.reached {
			r.absorb(callee)
			after := r.resume(before, callee.returned.machine)
			after.own = r.takeBack(instr, before.own, &callee.conduct).union(callee.returned.own)
			returned.add(after)
			results = append(results, callee.result.Value)
		}
		if callee.exited.reached {
			r.machine = r.resume(before, callee.exited.machine)
			r.end(ir.Exit, value.Value{})
		}
	}
	if returned.reached {
		if instr.Dst != 0 {
			r.unanchor(instr.Dst)
			r.regs[instr.Dst] = value.JoinAll(results).Resize(r.widthOf(instr.Dst))
		}
		r.leave(0, returned.machine)
	}
}

// resume returns the caller's machine after a call. The callee's effect, rather than its final
// state, keeps what the callee leaves alone apart from what its other callers had there.
func (a *analysis) resume(caller, callee machine) machine {
	if callee.effect != a.hardware.identity {
		caller.control = caller.control.then(callee.effect).within(callee.control)
		caller.effect = caller.effect.then(callee.effect)
	}
	caller.must, caller.written = callee.must.union(caller.must.minus(a.lockTokens)), caller.written.union(callee.written)
	caller.phases, caller.latching = callee.phases, callee.latching
	caller.may, caller.yielding = callee.may, callee.yielding
	return caller
}

// end leaves the instance by Return or by Exit.
func (r *run) end(op ir.Op, result value.Value) {
	in := r.in
	r.commit(r.recent)
	for _, id := range in.layout.locals {
		r.machine.own = r.machine.own.minus(r.objects[id].facts)
	}
	result = result.Loosen(func(id ir.ObjectID) bool { return slices.Contains(in.layout.locals, id) })
	if endsAll := in.isRoot && in.Context == r.entry && op == ir.Return && r.program.Scheduler.Policy == ir.FreeThreads; !endsAll {
		for _, id := range in.layout.locals {
			r.outlive(r.objects[id])
		}
	}
	if in.Context.Handler == nil && (in.isRoot || op == ir.Exit) {
		r.finishTask(result)
	}
	var changed bool
	if op == ir.Exit {
		changed = in.exited.add(r.machine)
	} else {
		changed = in.returned.add(r.machine)
		changed = r.grow(&in.result, result, r.Params.Flow.CallDelay, in.layout.thresholds) || changed
	}
	if changed {
		r.wake(&in.waiting)
		for _, g := range in.arrivesIn {
			r.invalidate(g)
		}
		if in.arrivesIn = nil; in.isRoot && r.crowd != nil {
			r.crowd.stale = true
		}
	}
}
