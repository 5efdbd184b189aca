package vm

import "github.com/irqcheck/irqcheck/ir"

// perform executes what is neither pure nor a jump, unless another context takes over. It reports whether the machine has more to do.
func (r *Machine) perform(o *op, x, y *value) bool {
	if r.alerted && o.step || o.trapped {
		if displaced, goesOn := r.attend(o); displaced {
			return goesOn
		}
	}
	if (o.code == ir.Wait || o.code == ir.Lock) && r.blocks() {
		return r.schedule()
	}
	if c := r.recorder; c != nil {
		if c.stopped = c.stops != nil && o.step && c.stops(o.instr); c.stopped {
			r.halted = true
			return false
		}
		c.count(r.activation, o)
	}
	r.pc++
	switch o.code {
	case ir.Load, ir.Store, ir.SetBits:
		r.access(o, x, y)
	case lap:
		return !r.isIdle(o)
	case ir.Call:
		r.call(o, x)
	case ir.Return:
		r.work += int(o.length)
		r.leave(*x)
	case ir.Exit:
		for result, activation := *x, r.activation; r.activation == activation && r.pc != 0; {
			r.leave(result)
		}
	default:
		r.regs[o.dst] = r.intrinsic(o, x, y)
	}
	return !r.halted && r.pc != 0
}

func (r *Machine) intrinsic(o *op, x, y *value) (result value) {
	switch o.code {
	case ir.Input:
		return r.input(o, 0, 0, o.mask, o.mask)
	case ir.Alloc:
		return r.allocate(r.program.Objects[o.instr.Object], x.bits)
	case ir.Extent:
		return value{bits: r.extent(x)}
	case ir.Self:
		if len(r.nest) == 0 {
			return r.tasks[r.running].record
		}
	case ir.Assume:
		r.halted = x.bits == 0
	case ir.Free:
		if !r.kill(x.origin) && x.bits != 0 {
			r.observer.Fault(o.instr)
		}
	case ir.Assert:
		if x.bits == 0 {
			r.observer.Fault(o.instr)
		}
	case ir.AtomicBegin:
		r.sections++
	case ir.AtomicEnd:
		r.sections = max(0, r.sections-1)
		r.alert()
	case ir.Spawn, ir.Wait, ir.Lock, ir.Unlock:
		return r.synchronise(o, x, y)
	case ir.Halt, ir.Unsupported:
		r.halted = true
	}
	return result
}

func (r *Machine) access(o *op, address, data *value) {
	size, object := o.instr.Size, r.instance(address.origin).object
	var at slot
	if address.origin == device {
		at = r.accessDevice(o, address.bits, data)
	} else if at = r.locate(address, size, o.code != ir.Load); at == 0 {
		if r.observer.Fault(o.instr); o.code == ir.Load {
			r.regs[o.dst] = r.input(o, 0, 0, o.mask, o.mask)
		}
		return
	} else if o.code == ir.Load {
		v := r.read(at, size)
		if v.bits &= o.mask; v.label != 0 {
			v.label = r.taint.confirm(v)
		}
		r.regs[o.dst] = v
	} else {
		r.store(o, at, *data)
	}
	if o.watched {
		r.observer.Access(o.instr, object, at)
	}
}

func (r *Machine) store(o *op, at slot, v value) {
	if o.code == ir.SetBits {
		old := r.read(at, o.instr.Size)
		v = value{bits: old.bits&^v.bits | r.regs[o.z].bits&v.bits, origin: old.origin}
	}
	r.write(at, o.instr.Size, v)
	if r.hasTasks && r.program.Sites[o.instr.Site].Hidden {
		r.alert()
	}
}

func (r *Machine) accessDevice(o *op, address uint64, data *value) slot {
	switch o.code {
	case ir.Load:
		r.regs[o.dst] = r.loadDevice(o, address)
	case ir.Store:
		r.storeDevice(address, o.instr.Size, ^uint64(0), data.bits)
	default:
		r.storeDevice(address, o.instr.Size, data.bits, r.regs[o.z].bits)
	}
	return r.deviceSlot(address)
}

// mostLaps is how many turns a main loop gets for each stimulus, if it never comes back to the same state.
const mostLaps = 3

// isIdle reports, at the head of a loop, whether nothing more will come of it without a stimulus.
func (r *Machine) isIdle(o *op) bool {
	signature := r.stimuli + r.digest
	for _, reg := range o.args {
		signature = scramble(signature) + r.regs[reg].bits
	}
	if o.instr.Block.Loop.Endless {
		r.laps++
	}
	repeats := signature == r.regs[o.dst].bits
	r.regs[o.dst].bits = signature
	r.restless = !repeats && (r.work > r.deadline || r.laps > mostLaps)
	return repeats || r.restless
}
