package irqcheck_test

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
)

// A file in testdata/races states its own configuration and answers:
//
//	//! isr = ["tick"]                    a line of TOML
//	x++; //@ A                            a label for the line
//	//= confirmed access-order A B A      a finding: its verdict, kind and the lines of its accesses
//
// Of each kind that a file names, every confirmed, possible or unknown finding must be listed.
var (
	settingLine = regexp.MustCompile(`^//! (.*)`)
	labelLine   = regexp.MustCompile(`//@ (\w+)`)
	answerLine  = regexp.MustCompile(`^//= (\S+ (\S+).*)`)
)

type fixture struct {
	config  irqcheck.Config
	labels  map[int]string
	answers []string
	kinds   []irqcheck.Kind
}

func readFixture(t *testing.T, path string) fixture {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	f := fixture{config: irqcheck.Config{Files: []string{path}}, labels: map[int]string{}}
	for i, line := range strings.Split(string(text), "\n") {
		if m := settingLine.FindStringSubmatch(line); m != nil {
			require.NoError(t, toml.Unmarshal([]byte(m[1]), &f.config))
		}
		if m := labelLine.FindStringSubmatch(line); m != nil {
			f.labels[i+1] = m[1]
		}
		if m := answerLine.FindStringSubmatch(line); m != nil {
			f.answers, f.kinds = append(f.answers, m[1]), append(f.kinds, irqcheck.Kind(m[2]))
		}
	}
	require.NotEmpty(t, f.answers)
	return f
}

func (f fixture) describe(finding irqcheck.Finding) string {
	text := fmt.Sprintf("%s %s", finding.Verdict, finding.Kind)
	for _, access := range finding.Accesses {
		if label, ok := f.labels[access.Line]; ok {
			text += " " + label
		} else {
			text += fmt.Sprintf(" %d", access.Line)
		}
	}
	return text
}

func TestRaces(t *testing.T) {
	paths, err := filepath.Glob("testdata/races/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			f := readFixture(t, path)
			report, err := irqcheck.Check(t.Context(), f.config)
			require.NoError(t, err)
			var found []string
			for _, finding := range report.Findings {
				text := f.describe(finding)
				assert.NotContains(t, finding.Reason, "internal error", text)
				excluded := finding.Verdict == irqcheck.Refuted || finding.Verdict == irqcheck.Bounded
				if slices.Contains(f.answers, text) || slices.Contains(f.kinds, finding.Kind) && !excluded {
					found = append(found, text)
				}
			}
			slices.Sort(found)
			assert.ElementsMatch(t, f.answers, slices.Compact(found))
		})
	}
}

func TestReportDoesNotDependOnWorkers(t *testing.T) {
	paths, err := filepath.Glob("testdata/races/*.c")
	require.NoError(t, err)
	for _, path := range paths {
		c := readFixture(t, path).config
		c.Jobs = 1
		alone, err := irqcheck.Check(t.Context(), c)
		require.NoError(t, err)
		c.Jobs = 8
		together, err := irqcheck.Check(t.Context(), c)
		require.NoError(t, err)
		require.Len(t, together.Findings, len(alone.Findings), path)
		for i, finding := range alone.Findings {
			finding.Execution, together.Findings[i].Execution = nil, nil
			finding.Witness, together.Findings[i].Witness = nil, nil
			assert.Equal(t, finding, together.Findings[i], path)
		}
	}
}
