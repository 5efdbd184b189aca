package term

// pageSize is the number of consecutive terms that a Map stores together.
const pageSize = 64

// shelfSize is the number of pages that one entry of its index stands for.
const shelfSize = 32

// Map is a map from terms, several times faster than Go's own. It stores pages of
// consecutive terms, since the terms of one cone were mostly built together; beyond
// those it costs one word for 2,048 terms of the builder. The zero Map is empty.
type Map[V any] struct {
	shelves []*[shelfSize]*page[V]
	used    []*page[V]
}

type page[V any] struct {
	present uint64
	values  [pageSize]V
}

// Get returns the value for t, if there is one.
func (m *Map[V]) Get(t Term) (v V, ok bool) {
	if i := uint(t) / pageSize; i/shelfSize < uint(len(m.shelves)) && m.shelves[i/shelfSize] != nil {
		if p := m.shelves[i/shelfSize][i%shelfSize]; p != nil && p.present>>(uint(t)%pageSize)&1 != 0 {
			return p.values[uint(t)%pageSize], true
		}
	}
	return v, false
}

// Set gives t the value v.
func (m *Map[V]) Set(t Term, v V) {
	i := int(t) / pageSize
	if missing := i/shelfSize + 1 - len(m.shelves); missing > 0 {
		m.shelves = append(m.shelves, make([]*[shelfSize]*page[V], missing)...)
	}
	if m.shelves[i/shelfSize] == nil {
		m.shelves[i/shelfSize] = new([shelfSize]*page[V])
	}
	slot := &m.shelves[i/shelfSize][i%shelfSize]
	if *slot == nil {
		*slot = new(page[V])
	}
	p := *slot
	if p.present == 0 {
		m.used = append(m.used, p)
	}
	p.present |= 1 << (uint(t) % pageSize)
	p.values[uint(t)%pageSize] = v
}

// Clear empties the map and keeps its memory, in time proportional to what it held.
func (m *Map[V]) Clear() {
	for _, p := range m.used {
		p.present = 0
	}
	m.used = m.used[:0]
}
