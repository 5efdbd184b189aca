package simplify

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// rewrite adds the code that counts how many turns can be skipped, and then skips them.
func (s *skip) rewrite() {
	head, out := s.blocks[0], &builder{f: s.f.Function}
	var width int
	for _, instr := range s.limited {
		width = max(width, int(instr.Args[0].Width))
	}
	turns := s.f.Use(newRegister(s.f.Function, width, ""))
	exit, lastTurn := s.certainExit(), slices.Clone(head.Instrs[:len(head.Instrs)-1])

	out.set(turns.Reg, ir.Copy, allOnes(turns))
	before := make([]ir.Operand, len(s.start))
	for i, start := range s.start {
		if !s.isCounter(i) {
			before[i] = out.resized(s.f.Use(start.base), s.f.Regs[start.base].Width)
		}
	}
	latch := new(ir.Block)
	for _, b := range s.blocks {
		s.instrument(out, b, turns)
		for i, succ := range b.Succs {
			if succ == head {
				b.Succs[i] = latch
			}
		}
	}
	// A limit may have the origin of a pointer that it was worked out from. AShr drops it.
	s.advance(out, out.with(ir.AShr, turns, 0), before)
	if exit == nil {
		out.jump(latch, head)
		return
	}
	for _, instr := range lastTurn {
		out.add(clone(instr))
	}
	out.jump(latch, exit)
}

// isCounter reports whether the i-th live register is known to make its step in every quiet turn.
func (s *skip) isCounter(i int) bool {
	start, end := s.start[i], s.atEnd[i]
	return start.regular && end.base == start.base && end.exact && end.offset == start.step
}

// instrument makes a block lower turns to what it allows.
func (s *skip) instrument(out *builder, b *ir.Block, turns ir.Operand) {
	if !s.isQuiet(b) {
		out.set(turns.Reg, ir.Copy, ir.Const(int(turns.Width), 0))
		b.Instrs, out.instrs = append(out.instrs, b.Instrs...), nil
		return
	}
	s.walk(b, func(instr *ir.Instr) {
		if s.needsLimit(instr) {
			for _, limit := range s.limit(out, instr) {
				limit = out.resized(limit, int(turns.Width))
				out.set(turns.Reg, ir.Select, out.binary(ir.ULt, limit, turns), limit, turns)
			}
		}
		out.add(instr)
	})
	b.Instrs, out.instrs = out.instrs, nil
}

// advance moves each register on by so many turns, if every guess at a step held in this turn.
func (s *skip) advance(out *builder, turns ir.Operand, before []ir.Operand) {
	for i, start := range s.start {
		if start.regular && !s.isCounter(i) {
			held := out.binary(ir.Same, out.with(ir.Add, before[i], start.step), s.f.Use(start.base))
			turns = out.choose(held, turns, ir.Const(int(turns.Width), 0))
		}
	}
	for i, start := range s.start {
		if start.isSteady() {
			continue
		}
		r := s.f.Use(start.base)
		distance := out.resized(turns, int(r.Width))
		if start.regular {
			distance = scaled(out, distance, start.step)
		} else {
			distance = out.binary(ir.Mul, distance, out.binary(ir.Sub, r, before[i]))
		}
		out.set(r.Reg, ir.Add, r, distance)
	}
}

// certainExit returns where the loop leads if one skip is sure to reach its last turn, or else nil.
// That is so if its only test is in the head, and compares a counter that cannot miss its bound.
func (s *skip) certainExit() *ir.Block {
	head, test := s.blocks[0], s.limited[0]
	plain := func(b *ir.Block) bool { return s.isQuiet(b) && (len(b.Succs) == 2) == (b == head) }
	if len(s.limited) > 1 || !all(s.blocks, plain) || lastDefinition(head, head.Terminator().Args[0].Reg) != test {
		return nil
	}
	for i, start := range s.start {
		if start.regular && !s.isCounter(i) {
			return nil
		}
	}
	staysIfTrue, closing := s.loop.Contains(head.Succs[0]), int64(0)
	s.walk(head, func(instr *ir.Instr) {
		if instr != test || !isComparison(test.Op) {
			return
		}
		if x, y := s.moving(test.Args[0]), s.moving(test.Args[1]); x.step == 0 || y.step == 0 {
			closing = x.step - y.step
		}
	})
	switch op := test.Op; {
	case op == ir.Ne && staysIfTrue && closing&1 != 0, (op == ir.ULt || op == ir.SLt) && staysIfTrue && closing == 1:
		return outsideOf(s.loop, head.Succs[1])
	case op == ir.Eq && !staysIfTrue && closing&1 != 0, (op == ir.ULe || op == ir.SLe) && !staysIfTrue && closing == -1:
		return head.Succs[0]
	default:
		return nil
	}
}

func outsideOf(loop *ir.Loop, b *ir.Block) *ir.Block {
	if loop.Contains(b) {
		return nil
	}
	return b
}

func lastDefinition(b *ir.Block, r ir.Reg) *ir.Instr {
	for _, instr := range slices.Backward(b.Instrs) {
		if instr.Dst == r {
			return instr
		}
	}
	return nil
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
