package flow_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

var (
	programs  = flag.Uint64("programs", 30, "random programs of each profile")
	firstSeed = flag.Uint64("seed", 0, "the first seed")
)

// comparison is the analysis of one program beside its exhaustive interpretation.
type comparison struct {
	missed                []string
	seen, unseen, refuted int
}

func compare(t *testing.T, p generate.Program, options flow.Options) (c comparison, err error) {
	loaded, err := platform.LoadText(t.Context(), p.Config, "random.c", p.Text)
	if err != nil {
		return c, err
	}
	facts, err := flow.Analyze(t.Context(), loaded.Program, options)
	require.NoError(t, err)
	bounds := interp.Bounds{Arrivals: p.Config.Arrivals + 1, Nesting: p.Config.Nesting + 1, Switches: p.Config.Switches + 1, States: 10_000}
	explored, err := interp.Explore(t.Context(), loaded.Program, bounds)
	require.NoError(t, err)
	candidates := map[race.Key]*flow.Candidate{}
	for _, candidate := range facts.Candidates {
		for _, member := range candidate.Members() {
			candidates[member.Key] = member
		}
		if candidate.Refuted != "" {
			c.refuted++
		}
	}
	for _, found := range explored.Found {
		if slices.ContainsFunc(facts.Omissions, func(o flow.Omission) bool { return o.Kind == race.Unsupported }) {
			break // nothing is claimed, and the check cannot pass
		}
		candidate, reason := candidates[found.Key], facts.WhyNot(found.Key).Reason
		if candidate == nil && !facts.Omits(found.Key) || candidate != nil && candidate.Refuted != "" || reason != "" {
			c.missed = append(c.missed, describe(loaded.Program, found.Key)+": "+reason)
		}
	}
	c.seen, c.unseen = len(explored.Found), len(candidates)-c.refuted-len(explored.Found)
	return c, nil
}

// paramsFor takes turns: the defaults, every limit at its least, and a random mixture of the two with some rules off.
func paramsFor(t *testing.T, seed uint64) *tuning.Params {
	params, least, random := tuning.Default(), tuning.Least(), rand.New(rand.NewPCG(seed, 0))
	switch seed % 3 {
	case 0:
		return &params
	case 1:
		return &least
	}
	for field, limit := range reflect.ValueOf(&params.Flow).Elem().Fields() {
		if random.IntN(2) == 0 {
			limit.Set(reflect.ValueOf(least.Flow).FieldByName(field.Name))
		}
	}
	for _, rule := range tuning.FlowSwitches() {
		if random.IntN(4) == 0 {
			var err error
			params, err = params.Without(string(rule))
			require.NoError(t, err)
		}
	}
	return &params
}

// describe spells a key as "access-order R3 W9 W4".
func describe(p *ir.Program, key race.Key) string {
	words := []string{string(key.Kind)}
	for _, id := range key.Sites {
		if site := p.Sites[id]; id != 0 {
			words = append(words, fmt.Sprint([]string{"", "R", "W", "M", "U"}[site.Action], site.Pos.Line))
		}
	}
	return strings.Join(words, " ")
}

func TestWhateverCanHappenIsAnOpenCandidate(t *testing.T) {
	for _, profile := range append(generate.Profiles(), stateful) {
		t.Run(string(profile), func(t *testing.T) {
			var total comparison
			for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
				p := generate.Small(profile, seed)
				if profile == stateful {
					p = statefulProgram(seed)
				}
				options := flow.Options{DataRaces: true, Causes: seed%2 == 1, Params: paramsFor(t, seed)}
				c, err := compare(t, p, options)
				require.NoError(t, err)
				if len(c.missed) > 0 {
					p = generate.Shrink(p, func(smaller generate.Program) bool {
						c, _ := compare(t, smaller, options)
						return len(c.missed) > 0
					})
					c, _ = compare(t, p, options)
					t.Fatalf("seed %d misses %q in\n%s\n%+v", seed, c.missed, p.Text, p.Config)
				}
				total.seen, total.unseen, total.refuted = total.seen+c.seen, total.unseen+c.unseen, total.refuted+c.refuted
			}
			require.Positive(t, total.seen)
			t.Logf("%d candidates were seen, %d more are open, %d are listed as refuted", total.seen, total.unseen, total.refuted)
		})
	}
}
