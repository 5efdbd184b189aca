package frontend

import (
	"math/bits"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// recordType reads: struct tag, or struct tag { members }
func (l *lowerer) recordType(n *cc.StructOrUnionSpecifier) *ctype.Type {
	keyword, kind, tag := &n.StructOrUnion.Token, ctype.Struct, ""
	if n.StructOrUnion.Case == cc.StructOrUnionUnion {
		kind = ctype.Union
	}
	if n.Token.Ch != '{' {
		tag = n.Token.SrcStr()
	}
	defines := n.Case == cc.StructOrUnionSpecifierDef
	t := l.scope.tags[tag]
	if !defines {
		t = l.scope.lookupTag(tag)
	}
	if t == nil {
		if t = ctype.NewRecord(kind, tag); tag != "" {
			put(&l.scope.tags, tag, t)
		}
	}
	if t.Kind != kind {
		l.fail(keyword, "%s is not the tag of a %s", tag, keyword.Src())
	}
	if defines {
		l.defineRecord(t, n)
	}
	return t
}

func (l *lowerer) defineRecord(t *ctype.Type, n *cc.StructOrUnionSpecifier) {
	keyword := &n.StructOrUnion.Token
	var fields []*ctype.Field
	for list := n.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		fields = l.appendMembers(fields, list.StructDeclaration)
	}
	if t.Record.Complete {
		l.fail(keyword, "%s is defined twice", t)
	}
	as := attributes(nil).with(n.AttributeSpecifierList).with(n.AttributeSpecifierList2)
	packing := ctype.Packing{Packed: as.has("packed"), Aligned: l.alignment(as), Limit: int64(l.unit.Pack(keyword))}
	if duplicate := l.types.Complete(t, fields, packing); duplicate != "" {
		l.fail(keyword, "%s has two members called %s", t, duplicate)
	}
	l.checkLength(keyword, t, 1)
}

func (l *lowerer) appendMembers(fields []*ctype.Field, n *cc.StructDeclaration) []*ctype.Field {
	if n.Case == cc.StructDeclarationAssert {
		l.staticAssert(n.StaticAssertDeclaration)
		return fields
	}
	s := l.specifierQualifiers(n.SpecifierQualifierList)
	if n.StructDeclaratorList == nil && s.base.IsRecord() && s.base.Record.IsAnonymous() && s.base.IsComplete() {
		return append(fields, l.member(l.declarator(s, nil, n.AttributeSpecifierList)))
	}
	for list := n.StructDeclaratorList; list != nil; list = list.StructDeclaratorList {
		var trailing *cc.AttributeSpecifierList
		if list.StructDeclaratorList == nil {
			trailing = n.AttributeSpecifierList
		}
		f := l.member(l.declarator(s, list.StructDeclarator.Declarator, trailing))
		if width := list.StructDeclarator.ConstantExpression; width != nil {
			l.setWidth(f, width)
		}
		fields = append(fields, f)
	}
	return fields
}

func (l *lowerer) member(d *declared) *ctype.Field {
	if d.token != nil && (!d.typ.IsComplete() && d.typ.Kind != ctype.Array || d.typ.IsVariable()) {
		l.fail(d.token, "the member %s has type %s, whose size is not known", d.name, d.typ)
	}
	return &ctype.Field{Name: d.name, Type: d.typ, Packed: d.attributes.has("packed"), Aligned: max(d.alignas, l.alignment(d.attributes))}
}

func (l *lowerer) setWidth(f *ctype.Field, n cc.ExpressionNode) {
	width := l.integerConstant(n).integer()
	if !f.Type.IsInteger() || width < 0 || width > int64(f.Type.Bits()) || width == 0 && f.Name != "" {
		l.fail(n, "a bit-field of type %s cannot have width %d", f.Type, width)
	}
	f.BitField, f.Width = true, int(width)
}

// enumType reads: enum tag, or enum tag { A, B = 2 }
func (l *lowerer) enumType(n *cc.EnumSpecifier, packed bool) *ctype.Type {
	var t *ctype.Type
	tag := n.Token2.SrcStr()
	if n.EnumTypeSpecifier != nil {
		if t = l.specifierQualifiers(n.EnumTypeSpecifier.SpecifierQualifierList).base; !t.IsInteger() {
			l.fail(&n.Token, "an enum cannot have type %s", t)
		}
	}
	switch known := l.scope.lookupTag(tag); {
	case n.EnumeratorList != nil:
		t = l.enumerators(n.EnumeratorList, t, packed)
	case known != nil && known.IsInteger():
		return known
	case t == nil:
		return l.types.Unsigned(l.types.Int)
	}
	if tag != "" {
		put(&l.scope.tags, tag, t)
	}
	return t
}

// enumerators declares the constants of an enum, and returns its type unless that is given.
func (l *lowerer) enumerators(list *cc.EnumeratorList, t *ctype.Type, packed bool) *ctype.Type {
	var wide []*binding // those that an int cannot hold
	next, width, signed := l.number(l.types.LongLong, 0), 0, false
	for ; list != nil; list = list.EnumeratorList {
		e := list.Enumerator
		if e.ConstantExpression != nil {
			next = l.integerConstant(e.ConstantExpression)
		}
		n, magnitude := next.integer(), uint64(next.integer())
		if n < 0 && next.typ.Signed {
			signed, magnitude = true, ^magnitude
		}
		width = max(width, bits.Len64(magnitude))
		b := &binding{value: l.number(l.types.Int, n)}
		if magnitude > ir.Mask(l.types.Int.Bits()-1) {
			b.value, wide = next, append(wide, b)
		}
		l.bind(&declared{name: e.Token.SrcStr(), token: &e.Token}, b)
		next = l.number(l.types.LongLong, n+1)
	}
	if signed {
		width++
	}
	if t == nil {
		t = l.types.Enumeration(width, signed, packed)
	}
	for _, b := range wide {
		b.value = l.number(t, b.integer())
	}
	return t
}
