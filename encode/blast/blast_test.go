package blast

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/term/termtest"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/solver"
)

func newBlaster(t testing.TB, b *term.Builder) (*Blaster, solver.Solver) {
	s, err := solver.New("")
	require.NoError(t, err)
	return New(b, s), s
}

// simulation holds the output of each gate under 64 assignments.
type simulation []uint64

func (s simulation) wire(w wire) uint64 { return s[w.gate()] ^ -uint64(w&1) }

func (s simulation) set(x word, row int, value uint64) {
	for i, w := range x {
		if w > high {
			s[w.gate()] |= value >> i & 1 << row
		}
	}
}

func (s simulation) get(x word, row int) (value uint64) {
	for i, w := range x {
		value |= s.wire(w) >> row & 1 << i
	}
	return value
}

func (s simulation) run(c *circuit) {
	for i, g := range c.gates {
		switch x, y, z := s.wire(g.in[0]), s.wire(g.in[1]), s.wire(g.in[2]); g.kind {
		case andGate:
			s[i] = x & y
		case xorGate:
			s[i] = x ^ y
		case muxGate:
			s[i] = x&y | ^x&z
		case majorityGate:
			s[i] = x&y | x&z | y&z
		}
	}
}

// checkCircuit simulates o, with the operand bits in free as inputs and the others as in fixed.
func checkCircuit(t *testing.T, o termtest.Operation, free, fixed [2]uint64, batches int, next func() [2]uint64) {
	c := newCircuit()
	var operands [2]word
	for i := range operands {
		operands[i] = constant(o.From, fixed[i])
		for bit := range operands[i] {
			if free[i]>>bit&1 != 0 {
				operands[i][bit] = c.input()
			}
		}
	}
	out := c.operation(o.Op, o.To, o.To, operands[0], operands[1])
	if out == nil {
		return
	}
	for range batches {
		s := make(simulation, len(c.gates))
		for row := range 64 {
			for i, value := range next() {
				s.set(operands[i], row, value)
			}
		}
		s.run(&c)
		for row := range 64 {
			x, y := s.get(operands[0], row), s.get(operands[1], row)
			if got, want := s.get(out, row), ir.Eval(o.Op, o.From, o.To, x, y); got != want {
				t.Fatalf("%+v on %#x and %#x gives %#x, not %#x", o, x, y, got, want)
			}
		}
	}
}

const all = ^uint64(0)

func TestIntegerCircuitsExhaustively(t *testing.T) {
	for width := 1; width <= 6; width++ {
		var n uint64
		count := func() [2]uint64 { n++; return [2]uint64{n, n >> width} }
		batches := max(1, 1<<(2*width)/64)
		for _, o := range termtest.Integers(width) {
			checkCircuit(t, o, [2]uint64{all, all}, [2]uint64{}, batches, count)
			for k := range uint64(1) << width {
				checkCircuit(t, o, [2]uint64{all, 0}, [2]uint64{0, k}, batches, count)
				checkCircuit(t, o, [2]uint64{0, all}, [2]uint64{k, 0}, batches, count)
			}
		}
	}
}

func TestCircuitsOnEdgeValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	operations := termtest.Floats()
	for _, width := range []int{8, 16, 24, 32, 64} {
		operations = append(operations, termtest.Integers(width)...)
	}
	for _, o := range operations {
		edges := func() [2]uint64 {
			x := termtest.Edge(r, o.From)
			if r.IntN(4) == 0 { // close in magnitude, so that bits cancel
				return [2]uint64{x, x ^ r.Uint64()>>r.IntN(64)>>(64-o.From) ^ r.Uint64N(2)<<(o.From-1)}
			}
			return [2]uint64{x, termtest.Edge(r, o.From)}
		}
		checkCircuit(t, o, [2]uint64{all, all}, [2]uint64{}, int(termtest.Seeds(200)), edges)
		for range termtest.Seeds(2) {
			checkCircuit(t, o, [2]uint64{all, 0}, edges(), 4, edges)
			checkCircuit(t, o, edges(), edges(), 4, edges)
		}
	}
}

// TestClausesDefineEachBit asks for bits in random order, and has the solver show that
// each can have its expected value and no other.
func TestClausesDefineEachBit(t *testing.T) {
	shapes := [][]int{{1, 1, 2, 2}, {1, 3, 4}, {1, 8, 8, 16}}
	for seed := range termtest.Seeds(240) {
		p := termtest.New(seed, shapes[seed%uint64(len(shapes))]...)
		variables := p.Samples
		p.Grow(80)
		blaster, s := newBlaster(t, p.Builder)
		bit := func(x termtest.Sample, i, row int) solver.Lit {
			return blaster.Literal(p.Builder.Eq(p.Builder.Extract(x.Term, i, 1), p.Builder.Const(1, x.Values[row]>>i)))
		}
		for range 4 {
			row := p.Random.IntN(p.Rows)
			var inputs []solver.Lit
			for _, v := range variables {
				inputs = append(inputs, blaster.Literal(p.Builder.Eq(v.Term, p.Builder.Const(v.Width, v.Values[row]))))
			}
			for range 100 {
				x := p.Samples[p.Random.IntN(len(p.Samples))]
				wrong := bit(x, p.Random.IntN(x.Width), row).Not()
				require.Equal(t, solver.Unsat, s.Solve(t.Context(), append(inputs, wrong)...), "seed %d", seed)
			}
			require.Equal(t, solver.Sat, s.Solve(t.Context(), inputs...), "seed %d", seed)
			for _, v := range variables {
				require.Equal(t, v.Values[row], blaster.Value(v.Term), "seed %d", seed)
			}
		}
	}
}

func TestModelsSatisfyTheirTerm(t *testing.T) {
	b := term.New()
	x, y, f, unused := b.Var(16), b.Var(16), b.Var(32), b.Var(8)
	goal := b.And(
		b.Eq(b.Apply(ir.Mul, 32, b.Resize(x, 32), b.Resize(y, 32)), b.Const(32, 251*241)),
		b.Eq(b.Apply(ir.FToS, 16, b.Apply(ir.FMul, 32, f, b.Const(32, ir.FloatBits(2.5, 32))), 0), x))
	blaster, s := newBlaster(t, b)
	require.Equal(t, solver.Sat, s.Solve(t.Context(), blaster.Literal(goal)))
	assert.EqualValues(t, 1, term.NewEvaluator(b, blaster.Value).Eval(goal))
	assert.Zero(t, blaster.Value(unused))
}

func TestOnlyTheConeIsEncoded(t *testing.T) {
	b := term.New()
	product := b.Apply(ir.Mul, 64, b.Var(64), b.Var(64))
	blaster, _ := newBlaster(t, b)
	first := blaster.Literal(b.Extract(product, 0, 1))
	assert.Equal(t, first, blaster.Literal(b.Extract(product, 0, 1)))
	assert.Equal(t, 3, blaster.Clauses())
	assert.Len(t, blaster.circuit.gates, 4)
}

// counter returns whether exactly half of some guarded increments happen.
func counter(b *term.Builder, width, steps int) term.Term {
	start := b.Var(width)
	x := start
	for range steps {
		x = b.Ite(b.Var(1), b.Apply(ir.Add, width, x, b.Const(width, 1)), x)
	}
	return b.Eq(x, b.Apply(ir.Add, width, start, b.Const(width, uint64(steps/2))))
}

func TestDeepChains(t *testing.T) {
	b := term.New()
	blaster, s := newBlaster(t, b)
	goal := counter(b, 2, 30_000)
	require.Equal(t, solver.Sat, s.Solve(t.Context(), blaster.Literal(goal)))
	assert.EqualValues(t, 1, term.NewEvaluator(b, blaster.Value).Eval(goal))
}

func BenchmarkGuardedIncrements(bench *testing.B) {
	b := term.New()
	goal := counter(b, 32, 100)
	bench.ReportAllocs()
	for bench.Loop() {
		blaster, _ := newBlaster(bench, b)
		blaster.Literal(goal)
		bench.ReportMetric(float64(blaster.Clauses()), "clauses")
	}
}
