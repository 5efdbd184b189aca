package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// placement is where an sfr, an sbit or a variable with the attribute at lies.
type placement struct {
	address ir.Operand
	bit     uint8 // the mask of an sbit
	// scattered marks a wide sfr whose bytes are not neighbours.
	scattered bool
}

// placement returns where a declaration puts its variable, or nil if it leaves that open.
func (l *lowerer) placement(d *declared) *placement {
	if a := d.attributes.find("sbit_of"); a != nil {
		return l.bitOfVariable(a)
	}
	a := d.attributes.find("at")
	if a == nil {
		return nil
	}
	p, address := &placement{}, uint64(l.integerConstant(l.argument(a, 0)).integer())
	switch {
	case d.attributes.has("sbit") && address < 0x80, d.attributes.has("bit") && address < 0x80:
		// The low bit addresses of an 8051 are those of the RAM from 0x20 on.
		address, p.bit = 0x20+address/8, 1<<(address%8)
	case d.attributes.has("sbit"), d.attributes.has("bit"):
		address, p.bit = address&^7, 1<<(address%8)
	case d.attributes.has("sfr") && address > 0xFF:
		// SDCC gives one address for each byte, that of the lowest last.
		for i := range uint64(d.typ.Size()) {
			p.scattered = p.scattered || address>>(8*i)&0xFF != address&0xFF+i
		}
		address &= 0xFF
	}
	p.address = ir.Const(l.program.PointerBits, address)
	p.address.Origin = ir.Device
	return p
}

// bitOfVariable places: sbit ready = flags ^ 3;
func (l *lowerer) bitOfVariable(a *attribute) *placement {
	var whole value
	l.aside(func() { whole = l.expression(l.argument(a, 0)) })
	n := l.integerConstant(l.argument(a, 1)).integer()
	if whole.class != inMemory || whole.op.Reg != 0 || n < 0 || n >= whole.typ.Size()*8 {
		l.fail(a.token, "an sbit must be a bit of a static variable")
	}
	return &placement{address: l.offset(whole.op, n/8), bit: 1 << (n % 8)}
}

// symbolPlace returns the variable or function that a name with a symbol stands for.
func (l *lowerer) symbolPlace(b *binding, n cc.Node) value {
	v := value{typ: b.typ, class: inMemory, op: l.address(b.symbol), node: n}
	if b.symbol.threadLocal {
		l.unsupported(n, "thread-local variable "+b.symbol.Name, v.op)
	}
	fixed := b.fixed
	if fixed == nil {
		fixed = b.symbol.fixed
	}
	if fixed != nil {
		v.op, v.bit = fixed.address, fixed.bit
		if fixed.scattered {
			l.unsupported(n, "an sfr whose bytes are not adjacent", v.op)
		}
	}
	return v
}

// bitOperation reports whether the target updates a place by |= or &= in one instruction.
func (l *lowerer) bitOperation(place value, bits ir.Operand) bool {
	if place.class != inMemory || place.field != nil || place.bit != 0 || place.typ.Kind != ctype.Int || place.packed {
		return false
	}
	oneBit := isNumber(bits) && bits.Bits != 0 && bits.Bits&(bits.Bits-1) == 0
	for _, op := range l.target.BitOps {
		listed := place.op.Origin == ir.Device && op.From <= place.op.Bits && place.op.Bits < op.To
		if listed && place.typ.Size() <= int64(op.Bytes) && (oneBit || !op.OneBit) {
			return true
		}
	}
	return false
}

// setBits emits one indivisible write of some bits of a place.
func (l *lowerer) setBits(place value, action ir.Action, mask, bits ir.Operand) {
	site := l.accessSite(place, action)
	if isNumber(mask) && mask.Width == 8 && mask.Bits != 0xFF {
		l.sites[site].Bits = uint8(mask.Bits)
	}
	l.emit(ir.SetBits, site, place.op, mask, bits).Size = int(mask.Width / 8)
}
