package ir

import (
	"maps"
	"slices"
)

// Addresses returns the addresses of the described device bytes, in order.
func (c *Controller) Addresses() []uint64 { return slices.Sorted(maps.Keys(c.Bytes)) }

// Within returns those of the sorted addresses that lie from one address up to, but without, another.
func Within(sorted []uint64, from, to uint64) []uint64 {
	first, _ := slices.BinarySearch(sorted, from)
	end, _ := slices.BinarySearch(sorted, to)
	return sorted[first:end]
}

// Controls reports whether a write to the device byte at address can change control bits.
func (c *Controller) Controls(address uint64) bool {
	known := c.Bytes[address]
	if known.Effect != Plain {
		known = c.Bytes[known.Target]
	}
	return known.Control != 0
}

// ByteShift returns the position of the lowest bit of byte number index in a value of size bytes.
func (p *Program) ByteShift(index, size int) int {
	if p.BigEndian {
		index = size - 1 - index
	}
	return 8 * index
}
