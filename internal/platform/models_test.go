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

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/ir"
)

// TestModels runs each program in testdata under every schedule. Lines that start with //! hold
// its configuration. A comment "want KIND" marks each line at which a defect ends; no other may.
func TestModels(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			c, want := readFixture(t, string(text))
			if strings.Contains(string(text), "<avr/") {
				needAvrLibc(t)
			}
			c.Files = []string{path}
			loaded, err := platform.Load(t.Context(), c)
			require.NoError(t, err)
			assert.Equal(t, want, explore(t, loaded))
		})
	}
}

func needAvrLibc(t *testing.T) {
	if _, err := os.Stat("/usr/lib/avr/include/avr/io.h"); err != nil {
		testenv.Lacks(t, "avr-libc is not installed")
	}
}

func readFixture(t *testing.T, text string) (c config.Config, want []string) {
	mark := regexp.MustCompile(`want ([a-z-]+)`)
	for i, line := range strings.Split(text, "\n") {
		if setting, ok := strings.CutPrefix(line, "//!"); ok {
			require.NoError(t, toml.Unmarshal([]byte(setting), &c))
		}
		for _, match := range mark.FindAllStringSubmatch(line, -1) {
			want = append(want, fmt.Sprintf("%3d %s", i+1, match[1]))
		}
	}
	// Without a defect, a program that gets nowhere would pass.
	require.NotEmpty(t, want)
	slices.Sort(want)
	return c, want
}

func explore(t *testing.T, loaded *platform.Loaded) []string {
	bounds := interp.Bounds{Arrivals: 2, Nesting: 2, Switches: 12, Inputs: []uint64{0, 1},
		Kinds: []race.Kind{race.Assertion, race.InvalidAccess, race.Unsupported, race.Lock, race.LostWakeup, race.Deadlock}}
	result, err := interp.Explore(t.Context(), loaded.Program, bounds)
	require.NoError(t, err)
	require.True(t, result.Complete)
	var got []string
	for _, found := range result.Found {
		sites := slices.DeleteFunc(found.Key.Sites[:], func(id ir.SiteID) bool { return id == 0 })
		got = append(got, fmt.Sprintf("%3d %s", loaded.Program.Sites[sites[len(sites)-1]].Pos.Line, found.Key.Kind))
	}
	slices.Sort(got)
	return slices.Compact(got)
}
