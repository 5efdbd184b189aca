package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// footprint is size bytes at one of the offsets first, first+stride, ... last of some object.
type footprint struct {
	first, last, stride int64 // stride is zero if there is one offset
	size                int64
}

func bytesAt(offset, size int64) footprint { return footprint{first: offset, last: offset, size: size} }

func (p footprint) exact() bool { return p.stride == 0 }
func (p footprint) end() int64  { return p.last + p.size }

// dense reports whether it may touch every byte from its first to its end.
func (p footprint) dense() bool { return p.stride <= p.size }

func (p footprint) touches(offset int64) bool {
	return p.first <= offset && offset < p.end() && (p.dense() || (offset-p.first)%p.stride < p.size)
}

// byteOf returns the footprint of its i-th byte.
func (p footprint) byteOf(i int64) footprint { return footprint{p.first + i, p.last + i, p.stride, 1} }

func (p footprint) span(object ir.ObjectID) ir.Span {
	return ir.Span{Object: object, From: p.first, To: p.end()}
}

// hull returns a footprint that has the offsets of both. They must be of one size.
func (p footprint) hull(q footprint) footprint {
	stride := value.GCD(value.GCD(uint64(p.stride), uint64(q.stride)), uint64(max(p.first, q.first)-min(p.first, q.first)))
	return footprint{min(p.first, q.first), max(p.last, q.last), int64(stride), p.size}
}

// overlap says how two accesses may lie: apart, only on the very same bytes, or partly on each other.
type overlap uint8

const (
	apart overlap = iota
	aligned
	skewed
)

func (p footprint) overlap(q footprint) overlap {
	if p.first >= q.end() || q.first >= p.end() {
		return apart
	}
	// Whatever the two offsets, that of q exceeds that of p by shift plus a multiple of period.
	period, shift := int64(value.GCD(uint64(p.stride), uint64(q.stride))), q.first-p.first
	if period != 0 {
		if shift = (shift%period + period) % period; shift >= p.size && period-shift >= q.size {
			return apart
		}
	}
	if shift == 0 && p.size == q.size && (period == 0 || period >= p.size) {
		return aligned
	}
	return skewed
}

// locate returns where in its object a pointer may reach size valid bytes, and whether all its offsets do.
func (a *analysis) locate(part value.Part, size int64) (p footprint, some, all bool) {
	object := a.objects[part.Object]
	if object.Storage == ir.Code || object.mostSize < size {
		return p, false, false
	}
	offsets := part.Bits.Plus(-object.Address)
	lo, hi := offsets.Bounds()
	all = object.leastSize >= size && hi <= uint64(object.leastSize-size)
	if limit := uint64(object.mostSize - size); hi > limit {
		if offsets = offsets.Within(0, limit); offsets.Empty() {
			return p, false, false
		}
		lo, hi = offsets.Bounds()
		hi = min(hi, limit)
	}
	stride := offsets.Step
	if offsets.Start != lo {
		// The step of an arc does not carry across zero.
		stride = 1
	}
	if hi <= lo {
		return bytesAt(int64(lo), size), true, all
	}
	return footprint{int64(lo), int64(hi), int64(stride), size}, true, all
}
