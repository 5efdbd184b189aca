package textfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/testenv"
)

func TestPatchAppliesEachDiff(t *testing.T) {
	testenv.Need(t, "patch")
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 40 {
		const name = "my file.c"
		end, foreign := []string{"\n", "\r\n"}[round%2], []string{"", "", " \xd6\xd0"}[round%3]
		var before, after strings.Builder
		var edits []Edit
		for line, last := 1, 2+random.IntN(25); line <= last; line++ {
			text := fmt.Sprint("line ", line, foreign, end)
			if line == last && round%5 == 0 {
				text = "no end"
			}
			before.WriteString(text)
			if line == 1 || random.IntN(6) == 0 {
				e := Edit{File: name, Line: line, Lines: random.IntN(2), Text: strings.Repeat("new"+end, 1+random.IntN(2))}
				edits, text = append(edits, e), e.Text+strings.Repeat(text, 1-e.Lines)
			}
			after.WriteString(text)
		}
		require.NoError(t, os.WriteFile(name, []byte(before.String()), 0o600))
		diff, err := Differ{}.Diff(append(edits, edits[0]))
		require.NoError(t, err)
		patch := exec.CommandContext(t.Context(), "patch", "-p1", "--binary", "--fuzz=0")
		patch.Stdin = strings.NewReader(diff)
		out, err := patch.CombinedOutput()
		require.NoError(t, err, "%s%s", out, diff)
		assert.NotContains(t, string(out), "offset")
		patched, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.Equal(t, after.String(), string(patched), diff)
	}
}

func TestJSONErrorsSpeakOfJSON(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                      "the file is empty",
		"{\n\"a\": [":              "line 2: not JSON: the file is cut short",
		"[]":                       "line 1: the file has a list where an object belongs",
		`{"a": {}}`:                `line 1: "a" has an object where a list belongs`,
		"{\"a\":\n[{\"n\": 1.5}]}": `line 2: "a.n" has 1.5 where a whole number in range belongs`,
		`{"a": [{"n": "1"}]}`:      `line 1: "a.n" has a string where a number belongs`,
	} {
		var value struct {
			A []struct {
				N int `json:"n"`
			} `json:"a"`
		}
		assert.EqualError(t, DecodeJSON(text, &value), want)
	}
}
