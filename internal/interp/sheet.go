package interp

const (
	sheetSize = 64 * pageSize
	// A patch with fewer than manyCells is quicker to apply than to remember.
	manyCells = 64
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
func (s *sheets) own(number int) *sheet {
	content := s.at(number)
	if content.shared {
		content = &sheet{cells: content.cells}
		s.put(number, content)
	}
	return content
}

func (s sheets) find(at address) *cell  { return &s.at(int(at / sheetSize)).cells[at%sheetSize] }
func (s *sheets) edit(at address) *cell { return &s.own(int(at / sheetSize)).cells[at%sheetSize] }

// entry is the content of one byte.
type entry struct {
	at address
	cell
}

// patch is what a stretch needs to find in one sheet, and what it leaves there.
type patch struct {
	sheet         int
	reads, writes []entry
	outcomes      []transition
}

// transition is what a patch makes of a shared sheet; nil if it does not fit.
type transition struct{ from, to *sheet }

func (p *patch) recall(from *sheet) (*sheet, bool) {
	for _, known := range p.outcomes {
		if known.from == from {
			return known.to, true
		}
	}
	return nil, false
}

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

func (p *patch) fits(memory sheets) bool {
	from := memory.at(p.sheet)
	if to, known := p.recall(from); known {
		return to != nil
	}
	fits := from.holds(p.reads)
	if !fits && p.remembers(from) {
		p.outcomes = append(p.outcomes, transition{from, nil})
	}
	return fits
}

// apply makes the writes of a patch that fits.
func (p *patch) apply(memory *sheets, m *memo) {
	from := memory.at(p.sheet)
	to, known := p.recall(from)
	if known {
		memory.put(p.sheet, to)
		return
	}
	if to = from; !from.holds(p.writes) {
		to = memory.own(p.sheet)
		for _, e := range p.writes {
			to.cells[e.at%sheetSize] = e.cell
		}
	}
	if p.remembers(from) {
		to = m.share(to)
		memory.put(p.sheet, to)
		p.outcomes = append(p.outcomes, transition{from, to})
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
