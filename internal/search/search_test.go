package search

import (
	"context"
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/bmc"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

var seeds = flag.Int("seeds", 40, "how many random programs to try windows on")

var usualBounds = result.Bounds{Arrivals: 4, Nesting: 3, Unwind: 3, Switches: 3}

func analyse(t *testing.T, p generate.Program, off ...tuning.Switch) *flow.Facts {
	t.Helper()
	loaded, err := platform.LoadText(t.Context(), p.Config, "test.c", p.Text)
	require.NoError(t, err)
	params := tuning.Default()
	for _, name := range off {
		params, err = params.Without(string(name))
		require.NoError(t, err)
	}
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{Params: &params})
	require.NoError(t, err)
	return facts
}

// allBut returns the engines other than some.
func allBut(kept ...tuning.Switch) []tuning.Switch {
	return slices.DeleteFunc(tuning.Engines(), func(name tuning.Switch) bool { return slices.Contains(kept, name) })
}

func verdicts(outcomes []Outcome) (all []result.Verdict) {
	for _, outcome := range outcomes {
		all = append(all, outcome.Verdict)
	}
	return all
}

// realRaces returns the candidates that exhaustive interpretation sees with two arrivals, and that a window can show.
func realRaces(t *testing.T, facts *flow.Facts) []*flow.Candidate {
	seen, err := interp.Explore(t.Context(), facts.Program, interp.Bounds{Arrivals: bmc.WindowArrivals, Nesting: 2, Switches: 2, States: 2000})
	require.NoError(t, err)
	return slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool {
		return !(&engine.Goal{Candidate: c}).Windowed() || !slices.ContainsFunc(seen.Found, func(f interp.Found) bool { return f.Key == c.Key })
	})
}

// Each way of finding executions from an assumed state is run on its own, on races that are known to happen.
func TestWindowsNeverCoverARaceThatHappens(t *testing.T) {
	interrupts := []generate.Profile{generate.Handlers, generate.Chips}
	for _, way := range []struct {
		engines []tuning.Switch
		// finds is the least share of the races, in per cent, that it must show.
		finds    int
		profiles []generate.Profile
	}{
		{[]tuning.Switch{tuning.FormulaWide}, 95, interrupts},
		{[]tuning.Switch{tuning.FormulaNarrow}, 90, interrupts},
		{[]tuning.Switch{tuning.Concolic, tuning.Provers}, 95, generate.Profiles()},
	} {
		t.Run(string(way.engines[0]), func(t *testing.T) {
			t.Parallel()
			total, found := 0, 0
			for seed := range uint64(*seeds) {
				facts := analyse(t, generate.Small(way.profiles[seed%uint64(len(way.profiles))], seed), allBut(way.engines...)...)
				outcomes, _, err := Decide(t.Context(), facts, realRaces(t, facts), Options{Bounds: usualBounds})
				require.NoError(t, err)
				for _, o := range outcomes {
					if total++; o.Verdict.Happens() {
						found++
					} else {
						assert.Equal(t, result.Unknown, o.Verdict, "seed %d: %v", seed, o.Candidate.Key)
						assert.NotContains(t, o.Reason, "internal error", "seed %d", seed)
					}
				}
			}
			t.Logf("%d of %d", found, total)
			assert.Greater(t, 100*found, way.finds*total)
		})
	}
}

func TestShardsPartitionTheCandidatesAndKeepTheirVerdicts(t *testing.T) {
	program, _ := generate.Firmware(12, 1, generate.Style{})
	facts := analyse(t, program)
	whole, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: usualBounds})
	require.NoError(t, err)
	count := 0
	for index := range 3 {
		part := Shard(facts, facts.Candidates, index, 3)
		require.NotEmpty(t, part)
		outcomes, _, err := Decide(t.Context(), facts, part, Options{Bounds: usualBounds})
		require.NoError(t, err)
		for i, c := range part {
			assert.Equal(t, whole[slices.Index(facts.Candidates, c)].Verdict, outcomes[i].Verdict)
		}
		count += len(part)
	}
	assert.Len(t, facts.Candidates, count)
}

func TestWhatIsNotDecidedInTimeIsUnknown(t *testing.T) {
	program, _ := generate.Firmware(3, 1, generate.Style{})
	facts := analyse(t, program)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("time is up"))
	outcomes, _, err := Decide(ctx, facts, facts.Candidates, Options{Bounds: usualBounds})
	require.NoError(t, err)
	require.Contains(t, verdicts(outcomes), result.Unknown)
	for i, c := range facts.Candidates {
		if c.Refuted == "" {
			assert.Equal(t, result.Unknown, outcomes[i].Verdict)
			assert.Equal(t, "not decided: time is up", outcomes[i].Reason)
		}
	}
}

func TestAnotherSolverAgrees(t *testing.T) {
	testenv.Need(t, "cadical")
	for seed := range uint64(5) {
		facts := analyse(t, generate.Small(generate.Handlers, seed))
		own, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: usualBounds})
		require.NoError(t, err)
		other, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: usualBounds, Solver: "cadical"})
		require.NoError(t, err)
		assert.Equal(t, verdicts(own), verdicts(other), "seed %d", seed)
	}
}

func TestASolverThatDoesNotAnswerIsAnError(t *testing.T) {
	testenv.Need(t, "false")
	facts := analyse(t, generate.Small(generate.Handlers, 1))
	_, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: usualBounds, Solver: "false"})
	require.ErrorContains(t, err, "the solver false cannot solve one clause")
}

func TestABundleHappensIfOneOfItsMembersDoes(t *testing.T) {
	facts := analyse(t, generate.Program{Config: config.Config{ISR: []string{"tick"}}, Text: `
		struct { int x, y; } at;
		int rand(void);
		void tick(void) {
			int n = rand();
			if (n * n == 2) { at.x = 1; at.y = 1; at.x = 2; at.y = 2; at.x = 3; at.y = 3; }
			at.x = 4;
			at.y = 4;
		}
		int main(void) { return at.x + at.y; }`})
	bundles := slices.DeleteFunc(flow.Bundled(facts.Candidates, func(*flow.Candidate) bool { return false }), func(c *flow.Candidate) bool {
		return c.Key.Kind != race.MultiVariable || c.Refuted != ""
	})
	require.Len(t, bundles, 1)
	require.Len(t, bundles[0].Bundle.Members, 16)
	outcomes, _, err := Decide(t.Context(), facts, bundles, Options{Bounds: usualBounds})
	require.NoError(t, err)
	require.Equal(t, result.Confirmed, outcomes[0].Verdict)
	sites := outcomes[0].Candidate.Key.Sites
	assert.Equal(t, []int{7, 8}, []int{facts.Program.Sites[sites[1]].Pos.Line, facts.Program.Sites[sites[2]].Pos.Line})
}

func TestTooManyTasksAreNoPass(t *testing.T) {
	facts := analyse(t, generate.Program{Config: config.Config{RTOS: "pthreads"}, Text: `
		#include <assert.h>
		#include <pthread.h>
		void *idle(void *arg) { return arg; }
		int main(void) {
			pthread_t thread;
			for (int i = 0; i < 70; i++) pthread_create(&thread, 0, idle, 0);
			assert(0);
		}`}, tuning.Fuzzer)
	outcomes, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: result.Bounds{Arrivals: 1, Nesting: 1, Unwind: 1, Switches: 1}})
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(outcomes, func(o Outcome) bool {
		return o.Verdict == result.Unknown && o.Reason == "the program creates more than 64 tasks"
	}))
}

func TestAProofWithdrawsAWitnessFromAStateThatCannotBe(t *testing.T) {
	program := generate.Program{Config: config.Config{ISR: []string{"tick"}}, Text: `
		volatile int armed, level;
		void tick(void) { if (armed) level = 0; }
		int main(void) { for (;;) { armed = 0; int twice = level + level; level = twice; armed = 1; } }`}
	facts := analyse(t, program)
	i := slices.IndexFunc(facts.Candidates, func(c *flow.Candidate) bool {
		return c.Key.Kind == race.AccessOrder && facts.Program.Objects[c.Key.Object].Name == "level"
	})
	s := newScheduler(newSetting(facts, Options{Bounds: usualBounds}), Options{})
	g := s.enlist(facts.Candidates[i : i+1])[0]
	only := func(name tuning.Switch) Outcome {
		s.run(t.Context(), slices.DeleteFunc(engines(t.Context(), s.Setting), func(w *worker) bool { return w.name != name }))
		return s.conclude(t.Context(), g)
	}
	require.Equal(t, result.Possible, only(tuning.Concolic).Verdict)
	proved := only(tuning.Provers)
	assert.Equal(t, result.Refuted, proved.Verdict)
	assert.Nil(t, proved.Execution)
}

// The lost update needs a byte that no guess or flip of one input gives, in a state that is too deep for the formula.
func TestAWindowFromASnapshotConfirms(t *testing.T) {
	facts := analyse(t, generate.Program{Config: config.Config{ISR: []string{"tick:1:1", "receive:1:2"}}, Text: `
		#define DATA (*(volatile unsigned *)0x4000)
		volatile unsigned char ticks; volatile int total;
		void tick(void) { ticks++; }
		void receive(void) { unsigned a = DATA, b = DATA; if (((a * 31 ^ b) - 0x1234567 | (a ^ a >> 7) - 0x7654321) == 0) total = 0; }
		int main(void) { for (;;) if (ticks == 20) total++; }`}, allBut(tuning.Fuzzer, tuning.FormulaSnapshot)...)
	update := slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool {
		return facts.Program.Objects[c.Key.Object].Name != "total" || facts.Program.Sites[c.Key.Sites[0]].Writes()
	})
	outcomes, _, err := Decide(t.Context(), facts, update, Options{Bounds: usualBounds, AnyArrivals: true})
	require.NoError(t, err)
	require.Len(t, outcomes, 1)
	assert.Equal(t, result.Confirmed, outcomes[0].Verdict)
	assert.Equal(t, tuning.FormulaSnapshot, outcomes[0].By)
	assert.Empty(t, outcomes[0].Execution.Start)
}
