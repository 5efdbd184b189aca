// Package termtest generates random terms together with their expected values, which
// it computes with ir.Eval and without looking at the terms. It is for tests only.
package termtest

import (
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Seeds returns how many seeds a test tries: usual, times $IRQCHECK_SWEEP if that is set.
func Seeds(usual int) uint64 {
	factor, _ := strconv.Atoi(os.Getenv("IRQCHECK_SWEEP"))
	return uint64(usual * max(factor, 1))
}

// Sample is a term and its value under each assignment of a Pool.
type Sample struct {
	Term   term.Term
	Width  int
	Values []uint64
}

// Pool is a growing set of samples, each made from earlier ones.
type Pool struct {
	Builder   *term.Builder
	Random    *rand.Rand
	Samples   []Sample
	Variables map[term.Term][]uint64 // the value of each under each assignment
	Rows      int                    // the number of assignments
	widths    []int
}

// New returns a pool over variables of the given widths. It has every assignment if
// they have at most 10 bits in all, and otherwise 64 made of edge and random values.
func New(seed uint64, widths ...int) *Pool {
	p := &Pool{
		Builder: term.New(), Random: rand.New(rand.NewPCG(seed, 0)),
		Variables: map[term.Term][]uint64{}, Rows: 64, widths: widths,
	}
	total := 0
	for _, width := range widths {
		total += width
	}
	exhaustive := total <= 10
	if exhaustive {
		p.Rows = 1 << total
	}
	for _, width := range widths {
		total -= width
		s := p.add(p.Builder.Var(width), width, func(row int) uint64 {
			if exhaustive {
				return uint64(row) >> total
			}
			return Edge(p.Random, width)
		})
		p.Variables[s.Term] = s.Values
	}
	return p
}

// Edge returns bits that are likely to be a corner case, as an integer or as a float.
func Edge(r *rand.Rand, width int) uint64 {
	nudge, bits := r.Uint64N(3)-1, r.Uint64()
	switch kind := r.IntN(8); {
	case kind == 0:
		bits = r.Uint64N(9) + nudge
	case kind == 1:
		bits = 1<<r.IntN(width) + nudge
	case kind == 2:
		bits = ^uint64(0) >> r.IntN(64) << r.IntN(width)
	case kind == 3:
		bits >>= r.IntN(64)
	case kind < 7 && (width == 32 || width == 64):
		bits = ir.FloatBits(edgeFloat(r), width)&^(1<<(width-1)) + nudge ^ bits&(1<<(width-1))
	}
	return bits & ir.Mask(width)
}

func edgeFloat(r *rand.Rand) float64 {
	significands := [...]float64{0, 1, 1, 1, 1.5, 1 + r.Float64(), 1 + r.Float64(), 1 + 0x1p-24, math.Inf(1), math.NaN()}
	exponents := [...]int{0, 0, 0, 7, 15, 24, -24, 31, 53, -53, 63, 127, -126, -149, -75, 1023, -1022, -1074, 512, -537}
	return math.Ldexp(significands[r.IntN(len(significands))], exponents[r.IntN(len(exponents))]+r.IntN(5)-2)
}

func (p *Pool) add(t term.Term, width int, value func(row int) uint64) Sample {
	s := Sample{t, width, make([]uint64, p.Rows)}
	for row := range s.Values {
		s.Values[row] = value(row) & ir.Mask(width)
	}
	p.Samples = append(p.Samples, s)
	return s
}

// Evaluator returns one for the assignment numbered row.
func (p *Pool) Evaluator(row int) *term.Evaluator {
	return term.NewEvaluator(p.Builder, func(v term.Term) uint64 { return p.Variables[v][row] })
}

// Const adds a constant.
func (p *Pool) Const(width int, bits uint64) Sample {
	return p.add(p.Builder.Const(width, bits), width, func(int) uint64 { return bits })
}

// Apply adds an operation. y is the zero Sample for a unary one.
func (p *Pool) Apply(op ir.Op, width int, x, y Sample) Sample {
	return p.add(p.Builder.Apply(op, width, x.Term, y.Term), width, func(row int) uint64 {
		if y.Term == 0 {
			return ir.Eval(op, x.Width, width, x.Values[row], 0)
		}
		return ir.Eval(op, x.Width, width, x.Values[row], y.Values[row])
	})
}

// Not adds a negation.
func (p *Pool) Not(x Sample) Sample {
	return p.add(p.Builder.Not(x.Term), x.Width, func(row int) uint64 { return ^x.Values[row] })
}

// Ite adds a choice.
func (p *Pool) Ite(c, x, y Sample) Sample {
	return p.add(p.Builder.Ite(c.Term, x.Term, y.Term), x.Width, func(row int) uint64 {
		return [2]uint64{y.Values[row], x.Values[row]}[c.Values[row]]
	})
}

func (p *Pool) extract(x Sample, low, width int) Sample {
	return p.add(p.Builder.Extract(x.Term, low, width), width, func(row int) uint64 { return x.Values[row] >> low })
}

func (p *Pool) concat(x, y Sample) {
	p.add(p.Builder.Concat(x.Term, y.Term), x.Width+y.Width, func(row int) uint64 {
		return x.Values[row]<<y.Width | y.Values[row]
	})
}

// any returns a sample that is seldom constant, and more often a recent one.
func (p *Pool) any() Sample {
	for {
		n := len(p.Samples)
		s := p.Samples[n-1-p.Random.IntN([2]int{n, min(n, 8)}[p.Random.IntN(2)])]
		if _, constant := p.Builder.Value(s.Term); !constant || p.Random.IntN(16) == 0 {
			return s
		}
	}
}

// Pick returns a sample of the given width.
func (p *Pool) Pick(width int) Sample {
	for range 12 {
		if s := p.any(); s.Width == width {
			return s
		}
	}
	switch s := p.any(); {
	case s.Width == width:
		return s
	case s.Width > width:
		return p.extract(s, p.Random.IntN(2)*p.Random.IntN(s.Width-width+1), width)
	default:
		return p.Apply([2]ir.Op{ir.ZExt, ir.SExt}[p.Random.IntN(2)], width, s, Sample{})
	}
}

func (p *Pool) operand(width int) Sample {
	if p.Random.IntN(5) < 2 {
		return p.Const(width, Edge(p.Random, width))
	}
	return p.Pick(width)
}

func (p *Pool) between(first, last ir.Op) ir.Op {
	return first + ir.Op(p.Random.IntN(int(last-first)+1))
}

// Grow adds the given number of random integer operations.
func (p *Pool) Grow(steps int) {
	for range steps {
		width := p.widths[p.Random.IntN(len(p.widths))]
		if p.Random.IntN(3) == 0 {
			width = min(64, 2*width)
		}
		switch p.Random.IntN(12) {
		case 0, 1:
			p.Apply(p.between(ir.Add, ir.AShr), width, p.operand(width), p.operand(width))
		case 2:
			p.Apply(p.between(ir.Add, ir.Sub), width, p.Pick(width), p.operand(width))
		case 3:
			p.Apply(p.between(ir.And, ir.LShr), width, p.Pick(width), p.operand(width))
		case 4, 5:
			p.Apply(p.between(ir.Eq, ir.Same), 1, p.operand(width), p.operand(width))
		case 6, 7:
			p.Ite(p.Pick(1), p.operand(width), p.operand(width))
		case 8:
			p.Apply(p.between(ir.And, ir.Or), 1, p.Pick(1), p.Pick(1))
		case 9:
			p.Not(p.any())
		default:
			p.cutAndJoin()
		}
	}
}

func (p *Pool) cutAndJoin() {
	x := p.any()
	if x.Width == 1 {
		p.concat(p.operand(1), x)
		return
	}
	border := 1 + p.Random.IntN(x.Width-1)
	p.concat(p.extract(x, border, x.Width-border), p.extract([2]Sample{x, p.operand(x.Width)}[p.Random.IntN(2)], 0, border))
}

// Operation is an operation with the widths of its operands and of its result.
type Operation struct {
	Op       ir.Op
	From, To int
	Unary    bool
}

// Integers lists the integer operations on operands of one width.
func Integers(width int) []Operation {
	all := []Operation{{ir.SExt, width, min(64, 2*width), true}, {ir.ZExt, width, 64, true}, {ir.Trunc, width, (width + 1) / 2, true}}
	for op := ir.Add; op <= ir.AShr; op++ {
		all = append(all, Operation{op, width, width, false})
	}
	for op := ir.Eq; op <= ir.Same; op++ {
		all = append(all, Operation{op, width, 1, false})
	}
	return all
}

// Floats lists the operations on floats, with conversions to and from several integer widths.
func Floats() []Operation {
	var all []Operation
	for _, width := range []int{32, 64} {
		for op := ir.FAdd; op <= ir.FDiv; op++ {
			all = append(all, Operation{op, width, width, false})
		}
		for op := ir.FEq; op <= ir.FLe; op++ {
			all = append(all, Operation{op, width, 1, false})
		}
		all = append(all, Operation{ir.FToF, width, 32, true}, Operation{ir.FToF, width, 64, true})
		for _, integer := range []int{1, 8, 24, 32, 64} {
			all = append(all,
				Operation{ir.SToF, integer, width, true}, Operation{ir.UToF, integer, width, true},
				Operation{ir.FToS, width, integer, true}, Operation{ir.FToU, width, integer, true})
		}
	}
	return all
}

// On adds the operation on x and, unless it is unary, y.
func (o Operation) On(p *Pool, x, y Sample) Sample {
	if o.Unary {
		y = Sample{}
	}
	return p.Apply(o.Op, o.To, x, y)
}
