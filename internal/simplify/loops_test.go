package simplify_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/simplify"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

var rounds = flag.Int("rounds", 300, "random programs to compare")

// loopWriter writes loops over the counters i and j, with a sum s, a follower f and a bound n.
type loopWriter struct{ *rand.Rand }

func (w loopWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w loopWriter) kind() string {
	return w.pick("", "", "", "volatile ") + w.pick("uint8_t", "int8_t", "uint8_t", "int16_t", "uint16_t", "int", "unsigned", "int64_t")
}

func (w loopWriter) bound() string {
	return w.pick("n", "0", "127", "255", "-128", "300", fmt.Sprint(w.IntN(40)), fmt.Sprint(w.IntN(600)-200))
}

func (w loopWriter) test(counter string) string {
	left := w.pick(counter, counter, counter, counter, counter+" + 3", "2 * "+counter, "(uint8_t)"+counter, "n - "+counter, "s", "f")
	right := w.pick(w.bound(), w.bound(), w.bound(), "i", "j")
	if w.IntN(4) == 0 {
		left, right = right, left
	}
	return left + w.pick(" == ", " == ", " != ", " < ", " <= ", " > ", " >= ") + right
}

func (w loopWriter) statement(counter string) string {
	switch w.IntN(9) {
	case 0, 1:
		return fmt.Sprintf("if (%s == %s) x = %s;", counter, w.bound(), w.pick("i", "j", "s", "f"))
	case 2:
		return fmt.Sprintf("if (%s && %s) y = %s;", w.test(counter), w.test("i"), counter)
	case 3, 4:
		return fmt.Sprintf("if (%s) %s;", w.test(counter), w.pick("s++", "f = 1", "f = !f", "break", "continue", counter+"++", "s -= n"))
	case 5:
		return w.pick("s += 2;", "s += n;", "s--;", "f = "+counter+";", "s += f;", "s += "+counter+";", "j--;")
	default:
		if counter == "i" {
			return w.loop("j")
		}
		return ""
	}
}

func (w loopWriter) loop(counter string) string {
	var body strings.Builder
	for range w.IntN(3) {
		body.WriteString(w.statement(counter) + "\n")
	}
	step := w.pick("1", "1", "1", "2", "3", "6", "7", "128")
	head := w.pick("%[1]s < %[2]s; %[1]s += %[3]s", "%[1]s <= %[2]s; %[1]s += %[3]s", "%[1]s != %[2]s; %[1]s += %[3]s",
		"%[1]s > %[2]s; %[1]s -= %[3]s", "%[1]s >= %[2]s; %[1]s -= %[3]s", "!(%[1]s == %[2]s); %[1]s -= %[3]s")
	return fmt.Sprintf("for (%s = %s; %s) {\n%s}", counter, w.bound(), fmt.Sprintf(head, counter, w.bound(), step), &body)
}

func (w loopWriter) program() string {
	return fmt.Sprintf("%svoid main(void) {\nz = %d; %s i = 0; %s j = 9; %s s = 1; %s f = 0; %s n = %s;\n%s\nx = i; x = j; x = s; x = f;\n}",
		prelude, w.IntN(400)-100, w.kind(), w.kind(), w.kind(), w.kind(), w.kind(), w.pick("z", "z", "77"), w.loop("i"))
}

// behaviour runs the entry function for a while, and lists what it does to the program's variables.
func behaviour(t *testing.T, p *ir.Program, limit int64) (accesses []string, instructions int64, ended bool) {
	run, err := interp.Replay(t.Context(), p, &witness.Execution{Turns: []witness.Turn{{}}}, interp.Options{Lenient: true, TurnLimit: limit})
	require.NoError(t, err)
	for _, e := range run.Events {
		if o := p.Objects[e.Instance.Object]; o != nil && o.Storage == ir.Static {
			accesses = append(accesses, fmt.Sprint(e.Instr.Op, " ", o.Name, e.Offset, " ", e.After.Bits))
		}
	}
	return accesses, run.Instructions, len(run.Illegal) == 0
}

func TestRandomLoopsKeepTheirBehaviour(t *testing.T) {
	const limit = 20_000
	shortened := 0
	for seed := range uint64(*rounds) {
		text, c := loopWriter{rand.New(rand.NewPCG(seed, 0))}.program(), generic
		if seed%4 == 0 {
			c = bytewise
		}
		want, slow, ends := behaviour(t, load(t, c, text, plain), limit)
		options := simplify.Options{NoFolding: seed%7 == 0}
		got, fast, ended := behaviour(t, load(t, c, text, options), limit)
		if ends && !ended {
			got, fast, _ = behaviour(t, load(t, c, text, options), 50*limit)
		}
		if !ends {
			common := min(len(want), len(got))
			require.False(t, ended && common < len(want), "seed %d ends early\n%s", seed, text)
			want, got = want[:common:common], got[:common:common]
		}
		require.Equal(t, strings.Join(want, "\n"), strings.Join(got, "\n"), "seed %d\n%s", seed, text)
		if fast*10 < slow {
			shortened++
		}
	}
	assert.Greater(t, shortened, *rounds/8)
}
