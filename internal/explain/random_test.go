package explain_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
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
				all = append(all, func() result.Finding {
					return e.Finding(t.Context(), c, explain.Evidence{Verdict: result.Confirmed, Execution: found.Execution})
				})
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
			require.True(t, f.Severity == result.Warning || f.Severity == result.Error == (f.Harm != ""), "seed %d", seed)
			require.Equal(t, f.Severity == result.Note, f.Rule != "", "seed %d", seed)
			assertEveryAccessIsAStep(t, f)
			assertTraceIsCoherent(t, f)
		}
	}
	require.Len(t, severities, 3)
}

var number = regexp.MustCompile(`(?: )(-?\d+|0x[0-9A-F]+)\b`)

// assertTraceIsCoherent reads a trace as a user would. The values of the serial orders, which follow a semicolon, are of other runs.
func assertTraceIsCoherent(t *testing.T, f result.Finding) {
	t.Helper()
	interleaved, _, _ := strings.Cut(f.Harm, "; ")
	for _, value := range number.FindAllStringSubmatch(interleaved, -1) {
		require.True(t, slices.ContainsFunc(f.Trace, func(s result.Step) bool { return s.Shows(value[1]) }), "%s: %s is not in %q", f.Harm, value[1], story(f))
	}
	written, active := map[string]string{}, []string{}
	for _, step := range f.Trace {
		last, known := written[step.Variable]
		switch step.Op {
		case "read":
			require.True(t, !known || last == step.Value || step.AfterGap, "%s in %q", step.Describe(), story(f))
			written[step.Variable] = step.Value
		case "write":
			// Parts of one object may overlap.
			maps.DeleteFunc(written, func(name, _ string) bool {
				return objectOf(name) == objectOf(step.Variable)
			})
			written[step.Variable] = step.Value
		case "arrive":
			active = append(active, step.Context)
		case "return":
			active = active[:max(len(active)-1, 0)]
		}
		if len(active) > 0 && step.Op != "skip" && step.Op != "return" {
			require.Equal(t, active[len(active)-1], step.Context, "a switch is out of view in %q", story(f))
		}
	}
}

func objectOf(name string) string { return result.Root(name[strings.LastIndex(name, " ")+1:]) }

func BenchmarkFinding(b *testing.B) {
	var all []func() result.Finding
	for seed := range uint64(30) {
		all = append(all, explanations(b, seed)...)
	}
	for i := 0; b.Loop(); i++ {
		all[i%len(all)]()
	}
}
