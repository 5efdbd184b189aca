package frontend_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var mutants = flag.Int("mutants", 100, "how many damaged copies of each test program to lower")

// TestDamagedProgramsGiveValidIROrAPlacedError swaps words and operators in programs that use
// most of C. Such changes tend to pass the parser, and so reach the type rules.
func TestDamagedProgramsGiveValidIROrAPlacedError(t *testing.T) {
	token := regexp.MustCompile(`(?s)#[^\n]*\n|\w+|[-+*/%&|^<>=!~.]+|.`)
	class := func(word string) bool { return strings.ContainsAny(word, "-+*/%&|^<>=!~.") }
	for _, path := range portablePrograms(t) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		words := token.FindAllString(string(text), -1)
		var movable []int
		for i, word := range words {
			if !strings.ContainsAny(word, " \n(){}[],;:?\"'\\") {
				movable = append(movable, i)
			}
		}
		for seed := range uint64(*mutants) {
			random, damaged := rand.New(rand.NewPCG(seed, 2)), slices.Clone(words)
			for changed := false; !changed; {
				to, from := movable[random.IntN(len(movable))], movable[random.IntN(len(movable))]
				if changed = class(words[to]) == class(words[from]); changed {
					damaged[to] = words[from]
				}
			}
			target := []string{"generic", "avr"}[seed%2]
			if _, err := tryLower(t, target, programFiles(strings.Join(damaged, ""))); err != nil {
				require.Regexp(t, `^\S+:\d+:\d+: `, err.Error(), "%s, seed %d", path, seed)
			}
		}
	}
}
