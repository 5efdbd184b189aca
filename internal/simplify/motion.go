package simplify

import "github.com/irqcheck/irqcheck/ir"

// motion says how a value changes from one turn of a loop to the next, as long as the turns
// take the same path and nothing wraps round. The zero value says nothing.
type motion struct {
	// regular is set if it grows by step in each turn.
	regular bool
	step    uint64
	// If base is not zero, the value is what base held as the turn began, plus an amount that is
	// the same in each turn: offset, if exact is set. Only as many bits count as base has.
	base   ir.Reg
	exact  bool
	offset uint64
}

// steady is the motion of what is the same in each turn.
var steady = motion{regular: true}

func (m motion) isSteady() bool { return m.regular && m.step == 0 }

func joinMotion(a, b motion) (m motion) {
	if a.regular && b.regular && a.step == b.step {
		m.regular, m.step = true, a.step
	}
	if m.base = a.base; a.base != b.base {
		m.base = 0
	} else if a.exact && b.exact && a.offset == b.offset {
		m.exact, m.offset = true, a.offset
	}
	return m
}

// turn analyses the silent paths through one turn of a loop.
type turn struct {
	dataflow[motion]
	f      *function
	loop   *ir.Loop
	blocks []*ir.Block
	// quiet tells, by index in blocks, those that lie on a silent path from the head back to it.
	quiet []bool
	atEnd []motion // of the registers that are live at the head
}

func (t *turn) isQuiet(b *ir.Block) bool { return t.loop.Contains(b) && t.quiet[b.Index-t.loop.First] }

// analyse follows a turn whose live registers start with the given motions.
func (t *turn) analyse(start []motion) {
	head := t.blocks[0]
	for i, r := range t.live[head.Index] {
		t.facts[r] = start[i]
	}
	t.atEnd, t.join = nil, joinMotion
	t.transfer = func(b *ir.Block) (next []*ir.Block) {
		for _, instr := range b.Instrs[:len(b.Instrs)-1] {
			t.facts[instr.Dst] = t.result(instr)
		}
		for _, succ := range b.Succs {
			if succ == head {
				t.merge(&t.atEnd, t.live[head.Index])
			} else if t.isQuiet(succ) {
				next = append(next, succ)
			}
		}
		return next
	}
	t.solve(t.blocks)
}

func (t *turn) of(o ir.Operand) motion {
	if o.Reg == 0 {
		return steady
	}
	return t.facts[o.Reg]
}

func (t *turn) result(instr *ir.Instr) motion {
	m := t.based(instr)
	if step, ok := t.stepOf(instr); ok {
		m.regular, m.step = true, step&ir.Mask(t.f.Regs[instr.Dst].Width)
	}
	return m
}

// stepOf returns the step of a pure instruction's result. That of a comparison or an extension
// holds for as many turns as [turn.limit] allows.
func (t *turn) stepOf(instr *ir.Instr) (step uint64, regular bool) {
	first, last := instr.Args[0], instr.Args[len(instr.Args)-1]
	x, y := t.of(first), t.of(last)
	switch op := instr.Op; {
	case op == ir.Select:
		both := joinMotion(t.of(instr.Args[1]), y)
		return both.step, both.regular && x.isSteady()
	case op == ir.Sub && x.base != 0 && x.base == y.base && int(first.Width) == t.f.Regs[x.base].Width:
		return 0, true
	case !x.regular || !y.regular:
		return 0, false
	case op == ir.Copy || op == ir.Trunc:
		return x.step, true
	case op == ir.ZExt || op == ir.SExt:
		return uint64(ir.Signed(x.step, int(first.Width))), true
	case op == ir.Add || op == ir.Sub:
		return ir.Eval(op, 64, 64, x.step, y.step), true
	case (op == ir.Mul || op == ir.Shl) && last.Reg == 0:
		return ir.Eval(op, 64, 64, x.step, last.Bits), true
	case op == ir.Mul && first.Reg == 0:
		return first.Bits * y.step, true
	default:
		return 0, isComparison(op) || x.step == 0 && y.step == 0
	}
}

// based works out the part of a motion that concerns its base.
func (t *turn) based(instr *ir.Instr) motion {
	first, last := instr.Args[0], instr.Args[len(instr.Args)-1]
	if instr.Op == ir.Add && t.of(first).isSteady() && !t.of(last).isSteady() {
		first, last = last, first
	}
	x := t.of(first)
	m := motion{base: x.base, exact: x.exact, offset: x.offset}
	switch op := instr.Op; {
	case x.base == 0 || t.f.Regs[instr.Dst].Width < t.f.Regs[x.base].Width:
		return motion{}
	case op == ir.Copy || op == ir.ZExt || op == ir.SExt || op == ir.Trunc:
		return m
	case op != ir.Add && op != ir.Sub || !t.of(last).isSteady():
		return motion{}
	case m.exact && last.Reg == 0:
		m.offset = ir.Eval(op, 64, t.f.Regs[x.base].Width, m.offset, last.Bits)
		return m
	default:
		return motion{base: x.base}
	}
}
