package interp

import "slices"

const (
	sheetSize = 32 * pageSize
	// A patch with fewer than manyCells is quicker to apply than to remember.
	manyCells = 24
	// mostOutcomes limits the sheets that one patch remembers.
	mostOutcomes = 24
)

// address numbers a byte that is not in a Local or Heap instance. Pages are numbered as they are
// first touched, so that those which are used together share a sheet.
type address int32

// sheet is a run of memory. One that is shared is never written again, so its identity stands for its content.
type sheet struct {
	cells  [sheetSize]cell
	shared bool
}

var blankSheet = &sheet{shared: true}

// sheets is the memory of a replay that has a memo.
type sheets []*sheet

func (s sheets) at(number int) *sheet {
	if number < len(s) && s[number] != nil {
		return s[number]
	}
	return blankSheet
}

func (s *sheets) put(number int, content *sheet) {
	if missing := number + 1 - len(*s); missing > 0 {
		*s = append(*s, make(sheets, missing)...)
	}
	(*s)[number] = content
}

// own returns a sheet that may be written.
func (s *sheets) own(number int, m *memo) *sheet {
	content := s.at(number)
	if content.shared {
		content = m.copyOf(content)
		s.put(number, content)
	}
	return content
}

func (s sheets) find(at address) *cell { return &s.at(int(at / sheetSize)).cells[at%sheetSize] }
func (s *sheets) edit(at address, m *memo) *cell {
	return &s.own(int(at/sheetSize), m).cells[at%sheetSize]
}

// entry is the content of one byte.
type entry struct {
	at address
	cell
}

// patch is what a stretch needs to find in one sheet, and what it leaves there.
type patch struct {
	reads, writes []entry
	outcomes      []transition
}

// transition is what a patch makes of a shared sheet; nil if it does not fit.
type transition struct{ from, to *sheet }

func (p *patch) remembers(from *sheet) bool {
	return from.shared && len(p.reads)+len(p.writes) >= manyCells && len(p.outcomes) < mostOutcomes
}

func (s *sheet) holds(entries []entry) bool {
	for i := range entries {
		if s.cells[uint32(entries[i].at)%sheetSize] != entries[i].cell {
			return false
		}
	}
	return true
}

// visit is a stretch's patch of one sheet. It is small, and holds the outcome that was last
// needed, so that a stretch is mostly checked and applied without a look at its patches.
type visit struct {
	sheet int
	last  transition
	*patch
}

// failsAgain reports whether the patch is known not to fit.
func (v *visit) failsAgain(memory sheets) bool {
	return v.last.to == nil && v.last.from == memory.at(v.sheet)
}

func (v *visit) recall(from *sheet) bool {
	if v.last.from == from || !from.shared {
		return v.last.from == from
	}
	i := slices.IndexFunc(v.outcomes, func(t transition) bool { return t.from == from })
	if i >= 0 {
		v.last = v.outcomes[i]
	}
	return i >= 0
}

func (v *visit) fits(memory sheets) bool {
	from := memory.at(v.sheet)
	if v.recall(from) {
		return v.last.to != nil
	}
	fits := from.holds(v.reads)
	if !fits && v.remembers(from) {
		v.last = transition{from, nil}
		v.outcomes = append(v.outcomes, v.last)
	}
	return fits
}

// apply makes the writes of a patch that fits.
func (v *visit) apply(memory *sheets, m *memo) {
	from := memory.at(v.sheet)
	if v.recall(from) {
		memory.put(v.sheet, v.last.to)
		return
	}
	to := from
	if !from.holds(v.writes) {
		to = memory.own(v.sheet, m)
		for _, e := range v.writes {
			to.cells[e.at%sheetSize] = e.cell
		}
	}
	if v.remembers(from) {
		v.last = transition{from, m.share(to)}
		memory.put(v.sheet, v.last.to)
		v.outcomes = append(v.outcomes, v.last)
	}
}

// share returns the one shared sheet with some content, by whatever stretches that came about.
func (m *memo) share(content *sheet) *sheet {
	if content.shared {
		return content
	}
	var hash uint64
	for _, c := range &content.cells {
		hash = (hash ^ uint64(c.origin)<<9 ^ uint64(c.bits)<<1 ^ truth(c.set).bits) * 0x100000001b3
	}
	if twin := m.sheets[hash]; twin != nil && twin.cells == content.cells {
		return twin
	}
	content.shared, m.sheets[hash] = true, content
	m.size += sheetSize
	return content
}

func (m *memo) copyOf(content *sheet) *sheet {
	last := len(m.spare) - 1
	if last < 0 {
		return &sheet{cells: content.cells}
	}
	fresh := m.spare[last]
	fresh.cells, m.spare = content.cells, m.spare[:last]
	return fresh
}

// reclaim takes back the memory of a replay that has ended.
func (m *memo) reclaim(memory sheets) {
	for _, content := range memory {
		if content != nil && !content.shared {
			m.spare = append(m.spare, content)
		}
	}
	clear(memory)
	m.blank = memory
}
