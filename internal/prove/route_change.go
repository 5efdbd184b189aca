package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// change is what any number of a context's writes, in any order, can make of a cell.
type change struct {
	context int
	// sets and clears are the bits that its indivisible updates may change, and stores is what it may put there outright.
	sets, clears uint64
	stores       value.Value
	// spoils is set if the cell may be anything afterwards.
	spoils bool
}

func (x *index) changesOf(c *cell) (changes []change) {
	for _, at := range x.placesOf(c.writers, c.Span) {
		effect := x.EffectOf(at.Instance, at.Instr)
		if !effect.Reached {
			continue
		}
		id := at.Instance.Context.ID
		i := slices.IndexFunc(changes, func(c change) bool { return c.context == id })
		if i < 0 {
			i, changes = len(changes), append(changes, change{context: id})
		}
		if t := x.touchAt(effect.Address, at.Instr); t.known && t.span == c.Span && int64(at.Instr.Size) == c.To-c.From {
			changes[i].add(x, at)
		} else if !t.known || t.span.Overlaps(c.Span) {
			changes[i].spoils = true
		}
	}
	return changes
}

// add takes in a write of the whole cell.
func (c *change) add(x *index, at flow.CallEdge) {
	write, width := at.Instr, 8*at.Instr.Size
	operand := func(i int) value.Value { return x.staticOperand(at.Instance, write, i).Resize(width) }
	if write.Op == ir.SetBits {
		mask, data := operand(1).Bits(), operand(2).Bits()
		c.sets |= ^mask.Zeros &^ data.Zeros
		c.clears |= ^mask.Zeros &^ data.Ones
		return
	}
	fromZeros, ok := x.updated(at, write, 1, 0)
	if !ok {
		c.stores = c.stores.Join(operand(1))
		c.spoils = c.spoils || operand(1).Empty()
		return
	}
	fromOnes, _ := x.updated(at, write, 1, ir.Mask(width))
	c.sets |= ^fromZeros.Zeros
	c.clears |= ^fromOnes.Ones
}

func (x *index) staticOperand(in *flow.Instance, instr *ir.Instr, i int) value.Value {
	if reg := instr.Args[i].Reg; reg != 0 {
		return in.Before(instr).Register(reg).Set
	}
	return x.constant(instr.Args[i])
}

// updated returns what an operand is if the cell held some bits. It reports false unless each of its bits is computed from
// that bit of the cell alone, by a read after which nobody else runs until the write.
func (x *index) updated(write flow.CallEdge, user *ir.Instr, i int, old uint64) (value.Number, bool) {
	instrs := user.Block.Instrs
	at := user.Index() - 1
	for at >= 0 && instrs[at].Dst != user.Args[i].Reg {
		at--
	}
	if at < 0 || user.Args[i].Reg == 0 {
		return value.Number{}, false
	}
	instr := instrs[at]
	width := instr.Block.Func.Regs[instr.Dst].Width
	switch instr.Op {
	case ir.Load:
		return value.Exactly(width, old), width == 8*instr.Size && x.isIndivisible(write, instr)
	case ir.Copy, ir.ZExt, ir.SExt, ir.Trunc:
		n, ok := x.updated(write, instr, 0, old)
		return value.Compute(instr.Op, width, n, n), ok && width >= 8*write.Instr.Size
	case ir.And, ir.Or, ir.Xor:
		for side := range 2 {
			if n, ok := x.updated(write, instr, side, old); ok {
				other := x.staticOperand(write.Instance, instr, 1-side)
				return value.Compute(instr.Op, width, n, other.Plain), len(other.Parts) == 0 && !other.Empty()
			}
		}
	}
	return value.Number{}, false
}

// isIndivisible reports whether a read is of the bytes that a later write in its block changes, and nothing comes between them.
func (x *index) isIndivisible(write flow.CallEdge, read *ir.Instr) bool {
	instrs, store := read.Block.Instrs, write.Instr
	if from, to := x.touchAt(x.EffectOf(write.Instance, read).Address, read), x.touchAt(x.EffectOf(write.Instance, store).Address, store); !from.exact || from != to {
		return false
	}
	return !slices.ContainsFunc(instrs[read.Index()+1:store.Index()+1], func(instr *ir.Instr) bool {
		if instr != store && instr.Op != ir.Load {
			return instr.Op.IsEvent() || instr.Op == ir.Call
		}
		return x.EffectOf(write.Instance, instr).Others.Len() > 0
	})
}

// disturbed returns what a cell may hold once some contexts have run.
func (t *Tracker) disturbed(c *followed, held word, others flow.ContextSet) word {
	if held == anything {
		return held
	}
	var sets, clears uint64
	now, changed := t.sets[held], false
	for i := range c.changes {
		if change := &c.changes[i]; others.Has(change.context) {
			if change.spoils {
				return anything
			}
			now, sets, clears, changed = now.Join(change.stores), sets|change.sets, clears|change.clears, true
		}
	}
	if !changed {
		return held
	}
	if width := 8 * int(c.To-c.From); (sets|clears)&ir.Mask(width) != 0 {
		if len(now.Parts) > 0 {
			return anything
		}
		now = value.Of(value.WithBits(width, now.Plain.Zeros&^sets, now.Plain.Ones&^clears))
	}
	return t.reduced(c, t.name(now))
}

// reduced forgets the bits of a cell that are not kept.
func (t *Tracker) reduced(c *followed, held word) word {
	width := 8 * int(c.To-c.From)
	if held == anything || len(t.sets[held].Parts) > 0 {
		return held
	}
	n := t.sets[held].Plain
	if c.bits != ir.Mask(width) {
		n = value.WithBits(width, n.Zeros&c.bits, n.Ones&c.bits)
	}
	if invariant := c.invariant; n == value.Any(width) || !invariant.Empty() && len(invariant.Parts) == 0 && n.Covers(invariant.Plain) {
		return anything
	}
	return t.name(value.Of(n))
}
