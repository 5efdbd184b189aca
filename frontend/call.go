package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// callExpression lowers: f(a, b)
func (l *lowerer) callExpression(n *cc.PostfixExpression) value {
	args := arguments(n.ArgumentExpressionList)
	if v, ok := l.builtin(builtinCall{identifier(n.PostfixExpression), n, args}); ok {
		return v
	}
	if f := l.inlinable(n.PostfixExpression); f != nil {
		return l.callNested(f, l.evaluateArguments(args), n.PostfixExpression)
	}
	function := l.read(l.callee(n.PostfixExpression))
	return l.call(function, l.evaluateArguments(args), n.PostfixExpression)
}

// callee lowers what is called. A name that has no declaration gets an implicit one.
func (l *lowerer) callee(n cc.ExpressionNode) value {
	name := identifier(n)
	if name == "" {
		return l.expression(n)
	}
	token, b := firstToken(unparenthesized(n)), l.scope.lookup([]byte(name))
	if b == nil {
		b = l.implicitDeclaration(name, token)
		put(&l.unit.scope.names, name, b)
	}
	if b.symbol == nil {
		return l.expression(n)
	}
	function := l.symbolPlace(b, token)
	if token.Seq() < b.prototypeFrom {
		function.typ = &ctype.Type{Kind: ctype.Function, Elem: b.typ.Elem}
	}
	return function
}

// implicitDeclaration declares int name(), or with the result that its definition has.
func (l *lowerer) implicitDeclaration(name string, at *cc.Token) *binding {
	t := &ctype.Type{Kind: ctype.Function, Elem: l.types.Int}
	if s := l.definition(name); s != nil {
		t.Elem = s.typ.Elem
	}
	return &binding{value: value{typ: t}, symbol: l.linkedSymbol(&declared{name: name, token: at, typ: t}), implicit: true}
}

// evaluateArguments reads each argument, structs too, before the next.
func (l *lowerer) evaluateArguments(nodes []cc.ExpressionNode) []value {
	args := make([]value, len(nodes))
	for i, n := range nodes {
		switch args[i] = l.rvalue(n); {
		case args[i].typ.Kind == ctype.Void:
			l.fail(n, "an argument has type void")
		case args[i].typ.IsRecord() && !args[i].hidden:
			args[i] = l.snapshot(args[i], n)
		}
		args[i].node = n
	}
	return args
}

// callNamed calls the external function with a name, whatever the unit declares under it.
func (l *lowerer) callNamed(name string, args []value, at cc.Node) value {
	b := l.implicitDeclaration(name, firstToken(at))
	return l.call(l.read(l.symbolPlace(b, at)), append([]value(nil), args...), at)
}

// call calls a pointer to a function, as its type declares it.
func (l *lowerer) call(function value, args []value, at cc.Node) value {
	if function.typ.Kind != ctype.Pointer || function.typ.Elem.Kind != ctype.Function {
		l.fail(at, "%s is not a function", l.unit.text(at))
	}
	t := function.typ.Elem
	l.passArguments(t, args, at)
	s := l.symbolAt(function.op)
	if s == nil || !s.Function || function.op.Bits != 0 || l.function == nil {
		return l.emitCall(function.op, t, args, l.quotedSite(at, ir.Site{}), at)
	}
	name := s.Name
	if s = l.resolve(s); !s.hasCode() {
		return l.guessCall(s, t, args, at)
	}
	if s.Model {
		l.unwrap(s.typ, args)
	}
	if !fits(s.typ, t, args) {
		l.unsupported(at, "a call of "+name+" that does not fit its definition", pointersAmong(args)...)
		return l.anyValue(t.Elem, name, at)
	}
	l.noteCall(s, args)
	l.perform(l.effect(s), name, args, at)
	result := l.emitCall(l.address(s), s.typ, args, l.siteAt(at, name), at)
	switch {
	case t.Elem.Kind == ctype.Void:
		return l.void()
	case result.typ.Kind == ctype.Void:
		return l.anyValue(t.Elem, name, at)
	case t.Elem.IsRecord():
		result.typ = t.Elem
		return result
	default:
		return l.convert(result, t.Elem, at)
	}
}

// passArguments checks the arguments against a declaration, and converts them as it says.
func (l *lowerer) passArguments(t *ctype.Type, args []value, at cc.Node) {
	if t.Prototype && (len(args) < len(t.Params) || len(args) > len(t.Params) && !t.Variadic) {
		l.fail(at, "%s takes %d arguments, not %d", l.unit.text(at), len(t.Params), len(args))
	}
	for i, arg := range args {
		to, place := l.types.PromoteArgument(arg.typ), at
		if t.Prototype && i < len(t.Params) {
			to = t.Params[i]
		}
		if arg.node != nil {
			place = arg.node
		}
		if arg.whole == nil && arg.typ.Kind == ctype.Pointer && arg.typ.Elem.IsRecord() {
			arg.whole = arg.typ.Elem // even if the parameter is a void *
		}
		args[i] = l.convert(arg, to, place)
	}
}

// unwrap replaces each struct that a model takes as a number by its first member, so that one model serves
// headers that wrap a time-out in a struct and those that do not.
func (l *lowerer) unwrap(model *ctype.Type, args []value) {
	for i, param := range model.Params[:min(len(args), len(model.Params))] {
		for param.IsScalar() && args[i].typ.IsRecord() && len(args[i].typ.Record.Fields) > 0 {
			args[i] = l.read(l.part(args[i], args[i].typ.Record.Fields[0].Type, l.bytes(0)))
		}
	}
}

// fits reports whether a call that follows one declaration can go to a definition of another type.
func fits(defined, declared *ctype.Type, args []value) bool {
	alike := func(a, b *ctype.Type) bool {
		return convertible(a, b) || a.IsRecord() && b.IsRecord() && a.Size() == b.Size()
	}
	for i, param := range defined.Params {
		if i < len(args) && !alike(args[i].typ, param) {
			return false
		}
	}
	return defined.Elem.Kind == ctype.Void || declared.Elem.Kind == ctype.Void || alike(defined.Elem, declared.Elem)
}

func pointersAmong(args []value) (pointers []ir.Operand) {
	for _, arg := range args {
		if arg.typ.Kind == ctype.Pointer || arg.typ.IsRecord() {
			pointers = append(pointers, arg.op)
		}
	}
	return pointers
}

// MissingArgument is the text of the Input that stands for an argument that a call lacks.
const MissingArgument = "missing argument"

// emitCall emits the Call of a function of type t, by the convention that receive describes.
func (l *lowerer) emitCall(address ir.Operand, t *ctype.Type, args []value, site ir.SiteID, at cc.Node) value {
	operands, result := append(make([]ir.Operand, 0, len(args)+3), address), l.void()
	if t.Elem.IsRecord() {
		result = l.temporary(t.Elem, at)
		operands = append(operands, result.op)
	}
	for i, param := range t.Params {
		switch {
		case i >= len(args):
			operands = append(operands, l.anyValue(param, MissingArgument, at).op)
		case param.IsRecord():
			operands = append(operands, args[i].op)
		default:
			operands = append(operands, l.convert(args[i], param, at).op)
		}
	}
	switch extra := args[min(len(args), len(t.Params)):]; {
	case t.Variadic:
		operands = append(operands, l.packArguments(extra, at))
	case address.Reg != 0:
		for _, arg := range extra {
			operands = append(operands, arg.op)
		}
	case len(extra) > 0:
		l.handOut(l.sites[site].Text, extra, at)
	}
	instr := l.emit(ir.Call, site, operands...)
	if t.Elem.IsScalar() {
		return value{typ: t.Elem, op: l.result(instr, t.Elem.Bits())}
	}
	return result
}

// packArguments puts the arguments for "..." one after another, and returns their address.
func (l *lowerer) packArguments(args []value, at cc.Node) ir.Operand {
	var size, offset int64
	for _, arg := range args {
		size += arg.typ.Size()
	}
	if size == 0 {
		return l.null()
	}
	area := l.temporary(ctype.ArrayOf(l.types.Char, size), at)
	for _, arg := range args {
		l.store(l.part(area, arg.typ, l.bytes(offset)), arg)
		offset += arg.typ.Size()
	}
	return area.op
}
