package irqcheck_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// Run natively on random inputs, the sequential program shows the defects that Check confirms, and no other.
func TestSequentialProgramShowsTheSameDefects(t *testing.T) {
	testenv.Need(t, "gcc")
	const lostUpdate = "access-order 17:13 10:5 17:13"
	for _, variant := range []string{"bug", "fixed"} {
		t.Run(variant, func(t *testing.T) {
			t.Parallel()
			source := "examples/generic/" + variant + "/main.c"
			c := irqcheck.Config{Files: []string{source}, ISR: []string{"job_isr:1:3"}}
			seen := strings.Split(strings.TrimSpace(strings.ReplaceAll(runSequential(t, c), source+":", "")), "\n")
			assert.ElementsMatch(t, confirmedDefects(t, c), seen)
			assert.Equal(t, variant == "bug", slices.Contains(seen, lostUpdate))
		})
	}
}

func runSequential(t *testing.T, c irqcheck.Config) string {
	var text bytes.Buffer
	require.NoError(t, irqcheck.Sequentialize(t.Context(), c, &text))
	dir := t.TempDir()
	source, binary := filepath.Join(dir, "sequential.c"), filepath.Join(dir, "run")
	require.NoError(t, os.WriteFile(source, text.Bytes(), 0o600))
	run := func(name string, args ...string) string {
		out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, string(out))
		return string(out)
	}
	run("gcc", "-Wall", "-Werror", "-fsyntax-only", source)
	run("gcc", "-Wall", "-Werror", "-I", dir, "-o", binary, "testdata/random_runs.c")
	return run(binary)
}

func confirmedDefects(t *testing.T, c irqcheck.Config) (defects []string) {
	report, err := irqcheck.Check(t.Context(), c)
	require.NoError(t, err)
	for _, f := range report.Findings {
		if f.Verdict == irqcheck.Confirmed {
			defect := string(f.Kind)
			for _, access := range f.Accesses {
				defect += fmt.Sprintf(" %d:%d", access.Line, access.Column)
			}
			defects = append(defects, defect)
		}
	}
	return defects
}
