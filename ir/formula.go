package ir

import "iter"

// FormulaBits is the width of every part of a formula.
const FormulaBits = 16

// Formula is a function of control bits: a constant if Op is zero, one of the leaves [ByteAt], [Written]
// and [Covered], or else a pure instruction on Args. Comparisons give 0 or 1, and Select tests its
// first argument against zero.
type Formula struct {
	Op      Op
	Value   uint16
	Address uint64
	Args    []*Formula
}

// Number returns a constant.
func Number(n uint16) *Formula { return &Formula{Value: n} }

// Apply returns a pure instruction on formulas.
func Apply(op Op, args ...*Formula) *Formula { return &Formula{Op: op, Args: args} }

// ByteAt is the byte that is stored at an address. Only its Control bits may matter.
func ByteAt(address uint64) *Formula { return &Formula{Op: Load, Address: address} }

// Covered is, in a [Rule], the bits of the byte at an address that the write in hand covers.
func Covered(address uint64) *Formula { return &Formula{Op: SetBits, Address: address} }

// Written is, in a [Rule], what the write in hand has for those bits. The others are zero.
func Written(address uint64) *Formula { return &Formula{Op: Store, Address: address} }

// AnyOf is 1 while one of the tests holds, and else 0.
func AnyOf(tests ...Bits) *Formula {
	some := Number(0)
	for i, test := range tests {
		holds := Apply(Eq, Apply(And, ByteAt(test.Address), Number(uint16(test.Mask))), Number(uint16(test.Value)))
		if i > 0 {
			holds = Apply(Or, some, holds)
		}
		some = holds
	}
	return some
}

// Reads yields the address of each stored byte in a formula, which may be nil, with the bits of it that can matter.
func (f *Formula) Reads() iter.Seq2[uint64, uint8] {
	return func(yield func(uint64, uint8) bool) { f.reads(0xff, yield) }
}

func (f *Formula) reads(bits uint8, yield func(uint64, uint8) bool) bool {
	switch {
	case f == nil:
		return true
	case f.Op == Load:
		return yield(f.Address, bits)
	case f.Op == And && f.Args[1].Op == 0:
		return f.Args[0].reads(uint8(f.Args[1].Value), yield)
	}
	for _, arg := range f.Args {
		if !arg.reads(0xff, yield) {
			return false
		}
	}
	return true
}
