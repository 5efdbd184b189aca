package blast

import "github.com/irqcheck/irqcheck/solver"

// maxFanIn bounds the inputs of the wide and gate that a tree of and gates becomes.
const maxFanIn = 64

// cnf gives gates to the solver, each as the clauses that define it.
type cnf struct {
	solver  solver.Solver
	clauses int
	stack   []wire
	inputs  []wire
	lits    []solver.Lit
	clause  []solver.Lit
}

// literal returns the literal of root, after defining every gate that it depends on.
func (f *cnf) literal(gates []gate, root wire) solver.Lit {
	f.stack = append(f.stack, root)
	for len(f.stack) > 0 {
		top := len(f.stack) - 1
		w := f.stack[top]
		if g := &gates[w.gate()]; g.literal == 0 {
			f.lits = f.lits[:0]
			for _, in := range f.fanIn(gates, g) {
				l := signed(gates, in)
				if f.lits = append(f.lits, l); l == 0 {
					f.stack = append(f.stack, in)
				}
			}
			if len(f.stack) > top+1 {
				continue
			}
			g.literal = f.solver.NewVar()
			f.define(g.kind, g.literal, f.lits)
			if w.gate() == low.gate() {
				f.add(-g.literal)
			}
		}
		f.stack = f.stack[:top]
	}
	return signed(gates, root)
}

func signed(gates []gate, w wire) solver.Lit {
	if w&1 != 0 {
		return gates[w.gate()].literal.Not()
	}
	return gates[w.gate()].literal
}

// fanIn returns the inputs of g. An and gate takes over those of the and gates that only it uses.
func (f *cnf) fanIn(gates []gate, g *gate) []wire {
	switch g.kind {
	case inputGate:
		return nil
	case xorGate:
		return g.in[:2]
	case muxGate, majorityGate:
		return g.in[:]
	}
	f.inputs = append(f.inputs[:0], g.in[:2]...)
	for i := 0; i < len(f.inputs) && len(f.inputs) < maxFanIn; {
		if in := &gates[f.inputs[i].gate()]; f.inputs[i]&1 == 0 && in.kind == andGate && in.uses == 1 && in.literal == 0 {
			f.inputs[i] = in.in[0]
			f.inputs = append(f.inputs, in.in[1])
		} else {
			i++
		}
	}
	return f.inputs
}

// define may overwrite in.
func (f *cnf) define(k kind, out solver.Lit, in []solver.Lit) {
	switch k {
	case andGate:
		for i, l := range in {
			f.add(-out, l)
			in[i] = -l
		}
		f.add(append(in, out)...)
	case xorGate:
		f.defineMux(out, in[0], -in[1], in[1])
	case muxGate:
		f.defineMux(out, in[0], in[1], in[2])
	case majorityGate:
		for i, l := range in {
			next := in[(i+1)%len(in)]
			f.add(out, -l, -next)
			f.add(-out, l, next)
		}
	}
}

func (f *cnf) defineMux(out, s, x, y solver.Lit) {
	f.add(-out, -s, x)
	f.add(out, -s, -x)
	f.add(-out, s, y)
	f.add(out, s, -y)
}

// add copies the clause to a buffer, since what is passed to an interface is allocated on the heap.
func (f *cnf) add(clause ...solver.Lit) {
	f.clauses++
	f.clause = append(f.clause[:0], clause...)
	f.solver.Add(f.clause...)
}
