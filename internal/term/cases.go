package term

import (
	"maps"
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	maxListed = 32            // values kept for one term
	unlisted  = math.MaxUint8 // the count of an ite of constants that has more
	maxLeaves = 16            // of a tree that any operation is lifted over
)

// caseSet lists the values of a term that is built from constants by ites, and by
// operations whose other operand is constant.
type caseSet struct {
	start  int32 // in Builder.values, where they ascend; unused for a constant
	count  uint8 // 0 for any other term
	leaves uint8 // if the term is a tree of ites on at most maxLeaves constants, else 0
}

// Cases returns, in ascending order, the constants that t chooses among. It fails if
// there are more than limit, or if t is not such a choice. A boolean has both values.
func (b *Builder) Cases(t Term, limit int) ([]uint64, bool) {
	var values []uint64
	switch e := &b.entries[t]; {
	case e.Op == Constant:
		values = []uint64{e.lo}
	case e.Width == 1:
		values = []uint64{0, 1}
	case e.cases.count == unlisted:
		values = b.collectCases(t, limit)
	default:
		values = slices.Clone(b.listed(t, nil))
	}
	if len(values) == 0 || len(values) > limit {
		return nil, false
	}
	return values, true
}

// listed returns the values kept for t, if any. That of a constant is appended to scratch.
func (b *Builder) listed(t Term, scratch []uint64) []uint64 {
	switch e := &b.entries[t]; {
	case e.Op == Constant:
		return append(scratch, e.lo)
	case e.cases.count == unlisted:
		return nil
	default:
		return b.values[e.cases.start:][:e.cases.count]
	}
}

// hasList reports whether t is not constant and its values are kept.
func (b *Builder) hasList(t Term) bool {
	count := b.entries[t].cases.count
	return count > 1 && count != unlisted
}

// collectCases walks an unlisted ite. It stops early once it has more than limit values.
func (b *Builder) collectCases(root Term, limit int) []uint64 {
	values, seen := map[uint64]bool{}, map[Term]bool{}
	for stack := []Term{root}; len(stack) > 0 && len(values) <= limit; {
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[t] {
			continue
		}
		seen[t] = true
		if e := &b.entries[t]; e.cases.count == unlisted {
			stack = append(stack, e.Args[2], e.Args[1])
		}
		for _, v := range b.listed(t, nil) {
			values[v] = true
		}
	}
	return slices.Sorted(maps.Keys(values))
}

// findCases fills in the cases of a new entry, and tightens its bounds with them.
func (b *Builder) findCases(e *entry) {
	if e.Op == ir.Select {
		e.cases = b.uniteCases(e.Args[1], e.Args[2])
		return
	}
	varying, ok := b.soleVarying(e.Node)
	if !ok || !b.hasList(e.Args[varying]) {
		return
	}
	var scratch [maxListed]uint64
	values := scratch[:0]
	args := [3]uint64{b.entries[e.Args[0]].lo, b.entries[e.Args[1]].lo}
	for _, args[varying] = range b.listed(e.Args[varying], nil) {
		values = append(values, b.eval(e.Node, args))
	}
	slices.Sort(values)
	values = slices.Compact(values)
	hull := exactly(int(e.Width), values[0])
	for _, v := range values[1:] {
		hull = hull.union(exactly(int(e.Width), v))
	}
	e.bounds = e.intersect(hull)
	e.cases = b.keepCases(values)
}

// soleVarying returns the index of the only operand of a unary or binary n that is not constant.
func (b *Builder) soleVarying(n Node) (int, bool) {
	if n.Args[1] == 0 || b.isConst(n.Args[1]) {
		return 0, true
	}
	return 1, b.isConst(n.Args[0])
}

func (b *Builder) uniteCases(x, y Term) caseSet {
	cx, cy := b.entries[x].cases, b.entries[y].cases
	if cx.count == 0 || cy.count == 0 {
		return caseSet{}
	}
	if cx.count == unlisted || cy.count == unlisted {
		return caseSet{count: unlisted}
	}
	var scratch [2 * maxListed]uint64
	var oneX, oneY [1]uint64
	values := append(append(scratch[:0], b.listed(x, oneX[:0])...), b.listed(y, oneY[:0])...)
	slices.Sort(values)
	values = slices.Compact(values)

	var set caseSet
	switch {
	case len(values) > maxListed:
		return caseSet{count: unlisted}
	case len(values) == int(cx.count):
		set = cx
	case len(values) == int(cy.count):
		set = cy
	default:
		set = b.keepCases(values)
	}
	if set.leaves = cx.leaves + cy.leaves; cx.leaves == 0 || cy.leaves == 0 || set.leaves > maxLeaves {
		set.leaves = 0
	}
	return set
}

func (b *Builder) keepCases(values []uint64) caseSet {
	set := caseSet{start: int32(len(b.values)), count: uint8(len(values))}
	b.values = append(b.values, values...)
	return set
}

// lift moves a unary or binary operation to the leaves of operands that are small
// trees of constants. It returns 0 if they are not.
func (b *Builder) lift(n Node) Term {
	leaves := int(b.entries[n.Args[0]].cases.leaves)
	if n.Args[1] != 0 {
		leaves *= int(b.entries[n.Args[1]].cases.leaves)
	}
	if leaves == 0 || leaves > maxLeaves {
		return 0
	}
	return b.liftLeaves(n)
}

func (b *Builder) liftLeaves(n Node) Term {
	x, y := &b.entries[n.Args[0]], &b.entries[n.Args[1]]
	var cond Term
	switch {
	case x.Op == ir.Select:
		cond = x.Args[0]
	case y.Op == ir.Select:
		cond = y.Args[0]
	default:
		return b.Const(int(n.Width), b.eval(n, [3]uint64{x.lo, y.lo}))
	}
	then, otherwise := b.split(n, cond)
	return b.Ite(cond, b.liftLeaves(then), b.liftLeaves(otherwise))
}

// split returns n with each operand that is an ite on cond replaced by its first arm, and by its second.
func (b *Builder) split(n Node, cond Term) (then, otherwise Node) {
	then, otherwise = n, n
	for i, arg := range n.Args[:2] {
		if e := &b.entries[arg]; e.Op == ir.Select && e.Args[0] == cond {
			then.Args[i], otherwise.Args[i] = e.Args[1], e.Args[2]
		}
	}
	return then, otherwise
}

// pushIntoArms turns an operation on ites over cond into an ite of operations.
func (b *Builder) pushIntoArms(n Node, cond Term) Term {
	return b.push(n, func() Term {
		then, otherwise := b.split(n, cond)
		return b.Ite(cond, b.build(n, then.Args), b.build(n, otherwise.Args))
	})
}
