package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// registerMarks holds the stamp of the last segment in which each mark was set.
type registerMarks struct{ overwritten, refined int32 }

// planRefinement finds the instructions that still relate registers at the segment's final test.
func (s *segment) planRefinement(marks []registerMarks, stamp int32) {
	test := s.last()
	if test.Op != ir.Branch && test.Op != ir.Assume {
		return
	}
	isOverwritten := func(arg ir.Operand) bool { return arg.Reg != 0 && marks[arg.Reg].overwritten == stamp }
	isRefined := func(arg ir.Operand) bool { return arg.Reg != 0 && marks[arg.Reg].refined == stamp }
	marks[test.Args[0].Reg].refined = stamp
	var others []*ir.Instr
	for _, instr := range slices.Backward(s.instrs) {
		current := marks[instr.Dst].overwritten != stamp
		marks[instr.Dst].overwritten = stamp
		switch {
		case !current || !instr.Op.IsPure() || slices.ContainsFunc(instr.Args, isOverwritten):
		case marks[instr.Dst].refined == stamp:
			s.causes = append(s.causes, instr)
			for _, arg := range instr.Args {
				marks[arg.Reg].refined = stamp
			}
		default:
			others = append(others, instr)
		}
	}
	for _, instr := range slices.Backward(others) {
		if slices.ContainsFunc(instr.Args, isRefined) {
			s.echoes = append(s.echoes, instr)
			marks[instr.Dst].refined = stamp
		}
	}
}

type savedRegister struct {
	reg   ir.Reg
	value value.Value
}

// follow goes on to a successor with the values for which the final test has the given outcome.
func (r *run) follow(edge int, outcome uint64) {
	test := r.segment.last().Args[0]
	condition := r.operand(test)
	if !condition.Bits().Has(outcome) {
		return
	}
	if condition.Single() || r.refine(test, outcome) {
		m := r.machine
		if r.attempt.result != 0 && r.regs[r.attempt.result].Plain.Is(1) {
			m.must = m.must.with(r.attempt.token)
		}
		r.leave(edge, m)
	}
	for _, saved := range slices.Backward(r.undo) {
		r.regs[saved.reg] = saved.value
	}
	r.undo = r.undo[:0]
}

// refine narrows the registers, and reports whether any values are left.
func (r *run) refine(test ir.Operand, outcome uint64) bool {
	if !r.narrow(test, r.meet(test, value.Exactly(1, outcome))) {
		return false
	}
	for _, instr := range r.segment.causes {
		if !r.narrowOperands(instr, r.regs[instr.Dst].Bits()) {
			return false
		}
	}
	for _, instr := range r.segment.echoes {
		dst := r.fn.Use(instr.Dst)
		if !r.narrow(dst, r.meet(dst, r.compute(instr).Bits())) {
			return false
		}
	}
	return true
}

func (r *run) narrowOperands(instr *ir.Instr, result value.Number) bool {
	first, last := instr.Args[0], instr.Args[len(instr.Args)-1]
	if instr.Op == ir.Select {
		possible := value.Truth(!r.meet(last, result).Empty(), !r.meet(instr.Args[1], result).Empty())
		return r.narrow(first, r.meet(first, possible))
	}
	if first.Reg != 0 && !r.narrow(first, value.Causing(instr.Op, result, r.operand(first), r.operand(last), false)) {
		return false
	}
	return len(instr.Args) == 1 || last.Reg == 0 || r.narrow(last, value.Causing(instr.Op, result, r.operand(last), r.operand(first), true))
}

func (r *run) meet(arg ir.Operand, n value.Number) value.Value { return r.operand(arg).Map(n.Meet) }

func (r *run) narrow(arg ir.Operand, to value.Value) bool {
	if arg.Reg != 0 {
		r.undo = append(r.undo, savedRegister{arg.Reg, r.regs[arg.Reg]})
		r.regs[arg.Reg] = to
	}
	return !to.Empty()
}
