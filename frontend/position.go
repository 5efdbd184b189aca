package frontend

import (
	"fmt"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/internal/abort"
	"github.com/irqcheck/irqcheck/ir"
)

func (u *unit) errorAt(at cc.Node, format string, args ...any) abort.Failure {
	return abort.Failure{Err: fmt.Errorf("%s: %s", u.position(firstToken(at)), fmt.Sprintf(format, args...))}
}

// fail ends the translation with an error.
func (l *lowerer) fail(at cc.Node, format string, args ...any) {
	panic(l.unit.errorAt(at, format, args...))
}

func (u *unit) position(t *cc.Token) ir.Pos { return u.Position(t) }

// text returns an expression as the user wrote it.
func (u *unit) text(n cc.Node) string { return u.Text(firstToken(n), lastToken(n)) }

// firstToken returns the token with which an expression starts. A token stands for itself.
func firstToken(n cc.Node) *cc.Token {
	for {
		switch x := n.(type) {
		case *cc.Token:
			return x
		case *cc.PrimaryExpression:
			if x.Case == cc.PrimaryExpressionGeneric {
				return &x.GenericSelection.Token
			}
			return &x.Token
		case *cc.PostfixExpression:
			if x.Case == cc.PostfixExpressionComplit {
				return &x.Token
			}
			n = x.PostfixExpression
		case *cc.UnaryExpression:
			return &x.Token
		case *cc.CastExpression:
			return &x.Token
		case *cc.ConstantExpression:
			n = x.ConditionalExpression
		case *cc.ExpressionList:
			n = x.AssignmentExpression
		default:
			n, _, _ = operands(n)
		}
	}
}

// lastToken returns the token with which an expression ends.
func lastToken(n cc.Node) *cc.Token {
	for {
		switch x := n.(type) {
		case *cc.Token:
			return x
		case *cc.PrimaryExpression:
			if x.Case == cc.PrimaryExpressionGeneric {
				return &x.GenericSelection.Token4
			}
			return lastPresent(&x.Token, &x.Token2)
		case *cc.PostfixExpression:
			return lastPresent(&x.Token, &x.Token2, &x.Token5)
		case *cc.UnaryExpression:
			if n = unaryOperand(x); n == nil {
				return lastPresent(&x.Token2, &x.Token3)
			}
		case *cc.CastExpression:
			n = x.CastExpression
		case *cc.ConstantExpression:
			n = x.ConditionalExpression
		case *cc.ExpressionList:
			if n = x.AssignmentExpression; x.ExpressionList != nil {
				n = x.ExpressionList
			}
		default:
			_, _, n = operands(n)
		}
	}
}

func lastPresent(tokens ...*cc.Token) (last *cc.Token) {
	for _, t := range tokens {
		if t.Ch != 0 {
			last = t
		}
	}
	return last
}

func unaryOperand(n *cc.UnaryExpression) cc.ExpressionNode {
	if n.CastExpression != nil {
		return n.CastExpression
	}
	return n.UnaryExpression
}

// operands takes apart an expression that has an operator in its middle.
func operands(n cc.Node) (left cc.ExpressionNode, operator *cc.Token, right cc.ExpressionNode) {
	switch x := n.(type) {
	case *cc.MultiplicativeExpression:
		return x.MultiplicativeExpression, &x.Token, x.CastExpression
	case *cc.AdditiveExpression:
		return x.AdditiveExpression, &x.Token, x.MultiplicativeExpression
	case *cc.ShiftExpression:
		return x.ShiftExpression, &x.Token, x.AdditiveExpression
	case *cc.RelationalExpression:
		return x.RelationalExpression, &x.Token, x.ShiftExpression
	case *cc.EqualityExpression:
		return x.EqualityExpression, &x.Token, x.RelationalExpression
	case *cc.AndExpression:
		return x.AndExpression, &x.Token, x.EqualityExpression
	case *cc.ExclusiveOrExpression:
		return x.ExclusiveOrExpression, &x.Token, x.AndExpression
	case *cc.InclusiveOrExpression:
		return x.InclusiveOrExpression, &x.Token, x.ExclusiveOrExpression
	case *cc.LogicalAndExpression:
		return x.LogicalAndExpression, &x.Token, x.InclusiveOrExpression
	case *cc.LogicalOrExpression:
		return x.LogicalOrExpression, &x.Token, x.LogicalAndExpression
	case *cc.ConditionalExpression:
		return x.LogicalOrExpression, &x.Token, x.ConditionalExpression
	case *cc.AssignmentExpression:
		return x.UnaryExpression, &x.Token, x.AssignmentExpression
	default:
		panic(fmt.Sprintf("frontend: %T is not an expression", n))
	}
}

// unparenthesized strips the parentheses around an expression.
func unparenthesized(n cc.ExpressionNode) cc.ExpressionNode {
	for {
		switch x := n.(type) {
		case *cc.ConstantExpression:
			n = x.ConditionalExpression
		case *cc.PrimaryExpression:
			if x.Case != cc.PrimaryExpressionExpr {
				return n
			}
			n = x.ExpressionList
		default:
			return n
		}
	}
}

// identifier returns the name that an expression consists of, or "".
func identifier(n cc.ExpressionNode) string {
	if x, ok := unparenthesized(n).(*cc.PrimaryExpression); ok && x.Case == cc.PrimaryExpressionIdent {
		return x.Token.SrcStr()
	}
	return ""
}

func arguments(list *cc.ArgumentExpressionList) []cc.ExpressionNode {
	var args []cc.ExpressionNode
	for ; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	return args
}
