package term

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

const (
	maxFlattened = 3  // conjuncts of a condition that join a guard one by one
	maxFactored  = 16 // conjuncts beyond their common part that Or looks into on each side
)

// conjoin returns And of two booleans. It keeps the guard g as a prefix of the result,
// which is what disjoin and decide look for.
func (b *Builder) conjoin(g, c Term) Term {
	if b.isConst(g) || b.depth(c) > max(b.depth(g), maxFlattened) {
		g, c = c, g
	}
	if g == True || g == False {
		return min(g, c)
	}
	switch b.decide(g, c) {
	case yes:
		return g
	case no:
		return False
	}
	var t Term
	if b.enter() {
		t = b.rewriteConjunction(g, c)
		b.leave()
	}
	if t == 0 {
		t = b.intern(binary(ir.And, 1, g, c))
	}
	return t
}

// rewriteConjunction returns a simpler form of And(g, c), or 0.
func (b *Builder) rewriteConjunction(g, c Term) Term {
	if b.isConjunction(c) && b.depth(c) <= maxFlattened {
		parent, last := b.unchain(c)
		return b.conjoin(b.conjoin(g, parent), last)
	}
	if reduced := b.reduce(g, c); reduced != c {
		return b.conjoin(g, reduced)
	}
	if parent, last := b.unchain(g); b.excludeSiblings(last, c) {
		return b.conjoin(parent, b.Not(b.disjoin(b.Not(last), b.Not(c))))
	}
	// The roles are symmetric while the guard is no path yet, or when both are.
	if !b.isConjunction(g) || b.isConjunction(c) {
		switch b.decide(c, g) {
		case yes:
			return c
		case no:
			return False
		}
		if reduced := b.reduce(c, g); reduced != g {
			return b.conjoin(c, reduced)
		}
	}
	return 0
}

// excludeSiblings reports whether x and y negate short paths with a common start, which Or can join.
func (b *Builder) excludeSiblings(x, y Term) bool {
	x, signX := b.atom(x)
	y, signY := b.atom(y)
	return signX == no && signY == no && max(b.depth(x), b.depth(y)) <= maxFactored && b.commonAncestor(x, y) != True
}

// reduce drops from a negated conjunction c the conjuncts that g implies.
func (b *Builder) reduce(g, c Term) Term {
	inner, sign := b.atom(c)
	if sign == yes || !b.isConjunction(inner) {
		return c
	}
	shared := b.commonAncestor(g, inner)
	if b.depth(inner)-b.depth(shared) > maxFactored {
		return c
	}
	var scratch [maxFactored]Term
	open := slices.DeleteFunc(b.conjuncts(inner, shared, scratch[:]), func(part Term) bool {
		return b.hasConjunct(g, part)
	})
	if len(open) == int(b.depth(inner)) {
		return c
	}
	// Only a shorter conjunction is progress: parts that are conjunctions may unfold.
	if rest := b.rechain(open); b.depth(rest) < b.depth(inner) {
		return b.Not(rest)
	}
	return c
}

// rechain conjoins some conjuncts of one path. They have been compared with each other already.
func (b *Builder) rechain(parts []Term) Term {
	if len(parts) == 0 {
		return True
	}
	g := parts[0]
	for _, part := range parts[1:] {
		g = b.intern(binary(ir.And, 1, g, part))
	}
	return g
}

// disjoin returns Or of two booleans, with their common conjuncts factored out, so that
// the paths that leave a branch join to the guard that they started from.
func (b *Builder) disjoin(x, y Term) Term {
	if b.isConst(x) {
		x, y = y, x
	}
	switch y {
	case True:
		return True
	case False, x:
		return x
	}
	shared := b.commonAncestor(x, y)
	if shared == x || shared == y {
		return shared
	}
	if max(b.depth(x), b.depth(y))-b.depth(shared) > maxFactored {
		return b.disjoinLong(x, y, shared)
	}
	var scratchX, scratchY [maxFactored]Term
	onlyX, onlyY := scratchX[:0], b.conjuncts(y, shared, scratchY[:])
	for _, part := range b.conjuncts(x, shared, scratchX[:]) {
		if i := slices.Index(onlyY, part); i >= 0 {
			shared, onlyY = b.conjoin(shared, part), slices.Delete(onlyY, i, i+1)
		} else {
			onlyX = append(onlyX, part)
		}
	}
	return b.conjoin(shared, b.deMorgan(b.rechain(onlyX), b.rechain(onlyY)))
}

// disjoinLong joins paths that differ in too many conjuncts to look at each.
func (b *Builder) disjoinLong(x, y, shared Term) Term {
	if b.depth(x) > b.depth(y) {
		x, y = y, x
	}
	// The exits of a loop, or the arms of a switch, join one by one. Those so far, x, are
	// every path from shared but the one that goes on, and y is that one or leaves it.
	if parent, last := b.unchain(x); parent == shared {
		goesOn := b.Not(last)
		if b.isRest(goesOn, y, shared) {
			return shared
		}
		if before, exit := b.unchain(y); b.isRest(goesOn, before, shared) {
			return b.conjoin(shared, b.Not(b.conjoin(before, b.Not(exit))))
		}
	}
	either := b.deMorgan(x, y)
	if shared == True || b.isConst(either) {
		return b.conjoin(shared, either)
	}
	// conjoin would only try again to take shared out of the two paths.
	return b.intern(binary(ir.And, 1, shared, either))
}

// isRest reports whether rest is path itself, or what path adds to its ancestor base.
func (b *Builder) isRest(rest, path, base Term) bool {
	length := b.depth(path) - b.depth(base)
	if rest == path || length != b.depth(rest) || length > maxFactored+1 {
		return rest == path
	}
	var scratchRest, scratchPath [maxFactored + 1]Term
	return slices.Equal(b.conjuncts(rest, True, scratchRest[:]), b.conjuncts(path, base, scratchPath[:]))
}

func (b *Builder) deMorgan(x, y Term) Term { return b.Not(b.conjoin(b.Not(x), b.Not(y))) }

// opposite reports whether x is the negation of y.
func (b *Builder) opposite(x, y Term) bool {
	e := &b.entries[max(x, y)]
	return e.Op == Not && e.Args[0] == min(x, y)
}

// Both is And for booleans that are no path guards. It folds constants and little else, at a tenth of the cost.
func (b *Builder) Both(x, y Term) Term {
	switch {
	case x == False || y == False:
		return False
	case x == True || x == y:
		return y
	case y == True:
		return x
	}
	atomX, _ := b.atom(x)
	if atomY, _ := b.atom(y); atomX == atomY {
		return False
	}
	return b.intern(binary(ir.And, 1, x, y))
}

// Either is Or in the manner of Both.
func (b *Builder) Either(x, y Term) Term { return b.Not(b.Both(b.Not(x), b.Not(y))) }
