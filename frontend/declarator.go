package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// declared is one name with all that its declaration says.
type declared struct {
	specifiers
	name  string
	token *cc.Token
	typ   *ctype.Type
	// params holds the parameters of the function type nearest to the name.
	params []*declared
}

// declarator applies a declarator, such as *const p[3], to its specifiers. It may be nil.
func (l *lowerer) declarator(s specifiers, n *cc.Declarator, trailing *cc.AttributeSpecifierList) *declared {
	d := &declared{specifiers: s}
	d.attributes = d.attributes.with(trailing)
	d.typ = l.applyMode(s.base, d.attributes)
	for n != nil {
		l.pointers(d, n.Pointer)
		n = l.suffixes(d, n.DirectDeclarator)
	}
	return d
}

func (l *lowerer) pointers(d *declared, n *cc.Pointer) {
	for ; n != nil; n = n.Pointer {
		d.typ = l.types.PointerTo(d.typ)
		for list := n.TypeQualifiers; list != nil; list = list.TypeQualifiers {
			d.typ = d.typ.With(qualifier(list.TypeQualifier))
			d.attributes = d.attributes.with(list.TypeQualifier.AttributeSpecifierList)
		}
	}
}

// suffixes applies brackets and parameter lists, and returns the declarator in parentheses, if any.
func (l *lowerer) suffixes(d *declared, n *cc.DirectDeclarator) *cc.Declarator {
	for ; ; n = n.DirectDeclarator {
		switch n.Case {
		case cc.DirectDeclaratorIdent:
			d.name, d.token = n.Token.SrcStr(), &n.Token
			return nil
		case cc.DirectDeclaratorDecl:
			return n.Declarator
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			l.functionOf(d, &n.Token, n.ParameterTypeList)
			for list := n.IdentifierList; list != nil; list = list.IdentifierList {
				d.params = append(d.params, &declared{name: list.Token2.SrcStr(), token: &list.Token2, typ: l.types.Int})
			}
		default:
			d.typ = l.arrayOf(d.typ, &n.Token, n.AssignmentExpression)
		}
	}
}

// abstractDeclarator applies a declarator that has no name, such as (*)[3].
func (l *lowerer) abstractDeclarator(d *declared, n *cc.AbstractDeclarator) {
	if n == nil {
		return
	}
	l.pointers(d, n.Pointer)
	for direct := n.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		switch direct.Case {
		case cc.DirectAbstractDeclaratorDecl:
			l.abstractDeclarator(d, direct.AbstractDeclarator)
		case cc.DirectAbstractDeclaratorFunc:
			l.functionOf(d, &direct.Token, direct.ParameterTypeList)
		default:
			d.typ = l.arrayOf(d.typ, &direct.Token, direct.AssignmentExpression)
		}
	}
}

func (l *lowerer) typeName(n *cc.TypeName) *ctype.Type {
	d := l.declarator(l.specifierQualifiers(n.SpecifierQualifierList), nil, nil)
	l.abstractDeclarator(d, n.AbstractDeclarator)
	return d.typ
}

// arrayOf returns the type elem[length]. A length that is not constant is evaluated here.
func (l *lowerer) arrayOf(elem *ctype.Type, at *cc.Token, length cc.ExpressionNode) *ctype.Type {
	if !elem.IsComplete() && elem.Kind != ctype.Array {
		l.fail(at, "an array has elements of the incomplete type %s", elem)
	}
	t := ctype.ArrayOf(elem, ctype.Unknown)
	if length == nil {
		return t
	}
	n := l.arrayLength(length)
	if !isNumber(n.op) {
		if l.atFileScope() {
			l.fail(length, "the length of an array at file scope is not constant")
		}
		l.bounds++
		t.Bound = l.bounds
		count := l.newRegister(l.types.Size.Bits(), "length")
		l.copyTo(count, l.convert(n, l.types.Size, at).op)
		put(&l.lengths, t.Bound, count)
		return t
	}
	if t.Len = n.integer(); t.Len < 0 && n.typ.Signed {
		l.fail(length, "an array has the negative length %d", t.Len)
	}
	l.checkLength(at, elem, t.Len)
	return t
}

func (l *lowerer) arrayLength(n cc.ExpressionNode) value {
	// Where no code is reachable, neither arm of ?: is, so it would not be seen to be constant.
	if !isLive(l.block) {
		if v, constant := l.tryConstant(n); constant && v.typ.IsInteger() {
			return v
		}
	}
	return l.integerValue(n)
}

// checkLength rejects n elements if they do not fit in the address space.
func (l *lowerer) checkLength(at cc.Node, elem *ctype.Type, n int64) {
	if limit := ir.Mask(l.program.PointerBits); uint64(n) > limit/uint64(max(elem.Size(), 1)) {
		l.fail(at, "an object is larger than the target's %d bytes", limit)
	}
}

// functionOf makes d a function that returns its present type.
func (l *lowerer) functionOf(d *declared, at *cc.Token, n *cc.ParameterTypeList) {
	if d.typ.Kind == ctype.Array || d.typ.Kind == ctype.Function {
		l.fail(at, "a function cannot return %s", d.typ)
	}
	t := &ctype.Type{Kind: ctype.Function, Elem: d.typ.Unqualified()}
	d.typ, d.params = t, nil
	if n == nil {
		return
	}
	t.Prototype, t.Variadic = true, n.Case == cc.ParameterTypeListVar
	// The lengths of array parameters are not evaluated.
	lengths := l.lengths
	l.lengths = nil
	l.aside(func() {
		defer l.leaveScope(l.enterScope())
		for list := n.ParameterList; list != nil; list = list.ParameterList {
			if p := l.parameter(list.ParameterDeclaration, at); p.typ.Kind != ctype.Void {
				t.Params, d.params = append(t.Params, p.typ), append(d.params, p)
			}
		}
	})
	l.lengths = lengths
}

func (l *lowerer) parameter(n *cc.ParameterDeclaration, list *cc.Token) *declared {
	p := l.declarator(l.declarationSpecifiers(n.DeclarationSpecifiers), n.Declarator, n.AttributeSpecifierList)
	l.abstractDeclarator(p, n.AbstractDeclarator)
	p.typ = l.types.Decay(p.typ)
	if p.token == nil {
		p.token = list
		return p
	}
	if p.typ.Kind == ctype.Void {
		l.fail(p.token, "the parameter %s has type void", p.name)
	}
	// A later parameter's type may mention this one.
	l.bind(p, &binding{value: value{typ: p.typ, class: inMemory, op: l.null()}})
	return p
}

// oldStyleParameters applies the declarations in: int f(a, b) char a; long b; { ... }
func (l *lowerer) oldStyleParameters(d *declared, list *cc.DeclarationList) {
	defer l.leaveScope(l.enterScope())
	types := map[string]*ctype.Type{}
	for ; list != nil; list = list.DeclarationList {
		s := l.declarationSpecifiers(list.Declaration.DeclarationSpecifiers)
		for inits := list.Declaration.InitDeclaratorList; inits != nil; inits = inits.InitDeclaratorList {
			p := l.declarator(s, inits.InitDeclarator.Declarator, nil)
			types[p.name] = l.types.Decay(p.typ)
		}
	}
	for _, p := range d.params {
		if t := types[p.name]; t != nil {
			p.typ = t
		}
		d.typ.Params = append(d.typ.Params, l.types.PromoteArgument(p.typ))
	}
}
