package frontend

import (
	"math"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// builtinCall is a call whose arguments are not yet evaluated.
type builtinCall struct {
	name string
	node *cc.PostfixExpression
	args []cc.ExpressionNode
}

// isBuiltinName reports whether a name belongs to the compiler or to the checker.
func isBuiltinName(name string) bool {
	for _, prefix := range [...]string{"__builtin_", "__atomic_", "__sync_", "__irq_"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// builtin lowers a call of a function that the front end itself knows, if it is one.
func (l *lowerer) builtin(c builtinCall) (value, bool) {
	if !isBuiltinName(c.name) {
		return value{}, false
	}
	switch family, name, _ := strings.Cut(c.name[2:], "_"); family {
	case "irq":
		return l.intrinsic(name, c)
	case "atomic":
		return l.atomicBuiltin(name, c)
	case "sync":
		return l.syncBuiltin(name, c)
	default:
		for _, lower := range [...]func(string, builtinCall) (value, bool){
			l.languageBuiltin, l.variadicBuiltin, l.floatBuiltin, l.bitBuiltin, l.overflowBuiltin, l.libraryBuiltin,
		} {
			if v, ok := lower(name, c); ok {
				return v, true
			}
		}
		return value{}, false
	}
}

// arg returns an argument that the call must have.
func (l *lowerer) arg(c builtinCall, i int) cc.ExpressionNode {
	if i >= len(c.args) {
		l.fail(c.node, "%s needs at least %d arguments", c.name, i+1)
	}
	return c.args[i]
}

// argAs evaluates an argument and converts it.
func (l *lowerer) argAs(c builtinCall, i int, t *ctype.Type) ir.Operand {
	return l.convert(l.expression(l.arg(c, i)), t, c.args[i]).op
}

func (l *lowerer) pointerArg(c builtinCall, i int) ir.Operand { return l.argAs(c, i, l.voidPointer()) }

func (l *lowerer) truthArg(c builtinCall, i int) ir.Operand {
	return l.truth(l.expression(l.arg(c, i)), c.args[i])
}

// pointeeArg evaluates a pointer argument to the place that it points to.
func (l *lowerer) pointeeArg(c builtinCall, i int) value {
	n := unparenthesized(l.arg(c, i))
	place := l.dereference(l.rvalue(n), n)
	if address, ok := n.(*cc.UnaryExpression); ok && address.Case == cc.UnaryExpressionAddrof {
		place.node = unparenthesized(address.CastExpression)
	}
	return place
}

func (p *Linked) voidPointer() *ctype.Type { return p.types.PointerTo(p.types.Void) }

func (l *lowerer) languageBuiltin(name string, c builtinCall) (value, bool) {
	switch name {
	case "expect", "expect_with_probability":
		return value{typ: l.types.Long, op: l.argAs(c, 0, l.types.Long)}, true
	case "assume_aligned":
		return value{typ: l.voidPointer(), op: l.pointerArg(c, 0)}, true
	case "constant_p":
		v, constant := l.tryConstant(l.arg(c, 0))
		return l.boolean(constant && isNumber(v.op)), true
	case "choose_expr":
		if l.integerConstant(l.arg(c, 0)).integer() != 0 {
			return l.expression(l.arg(c, 1)), true
		}
		return l.expression(l.arg(c, 2)), true
	case "object_size", "dynamic_object_size":
		// The answer for a size that is not known: the most for kinds 0 and 1, else the least.
		return l.number(l.types.Size, l.integerConstant(l.arg(c, 1)).integer()/2-1), true
	case "alloca":
		return value{typ: l.voidPointer(), op: l.allocateHeap("alloca", c.node, l.argAs(c, 0, l.types.Size))}, true
	case "return_address", "frame_address":
		return l.anyValue(l.voidPointer(), c.name, c.node), true
	case "prefetch":
		l.discard(l.arg(c, 0))
	case "unreachable", "trap":
		l.terminate(ir.Halt, 0, nil)
	default:
		return value{}, false
	}
	return l.void(), true
}

func (p *Linked) boolean(set bool) value {
	if set {
		return p.number(p.types.Int, 1)
	}
	return p.number(p.types.Int, 0)
}

// variadicBuiltin treats a va_list as a pointer to the next argument.
func (l *lowerer) variadicBuiltin(name string, c builtinCall) (value, bool) {
	switch name {
	case "va_start":
		if l.extraArgs.Reg == 0 {
			l.fail(c.node, "va_start is used in a function that has no ... parameter")
		}
		l.store(l.assignable(l.arg(c, 0)), value{typ: l.voidPointer(), op: l.extraArgs})
	case "va_copy":
		l.store(l.assignable(l.arg(c, 0)), l.expression(l.arg(c, 1)))
	case "va_end":
	default:
		return value{}, false
	}
	return l.void(), true
}

// nextArgument lowers __irq_va_arg(&list, (type *)0), which gives the address of the argument.
func (l *lowerer) nextArgument(c builtinCall) value {
	list, t := l.pointeeArg(c, 0), l.typeArg(c, 1)
	next := l.convert(list, l.types.PointerTo(t), c.node)
	l.store(list, l.advance(ir.Add, next, l.number(l.types.Int, 1), c.node))
	return next
}

// typeArg returns the type that an argument (type *)0 stands for.
func (l *lowerer) typeArg(c builtinCall, i int) *ctype.Type {
	return l.dereference(value{typ: l.typeOf(l.arg(c, i))}, c.args[i]).typ
}

func (l *lowerer) floatBuiltin(name string, c builtinCall) (value, bool) {
	switch name {
	case "inf", "huge_val":
		return floatValue(l.types.Double, math.Inf(1)), true
	case "inff", "huge_valf":
		return floatValue(l.types.Float, math.Inf(1)), true
	case "nan":
		return floatValue(l.types.Double, math.NaN()), true
	case "nanf":
		return floatValue(l.types.Float, math.NaN()), true
	case "fabs":
		return value{typ: l.types.Double, op: l.magnitude(l.argAs(c, 0, l.types.Double))}, true
	case "fabsf":
		return value{typ: l.types.Float, op: l.magnitude(l.argAs(c, 0, l.types.Float))}, true
	case "signbit":
		x := l.argAs(c, 0, l.types.Double)
		return l.truthValue(l.compare(ir.SLt, x, like(x, 0))), true
	case "isnan":
		x := l.argAs(c, 0, l.types.Double)
		return l.truthValue(l.not(l.compare(ir.FEq, x, x))), true
	case "isinf", "isfinite":
		op := ir.FEq
		if name == "isfinite" {
			op = ir.FLt
		}
		return l.truthValue(l.compare(op, l.magnitude(l.argAs(c, 0, l.types.Double)), floatValue(l.types.Double, math.Inf(1)).op)), true
	default:
		return value{}, false
	}
}

func (l *lowerer) magnitude(float ir.Operand) ir.Operand {
	return l.compute(ir.And, float, like(float, ir.Mask(int(float.Width)-1)))
}

// libraryBuiltin lowers __builtin_memcpy as a call of memcpy, if the program knows that.
func (l *lowerer) libraryBuiltin(name string, c builtinCall) (value, bool) {
	s := l.external[name]
	if s == nil || !s.Function || l.definition(c.name) != nil {
		return value{}, false
	}
	return l.call(value{typ: l.types.PointerTo(s.typ), op: l.address(s)}, l.evaluateArguments(c.args), c.node.PostfixExpression), true
}
