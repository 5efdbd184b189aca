// Package solver decides propositional formulas in conjunctive normal form.
//
// Clauses go in, and for each set of assumptions a model or a refutation comes out.
// Calls may come in any order, and the same calls give the same models. The built-in
// solver is gini; any other is a program that reads the DIMACS format.
package solver

import (
	"context"
	"errors"
	"slices"
)

// Lit is a variable, numbered from 1, or its negation, which is the negative number.
type Lit int32

// Not returns the negation of l.
func (l Lit) Not() Lit { return -l }

func (l Lit) variable() int { return int(max(l, -l)) }

// Result is the answer to one query.
type Result uint8

const (
	Unknown Result = iota // see Solver.Err
	Sat
	Unsat
)

// Solver is an incremental SAT solver. It is for one goroutine at a time.
type Solver interface {
	// NewVar returns a new variable.
	NewVar() Lit
	// Add adds a clause for good. It does not keep the slice.
	Add(clause ...Lit)
	// Solve looks for a model of the clauses in which the assumptions hold. It gives up
	// promptly once ctx is done, and can be called again afterwards.
	Solve(ctx context.Context, assumptions ...Lit) Result
	// Value returns the value of l in the last model. A variable newer than that is false.
	Value(l Lit) bool
	// Failed returns, after Unsat, assumptions that cannot all hold. They need not be the fewest.
	Failed() []Lit
	// Err returns, after Unknown, the reason: the context's error, ErrLimit or a fault of the solver.
	Err() error
}

// ErrLimit says that a query has used up the propagations that [Limit] allows.
var ErrLimit = errors.New("the solver has reached its limit of work")

// Limit makes each later query of the built-in solver give up after about so many propagations, at the
// same point on every machine. Zero is no limit. An external solver knows none.
func Limit(s Solver, propagations int) {
	if own, ok := s.(*builtin); ok {
		own.limit = propagations
	}
}

// Work returns how many propagations the built-in solver has made, in all its queries.
func Work(s Solver) int {
	if own, ok := s.(*builtin); ok {
		return own.work
	}
	return 0
}

// New returns the built-in solver if name is "" or "gini", and otherwise one that runs
// the program of that name for each query.
func New(name string) (Solver, error) {
	if name == "" || name == "gini" {
		return &builtin{}, nil
	}
	return newExternal(name)
}

// state is what every solver keeps between calls.
type state struct {
	variables int
	literals  []Lit  // clauses, each ended by 0
	model     []bool // by variable
	failed    []Lit
	err       error
}

func (s *state) NewVar() Lit {
	s.variables++
	return Lit(s.variables)
}

func (s *state) Add(clause ...Lit) {
	if len(s.literals)+len(clause) >= cap(s.literals) {
		s.literals = slices.Grow(s.literals, len(s.literals)+len(clause)+256)
	}
	s.literals = append(append(s.literals, clause...), 0)
}

func (s *state) Value(l Lit) bool { return holds(s.model, l) }

func (s *state) Failed() []Lit { return s.failed }

func (s *state) Err() error { return s.err }

func holds(model []bool, l Lit) bool {
	return (l.variable() < len(model) && model[l.variable()]) == (l > 0)
}
