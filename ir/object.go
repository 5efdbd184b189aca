package ir

import "cmp"

// ObjectID identifies an Object. Zero is no object.
type ObjectID int32

// Device is the one object that holds every fixed address. Its Address is zero.
const Device ObjectID = 1

// Storage says how an object comes to exist.
type Storage uint8

const (
	Static Storage = iota // one instance, alive from reset
	Local                 // one instance for each Alloc
	Heap                  // likewise, and of the size that Alloc is given
	Code                  // a function
	Fixed                 // the Device
)

// Object is a variable, a literal, a place of allocation or a function.
type Object struct {
	ID      ObjectID
	Name    string
	Pos     Pos
	Storage Storage
	Size    int64
	Address uint64 // of every instance; not zero, except for the Device
	Shape   *Shape
	Func    *Function // of Code; nil if nothing can reach it

	// Init holds the bytes of a Static object at reset; those past its end are zero.
	Init []byte
	// Pointers gives the origin of each pointer in Init, by the offset of each of its bytes.
	Pointers map[int64]ObjectID
	// Initialised is set if the source gives it an initialiser.
	Initialised bool
	// Arbitrary is set if it starts with any value instead of Init.
	Arbitrary bool
	ReadOnly  bool
	// External is set if code that the program lacks could name it.
	External bool
	// Unsized is set on an array whose length no file states, so that Size is a guess.
	Unsized bool
}

// IsDynamic reports whether instances of the object come and go.
func (o *Object) IsDynamic() bool { return o.Storage == Local || o.Storage == Heap }

// Span is the bytes of an object from offset From up to, but without, To.
type Span struct {
	Object   ObjectID
	From, To int64
}

// Overlaps reports whether the spans share a byte.
func (s Span) Overlaps(t Span) bool {
	return s.Object == t.Object && s.From < t.To && t.From < s.To
}

// Common returns the bytes of a span that lie in another, which overlaps it.
func (s Span) Common(t Span) Span { return Span{s.Object, max(s.From, t.From), min(s.To, t.To)} }

// Compare orders spans by object, start and end.
func (s Span) Compare(t Span) int {
	return cmp.Or(cmp.Compare(s.Object, t.Object), cmp.Compare(s.From, t.From), cmp.Compare(s.To, t.To))
}

// Hull returns the least span that holds two of one object. The first may be the zero Span.
func (s Span) Hull(t Span) Span {
	if s.Object == 0 {
		return t
	}
	return Span{s.Object, min(s.From, t.From), max(s.To, t.To)}
}

// Shape is as much of a C type as it takes to name bytes and show values.
type Shape struct {
	Kind    ShapeKind
	Size    int64
	Element *Shape   // of an Array
	Members []Member // of a Struct or Union
}

// ShapeKind classifies a Shape.
type ShapeKind uint8

const (
	UnsignedInt ShapeKind = iota
	SignedInt
	Float
	Pointer
	Array
	Struct
	Union
)

// Member is a part of a struct or union. A bit-field has the shape of its storage unit.
type Member struct {
	Name   string
	Offset int64
	Shape  *Shape
}
