package value

import (
	"math/bits"
	"slices"
)

// Covers reports whether every word of m is plainly one of n.
func (n Number) Covers(m Number) bool {
	if m.Empty() || n == m {
		return true
	}
	if n.Empty() || n.Zeros&^m.Zeros != 0 || n.Ones&^m.Ones != 0 {
		return false
	}
	if n.full() {
		return true
	}
	distance := (m.Start - n.Start) & n.mask()
	return distance <= n.Span && m.Span <= n.Span-distance &&
		(n.Step <= 1 || distance%n.Step == 0 && m.Step%n.Step == 0)
}

// Join returns a set that holds both.
func (n Number) Join(m Number) Number {
	switch {
	case n.Covers(m):
		return n
	case m.Covers(n):
		return m
	default:
		return joinArcs(n, m).knowing(n.Zeros&m.Zeros, n.Ones&m.Ones)
	}
}

func joinArcs(n, m Number) Number {
	if n.Empty() {
		return m
	}
	if m.Empty() {
		return n
	}
	forward, backward := n.stretchOver(m), m.stretchOver(n)
	if backward.Span < forward.Span {
		return backward
	}
	return forward
}

// stretchOver returns the arc that starts where n does and holds both.
func (n Number) stretchOver(m Number) Number {
	distance := (m.Start - n.Start) & n.mask()
	if m.Span > n.mask()-distance {
		return Any(n.Width)
	}
	return arc(n.Width, n.Start, max(n.Span, distance+m.Span), GCD(GCD(n.Step, m.Step), distance))
}

// Meet returns a set that holds the words that are in both.
func (n Number) Meet(m Number) Number {
	if n.Empty() || m.Empty() {
		return Number{}
	}
	if m.Single() || !n.Single() && m.Step > n.Step {
		n, m = m, n
	}
	if n.Single() {
		if m.Has(n.Start) {
			return n
		}
		return Number{}
	}
	return n.Within(m.Start, m.last()).knowing(m.Zeros, m.Ones)
}

// widen returns a set that holds both, with each end that moved pushed on to a
// threshold or to the limit of a signed or unsigned word.
func (n Number) widen(m Number, thresholds []uint64) Number {
	joined := n.Join(m)
	if n.Empty() || joined == n || joined.Span == 0 {
		return joined
	}
	var up, down uint64
	if joined.last() != n.last() {
		up = joined.roomAbove(thresholds) / joined.Step * joined.Step
	}
	if joined.Start != n.Start {
		down = joined.roomBelow(thresholds) / joined.Step * joined.Step
	}
	// Leading bits are known only because of the old ends, and would pull the new ones back.
	keep := uint64(1)<<bits.Len64(^(joined.Zeros|joined.Ones)&n.mask()) - 1
	wide := Any(n.Width)
	if room := n.mask() - joined.Span; up <= room && down <= room-up {
		wide = arc(n.Width, joined.Start-down, joined.Span+up+down, joined.Step)
	}
	return wide.knowing(joined.Zeros&keep, joined.Ones&keep)
}

func (n Number) roomAbove(thresholds []uint64) uint64 {
	room := (n.sign() - 1 - n.last()) & (n.sign() - 1)
	if i, _ := slices.BinarySearch(thresholds, n.last()); i < len(thresholds) {
		return min(room, thresholds[i]-n.last())
	}
	return room
}

func (n Number) roomBelow(thresholds []uint64) uint64 {
	room := n.Start & (n.sign() - 1)
	if i, found := slices.BinarySearch(thresholds, n.Start); found {
		return 0
	} else if i > 0 {
		return min(room, n.Start-thresholds[i-1])
	}
	return room
}

// Widen returns a set that holds both, with each end that moved pushed on to that of its object or of the word.
func (v Value) Widen(w Value) Value {
	return merge(v, w, func(old, added Number, of *Part) Number { return old.widen(added, of.thresholds(nil)) })
}

// thresholds returns where the words of a part are likely to end, or else the given ones. The part may be nil.
func (p *Part) thresholds(others []uint64) []uint64 {
	if p == nil || p.size == 0 {
		return others
	}
	end := uint64(p.base) + uint64(p.size)
	all := slices.Concat(others, []uint64{uint64(p.base), end - 1, end})
	slices.Sort(all)
	return all
}

// Growing is a value in a fixed-point iteration. It changes only finitely often.
type Growing struct {
	Value
	changes int
}

const (
	thresholdTries = 5
	limitTries     = 12
	// NoPatience makes Add go straight to the set of all words.
	NoPatience = -thresholdTries - limitTries - 1
)

// Add joins v in, and reports whether that changed anything. After patience changes it
// widens: first to the sorted thresholds, then to the limits of the word.
func (g *Growing) Add(v Value, patience int, thresholds []uint64) bool {
	if g.Covers(v) {
		return false
	}
	late := g.changes - patience
	if late > thresholdTries {
		thresholds = nil
	}
	if bound := max(g.Bound, v.Bound); bound != 0 && patience > 0 {
		at, _ := slices.BinarySearch(thresholds, bound)
		thresholds = slices.Concat(thresholds[:at], []uint64{bound - 1, bound}, thresholds[at:])
	}
	g.changes++
	g.Value = merge(g.Value, v, func(old, added Number, of *Part) Number {
		switch {
		case late <= 0 || old.Empty() || old.Covers(added):
			return old.Join(added)
		case late > thresholdTries+limitTries:
			return Any(old.Width)
		default:
			return old.widen(added, of.thresholds(thresholds))
		}
	})
	return true
}

// Include joins v in without widening, which suits an edge that closes no cycle.
func (g *Growing) Include(v Value) bool {
	if g.Covers(v) {
		return false
	}
	joined := g.Join(v)
	changed := !g.Equal(joined)
	g.Value = joined
	return changed
}
