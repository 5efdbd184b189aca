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
	r.splitting = size > instr.Size && r.gap.company() != 0
	v := r.loadLawfully(instr, s, size)
	if r.splitting = false; !v.Empty() {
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

func (r *run) store(instr *ir.Instr, s *step) {
	width := 8 * instr.Size
	data := r.operand(instr.Args[len(instr.Args)-1]).Resize(width)
	bits := data.Bits()
	s.mask, s.data = known{ones: ir.Mask(width)}, known{bits.Zeros, bits.Ones}
	if instr.Op == ir.SetBits {
		s.mask = r.known(instr.Args[1])
		data = r.blend(instr, s.address, data)
	}
	r.noteStray(instr, s.address)
	r.hardware.writes(s.address, instr.Size, s.mask, s.data, r.changeControl)
	r.restore(instr, s)
	r.weak = r.program.Sites[instr.Site].Weak
	if r.storeFilling(instr, data) {
		return
	}
	if hidden := r.births[instr]; hidden != 0 {
		for i := range instr.Size {
			if hidden>>i&1 == 0 {
				r.write(r.offsetBy(s.address, i), 1, r.byteOf(data, i, instr.Size), false)
			}
		}
		return
	}
	if t := &r.transit; t.wide == nil {
		r.assign(instr, s.address, instr.Size, data)
	} else if instr == t.last() {
		r.assign(t.pieces[0], t.address, t.size, t.value)
	}
}

// assign is the write of a store, which may replace what is known of a cell.
func (r *run) assign(instr *ir.Instr, address value.Value, size int, data value.Value) {
	c, certain := r.cellAt(address, size)
	until := r.in.layout.lastMention(instr)
	if i := r.recall(c); certain && i >= 0 {
		r.recent = slices.Delete(r.recent, i, i+1) // what was pending is overwritten
	}
	if !certain || until == 0 {
		r.write(address, size, data, false)
	} else {
		k := &knowledge{cell: c, value: data.Loosen(anyObject), split: r.splits(), until: until}
		r.hold(k, address, data)
		r.linkTest(instr, k)
	}
	if certain {
		r.noteWritten(&r.machine, c, data)
		r.relatch(instr, c)
	}
}

// hold stores to a cell that the call goes on to follow.
func (r *run) hold(k *knowledge, address, data value.Value) {
	if o := r.objects[k.object]; o.IsDynamic() || o.isRecord {
		r.write(address, int(k.at.size), data, false)
	} else {
		r.share(data)
		r.disturb(address.Parts[0], k.at)
		key := r.writeKey(address.Parts[0], k.at)
		key.held = true
		k.pending, k.write = k.value, r.put(key, data)
	}
	r.remember(k)
}

func (r *run) writeKey(part value.Part, p footprint) writeKey {
	key := writeKey{object: part.Object, footprint: p, actor: r.actor(), phases: r.machine.phases, private: isPrivate(part)}
	if r.splits() {
		key.split, key.closed = true, r.closedIn(r.gap)
	}
	return key
}

// blend returns what a SetBits leaves in memory.
func (r *run) blend(instr *ir.Instr, address, data value.Value) value.Value {
	width := 8 * instr.Size
	if overwrites(instr) && len(data.Parts) == 0 || len(address.Parts) == 1 && address.Parts[0].Object == ir.Device {
		return value.Of(data.Bits())
	}
	mask, old := r.operand(instr.Args[1]).Bits().Resize(width), r.load(address, instr.Size)
	others := value.Compute(ir.Xor, width, mask, value.Exactly(width, ir.Mask(width)))
	bits := value.Compute(ir.Or, width, value.Compute(ir.And, width, old.Bits(), others), value.Compute(ir.And, width, data.Bits(), mask))
	return old.Join(data).Map(func(value.Number) value.Number { return bits }).Join(value.Of(bits))
}

func (a *analysis) offsetBy(address value.Value, offset int) value.Value {
	return address.Map(func(n value.Number) value.Number { return n.Plus(uint64(offset)) })
}

func (r *run) write(address value.Value, size int, data value.Value, byKernel bool) {
	r.share(data)
	for _, part := range address.Parts {
		o := r.objects[part.Object]
		p, some, all := r.reach(part, size)
		data := data
		if (size < r.program.PointerBits/8 || o.Storage == ir.Fixed) && r.isOverrun(o, p, all) {
			data = value.Of(data.Bits())
		}
		if !some || o.ReadOnly || part.Object == ir.Device && len(data.Parts) == 0 {
			continue
		}
		r.disturb(part, p)
		key := r.writeKey(part, p)
		key.byKernel = byKernel
		r.put(key, data)
		if o.isRecord && !byKernel {
			r.noteSuspension(part.Object, p, data)
		}
	}
}

func (r *run) changeControl(i int, effect outcomes) {
	m := &r.machine
	m.control, m.effect = m.control.with(i, m.control.at(i).then(effect)), m.effect.with(i, m.effect.at(i).then(effect))
	r.noteTaskWrite(i, effect)
	r.noteEnabling(i, effect)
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

// release frees an instance behind the back of the other pointers to it.
func (r *run) release(part value.Part, o *object) {
	before := o.deaths
	o.lifetime.add(r.place)
	switch {
	case part.Loose:
		o.freed, o.freedLoosely = true, true
	case r.knows(&r.machine, part, unshared):
		o.discarded = true
	default:
		o.freed = true
	}
	if r.lose(r.fact(o, alive)); o.deaths != before {
		r.wake(&o.lifetime)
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
