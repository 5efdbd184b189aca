package term

import "github.com/irqcheck/irqcheck/ir"

// link places a boolean in the tree of path guards. The parent of And(g, c) is g, and
// that of any other boolean is True. Jump pointers (Myers' skew-binary scheme) find an
// ancestor in logarithmic time, however long the path.
type link struct {
	depth   int32
	jump    Term
	lastUse Term // the newest conjunction that adds this term or its negation
	prevUse Term // of a conjunction: the one before it that adds the same
}

var chainStart = link{depth: 1, jump: True}

func (b *Builder) isConjunction(t Term) bool {
	e := &b.entries[t]
	return e.Op == ir.And && e.Width == 1
}

func (b *Builder) depth(t Term) int32 { return b.entries[t].depth }

// unchain returns the parent of a boolean and the conjunct that it adds.
func (b *Builder) unchain(t Term) (parent, conjunct Term) {
	if e := &b.entries[t]; e.Op == ir.And {
		return e.Args[0], e.Args[1]
	}
	return True, t
}

// atom strips a negation from a boolean.
func (b *Builder) atom(t Term) (atom Term, sign truth) {
	if e := &b.entries[t]; e.Op == Not {
		return e.Args[0], no
	}
	return t, yes
}

func (b *Builder) extendChain(t Term) {
	e := &b.entries[t]
	parent := &b.entries[e.Args[0]]
	e.depth, e.jump = parent.depth+1, e.Args[0]
	if up := &b.entries[parent.jump]; parent.jump != True && parent.depth-up.depth == up.depth-b.depth(up.jump) {
		e.jump = up.jump
	}
	atom, _ := b.atom(e.Args[1])
	e.prevUse, b.entries[atom].lastUse = b.entries[atom].lastUse, t
}

// ancestor returns the ancestor of t at the given depth, or t if it is not that deep.
func (b *Builder) ancestor(t Term, depth int32) Term {
	for b.depth(t) > depth {
		if jump := b.entries[t].jump; b.depth(jump) >= depth {
			t = jump
		} else {
			t, _ = b.unchain(t)
		}
	}
	return t
}

// commonAncestor returns the longest guard that both x and y extend.
func (b *Builder) commonAncestor(x, y Term) Term {
	x, y = b.ancestor(x, b.depth(y)), b.ancestor(y, b.depth(x))
	for x != y {
		if jx, jy := b.entries[x].jump, b.entries[y].jump; jx != jy {
			x, y = jx, jy
		} else {
			x, _ = b.unchain(x)
			y, _ = b.unchain(y)
		}
	}
	return x
}

// conjuncts fills into with what t adds to its ancestor base, oldest first.
func (b *Builder) conjuncts(t, base Term, into []Term) []Term {
	into = into[:b.depth(t)-b.depth(base)]
	for i := len(into) - 1; i >= 0; i-- {
		t, into[i] = b.unchain(t)
	}
	return into
}
