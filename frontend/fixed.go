package frontend

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/frontend/source"
	"github.com/irqcheck/irqcheck/ir"
)

// placement is where an sfr, an sbit or a variable with the attribute at lies.
type placement struct {
	address ir.Operand
	bit     uint8 // the mask of an sbit
	// narrow marks a register of the core that is modelled as one byte, whatever its declared type.
	narrow bool
	// unmodelled, if not empty, says what it is that has no model.
	unmodelled string
}

// placement returns where a declaration puts its variable, or nil if it leaves that open.
func (l *lowerer) placement(d *declared) *placement {
	if a := d.attributes.find("sbit_of"); a != nil {
		return l.bitOfVariable(a)
	}
	if a := d.attributes.find("core_register"); a != nil {
		return l.coreRegister(l.argumentText(l.argument(a, 0)))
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
			if address>>(8*i)&0xFF != address&0xFF+i {
				p.unmodelled = "an sfr whose bytes are not adjacent"
			}
		}
		address &= 0xFF
	}
	if d.attributes.has("sfr") || p.bit != 0 || d.typ.Has(direct) {
		address = l.target.RegisterAddress(address)
	}
	p.address = l.deviceAddress(address)
	return p
}

func (l *lowerer) deviceAddress(address uint64) ir.Operand {
	pointer := ir.Const(l.program.PointerBits, address)
	pointer.Origin = ir.Device
	return pointer
}

// coreRegister places Arm Compiler's: register unsigned mask __asm("primask");
func (l *lowerer) coreRegister(name string) *placement {
	state, known := l.target.CoreRegisters[name]
	p := &placement{address: l.deviceAddress(l.target.Interrupts.Address(state)), narrow: true}
	if !known {
		p.unmodelled = "a variable that names the register " + name
	}
	return p
}

// Placed returns the variables that the source puts at fixed addresses, with the mask of each that is one bit.
func (p *Linked) Placed() (placed []ir.Bits) {
	for _, s := range p.named {
		if s.fixed != nil && s.fixed.address.Origin == ir.Device {
			placed = append(placed, ir.Bits{Name: s.Name, Address: s.fixed.address.Bits, Mask: s.fixed.bit})
		}
	}
	return placed
}

// Members returns those of the struct that a typedef at file scope names, if some unit uses it.
func (p *Linked) Members(typedef string) []ir.Member {
	for _, u := range p.units {
		if b := u.scope.names[typedef]; b != nil && b.isType && b.typ.IsRecord() && b.typ.IsComplete() {
			return b.typ.Shape().Members
		}
	}
	return nil
}

// Enumerators returns the enumeration constants whose names have a suffix, of the first unit that has any.
func (p *Linked) Enumerators(suffix string) (*source.Unit, map[string]int64) {
	found := map[string]int64{}
	for _, u := range p.units {
		for name, b := range u.scope.names {
			if strings.HasSuffix(name, suffix) && b.isEnumerator() {
				found[name] = b.integer()
			}
		}
		if len(found) > 0 {
			return u.Unit, found
		}
	}
	return nil, nil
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
		if fixed.narrow {
			v.typ = l.types.Integer(1, false).With(ctype.Volatile)
		}
		if fixed.unmodelled != "" {
			l.unsupported(n, fixed.unmodelled, v.op)
		}
	}
	return v
}

// setBits emits one indivisible write of some bits of a place.
func (l *lowerer) setBits(place value, action ir.Action, mask, bits ir.Operand) {
	site := l.accessSite(place, action)
	if isNumber(mask) && mask.Width == 8 && mask.Bits != 0xFF {
		l.sites[site].Bits = uint8(mask.Bits)
	}
	l.emit(ir.SetBits, site, place.op, mask, bits).Size = int(mask.Width / 8)
}
