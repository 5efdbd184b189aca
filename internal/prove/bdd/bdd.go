// Package bdd has binary decision diagrams for sets of states, and for the steps between them.
//
// A [Store] makes one [Node] for each Boolean function, so equal functions compare equal. Each bit of a
// state is a slot, with one variable for each [Age]. A lower slot lies nearer the root. Nothing is ever freed:
// a store serves one question, and counts its work. Once that is spent, its results mean nothing.
package bdd

import "math"

// Node is a function of the variables. Its lowest bit negates it.
type Node int32

// The constant functions.
const (
	True Node = iota
	False
)

// Not returns the negation.
func (f Node) Not() Node { return f ^ 1 }

// Age tells apart the variables of one slot.
type Age int32

// The ages, in the order of their variables.
const (
	Earlier Age = iota // as a call began
	Now
	Next   // after a step
	Chosen // any value that a step picks
	ages
)

// Variable is one age of one slot.
type Variable int32

// At returns the variable of a slot.
func At(slot int, age Age) Variable { return Variable(slot*int(ages) + int(age)) }

// Slot returns that of the variable.
func (v Variable) Slot() int { return int(v) / int(ages) }

// Age returns that of the variable.
func (v Variable) Age() Age { return Age(v) & (ages - 1) }

// decision is a test of one variable. high is never negated.
type decision struct {
	variable  Variable
	low, high Node
}

// result is a remembered operation. Its third operand also says which operation it is.
type result struct{ f, g, third, is Node }

// Store holds diagrams. It is for one goroutine.
type Store struct {
	decisions []decision
	table     []int32  // of indices into decisions, with open addressing
	results   []result // each new one displaces an older
	work      int
}

// New returns a store that does about so many steps of work.
func New(work int) *Store {
	const size = 1 << 10
	return &Store{decisions: []decision{{variable: math.MaxInt32}}, table: make([]int32, size), results: make([]result, size), work: work}
}

// Spend counts work that is done outside the store.
func (s *Store) Spend(work int) { s.work -= work }

// Left returns the work that remains.
func (s *Store) Left() int { return s.work }

// Spent reports whether the work has run out.
func (s *Store) Spent() bool { return s.work < 0 }

// Var returns the function that is one variable.
func (s *Store) Var(v Variable) Node { return s.decide(v, False, True) }

func hash(a, b, c Node) int {
	h := (uint64(uint32(a))<<32|uint64(uint32(b)))*0x9e3779b97f4a7c15 + uint64(uint32(c))*0xc2b2ae3d27d4eb4f
	return int((h ^ h>>32) * 0xd6e8feb86659fd93 >> 33)
}

func (s *Store) decide(v Variable, low, high Node) Node {
	if low == high {
		return low
	}
	negated := high & 1
	d := decision{v, low ^ negated, high ^ negated}
	entry := s.find(d)
	index := *entry
	if index == 0 {
		index = int32(len(s.decisions))
		if *entry, s.decisions = index, append(s.decisions, d); 2*len(s.decisions) > len(s.table) {
			s.grow()
		}
	}
	return Node(index)<<1 | negated
}

func (s *Store) find(d decision) *int32 {
	for h := hash(d.low, d.high, Node(d.variable)); ; h++ {
		if entry := &s.table[h&(len(s.table)-1)]; *entry == 0 || s.decisions[*entry] == d {
			return entry
		}
	}
}

func (s *Store) grow() {
	const mostResults = 1 << 18
	s.table = make([]int32, 4*len(s.table))
	for i := 1; i < len(s.decisions); i++ {
		*s.find(s.decisions[i]) = int32(i)
	}
	if old := s.results; len(old) < mostResults {
		s.results = make([]result, 4*len(old))
		for _, r := range old {
			*s.recall(r.f, r.g, r.third) = r
		}
	}
}

func (s *Store) recall(f, g, third Node) *result {
	return &s.results[hash(f, g, third)&(len(s.results)-1)]
}

func (s *Store) top(f Node) Variable { return s.decisions[f>>1].variable }

// split returns what a function is if a variable, which lies no lower than its own first, is clear and if it is set.
func (s *Store) split(f Node, v Variable) (low, high Node) {
	d := &s.decisions[f>>1]
	if d.variable != v {
		return f, f
	}
	return d.low ^ f&1, d.high ^ f&1
}
