package vm

import "github.com/irqcheck/irqcheck/ir"

// label is the index of the node that has made a value, or zero if no input has gone into it.
type label int32

// node is an input, an operation on what comes from inputs, or a branch on that.
type node struct {
	op   *op // nil for the other two
	args [3]value
	bits uint64
	// edge is the way that a branch has taken, and -1 for the others.
	edge int32
}

// Reading is one input of a run.
type Reading struct {
	Level
	// Count is how often its instruction had run before. Cue is the stimulus whose handler read it, if not negative.
	Count int32
	Cue   int
	// Again is set if its activation has had one from the same instruction before.
	Again      bool
	activation int32
	open, free uint64
	node       label
}

// taint follows inputs through one run.
type taint struct {
	nodes           []node
	readings        []Reading
	counts, readers map[ir.InstrID]int32
}

const (
	mostNodes = 1 << 15
	// mostReadings is how many of one instruction are followed. Of the later ones, ever fewer are.
	mostReadings = 24
)

func (t *taint) add(n node) label {
	if len(t.nodes) == mostNodes {
		return 0
	}
	t.nodes = append(t.nodes, n)
	return label(len(t.nodes) - 1)
}

func (t *taint) read(r Reading) label {
	r.Count = t.counts[r.Instr]
	r.Again, t.readers[r.Instr] = r.Count > 0 && t.readers[r.Instr] == r.activation, r.activation
	if t.counts[r.Instr]++; r.Count >= mostReadings && r.Count&(r.Count-1) != 0 {
		return 0
	}
	if r.node = t.add(node{bits: r.Bits, edge: -1}); r.node != 0 {
		t.readings = append(t.readings, r)
	}
	return r.node
}

func (t *taint) derive(o *op, x, y, z *value, bits uint64) label {
	return t.add(node{o, [3]value{*x, *y, *z}, bits, -1})
}

func (t *taint) test(condition label, edge int32) {
	t.add(node{args: [3]value{{label: condition}}, bits: uint64(1 - edge&1), edge: edge})
}

// confirm keeps the label of what is loaded only if that is just what was stored.
func (t *taint) confirm(v value) label {
	if t.nodes[v.label].bits != v.bits {
		return 0
	}
	return v.label
}
