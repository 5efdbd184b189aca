package frontend

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// This file lowers the accesses that a function without a body makes through a pointer.
// None of them is ever invalid: a guess must not be the cause of a finding of that kind.

// mayChange reports whether a value may point to data that something can write.
func (l *lowerer) mayChange(arg value) bool {
	if !isData(arg.typ) {
		return false
	}
	if s := l.symbolAt(arg.op); s != nil {
		return !s.Function && !s.readOnly()
	}
	return arg.op.Reg != 0
}

// referent returns the type of all that a pointer gives access to, or nil if only the end of the object tells.
func referent(pointer value) *ctype.Type {
	t := pointer.whole
	if t == nil && pointer.typ.Elem.IsRecord() {
		t = pointer.typ.Elem
	}
	if t == nil || t.Size() == 0 || !t.IsComplete() {
		return nil
	}
	return t
}

// whenValid lowers an access to a place of some type if the pointer leads to one.
func (l *lowerer) whenValid(pointer value, t *ctype.Type, at cc.Node, access func(place value)) {
	valid := ir.Const(1, 1)
	if s := l.symbolAt(pointer.op); s == nil || int64(pointer.op.Bits)+t.Size() > s.typ.Size() {
		valid = l.compare(ir.ULe, l.bytes(t.Size()), l.extent(pointer.op))
	}
	l.when(at, valid, func() { access(placeAt(t, pointer.op, at)) })
}

// readThrough reads what a pointer points to, and hands it out.
func (l *lowerer) readThrough(pointer value, name string, at cc.Node) {
	t := referent(pointer)
	if t == nil || t.Kind == ctype.Array || t.Size() > maxRun {
		l.readTwoBytes(pointer, name, at, false)
		return
	}
	l.whenValid(pointer, t, at, func(place value) {
		for _, part := range l.access(ir.Load, place, l.pieces(place), nil) {
			l.hand(name, part, nil, at)
		}
	})
}

func (l *lowerer) readText(pointer value, name string, at cc.Node) {
	l.readTwoBytes(pointer, name, at, true)
}

// readTwoBytes stands for reading a whole buffer, since no race takes more than two of its bytes.
// Any but the first two are an assumption: the call may not get that far.
func (l *lowerer) readTwoBytes(pointer value, name string, at cc.Node, isText bool) {
	size, width := l.extent(pointer.op), l.program.PointerBits
	if t := referent(pointer); t != nil {
		size = l.choose(l.compare(ir.ULt, size, l.bytes(t.Size())), size, l.bytes(t.Size()))
	}
	further := name + " reads past the first two bytes of its argument"
	read := func(offset ir.Operand) ir.Operand {
		b := l.load(placeAt(l.types.Unsigned(l.types.Char), l.compute(ir.Add, pointer.op, offset), at))
		l.hand(name, b.op, b.typ.Shape(), at)
		return b.op
	}
	first := l.assumed(further, at, width)
	l.when(at, l.compare(ir.ULt, first, size), func() {
		b, next := read(first), l.compute(ir.Add, first, l.bytes(1))
		gap, goesOn := l.assumed(further, at, width), ir.Const(1, 1)
		if isText {
			goesOn = l.compare(ir.Ne, b, like(b, 0))
		}
		l.when(at, goesOn, func() {
			second := l.compute(ir.Add, next, gap)
			l.when(at, l.compare(ir.ULt, first, second), func() {
				l.when(at, l.compare(ir.ULt, second, size), func() { read(second) })
			})
		})
	})
}

// reachBuffers reads the buffers that a struct points to, and may write a byte of each.
func (l *lowerer) reachBuffers(pointer value, name string, at cc.Node) {
	t := referent(pointer)
	if t == nil {
		return
	}
	for _, m := range pointersIn(t, 0) {
		if m.Type.Elem.Kind != ctype.Void && !m.Type.Elem.IsArithmetic() {
			continue
		}
		l.whenValid(pointer, t, at, func(place value) {
			buffer := l.load(hiddenAt(m.Type, l.offset(place.op, m.Offset), at))
			if l.readThrough(buffer, name, at); m.Type.Elem.Has(ctype.Const) {
				return
			}
			l.assuming(name+" writes to a buffer that its argument points to", at, func() {
				offset := l.input(at, name, l.program.PointerBits)
				l.when(at, l.compare(ir.ULt, offset, l.extent(buffer.op)), func() {
					l.scramble(placeAt(l.types.Char, l.compute(ir.Add, buffer.op, offset), at), name)
				})
			})
		})
	}
}

// mayWrite lets a function write what a pointer points to, or leave it alone.
func (l *lowerer) mayWrite(pointer value, name string, at cc.Node) {
	l.when(at, l.input(at, name, 1), func() {
		if t := referent(pointer); t != nil {
			l.whenValid(pointer, t, at, func(place value) { l.overwrite(place, name) })
			return
		}
		l.sweep(at, l.extent(pointer.op), 1, func(offset ir.Operand) {
			l.scramble(placeAt(l.types.Unsigned(l.types.Char), l.compute(ir.Add, pointer.op, offset), at), name)
		})
	})
}

// scramble writes arbitrary bits to all of a place.
func (l *lowerer) scramble(place value, name string) {
	if place.typ.IsScalar() {
		l.store(place, l.anyValue(place.typ, name, place.node))
		return
	}
	l.fill(place, func(width int) ir.Operand { return l.input(place.node, name, width) })
}

// overwrite is scramble, except that the pointers in a struct stay if they are set. A driver does not
// spoil the handle that it is given, and every later use of one that it had spoilt would be invalid.
func (l *lowerer) overwrite(place value, name string) {
	pointers := pointersIn(place.typ, 0)
	switch {
	case place.typ.Kind != ctype.Struct || len(pointers) == 0 || l.Effects == nil:
		l.scramble(place, name)
	case place.typ.Size() > maxRun:
		for _, f := range place.typ.Record.Fields {
			if part := l.part(place, f.Type, l.bytes(f.Offset)); f.Type.Kind != ctype.Pointer && !f.BitField && f.Type.Size() > 0 {
				l.overwrite(part, name)
			}
		}
	default:
		offset := int64(0)
		l.fill(place, func(width int) ir.Operand {
			bits, at := l.input(place.node, name, width), offset
			offset += int64(width / 8)
			i := slices.IndexFunc(pointers, func(m ctype.Field) bool { return m.Offset <= at && at < m.Offset+m.Type.Size() })
			if i < 0 {
				return bits
			}
			isSet := l.truth(hiddenAt(pointers[i].Type, l.offset(place.op, pointers[i].Offset), place.node), place.node)
			return l.choose(isSet, l.load(hiddenAt(l.types.Integer(int64(width/8), false), l.offset(place.op, at), place.node)).op, bits)
		})
	}
}

// pointeeText returns what an argument points to, as the user would write it.
func (l *lowerer) pointeeText(pointer value) string {
	if pointer.node == nil {
		return "*argument"
	}
	text, isAddress := strings.CutPrefix(l.unit.text(pointer.node), "&")
	if !isAddress && (pointer.whole == nil || pointer.whole.Kind != ctype.Array) {
		return "*" + text
	}
	return text
}

// nameAccesses gives a text to the accesses among the sites from first on.
func (l *lowerer) nameAccesses(first int, text string) {
	for i := first; i < len(l.sites); i++ {
		if site := &l.sites[i]; site.Action != ir.Other {
			site.Text, site.quoted = text, false
		}
	}
}

func (l *lowerer) extent(address ir.Operand) ir.Operand {
	return l.result(l.emit(ir.Extent, 0, address), l.program.PointerBits)
}
