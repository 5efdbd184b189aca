package frontend

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// guess records that a block calls a function without a body.
type guess struct {
	name  string
	block *ir.Block
}

// guessCall lowers a call of a function that has no body: it may write through its pointer
// arguments, and returns anything.
func (l *lowerer) guessCall(s *Symbol, t *ctype.Type, args []value, at cc.Node) value {
	if l.needsModel(s.Name) {
		l.unsupported(at, "call of "+s.Name+", which has no model", pointersAmong(args)...)
		return l.anyValue(t.Elem, s.Name, at)
	}
	l.guesses = append(l.guesses, guess{s.Name, l.block})
	l.handOut(s.Name, args, at)
	for _, arg := range args {
		if l.mayBeWritten(arg) {
			l.mayWrite(arg, s.Name, at)
		}
	}
	if s.noReturn {
		l.terminate(ir.Halt, 0, nil)
	}
	return l.anyValue(t.Elem, s.Name, at)
}

// handOut notes that some values go to code outside the program. A call without any leaves a mark too.
func (l *lowerer) handOut(name string, args []value, at cc.Node) {
	hand := func(op ir.Operand, shape *ir.Shape) {
		instr := l.emit(ir.Copy, l.newSite(at, ir.Site{Output: true, Text: name, Shape: shape}), op)
		instr.Output = true
		l.result(instr, int(op.Width))
	}
	isScalar := func(arg value) bool { return arg.typ.IsScalar() }
	for _, arg := range args {
		if isScalar(arg) {
			hand(arg.op, arg.typ.Shape())
		}
	}
	if !slices.ContainsFunc(args, isScalar) {
		hand(ir.Const(1, 0), nil)
	}
}

// needsModel reports whether a function does more than a guess can stand for.
func (l *lowerer) needsModel(name string) bool {
	switch strings.TrimLeft(name, "_") {
	case "setjmp", "longjmp", "sigsetjmp", "siglongjmp", "setcontext", "swapcontext":
		return true
	}
	return isBuiltinName(name) || l.options.Kernel != nil && l.options.Kernel(name)
}

// anyValue returns an arbitrary value of a type.
func (l *lowerer) anyValue(t *ctype.Type, name string, at cc.Node) value {
	switch {
	case t.IsRecord():
		place := l.temporary(t, at)
		l.scramble(place, name)
		return place
	case t.Kind == ctype.Void:
		return l.void()
	case t.Kind == ctype.Bool:
		return value{typ: t, op: l.resize(l.input(at, name, 1), t.Bits(), false)}
	case t.Kind == ctype.Pointer:
		return value{typ: t, op: l.toPointer(l.input(at, name, t.Bits()))}
	default:
		return value{typ: t, op: l.input(at, name, t.Bits())}
	}
}

// scramble writes arbitrary bits to all of a place.
func (l *lowerer) scramble(place value, name string) {
	if place.typ.IsScalar() {
		l.store(place, l.anyValue(place.typ, name, place.node))
		return
	}
	l.fill(place, func(width int) ir.Operand { return l.input(place.node, name, width) })
}

func (l *lowerer) mayBeWritten(arg value) bool {
	if arg.typ.Kind != ctype.Pointer || arg.typ.Elem.Kind == ctype.Function || arg.typ.Elem.Has(ctype.Const) {
		return false
	}
	if s := l.symbolAt(arg.op); s != nil {
		return !s.Function && !s.readOnly()
	}
	return arg.op.Reg != 0
}

// mayWrite lets a function write what a pointer argument points to, or leave it alone.
func (l *lowerer) mayWrite(pointer value, name string, at cc.Node) {
	first, t := len(l.sites), pointer.whole
	if t == nil && pointer.typ.Elem.IsRecord() {
		t = pointer.typ.Elem
	}
	l.when(at, l.input(at, name, 1), func() {
		if t == nil || t.Size() == 0 || !t.IsComplete() {
			byteType := l.types.Unsigned(l.types.Char)
			l.sweep(at, l.extent(pointer.op), 1, func(offset ir.Operand) {
				l.scramble(placeAt(byteType, l.compute(ir.Add, pointer.op, offset), at), name)
			})
			return
		}
		// A guess must not be the cause of an invalid access.
		valid := ir.Const(1, 1)
		if s := l.symbolAt(pointer.op); s == nil || int64(pointer.op.Bits)+t.Size() > s.typ.Size() {
			valid = l.compare(ir.ULe, l.bytes(t.Size()), l.extent(pointer.op))
		}
		l.when(at, valid, func() { l.scramble(placeAt(t, pointer.op, at), name) })
	})
	l.nameWrites(first, pointer)
}

// nameWrites gives the writes among the sites from first on the text of the argument.
func (l *lowerer) nameWrites(first int, pointer value) {
	for i := first; i < len(l.sites) && pointer.node != nil; i++ {
		if site := &l.sites[i]; site.Action == ir.Writes {
			text, isAddress := strings.CutPrefix(l.unit.text(pointer.node), "&")
			if !isAddress && (pointer.whole == nil || pointer.whole.Kind != ctype.Array) {
				text = "*" + text
			}
			site.Text, site.quoted = text, false
		}
	}
}

func (l *lowerer) extent(address ir.Operand) ir.Operand {
	return l.result(l.emit(ir.Extent, 0, address), l.program.PointerBits)
}
