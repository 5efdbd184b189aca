package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// reach is locate for a running segment, which must run again if a heap object turns out larger.
func (r *run) reach(part value.Part, size int) (p footprint, some, all bool) {
	if part.Allocated {
		r.objects[part.Object].lifetime.add(r.place)
	}
	return r.locate(part, int64(size))
}

// loadStep returns what the load at a step gives, of so many bytes.
func (r *run) loadStep(instr *ir.Instr, s *step, size int) value.Value {
	r.gathering = size > instr.Size
	v, known := r.loadPointee(instr)
	if !known {
		v = r.loadLawfully(instr, s, size)
	}
	if r.gathering = false; !v.Empty() {
		r.noteTested(instr, s.address, size, v)
	}
	return v
}

func (r *run) loadLawfully(instr *ir.Instr, s *step, size int) value.Value {
	if !r.disciplined {
		return r.load(s.address, size)
	}
	isPointer := r.isPointer(instr)
	v, valid := r.loadValid(s.address, size, isPointer)
	// An unbounded address may well be that of memory that the program does not declare.
	if unbounded := s.address.Plain.Span >= ir.Mask(r.program.PointerBits)/2; s.garbage || !valid && !isPointer && unbounded {
		return v.Join(value.Of(value.Any(8 * size)))
	}
	return v
}

func (r *run) load(address value.Value, size int) value.Value {
	v, valid := r.loadValid(address, size, false)
	if !valid {
		return v.Join(value.Of(value.Any(8 * size)))
	}
	return v
}

// loadValid returns what a load gives if it is valid, and whether it always is.
func (r *run) loadValid(address value.Value, size int, intact bool) (value.Value, bool) {
	values := make([]value.Value, 0, 4)
	valid := address.Plain.Empty()
	for _, part := range address.Parts {
		p, some, all := r.reach(part, size)
		valid = valid && all && !r.mayDangle(&r.machine, part)
		if !some {
			continue
		}
		v := r.read(part, p, intact)
		if !intact && r.isOverrun(r.objects[part.Object], p, all) {
			v = value.Of(v.Bits())
		}
		if part.Object == ir.Device {
			v = r.loadDevice(p, v)
		}
		values = append(values, v)
	}
	return value.JoinAll(values), valid
}

// mayDangle reports whether the pointer may have outlived its instance.
func (a *analysis) mayDangle(m *machine, part value.Part) bool {
	o := a.objects[part.Object]
	return o.freedLoosely || part.Loose && (o.freed || o.outlived) || part.Own && (o.freed || o.discarded) && !a.knows(m, part, alive)
}

// outlive notes that an instance of a Local may die while a loose pointer to it remains.
func (a *analysis) outlive(o *object) {
	if !o.outlived {
		o.outlived = true
		a.wake(&o.lifetime)
	}
}

// loadDevice keeps the origins that were stored in a register, but only its control bits.
func (r *run) loadDevice(p footprint, stored value.Value) value.Value {
	bits := value.Any(int(8 * p.size))
	if p.exact() {
		bits = r.assemble(int(p.size), func(offset int) value.Value {
			return value.Of(r.hardware.read(r.machine.control, uint64(p.first)+uint64(offset)))
		}).Plain
	}
	return stored.Map(func(value.Number) value.Number { return bits })
}

func (r *run) allocate(instr *ir.Instr) value.Value {
	o := r.objects[instr.Object]
	if o.Storage == ir.Heap {
		lo, hi := r.operand(instr.Args[0]).Bits().Bounds()
		least, most := min(o.leastSize, int64(min(lo, largestObject))), max(o.mostSize, int64(min(hi, largestObject)))
		if least != o.leastSize || most != o.mostSize {
			o.leastSize, o.mostSize = least, most
			r.wake(&o.lifetime)
		}
	}
	r.renew(instr, o)
	return value.Into(o.Object, value.Exactly(r.program.PointerBits, o.Address))
}

// free ends lives. The end of a scope only loosens the pointers in the registers of its own call.
func (r *run) free(address value.Value) {
	for _, part := range address.Parts {
		o := r.objects[part.Object]
		if !part.Allocated {
			continue
		}
		if slices.Contains(r.in.layout.locals, o.ID) && !part.Loose && !r.passedIn(part.Object) {
			r.loosenRegisters(part.Object)
			r.outlive(o)
		} else {
			r.release(part, o)
		}
	}
}

// passedIn reports whether the running instance may have got a pointer to the object from its caller.
func (r *run) passedIn(id ir.ObjectID) bool {
	for _, param := range r.in.nodes[0].regs {
		for _, part := range param.Parts {
			if part.Object == id {
				return true
			}
		}
	}
	return false
}

func (r *run) loosenRegisters(id ir.ObjectID) {
	same := func(other ir.ObjectID) bool { return other == id }
	for _, reg := range r.segment.live {
		r.regs[reg] = r.regs[reg].Loosen(same)
	}
	for _, instr := range r.segment.instrs {
		r.regs[instr.Dst] = r.regs[instr.Dst].Loosen(same)
	}
}

func (r *run) extent(address value.Value, width int) value.Value {
	zero := value.Exactly(width, 0)
	var result value.Number
	if !address.Plain.Empty() {
		result = zero
	}
	for _, part := range address.Parts {
		o := r.objects[part.Object]
		p, some, all := r.reach(part, 1)
		if !all || o.ReadOnly || o.Storage == ir.Fixed {
			result = result.Join(zero)
		}
		if some && !o.ReadOnly && o.Storage != ir.Fixed {
			result = result.Join(value.Between(64, uint64(max(o.leastSize-p.last, 0)), uint64(o.mostSize-p.first)).Resize(width))
		}
	}
	return value.Of(result)
}

// havoc does all that an Unsupported instruction is assumed to.
func (r *run) havoc(instr *ir.Instr, s *step) {
	s.address = value.Value{}
	for _, arg := range instr.Args {
		s.address = s.address.Join(value.Value{Parts: r.operand(arg).Parts}.Map(func(value.Number) value.Number {
			return value.Any(r.program.PointerBits)
		}))
	}
	r.write(s.address, 1, value.Of(value.Any(8)), false)
	for i := range r.hardware.tracked {
		r.changeControl(i, unknown)
	}
}
