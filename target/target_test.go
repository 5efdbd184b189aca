package target

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustLookup(t *testing.T, name string) *Target {
	found, err := Lookup(name, "")
	require.NoError(t, err)
	return found
}

func functions(m Model) []string {
	_, names := m.Excerpt(func(string) bool { return true })
	return names
}

func TestExcerpt(t *testing.T) {
	text, names := Model{File: "memory.c"}.Excerpt(func(name string) bool { return name == "bzero" })
	assert.Equal(t, []string{"bzero"}, names)
	assert.Contains(t, string(text), "void *memset(")
	assert.NotContains(t, string(text), "memcpy")
	assert.Equal(t, 2, strings.Count(string(text), "}"))
}

func TestLookupRefuses(t *testing.T) {
	_, err := Lookup("z80", "")
	assert.ErrorContains(t, err, `unknown target "z80": choose one of generic, avr`)
	_, err = Lookup("avr", "atxmega128a1")
	assert.ErrorContains(t, err, "not modelled")
	_, err = LookupKernel("vxworks")
	assert.ErrorContains(t, err, "choose one of none, freertos")
}

func TestTablesNameExactlyTheModels(t *testing.T) {
	models := Library()
	for _, name := range Names() {
		found := mustLookup(t, name)
		models = slices.Concat(models, found.Core, found.Models)
	}
	for _, k := range Kernels() {
		models = append(models, k.Models...)
	}
	for _, f := range Frameworks() {
		models = append(models, f.Models...)
	}
	var named []string
	for _, m := range models {
		assert.NotEmpty(t, functions(m), m.File)
		named = append(named, path.Join("models", m.File))
	}
	slices.Sort(named)
	present, err := fs.Glob(files, "models/*")
	require.NoError(t, err)
	assert.Equal(t, present, slices.Compact(named))
}

func TestIdiomsCallCoreModels(t *testing.T) {
	for _, name := range Names() {
		found := mustLookup(t, name)
		defined := []string{""}
		for _, m := range found.Core {
			defined = append(defined, functions(m)...)
		}
		for _, idiom := range found.Idioms {
			assert.Contains(t, defined, idiom.Call, name)
		}
	}
}

func TestSpelling(t *testing.T) {
	assert.Equal(t, "cpsid i", mustLookup(t, "cortex-m0").Spelling(closeFlag))
	assert.Equal(t, "ATOMIC_BLOCK", mustLookup(t, "avr").Spelling("__iCliRetVal"))
	assert.Equal(t, "memcpy", mustLookup(t, "avr").Spelling("memcpy"))
}

func TestAssembly(t *testing.T) {
	for _, c := range []struct {
		target, template string
		want             []Step
	}{
		{"generic", " \n\t", nil},
		{"cortex-m3", "MRS %0, primask\n\tcpsid i", []Step{{Call: "__get_PRIMASK", Result: "0"}, {Call: closeFlag}}},
		{"cortex-m3", "strex %[ok], %2, [%1]; dmb", []Step{{"__STREXW", "ok", []Argument{{Operand: "2"}, {Operand: "1"}}}}},
		{"cortex-m3", "mov r0, #0x50\n msr basepri, r0", []Step{{Call: "__set_BASEPRI", Args: []Argument{{Value: 0x50}}}}},
		{"avr", "lpm %0, Z\n\t", []Step{{"__model_flash8", "0", []Argument{{Operand: "1"}}}}},
		{"msp430", "nop { eint { nop", []Step{{Call: openFlag}}},
	} {
		got, ok := mustLookup(t, c.target).Assembly(c.template)
		assert.True(t, ok, c.template)
		assert.Equal(t, c.want, got, c.template)
	}
	for _, template := range []string{"cpsid", "cpsid i; svc 0", "msr primask, r0", "mrs r0, primask", "mov r0, #1; msr basepri, r1"} {
		_, ok := mustLookup(t, "cortex-m3").Assembly(template)
		assert.False(t, ok, template)
	}
}
