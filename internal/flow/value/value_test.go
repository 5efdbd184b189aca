package value

import (
	"math/rand/v2"
	"testing"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/stretchr/testify/require"
)

var widths = []int{1, 3, 4, 8, 16, 32, 64}

// sample returns a set together with some words that it must hold.
func sample(r *rand.Rand, width int) (Number, []uint64) {
	var n Number
	var words []uint64
	base := []uint64{0, 0, 1 << (width - 1), r.Uint64()}[r.IntN(4)]
	step := []uint64{1, 1, 2, 3, 12, r.Uint64()}[r.IntN(6)]
	for range 1 + r.IntN(4) {
		word := (base + step*uint64(r.IntN(12)-3)) & ir.Mask(width)
		n, words = n.Join(Exactly(width, word)), append(words, word)
	}
	switch r.IntN(8) {
	case 0:
		n = Any(width)
	case 1:
		n = WithBits(width, n.Zeros, n.Ones)
	}
	return n, words
}

func TestOperationsHoldEveryConcreteResult(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300_000 {
		op := ir.Op(1 + r.IntN(int(ir.ToPointer)))
		from := widths[r.IntN(len(widths))]
		x, xs := sample(r, from)
		y, ys := sample(r, from)
		to := from
		switch {
		case op >= ir.Eq && op <= ir.Same:
			to = 1
		case op == ir.ZExt || op == ir.SExt:
			to, y, ys = from+r.IntN(65-from), x, xs
		case op == ir.Trunc:
			to, y, ys = 1+r.IntN(from), x, xs
		}
		result := Compute(op, to, x, y)
		for _, a := range xs {
			for _, b := range ys {
				word := ir.Eval(op, from, to, a, b)
				seen, _ := sample(r, to)
				seen = Exactly(to, word).Join([]Number{{}, seen}[r.IntN(2)])
				binary := op > ir.Copy && op <= ir.Same
				if !result.Has(word) || !causing(op, seen, x, y, false).Has(a) || binary && !causing(op, seen, y, x, true).Has(b) {
					t.Fatalf("op %d on %#x in %+v and %#x in %+v gives %#x; computed %+v, seen %+v", op, a, x, b, y, word, result, seen)
				}
			}
		}
	}
}

func TestLatticeKeepsEveryWord(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 100_000 {
		width := widths[r.IntN(len(widths))]
		x, xs := sample(r, width)
		y, ys := sample(r, width)
		join, meet, wide := x.Join(y), x.Meet(y), x.widen(y, []uint64{5, 100})
		lo, hi := join.Bounds()
		for _, word := range append(xs, ys...) {
			if !join.Has(word) || !wide.Has(word) || word < lo || word > hi ||
				x.Has(word) && y.Has(word) && !meet.Has(word) || x.Covers(y) && !x.Has(word) {
				t.Fatalf("%#x is lost from %+v and %+v", word, x, y)
			}
		}
	}
}

func TestCounterStopsAtThreshold(t *testing.T) {
	var index Growing
	for next := Exactly(8, 0); index.Add(Of(next), 2, []uint64{15, 16}); {
		next = index.Plain.Plus(1).without(16)
	}
	require.Equal(t, Between(8, 0, 15), index.Plain)
}

func TestCounterWithoutLimitSettles(t *testing.T) {
	var counter Growing
	for next := Exactly(64, 7); counter.Add(Of(next), 2, nil); {
		next = counter.Plain.Plus(3)
	}
	require.Equal(t, Any(64), counter.Plain)
	require.Less(t, counter.changes, 10)
}

func TestOriginsFollowTheRules(t *testing.T) {
	array := &ir.Object{ID: 2, Storage: ir.Local}
	pointer, index := Into(array, Exactly(16, 100)), Of(Between(16, 0, 3))
	require.Equal(t, Into(array, Between(16, 100, 103)), Apply(ir.Add, 16, index, pointer))
	require.Equal(t, Of(Exactly(16, 0)), Apply(ir.Sub, 16, pointer, pointer))
	require.Equal(t, Of(Any(1)), Apply(ir.Same, 1, pointer, pointer), "two instances share an address")
	fixed := Apply(ir.ToPointer, 16, index, index)
	require.Equal(t, Value{Plain: Exactly(16, 0), Parts: []Part{{Object: ir.Device, Bits: Between(16, 1, 3)}}}, fixed)
}
