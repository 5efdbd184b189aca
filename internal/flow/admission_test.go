package flow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/generate"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

func TestCrowdAdmitsWhatTheHardwareDoes(t *testing.T) {
	// A Cortex-M has its priorities in registers.
	for _, section := range []generate.Section{generate.MaskLine, generate.MaskAll, generate.SavePrimask} {
		g, _ := generate.Firmware(tuning.Default().Flow.SeparateHandlers+9, 1, generate.Style{Dispatch: generate.OwnHandler, Section: section})
		loaded, err := platform.LoadText(t.Context(), g.Config, "test.c", g.Text)
		require.NoError(t, err)
		facts, err := Analyze(t.Context(), loaded.Program, Options{})
		require.NoError(t, err)
		require.NotEmpty(t, facts.liveGap)
		for _, gap := range facts.liveGap {
			for _, running := range []*ir.Handler{nil, gap.context.Handler, facts.handlers[1].Handler} {
				var want bitset
				for i, c := range facts.handlers {
					if facts.hardware.admits(gap.after, c.Handler, running) {
						want = want.with(i)
					}
				}
				require.Equal(t, want, facts.admittedIn(gap.after, running))
			}
		}
	}
}
