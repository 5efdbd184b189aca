package witness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// sample is a program, a defect and an execution that use every field. Reversed, its
// functions and objects are numbered the other way round.
func sample(reversed bool) (*ir.Program, race.Key, *Execution) {
	x, y := ir.ObjectID(2), ir.ObjectID(3)
	if reversed {
		x, y = y, x
	}
	pos := func(line int) ir.Pos { return ir.Pos{File: "a.c", Line: line, Column: 1} }
	p := &ir.Program{Objects: make([]*ir.Object, 4), Sites: []ir.Site{{}, {Pos: pos(3)}, {Pos: pos(4)}}}
	p.Objects[ir.Device], p.Objects[x], p.Objects[y] = &ir.Object{ID: ir.Device}, &ir.Object{ID: x, Name: "x"}, &ir.Object{ID: y, Name: "y"}
	function := func(name string, instrs ...*ir.Instr) *ir.Function {
		f := &ir.Function{Name: name, Blocks: []*ir.Block{{Instrs: append(instrs, &ir.Instr{Op: ir.Return})}}}
		p.Functions = append(p.Functions, f)
		return f
	}
	second, store := &ir.Instr{Op: ir.Load, Site: 1}, &ir.Instr{Op: ir.Store, Site: 2}
	p.Entry = function("main", &ir.Instr{Op: ir.Load, Site: 1}, second)
	handler := &ir.Handler{Func: function("tick", store)}
	if p.Controller.Handlers = []*ir.Handler{handler}; reversed {
		slices.Reverse(p.Functions)
	}
	p.Finish()
	pointer := Value{Bits: 1<<64 - 1, Origin: Instance{y, 1, 2}}
	return p, race.Key{Kind: race.MultiVariable, Object: x, Other: y, Sites: [4]ir.SiteID{1, 2, 2, 1}}, &Execution{
		Start:  []Activation{{p.Entry, []Frame{{second.ID, map[ir.Reg]Value{1: pointer, 2: {Bits: 7}}}}, pointer}},
		Memory: []Cell{{Instance{Object: ir.Device}, 0x5f, 1, Value{Bits: 0x80}}, {Instance{Object: x}, 0, 4, pointer}},
		Inputs: []Input{{0, second.ID, 1, 9}},
		Turns:  []Turn{{Idle: true}, {1, handler, store.ID, 1, true, false}, {Activation: 1}, {Until: second.ID, Count: 1}},
	}
}

// save writes a.c and out/w.json in a new working directory.
func save(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.c", []byte("int x;"), 0o600))
	require.NoError(t, os.Mkdir("out", 0o700))
	p, key, e := sample(false)
	c := config.Config{Files: []string{"a.c"}, ISR: []string{"tick:2"}, Solver: "cadical", Jobs: 3, Registers: []config.Register{{Address: 5}}}
	r, err := NewRecorder(p, c, c.Files)
	require.NoError(t, err)
	require.NoError(t, r.File(key, e, []Step{{File: "a.c", Line: 3, Op: "read"}}).Save("out/w.json"))
}

func saved(t *testing.T) string {
	text, err := os.ReadFile("out/w.json")
	require.NoError(t, err)
	return string(text)
}

func TestSurvivesRenumbering(t *testing.T) {
	save(t)
	f, err := Load("out/w.json")
	require.NoError(t, err)
	assert.Equal(t, config.Config{Files: []string{"a.c"}, ISR: []string{"tick:2"}, Registers: []config.Register{{Address: 5}}}, f.Config)
	assert.Len(t, f.Steps, 1)
	for _, reversed := range []bool{false, true} {
		p, wantKey, want := sample(reversed)
		key, e, err := f.Bind(p)
		require.NoError(t, err)
		assert.Equal(t, wantKey, key)
		assert.Equal(t, want, e)
	}
}

func TestSameInputSameBytes(t *testing.T) {
	save(t)
	first := saved(t)
	save(t)
	assert.Equal(t, first, saved(t))
	assert.Contains(t, first, `"until": "load at a.c:3:1 in main #2"`)
}

func TestLoadsFromAnotherDirectory(t *testing.T) {
	save(t)
	t.Chdir("out")
	f, err := Load("w.json")
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join("..", "a.c")}, f.Config.Files)
}

func TestRefusesChangedSources(t *testing.T) {
	save(t)
	require.NoError(t, os.WriteFile("a.c", []byte("int y;"), 0o600))
	_, err := Load("out/w.json")
	require.ErrorContains(t, err, "a.c has changed")
	require.NoError(t, os.Remove("a.c"))
	_, err = Load("out/w.json")
	require.ErrorContains(t, err, "cannot read a source")
}

func TestRefusesWhatItCannotRead(t *testing.T) {
	save(t)
	good := saved(t)
	for text, want := range map[string]string{
		"":                                "not a witness",
		`{"version": 1, "findings": []}`:  "not a witness",
		`{"witness": 2, "execution": 17}`: "has version 2",
		`{"witness": 1, "execution": 17}`: "damaged",
		good[:len(good)/2]:                "not a witness",
		strings.Replace(good, `"isr"`, `"irs"`, 1): `unknown setting "irs"`,
	} {
		require.NoError(t, os.WriteFile("out/w.json", []byte(text), 0o600))
		_, err := Load("out/w.json")
		assert.ErrorContains(t, err, want)
	}
}

func TestLoadedWitnessNamesNoSolver(t *testing.T) {
	save(t)
	text := strings.Replace(saved(t), `"isr"`, `"solver": "minisat", "isr"`, 1)
	require.NoError(t, os.WriteFile("out/w.json", []byte(text), 0o600))
	f, err := Load("out/w.json")
	require.NoError(t, err)
	assert.Empty(t, f.Config.Solver)
}

func TestBindNamesWhatIsMissing(t *testing.T) {
	save(t)
	f, err := Load("out/w.json")
	require.NoError(t, err)
	p, _, _ := sample(false)
	p.Controller.Handlers = nil
	_, _, err = f.Bind(p)
	assert.ErrorContains(t, err, `has no "tick"`)
}
