package solver

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-air/gini"
	"github.com/go-air/gini/z"
)

// builtin runs gini on the caller's goroutine.
type builtin struct {
	state
	gini  *gini.Gini
	given int // how many of the literals gini has
	// mirror reverses the order of each batch of new variables. gini first branches on its
	// last variable, and a circuit is solved much faster from its inputs, which come first.
	mirror []Lit
	brake  brake
	// limit and work are in propagations: for one query, and of all so far.
	limit, work int
	// contradictory is set once the clauses alone have no model. Asked again, gini would end the process.
	contradictory bool
}

// spare is a variable of gini that is in no clause. Ours come after it.
const spare z.Var = 1

func (s *builtin) toGini(l Lit) z.Lit {
	v := spare + z.Var(s.mirror[l.variable()])
	if l < 0 {
		return v.Neg()
	}
	return v.Pos()
}

func (s *builtin) fromGini(m z.Lit) Lit { return s.mirror[m.Var()-spare] * Lit(m.Sign()) }

func (s *builtin) Solve(ctx context.Context, assumptions ...Lit) Result {
	s.failed = nil
	if s.err = ctx.Err(); s.err != nil {
		return Unknown
	}
	if s.contradictory {
		return Unsat
	}
	if s.gini == nil {
		s.start()
	}
	s.flush()
	for _, l := range assumptions {
		s.gini.Assume(s.toGini(l))
	}
	return s.search(ctx)
}

// start waits for the first query, so that gini's buffers can be sized for the formula.
func (s *builtin) start() {
	s.gini = gini.NewVc(s.variables+int(spare)+1, len(s.literals)/4+16)
	s.given, s.mirror = 0, make([]Lit, 1, s.variables+1)
	s.brake = newBrake(s.gini)
}

// flush gives gini the variables and clauses that it lacks.
func (s *builtin) flush() {
	for v, first := s.variables, len(s.mirror); v >= first; v-- {
		s.mirror = append(s.mirror, Lit(v))
		s.gini.Lit()
	}
	for _, l := range s.literals[s.given:] {
		if l == 0 {
			s.gini.Add(z.LitNull)
		} else {
			s.gini.Add(s.toGini(l))
		}
	}
	s.given = len(s.literals)
}

// search avoids gini's own deadlines: they outlive their call, and would make an answer depend on the speed of the machine.
func (s *builtin) search(ctx context.Context) Result {
	before := s.brake.propagations()
	disarm := context.AfterFunc(ctx, s.brake.arm(s.limit))
	result := s.record(s.gini.Solve())
	disarm()
	s.work += s.brake.propagations() - before
	if result == Unknown {
		// Start afresh next time: what an unfinished search leaves draws later ones back to the same hard part.
		s.gini, s.err = nil, cmp.Or(ctx.Err(), ErrLimit)
	}
	return result
}

// record copies the outcome, which gini forgets at the next clause.
func (s *builtin) record(answer int) Result {
	switch answer {
	case 1:
		s.model = slices.Grow(s.model[:0], s.variables+1)[:s.variables+1]
		for v := 1; v <= s.variables; v++ {
			s.model[v] = s.gini.Value(s.toGini(Lit(v)))
		}
		return Sat
	case -1:
		for _, m := range s.refutation() {
			s.failed = append(s.failed, s.fromGini(m))
		}
		return Unsat
	default:
		return Unknown
	}
}

// refutation returns the failed assumptions, and makes gini forget its last conflict.
// It would learn from that at the start of the next search, and end the process if this
// showed the clauses to be contradictory.
func (s *builtin) refutation() []z.Lit {
	failed := s.gini.Why(nil)
	s.contradictory = s.contradictory || len(failed) == 0
	for _, m := range [...]z.Lit{spare.Pos(), spare.Neg(), z.LitNull} {
		s.gini.Add(m)
	}
	return failed
}
