package ctype

import "github.com/irqcheck/irqcheck/ir"

// Shape returns what later stages need of t to name its bytes.
func (t *Type) Shape() *ir.Shape {
	if t.shape != nil && t.shape.Size == t.Size() {
		return t.shape
	}
	s := &ir.Shape{Size: t.Size()}
	switch {
	case t.Kind == Float && !t.Exotic:
		s.Kind = ir.Float
	case t.Kind == Pointer:
		s.Kind = ir.Pointer
	case t.Kind == Array:
		s.Kind, s.Element = ir.Array, t.Elem.Shape()
	case t.Kind == Struct:
		s.Kind, s.Members = ir.Struct, t.Record.members()
	case t.Kind == Union:
		s.Kind, s.Members = ir.Union, t.Record.members()
	case t.Signed:
		s.Kind = ir.SignedInt
	}
	t.shape = s
	return s
}

func (r *Record) members() []ir.Member {
	members := make([]ir.Member, len(r.Fields))
	for i, f := range r.Fields {
		members[i] = ir.Member{Name: f.Name, Offset: f.Offset, Shape: f.Shape()}
	}
	return members
}

// Shape returns the shape of the member or, for a bit-field, of its storage unit.
func (f *Field) Shape() *ir.Shape {
	if f.BitField {
		return &ir.Shape{Size: f.Unit}
	}
	return f.Type.Shape()
}

// Pieces returns the sizes of the parts, none above widest, in which a whole t is read or
// written. They follow its scalar members, so that each pointer keeps its origin.
func (m *Machine) Pieces(t *Type, widest int64) []int64 {
	return m.appendPieces(nil, t, widest)
}

func (m *Machine) appendPieces(pieces []int64, t *Type, widest int64) []int64 {
	switch {
	case t.Size() == 0:
		return pieces
	case t.Kind == Array:
		for range t.Len {
			pieces = m.appendPieces(pieces, t.Elem, widest)
		}
		return pieces
	case t.Kind == Struct:
		var done int64
		for _, f := range t.Record.Fields {
			if !f.BitField {
				pieces = Split(pieces, f.Offset-done, min(widest, m.Stride(t)))
				pieces = m.appendPieces(pieces, f.Type, widest)
				done = f.Offset + f.Type.Size()
			}
		}
		return Split(pieces, t.Size()-done, min(widest, m.Stride(t)))
	case t.Kind == Union:
		return Split(pieces, t.Size(), min(widest, m.Stride(t)))
	default:
		return Split(pieces, t.Size(), widest)
	}
}

// Stride returns a size of piece that divides t and never joins a pointer to its neighbour.
func (m *Machine) Stride(t *Type) int64 {
	stride := min(t.Align(), m.Uintptr.size)
	if t.Size()%stride != 0 || t.IsPacked() {
		return 1
	}
	return stride
}

// IsPacked reports whether some scalar inside t may be out of its natural alignment.
func (t *Type) IsPacked() bool {
	if t.Kind == Array {
		return t.Elem.IsPacked()
	}
	return t.Record != nil && t.Record.packed
}

// Split appends size bytes in pieces of step, the odd bytes first so that the rest stay aligned.
func Split(pieces []int64, size, step int64) []int64 {
	if size%step != 0 {
		pieces = append(pieces, size%step)
	}
	for range size / step {
		pieces = append(pieces, step)
	}
	return pieces
}
