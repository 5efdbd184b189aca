package term_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term"
)

func TestBothAndEitherFollowTheirTruthTables(t *testing.T) {
	b := term.New()
	x, y := b.Var(1), b.Var(1)
	operands := []term.Term{term.False, term.True, x, b.Not(x), y, b.And(x, y), b.Or(x, y)}
	for bits := range uint64(4) {
		model := term.NewEvaluator(b, func(v term.Term) uint64 { return map[term.Term]uint64{x: bits & 1, y: bits >> 1}[v] })
		for _, p := range operands {
			for _, q := range operands {
				require.Equal(t, model.Eval(p)&model.Eval(q), model.Eval(b.Both(p, q)))
				require.Equal(t, model.Eval(p)|model.Eval(q), model.Eval(b.Either(p, q)))
			}
		}
	}
}
