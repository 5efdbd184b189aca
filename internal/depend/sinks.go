package depend

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Sink is an operand in which a value ends up.
type Sink struct {
	Instr   *ir.Instr
	Operand int
}

// IsDivisor reports whether the value divides another.
func (s Sink) IsDivisor() bool {
	return s.Instr.Op >= ir.UDiv && s.Instr.Op <= ir.SRem && s.Operand == 1
}

// IsAddress reports whether the value says what is accessed or called.
func (s Sink) IsAddress() bool {
	return (s.Instr.Op.IsAccess() || s.Instr.Op == ir.Call) && s.Operand == 0
}

// Sinks follows a result forward through arithmetic, arguments and returns, to the branches,
// accesses, outputs, divisions and other instructions that consume it.
func (g *Graph) Sinks(def *ir.Instr) []Sink {
	s := spreader{Graph: g, params: map[parameter]bool{}}
	for s.carriers.add(def); s.carriers.pending(); {
		if from := s.carriers.next(); from.Dst != 0 {
			s.follow(from.Block.Func, from.Dst, from)
		}
	}
	return s.sinks
}

type spreader struct {
	*Graph
	carriers set // the instructions whose results carry the value
	params   map[parameter]bool
	sinks    []Sink
}

// follow visits the uses of r that def reaches, or that the entry does if def is nil.
func (s *spreader) follow(f *ir.Function, r ir.Reg, def *ir.Instr) {
	for _, use := range s.function(f).uses[r] {
		if reaching, fromEntry := s.Definitions(use, r); def == nil && !fromEntry || def != nil && !slices.Contains(reaching, def) {
			continue
		}
		for i, arg := range use.Args {
			if arg.Reg == r {
				s.consume(Sink{use, i})
			}
		}
	}
}

func (s *spreader) consume(at Sink) {
	switch use, callee := at.Instr, s.program.Callee(at.Instr); {
	case use.Op.IsPure():
		if s.carriers.add(use); use.Output || at.IsDivisor() {
			s.sinks = append(s.sinks, at)
		}
	case use.Op == ir.Return && len(s.Callers(use.Block.Func)) > 0:
		s.carriers.add(s.Callers(use.Block.Func)...)
	case callee == nil:
		s.sinks = append(s.sinks, at)
	default:
		if p := (parameter{callee, at.Operand - 1}); p.index < len(callee.Params) && !s.params[p] {
			s.params[p] = true
			s.follow(callee, callee.Params[p.index], nil)
		}
	}
}

// Influence returns the instructions of its own function that use a result, or run only by the outcome of a test of it.
func (g *Graph) Influence(def *ir.Instr) []*ir.Instr {
	info := g.function(def.Block.Func)
	var found set
	for found.add(def); found.pending(); {
		from := found.next()
		if from.Op == ir.Branch {
			for _, b := range info.decided[from.Block.Index] {
				found.add(b.Instrs...)
			}
		}
		if from.Dst == 0 {
			continue
		}
		for _, use := range info.uses[from.Dst] {
			if found.has[use] {
				continue
			}
			if reaching, _ := g.Definitions(use, from.Dst); slices.Contains(reaching, from) {
				found.add(use)
			}
		}
	}
	return found.members[1:]
}
