package idiom_test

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
	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/idiom"
	"github.com/irqcheck/irqcheck/internal/platform"
)

func settings(path, text, variant string) irqcheck.Config {
	c := irqcheck.Config{Files: []string{path}, ISR: []string{"isr"}, Define: []string{"BROKEN=" + variant}}
	if strings.Contains(text, "SysTick_Handler") {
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

// alarms returns the warnings and errors of a program.
func alarms(t *testing.T, c irqcheck.Config) (found []string) {
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	for _, f := range report.Findings {
		if f.Fails(irqcheck.Warning) {
			found = append(found, fmt.Sprint(f.Verdict, " ", f.Title(), f.Accesses))
		}
	}
	return found
}

func recogniser(t *testing.T, c irqcheck.Config) (*idiom.Recogniser, []*flow.Candidate) {
	loaded, err := platform.Load(t.Context(), c)
	require.NoError(t, err)
	facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{NoPruning: true})
	require.NoError(t, err)
	return idiom.New(facts, depend.New(loaded.Program)), facts.Candidates
}

// rules names the rules that match in a program, whether or not a proof makes them needless.
func rules(t *testing.T, c irqcheck.Config) (names []string) {
	r, candidates := recogniser(t, c)
	for _, candidate := range candidates {
		if rule := r.Match(candidate); rule != nil {
			names = append(names, rule.Name)
		}
	}
	return names
}

func TestRestsOnProtocol(t *testing.T) {
	for functions, want := range map[string]bool{
		"void isr(void) { x++; } void main(void) { x++; }":                                                                  false,
		"void isr(void) { if (n) x++; } void main(void) { n = 1; x++; }":                                                    true,
		"void isr(void) { x++; } void leave(void) { if (--n == 0) enable_isr(-1); } void main(void) { n++; x++; leave(); }": true,
	} {
		path := filepath.Join(t.TempDir(), "a.c")
		require.NoError(t, os.WriteFile(path, []byte("int x, n;"+functions), 0o600))
		r, candidates := recogniser(t, settings(path, "", "0"))
		require.NotEmpty(t, candidates)
		assert.Equal(t, want, slices.ContainsFunc(candidates, r.RestsOnProtocol), functions)
	}
}

// Each fixture is named for its rule, and has a broken variant for each value of BROKEN that it mentions.
func TestIdiomsAreQuietUnlessBroken(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.c")
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			rule, _, _ := strings.Cut(filepath.Base(path), ".")
			correct := settings(path, string(text), "0")
			assert.Empty(t, alarms(t, correct))
			assert.Contains(t, rules(t, correct), strings.ReplaceAll(rule, "_", " "))

			variants := regexp.MustCompile(`BROKEN .= \d`).FindAllString(string(text), -1)
			require.NotEmpty(t, variants)
			for _, variant := range slices.Compact(variants) {
				assert.NotEmpty(t, alarms(t, settings(path, string(text), variant[len(variant)-1:])), variant)
			}
		})
	}
}
