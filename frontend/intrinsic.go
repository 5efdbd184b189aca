package frontend

import (
	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// intrinsic lowers __irq_NAME, which models use to ask for one instruction.
func (l *lowerer) intrinsic(name string, c builtinCall) (value, bool) {
	if l.voidIntrinsic(name, c) {
		return l.void(), true
	}
	bit := func(op ir.Op, args ...ir.Operand) (value, bool) {
		return l.truthValue(l.result(l.emit(op, l.siteAt(c.node, ""), args...), 1)), true
	}
	switch name {
	case "input":
		return l.anyValue(l.types.Unsigned(l.types.LongLong), "", c.node), true
	case "alloc":
		return value{typ: l.voidPointer(), op: l.allocateHeap("heap", c.node, l.argAs(c, 0, l.types.Size))}, true
	case "extent":
		return l.convert(value{typ: l.types.Uintptr, op: l.extent(l.pointerArg(c, 0))}, l.types.Size, c.node), true
	case "self":
		return value{typ: l.voidPointer(), op: l.result(l.emit(ir.Self, 0), l.program.PointerBits)}, true
	case "wait":
		return bit(ir.Wait, l.pointerArg(c, 0), l.argAs(c, 1, l.types.Char))
	case "lock":
		return bit(ir.Lock, l.pointerArg(c, 0), l.argAs(c, 1, l.types.Char), l.truthArg(c, 2))
	case "unlock":
		return bit(ir.Unlock, l.pointerArg(c, 0))
	case "va_arg":
		return l.nextArgument(c), true
	case "compatible":
		return l.boolean(ctype.Compatible(l.typeArg(c, 0), l.typeArg(c, 1))), true
	default:
		return value{}, false
	}
}

// voidIntrinsic lowers an intrinsic that has no result, and reports whether name is one.
func (l *lowerer) voidIntrinsic(name string, c builtinCall) bool {
	event := func(op ir.Op, args ...ir.Operand) { l.emit(op, l.siteAt(c.node, ""), args...) }
	switch name {
	case "set_bits":
		l.setBitsIntrinsic(c, ir.Writes)
	case "mask":
		l.setBitsIntrinsic(c, ir.Masks)
	case "unmask":
		l.setBitsIntrinsic(c, ir.Unmasks)
	case "assume":
		event(ir.Assume, l.truthArg(c, 0))
	case "assert":
		holds := l.truthArg(c, 0)
		l.emit(ir.Assert, l.siteAt(c.node, l.textArg(c, 1)), holds)
	case "unsupported":
		l.unsupported(c.node, l.textArg(c, 0))
	case "atomic_begin":
		event(ir.AtomicBegin)
	case "atomic_end":
		l.emit(ir.AtomicEnd, 0)
	case "sleep":
		event(ir.Sleep)
	case "free":
		event(ir.Free, l.pointerArg(c, 0))
	case "spawn":
		event(ir.Spawn, l.pointerArg(c, 0), l.pointerArg(c, 1), l.pointerArg(c, 2))
	case "install", "install_shared":
		l.installIntrinsic(c, name == "install")
	case "exit":
		l.terminate(ir.Exit, 0, []ir.Operand{l.pointerArg(c, 0)})
	case "halt":
		l.terminate(ir.Halt, 0, nil)
	default:
		return false
	}
	return true
}

// textArg returns the string literal that an argument is, or else the argument as written.
func (l *lowerer) textArg(c builtinCall, i int) string {
	v, _ := l.tryConstant(l.arg(c, i))
	if text, ok := l.stringAt(v); ok {
		return text
	}
	return l.unit.text(c.args[i])
}

// setBitsIntrinsic lowers: __irq_set_bits(address, size, bits, value)
func (l *lowerer) setBitsIntrinsic(c builtinCall, action ir.Action) {
	address, t := l.pointerArg(c, 0), l.types.Integer(l.integerConstant(l.arg(c, 1)).integer(), false)
	if t == nil {
		l.fail(c.args[1], "the size for %s must be that of an integer type", c.name)
	}
	l.setBits(placeAt(t.With(ctype.Volatile), address, c.node), action, l.argAs(c, 2, t), l.argAs(c, 3, t))
	l.sites[len(l.sites)-1].quoted = false
}
