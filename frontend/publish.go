package frontend

import (
	"cmp"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// output is the program so far. Symbols and sites enter it only when reachable code uses
// them, so code that is lowered and thrown away leaves no trace.
type output struct {
	program  *ir.Program
	marker   uint64    // the address of every array that marks a table
	pending  []*Symbol // published, but still without body or initial value
	bodiless map[string]bool
	// copies remembers the sites of each static function, for its copies in other units.
	copies map[functionKey][]ir.SiteID
	// firstAddress and nextAddress are where objects go.
	firstAddress, nextAddress int64
}

type functionKey struct {
	name string
	pos  ir.Pos
}

const (
	// unknownLength is the number of elements given to an extern array whose length no unit states.
	unknownLength = 1024
	// heapRoom is the address space left after a place of allocation.
	heapRoom = 256
)

func newOutput(t *target.Target) output {
	// Objects start above the usual device registers, where a chip has its RAM.
	first := int64(0x20000000)
	if t.ABI.Pointer.Size < 4 {
		first = 0x200
	}
	return output{
		program: &ir.Program{
			PointerBits: t.ABI.Pointer.Size * 8, BigEndian: t.ABI.BigEndian,
			Objects: []*ir.Object{nil, {ID: ir.Device, Name: "device", Storage: ir.Fixed, Size: 1 << (t.ABI.Pointer.Size * 8)}},
			Sites:   make([]ir.Site, 1),
		},
		bodiless: map[string]bool{}, copies: map[functionKey][]ir.SiteID{},
		firstAddress: first, nextAddress: first,
	}
}

// publish returns the object of s, which it adds to the program the first time.
func (p *Linked) publish(s *Symbol) *ir.Object {
	if s.Object != nil {
		return s.Object
	}
	if chosen := p.resolve(s); chosen != s {
		s.Object = p.publish(chosen)
		s.Func = chosen.Func
		return s.Object
	}
	o := &ir.Object{ID: ir.ObjectID(len(p.program.Objects)), Name: s.Name, Pos: s.unit.position(s.token), Storage: s.storage}
	s.Object, p.program.Objects = o, append(p.program.Objects, o)
	room, align := int64(heapRoom), int64(p.target.ABI.MaxAlign)
	switch s.storage {
	case ir.Code:
		s.Func = &ir.Function{Name: s.Name, Pos: o.Pos, Object: o.ID, Model: s.Model}
		o.Func, p.program.Functions = s.Func, append(p.program.Functions, s.Func)
		room = 1
	case ir.Static, ir.Local:
		describe(o, s)
		room, align = max(o.Size, 1), max(s.typ.Align(), s.aligned)
	}
	o.Address = p.allot(room, align)
	// Arrays of no length mark the ends of a table that the linker gathers. It counts as empty: its entries are roots.
	if _, placed := s.Argument("section"); placed && s.storage == ir.Static && o.Size == 0 {
		p.marker = cmp.Or(p.marker, o.Address)
		o.Address = p.marker
	}
	if s.Function || s.image != nil {
		p.pending = append(p.pending, s)
	}
	return o
}

// describe fills in the size and nature of a variable.
func describe(o *ir.Object, s *Symbol) {
	t := s.typ
	switch {
	case t.IsComplete():
	case t.Kind == ctype.Array && s.Defined:
		t = ctype.ArrayOf(t.Elem, 1)
	case t.Kind == ctype.Array:
		t, o.Unsized = ctype.ArrayOf(t.Elem, unknownLength), true
	case s.Defined:
		panic(s.unit.errorAt(s.token, "%s has the incomplete type %s", s.Name, t))
	}
	o.Size, o.Shape, o.ReadOnly = t.Size(), t.Shape(), s.readOnly()
	o.External = s.linked && !s.Static
	if s.image != nil {
		o.Size, o.Initialised = max(o.Size, int64(len(s.image.bytes))), true
	}
	// A const volatile number is set from outside, as calibration data is, whatever the source says.
	external := t.Has(ctype.Const) && t.Has(ctype.Volatile) && (s.image == nil || len(s.image.pointers) == 0)
	o.Arbitrary = s.storage == ir.Static && (!s.Defined || s.unset || external)
}

// allot finds an address for size bytes. When the address space is full it starts over.
func (p *Linked) allot(size, align int64) uint64 {
	for _, from := range [...]int64{p.nextAddress, p.firstAddress} {
		if address := ctype.RoundUp(from, align); address+size < 1<<p.program.PointerBits {
			p.nextAddress = address + size
			return uint64(address)
		}
	}
	return uint64(min(align, p.firstAddress))
}

// define gives a published symbol its body or its initial value.
func (p *Linked) define(s *Symbol) {
	if s.Function {
		p.draft(s).commit(s)
		return
	}
	o := s.Object
	o.Init = slices.Clone(s.image.bytes)
	for _, offset := range slices.Sorted(maps.Keys(s.image.pointers)) {
		pointer := p.relocate(s.image.pointers[offset])
		size := int64(pointer.Width / 8)
		putInteger(o.Init[offset:offset+size], pointer.Bits, p.program.BigEndian)
		if o.Pointers == nil {
			o.Pointers = map[int64]ir.ObjectID{}
		}
		for i := range size {
			o.Pointers[offset+i] = pointer.Origin
		}
	}
}

// relocate turns a provisional origin and an offset into a published origin and an address.
func (p *Linked) relocate(op ir.Operand) ir.Operand {
	if s := p.symbolAt(op); s != nil {
		o := p.publish(s)
		op.Origin, op.Bits = o.ID, (op.Bits+o.Address)&ir.Mask(int(op.Width))
	}
	return op
}

// commit publishes the reachable part of the function that l has built, as the body of s.
func (l *lowerer) commit(s *Symbol) {
	f := s.Func
	f.Params, f.Regs, f.Blocks = l.params, l.regs, []*ir.Block{l.entry}
	f.Order()
	key := functionKey{f.Name, f.Pos}
	ids, earlier := make([]ir.SiteID, len(l.sites)), l.copies[key]
	for _, b := range f.Blocks {
		for _, instr := range b.Instrs {
			for i, arg := range instr.Args {
				instr.Args[i] = l.relocate(arg)
			}
			if instr.Object != 0 {
				instr.Object = l.publish(l.symbols[instr.Object]).ID
			}
			if instr.Site != 0 && ids[instr.Site] == 0 {
				ids[instr.Site] = l.publishSite(instr.Site, earlier)
			}
			instr.Site = ids[instr.Site]
		}
	}
	if s.Static && earlier == nil {
		l.copies[key] = ids
	}
	for _, guess := range l.guesses {
		if guess.block.Func == f {
			l.bodiless[guess.name] = true
		}
	}
}

// publishSite adds a site to the program, unless an earlier copy of the function has the same.
func (l *lowerer) publishSite(local ir.SiteID, earlier []ir.SiteID) ir.SiteID {
	draft := &l.sites[local]
	site := draft.Site
	site.Pos = l.unit.position(firstToken(draft.node))
	if draft.quoted {
		site.Text = l.unit.text(draft.node)
	}
	if int(local) < len(earlier) && earlier[local] != 0 && sameSite(l.program.Sites[earlier[local]], site) {
		return earlier[local]
	}
	l.program.Sites = append(l.program.Sites, site)
	return ir.SiteID(len(l.program.Sites) - 1)
}

func sameSite(a, b ir.Site) bool {
	if a.Shape != nil && b.Shape != nil && a.Shape.Size == b.Shape.Size {
		a.Shape = b.Shape
	}
	return a == b
}

func (p *Linked) finish() *ir.Program {
	// A symbol that another stands for is reached whenever that one is.
	for _, s := range p.named {
		if s.Object == nil {
			chosen := p.resolve(s)
			s.Object, s.Func = chosen.Object, chosen.Func
		}
	}
	p.program.Bodiless = slices.Sorted(maps.Keys(p.bodiless))
	p.program.Finish()
	return p.program
}
