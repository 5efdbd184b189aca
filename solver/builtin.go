package solver

import (
	"context"
	"slices"

	"github.com/go-air/gini"
	"github.com/go-air/gini/inter"
	"github.com/go-air/gini/z"
)

// builtin runs gini on the caller's goroutine.
type builtin struct {
	state
	gini  *gini.Gini
	given int // how many of the literals gini has
	// mirror reverses the order of each batch of new variables. gini first branches on its
	// last variable, and a circuit is solved much faster from its inputs, which come first.
	mirror  []Lit
	control inter.Solve // stops whatever search gini is running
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
	// Only GoSolve hands out the control, but it is the same one for every search.
	s.control = s.goRefute()
	s.control.Wait()
}

// goRefute starts a search on another goroutine that fails at once.
func (s *builtin) goRefute() inter.Solve {
	s.gini.Assume(spare.Pos(), spare.Neg())
	return s.gini.GoSolve()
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

// search avoids gini's own deadlines: they outlive their call, and restarting a search
// on a timer would make its model depend on the speed of the machine.
func (s *builtin) search(ctx context.Context) Result {
	stopped := make(chan int, 1)
	disarm := context.AfterFunc(ctx, func() { stopped <- s.control.Stop() })
	answer := s.gini.Solve()
	cancelled := !disarm()
	result := s.record(answer)
	if cancelled {
		// Stop returns only when it gets the result of a GoSolve, so give it one.
		s.goRefute()
		<-stopped
		// Start afresh next time: what an unfinished search leaves depends on timing, and
		// draws later searches back to the same hard part.
		s.gini, s.control = nil, nil
	}
	if result == Unknown {
		s.err = ctx.Err()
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
