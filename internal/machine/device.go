package machine

import "github.com/irqcheck/irqcheck/ir"

// Domain computes on values of [ir.FormulaBits] bits, and takes bytes into and out of them.
type Domain[V any] interface {
	Const(n uint16) V
	// Apply does a pure instruction. A comparison gives 0 or 1.
	Apply(op ir.Op, x, y V) V
	// Select gives x unless the condition is zero.
	Select(condition, x, y V) V
	// Slice returns the byte that lies so many bits up in a value of any width.
	Slice(x V, shift int) V
	Widen(byte V) V
}

// Device is one state of the bytes at fixed addresses.
type Device[V any] struct {
	Domain[V]
	Program *ir.Program
	// Byte returns what is stored at an address.
	Byte func(address uint64) V
}

// Store is one write of the program: the bits Mask of Size bytes get those of Data.
type Store[V any] struct {
	Address    uint64
	Size       int
	Mask, Data V
}

// Evaluate returns the value of a formula. A nil one is zero.
func (d Device[V]) Evaluate(f *ir.Formula) V { return d.evaluate(f, nil) }

func (d Device[V]) evaluate(f *ir.Formula, s *Store[V]) V {
	switch {
	case f == nil:
		return d.Const(0)
	case f.Op == 0:
		return d.Const(f.Value)
	case f.Op == ir.Load:
		return d.Widen(d.Byte(f.Address))
	case f.Op == ir.Store || f.Op == ir.SetBits:
		if f.Address-s.Address >= uint64(s.Size) {
			return d.Const(0)
		}
		mask, data := d.part(s, f.Address)
		if f.Op == ir.SetBits {
			return d.Widen(mask)
		}
		return d.Apply(ir.And, d.Widen(mask), d.Widen(data))
	case f.Op == ir.Select:
		return d.Select(d.evaluate(f.Args[0], s), d.evaluate(f.Args[1], s), d.evaluate(f.Args[2], s))
	default:
		return d.Apply(f.Op, d.evaluate(f.Args[0], s), d.evaluate(f.Args[len(f.Args)-1], s))
	}
}

func (d Device[V]) part(s *Store[V], address uint64) (mask, data V) {
	shift := d.Program.ByteShift(int(address-s.Address), s.Size)
	return d.Slice(s.Mask, shift), d.Slice(s.Data, shift)
}

// Write works out what a store does at one of its addresses. It calls change for each byte in which the
// bits of mask become those of value. The caller makes that change before it returns, so that Byte shows it.
func (d Device[V]) Write(s Store[V], address uint64, change func(target uint64, mask, value V)) {
	rules := d.Program.Controller.RulesAt(address)
	if len(rules) == 0 {
		mask, data := d.part(&s, address)
		change(address, mask, data)
	}
	for _, rule := range rules {
		change(rule.Target, d.Slice(d.evaluate(rule.Mask, &s), 0), d.Slice(d.evaluate(rule.Value, &s), 0))
	}
}
