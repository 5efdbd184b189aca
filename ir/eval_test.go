package ir

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEvalAgreesWithGoOnEveryPairOfBytes(t *testing.T) {
	for pair := range 1 << 16 {
		x, y := uint8(pair>>8), uint8(pair)
		sx, sy := int8(x), int8(y)
		want := [Same + 1]uint8{
			Copy: x, Add: x + y, Sub: x - y, Mul: x * y, And: x & y, Or: x | y, Xor: x ^ y,
			Shl: x << y, LShr: x >> y, AShr: uint8(sx >> y), UDiv: 0xff, URem: x, SRem: x, SDiv: 0xff + 2*(x>>7),
			Eq: uint8(bit(x == y)), Same: uint8(bit(x == y)), Ne: uint8(bit(x != y)), ULt: uint8(bit(x < y)),
			ULe: uint8(bit(x <= y)), SLt: uint8(bit(sx < sy)), SLe: uint8(bit(sx <= sy)),
		}
		if y != 0 {
			want[UDiv], want[URem], want[SDiv], want[SRem] = x/y, x%y, uint8(sx/sy), uint8(sx%sy)
		}
		for op := Copy; op <= Same; op++ {
			if got := Eval(op, 8, 8, uint64(x), uint64(y)); got != uint64(want[op]) {
				t.Fatalf("%s %d, %d = %d, want %d", op, x, y, got, want[op])
			}
		}
	}
}

func TestEvalAtTheEdges(t *testing.T) {
	single := func(f float32) uint64 { return uint64(math.Float32bits(f)) }
	double := math.Float64bits
	for _, c := range []struct {
		op         Op
		from, to   int
		x, y, want uint64
	}{
		{SDiv, 64, 64, 1 << 63, math.MaxUint64, 1 << 63},
		{SRem, 64, 64, 1 << 63, math.MaxUint64, 0},
		{SExt, 8, 16, 0x80, 0, 0xff80},
		{ZExt, 8, 16, 0x80, 0, 0x80},
		{Trunc, 16, 8, 0x1234, 0, 0x34},
		{FAdd, 32, 32, single(1 << 24), single(1), single(1 << 24)},
		{FSub, 64, 64, double(1), double(3), double(-2)},
		{FMul, 64, 64, double(1.5), double(3), double(4.5)},
		{FDiv, 32, 32, 0, 0, 0x7fc00000},
		{FEq, 32, 1, 0x7fc00000, 0x7fc00000, 0},
		{FLt, 32, 1, 0x80000000, 0, 0},
		{FLe, 32, 1, 0, 0x80000000, 1},
		{SToF, 8, 32, 0xff, 0, single(-1)},
		{UToF, 64, 32, 1<<60 + 1<<36 + 1, 0, single(1<<60 + 1<<37)},
		{FToS, 64, 8, double(-128.9), 0, 0x80},
		{FToS, 64, 8, double(128), 0, 0},
		{FToU, 64, 8, double(255.9), 0, 255},
		{FToU, 64, 8, double(-1), 0, 0},
		{FToF, 64, 32, double(0.1), 0, single(0.1)},
	} {
		assert.Equal(t, c.want, Eval(c.op, c.from, c.to, c.x, c.y), "%s %#x, %#x", c.op, c.x, c.y)
	}
}
