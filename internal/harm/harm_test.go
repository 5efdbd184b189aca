package harm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
)

func settings(path, text, variant string) irqcheck.Config {
	c := irqcheck.Config{Files: []string{path}, ISR: []string{"isr:1:1"}, Causes: true, Define: []string{"BROKEN=" + variant}}
	if strings.Contains(text, "Handler(void)") {
		c.Target, c.ISR = "cortex-m3", nil
	}
	if strings.Contains(text, "pthread_create") {
		c.ISR = nil
	}
	if strings.Contains(text, "short") {
		c.AtomicBytes = 1
	}
	return c
}

// alarms returns what makes a check fail, the worst first.
func alarms(t *testing.T, c irqcheck.Config) (found []string) {
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	for _, f := range report.Findings {
		if f.Fails(irqcheck.Warning) || f.Open() {
			found = append(found, fmt.Sprint(f.Severity, " ", f.Verdict, " ", f.Title(), f.Accesses, f.Harm))
		}
	}
	return found
}

// Each fixture is correct code, with a broken variant for each value of BROKEN that it mentions.
// The comment on that line says "error:" if a replay must show the harm.
func TestRepairedTwinsAreClean(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.c")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			correct := settings(path, string(text), "0")
			assert.Empty(t, alarms(t, correct))
			correct.Causes = false
			assert.Empty(t, alarms(t, correct), "with --all")

			variants := regexp.MustCompile(`BROKEN .= (\d)( /\* error:)?`).FindAllStringSubmatch(string(text), -1)
			for _, variant := range variants {
				want := `^(error|warning) (confirmed|possible)`
				if variant[2] != "" {
					want = `^error`
				}
				assert.Regexp(t, want, strings.Join(alarms(t, settings(path, string(text), variant[1])), "; "), variant[0])
			}
		})
	}
}

// Without a proof, a window may assume that the flag is clear while its holder runs.
func TestFlagThatBothSidesClaimGuardsItsData(t *testing.T) {
	c := irqcheck.Config{Files: []string{"testdata/single/reentry.c"}, Target: "cortex-m3", Disable: []string{"provers", "formula"}}
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	i := slices.IndexFunc(report.Findings, func(f irqcheck.Finding) bool {
		return f.Kind == irqcheck.AccessOrder && f.Variables[0] == "position" && f.Accesses[2].Op == "write"
	})
	require.GreaterOrEqual(t, i, 0)
	assert.Contains(t, report.Findings[i].Rule, "flag handshake")
}
