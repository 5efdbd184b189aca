package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// The operators of more than one character.
const (
	shiftLeft      = rune(cc.LSH)
	shiftRight     = rune(cc.RSH)
	equal          = rune(cc.EQ)
	notEqual       = rune(cc.NEQ)
	lessOrEqual    = rune(cc.LEQ)
	greaterOrEqual = rune(cc.GEQ)
)

// instructions holds what an operator becomes for each class of type; zero if it does not apply.
type instructions struct{ unsigned, signed, float ir.Op }

func instructionsFor(operator rune) instructions {
	switch operator {
	case '+':
		return instructions{ir.Add, ir.Add, ir.FAdd}
	case '-':
		return instructions{ir.Sub, ir.Sub, ir.FSub}
	case '*':
		return instructions{ir.Mul, ir.Mul, ir.FMul}
	case '/':
		return instructions{ir.UDiv, ir.SDiv, ir.FDiv}
	case '%':
		return instructions{ir.URem, ir.SRem, 0}
	case '&':
		return instructions{ir.And, ir.And, 0}
	case '|':
		return instructions{ir.Or, ir.Or, 0}
	case '^':
		return instructions{ir.Xor, ir.Xor, 0}
	case shiftLeft:
		return instructions{ir.Shl, ir.Shl, 0}
	case shiftRight:
		return instructions{ir.LShr, ir.AShr, 0}
	case '<', '>':
		return instructions{ir.ULt, ir.SLt, ir.FLt}
	case lessOrEqual, greaterOrEqual:
		return instructions{ir.ULe, ir.SLe, ir.FLe}
	case equal:
		return instructions{ir.Eq, ir.Eq, ir.FEq}
	default:
		return instructions{ir.Ne, ir.Ne, ir.FEq}
	}
}

func (is instructions) of(t *ctype.Type) ir.Op {
	switch {
	case t.Kind == ctype.Float:
		return is.float
	case t.Signed:
		return is.signed
	default:
		return is.unsigned
	}
}

func isComparison(operator rune) bool {
	op := instructionsFor(operator).unsigned
	return ir.Eq <= op && op <= ir.SLe
}

// binary applies an operator to two values that have been read.
func (l *lowerer) binary(operator rune, x, y value, at *cc.Token) value {
	switch {
	case x.typ.Exotic:
		return l.convert(y, x.typ, at)
	case y.typ.Exotic:
		return l.convert(x, y.typ, at)
	case x.typ.IsArithmetic() && y.typ.IsArithmetic():
		t := l.types.Common(x.typ, y.typ)
		if t.IsInteger() && (operator == shiftLeft || operator == shiftRight) {
			t = l.types.Promote(x.typ)
		}
		if instructionsFor(operator).of(t) != 0 {
			return l.operate(operator, t, x, y, at)
		}
	case isComparison(operator) && x.typ.Kind == ctype.Pointer:
		return l.operate(operator, x.typ, x, y, at)
	case isComparison(operator) && y.typ.Kind == ctype.Pointer:
		return l.operate(operator, y.typ, x, y, at)
	case x.typ.Kind == ctype.Pointer && y.typ.IsInteger() && (operator == '+' || operator == '-'):
		return l.advance(instructionsFor(operator).unsigned, x, y, at)
	case x.typ.IsInteger() && y.typ.Kind == ctype.Pointer && operator == '+':
		return l.advance(ir.Add, y, x, at)
	case x.typ.Kind == ctype.Pointer && y.typ.Kind == ctype.Pointer && operator == '-':
		bytes := l.resize(l.compute(ir.Sub, x.op, y.op), l.types.Ptrdiff.Bits(), true)
		return value{typ: l.types.Ptrdiff, op: l.compute(ir.SDiv, bytes, l.resize(l.sizeOf(x.typ.Elem, at), int(bytes.Width), false))}
	}
	panic(l.unit.errorAt(at, "%s cannot be applied to %s and %s", at.Src(), x.typ, y.typ))
}

// operate converts both operands to t and applies an operator.
func (l *lowerer) operate(operator rune, t *ctype.Type, x, y value, at *cc.Token) value {
	op, a, b := instructionsFor(operator).of(t), l.convert(x, t, at).op, l.convert(y, t, at).op
	if !isComparison(operator) {
		return value{typ: t, op: l.compute(op, a, b)}
	}
	if operator == '>' || operator == greaterOrEqual {
		a, b = b, a
	}
	if t.Kind == ctype.Pointer && (operator == equal || operator == notEqual) {
		op = ir.Same
	}
	bit := l.compare(op, a, b)
	if operator == notEqual && op != ir.Ne {
		bit = l.not(bit)
	}
	return l.truthValue(bit)
}

// advance lowers: pointer + count, or pointer - count
func (l *lowerer) advance(op ir.Op, pointer, count value, at cc.Node) value {
	width := l.program.PointerBits
	size := l.resize(l.sizeOf(pointer.typ.Elem, at), width, false)
	index := count.op
	if size.Reg == 0 && size.Bits > 0 && pointer.op.Origin != ir.Device {
		index = l.saturate(count, ir.Mask(width)/size.Bits)
	}
	bytes := l.compute(ir.Mul, l.resize(index, width, count.typ.Signed), size)
	sum := l.compute(op, pointer.op, bytes)
	// An array of one element may be the old way to write a flexible member.
	if array := pointer.whole; op == ir.Add && bytes.Reg != 0 && array != nil && array.Kind == ctype.Array && array.Len > 1 && array.Elem.Kind == pointer.typ.Elem.Kind {
		if add := l.producer(sum); add != nil && size.Reg == 0 && int64(size.Bits) == array.Elem.Size() {
			add.Limit = array.Size()
		}
	}
	return value{typ: pointer.typ, op: sum}
}

// moveLimit changes by some elements how far the indexing that has just given an address may go.
func (l *lowerer) moveLimit(place value, elements int64) {
	if add := l.producer(place.op); add != nil && add.Limit != 0 {
		add.Limit += elements * place.typ.Size()
	}
}

// saturate replaces an index whose offset would wrap round the address space, and so perhaps land
// inside its object again, with one that is half the address space away. most is the largest that fits.
func (l *lowerer) saturate(count value, most uint64) ir.Operand {
	index, width := count.op, int(count.op.Width)
	if ir.Mask(width) <= most {
		return index
	}
	// An unsigned index just below its own limit counts as negative, as it does in compiled code.
	half := like(index, most/2)
	fits := l.compare(ir.ULe, l.compute(ir.Add, index, half), like(index, min(most/2+most, ir.Mask(width))))
	return l.choose(fits, index, half)
}

// sign lowers: +x, -x, ~x
func (l *lowerer) sign(v value, operator *cc.Token) value {
	if !v.typ.IsArithmetic() || operator.Ch == '~' && !v.typ.IsInteger() && !v.typ.Exotic {
		l.fail(operator, "%s cannot be applied to %s", operator.Src(), v.typ)
	}
	switch v = l.promote(v, operator); {
	case operator.Ch == '+':
	case operator.Ch == '~':
		v.op = l.complement(v.op)
	case v.typ.Kind == ctype.Float:
		v.op = l.compute(ir.Xor, v.op, like(v.op, 1<<(v.op.Width-1)))
	default:
		v.op = l.compute(ir.Sub, like(v.op, 0), v.op)
	}
	return v
}
