package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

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
	r.hardware.writes(r.machine.control, s.address, instr.Size, s.mask, s.data, r.changeControl)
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
		r.notePointee(instr, s.address, data)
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
	if o := r.objects[k.object]; o.IsDynamic() || o.isRecord || !r.uses(tuning.PendingStores) {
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
	bits := value.Blend(width, mask, data.Bits(), old.Bits())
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
