// Package ctype holds the types of C as one target's compiler sees them. An ABI goes in;
// sizes, alignments, layouts and the results of promotions come out. A Type never changes
// once it is made, except that its Record is completed when the definition is read.
package ctype

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Kind classifies a Type. An enumeration is the integer type that holds it.
type Kind uint8

const (
	Void Kind = iota
	Bool
	Int
	Float
	Pointer
	Array
	Struct
	Union
	Function
)

// Qualifiers is a set of type qualifiers.
type Qualifiers uint8

const (
	Const Qualifiers = 1 << iota
	Volatile
	Atomic
)

// Unknown is the Len of an array that is incomplete or of variable length.
const Unknown = -1

// Type is a C type.
type Type struct {
	Kind       Kind
	Qualifiers Qualifiers // those of an array are on its element
	Signed     bool
	// Exotic marks an arithmetic type whose values are not modelled, such as _Complex.
	Exotic bool

	Elem   *Type   // what a pointer points to, an array holds or a function returns
	Len    int64   // of an array
	Bound  int     // not zero for an array of variable length: identifies its length
	Record *Record // of a struct or union

	Params              []*Type
	Prototype, Variadic bool

	name        string
	rank        int
	size, align int64
	shape       *ir.Shape
}

// IsInteger reports whether t is an integer type, _Bool included.
func (t *Type) IsInteger() bool { return t.Kind == Bool || t.Kind == Int }

// IsArithmetic reports whether t is an integer or a floating type.
func (t *Type) IsArithmetic() bool { return t.IsInteger() || t.Kind == Float }

// IsScalar reports whether t is an arithmetic type or a pointer.
func (t *Type) IsScalar() bool { return t.IsArithmetic() || t.Kind == Pointer }

// IsRecord reports whether t is a struct or a union.
func (t *Type) IsRecord() bool { return t.Record != nil }

// IsVariable reports whether the size of t is known only at run time.
func (t *Type) IsVariable() bool { return t.Kind == Array && (t.Bound != 0 || t.Elem.IsVariable()) }

// IsComplete reports whether there can be an object of type t.
func (t *Type) IsComplete() bool {
	switch t.Kind {
	case Void, Function:
		return false
	case Array:
		return t.Len != Unknown || t.Bound != 0
	default:
		return t.Record == nil || t.Record.Complete
	}
}

// Has reports whether t, or the element of an array, has one of the qualifiers.
func (t *Type) Has(q Qualifiers) bool {
	if t.Kind == Array {
		return t.Elem.Has(q)
	}
	return t.Qualifiers&q != 0
}

// Size returns the size in bytes: 1 for void and functions, as in GNU C, and 0 if it is unknown.
func (t *Type) Size() int64 {
	switch t.Kind {
	case Void, Function:
		return 1
	case Array:
		return max(t.Len, 0) * t.Elem.Size()
	case Struct, Union:
		return t.Record.size
	default:
		return t.size
	}
}

// Bits returns the width of the register that holds a scalar.
func (t *Type) Bits() int {
	if t.Exotic {
		return 64
	}
	return int(t.size) * 8
}

// Align returns the alignment in bytes.
func (t *Type) Align() int64 {
	switch {
	case t.align != 0:
		return t.align
	case t.Kind == Array:
		return t.Elem.Align()
	case t.Record != nil:
		return max(t.Record.align, 1)
	default:
		return 1
	}
}

// Aligned returns t with another alignment.
func (t *Type) Aligned(align int64) *Type {
	aligned := *t
	aligned.align = align
	return &aligned
}

// With returns t with more qualifiers.
func (t *Type) With(q Qualifiers) *Type {
	if t.Qualifiers&q == q {
		return t
	}
	qualified := *t
	if t.Kind == Array {
		qualified.Elem = t.Elem.With(q)
	} else {
		qualified.Qualifiers |= q
	}
	return &qualified
}

// Unqualified returns t without its own qualifiers.
func (t *Type) Unqualified() *Type {
	if t.Qualifiers == 0 {
		return t
	}
	plain := *t
	plain.Qualifiers = 0
	return &plain
}

// ArrayOf returns the type of n elements.
func ArrayOf(elem *Type, n int64) *Type { return &Type{Kind: Array, Elem: elem, Len: n} }

// Compatible reports whether a and b are compatible types, their own qualifiers aside.
func Compatible(a, b *Type) bool {
	if a.Kind != b.Kind {
		return false
	}
	switch a.Kind {
	case Pointer, Array:
		lengths := a.Len == b.Len || a.Len == Unknown || b.Len == Unknown
		return lengths && a.Elem.Qualifiers == b.Elem.Qualifiers && Compatible(a.Elem, b.Elem)
	case Function:
		params := !a.Prototype || !b.Prototype || a.Variadic == b.Variadic && slices.EqualFunc(a.Params, b.Params, Compatible)
		return params && Compatible(a.Elem, b.Elem)
	default:
		return a.name == b.name && a.Record == b.Record
	}
}

// String describes t for an error message.
func (t *Type) String() string {
	switch t.Kind {
	case Pointer:
		return "pointer to " + t.Elem.String()
	case Array:
		return "array of " + t.Elem.String()
	case Function:
		return "function returning " + t.Elem.String()
	case Struct:
		return fmt.Sprint("struct ", t.Record.tag)
	case Union:
		return fmt.Sprint("union ", t.Record.tag)
	default:
		return t.name
	}
}
