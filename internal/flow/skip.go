package flow

import (
	"iter"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// skip lets a trace cross a long function in a logarithmic number of hops. Without it, each
// variable of each module would cost a walk along the whole of a main loop.
type skip struct {
	near, far hop
	depth     int32 // the number of near hops that follow one another from here
}

// hop says that every way on from a segment stays between it and the segment to, until it gets there.
type hop struct {
	to       int32 // zero if there is no such segment
	exposure exposure
}

func (in *Instance) successors(segment int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for edge, next := range in.layout.segments[segment].succs {
			if in.nodes[segment].edges>>edge&1 != 0 && !yield(next) {
				return
			}
		}
	}
}

func (f *Facts) findSkips(in *Instance) {
	const short = 8
	if len(in.nodes) <= short {
		return
	}
	in.skips = make([]skip, len(in.nodes))
	for i := int32(len(in.nodes)) - 1; i >= 0; i-- {
		near := f.nearHop(in, i)
		if near.to == 0 {
			continue
		}
		// As in a skew-binary list, two far hops of equal length merge into one.
		next := in.skips[near.to]
		s := skip{near, near, next.depth + 1}
		if after := in.skips[next.far.to]; next.depth > 0 && after.depth > 0 && next.depth-after.depth == after.depth-in.skips[after.far.to].depth {
			s.far = hop{after.far.to, f.join(near.exposure, f.join(next.far.exposure, after.far.exposure))}
		}
		in.skips[i] = s
	}
}

// nearHop follows all ways from a segment, lowest first, until they meet.
func (f *Facts) nearHop(in *Instance, start int32) hop {
	const patience = 64
	front, done := append(make([]hop, 0, 8), hop{to: start}), make([]hop, 0, 8)
	highest := start
	add := func(h hop) {
		at := func(other hop) bool { return other.to == h.to }
		if i := slices.IndexFunc(done, at); i >= 0 {
			if h.exposure = f.join(h.exposure, done[i].exposure); h == done[i] {
				return
			}
			done = slices.Delete(done, i, i+1)
		}
		i, found := slices.BinarySearchFunc(front, h.to, func(other hop, to int32) int { return int(to - other.to) })
		if found {
			front[i].exposure = f.join(front[i].exposure, h.exposure)
		} else {
			front = slices.Insert(front, i, h)
		}
	}
	for turn := 0; turn < patience && len(front) > 0; turn++ {
		h := front[len(front)-1]
		if len(front) == 1 && h.to > highest {
			return h
		}
		if h.to < start || in.layout.segments[h.to].last().Op == ir.Return {
			break
		}
		front, done, highest = front[:len(front)-1], append(done, h), max(highest, h.to)
		if near := in.skips[h.to].near; near.to != 0 {
			highest = max(highest, near.to-1)
			add(hop{near.to, f.join(h.exposure, near.exposure)})
			continue
		}
		for next := range in.successors(h.to) {
			add(hop{next, f.join(h.exposure, in.passing[h.to])})
		}
	}
	return hop{}
}
