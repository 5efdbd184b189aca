package frontend

import (
	"strings"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// bitBuiltin lowers the builtins that count or reorder bits, without a branch.
func (l *lowerer) bitBuiltin(name string, c builtinCall) (value, bool) {
	if size := map[string]int64{"bswap16": 2, "bswap32": 4, "bswap64": 8}[name]; size != 0 {
		t := l.types.Integer(size, false)
		return value{typ: t, op: l.swapBytes(l.argAs(c, 0, t))}, true
	}
	stem, t := l.cutLongs(name)
	var count ir.Operand
	switch t = l.types.Unsigned(t); stem {
	case "popcount":
		count = l.countOnes(l.argAs(c, 0, t))
	case "parity":
		count = l.countOnes(l.argAs(c, 0, t))
		count = l.compute(ir.And, count, like(count, 1))
	case "clz":
		count = l.leadingZeros(l.argAs(c, 0, t))
	case "ctz":
		count = l.trailingZeros(l.argAs(c, 0, t))
	case "ffs":
		x := l.argAs(c, 0, t)
		count = l.choose(l.compare(ir.Eq, x, like(x, 0)), x, l.compute(ir.Add, l.trailingZeros(x), like(x, 1)))
	default:
		return value{}, false
	}
	return l.convert(value{typ: t, op: count}, l.types.Int, c.node), true
}

// cutLongs takes the suffix l or ll off a name, and returns the signed type that it stands for.
func (l *lowerer) cutLongs(name string) (string, *ctype.Type) {
	for _, stem := range [...]string{"smul", "umul"} {
		if suffix, ok := strings.CutPrefix(name, stem); ok {
			_, t := l.cutLongs(suffix)
			return stem, t
		}
	}
	if stem, ok := strings.CutSuffix(name, "ll"); ok {
		return stem, l.types.LongLong
	}
	if stem, ok := strings.CutSuffix(name, "l"); ok {
		return stem, l.types.Long
	}
	return name, l.types.Int
}

func (l *lowerer) swapBytes(x ir.Operand) ir.Operand {
	swapped := like(x, 0)
	for from := 0; from < int(x.Width); from += 8 {
		one := l.compute(ir.And, l.shift(ir.LShr, x, from), like(x, 0xFF))
		swapped = l.compute(ir.Or, l.shift(ir.Shl, one, int(x.Width)-8-from), swapped)
	}
	return swapped
}

// countOnes adds neighbouring groups of bits, of 1, 2, 4 and so on.
func (l *lowerer) countOnes(x ir.Operand) ir.Operand {
	for group := 1; group < int(x.Width); group *= 2 {
		alternate := like(x, ^uint64(0)/(1<<group+1))
		x = l.compute(ir.Add, l.compute(ir.And, x, alternate), l.compute(ir.And, l.shift(ir.LShr, x, group), alternate))
	}
	return x
}

func (l *lowerer) leadingZeros(x ir.Operand) ir.Operand {
	for step := 1; step < int(x.Width); step *= 2 {
		x = l.compute(ir.Or, x, l.shift(ir.LShr, x, step))
	}
	return l.countOnes(l.complement(x))
}

func (l *lowerer) trailingZeros(x ir.Operand) ir.Operand {
	return l.countOnes(l.compute(ir.And, l.complement(x), l.compute(ir.Sub, x, like(x, 1))))
}

func (l *lowerer) complement(x ir.Operand) ir.Operand {
	return l.compute(ir.Xor, x, like(x, ^uint64(0)))
}

// overflowBuiltin lowers __builtin_add_overflow(a, b, &sum), and its kin such as usubl_overflow.
func (l *lowerer) overflowBuiltin(name string, c builtinCall) (value, bool) {
	stem, ok := strings.CutSuffix(name, "_overflow")
	if !ok {
		return value{}, false
	}
	var operandType *ctype.Type
	if len(stem) > len("add") {
		if stem, operandType = l.cutLongs(stem); stem[0] == 'u' {
			operandType = l.types.Unsigned(operandType)
		}
		stem = stem[1:]
	}
	op := map[string]ir.Op{"add": ir.Add, "sub": ir.Sub, "mul": ir.Mul}[stem]
	if op == 0 {
		return value{}, false
	}
	x, y, place := l.integerValue(l.arg(c, 0)), l.integerValue(l.arg(c, 1)), l.pointeeArg(c, 2)
	if operandType != nil {
		x, y = l.convert(x, operandType, c.node), l.convert(y, operandType, c.node)
	}
	if max(x.typ.Bits(), y.typ.Bits()) > 32 || place.typ.Kind != ctype.Int {
		return value{typ: l.types.Bool, op: l.result(l.unsupported(c.node, c.name+" on 64 bits", place.op), l.types.Bool.Bits())}, true
	}
	// Sixty-four bits hold the exact result. Only a product of unsigned operands needs them all.
	wide := l.types.Integer(8, op != ir.Mul || x.typ.Signed || y.typ.Signed)
	exact := value{typ: wide, op: l.compute(op, l.convert(x, wide, c.node).op, l.convert(y, wide, c.node).op)}
	stored := l.convert(exact, place.typ, c.node)
	overflow := l.compare(ir.Ne, l.convert(stored, wide, c.node).op, exact.op)
	if wide.Signed != place.typ.Signed {
		overflow = l.compute(ir.Or, overflow, l.compare(ir.SLt, exact.op, like(exact.op, 0)))
	}
	l.store(place, stored)
	return value{typ: l.types.Bool, op: overflow}, true
}
