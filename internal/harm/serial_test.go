package harm_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck"
	"github.com/irqcheck/irqcheck/internal/testenv"
)

var seeds = flag.Uint64("seeds", 200, "how many random races to judge")

// state is all that a run leaves: the shared byte, and what each context has read and handed out.
type state struct{ x, a, fromMain, fromHandler uint8 }

// step is a statement in C, and its meaning.
type step struct {
	text string
	do   func(*state)
}

// randomFunction returns one of a byte, as a format for its argument.
func randomFunction(r *rand.Rand) (string, func(uint8) uint8) {
	k := uint8(1 + r.IntN(3))
	switch r.IntN(5) {
	case 0:
		return fmt.Sprintf("(%%s + %d)", k), func(v uint8) uint8 { return v + k }
	case 1:
		return fmt.Sprintf("(%%s | %d)", k), func(v uint8) uint8 { return v | k }
	case 2:
		return fmt.Sprintf("(%%s & %d)", k), func(v uint8) uint8 { return v & k }
	case 3:
		return fmt.Sprintf("(%%s == %d)", 50*k), func(v uint8) uint8 { return map[bool]uint8{true: 1}[v == 50*k] }
	default:
		return "(%s >> 4)", func(v uint8) uint8 { return v >> 4 }
	}
}

func randomRace(r *rand.Rand) (first, between, last step) {
	fText, f := randomFunction(r)
	gText, g := randomFunction(r)
	hText, h := randomFunction(r)
	first = step{"a = x;", func(s *state) { s.a = s.x }}
	last = []step{
		{"x = " + fmt.Sprintf(fText, "a") + ";", func(s *state) { s.x = f(s.a) }},
		{"out(" + fmt.Sprintf(fText, "a") + " + " + fmt.Sprintf(gText, "x") + ");", func(s *state) { s.fromMain = f(s.a) + g(s.x) }},
	}[r.IntN(2)]
	between = step{"x = " + fmt.Sprintf(hText, "x") + ";", func(s *state) { s.x = h(s.x) }}
	if r.IntN(4) == 0 {
		first = step{"x = " + fmt.Sprintf(gText, "a") + ";", func(s *state) { s.x = g(s.a) }}
		last = step{"x = " + fmt.Sprintf(fText, "a") + ";", func(s *state) { s.x = f(s.a) }}
		between = step{"out(" + fmt.Sprintf(hText, "x") + ");", func(s *state) { s.fromHandler = h(s.x) }}
	}
	return first, between, last
}

// differs reports whether the interleaving ends like neither serial order, for some value of x.
func differs(first, between, last step) bool {
	for x := range 256 {
		run := func(steps ...step) state {
			s := state{x: uint8(x)}
			for _, next := range steps {
				next.do(&s)
			}
			s.a = 0
			return s
		}
		if got := run(first, between, last); got != run(between, first, last) && got != run(first, last, between) {
			return true
		}
	}
	return false
}

func TestProofsOfHarmlessnessHoldForEveryValue(t *testing.T) {
	proofs, harms := 0, 0
	for seed := range *seeds {
		first, between, last := randomRace(rand.New(rand.NewPCG(seed, 15)))
		text := fmt.Sprintf("volatile unsigned char x;\nvoid out(unsigned char);\nvoid isr(void) { %s }\nvoid main(void) { unsigned char a = 0;\n%s\n%s\n}\n",
			between.text, first.text, last.text)
		testenv.InDirectory(t, map[string]string{"race.c": text})
		report, err := irqcheck.Check(t.Context(), irqcheck.Config{Files: []string{"race.c"}, ISR: []string{"isr"}, Input: []string{"x"}, Arrivals: 1})
		require.NoError(t, err, text)
		i := slices.IndexFunc(report.Findings, func(f irqcheck.Finding) bool { return f.Verdict.Happens() })
		require.GreaterOrEqual(t, i, 0, text)
		switch f := report.Findings[i]; {
		case strings.HasPrefix(f.Rule, "serialisable"):
			proofs++
			require.False(t, differs(first, between, last), "seed %d: %s\n%s", seed, f.Rule, text)
		case f.Severity == irqcheck.Error:
			harms++
			require.True(t, differs(first, between, last), "seed %d: %s\n%s", seed, f.Harm, text)
		case strings.HasPrefix(f.Rule, "no difference"):
			require.False(t, differs(first, between, last), "seed %d: %s\n%s", seed, f.Rule, text)
		}
	}
	t.Log(proofs, "proofs,", harms, "errors")
	require.Positive(t, proofs)
	require.Positive(t, harms)
}
