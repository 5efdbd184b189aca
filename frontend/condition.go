package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// condition lowers n to branches that end in yes or no.
func (l *lowerer) condition(n cc.ExpressionNode, yes, no *ir.Block) {
	switch x := unparenthesized(n).(type) {
	case *cc.LogicalAndExpression:
		second := &ir.Block{}
		l.condition(x.LogicalAndExpression, second, no)
		l.block = second
		l.condition(x.InclusiveOrExpression, yes, no)
		return
	case *cc.LogicalOrExpression:
		second := &ir.Block{}
		l.condition(x.LogicalOrExpression, yes, second)
		l.block = second
		l.condition(x.LogicalAndExpression, yes, no)
		return
	case *cc.ExpressionList:
		l.condition(l.allButLast(x), yes, no)
		return
	case *cc.UnaryExpression:
		if x.Case == cc.UnaryExpressionNot {
			l.condition(x.CastExpression, no, yes)
			return
		}
	case *cc.PostfixExpression:
		if x.ArgumentExpressionList != nil && identifier(x.PostfixExpression) == "__builtin_expect" {
			l.condition(x.ArgumentExpressionList.AssignmentExpression, yes, no)
			return
		}
	}
	l.branch(n, l.truth(l.expression(n), n), yes, no)
}

// arm is one way through a conditional expression, left open until the type of the whole is known.
type arm struct {
	end   *ir.Block
	value value
}

// logical lowers the value of: a && b, or a || b
func (l *lowerer) logical(n cc.ExpressionNode) value {
	yes, no := &ir.Block{}, &ir.Block{}
	l.condition(n, yes, no)
	return l.merge(l.types.Int, n, arm{yes, l.number(l.types.Int, 1)}, arm{no, l.number(l.types.Int, 0)})
}

// conditional lowers: c ? a : b, or c ?: b
func (l *lowerer) conditional(n *cc.ConditionalExpression) value {
	yes, no := &ir.Block{}, &ir.Block{}
	var first arm
	if n.ExpressionList == nil {
		first = arm{yes, l.rvalue(n.LogicalOrExpression)}
		l.branch(n, l.truth(first.value, n), yes, no)
	} else {
		l.condition(n.LogicalOrExpression, yes, no)
		first = l.openArm(yes, n.ExpressionList)
	}
	second := l.openArm(no, n.ConditionalExpression)
	return l.merge(l.conditionalType(first.value, second.value), n, first, second)
}

func (l *lowerer) openArm(start *ir.Block, n cc.ExpressionNode) arm {
	l.block = start
	v := l.rvalue(n)
	return arm{l.block, v}
}

func (l *lowerer) conditionalType(x, y value) *ctype.Type {
	a, b := x.typ, y.typ
	switch {
	case a.Kind == ctype.Void || b.Kind == ctype.Void:
		return l.types.Void
	case a.IsArithmetic() && b.IsArithmetic():
		return l.types.Common(a, b)
	case b.Kind != ctype.Pointer:
		return a.Unqualified()
	case a.Kind != ctype.Pointer || isZero(x.op) && a.Elem.Kind == ctype.Void:
		return b
	case b.Elem.Kind == ctype.Void && !isZero(y.op):
		return l.types.PointerTo(b.Elem.With(a.Elem.Qualifiers))
	default:
		return l.types.PointerTo(a.Elem.With(b.Elem.Qualifiers))
	}
}

// merge joins two arms in a value of type t. If only one can run, a constant stays a constant.
func (l *lowerer) merge(t *ctype.Type, n cc.Node, first, second arm) value {
	if isLive(first.end) != isLive(second.end) && t.Kind != ctype.Void {
		if isLive(second.end) {
			first, second = second, first
		}
		// A label that comes later may still lead into the other arm, though C forbids it.
		l.block = second.end
		l.terminate(ir.Halt, 0, nil)
		l.block = first.end
		return l.convert(first.value, t, n)
	}
	result, done := l.void(), &ir.Block{}
	switch {
	case t.IsRecord():
		result = l.temporary(t, n)
	case t.IsScalar():
		result = value{typ: t, op: l.newRegister(t.Bits(), "")}
	}
	for _, a := range [...]arm{first, second} {
		switch l.block = a.end; {
		case t.IsRecord():
			l.store(result, a.value)
		case t.IsScalar():
			l.copyTo(result.op, l.convert(a.value, t, n).op)
		}
		l.jump(done)
	}
	l.block = done
	return result
}
