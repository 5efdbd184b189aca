package interp

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// digest is a 64-bit hash under way. Digests are added where order does not matter.
type digest uint64

func (d digest) mix(words ...int64) digest {
	for _, w := range words {
		high, low := bits.Mul64(uint64(d)^uint64(w)^0x9e3779b97f4a7c15, 0xd6e8feb86659fd93)
		d = digest(high^low) + d<<7
	}
	return d
}

func (d digest) place(at place) digest { return d.mix(int64(at.instance), at.offset) }
func (d digest) value(v value) digest  { return d.mix(int64(v.bits), int64(v.origin)) }
func (d digest) flag(set bool) digest  { return d.value(truth(set)) }
func (d digest) with(o digest) digest  { return d.mix(int64(o)) }

func (d digest) sites(notes []note) digest {
	var sum digest
	for i := range notes {
		sum += digest(1).mix(int64(notes[i].site))
	}
	return d.with(sum)
}

// fingerprinter hashes all that the future of a machine and of its detector depends on. It
// leaves out the numbers of events and handlers and the dead registers, so that paths meet.
type fingerprinter struct {
	program  *ir.Program
	liveness map[*ir.Function]ir.Liveness
	live     [][]ir.Reg    // by InstrID: the registers that are live just before it
	family   []ir.ObjectID // by ObjectID: the least object that Related links it to
	times    []int64
}

func newFingerprinter(p *ir.Program) *fingerprinter {
	f := &fingerprinter{program: p, liveness: map[*ir.Function]ir.Liveness{}, live: make([][]ir.Reg, len(p.Instrs))}
	for id := range p.Objects {
		f.family = append(f.family, ir.ObjectID(id))
	}
	for changed := true; changed; {
		changed = false
		for _, pair := range p.Related {
			if x, y := &f.family[pair[0].Object], &f.family[pair[1].Object]; *x != *y {
				*x, *y, changed = min(*x, *y), min(*x, *y), true
			}
		}
	}
	return f
}

func (f *fingerprinter) fingerprint(m *machine) uint64 {
	var memory digest
	for at, c := range m.memory.all() {
		if c.set {
			memory += digest(1).place(at).mix(int64(c.origin)<<16 | int64(c.bits)<<1 | int64(truth(c.written).bits))
		}
	}
	for at, reads := range m.earlyReads.all() {
		for _, read := range *reads {
			memory += digest(2).place(at).mix(int64(read.site), m.position(read))
		}
	}
	d := memory.mix(int64(m.lastTask), int64(len(m.tasks))).flag(m.atomic != nil)
	for _, in := range m.instances {
		if d = d.mix(int64(in.name.Object), in.size, int64(in.freed.site)).flag(in.alive); in.freed.site != 0 {
			d = d.mix(m.position(in.freed))
		}
	}
	for _, a := range m.tasks {
		d = d.mix(int64(a.status))
	}
	for a := range m.live {
		d = f.watch(f.activation(d, a), m, &a.watch)
	}
	return uint64(d)
}

// position tells the activation of a note from the other live ones, without its number.
func (m *machine) position(n note) int64 {
	var i int64
	for a := range m.live {
		if i++; a.number == int(n.activation) {
			return i
		}
	}
	return 0
}

func (f *fingerprinter) activation(d digest, a *activation) digest {
	d = d.mix(int64(slices.Index(f.program.Controller.Handlers, a.handler)), int64(a.sections), int64(len(a.frames))).value(a.record)
	for _, local := range a.locals {
		d = d.mix(int64(local))
	}
	for i := range a.frames {
		frame := &a.frames[i]
		next, overwritten := frame.instr(), ir.Reg(0)
		if i < len(a.frames)-1 {
			next, overwritten = frame.block.Instrs[frame.index+1], next.Dst
		}
		d = d.mix(int64(next.ID), int64(frame.locals))
		for _, r := range f.liveBefore(next) {
			if r != overwritten {
				d = d.value(a.registers[frame.registers+int(r)])
			}
		}
	}
	return d
}

func (f *fingerprinter) liveBefore(instr *ir.Instr) []ir.Reg {
	if f.live[instr.ID] != nil {
		return f.live[instr.ID]
	}
	block := instr.Block
	if f.liveness[block.Func] == nil {
		f.liveness[block.Func] = block.Func.Liveness()
	}
	live := []ir.Reg{}
	for _, succ := range block.Succs {
		live = append(live, f.liveness[block.Func][succ.Index]...)
	}
	for _, later := range slices.Backward(block.Instrs) {
		live = slices.DeleteFunc(slices.Clone(live), func(r ir.Reg) bool { return r == later.Dst })
		for _, arg := range later.Args {
			live = append(live, arg.Reg)
		}
		slices.Sort(live)
		live = slices.Compact(live)
		f.live[later.ID] = live
	}
	return f.live[instr.ID]
}

func (f *fingerprinter) watch(d digest, m *machine, w *watch) digest {
	sum := f.windows(m, w)
	for at, r := range w.region.all() {
		if len(r.own)+len(r.foreign) > 0 {
			sum += digest(3).place(at).sites(r.own).sites(r.foreign)
		}
	}
	for at, test := range w.tests.all() {
		if test.own.site != 0 {
			sum += digest(4).place(at).mix(int64(test.own.site)).sites(test.foreign)
		}
	}
	for _, h := range w.gates {
		sum += digest(5).place(h.at).mix(int64(h.bit), int64(h.own[0].site), int64(h.own[1].site), int64(h.own[2].site)).sites(h.foreign)
	}
	p := &w.pieces
	return d.with(sum).mix(int64(p.instance), int64(p.own.site), p.own.from).sites(p.foreign)
}

// windows hashes times by their rank among the activation's last accesses to one family of
// objects, which is all that MultiVariable asks of them.
func (f *fingerprinter) windows(m *machine, w *watch) digest {
	family := func(at place) int64 { return int64(f.family[m.name(at.instance).Object]) << 40 }
	f.times = f.times[:0]
	for at, window := range w.windows.all() {
		if window.own.site != 0 {
			f.times = append(f.times, family(at)+int64(window.own.time))
		}
	}
	slices.Sort(f.times)
	f.times = slices.Compact(f.times)
	rank := func(at place, n *note) int64 {
		if !m.multiVariable {
			return 0
		}
		first, _ := slices.BinarySearch(f.times, family(at))
		end, _ := slices.BinarySearch(f.times, family(at)+int64(n.time)+1)
		return int64(end - first)
	}
	var sum digest
	for at, window := range w.windows.all() {
		own := &window.own
		if own.site != 0 {
			sum += digest(6).place(at).mix(int64(own.site), own.from, rank(at, own))
		}
		for i := range window.foreign {
			b := &window.foreign[i]
			if after := rank(at, b); after > 0 || own.site != 0 {
				sum += digest(7).place(at).mix(int64(b.site), int64(b.context), after)
			}
		}
	}
	return sum
}
