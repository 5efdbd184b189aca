package search

import (
	"context"
	"errors"
	"flag"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/prove"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

var seeds = flag.Int("seeds", 40, "how many random programs to try windows on")

var usualBounds = result.Bounds{Arrivals: 4, Nesting: 3, Unwind: 3, Switches: 3}

func analyse(t *testing.T, p generate.Program) *flow.Facts {
	t.Helper()
	loaded, err := platform.LoadText(t.Context(), p.Config, "test.c", p.Text)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return facts
}

func verdicts(outcomes []Outcome) (all []result.Verdict) {
	for _, outcome := range outcomes {
		all = append(all, outcome.Verdict)
	}
	return all
}

// realRaces returns the candidates that exhaustive interpretation sees with two arrivals, and that a window can show.
func realRaces(t *testing.T, facts *flow.Facts) (real group) {
	seen, err := interp.Explore(t.Context(), facts.Program, interp.Bounds{Arrivals: windowArrivals, Nesting: 2, Switches: 2, States: 2000})
	require.NoError(t, err)
	cases := suspects(facts.Candidates)
	for i := range cases {
		if c := &cases[i]; c.isWindowed() && slices.ContainsFunc(seen.Found, func(f interp.Found) bool { return f.Key == c.Key }) {
			real = append(real, c)
		}
	}
	return real
}

// Each way of finding executions from an assumed state is run on its own, on races that are known to happen.
func TestWindowsNeverCoverARaceThatHappens(t *testing.T) {
	interrupts := []generate.Profile{generate.Handlers, generate.Chips}
	ways := []struct {
		name   string
		effort effort
		run    func(*inquiry)
		// finds is the least share of the races, in per cent, that it must show.
		finds    int
		profiles []generate.Profile
	}{
		{"wide", heavy, (*inquiry).searchWide, 95, interrupts},
		{"narrow", heavy, func(q *inquiry) {
			for _, c := range q.group {
				c.inWindows = truncated
			}
			q.searchNarrow()
		}, 90, interrupts},
		{"walks", moreWalks, func(q *inquiry) {
			q.searchOnFoot()
			q.followRoutes()
			q.searchOnFoot()
		}, 95, generate.Profiles()},
	}
	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) {
			t.Parallel()
			total, found := 0, 0
			for seed := range uint64(*seeds) {
				p := generate.Small(way.profiles[seed%uint64(len(way.profiles))], seed)
				facts := analyse(t, p)
				real := realRaces(t, facts)
				s := newSearcher(t.Context(), facts, Options{Bounds: usualBounds, Prover: prove.New(facts)})
				s.sprawling = way.effort.method == walking
				way.run(&inquiry{searcher: s, ctx: t.Context(), effort: way.effort, group: real})
				for _, c := range real {
					assert.Empty(t, c.fault, "seed %d", seed)
					if total++; c.Verdict == result.Possible {
						found++
					} else {
						assert.NotEqual(t, result.Refuted, c.Verdict, "seed %d: %v", seed, c.Key)
						assert.NotEqual(t, covered, c.inWindows, "seed %d: %v", seed, c.Key)
					}
				}
			}
			t.Logf("%d of %d", found, total)
			assert.Greater(t, 100*found, way.finds*total)
		})
	}
}

func TestShardsPartitionTheCandidatesAndKeepTheirOutcomes(t *testing.T) {
	program, _ := generate.Firmware(12, 1, generate.Style{})
	facts := analyse(t, program)
	whole, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: usualBounds})
	require.NoError(t, err)
	count := 0
	for index := range 3 {
		part := Shard(facts.Candidates, index, 3)
		require.NotEmpty(t, part)
		outcomes, _, err := Decide(t.Context(), facts, part, Options{Bounds: usualBounds})
		require.NoError(t, err)
		for i, c := range part {
			assert.Equal(t, whole[slices.Index(facts.Candidates, c)], outcomes[i])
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
			assert.Equal(t, Outcome{Verdict: result.Unknown, Reason: "not decided: time is up"}, outcomes[i])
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
	sites := outcomes[0].Shown.Key.Sites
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
		}`})
	outcomes, _, err := Decide(t.Context(), facts, facts.Candidates, Options{Bounds: result.Bounds{Arrivals: 1, Nesting: 1, Unwind: 1, Switches: 1}})
	require.NoError(t, err)
	assert.Contains(t, outcomes, Outcome{Verdict: result.Unknown, Reason: "the program creates more than 64 tasks"})
}

func TestRoutesWithdrawAWalkFromAStateThatCannotBe(t *testing.T) {
	facts := analyse(t, generate.Program{Config: config.Config{ISR: []string{"tick"}}, Text: `
		volatile int armed, level;
		void tick(void) { if (armed) level = 0; }
		int main(void) { for (;;) { armed = 0; int twice = level + level; level = twice; armed = 1; } }`})
	cases := suspects(facts.Candidates)
	i := slices.IndexFunc(cases, func(c suspect) bool {
		return c.Key.Kind == race.AccessOrder && facts.Program.Objects[c.Key.Object].Name == "level"
	})
	require.GreaterOrEqual(t, i, 0)
	s := newSearcher(t.Context(), facts, Options{Bounds: usualBounds, Prover: prove.New(facts)})
	q := &inquiry{searcher: s, ctx: t.Context(), effort: moreWalks, group: group{&cases[i]}}
	q.searchOnFoot()
	require.Equal(t, result.Possible, cases[i].Verdict)
	q.followRoutes()
	assert.Equal(t, result.Refuted, cases[i].Verdict)
	assert.Contains(t, cases[i].Reason, "given what armed can hold")
	assert.Nil(t, cases[i].Execution)
}
