package bdd

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/ir"
)

const width = 4

// unknown returns a word whose bits lie in every other slot from the first on.
func unknown(s *Store, first int, age Age) (w Word, variables []Variable) {
	for i := range width {
		v := At(first+2*i, age)
		w, variables = append(w, s.Var(v)), append(variables, v)
	}
	return w, variables
}

// eachOperation visits those that Computes accepts with a constant operand, with the number of operands and the width of the result.
func eachOperation(visit func(op ir.Op, operands, result int)) {
	for op := ir.Copy; op <= ir.ToPointer; op++ {
		switch {
		case op >= ir.UDiv && op <= ir.SRem:
		case op >= ir.Eq && op <= ir.Same:
			visit(op, 2, 1)
		case op == ir.ZExt || op == ir.SExt:
			visit(op, 1, 2*width)
		case op == ir.Trunc:
			visit(op, 1, width/2)
		case op == ir.Copy || op == ir.ToPointer:
			visit(op, 1, width)
		default:
			visit(op, 2, width)
		}
	}
}

func TestComputesWhatTheInstructionDoes(t *testing.T) {
	s := New(math.MaxInt)
	x, _ := unknown(s, 0, Now)
	y, _ := unknown(s, 1, Now)
	eachOperation(func(op ir.Op, operands, result int) {
		computed := s.Compute(op, result, []Word{x, y}[:operands]...)
		for both := range uint64(1 << (2 * width)) {
			a, b := both>>width, both&ir.Mask(width)
			given := s.And(s.Equal(x, Constant(width, a)), s.Equal(y, Constant(width, b)))
			right := s.Equal(computed, Constant(result, ir.Eval(op, width, result, a, b)))
			require.Equal(t, given, s.And(given, right), "%s %d %d", op, a, b)
		}
	})
}

func TestNoOtherBitsAreNeeded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	eachOperation(func(op ir.Op, operands, result int) {
		for range 2_000 {
			instr, wanted := &ir.Instr{Op: op}, random.Uint64()&ir.Mask(result)
			var all, needed [2]uint64
			for i := range operands {
				all[i] = random.Uint64() & ir.Mask(width)
				instr.Args = append(instr.Args, ir.Operand{Reg: ir.Reg(random.IntN(2)), Width: width, Bits: all[i]})
			}
			for i, arg := range instr.Args {
				if needed[i] = all[i]; arg.Reg != 0 {
					needed[i] ^= random.Uint64() & ir.Mask(width) &^ Needs(instr, i, wanted)
				}
			}
			require.Zero(t, (ir.Eval(op, width, result, all[0], all[1])^ir.Eval(op, width, result, needed[0], needed[1]))&wanted, "%s", op)
		}
	})
}

func TestImageOfAStep(t *testing.T) {
	s := New(math.MaxInt)
	now, variables := unknown(s, 0, Now)
	next, _ := unknown(s, 0, Next)
	earlier, _ := unknown(s, 0, Earlier)
	step := s.Equal(next, s.Compute(ir.Add, width, now, Constant(width, 3)))
	image := s.Image(s.SetOf(variables...), s.Between(now, 9, 14), step)
	assert.Equal(t, s.Between(now, 12, 1), image)
	assert.Equal(t, s.Between(next, 12, 1), s.Exists(s.SetOf(variables...), s.Between(now, 9, 14), step))
	assert.Equal(t, s.Between(earlier, 12, 1), s.Rename(image, func(v Variable) Variable { return At(v.Slot(), Earlier) }))
}

func TestWorkRunsOut(t *testing.T) {
	s := New(20)
	x, _ := unknown(s, 0, Now)
	y, _ := unknown(s, 2*width, Now)
	assert.False(t, s.Spent())
	s.Equal(x, y)
	assert.True(t, s.Spent())
}
