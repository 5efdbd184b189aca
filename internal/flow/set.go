package flow

import (
	"iter"
	"math/bits"
	"strings"
)

// bitset is an immutable set of small numbers. It has no trailing zero byte, so == compares sets.
type bitset string

func bitsetOf(bytes []byte) bitset { return bitset(strings.TrimRight(string(bytes), "\x00")) }

func (s bitset) has(i int) bool { return i/8 < len(s) && s[i/8]>>(i%8)&1 != 0 }

func (s bitset) with(i int) bitset {
	if s.has(i) {
		return s
	}
	return s.union(only(i))
}

func only(i int) bitset {
	if i < 8 {
		return bitset("\x01\x02\x04\x08\x10\x20\x40\x80")[i : i+1]
	}
	b := make([]byte, i/8+1)
	b[i/8] = 1 << (i % 8)
	return bitset(b)
}

func (s bitset) covers(t bitset) bool {
	const stride = 64 // large sets are mostly alike, and equal runs are quick to compare
	if len(t) > len(s) || s == t {
		return s == t
	}
	for from := 0; from < len(t); from += stride {
		to := min(from+stride, len(t))
		if s[from:to] == t[from:to] {
			continue
		}
		for i := from; i < to; i++ {
			if t[i]&^s[i] != 0 {
				return false
			}
		}
	}
	return true
}

func (s bitset) union(t bitset) bitset {
	switch {
	case s.covers(t):
		return s
	case t.covers(s):
		return t
	default:
		return s.combine(t, func(a, b byte) byte { return a | b })
	}
}

func (s bitset) intersect(t bitset) bitset {
	switch {
	case t.covers(s):
		return s
	case s.covers(t):
		return t
	default:
		return s.combine(t, func(a, b byte) byte { return a & b })
	}
}

func (s bitset) minus(t bitset) bitset {
	if s == "" || t == "" {
		return s
	}
	if t.covers(s) {
		return ""
	}
	return s.combine(t, func(a, b byte) byte { return a &^ b })
}

func (s bitset) combine(t bitset, f func(a, b byte) byte) bitset {
	result := make([]byte, max(len(s), len(t)))
	copy(result, s)
	for i := range result {
		var other byte
		if i < len(t) {
			other = t[i]
		}
		result[i] = f(result[i], other)
	}
	return bitsetOf(result)
}

func (s bitset) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range len(s) {
			for b := s[i]; b != 0; b &= b - 1 {
				if !yield(i*8 + bits.TrailingZeros8(b)) {
					return
				}
			}
		}
	}
}

func (s bitset) len() int {
	n := 0
	for i := range len(s) {
		n += bits.OnesCount8(s[i])
	}
	return n
}

// ContextSet is an immutable set of Context.ID. Equal sets compare equal.
type ContextSet struct{ ids bitset }

// Has reports whether the context is in the set.
func (s ContextSet) Has(id int) bool { return s.ids.has(id) }

// Len returns the number of contexts.
func (s ContextSet) Len() int { return s.ids.len() }

// All yields the contexts in rising order.
func (s ContextSet) All() iter.Seq[int] { return s.ids.all() }
