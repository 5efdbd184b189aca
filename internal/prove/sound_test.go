package prove

import (
	"context"
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/prove/summary"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

var (
	seeds  = flag.Uint64("seeds", 25, "programs to check for each profile")
	first  = flag.Uint64("first", 0, "the first seed")
	states = flag.Int("states", 3000, "where to give up an exploration; what it has found by then still counts")
)

// tally counts candidates that the interpreter has not seen.
type tally struct{ unseen, byFlow, proved, summarised int }

// wronglyProved asks each technique about every candidate that the interpreter sees happen.
func wronglyProved(t *testing.T, source generate.Program, seed uint64, count *tally) (reasons []string, err error) {
	plain := seed%4 == 3
	loaded, err := platform.LoadTextWith(t.Context(), source.Config, "test.c", source.Text,
		simplify.Options{NoInlining: seed%2 == 1, NoFolding: plain, NoPromotion: plain})
	if err != nil {
		return nil, err
	}
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{DataRaces: true})
	require.NoError(t, err)
	c := source.Config
	explored, err := interp.Explore(t.Context(), loaded.Program,
		interp.Bounds{Arrivals: c.Arrivals + 2, Nesting: c.Nesting + 1, Switches: c.Switches + 2, States: *states})
	require.NoError(t, err)
	happens := map[race.Key]bool{}
	for _, found := range explored.Found {
		happens[found.Key] = true
	}
	least := tuning.Default()
	least.Prove = tuning.Least().Prove
	limited, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{DataRaces: true, Params: &least})
	require.NoError(t, err)
	usual, scoped := New(facts), New(limited)
	summarise := func(ctx context.Context, c *flow.Candidate) string { return usual.Summarise(ctx, c, summary.Utmost) }
	for i, candidate := range facts.Candidates {
		switch {
		case happens[candidate.Key]:
			for _, prove := range []func(context.Context, *flow.Candidate) string{usual.Prove, summarise, func(ctx context.Context, _ *flow.Candidate) string {
				return scoped.Prove(ctx, limited.Candidates[i]) + scoped.Summarise(ctx, limited.Candidates[i], summary.Utmost)
			}} {
				if reason := prove(t.Context(), candidate); reason != "" {
					reasons = append(reasons, string(candidate.Key.Kind)+": "+reason)
				}
			}
		case !explored.Complete:
		case candidate.Refuted != "":
			count.unseen++
			count.byFlow++
		default:
			if count.unseen++; usual.Prove(t.Context(), candidate) != "" {
				count.proved++
			}
			if summarise(t.Context(), candidate) != "" {
				count.summarised++
			}
		}
	}
	return reasons, nil
}

const (
	protocols generate.Profile = "protocols"
	calls     generate.Profile = "calls"
)

func programOf(profile generate.Profile, seed uint64) generate.Program {
	switch profile {
	case protocols:
		return protocolProgram(seed)
	case calls:
		return callProgram(seed)
	default:
		return generate.Small(profile, seed)
	}
}

func TestNothingThatHappensIsProved(t *testing.T) {
	for _, profile := range append(generate.Profiles(), protocols, calls) {
		t.Run(string(profile), func(t *testing.T) {
			var count tally
			for seed := *first; seed < *first+*seeds; seed++ {
				source := programOf(profile, seed)
				reasons, err := wronglyProved(t, source, seed, &count)
				require.NoError(t, err, source.Text)
				if len(reasons) == 0 {
					continue
				}
				source = generate.Shrink(source, func(smaller generate.Program) bool {
					still, _ := wronglyProved(t, smaller, seed, &tally{})
					if len(still) > 0 {
						reasons = still
					}
					return len(still) > 0
				})
				t.Fatalf("seed %d: %s\n%+v\n%s", seed, reasons[0], source.Config.ISR, source.Text)
			}
			t.Logf("of %d candidates that a full exploration does not see, flow refutes %d and the prover %d; summaries alone refute %d", count.unseen, count.byFlow, count.proved, count.summarised)
			assert.Positive(t, count.byFlow+count.proved)
			assert.True(t, count.proved > 0 || profile == generate.Tasks, "the prover leaves tasks to the static analysis")
		})
	}
}
