package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

func (l *lowerer) statement(n *cc.Statement) {
	if n == nil {
		return
	}
	switch n.Case {
	case cc.StatementLabeled:
		l.labeled(n.LabeledStatement)
	case cc.StatementCompound:
		outer := l.enterScope()
		l.blockItems(n.CompoundStatement.BlockItemList)
		l.leaveScope(outer)
	case cc.StatementExpr:
		l.discard(n.ExpressionStatement.ExpressionList)
	case cc.StatementSelection:
		if n.SelectionStatement.Case == cc.SelectionStatementSwitch {
			l.switchStatement(n.SelectionStatement)
		} else {
			l.ifStatement(n.SelectionStatement)
		}
	case cc.StatementIteration:
		l.loop(n.IterationStatement)
	case cc.StatementJump:
		l.jumpStatement(n.JumpStatement)
	case cc.StatementAsm:
		l.assembly(n.AsmStatement.Asm)
	}
}

func (l *lowerer) blockItems(list *cc.BlockItemList) {
	for ; list != nil; list = list.BlockItemList {
		l.blockItem(list.BlockItem)
	}
}

func (l *lowerer) blockItem(n *cc.BlockItem) {
	switch n.Case {
	case cc.BlockItemDecl:
		l.declaration(n.Declaration)
	case cc.BlockItemStmt:
		l.statement(n.Statement)
	case cc.BlockItemLabel:
		for list := n.LabelDeclaration.IdentifierList; list != nil; list = list.IdentifierList {
			put(&l.scope.labels, list.Token2.SrcStr(), l.addLabel(&list.Token2))
		}
	case cc.BlockItemFuncDef:
		l.defineNested(n)
	}
}

// statementExpression lowers: ({ statements; value; })
func (l *lowerer) statementExpression(n *cc.PrimaryExpression) value {
	if l.function == nil {
		l.fail(n, "a statement expression stands outside a function")
	}
	defer l.leaveScope(l.enterScope())
	for list := n.CompoundStatement.BlockItemList; list != nil; list = list.BlockItemList {
		last := list.BlockItem.Statement
		if list.BlockItemList != nil || last == nil {
			l.blockItem(list.BlockItem)
			continue
		}
		for last != nil && last.Case == cc.StatementLabeled {
			l.placeLabel(last.LabeledStatement)
			last = last.LabeledStatement.Statement
		}
		if last == nil || last.Case != cc.StatementExpr || last.ExpressionStatement.ExpressionList == nil {
			l.statement(last)
			break
		}
		v := l.rvalue(last.ExpressionStatement.ExpressionList)
		if v.typ.IsRecord() {
			return l.snapshot(v, n)
		}
		return l.frozen(v)
	}
	return l.void()
}

// ifStatement lowers: if (c) a; else b;
func (l *lowerer) ifStatement(n *cc.SelectionStatement) {
	then, done := &ir.Block{}, &ir.Block{}
	otherwise := done
	if n.Statement2 != nil {
		otherwise = &ir.Block{}
	}
	l.condition(n.ExpressionList, then, otherwise)
	l.block = then
	if l.statement(n.Statement); n.Statement2 != nil {
		l.jump(done)
		l.block = otherwise
		l.statement(n.Statement2)
	}
	l.enter(done)
}

// loop lowers while, do and for.
func (l *lowerer) loop(n *cc.IterationStatement) {
	outer := l.enterScope()
	test, step := n.ExpressionList, n.ExpressionList2
	switch n.Case {
	case cc.IterationStatementFor:
		l.discard(n.ExpressionList)
		test, step = n.ExpressionList2, n.ExpressionList3
	case cc.IterationStatementForDecl:
		l.declaration(n.Declaration)
	}
	head, body, next, done := &ir.Block{}, &ir.Block{}, &ir.Block{}, &ir.Block{}
	if n.Case == cc.IterationStatementDo {
		l.jump(body)
	} else {
		l.enter(head)
		l.loopTest(n, test, body, done)
	}
	l.block = body
	breaks, continues := l.breaks, l.continues
	l.breaks, l.continues = &label{block: done, cleanups: l.cleanups}, &label{block: next, cleanups: l.cleanups}
	l.statement(n.Statement)
	l.breaks, l.continues = breaks, continues
	l.enter(next)
	if n.Case == cc.IterationStatementDo {
		l.loopTest(n, test, body, done)
	} else {
		l.discard(step)
		l.jump(head)
	}
	l.block = done
	l.leaveScope(outer)
}

func (l *lowerer) loopTest(n *cc.IterationStatement, test cc.ExpressionNode, body, done *ir.Block) {
	start := l.block
	if test == nil {
		l.jump(body)
	} else {
		l.condition(test, body, done)
	}
	// A loop that has no Branch of its own still needs a place in reports.
	if len(start.Succs) == 1 && start.Succs[0] == body {
		start.Terminator().Site = l.siteAt(&n.Token, "")
	}
}

func (l *lowerer) jumpStatement(n *cc.JumpStatement) {
	switch n.Case {
	case cc.JumpStatementGotoExpr: // as which every goto is spelled
		if to, ok := unparenthesized(n.ExpressionList).(*cc.UnaryExpression); ok && to.Case == cc.UnaryExpressionLabelAddr {
			l.gotos = append(l.gotos, pendingJump{from: l.suspend(), cleanups: l.cleanups, to: l.findLabel(&to.Token2)})
			return
		}
		l.discard(n.ExpressionList)
		l.unsupported(&n.Token, "computed goto")
		l.jumpAnywhere(&n.Token)
	case cc.JumpStatementContinue:
		l.jumpOut(l.continues, &n.Token)
	case cc.JumpStatementBreak:
		l.jumpOut(l.breaks, &n.Token)
	case cc.JumpStatementReturn:
		if l.inlined != nil {
			l.returnFromNested(n)
			return
		}
		v := l.void()
		if l.function.typ.Elem.Kind == ctype.Void || n.ExpressionList == nil {
			l.discard(n.ExpressionList)
		} else {
			v = l.expression(n.ExpressionList)
		}
		l.leave(v, &n.Token)
	}
}
