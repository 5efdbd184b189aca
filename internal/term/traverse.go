package term

import "github.com/irqcheck/irqcheck/ir"

// folder computes a value for each term from those of its operands, once, without
// recursion and without writing to the builder. Its callbacks may call fold again.
type folder[V any] struct {
	from    *Builder
	combine func(t Term, args [3]V) V
	// truth, if set, says whether a boolean's value is known. An operand that this makes
	// irrelevant is not visited, and combine gets the other one in its place.
	truth func(V) truth
	done  Map[V]
	stack []Term
}

func (f *folder[V]) fold(root Term) V {
	if v, ok := f.done.Get(root); ok {
		return v
	}
	var v V
	base := len(f.stack)
	f.stack = append(f.stack, root)
	for len(f.stack) > base {
		t := f.stack[len(f.stack)-1]
		args, missing := f.operands(t)
		if missing != 0 {
			f.stack = append(f.stack, missing)
			continue
		}
		v = f.combine(t, args)
		f.done.Set(t, v)
		f.stack = f.stack[:len(f.stack)-1]
	}
	return v
}

// operands returns the values of the operands of t, or the first operand that has none yet.
func (f *folder[V]) operands(t Term) (args [3]V, missing Term) {
	n := f.from.Node(t)
	for i := 0; i < len(n.Args) && n.Args[i] != 0; i++ {
		var ok bool
		if args[i], ok = f.done.Get(n.Args[i]); !ok {
			return args, n.Args[i]
		}
		if i > 0 || f.truth == nil {
			continue
		}
		switch {
		case n.Op == ir.Select && f.truth(args[0]) == yes:
			n.Args[2] = n.Args[1]
		case n.Op == ir.Select && f.truth(args[0]) == no:
			n.Args[1] = n.Args[2]
		case n.Op == ir.And && n.Width == 1 && f.truth(args[0]) == no:
			n.Args[1] = n.Args[0]
		}
	}
	return args, 0
}

// Copier rebuilds terms in another builder, or in the same one, with their variables replaced.
type Copier struct {
	folder   folder[Term]
	to       *Builder
	variable func(Term) Term
}

// NewCopier returns a copier that calls variable once for each variable of from that it
// needs, for a term of to with the same width. It writes only to to.
func NewCopier(from, to *Builder, variable func(Term) Term) *Copier {
	c := &Copier{to: to, variable: variable}
	c.folder = folder[Term]{from: from, combine: c.rebuild, truth: func(t Term) truth {
		switch t {
		case True:
			return yes
		case False:
			return no
		}
		return maybe
	}}
	return c
}

// Copy returns the copy of t, rewritten afresh.
func (c *Copier) Copy(t Term) Term { return c.folder.fold(t) }

// Reset forgets every copy, and from now on copies into to.
func (c *Copier) Reset(to *Builder) {
	c.to = to
	c.folder.done.Clear()
}

func (c *Copier) rebuild(t Term, args [3]Term) Term {
	switch e := &c.folder.from.entries[t]; {
	case e.Op == Constant:
		return c.to.Const(int(e.Width), e.lo)
	case e.Op == Variable:
		return c.variable(t)
	case c.to == c.folder.from && args == e.Args:
		return t
	default:
		return c.to.build(e.Node, args)
	}
}

// Evaluator computes the bits of terms under one assignment.
type Evaluator struct{ folder folder[uint64] }

// NewEvaluator returns an evaluator that calls variable once for each variable that it needs.
func NewEvaluator(b *Builder, variable func(Term) uint64) *Evaluator {
	return &Evaluator{folder[uint64]{
		from:  b,
		truth: func(bit uint64) truth { return truth(2*bit) - 1 },
		combine: func(t Term, args [3]uint64) uint64 {
			switch e := &b.entries[t]; e.Op {
			case Constant:
				return e.lo
			case Variable:
				return variable(t) & ir.Mask(b.Width(t))
			default:
				return b.eval(e.Node, args)
			}
		},
	}}
}

// Eval returns the bits of t.
func (e *Evaluator) Eval(t Term) uint64 { return e.folder.fold(t) }

// Reset forgets every value, for when the assignment has changed.
func (e *Evaluator) Reset() { e.folder.done.Clear() }

// Walker finds the variables that terms depend on.
type Walker struct {
	from  *Builder
	seen  Map[struct{}]
	stack []Term
}

// NewWalker returns a walker that has seen nothing.
func NewWalker(b *Builder) *Walker { return &Walker{from: b} }

// Visit reports each variable of root that no earlier call has reported. report may call Visit.
func (w *Walker) Visit(root Term, report func(variable Term)) {
	base := len(w.stack)
	w.stack = append(w.stack, root)
	for len(w.stack) > base {
		t := w.stack[len(w.stack)-1]
		w.stack = w.stack[:len(w.stack)-1]
		if t == 0 || w.from.isConst(t) {
			continue
		}
		if _, seen := w.seen.Get(t); seen {
			continue
		}
		w.seen.Set(t, struct{}{})
		if w.from.IsVar(t) {
			report(t)
		} else {
			args := w.from.Operands(t)
			w.stack = append(w.stack, args[2], args[1], args[0])
		}
	}
}

// Reset forgets what has been seen.
func (w *Walker) Reset() { w.seen.Clear() }
