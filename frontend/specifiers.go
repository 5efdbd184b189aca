package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
)

// specifiers is what stands ahead of the declarators of a declaration.
type specifiers struct {
	base       *ctype.Type
	attributes attributes
	alignas    int64

	typedef, extern, static, threadLocal, inline, noReturn bool
}

// typeWords collects the type specifiers and qualifiers of a declaration, in any order.
type typeWords struct {
	main       *cc.TypeSpecifier // the one that is not among those below
	longs      int
	qualifiers ctype.Qualifiers

	short, signed, unsigned, complex bool
}

// declarationSpecifiers reads a list such as: static const unsigned long
func (l *lowerer) declarationSpecifiers(list *cc.DeclarationSpecifiers) specifiers {
	var s specifiers
	var words typeWords
	for ; list != nil; list = list.DeclarationSpecifiers {
		s.attributes = s.attributes.with(list.AttributeSpecifierList)
		l.addSpecifier(&s, &words, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
		if f := list.FunctionSpecifier; f != nil {
			s.inline = s.inline || f.Case == cc.FunctionSpecifierInline
			s.noReturn = s.noReturn || f.Case == cc.FunctionSpecifierNoreturn
		}
		if class := list.StorageClassSpecifier; class != nil {
			s.typedef = s.typedef || class.Case == cc.StorageClassSpecifierTypedef
			s.extern = s.extern || class.Case == cc.StorageClassSpecifierExtern
			s.static = s.static || class.Case == cc.StorageClassSpecifierStatic
			s.threadLocal = s.threadLocal || class.Case == cc.StorageClassSpecifierThreadLocal
		}
	}
	s.base = l.baseType(&words, s.attributes).With(words.qualifiers)
	return s
}

// specifierQualifiers reads the same for a member or a type name.
func (l *lowerer) specifierQualifiers(list *cc.SpecifierQualifierList) specifiers {
	var s specifiers
	var words typeWords
	for ; list != nil; list = list.SpecifierQualifierList {
		s.attributes = s.attributes.with(list.AttributeSpecifierList)
		l.addSpecifier(&s, &words, list.TypeSpecifier, list.TypeQualifier, list.AlignmentSpecifier)
	}
	s.base = l.baseType(&words, s.attributes).With(words.qualifiers)
	return s
}

// addSpecifier records whichever of its last three arguments is not nil.
func (l *lowerer) addSpecifier(s *specifiers, words *typeWords, t *cc.TypeSpecifier, q *cc.TypeQualifier, a *cc.AlignmentSpecifier) {
	switch {
	case t != nil:
		l.addTypeWord(words, t)
	case q != nil:
		words.qualifiers |= qualifier(q)
		s.attributes = s.attributes.with(q.AttributeSpecifierList)
	case a != nil && a.TypeName != nil:
		s.alignas = max(s.alignas, l.typeName(a.TypeName).Align())
	case a != nil:
		s.alignas = max(s.alignas, l.alignmentValue(a.ConstantExpression))
	}
}

func qualifier(q *cc.TypeQualifier) ctype.Qualifiers {
	switch q.Case {
	case cc.TypeQualifierConst:
		return ctype.Const
	case cc.TypeQualifierVolatile:
		return ctype.Volatile
	case cc.TypeQualifierAtomic:
		return ctype.Atomic
	default:
		return 0
	}
}

func (l *lowerer) addTypeWord(words *typeWords, t *cc.TypeSpecifier) {
	switch t.Case {
	case cc.TypeSpecifierShort:
		words.short = true
	case cc.TypeSpecifierLong:
		words.longs++
	case cc.TypeSpecifierSigned:
		words.signed = true
	case cc.TypeSpecifierUnsigned:
		words.unsigned = true
	case cc.TypeSpecifierComplex, cc.TypeSpecifierImaginary:
		words.complex = true
	default:
		if words.main != nil {
			l.fail(specifierToken(t), "a declaration has two types; a semicolon may be missing")
		}
		words.main = t
	}
}

func specifierToken(t *cc.TypeSpecifier) *cc.Token {
	switch t.Case {
	case cc.TypeSpecifierStructOrUnion:
		return &t.StructOrUnionSpecifier.StructOrUnion.Token
	case cc.TypeSpecifierEnum:
		return &t.EnumSpecifier.Token
	case cc.TypeSpecifierAtomic:
		return &t.AtomicTypeSpecifier.Token
	default:
		return &t.Token
	}
}

func (l *lowerer) baseType(words *typeWords, as attributes) *ctype.Type {
	t := l.types.Int
	if words.main != nil {
		t = l.namedType(words.main, as)
	}
	switch {
	case words.complex && words.main == nil:
		return l.types.Exotic("_Complex", 2*l.types.Double.Size())
	case words.complex:
		return l.types.Exotic("_Complex", 2*t.Size())
	case t == l.types.Double && words.longs > 0:
		return l.types.LongDouble
	case t.Kind != ctype.Int:
		return t
	case words.short:
		t = l.types.Short
	case words.longs == 1:
		t = l.types.Long
	case words.longs > 1:
		t = l.types.LongLong
	case words.signed && t == l.types.Char:
		t = l.types.SChar
	}
	if words.unsigned {
		return l.types.Unsigned(t)
	}
	return t
}

func (l *lowerer) namedType(n *cc.TypeSpecifier, as attributes) *ctype.Type {
	switch n.Case {
	case cc.TypeSpecifierVoid:
		return l.types.Void
	case cc.TypeSpecifierBool:
		return l.types.Bool
	case cc.TypeSpecifierChar:
		return l.types.Char
	case cc.TypeSpecifierInt:
		return l.types.Int
	case cc.TypeSpecifierFloat, cc.TypeSpecifierFloat32:
		return l.types.Float
	case cc.TypeSpecifierDouble, cc.TypeSpecifierFloat64, cc.TypeSpecifierFloat32x:
		return l.types.Double
	case cc.TypeSpecifierStructOrUnion:
		return l.recordType(n.StructOrUnionSpecifier)
	case cc.TypeSpecifierEnum:
		return l.enumType(n.EnumSpecifier, as.has("packed"))
	case cc.TypeSpecifierTypeName:
		b := l.scope.lookup(n.Token.Src())
		if b == nil || !b.isType {
			l.fail(&n.Token, "%s is not a type", n.Token.Src())
		}
		return b.typ
	case cc.TypeSpecifierTypeofExpr:
		return l.typeOf(n.ExpressionList)
	case cc.TypeSpecifierTypeofType:
		return l.typeName(n.TypeName)
	case cc.TypeSpecifierAtomic:
		return l.typeName(n.AtomicTypeSpecifier.TypeName).With(ctype.Atomic)
	case cc.TypeSpecifierFloat16, cc.TypeSpecifierBFloat16:
		return l.types.Exotic(n.Token.SrcStr(), 2)
	default:
		return l.types.Exotic(n.Token.SrcStr(), 16)
	}
}
