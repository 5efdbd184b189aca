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

// Sinks follows a result forward through arithmetic, arguments and returns, to the branches,
// accesses and other instructions that consume it.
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
		s.carriers.add(use)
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
