package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// A test of a register that holds what was just read or stored tells something of the cell, too.

// dataOf returns the register that has all that an access reads or writes, and the instruction after which it does.
func (l *layout) dataOf(instr *ir.Instr) (ir.Reg, *ir.Instr) {
	switch w := l.wides[instr]; {
	case w != nil && instr.Op == ir.Load:
		return w.whole, w.joiner
	case w != nil && w.whole != 0 && w.cutter.ID >= l.segments[l.segmentOf(instr)].instrs[0].ID:
		return w.whole, instr
	case instr.Before+instr.After > 0:
	case instr.Op == ir.Load:
		return instr.Dst, instr
	case instr.Op == ir.Store:
		return instr.Args[1].Reg, instr
	}
	return 0, nil
}

// testedAccess is a load or a store whose data is in a register that the final test of the segment narrows.
type testedAccess struct {
	instr *ir.Instr
	reg   ir.Reg
}

// testedCell is the same in one run. It holds as long as the knowledge is that of the cell.
type testedCell struct {
	*knowledge
	reg ir.Reg
}

func (s *segment) testOf(instr *ir.Instr) ir.Reg {
	if i := slices.IndexFunc(s.tests, func(t testedAccess) bool { return t.instr == instr }); i >= 0 {
		return s.tests[i].reg
	}
	return 0
}

// noteTested begins to follow the cell of a load, if the final test bears on it.
func (r *run) noteTested(instr *ir.Instr, address value.Value, size int, loaded value.Value) {
	if r.segment.testOf(instr) == 0 || size != instr.Size+instr.After {
		return
	}
	c, certain := r.cellAt(address, size)
	if !certain || r.mayDangle(&r.machine, address.Parts[0]) {
		return
	}
	if !r.objects[c.object].IsDynamic() && !r.program.Sites[instr.Site].Weak && r.uses(tuning.Publication) {
		r.heralds = append(r.heralds, herald{c, r.segment.testOf(instr)})
	}
	k := &knowledge{cell: c, value: loaded, until: r.in.layout.lastMention(instr)}
	if i := r.recall(c); i >= 0 {
		old := r.recent[i]
		k.pending, k.write, k.until = old.pending, old.write, max(old.until, k.until)
	}
	if k.until != 0 {
		r.remember(k)
		r.linkTest(instr, k)
	}
}

func (r *run) linkTest(instr *ir.Instr, k *knowledge) {
	if reg := r.segment.testOf(instr); reg != 0 && k.at.size == int64(instr.Size+instr.After) {
		r.tested = append(r.tested, testedCell{k, reg})
	}
}

// resumeTests lets a segment that does nothing but test a register again go on narrowing its cell.
func (r *run) resumeTests() {
	s := r.segment
	for i := range r.recent {
		own := &r.recent[i]
		if own.mirror != 0 && s.from == s.to && slices.Contains(s.live, own.mirror) &&
			!slices.ContainsFunc(s.instrs, func(instr *ir.Instr) bool { return instr.Dst == own.mirror }) {
			r.tested = append(r.tested, testedCell{own.knowledge, own.mirror})
		}
		own.mirror = 0
	}
}

// promoted returns the register that the final test has extended another to, or else that one.
func (s *segment) promoted(reg ir.Reg) ir.Reg {
	for _, instr := range s.causes {
		if (instr.Op == ir.ZExt || instr.Op == ir.SExt) && instr.Args[0].Reg == reg {
			return instr.Dst
		}
	}
	return reg
}

// narrowCells lets the cells follow the registers that hold their values.
func (r *run) narrowCells() {
	for _, t := range r.tested {
		i := r.recall(t.cell)
		if i < 0 || r.recent[i].knowledge != t.knowledge {
			continue
		}
		k, now := *t.knowledge, r.regs[t.reg].Loosen(anyObject)
		if width := 8 * int(k.at.size); r.fn.Regs[t.reg].Width > width {
			now = now.Resize(width)
		}
		k.value, k.pending = now, k.pending.Meet(now)
		r.recent[i].knowledge, r.recent[i].mirror = &k, r.segment.promoted(t.reg)
	}
}
