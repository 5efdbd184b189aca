// Package blast turns bit-vector terms into clauses.
//
// A boolean term goes in, and a literal comes out that is true exactly when the term
// is. The clauses only define gates, so they have a model for every value of the
// variables: callers constrain them through assumptions or clauses of their own.
//
// Terms first become a graph of gates, with constants folded and equal gates shared.
// Only the bits that are asked for are built, and only the gates that a literal depends
// on reach the solver.
package blast

import (
	"math"
	"math/bits"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/solver"
)

// Blaster encodes the terms of one builder, which it only reads, for one solver.
type Blaster struct {
	terms   *term.Builder
	circuit circuit
	cnf     cnf
	words   term.Map[progress]
	wires   []wire // the bits of every term in words
	stack   []demand
}

// progress says where the bits of a term are, and which of them have been built.
type progress struct {
	start int
	built uint64
}

// demand asks for some bits of a term.
type demand struct {
	term term.Term
	bits uint64
}

// New returns a blaster that adds clauses to s.
func New(b *term.Builder, s solver.Solver) *Blaster {
	return &Blaster{terms: b, circuit: newCircuit(), cnf: cnf{solver: s}}
}

// Literal returns a literal that is true exactly when the boolean t is.
func (b *Blaster) Literal(t term.Term) solver.Lit {
	b.build(demand{t, 1}, math.MaxInt)
	return b.cnf.literal(b.circuit.gates, b.word(t)[0])
}

// Fits builds the gates of the boolean t, unless that takes more than so many new ones.
func (b *Blaster) Fits(t term.Term, gates int) bool {
	return b.build(demand{t, 1}, len(b.circuit.gates)+gates)
}

// Value returns the bits of a variable in the solver's last model. Those that no literal depends on are 0.
func (b *Blaster) Value(variable term.Term) uint64 {
	if _, ok := b.words.Get(variable); !ok {
		return 0
	}
	var value uint64
	for i, w := range b.word(variable) {
		if l := b.circuit.gates[w.gate()].literal; w != low && l != 0 && b.cnf.solver.Value(l) {
			value |= 1 << i
		}
	}
	return value
}

// Clauses returns the number of clauses added so far.
func (b *Blaster) Clauses() int { return b.cnf.clauses }

// word returns the bits of a term that has been demanded. Those not built yet are low.
func (b *Blaster) word(t term.Term) word {
	if t == 0 {
		return nil
	}
	p, _ := b.words.Get(t)
	return b.wires[p.start:][:b.terms.Width(t)]
}

// progress returns how far t is built. On first sight that is its known bits.
func (b *Blaster) progress(t term.Term) progress {
	p, ok := b.words.Get(t)
	if !ok {
		zeros, ones := b.terms.Known(t)
		p = progress{len(b.wires), zeros | ones}
		b.wires = appendConstant(b.wires, b.terms.Width(t), ones)
		b.words.Set(t, p)
	}
	return p
}

// build reports whether it got done before there were more than most gates.
func (b *Blaster) build(root demand, most int) bool {
	b.stack = append(b.stack[:0], root)
	for len(b.stack) > 0 && len(b.circuit.gates) <= most {
		top := len(b.stack) - 1
		t := b.stack[top].term
		p := b.progress(t)
		if missing := b.stack[top].bits &^ p.built; missing != 0 {
			n := b.terms.Node(t)
			missing = widen(n, missing) &^ p.built
			if b.demandOperands(n, missing); len(b.stack) > top+1 {
				continue
			}
			b.define(b.word(t), n, missing)
			b.words.Set(t, progress{p.start, p.built | missing})
		}
		b.stack = b.stack[:top]
	}
	return len(b.stack) == 0
}

// widen adds to wanted the bits that its circuit gives anyway.
func widen(n term.Node, wanted uint64) uint64 {
	switch n.Op {
	case term.Variable, term.Not, term.Extract, term.Concat, ir.SExt, ir.And, ir.Or, ir.Xor, ir.Select:
		return wanted
	case ir.Add, ir.Sub, ir.Mul:
		return ir.Mask(bits.Len64(wanted))
	default:
		return ir.Mask(int(n.Width))
	}
}

// demandOperands pushes the operands of n that lack bits which the wanted bits of n depend on.
func (b *Blaster) demandOperands(n term.Node, wanted uint64) {
	const all = ^uint64(0)
	needs := [3]uint64{all, all}
	switch n.Op {
	case term.Not, ir.And, ir.Or, ir.Xor:
		needs = [3]uint64{wanted, wanted}
	case ir.Select:
		needs = [3]uint64{1, wanted, wanted}
	case term.Extract:
		needs[0] = wanted << n.Low
	case term.Concat:
		needs = [3]uint64{wanted >> b.terms.Width(n.Args[1]), wanted}
	case ir.SExt:
		needs[0] = wanted | 1<<(b.terms.Width(n.Args[0])-1)
	case ir.Add, ir.Sub, ir.Mul:
		needs[0] = ir.Mask(bits.Len64(wanted))
		needs[1] = needs[0]
	}
	for i, arg := range n.Args {
		if arg == 0 {
			break
		}
		if missing := needs[i] & ir.Mask(b.terms.Width(arg)) &^ b.progress(arg).built; missing != 0 {
			b.stack = append(b.stack, demand{arg, missing})
		}
	}
}

// define builds the wanted bits of out, the word of n.
func (b *Blaster) define(out word, n term.Node, wanted uint64) {
	c := &b.circuit
	x, y, z := b.word(n.Args[0]), b.word(n.Args[1]), b.word(n.Args[2])
	whole := c.operation(n.Op, len(out), bits.Len64(wanted), x, y)
	for ; wanted != 0; wanted &= wanted - 1 {
		if i := bits.TrailingZeros64(wanted); whole != nil {
			out[i] = whole[i]
		} else {
			out[i] = c.bit(n, i, x, y, z)
		}
	}
}

// bit returns bit i of an operation whose bits are independent of each other.
func (c *circuit) bit(n term.Node, i int, x, y, z word) wire {
	switch n.Op {
	case term.Variable:
		return c.input()
	case term.Not:
		return x[i].not()
	case ir.And:
		return c.and(x[i], y[i])
	case ir.Or:
		return c.or(x[i], y[i])
	case ir.Xor:
		return c.xor(x[i], y[i])
	case ir.Select:
		return c.mux(x[0], y[i], z[i])
	case term.Extract:
		return x[i+int(n.Low)]
	case ir.SExt:
		return x[min(i, len(x)-1)]
	default: // Concat
		if i < len(y) {
			return y[i]
		}
		return x[i-len(y)]
	}
}

// operation returns at least the low needed bits of a result of the given width, or nil
// for the operations that bit handles.
func (c *circuit) operation(op ir.Op, width, needed int, x, y word) word {
	switch op {
	case ir.Add:
		return c.add(x[:needed], y[:needed], low)
	case ir.Sub:
		return c.subtract(x[:needed], y[:needed])
	case ir.Mul:
		return c.multiply(x[:needed], y[:needed])
	case ir.UDiv, ir.URem, ir.SDiv, ir.SRem:
		return c.division(op, x, y)
	case ir.Shl:
		return c.shiftLeft(x, y)
	case ir.LShr:
		return c.shiftRight(x, y, low)
	case ir.AShr:
		return c.shiftRight(x, y, x.sign())
	case ir.Eq:
		return word{c.equal(x, y)}
	case ir.ULt:
		return word{c.less(x, y)}
	case ir.SLt:
		return word{c.lessSigned(x, y)}
	}
	if op.IsFloat() {
		return c.floatOperation(op, width, x, y)
	}
	return nil
}
