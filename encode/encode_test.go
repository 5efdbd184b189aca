package encode_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/seqz"
	"github.com/irqcheck/irqcheck/solver"
)

// contended returns a program in which every handler changes the counter that main checks, so that
// slicing can drop none. If mutual, each lets all others in; else they have rising priorities.
func contended(t testing.TB, handlers int, mutual bool) *flow.Facts {
	var c config.Config
	var text strings.Builder
	text.WriteString("void assert(int); volatile unsigned char n;\n")
	for i := 1; i <= handlers; i++ {
		c.ISR = append(c.ISR, fmt.Sprintf("isr%d:%[1]d:%[1]d", i))
		fmt.Fprintf(&text, "void isr%d(void) { n += %[1]d; }\n", i)
	}
	text.WriteString("int main(void) { for (;;) { n++; assert(n != 7); } }\n")
	loaded, err := platform.LoadText(t.Context(), c, "test.c", text.String())
	require.NoError(t, err)
	for _, h := range loaded.Program.Controller.Handlers {
		h.Reentrant = mutual
	}
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return facts
}

const plenty = 1 << 24

// formulaOf encodes all rounds, with every handler.
func formulaOf(t testing.TB, facts *flow.Facts, options seqz.Options) *encode.Formula {
	limits := unroll.Options{Unwind: 3, Forks: plenty, InstructionsPerFork: 100, TermsPerFork: 100}
	program := seqz.Sequentialize(seqz.NewLibrary(t.Context(), facts, unroll.New(facts), limits), options)
	require.GreaterOrEqual(t, len(program.Handlers), len(facts.Program.Controller.Handlers))
	formula := encode.New(program, encode.Options{MaxTerms: plenty})
	for formula.AddRound() {
	}
	return formula
}

// measure encodes all of four arrivals, and asks whether the assertion can fail.
func measure(t testing.TB, facts *flow.Facts, nesting int) (terms, clauses int) {
	options := seqz.Options{Bounds: result.Bounds{Arrivals: 4, Nesting: nesting, Unwind: 3}}
	for _, c := range facts.Candidates {
		if c.Key.Kind == race.Assertion {
			options.Candidates = append(options.Candidates, c)
		}
	}
	require.Len(t, options.Candidates, 1)
	formula := formulaOf(t, facts, options)
	sat, err := solver.New("")
	require.NoError(t, err)
	prober := encode.NewProber(formula, sat)
	run, err := prober.Find(t.Context(), formula.Happens(options.Candidates[0]), plenty)
	require.NoError(t, err)
	require.NotNil(t, run)
	return formula.Terms(), prober.Clauses()
}

func TestFormulaIsNotExponential(t *testing.T) {
	for _, mutual := range []bool{false, true} {
		few, many := contended(t, 4, mutual), contended(t, 8, mutual)
		_, base := measure(t, few, 2)
		_, wider := measure(t, many, 2)
		_, deeper := measure(t, few, 4)
		require.Less(t, wider, 3*base, "twice the handlers")
		require.Less(t, deeper, 3*base, "twice the nesting")
	}
}

// Every lock ends a region, so a monitor for each variable could need a term for each lock.
func TestMonitorsOfDataRacesShareTheirTerms(t *testing.T) {
	termsOfGoals := func(variables int) int {
		var globals, body strings.Builder
		for i := range variables {
			fmt.Fprintf(&globals, "int v%d;\n", i)
			fmt.Fprintf(&body, "v%d = 1; pthread_mutex_lock(&m); pthread_mutex_unlock(&m);\n", i)
		}
		loaded, err := platform.LoadText(t.Context(), config.Config{}, "test.c", fmt.Sprintf(`#include <pthread.h>
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
%s void *work(void *unused) { %s return 0; }
int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); work(0); }
`, &globals, &body))
		require.NoError(t, err)
		facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
		require.NoError(t, err)
		races := slices.DeleteFunc(slices.Clone(facts.Candidates), func(c *flow.Candidate) bool { return c.Key.Kind != race.DataRace || c.Refuted != "" })
		require.Len(t, races, variables)
		formula := formulaOf(t, facts, seqz.Options{Bounds: result.Bounds{Switches: 2}, Candidates: races})
		before := formula.Terms()
		for _, c := range races {
			require.False(t, formula.Happens(c).Impossible())
		}
		return formula.Terms() - before
	}
	require.Less(t, termsOfGoals(160), 6*termsOfGoals(40))
}

func BenchmarkFormulaSize(b *testing.B) {
	for _, order := range []string{"prioritised", "mutual"} {
		for _, handlers := range []int{2, 4, 8, 16} {
			facts := contended(b, handlers, order == "mutual")
			for nesting := 1; nesting <= 4; nesting++ {
				b.Run(fmt.Sprintf("%s/handlers=%d/nesting=%d", order, handlers, nesting), func(b *testing.B) {
					var terms, clauses int
					for b.Loop() {
						terms, clauses = measure(b, facts, nesting)
					}
					b.ReportMetric(float64(terms), "terms")
					b.ReportMetric(float64(clauses), "clauses")
				})
			}
		}
	}
}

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
