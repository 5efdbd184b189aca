package ctype

import (
	"strings"

	"github.com/irqcheck/irqcheck/target"
)

// Machine holds the basic types of one ABI.
type Machine struct {
	ABI target.ABI

	Void, Bool, Char                         *Type
	SChar, Short, Int, Int24, Long, LongLong *Type
	Float, Double, LongDouble                *Type
	Size, Ptrdiff, Wchar                     *Type
	// Uintptr is the unsigned integer that is as wide as a pointer.
	Uintptr *Type

	unsigned []*Type // by rank
}

// NewMachine returns the types of an ABI.
func NewMachine(abi target.ABI) *Machine {
	m := &Machine{ABI: abi, Void: &Type{name: "void"}, Bool: basic(Bool, "_Bool", 0, abi.Bool)}
	m.unsigned = []*Type{m.Bool}
	oneByte := target.Scalar{Size: 1, Align: 1}
	m.SChar = m.addInteger("char", oneByte)
	m.SChar.name = "signed char"
	m.Char = basic(Int, "char", m.SChar.rank, oneByte)
	m.Char.Signed = abi.SignedChar
	m.Short = m.addInteger("short", abi.Short)
	m.Int = m.addInteger("int", abi.Int)
	m.Int24 = m.addInteger("__int24", target.Scalar{Size: 3, Align: 1})
	m.Long = m.addInteger("long", abi.Long)
	m.LongLong = m.addInteger("long long", abi.LongLong)
	m.Float = basic(Float, "float", 1, abi.Float)
	m.Double = basic(Float, "double", 2, abi.Double)
	m.LongDouble = basic(Float, "long double", 3, abi.LongDouble)
	m.Size, m.Ptrdiff, m.Wchar = m.Spelled(abi.SizeType), m.Spelled(abi.PtrdiffType), m.Spelled(abi.WcharType)
	m.Uintptr = m.Integer(int64(abi.Pointer.Size), false)
	return m
}

func basic(kind Kind, name string, rank int, s target.Scalar) *Type {
	return &Type{Kind: kind, name: name, rank: rank, size: int64(s.Size), align: int64(s.Align)}
}

// addInteger makes the pair of types of the next rank, and returns the signed one.
func (m *Machine) addInteger(name string, s target.Scalar) *Type {
	signed := basic(Int, name, len(m.unsigned), s)
	signed.Signed = true
	m.unsigned = append(m.unsigned, basic(Int, "unsigned "+name, signed.rank, s))
	return signed
}

// Spelled returns the integer type with a name such as "long unsigned int".
func (m *Machine) Spelled(name string) *Type {
	t := m.Int
	switch {
	case strings.Contains(name, "char"):
		t = m.SChar
	case strings.Contains(name, "short"):
		t = m.Short
	case strings.Count(name, "long") == 2:
		t = m.LongLong
	case strings.Contains(name, "long"):
		t = m.Long
	}
	if strings.Contains(name, "unsigned") {
		return m.Unsigned(t)
	}
	return t
}

// Unsigned returns the unsigned counterpart of an integer type.
func (m *Machine) Unsigned(t *Type) *Type { return m.unsigned[t.rank] }

// Integer returns an integer type of the given size, or nil if there is none.
func (m *Machine) Integer(size int64, signed bool) *Type {
	for _, t := range [...]*Type{m.Int, m.SChar, m.Short, m.Long, m.LongLong, m.Int24} {
		switch {
		case t.size == size && signed:
			return t
		case t.size == size:
			return m.Unsigned(t)
		}
	}
	return nil
}

// Exotic returns an arithmetic type of which only the name and size are known.
func (m *Machine) Exotic(name string, size int64) *Type {
	return &Type{Kind: Float, Exotic: true, name: name, rank: m.LongDouble.rank + 1, size: size, align: min(size, m.Double.align)}
}

// PointerTo returns the type of a pointer to elem.
func (m *Machine) PointerTo(elem *Type) *Type {
	return &Type{Kind: Pointer, Elem: elem, size: int64(m.ABI.Pointer.Size), align: int64(m.ABI.Pointer.Align)}
}

// Decay returns the type that a value or parameter of type t has.
func (m *Machine) Decay(t *Type) *Type {
	switch t.Kind {
	case Array:
		return m.PointerTo(t.Elem)
	case Function:
		return m.PointerTo(t)
	default:
		return t
	}
}

// Promote applies the integer promotions.
func (m *Machine) Promote(t *Type) *Type {
	switch {
	case !t.IsInteger() || t.rank >= m.Int.rank:
		return t.Unqualified()
	case t.Signed || t.size < m.Int.size:
		return m.Int
	default:
		return m.Unsigned(m.Int)
	}
}

// PromoteArgument applies the promotions for an argument that has no prototype.
func (m *Machine) PromoteArgument(t *Type) *Type {
	if t.Kind == Float && t.rank < m.Double.rank {
		return m.Double
	}
	return m.Promote(t)
}

// PromoteField returns the type of a bit-field's value.
func (m *Machine) PromoteField(f *Field) *Type {
	switch {
	case f.Width > m.Int.Bits():
		return f.Type
	case f.Width < m.Int.Bits() || f.Type.Signed:
		return m.Int
	default:
		return m.Unsigned(m.Int)
	}
}

// Common applies the usual arithmetic conversions.
func (m *Machine) Common(a, b *Type) *Type {
	a, b = m.Promote(a), m.Promote(b)
	if a.Kind < b.Kind || a.Kind == b.Kind && (a.size < b.size || a.size == b.size && a.rank < b.rank) {
		a, b = b, a
	}
	if a.Kind == Int && !b.Signed && a.size == b.size {
		return m.Unsigned(a)
	}
	return a
}

// Enumeration returns the type of an enum whose values need the given number of bits.
func (m *Machine) Enumeration(bits int, signed, packed bool) *Type {
	size := m.Int.size
	if packed || m.ABI.ShortEnums {
		size = 1
	}
	for size < 8 && int(size)*8 < bits {
		size *= 2
	}
	return m.Integer(size, signed)
}
