package frontend

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// compoundOperators gives the operator that each compound assignment applies.
var compoundOperators = [...]rune{
	cc.AssignmentExpressionMul: '*', cc.AssignmentExpressionDiv: '/', cc.AssignmentExpressionMod: '%',
	cc.AssignmentExpressionAdd: '+', cc.AssignmentExpressionSub: '-',
	cc.AssignmentExpressionLsh: shiftLeft, cc.AssignmentExpressionRsh: shiftRight,
	cc.AssignmentExpressionAnd: '&', cc.AssignmentExpressionXor: '^', cc.AssignmentExpressionOr: '|',
}

// assignable lowers an expression that is about to be written.
func (l *lowerer) assignable(n cc.ExpressionNode) value {
	place := l.expression(n)
	switch {
	case place.class == computed || !place.typ.IsScalar() && !place.typ.IsRecord():
		l.fail(n, "%s cannot be assigned to", l.unit.text(n))
	case place.typ.Has(ctype.Const):
		l.fail(n, "%s is const and cannot be assigned to", l.unit.text(n))
	}
	return place
}

// assignment lowers: x = e, or x += e
func (l *lowerer) assignment(n *cc.AssignmentExpression) value {
	unused := l.unused == n
	place := l.assignable(n.UnaryExpression)
	if unused {
		defer l.fuse(place, l.here(), false)
	}
	if n.Case != cc.AssignmentExpressionAssign {
		return l.compoundAssignment(place, n, unused)
	}
	v := l.expression(n.AssignmentExpression)
	if v.typ.IsRecord() && !unused {
		v = l.snapshot(v, n)
	}
	if v = l.store(place, v); unused {
		return l.void()
	}
	return v
}

func (l *lowerer) compoundAssignment(place value, n *cc.AssignmentExpression, unused bool) (result value) {
	operator := compoundOperators[n.Case]
	if place.isAtomic() {
		operand := l.rvalue(n.AssignmentExpression)
		l.atomically(n, func() { result = l.store(place, l.binary(operator, l.readToUpdate(place), operand, &n.Token)) })
		return result
	}
	block, readFrom := l.block, len(l.block.Instrs)
	old := l.readToUpdate(place)
	readTo, start := len(block.Instrs), l.here()
	operand := l.rvalue(n.AssignmentExpression)
	if unused && block != l.limbo && l.updateWith(place, &n.Token, operator, operand, start) {
		// Only the operand could tell that the machine needs no read.
		block.Instrs = slices.Delete(block.Instrs, readFrom, readTo)
		return l.void()
	}
	return l.store(place, l.binary(operator, old, operand, &n.Token))
}

// readToUpdate reads a place that the same expression goes on to write.
func (l *lowerer) readToUpdate(place value) value {
	block, from := l.block, len(l.block.Instrs)
	old := l.read(place)
	for _, instr := range block.Instrs[from:] {
		if instr.Op == ir.Load {
			l.sites[instr.Site].Updates = true
		}
	}
	return old
}

// increment lowers ++x and --x, or with wantOld x++ and x--.
func (l *lowerer) increment(n cc.ExpressionNode, token *cc.Token, wantOld bool) (result value) {
	prefix, _ := l.unused.(*cc.UnaryExpression)
	postfix, _ := l.unused.(*cc.PostfixExpression)
	unused := prefix != nil && token == &prefix.Token || postfix != nil && token == &postfix.Token
	place, operator := l.assignable(n), '+'
	if token.Ch == rune(cc.DEC) {
		operator = '-'
	}
	if unused {
		defer l.fuse(place, l.here(), true)
	}
	l.atomicallyIf(place.isAtomic(), n, func() {
		old := l.readToUpdate(place)
		if wantOld {
			old = l.frozen(old)
		}
		if result = l.store(place, l.binary(operator, old, l.number(l.types.Int, 1), token)); wantOld {
			result = old
		}
	})
	return result
}
