package flow_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
)

// withMissing analyses a program in which HAL stands for a call of a missing function, and for nothing that is assumed of one.
func withMissing(t *testing.T, c config.Config, text string) *flow.Facts {
	loaded, err := platform.LoadText(t.Context(), c, "test.c", "#define HAL (sink = rand())\nvolatile int sink = 1, x;"+prelude+text)
	require.NoError(t, err)
	for i, site := range loaded.Program.Sites {
		if site.Text == "rand" {
			loaded.Program.Sites[i].Missing = "hal"
		}
	}
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{})
	require.NoError(t, err)
	return facts
}

func TestAProofNamesTheMissingFunctionThatCouldUndoIt(t *testing.T) {
	const (
		isr     = "void isr(void) { x = 0; } __attribute__((noinline)) void off(void) { disable_isr(1); }"
		unmasks = "hal, whose body is missing, does not unmask isr"
		tasks   = kernelCalls + `void low(void *p) { x = 0; } void high(void *p) { BODY }
			int main(void) { xTaskCreate(low, "", 99, 0, 1, 0); xTaskCreate(high, "", 99, 0, 2, 0); vTaskStartScheduler(); }`
	)
	for name, c := range map[string]struct {
		config     config.Config
		text, want string
	}{
		"outside the section": {oneHandler, isr + "int main(void) { for (;;) { HAL; off(); x++; enable_isr(1); HAL; } }", ""},
		"masked once more":    {oneHandler, isr + "int main(void) { off(); HAL; disable_isr(1); x++; }", ""},
		"after the accesses":  {oneHandler, isr + "int main(void) { off(); x++; HAL; enable_isr(1); }", ""},
		"between":             {oneHandler, isr + "int main(void) { off(); int t = x; if (sink) HAL; x = t; }", unmasks},
		"before, in a callee": {oneHandler, isr + "void log(int n) { if (n) log(n - 1); HAL; } int main(void) { off(); log(sink); x++; }", unmasks},
		"before, in a caller": {oneHandler, isr + "void bump(int n) { if (n) bump(n - 1); else x++; } int main(void) { off(); HAL; bump(sink); }", unmasks},
		"another line masked": {oneHandler, isr + "int main(void) { off(); HAL; disable_isr(2); x++; }", unmasks},
		"in another handler": {
			config.Config{ISR: []string{"isr:1:1", "other:1:2"}}, isr + "void other(void) { HAL; } int main(void) { off(); x++; }", unmasks,
		},
		"fixed priorities": {twoHandlers, "void low(void) { x = 0; } void high(void) { x++; } int main(void) { HAL; }", ""},
		"a task may block": {freeRTOS, "\n#define BODY int t = x; HAL; x = t;\n" + tasks, "hal, whose body is missing, does not block"},
		"but not in time":  {freeRTOS, "\n#define BODY HAL; x++;\n" + tasks, ""},
	} {
		t.Run(name, func(t *testing.T) {
			facts, proofs := withMissing(t, c.config, c.text), 0
			for _, candidate := range facts.Candidates {
				first := facts.Program.Sites[candidate.Key.Sites[0]]
				if candidate.Key.Kind == race.AccessOrder && first.Text == "x" && !first.Writes() {
					require.NotEmpty(t, candidate.Refuted)
					require.Equal(t, c.want, facts.Proviso(candidate))
					require.Equal(t, c.want, facts.WhyNot(candidate.Key).Proviso)
					proofs++
				}
			}
			require.Positive(t, proofs)
		})
	}
}

func TestAMainLoopThatOnlyMissingCodeCouldReachIsOmitted(t *testing.T) {
	const text = "int ready; void isr(void) { x = 0; } int main(void) { START; while (!ready) {} for (;;) x++; }"
	require.Empty(t, withMissing(t, oneHandler, "\n#define START\n"+text).Omissions)
	require.Empty(t, withMissing(t, oneHandler, "\n#define START HAL; ready = 1\n"+text).Omissions)
	omissions := withMissing(t, oneHandler, "\n#define START HAL\n"+text).Omissions
	require.Len(t, omissions, 1)
	require.Equal(t, "the main loop is never reached, and hal, whose body is missing, might change that", omissions[0].Reason)
}
