package term

import "github.com/irqcheck/irqcheck/ir"

// Ite returns x if the boolean c holds, else y.
func (b *Builder) Ite(c, x, y Term) Term {
	switch {
	case c == True || x == y:
		return x
	case c == False:
		return y
	}
	if atom, sign := b.atom(c); sign == no {
		c, x, y = atom, y, x
	}
	x, y = b.Under(c, x), b.unless(c, y)
	if x == y {
		return x
	}
	if b.Width(x) == 1 {
		if t := b.booleanIte(c, x, y); t != 0 {
			return t
		}
	}
	if t := b.mergeItes(c, x, y); t != 0 {
		return t
	}
	return b.intern(Node{Op: ir.Select, Width: b.entries[x].Width, Args: [3]Term{c, x, y}})
}

// unless strips from t the outer ites that are taken only when c holds: the stores
// that a store under c overwrites.
func (b *Builder) unless(c, t Term) Term {
	for b.op(t) == ir.Select && b.decide(b.entries[t].Args[0], c) == yes {
		t = b.entries[t].Args[2]
	}
	return t
}

func (b *Builder) booleanIte(c, x, y Term) Term {
	switch {
	case x == True || x == c:
		return b.disjoin(c, y)
	case y == False || y == c:
		return b.conjoin(c, x)
	case x == False || b.opposite(x, c):
		return b.conjoin(b.Not(c), y)
	case y == True || b.opposite(y, c):
		return b.disjoin(b.Not(c), x)
	case b.opposite(x, y):
		return b.bitwise(ir.Xor, c, y)
	}
	return 0
}

// mergeItes joins Ite(c, x, y) with an arm that is an ite, or returns 0.
func (b *Builder) mergeItes(c, x, y Term) Term {
	if !b.enter() {
		return 0
	}
	defer b.leave()
	if inner := b.Node(y); inner.Op == ir.Select {
		d, then, otherwise := inner.Args[0], inner.Args[1], inner.Args[2]
		guard, branch := b.unchain(c)
		innerGuard, innerBranch := b.unchain(d)
		switch {
		case x == then:
			return b.Ite(b.disjoin(d, c), x, otherwise)
		case guard == innerGuard && b.opposite(branch, innerBranch):
			// Both sides of a branch have stored: after the join the old value is gone.
			return b.Ite(guard, b.Ite(branch, x, then), otherwise)
		case x == otherwise:
			return b.Ite(b.conjoin(d, b.Not(c)), then, x)
		}
	}
	if inner := b.Node(x); inner.Op == ir.Select {
		switch y {
		case inner.Args[2]:
			return b.Ite(b.conjoin(c, inner.Args[0]), inner.Args[1], y)
		case inner.Args[1]:
			return b.Ite(b.conjoin(c, b.Not(inner.Args[0])), inner.Args[2], y)
		}
	}
	return 0
}
