package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Widths in a signature that are no number of bits.
const (
	noResult = 0
	anyWidth = -1
)

// signature is the widths that an instruction's result and operands must have.
type signature struct {
	result int
	args   []int
}

func (p *Program) validateWidths(f *Function, instr *Instr) error {
	got := signature{args: make([]int, len(instr.Args))}
	if instr.Dst != 0 {
		got.result = f.Regs[instr.Dst].Width
	}
	for i, arg := range instr.Args {
		got.args[i] = int(arg.Width)
	}
	var want signature
	switch {
	case !instr.Op.IsPure():
		want = p.effectSignature(instr, got)
	case instr.Dst == 0 || len(instr.Args) == 0:
		return errors.New("needs a result and an operand")
	default:
		want = pureSignature(instr.Op, got.result, got.args[0])
	}
	fits := func(want, got int) bool { return want == got || want == anyWidth }
	if !slices.EqualFunc(want.args, got.args, fits) {
		return fmt.Errorf("has operands of widths %v, not %v", got.args, want.args)
	}
	if instr.Dst != 0 && !fits(want.result, got.result) {
		return fmt.Errorf("has a result of width %d, not %d", got.result, want.result)
	}
	return nil
}

func pureSignature(op Op, to, from int) signature {
	switch op {
	case Copy, ToPointer:
		return signature{from, []int{from}}
	case ZExt, SExt:
		return signature{max(to, from), []int{from}}
	case Trunc:
		return signature{min(to, from), []int{from}}
	case Select:
		return signature{to, []int{1, to, to}}
	case Eq, Ne, ULt, ULe, SLt, SLe, Same:
		return signature{1, []int{from, from}}
	case FAdd, FSub, FMul, FDiv:
		return signature{from, []int{floatWidth(from), from}}
	case FEq, FLt, FLe:
		return signature{1, []int{floatWidth(from), from}}
	case SToF, UToF:
		return signature{floatWidth(to), []int{from}}
	case FToS, FToU:
		return signature{to, []int{floatWidth(from)}}
	case FToF:
		return signature{floatWidth(to), []int{floatWidth(from)}}
	default:
		return signature{from, []int{from, from}}
	}
}

func floatWidth(width int) int {
	if width == 64 {
		return 64
	}
	return 32
}

func (p *Program) effectSignature(instr *Instr, got signature) signature {
	pointer, data := p.PointerBits, 8*instr.Size
	switch instr.Op {
	case Input:
		return signature{anyWidth, nil}
	case Alloc:
		if p.Objects[instr.Object].Storage == Heap {
			return signature{pointer, []int{anyWidth}}
		}
		return signature{pointer, nil}
	case Extent:
		return signature{anyWidth, []int{pointer}}
	case Call:
		return signature{anyWidth, append([]int{pointer}, got.args[min(1, len(got.args)):]...)}
	case Assume, Assert, Branch:
		return signature{noResult, []int{1}}
	case Self:
		return signature{pointer, nil}
	case Load:
		return signature{data, []int{pointer}}
	case Store:
		return signature{noResult, []int{pointer, data}}
	case SetBits:
		return signature{noResult, []int{pointer, data, data}}
	case Free:
		return signature{noResult, []int{pointer}}
	case Unsupported:
		return got
	case Spawn:
		return signature{noResult, []int{pointer, anyWidth, pointer}}
	case Wait:
		return signature{1, []int{pointer, 8}}
	case Lock:
		return signature{1, []int{pointer, 8, 1}}
	case Unlock:
		return signature{1, []int{pointer}}
	case Return, Exit:
		return signature{noResult, got.args[:min(1, len(got.args))]}
	default:
		return signature{}
	}
}
