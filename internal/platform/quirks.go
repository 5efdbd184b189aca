package platform

import (
	"slices"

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
		address, _ := deviceAddress(instr)
		q, ok := quirks[address]
		return q, ok && (!q.Bypassed || instr.Op != ir.Load)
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

// resolveBitBands turns each access at a constant bit-band alias into one to the bit itself. Through a computed
// alias of memory, nothing is modelled. It reports whether there is a computed alias of a peripheral.
func (l *loader) resolveBitBands() (hidesWrites bool) {
	regionOf := func(o ir.Operand) (uint64, bool) {
		i := slices.IndexFunc(l.target.BitBands, func(from uint64) bool { return o.Reg == 0 && o.Bits-from-target.BitBandAlias < target.BitBandAlias })
		return o.Bits &^ (2*target.BitBandAlias - 1), i >= 0
	}
	aliases := func(instr *ir.Instr) bool {
		return slices.ContainsFunc(instr.Args, func(o ir.Operand) bool { _, ok := regionOf(o); return ok })
	}
	if !slices.ContainsFunc(l.program.Instrs[1:], aliases) {
		return false
	}
	l.rewrite(func(c *coder, instr *ir.Instr) {
		for i, arg := range instr.Args {
			region, isAlias := regionOf(arg)
			isAddress := i == 0 && instr.Op.IsAccess()
			if isAddress && isAlias {
				c.accessBit(region+(arg.Bits-region-target.BitBandAlias)/32, arg.Bits/4%8, instr)
				return
			}
			if isAddress || instr.Op == ir.ToPointer {
				isAlias = computedFrom(arg, instr, chainDepth, func(def *ir.Instr) bool {
					for _, part := range def.Args {
						if from, ok := regionOf(part); ok && (def.Op == ir.Add || def.Op == ir.Or) {
							region = from
							return true
						}
					}
					return false
				})
			} else if arg.Origin != ir.Device {
				continue
			}
			if hidesWrites = hidesWrites || isAlias && isPeripheral(region); isAlias && !isPeripheral(region) {
				c.emit(ir.Unsupported, ir.Site{Text: "a bit-band alias that is not constant"}, 0)
			}
		}
		c.keep(instr)
	})
	return hidesWrites
}

// accessBit replaces an access by one to a bit of the byte at an address.
func (c *coder) accessBit(address, n uint64, access *ir.Instr) {
	place := c.address(ir.Device, address)
	for _, o := range c.program.Objects[ir.Device+1:] {
		if o.Storage == ir.Static && address-o.Address < uint64(o.Size) {
			place = c.address(o.ID, address-o.Address)
		}
	}
	site := c.program.Sites[access.Site]
	site.Bits, site.Shape, site.Updates = 1<<n, &ir.Shape{Size: 1}, false
	if access.Op == ir.Load {
		bit := c.apply(ir.And, c.apply(ir.LShr, c.access(ir.Load, site, 1, place), ir.Const(8, n)), ir.Const(8, 1))
		c.keep(&ir.Instr{Op: ir.Copy, Dst: access.Dst, Args: []ir.Operand{c.resize(bit, 8*access.Size)}})
		return
	}
	value := access.Args[len(access.Args)-1]
	if value.Reg == 0 {
		value = ir.Const(8, value.Bits&1<<n)
	} else {
		value = c.apply(ir.Shl, c.resize(value, 8), ir.Const(8, n))
	}
	c.access(ir.SetBits, site, 1, place, ir.Const(8, 1<<n), value)
}

// orderStores lets the high byte of a word be stored first, where another context makes assertions after reading
// it. Either order tears the same stores, so elsewhere only the torn value would differ.
func (l *loader) orderStores() {
	if !l.target.HighByteFirst {
		return
	}
	asserting, readers := map[*ir.Function]bool{}, map[ir.Operand][]*ir.Function{}
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op == ir.Assert && l.program.Sites[instr.Site].Fault == nil {
			asserting[instr.Block.Func] = true
		}
	}
	for f := range asserting {
		for instr := range f.Instructions() {
			if instr.Op == ir.Load && instr.Args[0].Origin > ir.Device && instr.Before == 0 && instr.After == 1 {
				readers[instr.Args[0]] = append(readers[instr.Args[0]], f)
			}
		}
	}
	if len(readers) == 0 {
		return
	}
	contexts := l.contextsOf()
	l.rewrite(func(c *coder, instr *ir.Instr) {
		if instr.Op == ir.Store && instr.Before == 0 && instr.After == 1 && readers[instr.Args[0]] != nil && contexts.shared(append(readers[instr.Args[0]], c.f)...) {
			if high := instr.Block.Instrs[instr.Index()+1]; high.Op == ir.Store {
				early := c.compute(ir.SExt, 8, c.emit(ir.Input, ir.Site{Text: "whether the high byte is stored first"}, 1))
				c.access(ir.SetBits, ir.Site{Hidden: true}, 1, high.Args[0], early, high.Args[1])
			}
		}
		c.keep(instr)
	})
}
