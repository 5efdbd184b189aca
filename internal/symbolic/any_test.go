package symbolic_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

func TestAnyOfTakesEveryWordOfASetAndNoOther(t *testing.T) {
	const width = 8
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		set := value.Between(width, random.Uint64N(256), random.Uint64N(256))
		op := []ir.Op{ir.Add, ir.Mul, ir.And, ir.Or, ir.Shl}[random.IntN(5)]
		if random.IntN(2) == 0 {
			set = value.Between(width, 0, random.Uint64N(40))
		}
		set = value.Compute(op, width, set, value.Exactly(width, random.Uint64N(7)))

		b := term.New()
		word := symbolic.AnyOf(b, &ir.Program{PointerBits: 16}, width, value.Of(set), b.Var).Bits
		var taken, want [256]bool
		for choice := range uint64(256) {
			taken[term.NewEvaluator(b, func(v term.Term) uint64 { return choice & ir.Mask(b.Width(v)) }).Eval(word)] = true
			want[choice] = set.Has(choice)
		}
		require.Equal(t, want, taken, "%+v", set)
	}
}

func TestListedKeepsEveryOffsetThatItIsToldOf(t *testing.T) {
	b := term.New()
	offset := b.Var(16)
	listed := symbolic.Listed(b, offset, 2, ir.Span{Object: 2, From: 6, To: 6 + 9*50 + 2}, 50)
	cases, few := b.Cases(listed, 16)
	require.True(t, few)
	require.Len(t, cases, 10)
	for _, at := range cases {
		require.Equal(t, at, term.NewEvaluator(b, func(term.Term) uint64 { return at }).Eval(listed))
	}
}
