package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// nested is a function that is defined inside another. Its body is lowered at each call, where the
// variables that it shares with the outer function are in reach.
type nested struct {
	*declared
	body  *cc.CompoundStatement
	scope *scope
	// statics has its static variables, which all its calls share.
	statics map[*cc.Token]*binding
	// exit and result belong to the call that is being lowered; exit is nil if there is none.
	exit   *label
	result value
}

// maxNestedCalls keeps a function small whose nested functions each call the next twice.
const maxNestedCalls = 1000

func (l *lowerer) defineNested(n *cc.BlockItem) {
	d := l.declarator(l.declarationSpecifiers(n.DeclarationSpecifiers), n.Declarator, nil)
	if d.typ.Kind != ctype.Function {
		l.fail(d.token, "%s has a body but is not a function", d.name)
	}
	put(&l.scope.names, d.name, &binding{value: value{typ: d.typ, class: inMemory}, nested: &nested{declared: d, body: n.CompoundStatement, scope: l.scope}})
}

// inlinable returns the nested function that a call names, if its body can stand in for the call.
func (l *lowerer) inlinable(callee cc.ExpressionNode) *nested {
	b := l.scope.lookup([]byte(identifier(callee)))
	if b == nil || b.nested == nil || b.nested.exit != nil || b.typ.Variadic || len(b.nested.params) != len(b.typ.Params) || l.nestedCalls == maxNestedCalls {
		return nil
	}
	return b.nested
}

func (l *lowerer) callNested(f *nested, args []value, at cc.Node) value {
	l.passArguments(f.typ, args, at)
	l.nestedCalls++
	f.exit, f.result = &label{block: &ir.Block{}, cleanups: l.cleanups}, l.void()
	if f.typ.Elem.Kind != ctype.Void {
		f.result = l.temporary(f.typ.Elem, at)
	}
	caller, scope, labels := l.inlined, l.scope, l.labelsByName
	l.inlined, l.scope, l.labelsByName = f, f.scope, nil
	outer := l.enterScope()
	for i, d := range f.params {
		if d.name != "" {
			l.store(l.newVariable(d), args[i])
		}
	}
	l.blockItems(f.body.BlockItemList)
	l.leaveScope(outer)
	l.enter(f.exit.block)
	l.inlined, l.scope, l.labelsByName, f.exit = caller, scope, labels, nil
	return l.read(f.result)
}

func (l *lowerer) returnFromNested(n *cc.JumpStatement) {
	if f := l.inlined; f.typ.Elem.Kind == ctype.Void || n.ExpressionList == nil {
		l.discard(n.ExpressionList)
	} else {
		l.store(f.result, l.rvalue(n.ExpressionList))
	}
	l.jumpOut(l.inlined.exit, &n.Token)
}
