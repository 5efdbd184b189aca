// Package memo remembers the results of pure functions, for any number of goroutines.
package memo

import "sync"

// Table holds those of one function. The zero value is empty.
type Table[K comparable, V any] struct{ known sync.Map }

// Get returns the result for a key. Goroutines that ask at once may each compute it, and all get the same.
func (t *Table[K, V]) Get(key K, compute func(K) V) V {
	v, ok := t.known.Load(key)
	if !ok {
		v, _ = t.known.LoadOrStore(key, compute(key))
	}
	return v.(V)
}
