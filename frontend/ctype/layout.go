package ctype

import (
	"cmp"

	"github.com/irqcheck/irqcheck/target"
)

// Record is the body of a struct or union, which its qualified versions share.
type Record struct {
	Complete bool
	// Fields holds the members that can be initialised, so no unnamed bit-field.
	Fields []*Field

	tag         string
	size, align int64
	packed      bool
	index       map[string]int // of the field that has the name, or holds a member that has
}

// Field is a member of a struct or union. An anonymous struct or union has no Name.
type Field struct {
	Name string
	Type *Type
	// Offset is that of the member or, for a bit-field, of its storage unit.
	Offset int64

	// A bit-field is Width bits, from bit Shift up, of the Unit bytes at Offset read as one integer.
	BitField     bool
	Width, Shift int
	Unit         int64

	// Packed and Aligned are the member's attributes.
	Packed  bool
	Aligned int64

	bit int64 // where it starts, in the order in which bits are allotted
}

// Packing holds what, besides its members, decides the layout of a record.
type Packing struct {
	Packed  bool
	Aligned int64
	Limit   int64 // of #pragma pack, or 0
}

// NewRecord returns an incomplete struct or union.
func NewRecord(kind Kind, tag string) *Type {
	return &Type{Kind: kind, Record: &Record{tag: cmp.Or(tag, anonymous)}}
}

// Find returns the index of the field that is called name, or is anonymous and has such a member.
func (r *Record) Find(name string) (int, bool) {
	i, ok := r.index[name]
	return i, ok
}

// Complete lays out the members of t. It returns the name of one that is declared twice, if any.
func (m *Machine) Complete(t *Type, fields []*Field, p Packing) (duplicate string) {
	r := t.Record
	r.align = max(p.Aligned, 1)
	var end int64
	for _, f := range fields {
		f.Packed = f.Packed || p.Packed
		start := end
		if t.Kind == Union {
			start = 0
		}
		place := placeMember
		if f.BitField {
			place = m.placeBitField
		}
		end = max(end, place(r, f, start, p.Limit))
	}
	r.size, r.Complete = RoundUp(RoundUp(end, 8)/8, r.align), true
	m.chooseUnits(t, fields)
	return r.keep(fields)
}

// RoundUp returns the least multiple of step that is not below n.
func RoundUp(n, step int64) int64 { return (n + step - 1) / step * step }

// alignment returns what f asks of its place and of the record.
func (f *Field) alignment(limit int64) int64 {
	align := max(f.Type.Align(), f.Aligned)
	if f.Packed {
		align = max(f.Aligned, 1)
	}
	if limit != 0 {
		return min(align, limit)
	}
	return align
}

// placeMember puts f at or after bit start, and returns the bit after it.
func placeMember(r *Record, f *Field, start, limit int64) int64 {
	align := f.alignment(limit)
	r.align = max(r.align, align)
	r.packed = r.packed || align < f.Type.Align() || f.Type.IsPacked()
	f.bit = RoundUp(start, align*8)
	f.Offset = f.bit / 8
	return f.bit + f.Type.Size()*8
}

func (m *Machine) placeBitField(r *Record, f *Field, start, limit int64) int64 {
	rule, width, unit := m.ABI.BitFields, int64(f.Width), f.Type.Align()*8
	if f.Aligned != 0 {
		start = RoundUp(start, min(f.Aligned, cmp.Or(limit, f.Aligned))*8)
	}
	switch {
	case width == 0:
		start = RoundUp(start, unit)
	case rule == target.Bytewise && start%8+width > 8:
		start = RoundUp(start, 8)
	case rule <= target.AAPCS && !f.Packed && limit == 0 && start%unit+width > f.Type.Size()*8:
		start = RoundUp(start, unit)
	}
	switch {
	case rule == target.AAPCS && width == 0:
		r.align = max(r.align, f.Type.Align())
	case limit != 0 && (rule == target.AAPCS || f.Name != ""):
		r.align = max(r.align, min(max(f.Type.Align(), f.Aligned), limit))
	case rule == target.AAPCS || f.Name != "":
		r.align = max(r.align, f.alignment(limit))
	}
	f.bit = start
	return start + width
}

// chooseUnits gives each bit-field the bytes that a store to it rewrites. They never reach
// beyond its run of adjacent bit-fields, which C makes one memory location.
func (m *Machine) chooseUnits(t *Type, fields []*Field) {
	for first := 0; first < len(fields); first++ {
		next := first
		for next < len(fields) && fields[next].Width > 0 {
			next++
		}
		from, to := fields[first].bit/8, t.Record.size
		if next < len(fields) && t.Kind == Struct {
			to = fields[next].bit / 8
		}
		for _, f := range fields[first:next] {
			m.chooseUnit(f, from, to)
		}
		first = next
	}
}

func (m *Machine) chooseUnit(f *Field, from, to int64) {
	low, high := f.bit/8, RoundUp(f.bit+int64(f.Width), 8)/8
	size := f.Type.Size()
	if whole := low / size * size; m.ABI.BitFields <= target.AAPCS && whole+size >= high {
		low, high = max(whole, from), min(whole+size, to)
	}
	f.Offset, f.Unit, f.Shift = low, high-low, int(f.bit-low*8)
	if m.ABI.FieldsBigEndian() {
		f.Shift = int(f.Unit)*8 - f.Shift - f.Width
	}
}

// keep records and indexes the fields that hold data.
func (r *Record) keep(fields []*Field) (duplicate string) {
	r.index = make(map[string]int, len(fields))
	add := func(name string) {
		if _, seen := r.index[name]; seen {
			duplicate = max(duplicate, name)
		}
		r.index[name] = len(r.Fields)
	}
	for _, f := range fields {
		switch {
		case f.Name != "":
			add(f.Name)
		case f.BitField:
			continue
		default:
			for name := range f.Type.Record.index {
				add(name)
			}
		}
		r.Fields = append(r.Fields, f)
	}
	return duplicate
}

// IsAnonymous reports whether the record has no tag.
func (r *Record) IsAnonymous() bool { return r.tag == anonymous }

const anonymous = "(anonymous)"
