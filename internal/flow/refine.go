package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// registerMarks holds the stamp of the last segment in which each mark was set.
type registerMarks struct{ overwritten, refined int32 }

// planRefinement finds the instructions that still relate registers at the segment's final test.
func (s *segment) planRefinement(l *layout, marks []registerMarks, stamp int32) {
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
		case !current || !instr.Op.IsPure() && !readsText(instr) || slices.ContainsFunc(instr.Args, isOverwritten):
		case marks[instr.Dst].refined == stamp:
			s.causes = append(s.causes, instr)
			for _, arg := range instr.Args {
				marks[arg.Reg].refined = stamp
			}
		case instr.Op.IsPure():
			others = append(others, instr)
		}
	}
	for _, instr := range slices.Backward(others) {
		if slices.ContainsFunc(instr.Args, isRefined) {
			s.echoes = append(s.echoes, instr)
			marks[instr.Dst].refined = stamp
		}
	}
	body := s.instrs[:len(s.instrs)-1]
	s.recomputes = !slices.ContainsFunc(body, func(instr *ir.Instr) bool { return !instr.Op.IsPure() || instr.Dst == 0 }) &&
		slices.ContainsFunc(body, func(instr *ir.Instr) bool { return instr.Op == ir.Select })
	for i, instr := range s.instrs {
		if instr.Op == ir.Copy && instr.Args[0].Reg != 0 && marks[instr.Dst].refined == stamp {
			s.planCountDown(instr, s.instrs[i+1:])
		}
		reg, after := l.dataOf(instr)
		if reg != 0 && marks[reg].refined == stamp && s.has(after) &&
			!slices.ContainsFunc(s.instrs[i+1+int(after.ID-instr.ID):], func(later *ir.Instr) bool { return later.Dst == reg }) {
			s.tests = append(s.tests, testedAccess{instr, reg})
		}
	}
}

// planCountDown lets the test of n-- narrow n, by way of the copy that has its old value.
func (s *segment) planCountDown(old *ir.Instr, rest []*ir.Instr) {
	var step *ir.Instr
	for _, instr := range rest {
		if instr.Dst == old.Dst || instr.Dst == old.Args[0].Reg && step != nil {
			return
		} else if instr.Dst == old.Args[0].Reg {
			step = instr
		}
	}
	if step != nil && (step.Op == ir.Add || step.Op == ir.Sub) && step.Args[0] == old.Args[0] && step.Args[1].Reg == 0 {
		s.echoes = append(s.echoes, &ir.Instr{Op: step.Op, Dst: step.Dst, Args: []ir.Operand{old.Block.Func.Use(old.Dst), step.Args[1]}})
	}
}

// noteBounds gives the values that the final test compares a hint of how far they may grow.
func (r *run) noteBounds() {
	for _, instr := range r.segment.causes {
		first, last := instr.Args[0], instr.Args[len(instr.Args)-1]
		switch bound := r.regs[instr.Dst].Bound; {
		case instr.Op >= ir.Eq && instr.Op <= ir.Same:
			r.bound(first, r.operand(last).Bits())
			r.bound(last, r.operand(first).Bits())
		case bound != 0 && instr.Op != ir.Load && (len(instr.Args) == 1 || instr.Op == ir.Add):
			r.bound(first, value.Exactly(64, bound))
		}
	}
	for _, instr := range r.segment.echoes {
		if len(instr.Args) == 1 {
			r.regs[instr.Dst].Bound = r.operand(instr.Args[0]).Bound
		}
	}
}

func (r *run) bound(arg ir.Operand, by value.Number) {
	if arg.Reg == 0 || by.Empty() {
		return
	}
	v := &r.regs[arg.Reg]
	_, own := v.Bits().Bounds()
	if _, most := by.Bounds(); most >= own && most < ir.Mask(int(arg.Width)) {
		v.Bound = most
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
		if edge == 1 {
			r.finishFill(&m)
		}
		r.learnFromTests(&m)
		r.unrefined = append(r.unrefined[:0], r.recent...)
		r.narrowCells()
		r.leave(edge, m)
		copy(r.recent, r.unrefined)
	}
	r.rollBack(0)
}

// rollBack undoes all but so many narrowings.
func (r *run) rollBack(kept int) {
	for _, saved := range slices.Backward(r.undo[kept:]) {
		r.regs[saved.reg] = saved.value
	}
	r.undo = r.undo[:kept]
}

// refine narrows the registers, and reports whether any values are left.
func (r *run) refine(test ir.Operand, outcome uint64) bool {
	if !r.narrow(test, r.meet(test, value.Exactly(1, outcome))) {
		return false
	}
	if !r.narrowCauses(r.segment.causes, true) {
		return false
	}
	for _, instr := range r.segment.echoes {
		dst := r.fn.Use(instr.Dst)
		if !r.narrow(dst, r.meet(dst, r.compute(instr).Bits())) {
			return false
		}
	}
	return !r.segment.recomputes || r.recompute()
}

// recompute runs a pure segment again on its narrowed inputs. The head of a loop that skips
// turns works out how many in registers that it reuses, so echoes would miss them.
func (r *run) recompute() bool {
	body := r.segment.instrs[:len(r.segment.instrs)-1]
	narrowed := make([]value.Number, len(body))
	for i, instr := range body {
		narrowed[i] = r.regs[instr.Dst].Bits()
	}
	for _, instr := range body {
		if i := slices.Index(r.segment.live, instr.Dst); i >= 0 {
			r.narrow(r.fn.Use(instr.Dst), r.in.nodes[r.place.segment].regs[i].Value)
		}
	}
	for _, instr := range body {
		r.narrow(r.fn.Use(instr.Dst), r.compute(instr))
	}
	for i, instr := range body {
		if dst := r.fn.Use(instr.Dst); !r.narrow(dst, r.meet(dst, narrowed[i])) {
			return false
		}
	}
	return true
}

// narrowCauses narrows the operands of each instruction by its result. It may split one disjunction.
func (r *run) narrowCauses(causes []*ir.Instr, maySplit bool) bool {
	for i, instr := range causes {
		result := r.regs[instr.Dst].Bits()
		if !r.narrowOperands(instr, result) {
			return false
		}
		if maySplit && instr.Op == ir.Or && result.Is(1) && !r.operand(instr.Args[0]).Single() && !r.operand(instr.Args[1]).Single() {
			return r.narrowEither(instr, causes[i+1:])
		}
	}
	return true
}

// narrowEither joins what is left if one operand of an Or is 1 with what is left if the other is.
func (r *run) narrowEither(or *ir.Instr, causes []*ir.Instr) (possible bool) {
	kept, joined := len(r.undo), map[ir.Operand]value.Value{}
	for _, side := range or.Args {
		if r.narrow(side, r.meet(side, value.Exactly(int(side.Width), 1))) && r.narrowCauses(causes, false) {
			possible = true
			for _, instr := range causes {
				for _, arg := range instr.Args {
					joined[arg] = joined[arg].Join(r.operand(arg))
				}
			}
		}
		r.rollBack(kept)
	}
	for arg, v := range joined {
		r.narrow(arg, v)
	}
	return possible
}

func (r *run) narrowOperands(instr *ir.Instr, result value.Number) bool {
	first, last := instr.Args[0], instr.Args[len(instr.Args)-1]
	if instr.Op == ir.Load {
		return result.Has(0) || !r.uses(tuning.StringEnds) || r.narrow(first, r.beforeTheEnd(r.operand(first)))
	}
	if instr.Op == ir.Select {
		possible := value.Truth(!r.meet(last, result).Empty(), !r.meet(instr.Args[1], result).Empty())
		return r.narrow(first, r.meet(first, possible))
	}
	if first.Reg != 0 && !r.narrow(first, value.Causing(instr.Op, result, r.operand(first), r.operand(last), false)) {
		return false
	}
	return len(instr.Args) == 1 || last.Reg == 0 || r.narrow(last, value.Causing(instr.Op, result, r.operand(last), r.operand(first), true))
}

// readsText reports whether an instruction may be that of a loop over a string.
func readsText(instr *ir.Instr) bool {
	return instr.Op == ir.Load && instr.Size == 1 && instr.Args[0].Reg != 0
}

// beforeTheEnd drops the addresses of the zeros that end constant strings.
func (a *analysis) beforeTheEnd(address value.Value) value.Value {
	result := value.Value{Plain: address.Plain, Bound: address.Bound}
	for _, part := range address.Parts {
		o := a.objects[part.Object]
		if o.ReadOnly && o.Storage == ir.Static && !o.Arbitrary && o.Size > 0 && (o.Size > int64(len(o.Init)) || o.Init[o.Size-1] == 0) {
			end := o.Address + uint64(o.Size)
			part.Bits = part.Bits.Within(end, end-2)
		}
		if !part.Bits.Empty() {
			result.Parts = append(result.Parts, part)
		}
	}
	return result
}

func (r *run) meet(arg ir.Operand, n value.Number) value.Value { return r.operand(arg).Map(n.Meet) }

func (r *run) narrow(arg ir.Operand, to value.Value) bool {
	if arg.Reg != 0 {
		r.undo = append(r.undo, savedRegister{arg.Reg, r.regs[arg.Reg]})
		r.regs[arg.Reg] = to
	}
	return !to.Empty()
}
