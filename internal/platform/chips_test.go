package platform_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/platform"
)

// TestChips checks each program twice. With FIXED as 0 it must show a race on what its line //? names,
// and with FIXED as 1 it must pass. Lines that start with //! hold its configuration.
func TestChips(t *testing.T) {
	paths, err := filepath.Glob("testdata/chips/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			assert.NotEmpty(t, chipFindings(t, path, 0, true))
			assert.Empty(t, chipFindings(t, path, 1, false))
		})
	}
}

// chipFindings lists what is shown on the program's variable, or else all that keeps it from passing.
func chipFindings(t *testing.T, path string, fixed int, onVariable bool) (found []string) {
	c, variable := chipConfig(t, path, fixed)
	c.Causes = true
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	for _, f := range report.Findings {
		shown := f.Verdict.Happens() && f.Severity != irqcheck.Note
		if onVariable && shown && variable.MatchString(strings.Join(f.Variables, " ")) || !onVariable && (shown || f.Verdict == irqcheck.Unknown) {
			found = append(found, fmt.Sprint(f.Kind, f.Variables, f.Verdict, ": ", f.Reason))
		}
	}
	return found
}

func chipConfig(t *testing.T, path string, fixed int) (c config.Config, variable *regexp.Regexp) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	if strings.Contains(string(text), "<avr/") {
		needAvrLibc(t)
	}
	for line := range strings.Lines(string(text)) {
		if setting, ok := strings.CutPrefix(line, "//!"); ok {
			require.NoError(t, toml.Unmarshal([]byte(setting), &c))
		} else if pattern, ok := strings.CutPrefix(line, "//?"); ok {
			variable = regexp.MustCompile(strings.TrimSpace(pattern))
		}
	}
	c.Files, c.Define = []string{path}, []string{fmt.Sprint("FIXED=", fixed)}
	return c, variable
}

func TestInferredGatesRefuteNothing(t *testing.T) {
	for _, name := range []string{"shared_line", "still_pending", "first_write", "svd_gate", "avr_stopped_timer"} {
		c, _ := chipConfig(t, "testdata/chips/"+name+".c", 1)
		report, err := irqcheck.Verify(t.Context(), c, irqcheck.Suspicion{Var: "n"})
		require.NoError(t, err)
		require.NotEmpty(t, report.Findings, name)
		assert.True(t, slices.ContainsFunc(report.Findings, func(f irqcheck.Finding) bool { return f.Verdict == irqcheck.Bounded }), "%s: %v", name, report.Findings)
	}
}

func TestReportsNameEachGateAndItsSource(t *testing.T) {
	for name, want := range map[string][2]string{
		"shared_line":    {"PRIMASK, its NVIC enable bit, UART2->CR1.RXIE or UART3->CR1.RXIE", "the device header, in part by inference"},
		"first_write":    {"PRIMASK, its NVIC enable bit, a first write to RADIO", "the device header, in part by inference"},
		"svd_gate":       {"PRIMASK, its NVIC enable bit, PWM1->MODE.WRAP", "part.svd, in part by inference"},
		"never_set_up":   {"PRIMASK, its NVIC enable bit", ""},
		"mcs51_extended": {"EA, bit 1 of IE2", "the header's registers"},
	} {
		c, _ := chipConfig(t, "testdata/chips/"+name+".c", 0)
		loaded, err := platform.Load(t.Context(), c)
		require.NoError(t, err)
		handler := loaded.Model.Contexts[1]
		assert.Equal(t, want, [2]string{handler.Enable, handler.EnableFrom}, name)
	}
}

func TestComputedBitBandAliasIsUnknown(t *testing.T) {
	loaded := load(t, config.Config{Target: "cortex-m3", ISR: []string{"tick"}}, `volatile unsigned flags, which;
		void tick(void) { *(volatile unsigned *)(0x22000000 + ((unsigned)&flags - 0x20000000) * 32 + which * 4) = 1; }
		int main(void) { flags++; }`)
	assert.Equal(t, []string{"  2 unsupported"}, explore(t, loaded))
}
