package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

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
