package vm

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Flip is another value for a reading, under which the run stays the same until it takes some edge.
type Flip struct {
	Reading
	Edge int32
}

// Study is how a change of one input would turn a run.
type Study struct {
	Flips []Flip
	// Deciding has the readings that go into a branch with a wanted edge, whether or not they can turn it.
	Deciding []Reading
	Work     int
}

const (
	// A reading is followed through so many nodes, for so much work.
	mostDependents, workOfReading = 400, 30_000
	// workOfStudy is the most for all readings, and a third of it for those that decide nothing wanted.
	workOfStudy = 90_000
)

// Study plays a script to see what its inputs decide. The machine must be restored afterwards.
// Unless all is set, it passes over those that have no part in a branch with a wanted edge.
func (r *Machine) Study(s *Script, limit int, wanted func(edge int32) bool, all bool, dice *rand.Rand) (study Study) {
	t := &taint{nodes: append(r.flipper.nodes[:0], node{}), counts: map[ir.InstrID]int32{}, readers: map[ir.InstrID]int32{}}
	r.taint = t
	study.Work = r.Play(s, limit).Work
	r.taint = nil
	f := &r.flipper
	f.reset(t.nodes, wanted, dice)
	dice.Shuffle(len(t.readings), func(i, j int) { t.readings[i], t.readings[j] = t.readings[j], t.readings[i] })
	for _, reading := range t.readings {
		if f.uses[reading.node] == deciding && f.work < workOfStudy {
			study.Deciding, study.Flips = append(study.Deciding, reading), f.flip(study.Flips, reading)
		}
	}
	for _, reading := range t.readings {
		if all && f.uses[reading.node] == tested && f.work < workOfStudy/3 {
			study.Flips = f.flip(study.Flips, reading)
		}
	}
	study.Work += f.work + len(t.nodes)
	return study
}

// use is the most that becomes of a node.
type use uint8

const (
	tested use = iota + 1
	deciding
)

// flipper computes again what depends on one reading.
type flipper struct {
	nodes []node
	uses  []use
	// trial has the bits of each node under the present guess, which are as they were unless it is among dependents.
	trial      []uint64
	depends    []bool
	dependents []label
	dice       *rand.Rand
	work       int
}

func zeros[T any](room []T, n int) []T { return append(room[:0], make([]T, n)...) }

func (f *flipper) reset(nodes []node, wanted func(int32) bool, dice *rand.Rand) {
	f.nodes, f.dice, f.work = nodes, dice, 0
	f.uses, f.trial, f.depends = zeros(f.uses, len(nodes)), zeros(f.trial, len(nodes)), zeros(f.depends, len(nodes))
	for id := len(nodes) - 1; id > 0; id-- {
		if edge := nodes[id].edge; edge >= 0 && wanted(edge^1) {
			f.uses[id] = deciding
		} else if edge >= 0 {
			f.uses[id] = tested
		}
		for _, arg := range nodes[id].args {
			f.uses[arg.label] = max(f.uses[arg.label], f.uses[id])
		}
	}
}

func (f *flipper) flip(flips []Flip, r Reading) []Flip {
	f.findDependents(r.node)
	first, end := len(flips), f.work+workOfReading
	for _, bits := range f.guesses(r) {
		edge := f.turn(r.node, bits)
		if edge >= 0 && !slices.ContainsFunc(flips[first:], func(old Flip) bool { return old.Edge == edge }) {
			flipped := r
			flipped.Mask, flipped.Bits = r.Mask|(r.Bits^bits), bits
			flips = append(flips, Flip{flipped, edge})
		}
		if f.work > end {
			break
		}
	}
	return flips
}

// findDependents lists those that lead to a branch, up to the last that matters.
func (f *flipper) findDependents(source label) {
	clear(f.depends)
	f.depends[source], f.dependents = true, f.dependents[:0]
	id, needed := source+1, 0
	for ; int(id) < len(f.nodes) && len(f.dependents) < mostDependents; id++ {
		if n := &f.nodes[id]; f.uses[id] != 0 && (f.depends[n.args[0].label] || f.depends[n.args[1].label] || f.depends[n.args[2].label]) {
			if f.depends[id], f.dependents = true, append(f.dependents, id); f.uses[id] >= f.uses[source] {
				needed = len(f.dependents)
			}
		}
	}
	f.dependents, f.work = f.dependents[:needed], f.work+int(id-source)/2
}

// guesses returns values for a reading. Those that need no assumption come first.
func (f *flipper) guesses(r Reading) (guesses []uint64) {
	add := func(bits uint64) {
		if changed := (bits ^ r.Bits) & r.open; changed != 0 {
			guesses = append(guesses, r.Bits^changed)
		}
	}
	const near = 60
	nearest := f.dependents[:min(len(f.dependents), near)]
	if len(nearest) > 0 && f.nodes[nearest[0]].op != nil && f.nodes[nearest[0]].op.code.ReadsFloats() {
		f.guessFloats(int(f.nodes[nearest[0]].op.from), nearest, add)
		return guesses
	}
	if r.open > 0xff {
		f.guessWords(r, nearest, add)
	}
	start, stride := f.dice.Uint64(), f.dice.Uint64()|1
	for i := range uint64(256) {
		add(r.Bits&^0xff | (start+i*stride)&0xff)
	}
	slices.SortStableFunc(guesses, func(a, b uint64) int {
		return bits.OnesCount64((a^r.Bits)&^r.free) - bits.OnesCount64((b^r.Bits)&^r.free)
	})
	f.work += 4 * len(guesses)
	return guesses
}

// guessWords proposes single bits, and what the value is combined or compared with.
func (f *flipper) guessWords(r Reading, nearest []label, add func(uint64)) {
	for bit := range bits.Len64(r.open) {
		add(r.Bits ^ 1<<bit)
	}
	for _, id := range nearest {
		if n := &f.nodes[id]; n.op != nil && f.depends[n.args[0].label] != f.depends[n.args[1].label] {
			x, y := n.args[0].bits, n.args[1].bits
			if f.depends[n.args[1].label] {
				x, y = y, x
			}
			add(r.Bits ^ x ^ y)
			add(r.Bits | y)
			add(r.Bits + y - x + 1)
			add(r.Bits + y - x - 1)
		}
	}
}

// guessFloats proposes the numbers that the value meets, and one of each magnitude.
func (f *flipper) guessFloats(width int, nearest []label, add func(uint64)) {
	for _, id := range nearest {
		for i := 0; f.nodes[id].op != nil && i < 2; i++ {
			if o, arg := f.nodes[id].op, f.nodes[id].args[i]; f.depends[arg.label] {
			} else if o.code.ReadsFloats() {
				add(ir.FloatBits(ir.FloatValue(arg.bits, int(o.from)), width))
			} else {
				add(ir.FloatBits(float64(ir.Signed(arg.bits, int(o.from))), width))
			}
		}
	}
	for exponent := range 32 {
		add(ir.FloatBits(math.Ldexp(1, exponent), width))
		add(ir.FloatBits(-math.Ldexp(1, exponent), width))
		add(ir.FloatBits(math.Ldexp(1, -1-exponent), width))
	}
}

// turn returns the first edge that is taken only if a reading has some bits, or -1.
func (f *flipper) turn(source label, bits uint64) int32 {
	f.trial[source] = bits
	arg := func(v *value) uint64 {
		if f.depends[v.label] {
			return f.trial[v.label]
		}
		return v.bits
	}
	for _, id := range f.dependents {
		n := &f.nodes[id]
		switch f.work += 2; {
		case n.edge >= 0 && arg(&n.args[0]) != n.bits:
			return n.edge ^ 1
		case n.edge >= 0:
		case n.op.code == ir.Select:
			f.trial[id] = arg(&n.args[2-arg(&n.args[0])&1])
		default:
			f.trial[id] = n.op.eval(arg(&n.args[0]), arg(&n.args[1]))
		}
	}
	return -1
}
