package frontend

import (
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

func (l *lowerer) externalDeclaration(n *cc.ExternalDeclaration) {
	switch {
	case n == nil:
	case n.FunctionDefinition != nil:
		l.functionDefinition(n.FunctionDefinition)
	case n.Declaration != nil:
		l.declaration(n.Declaration)
	}
}

// signature reads the head of a function definition.
func (l *lowerer) signature(n *cc.FunctionDefinition) *declared {
	d := l.declarator(l.declarationSpecifiers(n.DeclarationSpecifiers), n.Declarator, nil)
	if d.typ.Kind != ctype.Function {
		l.fail(d.token, "%s has a body but is not a function", d.name)
	}
	if !d.typ.Prototype && len(d.params) > 0 {
		l.oldStyleParameters(d, n.DeclarationList)
	}
	return d
}

func (l *lowerer) functionDefinition(n *cc.FunctionDefinition) {
	d := l.signature(n)
	b, st := l.declareLinked(d), strong
	switch {
	case b.weak:
		st = weak
	case d.inline && d.extern && d.attributes.has("gnu_inline"):
		st = inlineHint
	case d.inline && !b.symbol.Static:
		st = inlined
	}
	if l.offer(b.symbol, d, st) {
		b.symbol.body, b.symbol.params = n.CompoundStatement, d.params
	}
}

// declareAhead declares a function that the unit defines further on, since SDCC lets an initialiser name one. It returns nil if there is none.
func (l *lowerer) declareAhead(name string) *binding {
	if u := l.unit; u.definitions == nil {
		for list := u.AST.TranslationUnit; list != nil; list = list.TranslationUnit {
			if n := list.ExternalDeclaration; n != nil && n.FunctionDefinition != nil {
				put(&u.definitions, n.FunctionDefinition.Declarator.Name(), n.FunctionDefinition)
			}
		}
	}
	if n := l.unit.definitions[name]; n != nil {
		return l.declareLinked(l.signature(n))
	}
	return nil
}

func (l *lowerer) declaration(n *cc.Declaration) {
	switch n.Case {
	case cc.DeclarationAssert:
		l.staticAssert(n.StaticAssertDeclaration)
	case cc.DeclarationAuto:
		l.autoDeclaration(n)
	default:
		s := l.declarationSpecifiers(n.DeclarationSpecifiers)
		for list := n.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
			own, init := s, list.InitDeclarator
			own.attributes = s.attributes.with(list.AttributeSpecifierList)
			l.declare(l.declarator(own, init.Declarator, init.AttributeSpecifierList), init.Initializer)
		}
	}
}

// autoDeclaration reads: __auto_type x = e;
func (l *lowerer) autoDeclaration(n *cc.Declaration) {
	e := n.Initializer.AssignmentExpression
	if e == nil {
		l.fail(&n.Token, "__auto_type needs an expression")
	}
	if l.atFileScope() {
		l.declare(l.declarator(specifiers{base: l.types.Decay(l.typeOf(e))}, n.Declarator, nil), n.Initializer)
		return
	}
	v := l.rvalue(e)
	d := l.declarator(specifiers{base: v.typ.Unqualified()}, n.Declarator, nil)
	l.store(l.newVariable(d), v)
}

func (l *lowerer) staticAssert(n *cc.StaticAssertDeclaration) {
	if l.integerConstant(n.ConstantExpression).integer() == 0 {
		l.fail(&n.Token, "static assertion failed: %s", n.Token4.Src())
	}
}

func (l *lowerer) declare(d *declared, init *cc.Initializer) {
	switch {
	case d.typedef:
		if align := l.alignment(d.attributes); align != 0 {
			d.typ = d.typ.Aligned(align)
		}
		l.bind(d, &binding{value: value{typ: d.typ}, isType: true})
	case d.typ.Kind == ctype.Function && init != nil:
		l.fail(d.token, "the function %s has an initialiser", d.name)
	case d.typ.Kind == ctype.Function || d.extern || l.atFileScope():
		l.defineStatic(l.declareLinked(d), d, init)
	case l.inlined != nil && l.inlined.statics[d.token] != nil:
		l.bind(d, l.inlined.statics[d.token])
	case d.static || d.attributes.has("at"):
		b := &binding{value: value{typ: d.typ}, symbol: l.newSymbol(d.name, d.token, d.typ, ir.Static)}
		if l.bind(d, b); l.inlined != nil {
			put(&l.inlined.statics, d.token, b)
		}
		l.annotate(b, d)
		l.defineStatic(b, d, init)
	default:
		l.localVariable(d, init)
	}
}

// bind declares a name that has no linkage in the innermost scope.
func (l *lowerer) bind(d *declared, b *binding) {
	if old := l.scope.names[d.name]; old != nil && (!old.isType || !b.isType) {
		l.fail(d.token, "%s is declared twice", d.name)
	}
	put(&l.scope.names, d.name, b)
}

// declareLinked declares a function or variable that other declarations may name too.
func (l *lowerer) declareLinked(d *declared) *binding {
	b := l.scope.names[d.name]
	if b == nil || b.implicit {
		b = &binding{value: value{typ: d.typ}, symbol: l.linkedSymbol(d)}
		put(&l.scope.names, d.name, b)
	}
	if b.symbol == nil || conflict(b.typ, d.typ) {
		l.fail(d.token, "%s was declared before with another type", d.name)
	}
	if d.typ.Prototype && b.prototypeFrom == 0 {
		b.prototypeFrom = d.token.Seq()
	}
	if d.typ.Prototype || !b.typ.Prototype && (d.typ.IsComplete() || !b.typ.IsComplete()) {
		b.typ = d.typ
	}
	if s := b.symbol; !s.Defined && !s.typ.Prototype && !s.typ.IsComplete() {
		s.typ, s.Params = b.typ, len(b.typ.Params)
	}
	l.annotate(b, d)
	return b
}

// conflict reports whether two declarations cannot mean one thing. It lets pass differences
// of spelling, such as int and long, in which our headers may depart from a toolchain's.
func conflict(a, b *ctype.Type) bool {
	if a.Kind == ctype.Function && b.Kind == ctype.Function {
		return a.Prototype && b.Prototype && len(a.Params) != len(b.Params)
	}
	return a.Kind != b.Kind || a.IsComplete() && b.IsComplete() && a.Size() != b.Size()
}

// linkedSymbol finds or makes the symbol that a declaration with linkage refers to.
func (l *lowerer) linkedSymbol(d *declared) *Symbol {
	isFunction := d.typ.Kind == ctype.Function
	s := l.external[d.name]
	if b := l.unit.scope.names[d.name]; b != nil && b.symbol != nil && !b.implicit {
		s = b.symbol
	} else if d.static {
		s = nil
	}
	if s != nil && s.Function == isFunction {
		return s
	}
	// A program may use for a variable a name that a model has for a function, and the reverse.
	if s != nil && !s.unit.isModel() && !l.unit.isModel() {
		l.fail(d.token, "%s is both a function and a variable; see %s", d.name, s.Pos)
	}
	storage, hidden := ir.Static, s != nil && l.unit.isModel()
	if isFunction {
		storage = ir.Code
	}
	s = l.newSymbol(d.name, d.token, d.typ, storage)
	s.Static, s.Pos, s.linked = d.static || hidden, l.unit.position(d.token), true
	s.Declared = s.Pos.File
	if l.named = append(l.named, s); !s.Static {
		l.external[d.name] = s
	}
	return s
}

// annotate records what the attributes and specifiers of one declaration say.
func (l *lowerer) annotate(b *binding, d *declared) {
	s := b.symbol
	b.weak = b.weak || d.attributes.has("weak")
	s.noReturn = s.noReturn || d.noReturn || d.attributes.has("noreturn")
	s.threadLocal = s.threadLocal || d.threadLocal && l.options.Tasks
	s.aligned = max(s.aligned, d.alignas, l.alignment(d.attributes))
	if s.Function {
		for _, a := range d.attributes {
			s.Attributes = append(s.Attributes, l.evaluateAttribute(a))
		}
		return
	}
	if a := d.attributes.find("section"); a != nil {
		s.Attributes = append(s.Attributes, l.evaluateAttribute(*a))
	}
	if fixed := l.placement(d); fixed != nil {
		b.fixed, s.fixed = fixed, fixed
	}
	if a := d.attributes.find("section"); a != nil && strings.Contains(l.argumentText(l.argument(a, 0)), "noinit") || d.attributes.has("noinit") {
		s.unset = true
	}
}

// defineStatic offers the definition, if any, that a declaration of a symbol makes.
func (l *lowerer) defineStatic(b *binding, d *declared, init *cc.Initializer) {
	s, alias, st := b.symbol, d.attributes.find("alias"), strong
	if d.typ = b.typ; d.typ.IsVariable() {
		l.fail(d.token, "the size of %s is not constant", d.name)
	}
	var contents *image
	switch {
	case init != nil:
		// Memory at a stated address that has an initial value is no device register.
		b.fixed, s.fixed = nil, nil
		contents, d.typ = l.staticInitializer(d.typ, init, d.token)
		b.typ = d.typ
	case alias != nil:
	case d.extern || s.Function:
		return
	default:
		st = tentative
	}
	if b.weak && (st == strong || s.unit != l.unit || !s.Defined) {
		st = weak
	}
	if l.offer(s, d, st) {
		if s.image = contents; alias != nil {
			s.Alias = l.argumentText(l.argument(alias, 0))
		}
	}
}
