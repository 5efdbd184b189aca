package frontend

import (
	"slices"
	"strconv"
	"strings"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
)

// Attribute is a GNU attribute. Its name has no underscores around it. Integer arguments are
// in decimal, strings without their quotes, and anything else as it was written.
type Attribute struct {
	Name string
	Args []string
}

// attribute is an attribute whose arguments are not yet evaluated.
type attribute struct {
	name  string
	token *cc.Token
	args  []cc.ExpressionNode
}

type attributes []attribute

// with returns the attributes and those of a list, and leaves the receiver as it is.
func (as attributes) with(list *cc.AttributeSpecifierList) attributes {
	as = slices.Clip(as)
	for ; list != nil; list = list.AttributeSpecifierList {
		for values := list.AttributeSpecifier.AttributeValueList; values != nil; values = values.AttributeValueList {
			if v := values.AttributeValue; v != nil {
				as = append(as, attribute{strings.Trim(v.Token.SrcStr(), "_"), &v.Token, arguments(v.ArgumentExpressionList)})
			}
		}
	}
	return as
}

func (as attributes) find(name string) *attribute {
	for i := range as {
		if as[i].name == name {
			return &as[i]
		}
	}
	return nil
}

func (as attributes) has(name string) bool { return as.find(name) != nil }

// argument returns an argument that the attribute must have.
func (l *lowerer) argument(a *attribute, i int) cc.ExpressionNode {
	if i >= len(a.args) {
		l.fail(a.token, "the attribute %s lacks an argument", a.name)
	}
	return a.args[i]
}

func (l *lowerer) evaluateAttribute(a attribute) Attribute {
	result := Attribute{Name: a.name}
	for _, arg := range a.args {
		result.Args = append(result.Args, l.argumentText(arg))
	}
	return result
}

// argumentText evaluates an attribute's argument, which may be a word that nothing declares.
func (l *lowerer) argumentText(n cc.ExpressionNode) string {
	if name := identifier(n); name != "" {
		if b := l.scope.lookup([]byte(name)); b == nil || !b.isEnumerator() {
			return name
		}
	}
	v, constant := l.tryConstant(n)
	if text, ok := l.stringAt(v); ok {
		return text
	}
	if constant && v.typ.IsInteger() {
		return strconv.FormatInt(v.integer(), 10)
	}
	return l.unit.text(n)
}

// maxAlignment is the largest alignment that a program may ask for.
const maxAlignment = 1 << 28

// alignment returns the largest alignment that the attributes ask for, or 0.
func (l *lowerer) alignment(as attributes) (align int64) {
	for _, a := range as {
		switch {
		case a.name != "aligned":
		case len(a.args) == 0:
			align = max(align, int64(l.target.ABI.MaxAlign))
		default:
			align = max(align, l.alignmentValue(a.args[0]))
		}
	}
	return align
}

func (l *lowerer) alignmentValue(n cc.ExpressionNode) int64 {
	align := l.integerConstant(n).integer()
	if align < 0 || align&(align-1) != 0 || align > maxAlignment {
		l.fail(n, "the alignment %d is not a power of two up to %d", align, maxAlignment)
	}
	return align
}

// applyMode gives t the size that a mode or vector_size attribute asks for, and the memory that a space does.
func (l *lowerer) applyMode(t *ctype.Type, as attributes) *ctype.Type {
	if a := as.find("space"); a != nil && l.target.SFRPage != 0 {
		if name := l.argumentText(l.argument(a, 0)); name == "data" || name == "bdata" {
			t = t.With(direct)
		} else {
			t = t.With(indirect)
		}
	}
	if a := as.find("vector_size"); a != nil && t.IsArithmetic() {
		return l.types.Exotic("vector", max(l.alignmentValue(l.argument(a, 0)), 1))
	}
	a := as.find("mode")
	if a == nil || !t.IsArithmetic() {
		return t
	}
	var size int64
	switch mode := strings.Trim(identifier(l.argument(a, 0)), "_"); mode {
	case "QI", "byte":
		size = 1
	case "HI":
		size = 2
	case "PSI":
		size = 3
	case "SI":
		size = 4
	case "DI":
		size = 8
	case "word", "pointer":
		size = l.types.Uintptr.Size()
	case "SF":
		return l.types.Float.With(t.Qualifiers)
	case "DF":
		return l.types.Double.With(t.Qualifiers)
	default:
		return l.types.Exotic("mode "+mode, 16)
	}
	return l.types.Integer(size, t.Signed).With(t.Qualifiers)
}
