package platform

import (
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// chainDepth is how many instructions back the parts of an address are looked for.
const chainDepth = 6

// applyQuirks spells out what the accesses to some registers do besides.
func (l *loader) applyQuirks() {
	quirks, users := map[uint64]target.Quirk{}, map[string][]*ir.Function{}
	for _, q := range l.machine.Quirks {
		if quirks[q.Address] = q; q.Kind == target.Latched {
			quirks[q.Address+1] = q
		}
	}
	quirkOf := func(instr *ir.Instr) (target.Quirk, bool) {
		address, fixed := deviceAddress(instr)
		q, ok := quirks[address]
		return q, ok && fixed && (!q.Bypassed || instr.Op != ir.Load)
	}
	for _, instr := range l.program.Instrs[1:] {
		if q, ok := quirkOf(instr); ok {
			users[q.Name] = append(users[q.Name], instr.Block.Func)
		}
	}
	if len(users) == 0 {
		return
	}
	contexts, latches := l.contextsOf(), map[string]ir.ObjectID{}
	l.rewrite(func(c *coder, instr *ir.Instr) {
		q, ok := quirkOf(instr)
		switch {
		case ok && q.Kind == target.Toggles && instr.Op != ir.Load:
			c.toggle(q, instr)
			return
		case ok && q.Kind == target.Latched && contexts.shared(users[q.Name]...):
			if latches[q.Name] == 0 {
				latches[q.Name] = l.addObject(ir.Object{Name: q.Name, Pos: c.pos, Size: 1, Initialised: true, Shape: &ir.Shape{Size: 1}})
			}
			c.throughLatch(q, l.address(latches[q.Name], 0), instr)
			return
		}
		c.keep(instr)
		if ok && q.Kind == target.Claims && instr.Op == ir.Load {
			c.claim(q, c.f.Use(instr.Dst))
		}
		if instr.Op.IsAccess() || instr.Op == ir.ToPointer {
			computedFrom(instr.Args[0], instr, chainDepth, func(def *ir.Instr) bool {
				if q, ok := quirkOf(def); ok && q.Kind == target.Points {
					l.point(q)
				}
				return false
			})
		}
	})
}

// toggle replaces a write by the inversion of the bits that it sets, in another register.
func (c *coder) toggle(q target.Quirk, write *ir.Instr) {
	ones, port := write.Args[len(write.Args)-1], c.address(ir.Device, q.Other)
	site := c.program.Sites[write.Site]
	if site.Text = q.Name; ones.Reg == 0 {
		site.Bits = uint8(ones.Bits)
	}
	c.emit(ir.AtomicBegin, ir.Site{}, 0)
	c.access(ir.Store, site, 1, port, c.apply(ir.Xor, c.peek(q.Other, 1), c.resize(ones, 8)))
	c.compute(ir.AtomicEnd, 0)
}

// throughLatch moves the high byte of a timer's register by way of the latch that all of them share.
// The access to the low byte moves it between the latch and the register.
func (c *coder) throughLatch(q target.Quirk, latch ir.Operand, access *ir.Instr) {
	save := func(value ir.Operand) { c.scratch(ir.Store, q.Name, 1, latch, value) }
	fetch := func() ir.Operand { return c.scratch(ir.Load, q.Name, 1, latch) }
	isLow, isWhole := access.Args[0].Bits == q.Address, access.Before+access.After > 0
	switch reads := access.Op == ir.Load; {
	case reads && isLow:
		if c.keep(access); !isWhole {
			save(c.peek(q.Address+1, 1))
		}
	case reads:
		if isWhole {
			c.keep(access)
			save(c.f.Use(access.Dst))
		}
		fetch()
		c.last().Dst = access.Dst
	case isLow && isWhole:
		// The pieces of an access stand together, from the low byte up.
		high := access.Block.Instrs[access.Index()+1]
		save(high.Args[1])
		high.Args[1] = fetch()
		c.keep(access)
	case isLow:
		c.keep(access)
		c.poke(q.Address+1, fetch())
	case isWhole:
		c.keep(access)
	default:
		save(access.Args[1])
	}
}

// claim lets a read of a PLIC's claim register give only zero or a source that is enabled.
func (c *coder) claim(q target.Quirk, source ir.Operand) {
	const sources = 64
	for i := range uint64(sources / 8) {
		c.control(ir.Bits{Address: q.Other + i, Mask: 0xFF})
	}
	enabled := c.apply(ir.Or, c.peek(q.Other, sources/8), ir.Const(sources, 1))
	wide := c.resize(source, sources)
	known := c.resize(c.apply(ir.LShr, enabled, wide), 1)
	// If none is enabled, then code that is not there enables them, or the controller has more.
	c.emit(ir.Assume, ir.Site{}, 0, c.apply(ir.Or, known, c.compute(ir.Eq, 1, enabled, ir.Const(sources, 1))))
}

// point makes a register that the program follows hold the address of flash, until it is written.
func (l *loader) point(q target.Quirk) {
	const flash uint32 = 0x08000000
	for i := range 4 {
		l.declare(target.State("VTOR", q.Address+uint64(i), uint8(flash>>l.program.ByteShift(i, 4))))
	}
}
