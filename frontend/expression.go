package frontend

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// expression lowers n as far as it can without reading the place that it names.
func (l *lowerer) expression(n cc.ExpressionNode) value {
	switch n := unparenthesized(n).(type) {
	case *cc.PrimaryExpression:
		return l.primary(n)
	case *cc.PostfixExpression:
		return l.postfix(n)
	case *cc.UnaryExpression:
		return l.prefix(n)
	case *cc.CastExpression:
		return l.cast(n)
	case *cc.AssignmentExpression:
		return l.assignment(n)
	case *cc.ConditionalExpression:
		return l.conditional(n)
	case *cc.LogicalAndExpression, *cc.LogicalOrExpression:
		return l.logical(n)
	case *cc.ExpressionList:
		return l.rvalue(l.allButLast(n))
	default:
		left, operator, right := operands(n)
		x := l.rvalue(left)
		return l.binary(operator.Ch, x, l.rvalue(right), operator)
	}
}

// allButLast lowers the left operands of the commas in: a, b, c
func (l *lowerer) allButLast(n *cc.ExpressionList) cc.ExpressionNode {
	for ; n.ExpressionList != nil; n = n.ExpressionList {
		l.discard(n.AssignmentExpression)
	}
	return n.AssignmentExpression
}

// discard lowers an expression, which may be nil, for its accesses and effects alone.
func (l *lowerer) discard(n cc.ExpressionNode) {
	if list, ok := unparenthesized(n).(*cc.ExpressionList); ok {
		l.discard(l.allButLast(list))
	} else if n != nil {
		l.unused = unparenthesized(n)
		if v := l.rvalue(n); v.typ.IsRecord() && !v.hidden {
			l.readAggregate(v)
		}
	}
}

func (l *lowerer) primary(n *cc.PrimaryExpression) value {
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return l.name(n)
	case cc.PrimaryExpressionInt:
		return l.integerLiteral(&n.Token)
	case cc.PrimaryExpressionFloat:
		return l.floatLiteral(&n.Token)
	case cc.PrimaryExpressionChar, cc.PrimaryExpressionLChar:
		return l.characterLiteral(&n.Token)
	case cc.PrimaryExpressionString, cc.PrimaryExpressionLString:
		return l.stringLiteral(n)
	case cc.PrimaryExpressionStmt:
		return l.statementExpression(n)
	default:
		return l.expression(l.selectGeneric(n.GenericSelection))
	}
}

func (l *lowerer) name(n *cc.PrimaryExpression) value {
	name := n.Token.Src()
	b := l.scope.lookup(name)
	if b == nil && (string(name) == "__FUNCTION__" || string(name) == "__PRETTY_FUNCTION__") {
		b = l.scope.lookup([]byte("__func__"))
	}
	if b == nil && l.atFileScope() {
		b = l.declareAhead(string(name))
	}
	switch {
	case b == nil:
		panic(l.unit.errorAt(n, "%s is not declared", name))
	case b.isType:
		panic(l.unit.errorAt(n, "%s is a type, not a value", name))
	case b.weak && b.symbol.Function && l.function != nil && !l.foldsLoads && !l.resolve(b.symbol).Defined:
		// A weak function that no unit defines may be missing from the firmware too.
		return placeAt(b.typ, l.choose(l.input(n, b.symbol.Name, 1), l.address(b.symbol), l.null()), n)
	case b.symbol != nil && b.symbol.threadLocal && b.typ.IsArithmetic():
		return value{typ: b.typ, class: inMemory, op: l.address(b.symbol), node: n, hidden: true, threadLocal: true}
	case b.symbol != nil:
		return l.symbolPlace(b, n)
	case b.nested != nil:
		return placeAt(b.typ, l.result(l.unsupported(n, "this use of the nested function "+b.nested.name), l.program.PointerBits), n)
	}
	v := b.value
	v.node = n
	return v
}

// selectGeneric picks the expression in: _Generic(x, int: a, default: b)
func (l *lowerer) selectGeneric(n *cc.GenericSelection) (chosen cc.ExpressionNode) {
	t := l.types.Decay(l.typeOf(n.AssignmentExpression))
	for list := n.GenericAssociationList; list != nil; list = list.GenericAssociationList {
		a := list.GenericAssociation
		if a.TypeName == nil {
			chosen = a.AssignmentExpression
		} else if listed := l.typeName(a.TypeName); listed.Qualifiers == 0 && ctype.Compatible(t, listed) {
			return a.AssignmentExpression
		}
	}
	if chosen == nil {
		l.fail(&n.Token, "_Generic has no case for %s", t)
	}
	return chosen
}

func (l *lowerer) postfix(n *cc.PostfixExpression) value {
	switch n.Case {
	case cc.PostfixExpressionIndex:
		return l.index(n)
	case cc.PostfixExpressionCall:
		return l.callExpression(n)
	case cc.PostfixExpressionSelect:
		return l.selectMember(l.expression(n.PostfixExpression), n)
	case cc.PostfixExpressionPSelect:
		return l.selectMember(l.dereference(l.rvalue(n.PostfixExpression), n), n)
	case cc.PostfixExpressionInc, cc.PostfixExpressionDec:
		return l.increment(n.PostfixExpression, &n.Token, l.unused != n)
	default:
		return l.compoundLiteral(n)
	}
}

// index lowers: a[i]
func (l *lowerer) index(n *cc.PostfixExpression) value {
	base := grounded(l.rvalue(n.PostfixExpression))
	place := l.dereference(l.binary('+', base, l.rvalue(n.ExpressionList), &n.Token), n)
	place.packed = base.packed
	if base.whole != nil && place.op != base.op {
		l.moveLimit(place, -1)
	}
	if isZero(base.op) && place.typ.Has(ctype.Volatile) {
		// Headers for the 8051 name all of memory as a volatile array at address zero.
		place.op = l.toPointer(place.op)
	}
	return place
}

func (l *lowerer) dereference(pointer value, n cc.Node) value {
	if pointer.typ.Kind != ctype.Pointer {
		l.fail(n, "a pointer is needed here, not %s", pointer.typ)
	}
	return placeAt(pointer.typ.Elem, grounded(pointer).op, n)
}

// grounded takes a constant zero that is cast and used in one go for an address, where its memory has one.
// Kept for later, it is more likely to stand for null.
func grounded(pointer value) value {
	if pointer.spaced && isZero(pointer.op) {
		pointer.op.Origin = ir.Device
	}
	return pointer
}

// castIntoSpace lowers the rest of: (char __xdata *)address
func (l *lowerer) castIntoSpace(v value, t *ctype.Type, n cc.Node) value {
	v = l.convert(v, t, n)
	if v.spaced = true; v.op.Reg != 0 {
		// ToPointer has left zero without an origin, and Add gives it that of its other operand.
		v.op = l.result(l.emit(ir.Add, 0, v.op, ir.Operand{Width: v.op.Width, Origin: ir.Device}), int(v.op.Width))
	}
	return v
}

// startsAtZero reports whether a type name is of a pointer into memory in which address 0 is like any other.
func (l *lowerer) startsAtZero(n *cc.TypeName, t *ctype.Type) bool {
	if l.target.RegistersAtZero && t.Kind == ctype.Pointer {
		first := t.Elem
		if first.IsRecord() && first.IsComplete() && len(first.Record.Fields) > 0 {
			first = first.Record.Fields[0].Type
		}
		return first.Has(ctype.Volatile)
	}
	if len(l.target.ZeroSpaces) == 0 || t.Kind != ctype.Pointer || t.Elem.Kind == ctype.Pointer {
		return false
	}
	var as attributes
	for list := n.SpecifierQualifierList; list != nil; list = list.SpecifierQualifierList {
		if as = as.with(list.AttributeSpecifierList); list.TypeQualifier != nil {
			as = as.with(list.TypeQualifier.AttributeSpecifierList)
		}
	}
	space := as.find("space")
	return space != nil && slices.Contains(l.target.ZeroSpaces, l.argumentText(l.argument(space, 0)))
}

func (l *lowerer) findMember(t *ctype.Type, name *cc.Token) int {
	if t.IsRecord() {
		if i, ok := t.Record.Find(name.SrcStr()); ok {
			return i
		}
	}
	panic(l.unit.errorAt(name, "%s has no member %s", t, name.Src()))
}

// selectMember lowers the rest of: s.member, or p->member
func (l *lowerer) selectMember(place value, n *cc.PostfixExpression) value {
	for {
		index := l.findMember(place.typ, &n.Token2)
		f := place.typ.Record.Fields[index]
		place.packed = place.packed || place.typ.Align() < f.Type.Align() || !f.BitField && f.Offset%f.Type.Align() != 0
		place = l.part(place, f.Type, l.bytes(f.Offset))
		if place.node = n; f.BitField {
			place.field = f
		}
		if f.Name != "" {
			return place
		}
	}
}

func (l *lowerer) prefix(n *cc.UnaryExpression) value {
	operand := unaryOperand(n)
	switch n.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		return l.increment(operand, &n.Token, false)
	case cc.UnaryExpressionAddrof:
		return l.addressOf(l.expression(operand), n)
	case cc.UnaryExpressionDeref:
		return l.dereference(l.rvalue(operand), n)
	case cc.UnaryExpressionNot:
		return l.truthValue(l.not(l.truth(l.expression(operand), operand)))
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType:
		return value{typ: l.types.Size, op: l.sizeOf(l.operandType(n), n)}
	case cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		return l.number(l.types.Size, l.operandType(n).Align())
	case cc.UnaryExpressionLabelAddr:
		// Only a computed goto can use it, and that is Unsupported.
		return value{typ: l.types.PointerTo(l.types.Void), op: l.bytes(1)}
	case cc.UnaryExpressionReal, cc.UnaryExpressionImag:
		l.discard(operand)
		return placeAt(l.types.Double, l.result(l.unsupported(n, n.Token.SrcStr()), l.program.PointerBits), n)
	default:
		return l.sign(l.rvalue(operand), &n.Token)
	}
}

// operandType returns the type that sizeof or _Alignof asks about.
func (l *lowerer) operandType(n *cc.UnaryExpression) *ctype.Type {
	if n.TypeName != nil {
		return l.typeName(n.TypeName)
	}
	return l.typeOf(n.UnaryExpression)
}

// addressOf lowers: &place
func (l *lowerer) addressOf(place value, at cc.Node) value {
	pointer := value{typ: l.types.PointerTo(place.typ), op: place.op}
	switch {
	case place.class == computed || place.field != nil || place.bit != 0:
		l.fail(at, "the operand of & has no address")
	case place.threadLocal:
		l.unsupported(at, "the address of a thread-local variable", place.op)
	case place.class == inRegister:
		put(&l.escaped, place.variable, true)
		pointer.op = l.null()
	}
	// The address of an element stands for the elements after it too.
	switch n := place.node.(type) {
	case *cc.UnaryExpression:
	case *cc.PostfixExpression:
		if n.Case != cc.PostfixExpressionIndex {
			pointer.whole = place.typ
		} else if !place.typ.IsRecord() {
			l.moveLimit(place, 1) // it may mark the end of a buffer
		}
	default:
		pointer.whole = place.typ
	}
	return pointer
}

// cast lowers: (type)x
func (l *lowerer) cast(n *cc.CastExpression) value {
	t := l.typeName(n.TypeName).Unqualified()
	if t.Kind == ctype.Void {
		l.discard(n.CastExpression)
		return l.void()
	}
	v := l.expression(n.CastExpression)
	if v.typ.IsInteger() && l.startsAtZero(n.TypeName, t) {
		return l.castIntoSpace(v, t, n)
	}
	if t.Kind != ctype.Union || t.Record == v.typ.Record {
		return l.convert(v, t, n)
	}
	v = l.read(v)
	union := l.temporary(t, n)
	l.store(l.part(union, v.typ, ir.Const(l.program.PointerBits, 0)), v)
	return union
}
