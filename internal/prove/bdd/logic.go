package bdd

import "slices"

// The third operands of the operations that have only two. That of Exists is its variables, and that of Image their negation.
const (
	conjunction Node = -1 - iota
	difference
)

// And returns the conjunction.
func (s *Store) And(f, g Node) Node {
	switch f, g = min(f, g), max(f, g); {
	case f == True || f == g:
		return g
	case f == False || f == g.Not() || s.Spent():
		return False
	}
	if r := s.recall(f, g, conjunction); r.f == f && r.g == g && r.third == conjunction {
		return r.is
	}
	s.work--
	v := min(s.top(f), s.top(g))
	f0, f1 := s.split(f, v)
	g0, g1 := s.split(g, v)
	is := s.decide(v, s.And(f0, g0), s.And(f1, g1))
	*s.recall(f, g, conjunction) = result{f, g, conjunction, is}
	return is
}

// Or returns the disjunction.
func (s *Store) Or(f, g Node) Node { return s.And(f.Not(), g.Not()).Not() }

// All returns the conjunction of any number.
func (s *Store) All(functions ...Node) Node {
	all := True
	for _, f := range slices.Backward(functions) {
		all = s.And(f, all)
	}
	return all
}

// Xor returns where two functions differ.
func (s *Store) Xor(f, g Node) Node {
	negated := (f ^ g) & 1
	switch f, g = min(f, g)&^1, max(f, g)&^1; {
	case f == g || s.Spent():
		return False ^ negated
	case f == True:
		return g.Not() ^ negated
	}
	if r := s.recall(f, g, difference); r.f == f && r.g == g && r.third == difference {
		return r.is ^ negated
	}
	s.work--
	v := min(s.top(f), s.top(g))
	f0, f1 := s.split(f, v)
	g0, g1 := s.split(g, v)
	is := s.decide(v, s.Xor(f0, g0), s.Xor(f1, g1))
	*s.recall(f, g, difference) = result{f, g, difference, is}
	return is ^ negated
}

// Same returns where two functions agree.
func (s *Store) Same(f, g Node) Node { return s.Xor(f, g).Not() }

// If returns one function where a condition holds, and another elsewhere.
func (s *Store) If(condition, then, otherwise Node) Node {
	return s.Or(s.And(condition, then), s.And(condition.Not(), otherwise))
}

// Set is some variables.
type Set Node

// SetOf returns the set of some variables.
func (s *Store) SetOf(variables ...Variable) Set {
	set := True
	for _, v := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(variables)))) {
		set = s.decide(v, False, set)
	}
	return Set(set)
}

// Exists returns where two functions both hold for some values of a set of variables.
func (s *Store) Exists(set Set, f, g Node) Node { return s.product(f, g, Node(set), 0) }

// Image returns the states to which a step leads from others. It is Exists, after which each Next variable
// becomes Now. The states have no Next variable, and the set holds the Now of each that the step has.
func (s *Store) Image(set Set, states, step Node) Node {
	if step == True {
		return s.Exists(set, states, True)
	}
	return s.product(states, step, Node(set), 1)
}

// product is Image if renames is 1, and Exists if it is 0.
func (s *Store) product(f, g, set, renames Node) Node {
	switch {
	case f == False || g == False || f == g.Not() || s.Spent():
		return False
	case f == True && g == True:
		return True
	}
	v := min(s.top(f), s.top(g))
	for s.top(set) < v {
		set = s.decisions[set>>1].high
	}
	if set == True && (renames == 0 || g == True) {
		return s.And(f, g)
	}
	if r := s.recall(f, g, set^renames); r.f == f && r.g == g && r.third == set^renames {
		return r.is
	}
	s.work--
	f0, f1 := s.split(f, v)
	g0, g1 := s.split(g, v)
	is := s.product(f0, g0, set, renames)
	switch {
	case s.top(set) != v && renames == 1 && v.Age() == Next:
		is = s.decide(At(v.Slot(), Now), is, s.product(f1, g1, set, renames))
	case s.top(set) != v:
		is = s.decide(v, is, s.product(f1, g1, set, renames))
	case is != True:
		is = s.Or(is, s.product(f1, g1, set, renames))
	}
	*s.recall(f, g, set^renames) = result{f, g, set ^ renames, is}
	return is
}

// Rename replaces the variables of a function by others that have the same order.
func (s *Store) Rename(f Node, replace func(Variable) Variable) Node {
	renamed := map[Node]Node{True: True}
	var rename func(Node) Node
	rename = func(f Node) Node {
		is, known := renamed[f&^1]
		if !known {
			s.work--
			d := s.decisions[f>>1]
			is = s.decide(replace(d.variable), rename(d.low), rename(d.high))
			renamed[f&^1] = is
		}
		return is ^ f&1
	}
	return rename(f)
}
