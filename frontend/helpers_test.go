package frontend_test

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
	"github.com/irqcheck/irqcheck/witness"
)

// programFiles makes the units a.c, b.c and so on.
func programFiles(texts ...string) []source.File {
	files := make([]source.File, len(texts))
	for i, text := range texts {
		files[i] = source.File{Path: fmt.Sprintf("%c.c", 'a'+i), Text: []byte(text)}
	}
	return files
}

func link(t testing.TB, targetName string, files []source.File) (*frontend.Linked, error) {
	t.Helper()
	machine, err := target.Lookup(targetName, "")
	require.NoError(t, err)
	units, err := source.Parse(t.Context(), source.Options{Target: machine, Headers: []fs.FS{target.Headers}}, files)
	if err != nil {
		return nil, err
	}
	return frontend.Link(machine, units, frontend.Options{Kernel: func(name string) bool { return name == "kernel_call" }})
}

// tryLower lowers all that main reaches. What it returns without an error is valid.
func tryLower(t testing.TB, targetName string, files []source.File) (*ir.Program, error) {
	t.Helper()
	linked, err := link(t, targetName, files)
	if err != nil {
		return nil, err
	}
	roots := linked.Lookup("main")
	program, err := linked.Lower(roots...)
	if err != nil || len(roots) == 0 || roots[0].Func == nil {
		return nil, err
	}
	program.Entry = roots[0].Func
	require.NoError(t, program.Validate())
	return program, nil
}

func lower(t testing.TB, targetName string, files []source.File) *ir.Program {
	t.Helper()
	program, err := tryLower(t, targetName, files)
	require.NoError(t, err)
	require.NotNil(t, program)
	return program
}

func replay(t testing.TB, program *ir.Program, options interp.Options) (*interp.Run, error) {
	return interp.Replay(t.Context(), program, &witness.Execution{Turns: []witness.Turn{{}}}, options)
}

// requireClean runs main, which must end with no failed assertion and no invalid access.
func requireClean(t testing.TB, program *ir.Program) {
	t.Helper()
	run, err := replay(t, program, interp.Options{})
	require.NoError(t, err)
	var faults []string
	for _, o := range run.Observations {
		site := program.Sites[o.Key.Sites[0]]
		faults = append(faults, fmt.Sprintf("%s: %s: %s", site.Pos, o.Key.Kind, site.Text))
	}
	require.Empty(t, faults)
	asserts := 0
	for _, e := range run.Events {
		if e.Instr != nil && e.Instr.Op == ir.Assert {
			asserts++
		}
	}
	require.Positive(t, asserts, "no assertion ran")
}

func objectNamed(t testing.TB, program *ir.Program, name string) *ir.Object {
	t.Helper()
	for _, o := range program.Objects[1:] {
		if o.Name == name {
			return o
		}
	}
	require.Fail(t, "no object "+name)
	return nil
}
