package term

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Eq returns whether x and y have the same bits.
func (b *Builder) Eq(x, y Term) Term {
	if x == y {
		return True
	}
	if b.entries[x].disjoint(b.entries[y].bounds) {
		return False
	}
	if b.Width(x) == 1 {
		return b.Not(b.bitwise(ir.Xor, x, y))
	}
	x, y = b.ordered(x, y)
	n := binary(ir.Eq, 1, x, y)
	if k, ok := b.Value(y); ok {
		return b.equalsConstant(n, k)
	}
	if t := b.lift(n); t != 0 {
		return t
	}
	baseX, kx := b.offset(x)
	baseY, ky := b.offset(y)
	switch {
	case baseX == baseY:
		return False // with equal offsets they would be one term
	case kx == ky && kx != 0:
		return b.Eq(baseX, baseY)
	}
	if narrowX, narrowY, ok := b.unextend(x, y); ok {
		return b.Eq(narrowX, narrowY)
	}
	if nx, ny := b.Node(x), b.Node(y); nx.Op == Concat && ny.Op == Concat && nx.Args[1] == ny.Args[1] {
		return b.Eq(nx.Args[0], ny.Args[0])
	}
	return b.intern(n)
}

// equalsConstant solves the equation n for its operand's operand where that is exact.
// The bounds of the left side admit k.
func (b *Builder) equalsConstant(n Node, k uint64) Term {
	x := n.Args[0]
	if b.hasList(x) && !slices.Contains(b.listed(x, nil), k) {
		return False
	}
	inner := b.Node(x)
	first, second := inner.Args[0], inner.Args[1]
	equals := func(t Term, k uint64) Term { return b.Eq(t, b.Const(b.Width(t), k)) }
	other, isConst := b.Value(second)
	switch op := inner.Op; {
	case b.favoursArms(x):
		return b.pushIntoArms(n, first)
	case op == Not:
		return equals(first, ^k)
	case op == ir.Add && isConst:
		return equals(first, k-other)
	case op == ir.Xor && isConst:
		return equals(first, k^other)
	case (op == ir.Sub || op == ir.Xor) && k == 0:
		return b.Eq(first, second)
	case op == Concat && isConst:
		return equals(first, k>>b.Width(second))
	case op == Concat && b.isConst(first):
		return equals(second, k)
	case op == ir.SExt:
		if ir.Signed(k, b.Width(first)) != ir.Signed(k, b.Width(x)) {
			return False
		}
		return equals(first, k)
	}
	return b.intern(n)
}

// favoursArms reports whether t is an ite whose arms are better compared with a constant one by one.
func (b *Builder) favoursArms(t Term) bool {
	e := &b.entries[t]
	return e.Op == ir.Select && (b.hasList(t) || e.cases.count == 0 && (b.isConst(e.Args[1]) || b.isConst(e.Args[2])))
}

// unextend drops the leading zeros that x and y share, if that undoes their extension.
func (b *Builder) unextend(x, y Term) (narrowX, narrowY Term, ok bool) {
	width := max(b.unextendedWidth(x), b.unextendedWidth(y))
	if width == b.Width(x) {
		return 0, 0, false
	}
	return b.Resize(x, width), b.Resize(y, width), true
}

func (b *Builder) unextendedWidth(t Term) int {
	switch e := &b.entries[t]; {
	case e.Op == Constant:
		return b.significant(t, t)
	case e.Op == Concat && b.entries[e.Args[0]].hi == 0:
		return b.Width(e.Args[1])
	default:
		return int(e.Width)
	}
}

// orderedRange returns the range of t, shifted so that unsigned order is that of op.
func (b *Builder) orderedRange(op ir.Op, t Term) (lo, hi uint64) {
	e := &b.entries[t]
	sign := uint64(1) << (e.Width - 1)
	switch {
	case op == ir.ULt:
		return e.lo, e.hi
	case (e.lo^e.hi)&sign == 0:
		return e.lo ^ sign, e.hi ^ sign
	case e.Op == ir.SExt:
		half := uint64(1) << (b.Width(e.Args[0]) - 1)
		return sign - half, sign + half - 1
	default:
		return 0, ir.Mask(int(e.Width))
	}
}

// less returns ULt or SLt. A constant ends up on the right, so that a test and its opposite share a term.
func (b *Builder) less(op ir.Op, x, y Term) Term {
	if op == ir.SLt && b.nonNegative(x) && b.nonNegative(y) {
		op = ir.ULt
	}
	loX, hiX := b.orderedRange(op, x)
	loY, hiY := b.orderedRange(op, y)
	switch {
	case x == y || loX >= hiY:
		return False
	case hiX < loY:
		return True
	case b.isConst(x):
		return b.Not(b.less(op, y, b.plus(x, 1)))
	case hiX == loY:
		return b.Not(b.Eq(x, y))
	case b.isConst(y) && loX+1 == loY:
		return b.Eq(x, b.plus(y, ir.Mask(64)))
	}
	n := binary(op, 1, x, y)
	if b.isConst(y) && b.favoursArms(x) {
		return b.pushIntoArms(n, b.entries[x].Args[0])
	}
	if t := b.lift(n); t != 0 {
		return t
	}
	if narrowX, narrowY, ok := b.unextend(x, y); ok {
		return b.less(ir.ULt, narrowX, narrowY)
	}
	return b.intern(n)
}
