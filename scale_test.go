package irqcheck_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/generate"
)

// writeFirmware saves generated firmware, and returns how to check it.
func writeFirmware(t testing.TB, modules int, style generate.Style) (irqcheck.Config, []generate.Planted) {
	program, planted := generate.Firmware(modules, 1, style)
	dir := t.TempDir()
	for i, text := range append(program.Units, program.Text) {
		path := filepath.Join(dir, fmt.Sprintf("unit%d.c", i))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		program.Config.Files = append(program.Config.Files, path)
	}
	return program.Config, planted
}

func requirePlanted(t testing.TB, report *irqcheck.Report, planted []generate.Planted) {
	confirmed := map[generate.Planted]bool{}
	for _, f := range report.Findings {
		require.NotEqual(t, irqcheck.Unknown, f.Verdict, f.Reason)
		if f.Kind == irqcheck.AccessOrder && f.Verdict == irqcheck.Confirmed {
			confirmed[generate.Planted{Variable: f.Variables[0], Lines: [3]int{f.Accesses[0].Line, f.Accesses[1].Line, f.Accesses[2].Line}}] = true
		}
	}
	for _, p := range planted {
		p.Protected = ""
		require.True(t, confirmed[p], "%v", p)
	}
}

func TestOtherModulesAddNothingToTheFormulaOfADataRace(t *testing.T) {
	steps := func(modules int) (sum int) {
		c, planted := writeFirmware(t, modules, generate.Style{})
		c.Stats = true
		report, err := irqcheck.Verify(t.Context(), c, irqcheck.Suspicion{Var: planted[10].Variable})
		require.NoError(t, err)
		require.True(t, slices.ContainsFunc(report.Findings, func(f irqcheck.Finding) bool {
			return f.Kind == irqcheck.DataRace && f.Verdict == irqcheck.Confirmed
		}))
		for _, stage := range report.Stats {
			sum += stage.Sizes["sliced"]
		}
		return sum
	}
	require.Less(t, steps(200), 2*steps(20))
}

func TestEveryPlantedRaceIsConfirmed(t *testing.T) {
	for _, style := range generate.Styles() {
		t.Run(style.Name, func(t *testing.T) {
			modules := 70 // more than a word of lines, and a main loop long enough to skip in
			if style.Dispatch == generate.BySwitch {
				modules = 140 // more cases than one chain tests
			}
			c, planted := writeFirmware(t, modules, style)
			report, err := irqcheck.Check(t.Context(), c)
			require.NoError(t, err)
			requirePlanted(t, report, planted)
		})
	}
}

func BenchmarkFirmware(b *testing.B) {
	for _, style := range generate.Styles() {
		for _, modules := range []int{100, 1_000, 10_000} {
			b.Run(fmt.Sprintf("%s/modules=%d", style.Name, modules), func(b *testing.B) {
				c, planted := writeFirmware(b, modules, style)
				b.ReportAllocs()
				for b.Loop() {
					report, err := irqcheck.Check(b.Context(), c)
					require.NoError(b, err)
					requirePlanted(b, report, planted)
				}
			})
		}
	}
}
