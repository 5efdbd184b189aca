package frontend

import (
	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
)

// contents is an initialiser with its braces and designators worked out.
type contents struct {
	typ   *ctype.Type // completed, if it was an array without a length
	items []item      // later ones override earlier ones
	end   int64       // of the item that reaches furthest
	// overlaps is set if some item does not lie beyond all those before it.
	overlaps bool
}

// subobject is a part of the object being initialised.
type subobject struct {
	typ    *ctype.Type
	offset int64
	field  *ctype.Field // if it is a bit-field
}

// item gives a subobject a value: a string for an array, or zeros if the value has no type.
type item struct {
	subobject
	value value
	node  cc.Node
}

// maxItems limits what ranges such as [0 ... 99] may expand to.
const maxItems = 1 << 20

func (s subobject) size() int64 {
	if s.field != nil {
		return s.field.Unit
	}
	return s.typ.Size()
}

func (c *contents) add(it item) {
	c.overlaps = c.overlaps || it.offset < c.end
	c.items, c.end = append(c.items, it), max(c.end, it.offset+it.size())
}

// coversAll reports whether the items leave no bit of the object unwritten.
func (c *contents) coversAll() bool {
	var covered int64
	for _, it := range c.items {
		if it.field == nil {
			covered += it.size()
		}
	}
	return !c.overlaps && covered == c.typ.Size()
}

// level is an aggregate that is being filled, and the index of its next element or member.
type level struct {
	subobject
	index int64
}

func (v *level) exhausted() bool {
	if v.typ.Kind == ctype.Array {
		return v.typ.Len != ctype.Unknown && v.index >= v.typ.Len
	}
	return v.index >= int64(len(v.typ.Record.Fields))
}

func (v *level) current() subobject {
	if v.typ.Kind == ctype.Array {
		return subobject{typ: v.typ.Elem, offset: v.offset + v.index*v.typ.Elem.Size()}
	}
	f := v.typ.Record.Fields[v.index]
	s := subobject{typ: f.Type, offset: v.offset + f.Offset}
	if f.BitField {
		s.field = f
	}
	return s
}

func (v *level) advance() {
	if v.index++; v.typ.Kind == ctype.Union {
		v.index = int64(len(v.typ.Record.Fields))
	}
}

// cursor is the path from the aggregate of the innermost braces to the next subobject.
type cursor []level

func (c cursor) top() *level { return &c[len(c)-1] }

// settle leaves the inner aggregates that are full, and reports whether a subobject is left.
func (c *cursor) settle() bool {
	for len(*c) > 1 && c.top().exhausted() {
		*c = (*c)[:len(*c)-1]
		c.top().advance()
	}
	return !c.top().exhausted()
}

func (c *cursor) descend() { *c = append(*c, level{subobject: c.top().current()}) }

// initializer evaluates, from left to right, the initialiser of an object of type t.
func (l *lowerer) initializer(t *ctype.Type, n *cc.Initializer, at cc.Node) *contents {
	if !t.IsComplete() && t.Kind != ctype.Array {
		l.fail(at, "an object of the incomplete type %s is initialised", t)
	}
	c, whole := &contents{typ: t}, subobject{typ: t}
	var length int64
	if e := n.AssignmentExpression; e == nil {
		length = l.braces(c, whole, n.InitializerList, at)
	} else if v := l.expression(e); l.initializes(v, t) {
		length = l.addValue(c, whole, v, e)
	} else {
		l.fail(e, "%s cannot be initialised with %s", t, v.typ)
	}
	if !t.IsComplete() {
		l.checkLength(at, t.Elem, length)
		c.typ = ctype.ArrayOf(t.Elem, length)
	}
	return c
}

// initializes reports whether v is meant for the whole of a t rather than for its first part.
func (l *lowerer) initializes(v value, t *ctype.Type) bool {
	if t.Kind != ctype.Array {
		return t.Record == nil || t.Record == v.typ.Record
	}
	s := l.symbolAt(v.op)
	return v.typ.Kind == ctype.Array && s != nil && s.literal && t.Elem.IsInteger() && t.Elem.Size() == v.typ.Elem.Size()
}

// addValue gives v to a subobject. For a string it returns the number of characters.
func (l *lowerer) addValue(c *contents, to subobject, v value, n cc.Node) int64 {
	if to.typ.Kind != ctype.Array {
		if v = l.read(v); !to.typ.Exotic {
			v = l.convert(v, to.typ, n)
		}
		if !c.typ.IsScalar() {
			v = l.frozen(v)
		}
		c.add(item{to, v, n})
		return 0
	}
	if to.typ.Len == ctype.Unknown || to.typ.Len > v.typ.Len {
		to.typ = ctype.ArrayOf(to.typ.Elem, v.typ.Len)
	}
	c.add(item{to, v, n})
	return to.typ.Len
}

// braces reads { list } for a subobject. For an array it returns how many elements that reaches.
func (l *lowerer) braces(c *contents, whole subobject, list *cc.InitializerList, at cc.Node) (length int64) {
	if whole.offset < c.end && whole.field == nil {
		c.add(item{subobject: whole, node: at})
	}
	if list != nil && (whole.typ.IsScalar() || whole.typ.Kind == ctype.Array && whole.typ.Elem.IsInteger() && isString(list)) {
		if e := list.Initializer.AssignmentExpression; e != nil {
			if v := l.expression(e); l.initializes(v, whole.typ) {
				return l.addValue(c, whole, v, e)
			}
			l.fail(e, "%s cannot be initialised with this string", whole.typ)
		}
		return l.braces(c, whole, list.Initializer.InitializerList, at)
	}
	for path := (cursor{{subobject: whole}}); list != nil; list = list.InitializerList {
		var ranges []indexRange
		if list.Designation != nil {
			path = path[:1]
			ranges = l.designate(&path, list.Designation.DesignatorList)
		}
		// Like gcc, ignore surplus initialisers.
		if first := len(c.items); path.settle() && l.element(c, &path, list.Initializer) {
			l.repeat(c, first, path, ranges)
			length = max(length, path[0].index+1)
			path.top().advance()
		}
	}
	return length
}

func isString(list *cc.InitializerList) bool {
	e, ok := unparenthesized(list.Initializer.AssignmentExpression).(*cc.PrimaryExpression)
	return ok && list.Designation == nil && (e.Case == cc.PrimaryExpressionString || e.Case == cc.PrimaryExpressionLString)
}

// element initialises the subobject at the cursor, or its first part where braces are left out.
func (l *lowerer) element(c *contents, path *cursor, n *cc.Initializer) bool {
	e := n.AssignmentExpression
	if e == nil {
		l.braces(c, path.top().current(), n.InitializerList, &n.Token)
		return true
	}
	v := l.expression(e)
	for !l.initializes(v, path.top().current().typ) {
		if path.top().current().size() == 0 && path.top().current().typ.IsComplete() {
			return true
		}
		if path.descend(); !path.settle() {
			return false
		}
	}
	l.addValue(c, path.top().current(), v, e)
	return true
}

// indexRange is a designator [first ... last] at a depth of the cursor.
type indexRange struct {
	depth int
	last  int64
	node  cc.Node
}

// designate moves the cursor as in: .a[2].b =
func (l *lowerer) designate(path *cursor, list *cc.DesignatorList) (ranges []indexRange) {
	for ; list != nil; list = list.DesignatorList {
		switch n := list.Designator; n.Case {
		case cc.DesignatorField:
			l.designateMember(path, &n.Token2)
		case cc.DesignatorField2:
			l.designateMember(path, &n.Token)
		default:
			path.top().index = l.designatedIndex(path.top().typ, n.ConstantExpression)
			if last := n.ConstantExpression2; last != nil {
				ranges = append(ranges, indexRange{len(*path) - 1, l.designatedIndex(path.top().typ, last), last})
			}
		}
		if list.DesignatorList != nil {
			path.descend()
		}
	}
	return ranges
}

func (l *lowerer) designateMember(path *cursor, name *cc.Token) {
	for {
		top := path.top()
		top.index = int64(l.findMember(top.typ, name))
		if top.typ.Record.Fields[top.index].Name != "" {
			return
		}
		path.descend()
	}
}

func (l *lowerer) designatedIndex(t *ctype.Type, n cc.ExpressionNode) int64 {
	index := l.integerConstant(n).integer()
	if t.Kind != ctype.Array || index < 0 || t.Len != ctype.Unknown && index >= t.Len {
		l.fail(n, "%s has no element %d", t, index)
	}
	l.checkLength(n, t.Elem, index)
	return index
}

// repeat copies the items from first on to the other elements of each range.
func (l *lowerer) repeat(c *contents, first int, path cursor, ranges []indexRange) {
	for _, r := range ranges {
		array, model := &path[r.depth], c.items[first:]
		if (r.last-array.index)*int64(max(len(model), 1)) > maxItems-int64(len(c.items)) {
			l.fail(r.node, "a range gives an initialiser more than %d elements", maxItems)
		}
		for step := array.typ.Elem.Size(); array.index < r.last; step += array.typ.Elem.Size() {
			for _, it := range model {
				it.offset += step
				c.add(it)
			}
			array.index++
		}
	}
}
