package irqcheck_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
)

// Another module cannot import internal packages, so it can name their types only through aliases.
func TestEveryTypeOfTheAPIHasAName(t *testing.T) {
	aliases, err := os.ReadFile("types.go")
	require.NoError(t, err)
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		if strings.Contains(typ.PkgPath(), "/internal/") {
			assert.True(t, regexp.MustCompile(`= `+typ.String()+`\n`).Match(aliases), "types.go has no alias of %v", typ)
		} else if typ.PkgPath() != "" && typ.PkgPath() != module {
			return
		}
		for _, part := range partsOf(typ) {
			visit(part)
		}
	}
	for _, function := range []any{
		irqcheck.Check, irqcheck.Verify, irqcheck.Triage, irqcheck.ReadWarnings, irqcheck.Replay, irqcheck.SaveWitnesses, irqcheck.Sequentialize,
	} {
		visit(reflect.TypeOf(function))
	}
	assert.True(t, seen[reflect.TypeFor[irqcheck.Place]()])
}

// partsOf returns the types that a caller can reach from one in a single step.
func partsOf(typ reflect.Type) (parts []reflect.Type) {
	for method := range reflect.PointerTo(typ).Methods() {
		parts = append(parts, method.Type)
	}
	switch typ.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		parts = append(parts, typ.Elem())
	case reflect.Struct:
		for field := range typ.Fields() {
			if field.IsExported() {
				parts = append(parts, field.Type)
			}
		}
	case reflect.Func:
		for in := range typ.Ins() {
			parts = append(parts, in)
		}
		for out := range typ.Outs() {
			parts = append(parts, out)
		}
	}
	return parts
}
