package explain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/explain"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/result"
)

// explanations returns a function for each defect that the interpreter finds in a random program.
func explanations(t testing.TB, seed uint64) (all []func() result.Finding) {
	source := generate.Small(generate.Profiles()[seed%3], seed)
	loaded, err := platform.LoadText(t.Context(), source.Config, "a.c", source.Text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{DataRaces: true})
	require.NoError(t, err)
	exploration, err := interp.Explore(t.Context(), loaded.Program, interp.Bounds{Arrivals: 2, Nesting: 2, Switches: 3, States: 1000})
	require.NoError(t, err)
	e := explain.New(loaded.Program, facts, loaded.Target)
	for _, found := range exploration.Found {
		for _, c := range facts.Candidates {
			if c.Key == found.Key {
				all = append(all, func() result.Finding { return e.Finding(t.Context(), c, result.Confirmed, "", found.Execution) })
			}
		}
	}
	return all
}

func TestEveryDefectIsExplained(t *testing.T) {
	severities := map[result.Severity]bool{}
	for seed := range uint64(120) {
		for _, explanation := range explanations(t, seed) {
			f := explanation()
			severities[f.Severity] = true
			require.Equal(t, result.Confirmed, f.Verdict, "seed %d: %s", seed, f.Reason)
			require.NotEmpty(t, f.Reason, "seed %d", seed)
			require.Equal(t, f.Severity == result.Error, f.Harm != "", "seed %d", seed)
			require.Equal(t, f.Severity == result.Note, f.Rule != "", "seed %d", seed)
			shown := 0
			for _, step := range f.Trace {
				if step.Access != 0 {
					require.Greater(t, step.Access, shown, "seed %d: the accesses are in execution order", seed)
					require.Equal(t, f.Accesses[step.Access-1].Place, step.Place, "seed %d", seed)
					shown = step.Access
				}
			}
			require.NotZero(t, shown, "seed %d", seed)
		}
	}
	require.Len(t, severities, 3)
}

func BenchmarkFinding(b *testing.B) {
	var all []func() result.Finding
	for seed := range uint64(30) {
		all = append(all, explanations(b, seed)...)
	}
	for i := 0; b.Loop(); i++ {
		all[i%len(all)]()
	}
}
