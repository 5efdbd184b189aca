package term_test

import (
	"testing"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

func BenchmarkNew(bench *testing.B) {
	for bench.Loop() {
		term.New()
	}
}

func BenchmarkConcreteSum(bench *testing.B) {
	b := term.New()
	x, one := b.Const(12, 0), b.Const(12, 1)
	for bench.Loop() {
		x = b.Apply(ir.Add, 12, x, one)
	}
}

// execute builds what 1,000 times "if (input < 100) x += y; else y = input;" gives, every tenth on a longer path.
func execute(b *term.Builder) term.Term {
	g, x, y := term.True, b.Var(32), b.Var(32)
	for i := range 1000 {
		input := b.Var(32)
		c := b.Apply(ir.SLt, 1, input, b.Const(32, 100))
		then, otherwise := b.And(g, c), b.And(g, b.Not(c))
		x = b.Ite(then, b.Apply(ir.Add, 32, b.Under(then, x), b.Under(then, y)), x)
		y = b.Ite(otherwise, input, y)
		if g = b.Or(then, otherwise); i%10 == 0 {
			g = b.And(g, b.Var(1))
		}
	}
	return b.And(g, b.Eq(x, y))
}

func BenchmarkThousandBranches(bench *testing.B) {
	bench.ReportAllocs()
	for bench.Loop() {
		execute(term.New())
	}
}

func BenchmarkCopyThousandBranches(bench *testing.B) {
	from := term.New()
	root := execute(from)
	bench.ReportAllocs()
	for bench.Loop() {
		to := term.New()
		term.NewCopier(from, to, func(v term.Term) term.Term { return to.Var(from.Width(v)) }).Copy(root)
	}
}
