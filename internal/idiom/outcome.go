package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// outcome tells which result of a comparison of a value with a constant, if either, shows something
// about the value. The value is the first operand if leads is set.
type outcome func(op ir.Op, leads bool, constant uint64) (result, shows bool)

func isUnequal(op ir.Op, _ bool, _ uint64) (result, shows bool) {
	return op == ir.Ne, op == ir.Eq || op == ir.Ne
}

// isHigh is the outcome that still holds if the value grows.
func isHigh(op ir.Op, leads bool, constant uint64) (result, shows bool) {
	if op == ir.Eq || op == ir.Ne {
		return op == ir.Ne, constant == 0
	}
	return !leads, op >= ir.ULt && op <= ir.SLe
}

// followsIf reports whether the victim gets to its last access only by one outcome of a test of its first.
func (s *suspect) followsIf(wanted outcome) bool {
	return s.EveryMeeting(func(scope flow.Scope) bool {
		if _, connected := s.between(scope); !connected {
			return true
		}
		for _, sink := range s.graph.Sinks(scope.First) {
			if next := s.successor(sink.Instr, wanted); next != nil && len(next.Preds) == 1 && s.reachesOnlyBy(next, scope.Last) {
				return true
			}
		}
		return false
	})
}

func (r *Recogniser) reachesOnlyBy(b *ir.Block, instr *ir.Instr) bool {
	return b.Instrs[0] == instr || r.graph.Precedes(b.Instrs[0], instr)
}

// successor returns where a branch on a comparison with a constant goes in the wanted case, or nil.
func (r *Recogniser) successor(branch *ir.Instr, wanted outcome) *ir.Block {
	if branch.Op != ir.Branch {
		return nil
	}
	tests, _ := r.graph.Definitions(branch, branch.Args[0].Reg)
	if len(tests) != 1 || len(tests[0].Args) != 2 {
		return nil
	}
	at := slices.IndexFunc(tests[0].Args, func(arg ir.Operand) bool { return arg.Reg == 0 })
	if at < 0 {
		return nil
	}
	switch result, shows := wanted(tests[0].Op, at == 1, tests[0].Args[at].Bits); {
	case !shows:
		return nil
	case result:
		return branch.Block.Succs[0]
	default:
		return branch.Block.Succs[1]
	}
}
