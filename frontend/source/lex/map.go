package lex

import "iter"

const pageSize = 64

// Map holds a value for each symbol, zero at first. It is nearly as fast as a slice, but a unit
// that uses few of a large program's symbols pays only for those.
type Map[T any] struct{ pages []*[pageSize]T }

// Get returns the value of s.
func (m *Map[T]) Get(s *Symbol) (value T) {
	if i := int(s.id / pageSize); i < len(m.pages) && m.pages[i] != nil {
		return m.pages[i][s.id%pageSize]
	}
	return value
}

// Slot returns the place of the value of s.
func (m *Map[T]) Slot(s *Symbol) *T {
	i := int(s.id / pageSize)
	if i >= len(m.pages) {
		m.pages = append(m.pages, make([]*[pageSize]T, i+1-len(m.pages))...)
	}
	if m.pages[i] == nil {
		m.pages[i] = new([pageSize]T)
	}
	return &m.pages[i][s.id%pageSize]
}

// Values yields every value that has been set, among zeros, in no particular order.
func (m *Map[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, page := range m.pages {
			for i := 0; page != nil && i < pageSize; i++ {
				if !yield(page[i]) {
					return
				}
			}
		}
	}
}

// Vocabulary is a set of symbols that can be asked by spelling. It does not keep its table's tokens alive.
type Vocabulary struct {
	symbols map[string]*Symbol
	has     Map[bool]
}

// Vocabulary returns the set of the symbols of some tokens.
func (t *Table) Vocabulary(tokens []Token) *Vocabulary {
	v := &Vocabulary{symbols: t.symbols}
	for _, token := range tokens {
		v.Add(token.Symbol)
	}
	return v
}

// Add puts a symbol into the set.
func (v *Vocabulary) Add(s *Symbol) { *v.has.Slot(s) = true }

// Has reports whether a word is in the set. The table must not grow meanwhile.
func (v *Vocabulary) Has(word string) bool {
	s := v.symbols[word]
	return s != nil && v.has.Get(s)
}
