package prove

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// counter is a register that a loop changes.
type counter struct {
	loop *ir.Loop
	f    *ir.Function
	reg  ir.Reg
}

// trend is what the turns of a loop can do to a register.
type trend struct {
	lo, hi uint64 // at the start of a turn
	// order, if not zero, is the comparison that holds from each value to every later one, or the
	// other way round if it falls.
	order ir.Op
	falls bool
}

// later returns any value that a register may have some turns after it had one.
func (r *conditioner) later(c counter, now term.Term) term.Term {
	t := r.trends.Get(c, r.trendOf)
	then := r.between(c.f.Regs[c.reg].Width, t.lo, t.hi)
	switch {
	case t.order == 0:
		return then
	case t.falls:
		return r.b.Ite(r.b.Apply(t.order, 1, then, now), then, now)
	default:
		return r.b.Ite(r.b.Apply(t.order, 1, now, then), then, now)
	}
}

func (x *index) trendOf(c counter) trend {
	width := c.f.Regs[c.reg].Width
	t := trend{hi: ir.Mask(width)}
	if all := x.valuesBefore(c.f.Blocks[c.loop.First].Instrs[0], c.reg); !all.Empty() {
		t.lo, t.hi = all.Bounds()
	}
	first := true
	for _, instr := range x.outline(c.f).definitions[c.reg] {
		if !c.loop.Contains(instr.Block) {
			continue
		}
		order, falls := x.stepOf(x.sumBehind(instr), c.reg)
		if !first && (order != t.order || falls != t.falls) {
			return trend{lo: t.lo, hi: t.hi}
		}
		t.order, t.falls, first = order, falls, false
	}
	return t
}

// stepOf returns the trend of one instruction that may add to a register.
func (x *index) stepOf(sum *ir.Instr, reg ir.Reg) (order ir.Op, falls bool) {
	if sum.Op != ir.Add && sum.Op != ir.Sub || sum.Args[0].Reg != reg {
		return 0, false
	}
	step, width := sum.Args[1].Bits, int(sum.Args[1].Width)
	if falls = sum.Op == ir.Sub; sum.Args[1].Reg != 0 {
		steps := x.valuesBefore(sum, sum.Args[1].Reg)
		if _, step = steps.Bounds(); steps.Empty() {
			return 0, false
		}
	} else if ir.Signed(step, width) < 0 {
		step, falls = -step&ir.Mask(width), !falls
	}
	return orderWithoutWrap(x.valuesBefore(sum, reg), step, falls), falls
}

// sumBehind looks through a copy of what the instruction just before it has computed.
func (x *index) sumBehind(change *ir.Instr) *ir.Instr {
	if change.Op == ir.Copy && change != change.Block.Instrs[0] && change.Args[0].Reg != 0 {
		if previous := x.Program.Instrs[change.ID-1]; previous.Dst == change.Args[0].Reg {
			return previous
		}
	}
	return change
}

// orderWithoutWrap returns the comparison in which no step from one of some values wraps around, or zero.
func orderWithoutWrap(from value.Number, step uint64, falls bool) ir.Op {
	if from.Empty() {
		return 0
	}
	fits := func(n value.Number) bool {
		lo, hi := n.Bounds()
		return falls && lo >= step || !falls && hi <= ir.Mask(n.Width)-step
	}
	switch {
	case fits(from):
		return ir.ULe
	case fits(from.Plus(1 << (from.Width - 1))):
		return ir.SLe
	default:
		return 0
	}
}

// valuesBefore returns what a live register may hold before an instruction, in any call.
func (x *index) valuesBefore(instr *ir.Instr, reg ir.Reg) (all value.Number) {
	for _, in := range x.Instances(instr.Block.Func) {
		all = all.Join(in.Before(instr).Register(reg).Set.Bits())
	}
	return all
}
