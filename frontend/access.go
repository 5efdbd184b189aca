package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// accessSite returns a new site for a read or a write of a place.
func (l *lowerer) accessSite(place value, action ir.Action) ir.SiteID {
	site := ir.Site{
		Action: action, Shape: place.typ.Shape(), Bits: place.bit, Volatile: place.typ.Has(ctype.Volatile),
		Hidden: place.hidden || l.unit.isModel() && !place.typ.Has(ctype.Volatile),
		Atomic: place.isAtomic(), Weak: place.order == relaxed || place.order == acquireRelease, Relaxed: place.order == relaxed,
	}
	if place.field != nil {
		site.Shape = place.field.Shape()
	}
	return l.quotedSite(place.node, site)
}

// widest returns the size of the largest piece in which a place is accessed.
func (l *lowerer) widest(place value) int64 {
	const widestValue = 8
	switch {
	case place.isAtomic() || l.target.AtomicBytes >= widestValue:
		return widestValue
	case place.packed, place.field != nil && l.target.ABI.BitFields == target.Bytewise:
		return 1
	default:
		return int64(l.target.AtomicBytes)
	}
}

// pieces returns the sizes of the parts in which a place is accessed.
func (l *lowerer) pieces(place value) []int64 {
	if place.field != nil {
		return ctype.Split(nil, place.field.Unit, l.widest(place))
	}
	return l.types.Pieces(place.typ, l.widest(place))
}

// access emits one Load or Store for each piece of a place, with nothing between them.
// A store writes parts; a load returns them.
func (l *lowerer) access(op ir.Op, place value, sizes []int64, parts []ir.Operand) []ir.Operand {
	var total, before int64
	addresses := make([]ir.Operand, len(sizes))
	for i, size := range sizes {
		addresses[i] = l.offset(place.op, total)
		total += size
	}
	action := ir.Reads
	if op == ir.Store {
		action = ir.Writes
	}
	site := l.accessSite(place, action)
	if place.isAtomic() && place.order != relaxed && l.atomicDepth == 0 {
		// The section is what makes the access a synchronisation, which orders those around it.
		l.emit(ir.AtomicBegin, l.siteAt(place.node, ""))
		defer l.emit(ir.AtomicEnd, 0)
	}
	for i, size := range sizes {
		var instr *ir.Instr
		if op == ir.Store {
			instr = l.emit(op, site, addresses[i], parts[i])
		} else {
			instr = l.emit(op, site, addresses[i])
			parts = append(parts, l.result(instr, int(size)*8))
		}
		instr.Size, instr.Before, instr.After = int(size), int(before), int(total-before-size)
		before += size
	}
	return parts
}

// significance returns how far up, in a value of total bits, lie the width bits that follow
// the first done bits in memory.
func (l *lowerer) significance(place value, total, done, width int) int {
	if l.program.BigEndian && (place.field == nil || l.target.ABI.FieldsBigEndian()) {
		return total - done - width
	}
	return done
}

// movesUnaligned reports whether a scalar takes no more instructions for being out of alignment.
func (l *lowerer) movesUnaligned(place value) bool {
	return l.target.ABI.Unaligned && place.field == nil
}

// loadBits reads a scalar or a storage unit.
func (l *lowerer) loadBits(place value, width int) (bits ir.Operand) {
	place.packed = place.packed && !l.movesUnaligned(place)
	done := 0
	for i, part := range l.access(ir.Load, place, l.pieces(place), nil) {
		placed := l.shift(ir.Shl, l.resize(part, width, false), l.significance(place, width, done, int(part.Width)))
		if done += int(part.Width); i > 0 {
			placed = l.compute(ir.Or, bits, placed)
		}
		bits = placed
	}
	return bits
}

// storeBits writes a scalar or a storage unit.
func (l *lowerer) storeBits(place value, bits ir.Operand) {
	// GCC stores a constant a byte at a time, even where it could do so at once.
	place.packed = place.packed && (!l.movesUnaligned(place) || bits.Reg == 0)
	sizes, done := l.pieces(place), 0
	parts := make([]ir.Operand, len(sizes))
	for i, size := range sizes {
		width := int(size) * 8
		parts[i] = l.resize(l.shift(ir.LShr, bits, l.significance(place, int(bits.Width), done, width)), width, false)
		parts[i] = l.keepOrigin(parts[i], bits)
		done += width
	}
	l.access(ir.Store, place, sizes, parts)
}

// keepOrigin makes a piece of a constant device address point to the device still.
func (l *lowerer) keepOrigin(part, whole ir.Operand) ir.Operand {
	if whole.Origin == ir.Device {
		part.Origin = ir.Device
	}
	return part
}

// unmodelled emits an Unsupported if a place cannot be accessed as one integer.
func (l *lowerer) unmodelled(place value) *ir.Instr {
	switch {
	case place.typ.Exotic:
		return l.unsupported(place.node, "a value of type "+place.typ.String(), place.op)
	case place.field != nil && place.field.Unit > 8:
		return l.unsupported(place.node, "a bit-field that spans nine bytes", place.op)
	default:
		return nil
	}
}

// load reads a scalar from memory.
func (l *lowerer) load(place value) value {
	t := place.typ
	if instr := l.unmodelled(place); instr != nil {
		return value{typ: t, op: l.result(instr, t.Bits())}
	}
	if constant, ok := l.knownContents(place); ok {
		return value{typ: t, op: constant}
	}
	switch {
	case place.threadLocal:
		name := l.symbolAt(place.op).Name
		l.emit(ir.Assume, l.siteAt(place.node, name), l.assumed("the thread-local "+name+" may hold any value", place.node, 1))
		return l.anyValue(t, name, place.node)
	case place.field != nil:
		return l.extractField(place.field, l.loadBits(place, int(place.field.Unit)*8), place.field.Shift)
	case place.bit != 0:
		masked := l.compute(ir.And, l.loadBits(place, 8), ir.Const(8, uint64(place.bit)))
		return value{typ: t, op: l.resize(l.compare(ir.Ne, masked, like(masked, 0)), t.Bits(), false)}
	default:
		return value{typ: t, op: l.loadBits(place, t.Bits())}
	}
}

// extractField returns the value of the bit-field that starts at a bit of unit.
func (l *lowerer) extractField(f *ctype.Field, unit ir.Operand, from int) value {
	if f.Type.Signed {
		top := int(unit.Width) - f.Width
		unit = l.shift(ir.AShr, l.shift(ir.Shl, unit, top-from), top)
	} else {
		unit = l.compute(ir.And, l.shift(ir.LShr, unit, from), like(unit, ir.Mask(f.Width)))
	}
	t := l.types.PromoteField(f)
	return value{typ: t, op: l.resize(unit, t.Bits(), f.Type.Signed)}
}

// insertField returns unit with the bit-field set to bits.
func (l *lowerer) insertField(f *ctype.Field, unit, bits ir.Operand) ir.Operand {
	mask := ir.Mask(f.Width) << f.Shift
	bits = l.compute(ir.And, l.shift(ir.Shl, l.resize(bits, int(unit.Width), false), f.Shift), like(unit, mask))
	return l.compute(ir.Or, l.compute(ir.And, unit, like(unit, ^mask)), bits)
}

// store converts v to the type of a place and writes it. It returns what the place then holds.
func (l *lowerer) store(place, v value) value {
	v = l.convert(v, place.typ, place.node)
	switch {
	case place.class == inRegister:
		if last := l.producer(v.op); last != nil {
			last.Dst, l.regs = place.op.Reg, l.regs[:len(l.regs)-1]
		} else if l.copyTo(place.op, v.op); v.op.Reg == 0 {
			return v
		}
		v.op = place.op
	case place.typ.IsRecord():
		l.copyAggregate(place, v)
	case l.unmodelled(place) != nil:
	case place.field != nil:
		l.storeBits(place, l.insertField(place.field, l.loadBits(place, int(place.field.Unit)*8), v.op))
		return l.extractField(place.field, v.op, 0)
	case place.bit != 0:
		mask := ir.Const(8, uint64(place.bit))
		l.setBits(place, ir.Writes, mask, l.compute(ir.Mul, l.resize(v.op, 8, false), mask))
	default:
		l.storeBits(place, v.op)
	}
	return v
}

// placeAt returns the place of type t at an address.
func placeAt(t *ctype.Type, address ir.Operand, n cc.Node) value {
	return value{typ: t, class: inMemory, op: address, node: n}
}

// part returns the place of type t at an offset within another.
func (l *lowerer) part(whole value, t *ctype.Type, offset ir.Operand) value {
	whole.typ, whole.op = t.With(whole.typ.Qualifiers), l.compute(ir.Add, whole.op, offset)
	return whole
}

// bytes returns a size or an offset as wide as a pointer.
func (p *Linked) bytes(n int64) ir.Operand { return ir.Const(p.program.PointerBits, uint64(n)) }
