package frontend_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/search"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/witness"
)

var csmithPrograms = flag.Int("csmith", 4, "how many Csmith programs to compare with gcc")

// csmithRuntime stands in for csmith.h: it keeps Csmith's safe arithmetic, and sums into a
// variable that the test can read.
const csmithRuntime = `
#include <float.h>
#include <limits.h>
#include <stdint.h>
#define STATIC static
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define FUNC_NAME(name) (safe_##name)
#define assert(condition)
float fabsf(float); double fabs(double);
#include "safe_math.h"
int printf(const char *, ...);
static uint32_t crc32_context;
static void transparent_crc(uint64_t value, char *name, int verbose) { crc32_context = (crc32_context ^ value ^ value >> 32) * 16777619u + 1; }
#define crc32_gentab()
#define platform_main_begin()
#ifdef CHECKSUM
#define platform_main_end(sum, verbose) __irq_assert(crc32_context != CHECKSUM, "the checksum")
void __irq_assert(int, const char *);
void tick(void) {}
#else
#define platform_main_end(sum, verbose) printf("%u", crc32_context)
#endif
`

const csmithInclude = "/usr/include/csmith"

func TestCsmithChecksumsAgreeWithGCC(t *testing.T) {
	testenv.Need(t, "csmith", "gcc")
	if _, err := os.Stat(csmithInclude); err != nil {
		testenv.Lacks(t, "Csmith's headers are not in "+csmithInclude)
	}
	dir := t.TempDir()
	t.Chdir(dir) // Csmith writes platform.info where it runs.
	require.NoError(t, os.WriteFile("csmith.h", []byte(csmithRuntime), 0o600))
	require.NoError(t, os.WriteFile("platform.info", []byte("integer size = 4\npointer size = 4\n"), 0o600))
	compared := 0
	for seed := 1; compared < *csmithPrograms; seed++ {
		mustRun(t, "csmith", "--seed", strconv.Itoa(seed), "--no-argc", "--max-funcs", "6", "--output", "random.c")
		mustRun(t, "gcc", "-m32", "-w", "-fwrapv", "-I", csmithInclude, "-o", "random", "random.c", "-lm")
		if want, ends := nativeChecksum(t, filepath.Join(dir, "random")); ends {
			compared++
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				got, instructions := interpretedChecksum(t)
				require.Equal(t, want, got)
				if instructions < 20_000 {
					requireSolverGetsTo(t, want)
				}
			})
		}
	}
}

// nativeChecksum runs a compiled program, and reports whether it ends soon. Some never do.
func nativeChecksum(t *testing.T, binary string) (string, bool) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	text, err := exec.CommandContext(ctx, binary).Output()
	if ctx.Err() != nil {
		return "", false
	}
	require.NoError(t, err)
	return strings.TrimSpace(string(text)), true
}

// requireSolverGetsTo checks that the sequential program, with all its memory left to the encoder, computes a checksum.
func requireSolverGetsTo(t *testing.T, checksum string) {
	c := config.Config{
		Files: []string{"random.c"}, Include: []string{csmithInclude}, ISR: []string{"tick"},
		Define: []string{"volatile=", "CHECKSUM=" + checksum + "u"},
	}
	loaded, err := platform.Load(t.Context(), c)
	require.NoError(t, err)
	for _, unfolded := range []bool{false, true} {
		off := []string{"provers", "fuzzer", "concolic", "formula-wide"}
		if unfolded {
			off = append(off, "folded-reads")
		}
		params, err := tuning.Default().Without(off...)
		require.NoError(t, err)
		facts, err := flow.Analyze(t.Context(), loaded.Program, flow.Options{Params: &params})
		require.NoError(t, err)
		asserted := slices.DeleteFunc(facts.Candidates, func(c *flow.Candidate) bool { return c.Key.Kind != race.Assertion })
		require.Len(t, asserted, 1)
		bounds := result.Bounds{Arrivals: 1, Nesting: 1, Unwind: 64}
		if unfolded {
			bounds.Unwind = 3
		}
		outcomes, _, err := search.Decide(t.Context(), facts, asserted, search.Options{Bounds: bounds})
		require.NoError(t, err)
		require.NotContains(t, outcomes[0].Reason, "internal error")
		// Unfolded, a loop over a global counter is beyond the bounds, which must not pass for an answer.
		if !unfolded || outcomes[0].Verdict != result.Unknown {
			require.Equal(t, result.Confirmed, outcomes[0].Verdict, outcomes[0].Reason)
		}
	}
}

func interpretedChecksum(t *testing.T) (string, int64) {
	program := lower(t, "generic", []source.File{{Path: "random.c", Include: []string{csmithInclude}}})
	for _, o := range program.Objects[1:] {
		o.Arbitrary = false // Nothing outside sets a const volatile variable here.
	}
	run, err := replay(t, program, interp.Options{NoTrace: true, Limit: 200_000_000})
	if errors.Is(err, interp.ErrLimit) {
		t.Skip("too long to interpret")
	}
	require.NoError(t, err)
	require.Empty(t, run.Observations)
	sum, ok := run.Load(interp.Location{Instance: witness.Instance{Object: objectNamed(t, program, "crc32_context").ID}}, 4)
	require.True(t, ok)
	return strconv.FormatUint(sum.Bits, 10), run.Instructions
}
