package memory

import "github.com/irqcheck/irqcheck/internal/term"

func (o *Object) zero(size int) Value { return Value{o.b.Const(8*size, 0), o.b.Const(64, 0)} }

// Choose returns x if cond holds, else y.
func Choose(b *term.Builder, cond term.Term, x, y Value) Value {
	return Value{b.Ite(cond, x.Bits, y.Bits), b.Ite(cond, x.Origin, y.Origin)}
}

func (o *Object) under(guard term.Term, v Value) Value {
	return Value{o.b.Under(guard, v.Bits), o.b.Under(guard, v.Origin)}
}

// slice returns the bytes of v whose offsets in memory are from up to, but not including, to.
func (o *Object) slice(v Value, from, to int) Value {
	low := 8 * from
	if o.bigEndian {
		low = o.b.Width(v.Bits) - 8*to
	}
	return Value{o.b.Extract(v.Bits, low, 8*(to-from)), v.Origin}
}

// join returns the bytes of first, which may be the zero Value, followed in memory by those of second.
func (o *Object) join(first, second Value) Value {
	switch {
	case first.Bits == 0:
		return second
	case o.bigEndian:
		return Value{o.b.Concat(first.Bits, second.Bits), first.Origin}
	default:
		return Value{o.b.Concat(second.Bits, first.Bits), first.Origin}
	}
}

// splice returns old overwritten with v, which starts delta bytes after it and overlaps it.
func (o *Object) splice(old, v Value, delta int) Value {
	size := o.b.Width(old.Bits) / 8
	from, to := max(delta, 0), min(delta+o.b.Width(v.Bits)/8, size)
	result := o.slice(v, from-delta, to-delta)
	if from > 0 {
		result = o.join(o.slice(old, 0, from), result)
	}
	if to < size {
		result = o.join(result, o.slice(old, to, size))
	}
	return result
}
