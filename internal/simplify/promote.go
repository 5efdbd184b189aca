package simplify

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// local is a Local object whose uses are being followed.
type local struct {
	object *ir.Object
	stays  bool // in memory
	slots  []slot
}

// slot is the bytes of a local that one register takes over.
type slot struct {
	offset, size int64
	reg          ir.Reg
}

// place is where in a local a register points.
type place struct {
	local  *local
	offset int64
}

// promotion moves to registers the locals that are only loaded and stored, at known offsets.
type promotion struct {
	*function
	places []place // by register
	locals []*local
}

// promoteRounds allows for a local whose address is held in another local.
const promoteRounds = 3

func (f *function) promote() {
	for range promoteRounds {
		p := promotion{function: f}
		if !p.findPlaces() || !p.findSlots() {
			return
		}
		for _, b := range f.Blocks {
			p.rewrite(b)
		}
		f.live = nil
		f.relate()
		f.refold()
	}
}

// findPlaces reports whether there is any local. A register counts only if it is set once and is
// not live at the entry: then it always points into the latest instance.
func (p *promotion) findPlaces() bool {
	definitions, allocates := make([]int32, len(p.Regs)+1), false
	for instr := range p.Instructions() {
		definitions[instr.Dst]++
		allocates = allocates || instr.Op == ir.Alloc
	}
	if !allocates {
		return false
	}
	for _, r := range p.liveness()[0] {
		definitions[r]++
	}
	p.places = make([]place, len(p.Regs)+1)
	for instr := range p.Instructions() {
		if instr.Dst != 0 && definitions[instr.Dst] == 1 {
			p.places[instr.Dst] = p.placeOf(instr)
		}
	}
	return len(p.locals) > 0
}

func (p *promotion) placeOf(instr *ir.Instr) place {
	switch op := instr.Op; {
	case op == ir.Alloc && p.program.Objects[instr.Object].Storage == ir.Local:
		l := &local{object: p.program.Objects[instr.Object]}
		l.stays = l.object.ReadOnly
		p.locals = append(p.locals, l)
		return place{local: l}
	case op == ir.Copy || op == ir.ToPointer:
		return p.places[instr.Args[0].Reg]
	case op == ir.Add && instr.Args[1].Reg == 0:
		base := p.places[instr.Args[0].Reg]
		base.offset += ir.Signed(instr.Args[1].Bits, p.program.PointerBits)
		return base
	default:
		return place{}
	}
}

// findSlots looks at every use of a local's address, and reports whether some local can go.
func (p *promotion) findSlots() (found bool) {
	for instr := range p.Instructions() {
		p.noteUses(instr)
	}
	for _, l := range p.locals {
		slices.SortFunc(l.slots, compareSlots)
		l.slots = slices.Compact(l.slots)
		var end int64
		for _, s := range l.slots {
			l.stays = l.stays || s.offset < end || s.offset > l.object.Size-s.size
			end = s.offset + s.size
		}
		found = found || !l.stays
	}
	return found
}

func compareSlots(a, b slot) int {
	return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.size, b.size))
}

func (p *promotion) noteUses(instr *ir.Instr) {
	for i, arg := range instr.Args {
		switch at := p.places[arg.Reg]; {
		case at.local == nil:
		case i == 0 && (instr.Op == ir.Load || instr.Op == ir.Store):
			at.local.slots = append(at.local.slots, slotOf(instr, at))
		case i > 0 || p.places[instr.Dst].local != at.local:
			at.local.stays = true
		}
	}
}

// slotOf returns the whole access of which instr is a piece, if that fits in a register.
func slotOf(instr *ir.Instr, at place) slot {
	if whole := instr.Before + instr.Size + instr.After; whole <= 8 {
		return slot{offset: at.offset - int64(instr.Before), size: int64(whole)}
	}
	return slot{offset: at.offset, size: int64(instr.Size)}
}

func (p *promotion) rewrite(b *ir.Block) {
	out := builder{f: p.Function}
	var stored ir.Operand // the pieces of the present store, so far
	for _, instr := range b.Instrs {
		at := p.places[instr.Dst]
		if instr.Op == ir.Load || instr.Op == ir.Store {
			at = p.places[instr.Args[0].Reg]
		}
		switch {
		case at.local == nil || at.local.stays:
			out.add(instr)
		case instr.Op == ir.Alloc:
			p.declare(&out, at.local, instr.Site)
		case instr.Op == ir.Load || instr.Op == ir.Store:
			index, _ := slices.BinarySearchFunc(at.local.slots, slotOf(instr, at), compareSlots)
			stored = p.access(&out, instr, p.Use(at.local.slots[index].reg), stored)
		}
	}
	b.Instrs = out.instrs
}

// declare gives each slot a register, with the arbitrary value that the memory would have had.
func (p *promotion) declare(out *builder, l *local, site ir.SiteID) {
	for i, s := range l.slots {
		name := l.object.NameOf(ir.Span{From: s.offset, To: s.offset + s.size})
		l.slots[i].reg = newRegister(p.Function, int(8*s.size), name)
		out.add(&ir.Instr{Op: ir.Input, Dst: l.slots[i].reg, Site: site})
	}
}

// access stands in for one piece. It gathers the pieces of a store, and returns them so far.
func (p *promotion) access(out *builder, instr *ir.Instr, variable, stored ir.Operand) ir.Operand {
	below, above := instr.Before, instr.After
	if int(variable.Width) == 8*instr.Size {
		below, above = 0, 0
	}
	shift := p.program.BitOffset(below, above)
	if instr.Op == ir.Load {
		if instr.Dst != 0 {
			out.fit(instr.Dst, out.with(ir.LShr, variable, shift))
		}
		return stored
	}
	piece := out.with(ir.Shl, out.resized(instr.Args[1], int(variable.Width)), shift)
	if below > 0 {
		piece = out.binary(ir.Or, stored, piece)
	}
	if above == 0 {
		out.set(variable.Reg, ir.Copy, piece)
	}
	return piece
}
