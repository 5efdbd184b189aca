package irqcheck_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// The stray write could lift the mask, which a program of this size is assumed not to do.
func TestNothingIsRefutedUnderAnAssumptionAboutPointers(t *testing.T) {
	for address, want := range map[string]irqcheck.Verdict{"0x40000000": irqcheck.Refuted, "(rand() * 3)": irqcheck.Bounded} {
		testenv.InDirectory(t, map[string]string{"a.c": `void __disable_irq(void), __enable_irq(void); int rand(void);
			volatile int other; int guarded;
			void isr(void) { guarded = 0; }
			int main(void) { __disable_irq(); int seen = guarded; *(volatile int *)` + address + ` = rand();
				guarded = seen; __enable_irq(); ` + strings.Repeat("other++; ", 1200) + "}"})
		c := irqcheck.Config{Files: []string{"a.c"}, ISR: []string{"isr"}, Target: "cortex-m3"}
		report, err := irqcheck.Check(t.Context(), c)
		require.NoError(t, err)
		var verdicts []irqcheck.Verdict
		for _, f := range report.Findings {
			if f.Kind == "access-order" {
				verdicts = append(verdicts, f.Verdict)
			}
		}
		require.Equal(t, []irqcheck.Verdict{want}, verdicts, address)
	}
}
