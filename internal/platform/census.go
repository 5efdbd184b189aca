package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
)

// symbols is a set that keeps its order.
type symbols struct {
	list []*frontend.Symbol
	has  map[*frontend.Symbol]bool
}

func (s *symbols) add(members ...*frontend.Symbol) {
	for _, m := range members {
		if s.has == nil {
			s.has = map[*frontend.Symbol]bool{}
		}
		if !s.has[m] {
			s.has[m], s.list = true, append(s.list, m)
		}
	}
}

// census is who mentions what among the symbols that some roots lead to, before any is lowered.
type census struct {
	*frontend.Linked
	live    symbols
	callers map[*frontend.Symbol][]frontend.Call
	// taken has the functions whose address is taken, and arities the numbers of arguments of indirect calls.
	taken   symbols
	arities map[int]bool
	spawns  bool
}

func takeCensus(p *frontend.Linked, roots []*frontend.Symbol) *census {
	c := &census{Linked: p, callers: map[*frontend.Symbol][]frontend.Call{}, arities: map[int]bool{}}
	for _, root := range roots {
		c.live.add(p.Resolve(root))
	}
	for i := 0; i < len(c.live.list); i++ {
		v := p.Survey(c.live.list[i])
		c.live.add(v.Refers...)
		c.taken.add(v.Takes...)
		for _, call := range v.Calls {
			c.callers[call.Callee] = append(c.callers[call.Callee], call)
		}
		for _, n := range v.Indirect {
			c.arities[n] = true
		}
		c.spawns = c.spawns || v.Spawns
	}
	return c
}

// footprint is what may run in a call of some functions, and the variables that it uses.
type footprint struct {
	functions, named, reads, writes symbols
	accesses                        bool
}

// footprint follows direct calls, and the others to each taken function that they fit, except for those in apart.
func (c *census) footprint(apart map[*frontend.Symbol]bool, roots ...*frontend.Symbol) *footprint {
	f, followed := &footprint{}, map[int]bool{}
	for _, root := range roots {
		f.functions.add(c.Resolve(root))
	}
	follow := func(arity int) {
		for _, s := range c.taken.list {
			if !followed[arity] && s.Params == arity && !apart[s] {
				f.functions.add(s)
			}
		}
		followed[arity] = true
	}
	for i := 0; i < len(f.functions.list); i++ {
		v := c.Survey(f.functions.list[i])
		f.use(c, v)
		f.accesses = f.accesses || v.Accesses
		for _, call := range v.Calls {
			if call.Callee.Defined {
				f.functions.add(call.Callee)
			}
		}
		for _, arity := range v.Indirect {
			follow(arity)
		}
		if v.Spawns {
			follow(0)
			follow(1)
		}
	}
	return f
}

// use adds the variables of a survey, and those that their initial values point to.
func (f *footprint) use(c *census, v *frontend.Survey) {
	f.reads.add(v.Reads...)
	f.writes.add(v.Writes...)
	for _, s := range v.Refers {
		if !s.Function && !f.named.has[s] {
			f.named.add(s)
			f.use(c, c.Survey(s))
		}
	}
}

// conflicts reports whether one of the two writes a variable that the other uses.
func (f *footprint) conflicts(other *footprint) bool {
	return slices.ContainsFunc(f.writes.list, func(s *frontend.Symbol) bool { return other.reads.has[s] || other.writes.has[s] }) ||
		slices.ContainsFunc(f.reads.list, func(s *frontend.Symbol) bool { return other.writes.has[s] })
}

// handed lists the functions that the constant arguments of a call are, or lead to through initial values.
func (c *census) handed(call frontend.Call) (functions []*frontend.Symbol) {
	var reached symbols
	for _, arg := range call.Args {
		if s := c.Pointee(arg); s != nil {
			reached.add(s)
		}
	}
	for i := 0; i < len(reached.list); i++ {
		if s := reached.list[i]; !s.Function {
			reached.add(c.Survey(s).Refers...)
		} else if s.Defined {
			functions = append(functions, s)
		}
	}
	return functions
}
