package term

import "github.com/irqcheck/irqcheck/ir"

// Resize returns x zero-extended or truncated to width bits.
func (b *Builder) Resize(x Term, width int) Term {
	switch e := &b.entries[x]; {
	case int(e.Width) == width:
		return x
	case e.Op == Constant:
		return b.Const(width, e.lo)
	case int(e.Width) > width:
		return b.Extract(x, 0, width)
	default:
		return b.Concat(b.Const(width-int(e.Width), 0), x)
	}
}

// place returns width bits that hold x from bit low upward, and zeros elsewhere.
func (b *Builder) place(x Term, low, width int) Term {
	if low > 0 {
		x = b.Concat(x, b.Const(low, 0))
	}
	return b.Resize(x, width)
}

func (b *Builder) signExtend(x Term, width int) Term {
	switch {
	case width <= b.Width(x) || b.nonNegative(x):
		return b.Resize(x, width)
	case b.op(x) == ir.SExt:
		x = b.entries[x].Args[0]
	}
	return b.intern(binary(ir.SExt, width, x, 0))
}

// Extract returns width bits of x, from bit low upward.
func (b *Builder) Extract(x Term, low, width int) Term {
	e := &b.entries[x]
	if width == int(e.Width) {
		return x
	}
	if mask := ir.Mask(width); (e.zeros|e.ones)>>low&mask == mask {
		return b.Const(width, e.ones>>low)
	}
	n := Node{Op: Extract, Width: uint8(width), Low: uint8(low), Args: [3]Term{x}}
	if t := b.lift(n); t != 0 {
		return t
	}
	inner := b.Node(x)
	first, second := inner.Args[0], inner.Args[1]
	switch inner.Op {
	case Extract:
		return b.Extract(first, low+int(inner.Low), width)
	case Concat:
		return b.extractFromConcat(first, second, low, width)
	case Not:
		return b.Not(b.Extract(first, low, width))
	case ir.SExt:
		from := min(low, b.Width(first)-1)
		return b.Apply(ir.SExt, width, b.Extract(first, from, min(width, b.Width(first)-from)), 0)
	case ir.Select:
		if b.cutsWell(second) || b.cutsWell(inner.Args[2]) || b.isMasking(second) || b.isMasking(inner.Args[2]) {
			return b.pushIntoArms(n, first)
		}
	case ir.And, ir.Or, ir.Xor:
		if b.cutsWell(first) || b.cutsWell(second) {
			return b.extractFromOperands(n, inner)
		}
	case ir.Add, ir.Sub, ir.Mul:
		// This undoes C's promotion of narrow operands.
		if low == 0 && b.cutsWell(first) && b.cutsWell(second) {
			return b.extractFromOperands(n, inner)
		}
	}
	return b.intern(n)
}

// cutsWell reports whether a piece of t is likely to be simpler than t.
func (b *Builder) cutsWell(t Term) bool {
	e := &b.entries[t]
	return e.cases.leaves > 0 || e.Op == Concat || e.Op == ir.SExt
}

// isMasking reports whether t sets or clears fixed bits, as a store to a flag register does.
func (b *Builder) isMasking(t Term) bool {
	e := &b.entries[t]
	return (e.Op == ir.And || e.Op == ir.Or) && b.isConst(e.Args[1])
}

func (b *Builder) extractFromOperands(n, inner Node) Term {
	return b.push(n, func() Term {
		low, width := int(n.Low), int(n.Width)
		return b.Apply(inner.Op, width, b.Extract(inner.Args[0], low, width), b.Extract(inner.Args[1], low, width))
	})
}

func (b *Builder) extractFromConcat(upper, lower Term, low, width int) Term {
	switch border := b.Width(lower); {
	case low >= border:
		return b.Extract(upper, low-border, width)
	case low+width <= border:
		return b.Extract(lower, low, width)
	default:
		return b.Concat(b.Extract(upper, 0, low+width-border), b.Extract(lower, low, border-low))
	}
}

// Concat returns the bits of high above those of low; at most 64 in all.
func (b *Builder) Concat(high, low Term) Term {
	// Concatenations nest to the right, so that neighbouring pieces are found and fused.
	if n := b.Node(high); n.Op == Concat {
		return b.Concat(n.Args[0], b.Concat(n.Args[1], low))
	}
	if t := b.fuse(high, low); t != 0 {
		return t
	}
	if n := b.Node(low); n.Op == Concat {
		if t := b.fuse(high, n.Args[0]); t != 0 && b.op(t) != Concat {
			return b.Concat(t, n.Args[1])
		}
	}
	return b.intern(binary(Concat, b.Width(high)+b.Width(low), high, low))
}

// fuse returns two neighbouring pieces as one, or 0.
func (b *Builder) fuse(high, low Term) Term {
	h, l := b.Node(high), b.Node(low)
	width := int(h.Width + l.Width)
	n := binary(Concat, width, high, low)
	if h.Op == ir.Select && l.Op == ir.Select && h.Args[0] == l.Args[0] {
		return b.pushIntoArms(n, h.Args[0])
	}
	if t := b.lift(n); t != 0 {
		return t
	}
	switch {
	case h.Op == Not && l.Op == Not:
		if t := b.fuse(h.Args[0], l.Args[0]); t != 0 {
			return b.Not(t)
		}
	case h.Op == Extract && h.Low >= l.Width:
		// Cutting again recognises a low piece that was rewritten when it was cut.
		whole, from := h.Args[0], int(h.Low-l.Width)
		if l.Op != Constant && b.Extract(whole, from, int(l.Width)) == low {
			return b.Extract(whole, from, width)
		}
	case h.Op == Constant && l.Op == Extract && l.Low == 0 && b.Width(l.Args[0]) == width:
		// Upper bits that are known were cut to a constant.
		if lo, hi := b.Range(l.Args[0]); lo>>l.Width == hi>>l.Width && lo>>l.Width == b.entries[high].lo {
			return l.Args[0]
		}
	}
	return 0
}
