package term_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/term/termtest"
	"github.com/irqcheck/irqcheck/ir"
)

// checkPool compares each term, and all that the builder says of it, with its expected values.
func checkPool(t *testing.T, p *termtest.Pool, name any) {
	t.Helper()
	b := p.Builder
	cases := make([][]uint64, len(p.Samples))
	for i, s := range p.Samples {
		cases[i], _ = b.Cases(s.Term, 1000)
	}
	for row := range p.Rows {
		evaluator := p.Evaluator(row)
		for i, s := range p.Samples {
			want, got := s.Values[row], evaluator.Eval(s.Term)
			lo, hi := b.Range(s.Term)
			zeros, ones := b.Known(s.Term)
			if got != want || b.Width(s.Term) != s.Width || want < lo || want > hi || want&zeros != 0 || want&ones != ones ||
				cases[i] != nil && !slices.Contains(cases[i], want) {
				t.Fatalf("%v: sample %d is %+v, and under assignment %d gives %#x, not %#x; range %#x to %#x, zeros %#x, ones %#x, cases %x",
					name, i, b.Node(s.Term), row, got, want, lo, hi, zeros, ones, cases[i])
			}
		}
	}
	for user := range term.Term(b.Len()) {
		if operands := b.Operands(user); user > 0 && slices.Max(operands[:]) >= user {
			t.Fatalf("%v: term %d has operands %v", name, user, operands)
		}
	}
}

func TestEveryPairOfOperationsAtSmallWidths(t *testing.T) {
	for width := 1; width <= 3; width++ {
		for _, inner := range termtest.Integers(width) {
			for k := range uint64(1) << width {
				p := termtest.New(0, width, width)
				x, y, constant := p.Samples[0], p.Samples[1], p.Const(width, k)
				operands := []termtest.Sample{inner.On(p, x, constant), inner.On(p, constant, x), inner.On(p, x, y)}
				for _, outer := range termtest.Integers(inner.To) {
					for _, operand := range operands {
						outer.On(p, operand, operands[0])
						for k := range uint64(1) << min(inner.To, 3) {
							constant := p.Const(inner.To, k)
							outer.On(p, operand, constant)
							outer.On(p, constant, operand)
						}
					}
				}
				checkPool(t, p, inner)
			}
		}
	}
}

func TestRandomTerms(t *testing.T) {
	shapes := [][]int{{1, 1, 2, 2}, {1, 3, 3}, {1, 1, 4}, {1, 1, 8, 8, 16, 32}, {1, 32, 32, 64, 64}}
	for seed := range termtest.Seeds(1500) {
		p := termtest.New(seed, shapes[seed%uint64(len(shapes))]...)
		p.Grow(150)
		checkPool(t, p, seed)
	}
}

func TestFloatsLiftOverConstants(t *testing.T) {
	for seed, o := range termtest.Floats() {
		p := termtest.New(uint64(seed), 1, 1)
		edge := func() termtest.Sample { return p.Const(o.From, termtest.Edge(p.Random, o.From)) }
		for range 20 {
			s := o.On(p, p.Ite(p.Samples[0], edge(), edge()), p.Ite(p.Samples[1], edge(), edge()))
			require.True(t, o.From == 1 || p.Builder.Node(s.Term).Op != o.Op)
		}
		checkPool(t, p, o)
	}
}

// growPaths adds what symbolic execution would: guards that branch and join, and stores under them.
func growPaths(p *termtest.Pool, steps int) (guards, cells []termtest.Sample) {
	conditions := slices.Clone(p.Samples[:len(p.Samples)-1])
	word := p.Samples[len(conditions)]
	for range 6 {
		op := [...]ir.Op{ir.Eq, ir.ULt, ir.SLt}[p.Random.IntN(3)]
		conditions = append(conditions, p.Apply(op, 1, word, p.Const(word.Width, p.Random.Uint64())))
	}
	pick := func(from []termtest.Sample) termtest.Sample {
		return from[len(from)-1-p.Random.IntN(1+p.Random.IntN(len(from)))]
	}
	guards, cells = []termtest.Sample{p.Const(1, 1)}, []termtest.Sample{word, p.Const(word.Width, 0)}
	keep := func(g termtest.Sample) {
		if g.Term != term.False {
			guards = append(guards, g)
		}
	}
	for range steps {
		switch g, c := pick(guards), pick(conditions); p.Random.IntN(8) {
		case 0, 1, 2:
			keep(p.Apply(ir.And, 1, g, c))
			keep(p.Apply(ir.And, 1, g, p.Not(c)))
		case 3, 4:
			keep(p.Apply(ir.Or, 1, g, pick(guards)))
		case 5:
			conditions = append(conditions, p.Apply(ir.Eq, 1, pick(cells), pick(cells[:2])), pick(guards))
		default:
			cells = append(cells, p.Ite(g, p.Const(word.Width, p.Random.Uint64()), pick(cells)))
		}
	}
	return append(guards, conditions...), cells
}

func TestGuardsImpliesAndUnder(t *testing.T) {
	for seed := range termtest.Seeds(200) {
		p := termtest.New(seed, 1, 1, 1, 1, 1, 3)
		guards, cells := growPaths(p, 120)
		checkPool(t, p, seed)
		evaluators := make([]*term.Evaluator, p.Rows)
		for row := range evaluators {
			evaluators[row] = p.Evaluator(row)
		}
		for range 1000 {
			g, c, cell := guards[p.Random.IntN(len(guards))], guards[p.Random.IntN(len(guards))], cells[p.Random.IntN(len(cells))]
			implies, refutes := p.Builder.Implies(g.Term, c.Term), p.Builder.Implies(g.Term, p.Builder.Not(c.Term))
			stripped := p.Builder.Under(g.Term, cell.Term)
			for row, holds := range g.Values {
				if holds == 1 && (implies && c.Values[row] == 0 || refutes && c.Values[row] == 1 || evaluators[row].Eval(stripped) != cell.Values[row]) {
					t.Fatalf("seed %d: wrong under guard %d, for condition %d or term %d", seed, g.Term, c.Term, cell.Term)
				}
			}
		}
	}
}

// TestLongPaths goes beyond the limits on how many conjuncts are looked into.
func TestLongPaths(t *testing.T) {
	for seed := range termtest.Seeds(60) {
		p := termtest.New(seed, 32, 32)
		guards := []termtest.Sample{p.Const(1, 1)}
		for range 300 {
			g, other := guards[len(guards)-1], guards[p.Random.IntN(len(guards))]
			mixed := p.Apply(ir.Mul, 32, p.Samples[0], p.Const(32, p.Random.Uint64N(200)*0x9e3779b1|1))
			likely := p.Apply(ir.ULt, 1, p.Apply(ir.Add, 32, mixed, p.Samples[1]), p.Const(32, 0xfc000000))
			switch p.Random.IntN(40) {
			case 0:
				g = p.Apply(ir.Or, 1, g, other)
			case 1:
				g = other
			case 2:
				g = p.Apply(ir.And, 1, g, other)
			}
			p.Apply(ir.And, 1, other, p.Not(g))
			p.Apply(ir.Or, 1, p.Apply(ir.And, 1, other, p.Not(likely)), g)
			guards = append(guards, p.Apply(ir.And, 1, g, likely))
		}
		checkPool(t, p, seed)
	}
}

func TestCopiesHaveTheSameValues(t *testing.T) {
	for seed := range termtest.Seeds(200) {
		p := termtest.New(seed, 1, 1, 8, 8, 32)
		p.Grow(100)
		row, size := p.Random.IntN(p.Rows), p.Builder.Len()
		to, values := term.New(), map[term.Term]uint64{}
		copier := term.NewCopier(p.Builder, to, func(v term.Term) term.Term {
			if p.Random.IntN(2) == 0 {
				return to.Const(p.Builder.Width(v), p.Variables[v][row])
			}
			fresh := to.Var(p.Builder.Width(v))
			values[fresh] = p.Variables[v][row]
			return fresh
		})
		for range 2 {
			evaluator := term.NewEvaluator(to, func(v term.Term) uint64 { return values[v] })
			for _, s := range slices.Backward(p.Samples) {
				require.Equal(t, s.Values[row], evaluator.Eval(copier.Copy(s.Term)), "seed %d", seed)
			}
			to = term.New()
			copier.Reset(to)
		}
		require.Equal(t, size, p.Builder.Len())
	}
}
