package term_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// The property tests show that rewrites are right. These show that they happen.

func path(b *term.Builder, length int) (guard term.Term, conditions []term.Term) {
	guard = term.True
	for range length {
		conditions = append(conditions, b.Var(1))
		guard = b.And(guard, conditions[len(conditions)-1])
	}
	return guard, conditions
}

// branch returns the guards at the leaves of a random tree of branches under g.
func branch(b *term.Builder, r *rand.Rand, g term.Term, leaves int) []term.Term {
	if leaves == 1 {
		return []term.Term{g}
	}
	c, left := b.Var(1), 1+r.IntN(leaves-1)
	return append(branch(b, r, b.And(g, c), left), branch(b, r, b.And(g, b.Not(c)), leaves-left)...)
}

func TestBranchesJoinToTheirGuard(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, length := range []int{0, 1, 2, 5, 1000} {
		b := term.New()
		g, _ := path(b, length)
		for leaves := 2; leaves < 12; leaves++ {
			for range 30 {
				joined := term.False
				for _, leaf := range branch(b, r, g, leaves) {
					joined = b.Or(joined, leaf)
				}
				require.Equal(t, g, joined, "%d leaves after %d branches", leaves, length)
			}
		}
	}
}

func TestSwitchesJoinToTheirGuard(t *testing.T) {
	for _, length := range []int{0, 1, 5} {
		for _, cases := range []int{2, 3, 10, 20, 200} {
			b := term.New()
			g, _ := path(b, length)
			x, rest, forward := b.Var(16), g, term.False
			var arms []term.Term
			for k := range cases {
				c := b.Eq(x, b.Const(16, uint64(k)))
				arms, rest = append(arms, b.And(rest, c)), b.And(rest, b.Not(c))
			}
			backward := rest
			for i := range arms {
				forward, backward = b.Or(forward, arms[i]), b.Or(backward, arms[cases-1-i])
			}
			assert.Equal(t, g, b.Or(forward, rest), "%d cases in order after %d branches", cases, length)
			assert.Equal(t, g, backward, "%d cases in reverse after %d branches", cases, length)
		}
	}
}

func TestShortCircuitsJoinToTheirGuard(t *testing.T) {
	for _, length := range []int{0, 1, 5} {
		b := term.New()
		g, _ := path(b, length)
		p, q, r := b.Var(1), b.Var(1), b.Var(1)
		// if ((p || q) && r)
		either := b.Or(b.And(g, p), b.And(b.And(g, b.Not(p)), q))
		otherwise := b.Or(b.And(b.And(g, b.Not(p)), b.Not(q)), b.And(either, b.Not(r)))
		assert.Equal(t, g, b.Or(b.And(either, r), otherwise))
		assert.Equal(t, g, b.Or(otherwise, b.And(either, r)))
	}
}

func TestLongGuardsDecideEachOfTheirConditions(t *testing.T) {
	b := term.New()
	g, conditions := path(b, 5000)
	for _, c := range conditions {
		require.Equal(t, g, b.And(g, c))
		require.Equal(t, term.False, b.And(g, b.Not(c)))
	}
	c, old, stored := b.Var(1), b.Var(8), b.Var(8)
	then, otherwise := b.And(g, c), b.And(g, b.Not(c))
	for range 100 {
		then, otherwise = b.And(then, b.Var(1)), b.And(otherwise, b.Var(1))
	}
	assert.True(t, b.Implies(then, g))
	assert.False(t, b.Implies(g, then))
	assert.Equal(t, stored, b.Under(b.And(then, b.Var(1)), b.Ite(then, stored, old)))
	assert.Equal(t, old, b.Under(otherwise, b.Ite(then, stored, old)))
}

func TestRewrites(t *testing.T) {
	b := term.New()
	c, d, g := b.Var(1), b.Var(1), b.And(b.Var(1), b.Var(1))
	x, y, z, small := b.Var(32), b.Var(32), b.Var(32), b.Var(8)
	k := func(bits uint64) term.Term { return b.Const(32, bits) }
	word := func(op ir.Op, x, y term.Term) term.Term { return b.Apply(op, b.Width(x), x, y) }
	test := func(op ir.Op, x, y term.Term) term.Term { return b.Apply(op, 1, x, y) }
	rejoin := func(x term.Term) term.Term {
		return b.Concat(b.Concat(b.Extract(x, 24, 8), b.Extract(x, 16, 8)), b.Concat(b.Extract(x, 8, 8), b.Extract(x, 0, 8)))
	}
	promoted, choice := b.Resize(small, 32), b.Ite(c, k(1), k(2))
	signedSum := word(ir.Add, b.Apply(ir.SExt, 32, small, 0), k(1))
	for name, pair := range map[string][2]term.Term{
		"lifted sum":          {word(ir.Add, choice, k(5)), b.Ite(c, k(6), k(7))},
		"lifted test":         {b.Eq(choice, k(2)), b.Not(c)},
		"truth value":         {test(ir.Ne, b.Resize(c, 32), k(0)), c},
		"overwritten":         {b.Ite(g, x, b.Ite(b.And(g, c), y, z)), b.Ite(g, x, z)},
		"same arm":            {b.Ite(c, x, b.Ite(d, x, y)), b.Ite(b.Or(d, c), x, y)},
		"both sides store":    {b.Under(g, b.Ite(b.And(g, b.Not(c)), y, b.Ite(b.And(g, c), x, z))), b.Ite(c, x, y)},
		"constants meet":      {word(ir.Sub, word(ir.Add, x, k(7)), k(7)), x},
		"base cancels":        {word(ir.Sub, word(ir.Add, word(ir.Add, x, k(4)), y), x), word(ir.Add, y, k(4))},
		"solved equation":     {b.Eq(word(ir.Add, x, k(3)), k(5)), b.Eq(x, k(2))},
		"by range":            {test(ir.SLt, promoted, k(256)), term.True},
		"by known bits":       {b.Eq(word(ir.Mul, x, k(12)), k(6)), term.False},
		"opposite tests":      {test(ir.SLt, k(4), x), b.Not(test(ir.SLt, x, k(5)))},
		"one value":           {b.And(b.And(g, b.Eq(x, k(1))), b.Eq(x, k(2))), term.False},
		"nested intervals":    {b.And(test(ir.SLt, x, k(3)), test(ir.SLt, x, k(9))), test(ir.SLt, x, k(3))},
		"bytes":               {rejoin(x), x},
		"bytes of a choice":   {rejoin(b.Ite(c, x, k(0x01020304))), b.Ite(c, x, k(0x01020304))},
		"bytes of a sum":      {rejoin(signedSum), signedSum},
		"shifted halves":      {word(ir.Or, word(ir.Shl, word(ir.LShr, x, k(16)), k(16)), word(ir.And, x, k(0xffff))), x},
		"promotion undone":    {b.Resize(word(ir.Add, promoted, k(1)), 8), word(ir.Add, small, b.Const(8, 1))},
		"narrow division":     {word(ir.SDiv, promoted, k(10)), b.Resize(word(ir.UDiv, small, b.Const(8, 10)), 32)},
		"power of two factor": {word(ir.Mul, x, k(8)), word(ir.Shl, x, k(3))},
		"power of two rest":   {word(ir.URem, x, k(8)), word(ir.And, x, k(7))},
		"flag":                {b.Extract(b.Ite(c, word(ir.Or, x, k(4)), x), 2, 1), b.Or(c, b.Extract(x, 2, 1))},
	} {
		assert.Equal(t, pair[1], pair[0], name)
	}
}

func TestCases(t *testing.T) {
	b := term.New()
	choice, want := b.Const(16, 0), []uint64{0}
	for k := uint64(1); k < 300; k++ {
		choice, want = b.Ite(b.Var(1), b.Const(16, k), choice), append(want, k)
		values, ok := b.Cases(choice, len(want))
		require.True(t, ok)
		require.Equal(t, want, values)
		_, ok = b.Cases(choice, len(want)-1)
		require.False(t, ok)
	}
	_, ok := b.Cases(b.Ite(b.Var(1), b.Var(16), choice), 1000)
	assert.False(t, ok)
}

func TestDeepChains(t *testing.T) {
	const depth = 100_000
	b := term.New()
	x := b.Var(32)
	chain := x
	for range depth {
		chain = b.Ite(b.Var(1), b.Apply(ir.Add, 32, chain, b.Const(32, 1)), chain)
	}
	assert.EqualValues(t, 1+depth, term.NewEvaluator(b, func(term.Term) uint64 { return 1 }).Eval(chain))

	to := term.New()
	copied := term.NewCopier(b, to, func(v term.Term) term.Term { return to.Const(b.Width(v), 1) }).Copy(chain)
	assert.Equal(t, to.Const(32, 1+depth), copied)

	walker, variables := term.NewWalker(b), 0
	for _, root := range []term.Term{x, chain, chain} {
		walker.Visit(root, func(term.Term) { variables++ })
	}
	assert.Equal(t, 1+depth, variables)
}

func TestCallbacksMayCallBack(t *testing.T) {
	b := term.New()
	x, alias := b.Var(8), b.Var(8)
	meaning := b.Apply(ir.Mul, 8, x, x)
	var copier *term.Copier
	copier = term.NewCopier(b, b, func(v term.Term) term.Term {
		if v == alias {
			return copier.Copy(meaning)
		}
		return b.Const(8, 3)
	})
	assert.Equal(t, b.Const(8, 12), copier.Copy(b.Apply(ir.Add, 8, alias, x)))
}
