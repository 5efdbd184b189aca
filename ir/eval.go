package ir

import "math"

// Eval returns the bits of a pure instruction other than Select. from is the width of
// the operands, which must be free of higher bits, and to that of the result.
func Eval(op Op, from, to int, x, y uint64) uint64 {
	if op >= FAdd {
		return evalFloat(op, from, to, x, y) & Mask(to)
	}
	return evalInteger(op, from, x, y) & Mask(to)
}

func evalInteger(op Op, width int, x, y uint64) uint64 {
	sx, sy := Signed(x, width), Signed(y, width)
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case UDiv, SDiv, URem, SRem:
		return divide(op, x, y, sx, sy)
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << y
	case LShr:
		return x >> y
	case AShr:
		return uint64(sx >> y)
	case Eq, Same:
		return bit(x == y)
	case Ne:
		return bit(x != y)
	case ULt:
		return bit(x < y)
	case ULe:
		return bit(x <= y)
	case SLt:
		return bit(sx < sy)
	case SLe:
		return bit(sx <= sy)
	case SExt:
		return uint64(sx)
	default:
		return x
	}
}

func divide(op Op, x, y uint64, sx, sy int64) uint64 {
	switch {
	case y == 0 && (op == URem || op == SRem):
		return x
	case y == 0 && op == SDiv && sx < 0:
		return 1
	case y == 0:
		return math.MaxUint64
	case op == UDiv:
		return x / y
	case op == URem:
		return x % y
	case op == SDiv:
		return uint64(sx / sy)
	default:
		return uint64(sx % sy)
	}
}

func evalFloat(op Op, from, to int, x, y uint64) uint64 {
	// A float32 sum, product or quotient rounds the same by way of float64.
	fx, fy := FloatValue(x, from), FloatValue(y, from)
	switch op {
	case FAdd:
		return FloatBits(fx+fy, to)
	case FSub:
		return FloatBits(fx-fy, to)
	case FMul:
		return FloatBits(fx*fy, to)
	case FDiv:
		return FloatBits(fx/fy, to)
	case FEq:
		return bit(fx == fy)
	case FLt:
		return bit(fx < fy)
	case FLe:
		return bit(fx <= fy)
	case SToF:
		return integerToFloat(Signed(x, from), to)
	case UToF:
		return integerToFloat(x, to)
	case FToS:
		if whole, limit := math.Trunc(fx), math.Ldexp(1, to-1); whole >= -limit && whole < limit {
			return uint64(int64(whole))
		}
		return 0
	case FToU:
		if whole := math.Trunc(fx); whole > 0 && whole < math.Ldexp(1, to) {
			return uint64(whole)
		}
		return 0
	default:
		return FloatBits(fx, to)
	}
}

// integerToFloat rounds once, which a detour through float64 would not.
func integerToFloat[T int64 | uint64](n T, width int) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(n)))
	}
	return math.Float64bits(float64(n))
}

// FloatValue reads bits as a float of 32 or 64 bits.
func FloatValue(bits uint64, width int) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// FloatBits rounds f to 32 or 64 bits. Every NaN becomes the quiet one with sign and payload clear.
func FloatBits(f float64, width int) uint64 {
	switch {
	case width == 32 && math.IsNaN(f):
		return 0x7fc00000
	case width == 32:
		return uint64(math.Float32bits(float32(f)))
	case math.IsNaN(f):
		return 0x7ff8000000000000
	default:
		return math.Float64bits(f)
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
