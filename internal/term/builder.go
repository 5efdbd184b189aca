package term

import (
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

// Term is a handle on an expression in one Builder. Zero is no term.
type Term int32

// The boolean constants are the same in every builder.
const (
	False Term = 1
	True  Term = 2
)

// The operations that terms have beyond those of package ir. Of the latter, Copy, Ne,
// ULe, SLe, Same, ZExt, Trunc and ToPointer never occur, nor does Or on booleans.
const (
	Constant ir.Op = iota + 128
	Variable
	Not
	Extract // the bits of the operand from Node.Low upward
	Concat  // the first operand above the second
)

// Node is the outermost operation of a term.
type Node struct {
	Op    ir.Op
	Width uint8
	Low   uint8
	Args  [3]Term
}

// entry is all that a builder knows of one term.
type entry struct {
	Node
	bounds
	link
	cases caseSet
}

// Builder owns terms. It is not safe to extend from several goroutines.
type Builder struct {
	entries []entry
	slots   []slot   // open addressing over entries; the length is a power of two
	values  []uint64 // the members of every caseSet
	pushed  map[Node]Term
	// Abandoned is set by a user that has given up on a term that would be too large, and made a wrong one.
	Abandoned bool

	nesting int // of rewrites that may cause others
	spent   int // how many of those the outermost one has caused
}

// slot repeats the hash, so that a miss or a resize touches no entry.
type slot struct {
	hash uint32
	term Term
}

// mostReused is the most terms of a builder whose memory is used again.
const mostReused = 1 << 12

// released holds builders that are empty but for the room that they have.
var released = sync.Pool{New: func() any { return &Builder{entries: make([]entry, 1, 64), slots: make([]slot, 128)} }}

// Release lets a later builder have the memory of this one, which must not be used again.
func (b *Builder) Release() {
	if len(b.entries) <= mostReused {
		clear(b.slots)
		clear(b.pushed)
		released.Put(&Builder{entries: append(b.entries[:0], entry{}), slots: b.slots, values: b.values[:0], pushed: b.pushed})
	}
	*b = Builder{}
}

// New returns a builder that holds only False and True.
func New() *Builder {
	b := released.Get().(*Builder)
	b.constant(1, 0)
	b.constant(1, 1)
	return b
}

// Len returns a number above every term of the builder.
func (b *Builder) Len() int { return len(b.entries) }

// Node returns the outermost operation of t.
func (b *Builder) Node(t Term) Node { return b.entries[t].Node }

// Width returns the number of bits in t.
func (b *Builder) Width(t Term) int { return int(b.entries[t].Width) }

// IsVar reports whether t is a variable.
func (b *Builder) IsVar(t Term) bool { return b.op(t) == Variable }

// Operands returns the operands of t, padded with zeros.
func (b *Builder) Operands(t Term) [3]Term { return b.entries[t].Args }

// Value returns the bits of t if it is a constant.
func (b *Builder) Value(t Term) (uint64, bool) {
	if e := &b.entries[t]; e.Op == Constant {
		return e.lo, true
	}
	return 0, false
}

// Bool returns True or False.
func (b *Builder) Bool(value bool) Term {
	if value {
		return True
	}
	return False
}

// Const returns the low width bits of bits as a constant.
func (b *Builder) Const(width int, bits uint64) Term {
	if width == 1 {
		return False + Term(bits&1)
	}
	return b.constant(width, bits&ir.Mask(width))
}

// Var returns a new variable.
func (b *Builder) Var(width int) Term {
	return b.add(&entry{Node: Node{Op: Variable, Width: uint8(width)}, bounds: anything(width), link: chainStart})
}

func (b *Builder) op(t Term) ir.Op { return b.entries[t].Op }

func (b *Builder) isConst(t Term) bool { return b.op(t) == Constant }

func (b *Builder) constant(width int, bits uint64) Term {
	hash := mix(bits, uint64(width))
	mask := uint32(len(b.slots) - 1)
	i := hash & mask
	for ; b.slots[i].term != 0; i = (i + 1) & mask {
		if s := b.slots[i]; s.hash == hash {
			if e := &b.entries[s.term]; e.Op == Constant && e.lo == bits && int(e.Width) == width {
				return s.term
			}
		}
	}
	return b.insert(i, hash, &entry{
		Node:   Node{Op: Constant, Width: uint8(width)},
		bounds: exactly(width, bits),
		cases:  caseSet{leaves: 1, count: 1},
	})
}

func binary(op ir.Op, width int, x, y Term) Node {
	return Node{Op: op, Width: uint8(width), Args: [3]Term{x, y}}
}

// intern returns the term for n without rewriting it, or a constant if it can have only one value.
func (b *Builder) intern(n Node) Term {
	hash := mix(uint64(n.Args[0])<<32|uint64(n.Args[1]),
		uint64(n.Args[2])<<32|uint64(n.Op)<<16|uint64(n.Low)<<8|uint64(n.Width))
	mask := uint32(len(b.slots) - 1)
	i := hash & mask
	for ; b.slots[i].term != 0; i = (i + 1) & mask {
		if s := b.slots[i]; s.hash == hash && b.entries[s.term].Node == n {
			return s.term
		}
	}
	e := entry{Node: n, bounds: b.boundsOf(n), link: chainStart}
	if e.lo != e.hi && n.Width > 1 {
		b.findCases(&e)
	}
	if e.lo == e.hi {
		return b.Const(int(n.Width), e.lo)
	}
	t := b.insert(i, hash, &e)
	if b.isConjunction(t) {
		b.extendChain(t)
	}
	return t
}

func mix(x, y uint64) uint32 {
	h := (x ^ y*0xd6e8feb86659fd93) * 0x9e3779b97f4a7c15
	return uint32((h ^ h>>32) * 0xd6e8feb86659fd93 >> 32)
}

func (b *Builder) add(e *entry) Term {
	if len(b.entries) == cap(b.entries) {
		// append would grow a large slice by a quarter, and so copy it far more often.
		b.entries = append(make([]entry, 0, 2*len(b.entries)), b.entries...)
	}
	b.entries = append(b.entries, *e)
	return Term(len(b.entries) - 1)
}

func (b *Builder) insert(free, hash uint32, e *entry) Term {
	t := b.add(e)
	b.slots[free] = slot{hash, t}
	if 2*len(b.entries) > len(b.slots) {
		b.growSlots()
	}
	return t
}

func (b *Builder) growSlots() {
	old := b.slots
	b.slots = make([]slot, 2*len(old))
	mask := uint32(len(b.slots) - 1)
	for _, s := range old {
		if s.term == 0 {
			continue
		}
		i := s.hash & mask
		for b.slots[i].term != 0 {
			i = (i + 1) & mask
		}
		b.slots[i] = s
	}
}

// Rewrites cause other rewrites. These limits give each operation a constant cost at worst.
const (
	maxNesting = 48
	maxSpent   = 2048
)

// enter reports whether there is room for another rewrite. If so, leave must follow.
func (b *Builder) enter() bool {
	if b.nesting == 0 {
		b.spent = 0
	}
	if b.nesting >= maxNesting || b.spent >= maxSpent {
		return false
	}
	b.nesting++
	b.spent++
	return true
}

func (b *Builder) leave() { b.nesting-- }

// push returns rewrite(), which moves n into its operands. The result is remembered, so
// that shared operands are rewritten once and a chain that grows costs only its new links.
func (b *Builder) push(n Node, rewrite func() Term) Term {
	if t, ok := b.pushed[n]; ok {
		return t
	}
	if !b.enter() {
		return b.intern(n)
	}
	t := rewrite()
	b.leave()
	if b.pushed == nil {
		b.pushed = map[Node]Term{}
	}
	b.pushed[n] = t
	return t
}

// eval returns the bits of n, which has operands, given theirs.
func (b *Builder) eval(n Node, args [3]uint64) uint64 {
	switch n.Op {
	case Not:
		return ^args[0] & ir.Mask(int(n.Width))
	case Extract:
		return args[0] >> n.Low & ir.Mask(int(n.Width))
	case Concat:
		return args[0]<<b.Width(n.Args[1]) | args[1]
	case ir.Select:
		return args[2-args[0]]
	default:
		return ir.Eval(n.Op, b.Width(n.Args[0]), int(n.Width), args[0], args[1])
	}
}

// build returns the operation of n on other operands, rewritten.
func (b *Builder) build(n Node, args [3]Term) Term {
	switch n.Op {
	case Not:
		return b.Not(args[0])
	case Extract:
		return b.Extract(args[0], int(n.Low), int(n.Width))
	case Concat:
		return b.Concat(args[0], args[1])
	case ir.Select:
		return b.Ite(args[0], args[1], args[2])
	default:
		return b.Apply(n.Op, int(n.Width), args[0], args[1])
	}
}
