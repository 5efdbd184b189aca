package interp

import (
	"iter"
	"math/bits"
	"slices"
)

const (
	// A patch with fewer than manyCells is quicker to apply than to remember.
	manyCells = 12
	// manyParts patches in one folder become one patch of the folder.
	manyParts = 4
	// mostOutcomes limits the sheets that one patch remembers.
	mostOutcomes = 32
)

// patch is what a stretch needs to find in one sheet, and what it leaves there. It remembers what
// it has made of shared sheets, so applying it again costs the same whatever its height.
type patch struct {
	position
	outcomes []transition
	// A patch of a leaf has these, and any other has parts.
	reads, writes cells
	parts         []*patch
}

// transition is what a patch makes of a shared sheet.
type transition struct{ from, to sheet }

// misfit is the outcome of a patch that does not find what it needs.
const misfit sheet = -1

// cells is the content of some bytes of a leaf.
type cells struct {
	mask   uint64 // a bit for each byte
	values []cell // in order
}

func (l *leaf) holds(c cells) bool {
	for _, value := range c.values {
		if l[bits.TrailingZeros64(c.mask)%sheetSize] != value {
			return false
		}
		c.mask &= c.mask - 1
	}
	return true
}

// take writes those of the cells that are in a mask.
func (l *leaf) take(c cells, mask uint64) {
	for _, value := range c.values {
		if i := bits.TrailingZeros64(c.mask) % sheetSize; mask>>i&1 != 0 {
			l[i] = value
		}
		c.mask &= c.mask - 1
	}
}

func (l *leaf) pick(mask uint64) cells {
	picked := cells{mask, make([]cell, 0, bits.OnesCount64(mask))}
	for ; mask != 0; mask &= mask - 1 {
		picked.values = append(picked.values, l[bits.TrailingZeros64(mask)])
	}
	return picked
}

func (p *patch) recall(from sheet) (to sheet, known bool) {
	for i := 0; from.isShared() && i < len(p.outcomes); i++ {
		if t := p.outcomes[i]; t.from == from {
			return t.to, true
		}
	}
	return 0, false
}

func (p *patch) remembers(from sheet) bool {
	return from.isShared() && len(p.outcomes) < mostOutcomes && (p.height > 0 || len(p.reads.values)+len(p.writes.values) >= manyCells)
}

func (m *sheets) fit(patches []*patch) bool {
	for _, p := range patches {
		from := m.at(p.position)
		to, known := p.recall(from)
		if !known && (p.height == 0 && !m.leaf(from).holds(p.reads) || !m.fit(p.parts)) {
			if to = misfit; p.remembers(from) {
				p.outcomes = append(p.outcomes, transition{from, misfit})
			}
		}
		if to == misfit {
			return false
		}
	}
	return true
}

// apply makes the writes of patches that fit.
func (m *sheets) apply(patches []*patch) {
	for _, p := range patches {
		from := m.at(p.position)
		to, known := p.recall(from)
		if !known {
			if p.height > 0 {
				m.apply(p.parts)
			} else if !m.leaf(from).holds(p.writes) {
				m.own(p.position).take(p.writes, p.writes.mask)
			}
			if !p.remembers(from) {
				continue
			}
			to = m.share(m.at(p.position), p.height)
			p.outcomes = append(p.outcomes, transition{from, to})
		}
		if !known || to != from {
			*m.slot(p.position) = to
		}
	}
}

// sketch is a patch of a leaf in the making. It keeps, for each byte, a read that comes first and the write that comes last.
type sketch struct {
	position
	found, left   leaf
	read, written uint64
}

func (s *sketch) add(reads, writes cells) {
	first := reads.mask &^ (s.read | s.written)
	s.found.take(reads, first)
	s.left.take(writes, writes.mask)
	s.read, s.written = s.read|first, s.written|writes.mask
}

func (s *sketch) patch() *patch {
	return &patch{position: s.position, reads: s.found.pick(s.read), writes: s.left.pick(s.written)}
}

// access is a read or a write of one byte.
type access struct {
	at address
	cell
	writes bool
}

// patchesOf sums up accesses, which it reorders.
func patchesOf(log []access) (patches []*patch) {
	for run := range byLeaf(log, func(a access) position { return leafOf(a.at) }) {
		s := sketch{position: leafOf(run[0].at)}
		for _, a := range run {
			if one := (cells{1 << (a.at % sheetSize), []cell{a.cell}}); a.writes {
				s.add(cells{}, one)
			} else {
				s.add(one, cells{})
			}
		}
		patches = append(patches, s.patch())
	}
	return gathered(patches)
}

// composed sums up patches of leaves that follow each other. One that has its leaf to itself is used as it is.
func composed(sequence []*patch) (patches []*patch) {
	for run := range byLeaf(sequence, func(p *patch) position { return p.position }) {
		whole := run[0]
		if len(run) > 1 {
			s := sketch{position: whole.position}
			for _, p := range run {
				s.add(p.reads, p.writes)
			}
			whole = s.patch()
		}
		patches = append(patches, whole)
	}
	return gathered(patches)
}

// byLeaf sorts items by their leaves, and yields those of each in their old order.
func byLeaf[T any](items []T, where func(T) position) iter.Seq[[]T] {
	slices.SortStableFunc(items, func(a, b T) int { return int(where(a).number - where(b).number) })
	return runs(items, func(item T) int32 { return where(item).number })
}

// runs yields the longest runs of items with one key.
func runs[T any](items []T, key func(T) int32) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 1; start < len(items); end++ {
			if end < len(items) && key(items[end]) == key(items[start]) {
				continue
			}
			if !yield(items[start:end]) {
				return
			}
			start = end
		}
	}
}

// gathered puts the patches of leaves, which are in order, under patches of the folders that have many.
func gathered(patches []*patch) []*patch {
	for height := int32(1); height <= tallest && len(patches) >= manyParts; height++ {
		var fewer []*patch
		for run := range runs(patches, func(p *patch) int32 { return p.above(height) }) {
			if len(run) >= manyParts {
				fewer = append(fewer, &patch{position: position{height, run[0].above(height)}, parts: slices.Clone(run)})
			} else {
				fewer = append(fewer, run...)
			}
		}
		patches = fewer
	}
	return patches
}

// appendLeaves appends the patches of leaves that make up some patches.
func appendLeaves(leaves, patches []*patch) []*patch {
	for _, p := range patches {
		if p.height == 0 {
			leaves = append(leaves, p)
		}
		leaves = appendLeaves(leaves, p.parts)
	}
	return leaves
}
