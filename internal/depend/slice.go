package depend

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Slice returns the instructions whose results go into the operands of the uses, by way of
// arithmetic, arguments and the results of direct calls; it ends at loads and inputs. Where a test
// chooses among several definitions, what goes into the test counts too.
func (g *Graph) Slice(uses ...*ir.Instr) []*ir.Instr {
	s := slicer{Graph: g}
	for _, use := range uses {
		s.operands(use, use.Args...)
	}
	return s.finish()
}

// SliceOf is like Slice for one operand of a use.
func (g *Graph) SliceOf(use *ir.Instr, operand ir.Operand) []*ir.Instr {
	s := slicer{Graph: g}
	s.operands(use, operand)
	return s.finish()
}

// slicer collects the instructions that some operands depend on.
type slicer struct {
	*Graph
	found  set
	params map[parameter]bool
}

type parameter struct {
	f     *ir.Function
	index int
}

func (s *slicer) finish() []*ir.Instr {
	for s.found.pending() {
		switch instr := s.found.next(); {
		case instr.Op.IsPure() || instr.Op.IsTerminator():
			s.operands(instr, instr.Args...)
		case s.program.Callee(instr) != nil:
			s.results(s.program.Callee(instr))
		}
	}
	return s.found.members
}

func (s *slicer) operands(use *ir.Instr, operands ...ir.Operand) {
	for _, o := range operands {
		if o.Reg == 0 {
			continue
		}
		definitions, fromEntry := s.Definitions(use, o.Reg)
		s.choice(definitions)
		if f := use.Block.Func; fromEntry {
			s.arguments(parameter{f, slices.Index(f.Params, o.Reg)})
		}
	}
}

// choice adds alternatives, and the tests that choose among them.
func (s *slicer) choice(alternatives []*ir.Instr) {
	s.found.add(alternatives...)
	if len(alternatives) > 1 {
		for _, instr := range alternatives {
			s.found.add(s.deciders(instr.Block)...)
		}
	}
}

func (s *slicer) results(f *ir.Function) {
	var returns []*ir.Instr
	for _, b := range f.Blocks {
		if b.Terminator().Op == ir.Return {
			returns = append(returns, b.Terminator())
		}
	}
	s.choice(returns)
}

func (s *slicer) arguments(p parameter) {
	if p.index < 0 || s.params[p] {
		return
	}
	if s.params == nil {
		s.params = map[parameter]bool{}
	}
	s.params[p] = true
	for _, call := range s.Callers(p.f) {
		if p.index+1 < len(call.Args) {
			s.operands(call, call.Args[p.index+1])
		}
	}
}

// Results is like Slice for what a function returns.
func (g *Graph) Results(f *ir.Function) []*ir.Instr {
	s := slicer{Graph: g}
	s.results(f)
	return s.finish()
}
