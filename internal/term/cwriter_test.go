package term_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/term/termtest"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

// writePool prints a C function that prints each sample under each assignment, and returns what it should print.
func writePool(t *testing.T, program *strings.Builder, name int, p *termtest.Pool) (want []string) {
	fmt.Fprintf(program, "static void pool%d(void) { for (int row = 0; row < %d; row++) {\n", name, p.Rows)
	w := term.NewCWriter(p.Builder, program, func(v term.Term) string {
		fmt.Fprintf(program, "static const uint64_t v%d[] = {", v)
		for _, value := range p.Variables[v] {
			fmt.Fprintf(program, "%#xull,", value)
		}
		fmt.Fprintln(program, "};")
		return fmt.Sprintf("v%d[row]", v)
	})
	for _, s := range p.Samples {
		fmt.Fprintf(program, "show(%s);\n", w.Name(s.Term))
	}
	require.NoError(t, w.Err())
	fmt.Fprintln(program, "}}")
	for row := range p.Rows {
		for _, s := range p.Samples {
			want = append(want, fmt.Sprintf("%x", s.Values[row]))
		}
	}
	return want
}

func TestCAgreesWithGCC(t *testing.T) {
	testenv.Need(t, "gcc")
	var pools []*termtest.Pool
	for seed := range termtest.Seeds(3) {
		p := termtest.New(seed, 1, 1, 8, 8, 24, 24, 32, 32, 64, 64)
		variables := map[int][]termtest.Sample{}
		operations := termtest.Floats()
		for i := 0; i < len(p.Variables); i += 2 {
			variables[p.Samples[i].Width] = p.Samples[i : i+2]
			operations = append(operations, termtest.Integers(p.Samples[i].Width)...)
		}
		for _, o := range operations {
			o.On(p, variables[o.From][0], variables[o.From][1])
		}
		p.Grow(60)
		pools = append(pools, p)
	}

	var program, calls strings.Builder
	var want []string
	program.WriteString(term.CPrelude + "#include <stdio.h>\nstatic void show(unsigned long long x) { printf(\"%llx\\n\", x); }\n")
	for i, p := range pools {
		want = append(want, writePool(t, &program, i, p)...)
		fmt.Fprintf(&calls, "pool%d();", i)
	}
	fmt.Fprintf(&program, "int main(void) { %s }\n", calls.String())

	binary := filepath.Join(t.TempDir(), "terms")
	gcc := exec.Command("gcc", "-std=c99", "-pedantic-errors", "-Wall", "-Werror",
		"-fsanitize=undefined,float-cast-overflow", "-fsanitize-undefined-trap-on-error", "-o", binary, "-x", "c", "-")
	gcc.Stdin = strings.NewReader(program.String())
	output, err := gcc.CombinedOutput()
	require.NoError(t, err, "%s", output)
	output, err = exec.Command(binary).Output()
	require.NoError(t, err)
	got := strings.Fields(string(output))
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, want[i], got[i], "value %d", i)
	}
}

func TestCWriterKeepsTheFirstError(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "closed"))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	b := term.New()
	w := term.NewCWriter(b, file, func(term.Term) string { return "0" })
	w.Name(b.Var(8))
	require.ErrorIs(t, w.Err(), os.ErrClosed)
}
