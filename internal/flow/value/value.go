package value

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Value is a set of words with origins.
type Value struct {
	Plain Number // those without origin
	Parts []Part // the others, by rising Object
	// Bound is no part of the set, but a hint for widening: a word above it that it has been compared with or cut down to.
	Bound uint64
}

// Part is the words that have one origin.
type Part struct {
	Object ir.ObjectID
	// Allocated is set if the object is Local or Heap, and so may have many instances.
	Allocated bool
	// Loose is set unless the pointer came from the running activation's own Alloc through
	// registers alone, and has outlived neither the function nor the scope of that Alloc.
	Loose bool
	// Own is set if it may have come that way.
	Own  bool
	Bits Number
	// base and size are those of the object, as a hint for widening.
	base, size uint32
}

// Of returns the words of n, without origin.
func Of(n Number) Value { return Value{Plain: n} }

// Into returns the words of n, with one origin.
func Into(object *ir.Object, n Number) Value {
	allocated := object.Storage == ir.Local || object.Storage == ir.Heap
	return Value{Parts: []Part{{Object: object.ID, Allocated: allocated, Own: allocated, Bits: n, base: uint32(object.Address), size: uint32(object.Size)}}}
}

// Empty reports whether the set has no value.
func (v Value) Empty() bool { return v.Plain.Empty() && len(v.Parts) == 0 }

// Single reports whether the set has one word and one origin.
func (v Value) Single() bool {
	if len(v.Parts) == 0 {
		return v.Plain.Single()
	}
	return v.Plain.Empty() && len(v.Parts) == 1 && v.Parts[0].Bits.Single()
}

// Bits returns the words, whatever their origin.
func (v Value) Bits() Number {
	n := v.Plain
	for _, part := range v.Parts {
		n = n.Join(part.Bits)
	}
	return n
}

// Equal reports whether the sets are written alike.
func (v Value) Equal(w Value) bool { return v.Plain == w.Plain && slices.Equal(v.Parts, w.Parts) }

// HasOriginsOf reports whether the two sets have the same origins, none included.
func (v Value) HasOriginsOf(w Value) bool {
	return v.Plain.Empty() == w.Plain.Empty() && slices.EqualFunc(v.Parts, w.Parts, func(a, b Part) bool { return a.Object == b.Object })
}

// Map applies f to the words of each origin.
func (v Value) Map(f func(Number) Number) Value {
	result := Value{Bound: v.Bound}
	if !v.Plain.Empty() {
		result.Plain = f(v.Plain)
	}
	if len(v.Parts) > 1 {
		result.Parts = make([]Part, 0, len(v.Parts))
	}
	for _, part := range v.Parts {
		if part.Bits = f(part.Bits); !part.Bits.Empty() {
			result.Parts = append(result.Parts, part)
		}
	}
	return result
}

// Meet returns a set that holds the values that are in both. It has the Bound of w.
func (v Value) Meet(w Value) Value {
	result := Value{Plain: v.Plain.Meet(w.Plain), Bound: w.Bound}
	for _, part := range v.Parts {
		if i := slices.IndexFunc(w.Parts, func(other Part) bool { return other.Object == part.Object }); i >= 0 {
			if part.Bits = part.Bits.Meet(w.Parts[i].Bits); !part.Bits.Empty() {
				result.Parts = append(result.Parts, part)
			}
		}
	}
	return result
}

// Resize truncates or zero-extends.
func (v Value) Resize(width int) Value {
	if len(v.Parts) > 0 && v.Parts[0].Bits.Width == width {
		return v
	}
	return v.Map(func(n Number) Number { return n.Resize(width) })
}

// Loosen marks as Loose the pointers into the allocated objects that which accepts.
func (v Value) Loosen(which func(ir.ObjectID) bool) Value {
	shared := true
	for i, part := range v.Parts {
		if part.Own && which(part.Object) {
			if shared {
				v.Parts, shared = slices.Clone(v.Parts), false
			}
			v.Parts[i].Loose, v.Parts[i].Own = true, false
		}
	}
	return v
}

// Covers reports whether every value of w is plainly one of v.
func (v *Value) Covers(w Value) bool {
	own := v.Parts
	for _, part := range w.Parts {
		for len(own) > 0 && own[0].Object < part.Object {
			own = own[1:]
		}
		if len(own) == 0 || own[0].Object != part.Object || part.Loose && !own[0].Loose || part.Own && !own[0].Own || !own[0].Bits.Covers(part.Bits) {
			return false
		}
	}
	return v.Plain.Covers(w.Plain)
}

// Join returns a set that holds both.
func (v Value) Join(w Value) Value {
	if v.Empty() {
		return w
	}
	if w.Empty() {
		return v
	}
	return merge(v, w, func(a, b Number, _ *Part) Number { return a.Join(b) })
}

func merge(v, w Value, join func(a, b Number, of *Part) Number) Value {
	result := Value{Plain: join(v.Plain, w.Plain, nil), Parts: v.Parts, Bound: max(v.Bound, w.Bound)}
	if len(w.Parts) == 0 {
		return result
	}
	a, b := v.Parts, w.Parts
	result.Parts = make([]Part, 0, max(len(a), len(b)))
	for len(a) > 0 || len(b) > 0 {
		var part Part
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].Object < b[0].Object:
			part, a = a[0], a[1:]
		case len(a) == 0 || b[0].Object < a[0].Object:
			part, b = b[0], b[1:]
		default:
			part = a[0]
			part.Bits, part.Loose, part.Own = join(part.Bits, b[0].Bits, &a[0]), part.Loose || b[0].Loose, part.Own || b[0].Own
			a, b = a[1:], b[1:]
		}
		result.Parts = append(result.Parts, part)
	}
	return result
}

// JoinAll joins many sets in halves, so that a table of n pointers costs n log n.
func JoinAll(values []Value) Value {
	switch len(values) {
	case 0:
		return Value{}
	case 1:
		return values[0]
	default:
		return JoinAll(values[:len(values)/2]).Join(JoinAll(values[len(values)/2:]))
	}
}

// Apply returns the results, of the given width, of a pure instruction other than Select.
// An instruction with one operand takes it as both x and y.
func Apply(op ir.Op, width int, x, y Value) Value {
	switch {
	case op == ir.Copy || op == ir.ZExt || op == ir.Trunc:
		return x.Resize(width)
	case op == ir.ToPointer:
		return toPointer(x.Resize(width))
	case op == ir.SExt:
		return x.Map(func(n Number) Number { return Compute(op, width, n, n) })
	case len(x.Parts) == 0 && len(y.Parts) == 0:
		result := Of(Compute(op, width, x.Plain, y.Plain))
		switch op {
		case ir.Add, ir.Sub:
			result.Bound = x.Bound
		case ir.URem, ir.SRem, ir.And:
			_, result.Bound = y.Plain.Bounds()
		}
		return result
	}
	right := y.Bits()
	with := func(n Number) Number { return Compute(op, width, n, right) }
	switch op.OriginRule() {
	case ir.FirstOrigin:
		return x.Map(with)
	case ir.EitherOrigin:
		second := y.Map(func(n Number) Number { return Compute(op, width, x.Plain, n) })
		return Value{Parts: x.Parts}.Map(with).Join(second)
	case ir.OffsetOrigin:
		offset := x.Map(func(n Number) Number { return Compute(op, width, n, y.Plain) })
		return offset.Join(Of(Compute(op, width, x.Bits(), Value{Parts: y.Parts}.Bits())))
	}
	result := x.Map(with).Bits()
	if op == ir.Same && mayBeApart(x, y) {
		result = result.Join(Exactly(1, 0))
	}
	return Of(result)
}

func toPointer(x Value) Value {
	pointer := Value{Parts: x.Parts}
	if x.Plain.Has(0) {
		pointer.Plain = Exactly(x.Plain.Width, 0)
	}
	if fixed := x.Plain.without(0); !fixed.Empty() {
		pointer = pointer.Join(Value{Parts: []Part{{Object: ir.Device, Bits: fixed}}})
	}
	return pointer
}
