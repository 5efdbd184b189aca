package irqcheck_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// verdictsOn returns the verdicts of verify on the variable guarded, each once.
func verdictsOn(t *testing.T, c irqcheck.Config, text string) map[irqcheck.Verdict]bool {
	testenv.InDirectory(t, map[string]string{"a.c": text})
	c.Files = []string{"a.c"}
	report, err := irqcheck.Verify(t.Context(), c, irqcheck.Suspicion{Var: "guarded"})
	require.NoError(t, err)
	verdicts := map[irqcheck.Verdict]bool{}
	for _, f := range report.Findings {
		verdicts[f.Verdict] = true
	}
	return verdicts
}

// A stray write could lift the mask. One is followed exactly, and very many are assumed not to.
func TestNothingPassesUnderAnAssumptionAboutPointers(t *testing.T) {
	for _, c := range []struct {
		address string
		writes  int
		want    map[irqcheck.Verdict]bool
	}{
		{"0x40000000", 100, map[irqcheck.Verdict]bool{irqcheck.Refuted: true}},
		{"(rand() * 3)", 1, map[irqcheck.Verdict]bool{irqcheck.Confirmed: true, irqcheck.Refuted: true}},
		{"(rand() * 3)", 100, map[irqcheck.Verdict]bool{irqcheck.Bounded: true, irqcheck.Unknown: true}},
	} {
		require.Equal(t, c.want, verdictsOn(t, irqcheck.Config{ISR: []string{"isr"}, Target: "cortex-m3"}, `
			void __disable_irq(void), __enable_irq(void); int rand(void);
			volatile int other; int guarded;
			void isr(void) { guarded = 0; }
			int main(void) { __disable_irq(); int seen = guarded; `+strings.Repeat("*(volatile int *)"+c.address+" = rand();", c.writes)+`
				guarded = seen; __enable_irq(); `+strings.Repeat("other++; ", 1200)+"}"), c)
	}
}

func TestVerifyHeedsWhatIsNotModelled(t *testing.T) {
	program := func(statement string) string {
		return `void __disable_irq(void), __enable_irq(void); int guarded;
			void isr(void) { guarded = 0; }
			int main(void) { ` + statement + ` __disable_irq(); guarded++; __enable_irq(); }`
	}
	c := irqcheck.Config{ISR: []string{"isr"}, Target: "cortex-m3"}
	require.Equal(t, map[irqcheck.Verdict]bool{irqcheck.Refuted: true}, verdictsOn(t, c, program("")))
	require.Equal(t, map[irqcheck.Verdict]bool{irqcheck.Bounded: true, irqcheck.Unknown: true}, verdictsOn(t, c, program(`__asm__("frobnicate");`)))
}
