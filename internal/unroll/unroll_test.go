package unroll_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/unroll"
)

const prelude = `
	int rand(void);
	volatile int shared, sink;
	int counter;
	void tick(void) { shared = sink + rand(); }
	int main(void) {
`

func TestLoopsAndCallsAreFollowedAsFarAsTheyAreKnown(t *testing.T) {
	cases := []struct {
		name, body   string
		writes, cuts int
	}{
		{"a counted loop runs to its end", "for (int i = 0; i < 100; i++) sink = i; }", 100, 0},
		{"so does one that counts in memory", "for (counter = 0; counter < 100; counter++) sink = 1; }", 100, 0},
		{"and one over a string", `for (const char *p = "aaaaaaaa"; *p; p++) sink = 1; }`, 8, 0},
		{"a search is followed further than a wait", "for (int i = 0; i < 20 && !shared; i++) sink = i; }", 20, 0},
		{"a wait gets one more test than turns", "while (shared) sink = 1; }", 4, 1},
		{"a loop that only waits loses nothing by the bound", "while (shared) {} sink = 1; }", 1, 0},
		{"a main loop gets its turns", "for (;;) sink = 1; }", 3, 1},
		{"a known recursion runs to its end", "void down(int); down(50); } void down(int n) { if (n) { sink = n; down(n - 1); } }", 50, 0},
		{"an unknown one is cut", "void down(void); down(); } void down(void) { if (shared) { sink = 1; down(); } }", 4, 1},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			trace := unrolled(t, c.body, unroll.Options{Unwind: 3, Forks: 1e3, InstructionsPerFork: 1e4, TermsPerFork: 1e4})
			counts := map[unroll.Kind]int{}
			for _, step := range trace.Steps {
				counts[step.Kind]++
			}
			assert.Equal(t, []int{c.writes, c.cuts}, []int{counts[unroll.Write], counts[unroll.Cut]})
			assert.False(t, trace.Exhausted)
		})
	}
}

func TestATraceThatRunsOutOfBudgetSaysSo(t *testing.T) {
	trace := unrolled(t, "for (int i = 0; i < 100; i++) if (shared) sink = i; }", unroll.Options{Unwind: 3, Forks: 10, InstructionsPerFork: 1e4, TermsPerFork: 1e4})
	assert.True(t, trace.Exhausted)
	assert.Equal(t, unroll.Cut, trace.Steps[len(trace.Steps)-1].Kind)
}

func unrolled(t *testing.T, body string, options unroll.Options) *unroll.Trace {
	loaded, err := platform.LoadText(t.Context(), config.Config{ISR: []string{"tick"}}, "test.c", prelude+body)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return unroll.New(facts).Activation(t.Context(), facts.Contexts[0], options)
}
