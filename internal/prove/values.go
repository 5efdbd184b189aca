package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// word names a set of values, of at most one origin.
type word = int32

// anything is the set of all values, of any width and origin.
const anything word = 0

// words gives equal sets equal names, so that states compare quickly.
type words struct {
	sets    []value.Value
	names   map[setKey]word
	results map[computation]word
}

type setKey struct {
	plain value.Number
	part  value.Part
}

type computation struct {
	op, width int32
	x, y      word
}

func newWords() words {
	return words{sets: make([]value.Value, 1, 32), names: map[setKey]word{}, results: map[computation]word{}}
}

// name returns the name of a set. One that is empty or has several origins becomes anything.
func (w *words) name(v value.Value) word {
	if v.Empty() || len(v.Parts) > 1 {
		return anything
	}
	key := setKey{plain: v.Plain}
	if len(v.Parts) > 0 {
		key.part = v.Parts[0]
	}
	name, ok := w.names[key]
	if !ok {
		name = word(len(w.sets))
		w.names[key], w.sets = name, append(w.sets, v)
	}
	return name
}

func (w *words) apply(op ir.Op, width int, x, y word) word {
	if x == anything || y == anything {
		return anything
	}
	key := computation{int32(op), int32(width), x, y}
	result, ok := w.results[key]
	if !ok {
		result = w.name(value.Apply(op, width, w.sets[x], w.sets[y]))
		w.results[key] = result
	}
	return result
}

// written returns what a write makes of a whole cell.
func (w *words) written(write *ir.Instr, old, chosen, data word) word {
	width := 8 * write.Size
	if write.Op == ir.Store {
		return w.apply(ir.Copy, width, data, data)
	}
	if old == anything || len(w.sets[old].Parts) > 0 {
		return anything
	}
	return w.name(value.Of(value.Blend(width, w.bits(chosen, width), w.bits(data, width), w.bits(old, width))))
}

// selected returns the result of a Select.
func (w *words) selected(condition, first, second word) word {
	switch {
	case !w.mayBe(condition, 0):
		return first
	case !w.mayBe(condition, 1):
		return second
	case first == anything || second == anything:
		return anything
	default:
		return w.name(w.sets[first].Join(w.sets[second]))
	}
}

// bits returns the words of a set, whatever their origin.
func (w *words) bits(x word, width int) value.Number {
	if x == anything {
		return value.Any(width)
	}
	return w.sets[x].Bits().Resize(width)
}

// mayBe reports whether a truth value may be the given one.
func (w *words) mayBe(x word, truth uint64) bool { return x == anything || w.sets[x].Bits().Has(truth) }

// quota lets a place take only so many different values, which is what makes the states finite.
type quota []word

func (q *quota) admits(x word, most int) bool {
	if slices.Contains(*q, x) {
		return true
	}
	if len(*q) < most {
		*q = append(*q, x)
		return true
	}
	return false
}

// tuples numbers rows of integers from 1. Zero is the empty row.
type tuples struct {
	data  []int32
	ends  []int32 // by number
	table []int32 // of numbers, with open addressing
}

func newTuples() tuples {
	return tuples{data: make([]int32, 0, 256), ends: make([]int32, 1, 64), table: make([]int32, 128)}
}

func (t *tuples) row(number int32) []int32 {
	if number == 0 {
		return nil
	}
	return t.data[t.ends[number-1]:t.ends[number]:t.ends[number]]
}

// number returns the number of a row, and whether it is new.
func (t *tuples) number(row []int32) (int32, bool) {
	if len(row) == 0 {
		return 0, false
	}
	slot := t.find(row)
	if *slot != 0 {
		return *slot, false
	}
	number := int32(len(t.ends))
	*slot, t.data = number, append(t.data, row...)
	if t.ends = append(t.ends, int32(len(t.data))); 2*len(t.ends) > len(t.table) {
		t.table = make([]int32, 4*len(t.table))
		for old := int32(1); old <= number; old++ {
			*t.find(t.row(old)) = old
		}
	}
	return number, true
}

func (t *tuples) find(row []int32) *int32 {
	var hash uint64
	for _, n := range row {
		hash = (hash + uint64(n) + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	for ; ; hash++ {
		if slot := &t.table[hash&uint64(len(t.table)-1)]; *slot == 0 || slices.Equal(t.row(*slot), row) {
			return slot
		}
	}
}
