package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// stack is the calls of the running task, and on top of them those of the active handlers.
type stack struct {
	frames []frame
	locals []origin
	// pc is zero if the task has ended.
	pc int32
}

type frame struct {
	*routine
	// back is the op to go on at, and locals how many there were before.
	back, locals int32
}

// parked is a stack with the registers of its calls, innermost first. It does not change.
type parked struct {
	stack
	regs []value
}

// arrival is an active handler.
type arrival struct {
	handler *ir.Handler
	// depth is the number of frames below its own.
	depth int
	// cue is the index of its stimulus in the script, or -1 if that was an earlier one.
	cue int
	// outer is what it has interrupted.
	outer actor
}

// actor identifies the activation that runs, and its entry function.
type actor struct {
	activation int32
	context    ir.ObjectID
}

const mostFrames, workOfParking = 200, 100

// occupy frees the registers of a function for a call, and vacate gives them back to the call before.
func (r *Machine) occupy(f *routine) {
	if r.calls[f.Object]++; r.calls[f.Object] > 1 {
		r.shadowed = append(r.shadowed, r.regs[f.from:f.to]...)
		r.work += int(f.to-f.from) / 8
	}
}

func (r *Machine) vacate(f *routine) {
	if r.calls[f.Object]--; r.calls[f.Object] > 0 {
		rest := len(r.shadowed) - int(f.to-f.from)
		copy(r.regs[f.from:f.to], r.shadowed[rest:])
		r.shadowed = r.shadowed[:rest]
	}
}

func (r *Machine) enter(f *routine, args []value) {
	r.occupy(f)
	r.frames, r.pc = append(r.frames, frame{f, r.pc, int32(len(r.locals))}), f.entry
	for _, reg := range f.zeroed {
		r.regs[reg] = value{}
	}
	for i, param := range f.Params[:min(len(f.Params), len(args))] {
		args[i].bits &= ir.Mask(f.Regs[param].Width)
		r.regs[f.from+int32(param)] = args[i]
	}
}

// routineAt returns the function at an address, or nil.
func (r *Machine) routineAt(address *value) *routine {
	if in := r.instance(address.origin); in.address == address.bits {
		return r.routines[in.object]
	}
	return nil
}

func (r *Machine) call(o *op, address *value) {
	f := r.routineAt(address)
	if f == nil {
		r.observer.Fault(o.instr)
	}
	if f == nil || len(r.frames) > mostFrames || r.work > 2*r.limit {
		r.halted = true
		return
	}
	r.args = r.args[:0]
	for _, arg := range o.args {
		r.args = append(r.args, r.regs[arg])
	}
	r.enter(f, r.args)
}

func (r *Machine) leave(result value) {
	f := r.frames[len(r.frames)-1]
	for _, local := range r.locals[f.locals:] {
		r.kill(local)
	}
	r.vacate(f.routine)
	r.frames, r.locals, r.pc = r.frames[:len(r.frames)-1], r.locals[:f.locals], f.back
	switch n := len(r.nest); {
	case n > 0 && r.nest[n-1].depth == len(r.frames):
		r.withdraw()
	case len(r.frames) == 0:
		r.finish(result)
	default:
		call := &r.ops[r.pc-1]
		result.bits &= call.mask
		r.regs[call.dst] = result
	}
}

func (r *Machine) arrive(h *ir.Handler, cue int) {
	r.nest = append(r.nest, arrival{h, len(r.frames), cue, r.actor})
	r.actor = actor{r.activations, h.Func.Object}
	r.activations++
	r.arrivals++
	r.timedOut = false
	r.recorder.arrive(r.activation, h)
	r.force(h.OnEntry)
	r.enter(r.routines[h.Func.Object], nil)
}

func (r *Machine) withdraw() {
	last := r.nest[len(r.nest)-1]
	r.recorder.end(r.activation)
	r.force(last.handler.OnReturn)
	r.nest, r.actor, r.sections = r.nest[:len(r.nest)-1], last.outer, 0
	r.stimulate()
	r.alert()
}

// park takes the stack off the machine.
func (r *Machine) park() *parked {
	p := &parked{stack: stack{slices.Clone(r.frames), slices.Clone(r.locals), r.pc}}
	for _, f := range slices.Backward(r.frames) {
		p.regs = append(p.regs, r.regs[f.from:f.to]...)
		r.vacate(f.routine)
	}
	r.stack, r.work = stack{r.frames[:0], r.locals[:0], 0}, r.work+workOfParking+len(p.regs)/2
	return p
}

func (r *Machine) unpark(p *parked) {
	r.stack = stack{append(r.frames[:0], p.frames...), append(r.locals[:0], p.locals...), p.pc}
	rest := len(p.regs)
	for _, f := range r.frames {
		r.occupy(f.routine)
		rest -= int(f.to - f.from)
		copy(r.regs[f.from:f.to], p.regs[rest:])
	}
}
