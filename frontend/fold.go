package frontend

import "github.com/irqcheck/irqcheck/ir"

// isNumber reports whether op is a constant whose bits are final.
func isNumber(op ir.Operand) bool { return op.Reg == 0 && op.Origin <= ir.Device }

// isZero reports whether op is the constant 0 or a null pointer.
func isZero(op ir.Operand) bool { return op.Reg == 0 && op.Origin == 0 && op.Bits == 0 }

// like returns a constant as wide as op.
func like(op ir.Operand, bits uint64) ir.Operand { return ir.Const(int(op.Width), bits) }

func (p *Linked) null() ir.Operand { return ir.Const(p.program.PointerBits, 0) }

// unary computes a conversion to a width.
func (l *lowerer) unary(op ir.Op, width int, x ir.Operand) ir.Operand {
	if isNumber(x) {
		return ir.Const(width, ir.Eval(op, int(x.Width), width, x.Bits, 0))
	}
	return l.result(l.emit(op, 0, x), width)
}

// resize truncates or extends an integer.
func (l *lowerer) resize(x ir.Operand, width int, signed bool) ir.Operand {
	switch {
	case width == int(x.Width):
		return x
	case width < int(x.Width):
		return l.unary(ir.Trunc, width, x)
	case signed:
		return l.unary(ir.SExt, width, x)
	default:
		return l.unary(ir.ZExt, width, x)
	}
}

// compute returns x op y, as wide as its operands.
func (l *lowerer) compute(op ir.Op, x, y ir.Operand) ir.Operand {
	width := int(x.Width)
	switch {
	case x.Reg == 0 && y.Reg == 0:
		if origin, ok := foldedOrigin(op, x, y); ok {
			return ir.Operand{Width: x.Width, Origin: origin, Bits: ir.Eval(op, width, width, x.Bits, y.Bits)}
		}
	case isZero(y) && (op == ir.Add || op == ir.Sub || op == ir.Or || op == ir.Shl || op == ir.LShr || op == ir.AShr):
		return x
	case y == like(y, 1) && (op == ir.Mul || op == ir.SDiv):
		return x
	}
	return l.result(l.emit(op, 0, x, y), width)
}

// foldedOrigin returns the origin of arithmetic on constants, if the result does not depend
// on where objects will lie.
func foldedOrigin(op ir.Op, x, y ir.Operand) (ir.ObjectID, bool) {
	switch {
	case y.Origin == 0 && (op == ir.Add || op == ir.Sub):
		return x.Origin, true
	case x.Origin == 0 && op == ir.Add:
		return y.Origin, true
	default:
		return 0, isNumber(x) && isNumber(y) || op == ir.Sub && x.Origin == y.Origin
	}
}

// compare returns the bit x op y.
func (l *lowerer) compare(op ir.Op, x, y ir.Operand) ir.Operand {
	switch {
	case x.Reg != 0 || y.Reg != 0:
	case isNumber(x) && isNumber(y), x.Origin == y.Origin && op == ir.Same:
		return ir.Const(1, ir.Eval(op, int(x.Width), 1, x.Bits, y.Bits))
	case op == ir.Same && (isZero(x) || isZero(y)):
		return ir.Const(1, 0)
	case op == ir.Ne && isZero(y):
		return ir.Const(1, 1)
	}
	return l.result(l.emit(op, 0, x, y), 1)
}

func (l *lowerer) not(bit ir.Operand) ir.Operand { return l.compute(ir.Xor, bit, ir.Const(1, 1)) }

// choose returns bit ? x : y.
func (l *lowerer) choose(bit, x, y ir.Operand) ir.Operand {
	switch {
	case bit.Reg != 0:
		return l.result(l.emit(ir.Select, 0, bit, x, y), int(x.Width))
	case bit.Bits != 0:
		return x
	default:
		return y
	}
}

// offset returns an address plus a number of bytes.
func (l *lowerer) offset(address ir.Operand, bytes int64) ir.Operand {
	return l.compute(ir.Add, address, like(address, uint64(bytes)))
}

func (l *lowerer) shift(op ir.Op, x ir.Operand, count int) ir.Operand {
	return l.compute(op, x, like(x, uint64(count)))
}

// toPointer turns an integer as wide as a pointer into one.
func (l *lowerer) toPointer(x ir.Operand) ir.Operand {
	if x.Reg != 0 {
		return l.result(l.emit(ir.ToPointer, 0, x), int(x.Width))
	}
	if x.Origin == 0 && x.Bits != 0 {
		x.Origin = ir.Device
	}
	return x
}
