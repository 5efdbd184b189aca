package frontend

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// atomically lowers code that no other context may interrupt.
func (l *lowerer) atomically(n cc.Node, lower func()) {
	l.emit(ir.AtomicBegin, l.siteAt(n, ""))
	l.atomicDepth++
	lower()
	l.atomicDepth--
	l.emit(ir.AtomicEnd, 0)
}

func (l *lowerer) atomicallyIf(atomic bool, n cc.Node, lower func()) {
	if atomic {
		l.atomically(n, lower)
	} else {
		lower()
	}
}

// The values of __ATOMIC_RELAXED and __ATOMIC_SEQ_CST.
const gnuRelaxed, gnuSequential = 0, 5

// atomicPlace evaluates the first argument of an atomic builtin, and gives it the weakest of
// the memory orders that the arguments from index orders on ask for.
func (l *lowerer) atomicPlace(c builtinCall, orders int) value {
	place := l.pointeeArg(c, 0)
	if place.typ.Kind == ctype.Void {
		place.typ = l.types.Unsigned(l.types.Char).With(place.typ.Qualifiers)
	}
	place.order = sequential
	for _, n := range c.args[min(orders, len(c.args)):] {
		switch order, constant := l.tryConstant(n); {
		case !constant || order.op.Bits == gnuRelaxed:
			place.order = relaxed
		case order.op.Bits != gnuSequential:
			place.order = min(place.order, acquireRelease)
		}
	}
	return place
}

// fetch reads a place now, even if it holds a struct.
func (l *lowerer) fetch(place value) value {
	if place.typ.IsRecord() {
		return l.snapshot(place, place.node)
	}
	return l.read(place)
}

// atomicBuiltin lowers __atomic_NAME. The forms without _n pass their values by address.
func (l *lowerer) atomicBuiltin(name string, c builtinCall) (value, bool) {
	switch name {
	case "load_n":
		return l.fetch(l.atomicPlace(c, 1)), true
	case "load":
		place := l.atomicPlace(c, 2)
		l.store(l.pointeeArg(c, 1), l.fetch(place))
	case "store_n":
		l.store(l.atomicPlace(c, 2), l.rvalue(l.arg(c, 1)))
	case "store":
		l.store(l.atomicPlace(c, 2), l.fetch(l.pointeeArg(c, 1)))
	case "clear":
		l.store(l.atomicPlace(c, 1), l.boolean(false))
	case "exchange_n":
		return l.exchange(l.atomicPlace(c, 2), l.rvalue(l.arg(c, 1))), true
	case "exchange":
		place, v, result := l.atomicPlace(c, 3), l.fetch(l.pointeeArg(c, 1)), l.pointeeArg(c, 2)
		l.store(result, l.exchange(place, v))
	case "test_and_set":
		place := l.atomicPlace(c, 1)
		place.typ = l.types.Unsigned(l.types.Char).With(place.typ.Qualifiers)
		return l.convert(l.exchange(place, l.boolean(true)), l.types.Bool, c.node), true
	case "compare_exchange_n", "compare_exchange":
		return l.compareExchange(c, name == "compare_exchange"), true
	case "always_lock_free", "is_lock_free":
		size := l.argAs(c, 0, l.types.Size)
		return l.truthValue(l.compare(ir.ULe, size, like(size, uint64(l.target.AtomicBytes)))), true
	case "thread_fence", "signal_fence":
		l.input(c.node, "fence", 1) // simplify takes it for a compiler barrier
	default:
		return l.fetchAndModify(c, name, "fetch_", "_fetch", 2)
	}
	return l.void(), true
}

// syncBuiltin lowers __sync_NAME.
func (l *lowerer) syncBuiltin(name string, c builtinCall) (value, bool) {
	switch name {
	case "bool_compare_and_swap", "val_compare_and_swap":
		place, expected, desired := l.atomicPlace(c, len(c.args)), l.rvalue(l.arg(c, 1)), l.rvalue(l.arg(c, 2))
		old, swapped := l.compareAndSwap(place, expected, desired, ir.Const(1, 1))
		if name == "val_compare_and_swap" {
			return old, true
		}
		return value{typ: l.types.Bool, op: swapped}, true
	case "lock_test_and_set":
		place := l.atomicPlace(c, len(c.args))
		place.order = acquireRelease
		return l.exchange(place, l.rvalue(l.arg(c, 1))), true
	case "lock_release":
		place := l.atomicPlace(c, len(c.args))
		place.order = acquireRelease
		l.store(place, l.boolean(false))
	case "synchronize":
		l.input(c.node, "fence", 1) // simplify takes it for a compiler barrier
	default:
		return l.fetchAndModify(c, name, "fetch_and_", "_and_fetch", len(c.args))
	}
	return l.void(), true
}

func (l *lowerer) exchange(place, v value) (old value) {
	l.atomically(place.node, func() {
		old = l.fetch(place)
		l.store(place, v)
	})
	return old
}

// fetchAndModify lowers a builtin whose name is an operation with the prefix, if it returns the
// old value, or with the suffix, if it returns the new one.
func (l *lowerer) fetchAndModify(c builtinCall, name, prefix, suffix string, orders int) (result value, ok bool) {
	operation, wantOld := strings.CutPrefix(name, prefix)
	operation = strings.TrimSuffix(operation, suffix)
	op := map[string]ir.Op{"add": ir.Add, "sub": ir.Sub, "and": ir.And, "nand": ir.And, "or": ir.Or, "xor": ir.Xor}[operation]
	if op == 0 {
		return value{}, false
	}
	place := l.atomicPlace(c, orders)
	if !place.typ.IsInteger() && place.typ.Kind != ctype.Pointer {
		l.fail(c.node, "%s cannot be applied to %s", c.name, place.typ)
	}
	operand := l.argAs(c, 1, l.types.Integer(place.typ.Size(), false))
	if place.typ.Kind == ctype.Pointer && place.typ.Has(ctype.Atomic) {
		// C11 counts an _Atomic pointer in elements, where the builtins count a plain one in bytes.
		operand = l.compute(ir.Mul, operand, like(operand, uint64(place.typ.Elem.Size())))
	}
	l.atomically(place.node, func() {
		old := l.read(place)
		updated := value{typ: place.typ, op: l.compute(op, old.op, operand)}
		if operation == "nand" {
			updated.op = l.complement(updated.op)
		}
		if result = l.store(place, updated); wantOld {
			result = old
		}
	})
	return result, true
}

// compareExchange lowers: __atomic_compare_exchange_n(place, &expected, desired, weak, orders...)
func (l *lowerer) compareExchange(c builtinCall, byAddress bool) value {
	place, expected := l.atomicPlace(c, 4), l.pointeeArg(c, 1)
	var desired value
	if byAddress {
		desired = l.fetch(l.pointeeArg(c, 2))
	} else {
		desired = l.rvalue(l.arg(c, 2))
	}
	allowed := ir.Const(1, 1)
	if weak := l.truthArg(c, 3); !isZero(weak) {
		allowed = l.compute(ir.Or, l.not(weak), l.input(c.node, "weak compare and exchange", 1))
	}
	old, swapped := l.compareAndSwap(place, l.fetch(expected), desired, allowed)
	l.when(c.node, l.not(swapped), func() { l.store(expected, old) })
	return value{typ: l.types.Bool, op: swapped}
}

// compareAndSwap writes desired if the place holds expected and the bit allowed is set.
func (l *lowerer) compareAndSwap(place, expected, desired value, allowed ir.Operand) (old value, swapped ir.Operand) {
	if place.typ.IsRecord() {
		return expected, l.result(l.unsupported(place.node, "compare and exchange of a struct", place.op), 1)
	}
	same := ir.Eq
	if place.typ.Kind == ctype.Pointer {
		same = ir.Same
	}
	expected = l.convert(expected, place.typ, place.node)
	l.atomically(place.node, func() {
		old = l.read(place)
		if swapped = l.compare(same, old.op, expected.op); allowed.Reg != 0 {
			swapped = l.compute(ir.And, swapped, allowed)
		}
		l.when(place.node, swapped, func() { l.store(place, desired) })
	})
	return old, swapped
}
