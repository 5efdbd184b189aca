package svd_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/svd"
	"github.com/irqcheck/irqcheck/internal/testenv"
	"github.com/irqcheck/irqcheck/target"
)

func read(t *testing.T, text string) (*target.Part, error) {
	testenv.InDirectory(t, map[string]string{"part.svd": text})
	return svd.Read("part.svd")
}

func example(t *testing.T) string {
	text, err := os.ReadFile("../platform/testdata/chips/part.svd")
	require.NoError(t, err)
	return string(text)
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	text := example(t)
	clean, err := read(t, text)
	require.NoError(t, err)
	assert.Equal(t, target.PeripheralRegister{Name: "MODE", Address: 0x40003020, Size: 4,
		Fields: []target.Field{{Name: "RUN", Mask: 1}, {Name: "WRAP", Mask: 2, Enables: true}}}, clean.Raisers[5][0].Registers[2])
	for _, saved := range []string{
		"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "the counter", "the counter \xb5s"),
		strings.ReplaceAll(text, "0x4000", "\n 0X4000"),
	} {
		part, err := read(t, saved)
		require.NoError(t, err)
		assert.Equal(t, clean, part)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	text := example(t)
	for broken, want := range map[string]string{
		"":           "part.svd:1: not an SVD file",
		"<project/>": "part.svd:1: not an SVD file",
		text[:200]:   "part.svd:9: not XML",
		strings.Replace(text, "0x40002000", "0x4G", 1):                       `part.svd:8: "0x4G" is not a number`,
		strings.Replace(text, `derivedFrom="PWM0"`, `derivedFrom="PWM7"`, 1): "part.svd:29: PWM1 is derived from PWM7",
		strings.Replace(text, `derivedFrom="PWM0"`, `derivedFrom="PWM1"`, 1): "part.svd:29: PWM1 is derived from PWM1",
	} {
		_, err := read(t, broken)
		assert.ErrorContains(t, err, want)
	}
}
