package term

// pageSize is the number of consecutive terms that a Map stores together.
const pageSize = 64

// Map is a map from terms, several times faster than Go's own. It stores pages of
// consecutive terms, since the terms of one cone were mostly built together; beyond
// those it costs one word for 64 terms of the builder. The zero Map is empty.
type Map[V any] struct {
	pages []*page[V]
	used  []*page[V]
}

type page[V any] struct {
	present uint64
	values  [pageSize]V
}

// Get returns the value for t, if there is one.
func (m *Map[V]) Get(t Term) (v V, ok bool) {
	if i := uint(t) / pageSize; i < uint(len(m.pages)) {
		if p := m.pages[i]; p != nil && p.present>>(uint(t)%pageSize)&1 != 0 {
			return p.values[uint(t)%pageSize], true
		}
	}
	return v, false
}

// Set gives t the value v.
func (m *Map[V]) Set(t Term, v V) {
	i := int(t) / pageSize
	if i >= len(m.pages) {
		m.pages = append(m.pages, make([]*page[V], i+1-len(m.pages))...)
	}
	if m.pages[i] == nil {
		m.pages[i] = new(page[V])
	}
	p := m.pages[i]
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
