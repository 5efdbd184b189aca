package tuning

import "sync/atomic"

// Unit is something that an engine counts.
type Unit uint8

// The units.
const (
	Terms Unit = iota
	Clauses
	Propagations
	// Unrolled counts instructions that are executed on terms, Sliced the steps that a slice keeps, and
	// Routed the blocks over which distances are worked out.
	Unrolled
	Sliced
	Routed
	// Traced counts the steps of the concolic search, Fuzzed those of the fuzzer, and Replayed those of the interpreter.
	Traced
	Fuzzed
	Replayed
	// Work is what the others are converted to. One takes about as long as a simple allocation.
	Work
)

var units = [...]struct {
	name string
	work int
}{
	Terms: {"terms", 70}, Clauses: {"clauses", 25}, Propagations: {"propagations", 8},
	Unrolled: {"unrolled", 12}, Sliced: {"sliced", 150}, Routed: {"routed", 20},
	Traced: {"traced", 50}, Fuzzed: {"fuzzed", 1}, Replayed: {"replayed", 4}, Work: {"other", 1},
}

// For returns how many of the unit so much work buys, and at least one.
func (u Unit) For(work int) int { return max(1, work/units[u].work) }

// Cost returns the work of so many of the unit.
func (u Unit) Cost(n int) int { return n * units[u].work }

// Meter adds up what is done, for any number of goroutines. A nil one counts nothing.
type Meter struct{ counts [len(units)]atomic.Int64 }

// Add counts n of a unit.
func (m *Meter) Add(u Unit, n int) {
	if m != nil {
		m.counts[u].Add(int64(n))
	}
}

// Drain adds the counts since the last call to sizes, by name, and returns the work that they come to.
func (m *Meter) Drain(sizes map[string]int) (work int) {
	for u := range m.counts {
		if n := int(m.counts[u].Swap(0)); n > 0 {
			sizes[units[u].name] += n
			work += n * units[u].work
		}
	}
	return work
}
