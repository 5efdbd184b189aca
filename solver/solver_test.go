package solver_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term/termtest"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/solver"
)

func open(t testing.TB, name string) solver.Solver {
	s, err := solver.New(name)
	if err != nil {
		testenv.Lacks(t, err.Error())
	}
	return s
}

func randomLits(r *rand.Rand, variables, count int) []solver.Lit {
	lits := make([]solver.Lit, count)
	for i := range lits {
		lits[i] = solver.Lit((1 + r.IntN(variables)) * (2*r.IntN(2) - 1))
	}
	return lits
}

// assignment has the value of variable v in bit v-1.
type assignment int

func (a assignment) holds(l solver.Lit) bool { return (a>>(max(l, -l)-1)&1 == 1) == (l > 0) }

func satisfiable(models []assignment, assumptions []solver.Lit) bool {
	return slices.ContainsFunc(models, func(a assignment) bool {
		return !slices.ContainsFunc(assumptions, func(l solver.Lit) bool { return !a.holds(l) })
	})
}

// compareWithTruthTable makes random calls, which go on after the clauses have become contradictory.
func compareWithTruthTable(t *testing.T, s solver.Solver, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 0))
	variables := 2 + r.IntN(8)
	for range variables {
		s.NewVar()
	}
	var models []assignment
	for a := range assignment(1) << variables {
		models = append(models, a)
	}
	for range 20 {
		for range r.IntN(variables) {
			clause := randomLits(r, variables, []int{1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 4, 4, 4}[r.IntN(13)])
			s.Add(clause...)
			models = slices.DeleteFunc(models, func(a assignment) bool { return !slices.ContainsFunc(clause, a.holds) })
		}
		assumptions := randomLits(r, variables, r.IntN(4))
		result := s.Solve(t.Context(), assumptions...)
		if !satisfiable(models, assumptions) {
			require.Equal(t, solver.Unsat, result, "seed %d: %v", seed, s.Err())
			require.Subset(t, assumptions, s.Failed(), "seed %d", seed)
			require.False(t, satisfiable(models, s.Failed()), "seed %d", seed)
			continue
		}
		require.Equal(t, solver.Sat, result, "seed %d: %v", seed, s.Err())
		s.Add(1, -1) // the model outlives a clause
		var model assignment
		for v := range variables {
			if s.Value(solver.Lit(v + 1)) {
				model |= 1 << v
			}
		}
		require.True(t, slices.Contains(models, model) && satisfiable([]assignment{model}, assumptions), "seed %d", seed)
	}
}

// pigeons makes selector imply that one more pigeon than there are holes each get a hole.
func pigeons(s solver.Solver, holes int) (selector solver.Lit) {
	selector = s.NewVar()
	taken := make([][]solver.Lit, holes)
	for range holes + 1 {
		somewhere := []solver.Lit{selector.Not()}
		for hole := range taken {
			here := s.NewVar()
			for _, other := range taken[hole] {
				s.Add(here.Not(), other.Not())
			}
			somewhere, taken[hole] = append(somewhere, here), append(taken[hole], here)
		}
		s.Add(somewhere...)
	}
	return selector
}

func TestSolvers(t *testing.T) {
	for name, seeds := range map[string]int{"gini": 3000, "cadical": 2, "minisat": 2} {
		t.Run(name, func(t *testing.T) {
			for seed := range termtest.Seeds(seeds) {
				compareWithTruthTable(t, open(t, name), seed)
			}

			s := open(t, name)
			require.Equal(t, solver.Sat, s.Solve(t.Context()))
			unseen := s.NewVar()
			assert.False(t, s.Value(unseen))
			assert.True(t, s.Value(unseen.Not()))

			hard, easy := pigeons(s, 14), pigeons(s, 5)
			ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
			defer cancel()
			require.Equal(t, solver.Unknown, s.Solve(ctx, hard))
			assert.ErrorIs(t, s.Err(), context.DeadlineExceeded)
			assert.Equal(t, solver.Unknown, s.Solve(ctx))
			assert.Equal(t, solver.Unsat, s.Solve(t.Context(), easy))
			assert.Equal(t, solver.Sat, s.Solve(t.Context()))
			s.Add()
			assert.Equal(t, solver.Unsat, s.Solve(t.Context()))
		})
	}
}

// TestCancellationAtAnyMoment lets the deadline fall before, in and after the search.
func TestCancellationAtAnyMoment(t *testing.T) {
	for i := range termtest.Seeds(300) {
		s := open(t, "")
		selector := pigeons(s, 4+int(i%3))
		want := solver.Sat
		if i%2 == 0 {
			s.Add(selector)
			want = solver.Unsat
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i%100)*10*time.Microsecond)
		require.NotEqual(t, solver.Sat, s.Solve(ctx, selector))
		cancel()
		require.Equal(t, solver.Unsat, s.Solve(t.Context(), selector))
		require.Equal(t, want, s.Solve(t.Context()))
	}
}

func TestFaultyPrograms(t *testing.T) {
	_, err := solver.New(filepath.Join(t.TempDir(), "absent"))
	require.ErrorContains(t, err, "absent")
	testenv.Need(t, "/bin/sh")
	for script, want := range map[string]string{
		"echo s SATISFIABLE; echo v -1 0; exit 10": "does not satisfy",
		"echo s SATISFIABLE; echo v 1 7 0":         `"7" in its model`,
		"echo s UNKNOWN":                           "no answer",
		"echo out of memory >&2; exit 1":           "out of memory",
	} {
		path := filepath.Join(t.TempDir(), "faulty")
		require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		s := open(t, path)
		assert.Equal(t, solver.Unknown, s.Solve(t.Context(), s.NewVar()))
		assert.ErrorContains(t, s.Err(), want)
	}
}

func BenchmarkNewSolverAndEasyQuery(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	lits := randomLits(r, 80, 600)
	b.ReportAllocs()
	for b.Loop() {
		s := open(b, "")
		for range 80 {
			s.NewVar()
		}
		for clause := range slices.Chunk(lits, 3) {
			s.Add(clause...)
		}
		if s.Solve(b.Context()) != solver.Sat {
			b.Fatal("the formula has a model")
		}
	}
}
