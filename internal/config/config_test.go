package config

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func load(t *testing.T, text string) (Settings, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("fw", 0o700))
	for name, content := range map[string]string{FileName: text, "a.c": "", "b.c": ""} {
		require.NoError(t, os.WriteFile(filepath.Join("fw", name), []byte(content), 0o600))
	}
	return Load("fw/" + FileName)
}

func TestLoad(t *testing.T) {
	s, err := load(t, "\ufeff"+`files = ["*.c"]
include = ['inc\hal', "../common"]
timeout = "2m"
fail-on = "error"
baseline = "known.json"
related = [["lo", "hi"]]
[[register]]
address = 0x4000_0000
driven = 0x80
`)
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join("fw", "a.c"), filepath.Join("fw", "b.c")}, s.Files)
	assert.Equal(t, []string{filepath.Join("fw", "inc", "hal"), "common"}, s.Include)
	assert.Equal(t, 2*time.Minute, s.Timeout)
	assert.Equal(t, Output{FailOn: "error", Baseline: filepath.Join("fw", "known.json")}, s.Output)
	assert.Equal(t, [][]string{{"lo", "hi"}}, s.Related)
	assert.Equal(t, []Register{{Address: 0x40000000, Driven: 0x80}}, s.Registers)

	s, err = load(t, "timeout = 30")
	require.NoError(t, err)
	assert.Equal(t, 30*time.Second, s.Timeout)
}

func TestLoadNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"\narivals = 2":                `:2: unknown key "arivals"; did you mean arrivals?`,
		"mask_fn = []":                 `:1: unknown key "mask_fn"; did you mean mask-fn?`,
		"[[register]]\nadress = 1":     `:2: unknown key "adress"; did you mean address?`,
		"[[register]]\nunwind = 1":     `:2: unwind must stand above the first [[register]]`,
		`isr = "tick"`:                 `:1: isr must be a list of strings, such as ["a", "b"]`,
		`unwind = "3"`:                 `:1: unwind must be a whole number`,
		"entry = 'a'\ntarget = avr":    `:2: `,
		"arrivals = 0":                 `: arrivals is 0, but must be from 1 to 64`,
		`timeout = "soon"`:             `: timeout: "soon" is not a time such as 90s or 2m`,
		`format = "xml"`:               `: format is "xml", but must be one of text, json, sarif, html`,
		`files = ["*.cpp"]`:            `: no file matches `,
		"entry = 'a'\n\nentry = 'b'\n": `:3: `,
	} {
		_, err := load(t, text)
		assert.ErrorContains(t, err, FileName+want)
	}
}

func TestLoadNeedsNoFileUnlessOneIsNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	s, err := Load("")
	require.NoError(t, err)
	assert.Zero(t, s)
	_, err = Load("other.toml")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestFlagsWin(t *testing.T) {
	file := Settings{Output: Output{All: true, Format: "json"}, Config: Config{
		Files: []string{"a.c"}, Include: []string{"inc"}, Define: []string{"A=1", "B", "C"}, Undefine: []string{"D"},
		ISR: []string{"tick:1", "uart:2"}, Unwind: 9, Nesting: 2, Timeout: time.Minute,
	}}
	flags := Settings{Config: Config{
		Files: []string{"b.c"}, Include: []string{"first"}, Define: []string{"A=2", "D"}, Undefine: []string{"B"},
		ISR: []string{"tick:3"}, Unwind: 5,
	}}
	names := []string{"files", "include", "define", "undefine", "isr", "unwind", "all"}
	given := func(name string) bool { return slices.Contains(names, name) }
	got, err := file.Override(flags, given)
	require.NoError(t, err)
	assert.Equal(t, Settings{Output: Output{Format: "json"}, Config: Config{
		Files: []string{"b.c"}, Include: []string{"first", "inc"}, Define: []string{"C", "A=2", "D"}, Undefine: []string{"B"},
		ISR: []string{"uart:2", "tick:3"}, Unwind: 5, Nesting: 2, Timeout: time.Minute,
	}}, got)

	names = append(names, "nesting")
	_, err = file.Override(flags, given)
	assert.EqualError(t, err, "nesting is 0, but must be from 1 to 16")
}

func TestDefaultsAreValidAndKeepWhatIsSet(t *testing.T) {
	c := Config{Unwind: 7}.WithDefaults()
	require.NoError(t, c.Validate())
	assert.Equal(t, []int{4, 3, 7, 3}, []int{c.Arrivals, c.Nesting, c.Unwind, c.Switches})
	assert.Equal(t, 50*time.Second, c.Timeout)
}

func TestValidate(t *testing.T) {
	for _, c := range []Config{
		{Arrivals: -1}, {Nesting: 17}, {AtomicBytes: 3}, {IRQsAtStart: "yes"}, {Timeout: -1},
		{Shard: "0/2"}, {Shard: "3/2"}, {Shard: "2"},
	} {
		assert.ErrorContains(t, c.Validate(), "but must be")
	}
}
