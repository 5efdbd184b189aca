package interp

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

const pageSize = 8

// table holds a T for each byte that has been touched, so that objects cost nothing until
// they are used, whatever their size. A fork shares pages until it edits them.
type table[T any] struct {
	pages      map[pageKey]*page[T]
	borrowed   bool // pages is still the map of the table that this was forked from
	generation int
	lastKey    pageKey
	last       *page[T] // the page used last, if not nil
}

// pageKey has no padding, which lets the map hash it in one go.
type pageKey struct{ instance, start int64 }

type page[T any] struct {
	generation int
	slots      [pageSize]T
}

func (p place) page() pageKey { return pageKey{int64(p.instance), p.offset &^ (pageSize - 1)} }
func (p place) slot() int64   { return p.offset & (pageSize - 1) }

// find returns the slot for reading, or nil if its page was never edited.
func (t *table[T]) find(at place) *T {
	if key := at.page(); t.last == nil || key != t.lastKey {
		if t.lastKey, t.last = key, t.pages[key]; t.last == nil {
			return nil
		}
	}
	return &t.last.slots[at.slot()]
}

// edit returns the slot for writing.
func (t *table[T]) edit(at place) *T {
	if key := at.page(); t.last == nil || key != t.lastKey || t.last.generation != t.generation {
		t.open(key)
	}
	return &t.last.slots[at.slot()]
}

func (t *table[T]) open(key pageKey) {
	found := t.pages[key]
	if found == nil || found.generation != t.generation {
		own := &page[T]{generation: t.generation}
		if found != nil {
			own.slots = found.slots
		}
		t.ownMap()
		t.pages[key], found = own, own
	}
	t.lastKey, t.last = key, found
}

func (t *table[T]) ownMap() {
	if t.borrowed {
		t.pages, t.borrowed = maps.Clone(t.pages), false
	}
	if t.pages == nil {
		t.pages = map[pageKey]*page[T]{}
	}
}

// forget drops the pages of an instance of the given size.
func (t *table[T]) forget(id instanceID, size int64) {
	if len(t.pages) == 0 {
		return
	}
	t.ownMap()
	t.last = nil
	if size/pageSize > int64(len(t.pages)) {
		maps.DeleteFunc(t.pages, func(key pageKey, _ *page[T]) bool { return key.instance == int64(id) })
		return
	}
	for start := int64(0); start < size; start += pageSize {
		delete(t.pages, pageKey{int64(id), start})
	}
}

// fork returns a copy. The original must not be edited afterwards.
func (t *table[T]) fork() table[T] {
	return table[T]{pages: t.pages, borrowed: true, generation: t.generation + 1}
}

// all visits the slots of every page, in no fixed order.
func (t *table[T]) all() iter.Seq2[place, *T] {
	return func(yield func(place, *T) bool) {
		for key, p := range t.pages {
			for i := range p.slots {
				if !yield(place{instanceID(key.instance), key.start + int64(i)}, &p.slots[i]) {
					return
				}
			}
		}
	}
}

// places returns, in order, the places whose slots satisfy keep.
func (t *table[T]) places(keep func(*T) bool) []place {
	var kept []place
	for at, slot := range t.all() {
		if keep(slot) {
			kept = append(kept, at)
		}
	}
	slices.SortFunc(kept, func(a, b place) int {
		return cmp.Or(cmp.Compare(a.instance, b.instance), cmp.Compare(a.offset, b.offset))
	})
	return kept
}
