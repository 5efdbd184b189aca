package encode_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
)

func TestWriteOfAMaskLiesInNoRegion(t *testing.T) {
	loaded, err := platform.LoadText(t.Context(), config.Config{Target: "avr", MCU: "atmega328p"}, "test.c", `
#define TIMSK0 (*(volatile unsigned char *)0x6E)
volatile unsigned char seen;
__attribute__((signal)) void __vector_16(void) { seen = TIMSK0; }
int main(void) { TIMSK0 = 1; __asm__("sei"); for (;;) TIMSK0 = 1; }
`)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{DataRaces: true})
	require.NoError(t, err)
	races := slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool { return c.Key.Kind != race.DataRace || len(c.Pairs) == 0 })
	require.NotEmpty(t, races)
	formula := formulaOf(t, facts, seqz.Options{Bounds: result.Bounds{Arrivals: 1, Nesting: 1}, Candidates: races})
	sat, err := solver.New("")
	require.NoError(t, err)
	prober := encode.NewProber(formula, sat)
	for _, c := range races {
		run, err := prober.Find(t.Context(), formula.Happens(c), plenty)
		require.NoError(t, err)
		require.True(t, run == nil, "the handler's read falls in no region that holds the write")
	}
}
