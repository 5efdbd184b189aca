package frontend_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// portablePrograms lists C files whose assertions hold on every target.
func portablePrograms(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/*.c")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestAssertionsHold(t *testing.T) {
	for _, path := range portablePrograms(t) {
		for _, target := range []string{"generic", "avr", "cortex-m0", "msp430", "sparc"} {
			t.Run(filepath.Base(path)+"/"+target, func(t *testing.T) {
				requireClean(t, lower(t, target, []source.File{{Path: path}}))
			})
		}
	}
}

func TestAssertionsHoldUnderGCC(t *testing.T) {
	testenv.Need(t, "gcc")
	for _, path := range portablePrograms(t) {
		binary := filepath.Join(t.TempDir(), "test")
		mustRun(t, "gcc", "-w", "-fwrapv", "-std=gnu11", "-o", binary, path)
		mustRun(t, binary)
	}
}

func mustRun(t *testing.T, name string, args ...string) {
	t.Helper()
	text, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
	require.NoError(t, err, "%s", text)
}

func TestSmallMachines(t *testing.T) {
	for _, c := range []struct{ target, condition string }{
		{"avr", "((unsigned short)0x8000 >> 1) == 0x4000"},
		{"avr", "sizeof 40000 == 4 && sizeof 0x8000 == 2 && 0x8000 > 0"},
		{"avr", "(long)16777217.0 == 16777216"},
		{"avr", "sizeof(__uint24) == 3 && (__uint24)0x1234567 == 0x234567 && (__int24)0x800000 < 0"},
		{"avr", "({ static __uint24 x = 0xFFFFFF; x++; x; }) == 0"},
		{"avr", "({ typedef unsigned u8 __attribute__((__mode__(__QI__))); (u8)300; }) == 44"},
		{"avr", "sizeof(enum { A = 70000 }) == 4 && sizeof(enum { B }) == 2"},
		{"avr", "sizeof(struct { unsigned char a:5, b:5, c:5; }) == 2"},
		{"avr", "({ static volatile char *port; port = (volatile char *)0x125; *port = 3; *(volatile char *)0x125; }) == 3"},
		{"avr", "'ab' == 0x6162"},
		{"cortex-m3", "sizeof(struct { enum { A, B } e; char c; }) == 2 && A - 1 < 0"},
		{"cortex-m3", "(char)-1 == 255"},
		{"sparc", "((union { long l; char c[4]; }){0x01020304}).c[0] == 1"},
		{"sparc", "((union { struct { unsigned a:4, b:4; } s; unsigned char c; }){{1, 2}}).c == 0x12"},
		{"generic", "(enum e { E }) 0 - 1 > 0 && sizeof(enum __attribute__((packed)) p { P = 256 }) == 2"},
	} {
		t.Run(c.condition, func(t *testing.T) {
			requireClean(t, lower(t, c.target, programFiles("#include <assert.h>\nint main(void) { assert(("+c.condition+")); }")))
		})
	}
}
