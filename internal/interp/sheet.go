package interp

// The memory of a replay that has a memo is a tree. A sheet of height zero holds sheetSize bytes,
// and any other holds 1<<folderBits sheets of the height below.
const (
	sheetSize  = 64
	folderBits = 4
	folderSize = 1 << folderBits
	tallest    = 2
)

// sheet names some content of a given height. Zero is blank. A positive one is shared: it is never
// written again, so its name stands for its content. A negative one belongs to one replay.
type sheet int32

func (s sheet) isShared() bool { return s >= 0 }

type (
	leaf   [sheetSize]cell
	folder [folderSize]sheet
)

// position is where a sheet lies: it is the number-th of its height.
type position struct{ height, number int32 }

func leafOf(at address) position { return position{0, int32(at / sheetSize)} }

// above returns the number of the sheet of some height that holds the position.
func (p position) above(height int32) int32 { return p.number >> (folderBits * (height - p.height)) }

// archive holds the shared sheets.
type archive struct {
	leaves       []*leaf
	folders      []folder
	leafByHash   map[uint64]sheet
	folderByPart map[folder]sheet
}

func newArchive() archive {
	return archive{leaves: []*leaf{{}}, folders: []folder{{}}, leafByHash: map[uint64]sheet{}, folderByPart: map[folder]sheet{{}: 0}}
}

// size is about how many cells' worth of memory the archive takes.
func (a *archive) size() int { return len(a.leaves)*sheetSize + len(a.folders)*folderSize }

func (a *archive) shareLeaf(content *leaf) sheet {
	var hash uint64
	for _, c := range content {
		hash = (hash ^ uint64(c.origin)<<10 ^ uint64(c.bits)<<2 ^ truth(c.written).bits<<1 ^ truth(c.set).bits) * 0x100000001b3
	}
	if twin := a.leafByHash[hash]; *a.leaves[twin] == *content {
		return twin
	}
	s := sheet(len(a.leaves))
	a.leaves, a.leafByHash[hash] = append(a.leaves, new(*content)), s
	return s
}

func (a *archive) shareFolder(content folder) sheet {
	s, known := a.folderByPart[content]
	if !known {
		s = sheet(len(a.folders))
		a.folders, a.folderByPart[content] = append(a.folders, content), s
	}
	return s
}

// sheets is the memory of one replay.
type sheets struct {
	shared *archive
	roots  []sheet // of the tallest height
	// Its own sheet s is at index ^s.
	leaves  []leaf
	folders []folder
}

// emptied returns a blank memory in the same buffers.
func (m *sheets) emptied() sheets { return sheets{m.shared, m.roots[:0], m.leaves[:0], m.folders[:0]} }

func (m *sheets) leaf(s sheet) *leaf {
	if s.isShared() {
		return m.shared.leaves[s]
	}
	return &m.leaves[^s]
}

func (m *sheets) folder(s sheet) *folder {
	if s.isShared() {
		return &m.shared.folders[s]
	}
	return &m.folders[^s]
}

func (m *sheets) at(p position) sheet {
	root := int(p.above(tallest))
	if root >= len(m.roots) {
		return 0
	}
	s := m.roots[root]
	for height := int32(tallest - 1); height >= p.height; height-- {
		s = m.folder(s)[p.above(height)&(folderSize-1)]
	}
	return s
}

// slot returns where the sheet at a position is named, for writing. That is good until the next call.
func (m *sheets) slot(p position) *sheet {
	root := int(p.above(tallest))
	for root >= len(m.roots) {
		m.roots = append(m.roots, 0)
	}
	slot := &m.roots[root]
	for height := int32(tallest - 1); height >= p.height; height-- {
		s := *slot
		if s.isShared() {
			content := m.shared.folders[s]
			s = ^sheet(len(m.folders))
			*slot = s // before the append moves it
			m.folders = append(m.folders, content)
		}
		slot = &m.folders[^s][p.above(height)&(folderSize-1)]
	}
	return slot
}

// own returns a leaf for writing. That is good until the next call.
func (m *sheets) own(p position) *leaf {
	slot := m.slot(p)
	if slot.isShared() {
		m.leaves = append(m.leaves, *m.shared.leaves[*slot])
		*slot = ^sheet(len(m.leaves) - 1)
	}
	return &m.leaves[^*slot]
}

func (m *sheets) get(at address) cell { return m.leaf(m.at(leafOf(at)))[at%sheetSize] }

func (m *sheets) set(at address, c cell) {
	if m.get(at) != c {
		m.own(leafOf(at))[at%sheetSize] = c
	}
}

// share returns the one shared sheet with some content, by whatever stretches that came about.
func (m *sheets) share(s sheet, height int32) sheet {
	switch {
	case s.isShared():
		return s
	case height == 0:
		return m.shared.shareLeaf(m.leaf(s))
	}
	content := *m.folder(s)
	for i, part := range content {
		content[i] = m.share(part, height-1)
	}
	return m.shared.shareFolder(content)
}
