package memory_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/term/termtest"
	"github.com/irqcheck/irqcheck/ir"
)

// plain is the reference: an array of bytes, each with an origin.
type plain struct {
	bytes, origins []uint64
	bigEndian      bool
}

func (m plain) shift(i, size int) int {
	if m.bigEndian {
		return 8 * (size - 1 - i)
	}
	return 8 * i
}

func (m plain) load(offset uint64, size int) (bits, origin uint64) {
	for i, value := range m.bytes[offset:][:size] {
		bits |= value << m.shift(i, size)
	}
	return bits, m.origins[offset]
}

func (m plain) store(offset uint64, size int, bits, origin uint64) {
	for i := range size {
		m.bytes[offset+uint64(i)], m.origins[offset+uint64(i)] = bits>>m.shift(i, size)&0xff, origin
	}
}

// cells is an initial content that lets each of its cells be asked for once.
type cells struct {
	left []memory.Cell
	zero int64
}

func (c *cells) Zero() int64 { return c.zero }

func (c *cells) At(offset int64, _ int) memory.Cell {
	i := slices.IndexFunc(c.left, func(c memory.Cell) bool { return c.Offset <= offset && offset < c.Offset+int64(c.Size) })
	cell := c.left[i]
	c.left = slices.Delete(c.left, i, i+1)
	return cell
}

// trial runs random accesses on an object and, for each assignment, on a plain array.
type trial struct {
	*termtest.Pool
	size   int
	object *memory.Object
	plains []plain
}

func newTrial(seed uint64) *trial {
	r := &trial{Pool: termtest.New(seed, 1, 1, 1, 8, 8, 16, 64), size: []int{9, 24, 70, 300}[seed%4]}
	bigEndian := r.Random.IntN(2) == 0
	for range r.Rows {
		r.plains = append(r.plains, plain{make([]uint64, r.size), make([]uint64, r.size), bigEndian})
	}
	initial := &cells{}
	for end := r.Random.IntN(2) * r.Random.IntN(r.size-7); initial.zero < int64(end); {
		size := 1 + r.Random.IntN(8)
		bits, origin := r.Const(8*size, r.Random.Uint64()), r.Const(64, r.Random.Uint64N(2))
		initial.left = append(initial.left, memory.Cell{Offset: initial.zero, Size: size, Value: memory.Value{Bits: bits.Term, Origin: origin.Term}})
		for _, m := range r.plains {
			m.store(uint64(initial.zero), size, bits.Values[0], origin.Values[0])
		}
		initial.zero += int64(size)
	}
	r.object = memory.New(r.Builder, int64(r.size), bigEndian, initial)
	return r
}

// place returns a guard, and an offset that is in bounds when it holds.
func (r *trial) place(size int) (guard, offset termtest.Sample) {
	width := []int{9, 16, 64}[r.Random.IntN(3)]
	constant := func() termtest.Sample { return r.Const(width, r.Random.Uint64N(uint64(r.size))) }
	index := r.Apply(ir.ZExt, width, r.Samples[3+r.Random.IntN(2)], termtest.Sample{})
	switch r.Random.IntN(6) {
	case 0, 1:
		offset = constant()
	case 2:
		offset = r.Ite(r.Samples[r.Random.IntN(3)], constant(), constant())
	case 3:
		offset = r.Apply(ir.Add, width, r.Apply(ir.URem, width, index, constant()), r.Const(width, r.Random.Uint64N(4)))
	default:
		offset = r.Apply(ir.Mul, width, index, r.Const(width, uint64(size)))
	}
	guard = r.Apply(ir.ULe, 1, offset, r.Const(width, uint64(r.size-size)))
	for range r.Random.IntN(3) {
		c := r.Samples[r.Random.IntN(3)]
		guard = r.Apply(ir.And, 1, guard, []termtest.Sample{c, r.Not(c)}[r.Random.IntN(2)])
	}
	return guard, offset
}

func (r *trial) store(guard, offset termtest.Sample, size int, bits termtest.Sample) {
	origin := r.Const(64, r.Random.Uint64N(2)*r.Random.Uint64N(4))
	r.object.Store(guard.Term, offset.Term, size, memory.Value{Bits: bits.Term, Origin: origin.Term})
	for row, m := range r.plains {
		if guard.Values[row] == 1 {
			m.store(offset.Values[row], size, bits.Values[row], origin.Values[row])
		}
	}
}

// fill stores one value to a stretch of elements.
func (r *trial) fill(size int) {
	guard, bits := r.Samples[r.Random.IntN(3)], r.Pick(8*size)
	for i, n := r.Random.IntN(r.size/size), 0; (i+1)*size <= r.size && n < 12; i, n = i+1, n+1 {
		r.store(guard, r.Const(16, uint64(i*size)), size, bits)
	}
}

func TestAgainstPlainBytes(t *testing.T) {
	for seed := range termtest.Seeds(120) {
		r := newTrial(seed)
		evaluators := make([]*term.Evaluator, r.Rows)
		for row := range evaluators {
			evaluators[row] = r.Evaluator(row)
		}
		usual := 1 << r.Random.IntN(4)
		for step := range 30 {
			size := usual
			if seed%3 != 0 && r.Random.IntN(2) == 0 {
				size = 1 + r.Random.IntN(8)
			}
			switch guard, offset := r.place(size); r.Random.IntN(9) {
			case 0:
				r.fill(size)
			case 1, 2, 3, 4:
				r.store(guard, offset, size, r.Pick(8*size))
			default:
				v := r.object.Load(guard.Term, offset.Term, size)
				require.Equal(t, 8*size, r.Builder.Width(v.Bits))
				for row, m := range r.plains {
					if guard.Values[row] == 1 {
						bits, origin := m.load(offset.Values[row], size)
						got := [2]uint64{evaluators[row].Eval(v.Bits), evaluators[row].Eval(v.Origin)}
						require.Equal(t, [2]uint64{bits, origin}, got, "seed %d, step %d", seed, step)
					}
				}
			}
		}
	}
}

func number(b *term.Builder, bits term.Term) memory.Value {
	return memory.Value{Bits: bits, Origin: b.Const(64, 0)}
}

func element(b *term.Builder) term.Term { return b.Apply(ir.Mul, 32, b.Var(32), b.Const(32, 4)) }

func TestStoresUnderOneGuardReplaceEachOther(t *testing.T) {
	for _, symbolic := range []bool{false, true} {
		b := term.New()
		o, guard, offset := memory.New(b, 40_000, false, &cells{}), b.Var(1), b.Const(32, 8)
		if symbolic {
			offset = element(b)
		}
		for range 500 {
			old := o.Load(guard, offset, 4)
			o.Store(guard, offset, 4, number(b, b.Apply(ir.Add, 32, old.Bits, b.Const(32, 1))))
		}
		assert.Equal(t, b.Ite(guard, b.Const(32, 500), b.Const(32, 0)), o.Load(term.True, offset, 4).Bits)
	}
}

func TestBytesOfAWordRejoin(t *testing.T) {
	for _, bigEndian := range []bool{false, true} {
		b := term.New()
		from, to := memory.New(b, 4, bigEndian, &cells{}), memory.New(b, 4, bigEndian, &cells{})
		guard, v := b.Var(1), memory.Value{Bits: b.Var(32), Origin: b.Const(64, 7)}
		from.Store(guard, b.Const(8, 0), 4, v)
		for i := range uint64(4) {
			to.Store(guard, b.Const(8, i), 1, from.Load(guard, b.Const(8, i), 1))
		}
		assert.Equal(t, v, to.Load(guard, b.Const(8, 0), 4))
	}
}

func TestLargeObjectsStaySparse(t *testing.T) {
	b := term.New()
	o, filler := memory.New(b, 1<<32, false, &cells{}), number(b, b.Var(32))
	for i := range uint64(10_000) {
		o.Store(term.True, b.Const(32, 4*i), 4, filler)
	}
	before := b.Len()
	for range 10 {
		o.Store(b.Var(1), element(b), 4, number(b, b.Var(32)))
	}
	o.Load(term.True, element(b), 4)
	o.Load(term.True, b.Const(32, 0xfffffffc), 4)
	assert.Less(t, b.Len()-before, 300)
}

func BenchmarkConstantOffsets(bench *testing.B) {
	b := term.New()
	o, guard := memory.New(b, 4096, false, &cells{}), b.And(b.Var(1), b.Var(1))
	v := number(b, b.Var(32))
	for i := uint64(0); bench.Loop(); i += 4 {
		offset := b.Const(32, i%4096)
		o.Store(guard, offset, 4, v)
		o.Load(guard, offset, 4)
	}
}
