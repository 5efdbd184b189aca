package bdd

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Word has a function for each bit of a number, the lowest first.
type Word []Node

// Constant returns the word of a number.
func Constant(width int, number uint64) Word {
	w := make(Word, width)
	for i := range w {
		w[i] = False ^ Node(number>>i&1)
	}
	return w
}

// Resize truncates or zero-extends.
func (w Word) Resize(width int) Word { return w.extend(width, False) }

func (w Word) extend(width int, fill Node) Word {
	return append(slices.Clone(w[:min(len(w), width)]), slices.Repeat(Word{fill}, max(width-len(w), 0))...)
}

// Computes reports whether Compute takes a pure instruction. The others need diagrams that are too large.
func Computes(instr *ir.Instr) bool {
	switch instr.Op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		return false
	case ir.Mul:
		return instr.Args[0].Reg == 0 || instr.Args[1].Reg == 0
	case ir.Same:
		return slices.ContainsFunc(instr.Args, func(arg ir.Operand) bool { return arg.Reg == 0 && arg.Origin == 0 })
	default:
		return instr.Op.IsPure() && !instr.Op.IsFloat()
	}
}

// Needs returns the bits of an operand on which some bits of the result depend.
func Needs(instr *ir.Instr, operand int, result uint64) uint64 {
	width, other := int(instr.Args[operand].Width), instr.Args[len(instr.Args)-1-operand]
	needs, fixed := ^uint64(0), other.Reg == 0
	switch op := instr.Op; {
	case result == 0:
		return 0
	case op == ir.And && fixed:
		needs = result & other.Bits
	case op == ir.Or && fixed:
		needs = result &^ other.Bits
	case op == ir.Shl && fixed && operand == 0:
		needs = result >> other.Bits
	case op == ir.LShr && fixed && operand == 0:
		needs = result << other.Bits
	case op == ir.Add || op == ir.Sub || op == ir.Mul:
		needs = ir.Mask(bits.Len64(result))
	case op == ir.SExt && result>>width != 0:
		needs = result | 1<<(width-1)
	case op == ir.Select && operand > 0, slices.Contains([]ir.Op{ir.Copy, ir.And, ir.Or, ir.Xor, ir.ZExt, ir.SExt, ir.Trunc, ir.ToPointer}, op):
		needs = result
	}
	return needs & ir.Mask(width)
}

// Compute returns the result, of some width, of an operation that Computes accepts.
func (s *Store) Compute(op ir.Op, width int, args ...Word) Word {
	x, y := args[0], args[len(args)-1]
	switch op {
	case ir.And:
		return bitwise(x, y, s.And)
	case ir.Or:
		return bitwise(x, y, s.Or)
	case ir.Xor:
		return bitwise(x, y, s.Xor)
	case ir.Add:
		return s.add(x, y, False)
	case ir.Sub:
		return s.add(x, bitwise(y, y, func(f, _ Node) Node { return f.Not() }), True)
	case ir.Mul:
		return s.multiply(x, y)
	case ir.Shl, ir.LShr, ir.AShr:
		return s.shift(op, x, y)
	case ir.Eq, ir.Same:
		return Word{s.Equal(x, y)}
	case ir.Ne:
		return Word{s.Equal(x, y).Not()}
	case ir.ULt, ir.SLt:
		return Word{s.less(x, y, op == ir.SLt)}
	case ir.ULe, ir.SLe:
		return Word{s.less(y, x, op == ir.SLe).Not()}
	case ir.Select:
		return s.choose(x[0], args[1], y)
	case ir.SExt:
		return x.extend(width, x[len(x)-1])
	default:
		return x.Resize(width)
	}
}

func bitwise(x, y Word, combine func(f, g Node) Node) Word {
	w := make(Word, len(x))
	for i := range w {
		w[i] = combine(x[i], y[i])
	}
	return w
}

func (s *Store) choose(condition Node, x, y Word) Word {
	return bitwise(x, y, func(f, g Node) Node { return s.If(condition, f, g) })
}

// Equal returns where two words of one width are.
func (s *Store) Equal(x, y Word) Node { return s.All(bitwise(x, y, s.Same)...) }

// Between returns where a word lies on the arc from one number upwards to another.
func (s *Store) Between(x Word, first, last uint64) Node {
	below, above := s.less(x, Constant(len(x), first), false), s.less(Constant(len(x), last), x, false)
	if first > last {
		return s.And(below, above).Not()
	}
	return s.Or(below, above).Not()
}

func (s *Store) less(x, y Word, signed bool) Node {
	less := False
	for i := range x {
		wins := y[i]
		if signed && i == len(x)-1 {
			wins = x[i]
		}
		less = s.If(s.Xor(x[i], y[i]), wins, less)
	}
	return less
}

func (s *Store) add(x, y Word, carry Node) Word {
	return bitwise(x, y, func(f, g Node) Node {
		differ := s.Xor(f, g)
		sum := s.Xor(differ, carry)
		carry = s.If(differ, carry, f)
		return sum
	})
}

func (s *Store) multiply(x, y Word) Word {
	if slices.Max(y) > False {
		x, y = y, x
	}
	none := Constant(len(x), 0)
	product := none
	for i, bit := range y {
		if bit != False {
			product = s.add(product, s.choose(bit, shifted(ir.Shl, x, i), none), False)
		}
	}
	return product
}

func (s *Store) shift(op ir.Op, x, distance Word) Word {
	for i, bit := range distance {
		if bit != False {
			x = s.choose(bit, shifted(op, x, min(1<<min(i, 7), len(x))), x)
		}
	}
	return x
}

func shifted(op ir.Op, x Word, distance int) Word {
	switch op {
	case ir.Shl:
		return append(Constant(distance, 0), x[:len(x)-distance]...)
	case ir.AShr:
		return x[distance:].extend(len(x), x[len(x)-1])
	default:
		return x[distance:].Resize(len(x))
	}
}
