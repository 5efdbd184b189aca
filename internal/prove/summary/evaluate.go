package summary

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// In a word, only the bits that are demanded mean anything.

func (c *compiler) set(reg ir.Reg, w bdd.Word) {
	if c.values == nil {
		c.values = map[ir.Reg]bdd.Word{}
	}
	c.values[reg] = w
}

func (c *compiler) operand(arg ir.Operand) bdd.Word {
	if arg.Reg == 0 {
		return bdd.Constant(int(arg.Width), arg.Bits)
	}
	if w := c.values[arg.Reg]; w != nil {
		return w
	}
	return c.word(holderOf(c.plan.Function, arg.Reg), int(arg.Width), c.held.of(arg.Reg), bdd.Now)
}

// compute returns the result of an instruction that is neither an event nor a call.
func (c *compiler) compute(o *operation, wanted uint64) bdd.Word {
	if !bdd.Computes(o.Instr) {
		return c.choose(o.Dst, wanted, value.Value{})
	}
	var args []bdd.Word
	for _, arg := range o.Args {
		args = append(args, c.operand(arg))
	}
	return c.Compute(o.Op, c.plan.Regs[o.Dst].Width, args...)
}

// choose returns any value of a set for a register. An empty set stands for all.
func (c *compiler) choose(reg ir.Reg, wanted uint64, set value.Value) bdd.Word {
	c.chosen = c.chosen.set(reg, wanted)
	return c.narrowed(c.word(holderOf(c.plan.Function, reg), c.plan.Regs[reg].Width, wanted, bdd.Chosen), wanted, set)
}

func (c *compiler) narrowed(w bdd.Word, wanted uint64, set value.Value) bdd.Word {
	c.guard = c.And(c.guard, c.allows(w, wanted, set))
	return w
}

// allows returns where some bits of a word are those of a value in a set. An empty set stands for all.
func (p *pass) allows(w bdd.Word, wanted uint64, set value.Value) bdd.Node {
	switch {
	case set.Empty():
		return bdd.True
	case wanted&(wanted+1) == 0:
		return p.among(w[:min(bits.Len64(wanted), len(w))], set)
	default:
		n := set.Bits().Resize(len(w))
		return p.hasBits(w, n.Zeros&wanted, n.Ones&wanted)
	}
}

func (p *pass) hasBits(w bdd.Word, zeros, ones uint64) bdd.Node {
	var each []bdd.Node
	for bit := range eachBit((zeros | ones) & ir.Mask(len(w))) {
		each = append(each, w[bit]^bdd.Node(zeros>>bit&1))
	}
	return p.All(each...)
}

// among returns where a word may be one of a set, whatever its origin.
func (p *pass) among(w bdd.Word, set value.Value) bdd.Node {
	some := p.within(w, set.Plain)
	for _, part := range set.Parts {
		some = p.Or(some, p.within(w, part.Bits))
	}
	return some
}

func (p *pass) within(w bdd.Word, n value.Number) bdd.Node {
	const mostStrides = 64
	if n.Empty() {
		return bdd.False
	}
	n = n.Resize(len(w))
	some := bdd.False
	if n.Step > 1 && n.Span/n.Step < mostStrides {
		for i := range n.Span/n.Step + 1 {
			some = p.Or(some, p.Equal(w, bdd.Constant(len(w), n.Start+i*n.Step)))
		}
	} else {
		some = p.Between(w, n.Start, (n.Start+n.Span)&ir.Mask(len(w)))
	}
	return p.And(some, p.hasBits(w, n.Zeros, n.Ones))
}

// aimOf returns that of an access which the monitor sees.
func (c *compiler) aimOf(o *operation) aim {
	width := c.addressWidth(o)
	if width == 0 {
		return anywhere
	}
	address := c.narrowed(c.operand(o.Args[0]).Resize(width), ir.Mask(width), o.address)
	return func(bits uint64) bdd.Node { return c.And(c.guard, c.Equal(address, bdd.Constant(width, bits))) }
}

// load returns the result of an event.
func (c *compiler) load(o *operation, wanted uint64) bdd.Word {
	w := c.choose(o.Dst, wanted, value.Value{})
	if o.Op != ir.Load {
		return w
	}
	for _, t := range c.contacts[o] {
		for bit := range eachBit(uint64(t.mask) & (wanted >> t.up)) {
			if t.exact {
				w[t.up+bit] = c.variable(holder{flag: t.flag}, bit, bdd.Now)
			}
		}
	}
	return c.narrowed(w, wanted, o.result)
}

// store returns the relation by which an event changes flags, and their variables. What it is not
// sure to touch may be anything afterwards, and so may all that it touches if its data is unknown.
func (c *compiler) store(o *operation, unknown bool) (relation bdd.Node, changed []bdd.Variable) {
	relation = bdd.True
	for i, t := range c.contacts[o] {
		h := holder{flag: t.flag}
		for bit := range eachBit(uint64(t.mask)) {
			changed = append(changed, bdd.At(c.slot(h, bit), bdd.Now))
			if t.exact && !unknown && c.isSole(o, i) && c.isBitwise(t) {
				relation = c.And(relation, c.Same(c.variable(h, bit, bdd.Next), c.written(o, t, bit)))
			}
		}
	}
	return relation, changed
}

// isSole reports whether an access reaches the flag of a contact by no other port.
func (p *pass) isSole(o *operation, contact int) bool {
	for i, t := range p.contacts[o] {
		if i != contact && t.flag == p.contacts[o][contact].flag {
			return false
		}
	}
	return true
}

// isBitwise reports whether each bit of a flag depends only on the same bit of what is written to the port.
func (p *pass) isBitwise(t contact) bool {
	simple := func(f *ir.Formula) bool {
		return f.Op == 0 || (f.Op == ir.Store || f.Op == ir.SetBits) && f.Address == t.port
	}
	return t.object != ir.Device || !slices.ContainsFunc(p.Program.Controller.RulesAt(t.port), func(r ir.Rule) bool {
		return r.Target == uint64(t.offset) && (!simple(r.Mask) || !simple(r.Value))
	})
}

func (c *compiler) written(o *operation, t contact, bit int) bdd.Node {
	bitOf := func(arg ir.Operand) bdd.Node { return c.operand(arg).Resize(8 * o.Size)[t.up+bit] }
	held := c.variable(holder{flag: t.flag}, bit, bdd.Now)
	store := machine.Store[bdd.Node]{Address: t.port, Size: 1, Mask: bdd.True, Data: bitOf(o.Args[len(o.Args)-1])}
	if o.Op == ir.SetBits {
		store.Mask = bitOf(o.Args[1])
	}
	if t.object != ir.Device {
		return c.If(store.Mask, store.Data, held)
	}
	device := machine.Device[bdd.Node]{Domain: oneBit{c.Store, bit}, Program: c.Program, Byte: func(uint64) bdd.Node { return bdd.False }}
	device.Write(store, t.port, func(target uint64, mask, value bdd.Node) {
		if target == uint64(t.offset) {
			held = c.If(mask, value, held)
		}
	})
	return held
}

// oneBit is the domain of one position in every byte. It is right only for rules that are bitwise.
type oneBit struct {
	store    *bdd.Store
	position int
}

func (d oneBit) Const(n uint16) bdd.Node               { return bdd.Constant(ir.FormulaBits, uint64(n))[d.position] }
func (d oneBit) Apply(_ ir.Op, x, y bdd.Node) bdd.Node { return d.store.And(x, y) }
func (d oneBit) Select(_, x, _ bdd.Node) bdd.Node      { return x }
func (d oneBit) Slice(x bdd.Node, _ int) bdd.Node      { return x }
func (d oneBit) Widen(x bdd.Node) bdd.Node             { return x }
