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
)

// judge returns the rules of a program's notes, and its warnings and errors.
func judge(t *testing.T, path, text, variant string) (rules, alarms []string) {
	c := irqcheck.Config{Files: []string{path}, ISR: []string{"isr"}, Define: []string{"BROKEN=" + variant}}
	if strings.Contains(text, "SysTick_Handler") {
		c.Target, c.ISR = "cortex-m3", nil
	}
	if strings.Contains(text, "short") {
		c.AtomicBytes = 1
	}
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	for _, f := range report.Findings {
		name, _, _ := strings.Cut(f.Rule, ":")
		if rules = append(rules, name); f.Fails(irqcheck.Warning) {
			alarms = append(alarms, fmt.Sprint(f.Verdict, " ", f.Title(), f.Accesses))
		}
	}
	return rules, alarms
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
			rules, alarms := judge(t, path, string(text), "0")
			assert.Empty(t, alarms)
			assert.Contains(t, rules, strings.ReplaceAll(rule, "_", " "))

			variants := regexp.MustCompile(`BROKEN .= \d`).FindAllString(string(text), -1)
			require.NotEmpty(t, variants)
			for _, variant := range slices.Compact(variants) {
				_, alarms := judge(t, path, string(text), variant[len(variant)-1:])
				assert.NotEmpty(t, alarms, variant)
			}
		})
	}
}
