package question

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/irqcheck/irqcheck/internal/suggest"
	"github.com/irqcheck/irqcheck/ir"
)

// variable is the memory that a name stands for.
type variable struct {
	name  string
	spans []ir.Span
	// spelt holds the accesses that are known by their text alone.
	spelt map[ir.SiteID]bool
}

// variable resolves pos.x or buf[3] by the shapes of objects, so that the members of a union
// alias. A name such as dev->count or PORTB stands for whatever the accesses so spelt touch.
func (x *index) variable(name string) *variable {
	v := &variable{name: name, spelt: map[ir.SiteID]bool{}}
	root := rootName(name)
	for _, object := range x.objects[root] {
		if span, ok := partOf(object, strings.TrimPrefix(strings.Join(strings.Fields(name), ""), root)); ok {
			v.spans = append(v.spans, span)
		}
	}
	byShape, want := len(v.spans) > 0, namesIn(name)
	for _, id := range x.sitesNamed[root] {
		access, reached := x.reached[id]
		if got := namesIn(x.site(id).Text); (!byShape || !reached) && slices.Equal(got[:min(len(got), len(want))], want) && root != "" {
			v.spelt[id], v.spans = true, append(v.spans, access.Spans...)
		}
	}
	if len(v.spans) == 0 && len(v.spelt) == 0 {
		return nil
	}
	return v
}

// declared returns the variable whose definition is the only place of a question, or nil.
func (x *index) declared(q *Question) *variable {
	if !q.Declared || len(q.Places) != 1 {
		return nil
	}
	files, _ := x.paths.resolve(q.Places[0].File)
	var names []string
	var spans []ir.Span
	for _, o := range x.program.Objects[1:] {
		if o.Storage == ir.Static && o.Pos.Line == q.Places[0].Line && slices.Contains(files, o.Pos.File) {
			names, spans = append(names, o.Name), append(spans, ir.Span{Object: o.ID, To: math.MaxInt64})
		}
	}
	if spans == nil {
		return nil
	}
	return &variable{name: strings.Join(names, ", "), spans: spans}
}

func (x *index) unknownVariable(name string) error {
	hint := ""
	if root := rootName(name); root == name {
		hint = suggest.Hint(name, slices.Collect(maps.Keys(x.objects)))
	}
	return fmt.Errorf("the code that was checked has no access to a variable %s%s", name, hint)
}

// touches reports whether the access at a site may be to the variable. Nil is any variable.
func (x *index) touches(id ir.SiteID, v *variable) bool {
	return v == nil || v.spelt[id] || overlap(v.spans, x.reached[id].Spans...)
}

// partOf follows a path such as [3].x into an object. An index that is no number stands for the whole array,
// and one out of bounds for no memory. A path through a pointer is not followed.
func partOf(object *ir.Object, path string) (ir.Span, bool) {
	if path == "" {
		return ir.Span{Object: object.ID, To: math.MaxInt64}, true
	}
	if strings.Contains(path, "->") {
		return ir.Span{}, false
	}
	shape, offset := object.Shape, int64(0)
	for shape != nil && path != "" {
		end := 1 + strings.IndexAny(path[1:]+".", ".[")
		step := path[:end]
		path = path[end:]
		switch {
		case step[0] == '.':
			var inner int64
			inner, shape = member(shape, step[1:])
			offset += inner
		case step[0] != '[' || shape.Kind != ir.Array || shape.Element == nil:
			shape = nil
		default:
			n, err := strconv.ParseInt(strings.Trim(step, "[]"), 0, 32)
			if err != nil {
				path = ""
			} else if n < 0 || n*shape.Element.Size >= shape.Size {
				return ir.Span{}, true
			} else {
				shape, offset = shape.Element, offset+n*shape.Element.Size
			}
		}
	}
	if shape == nil {
		return ir.Span{}, false
	}
	return ir.Span{Object: object.ID, From: offset, To: offset + shape.Size}, true
}

// member finds a member, inside anonymous ones too.
func member(shape *ir.Shape, name string) (offset int64, found *ir.Shape) {
	for _, m := range shape.Members {
		if m.Name == name {
			return m.Offset, m.Shape
		}
		if m.Name == "" && m.Shape != nil {
			if inner, found := member(m.Shape, name); found != nil {
				return m.Offset + inner, found
			}
		}
	}
	return 0, nil
}

// namesIn returns the identifiers of an lvalue, less those of its indices: s and count of s->count[i].
func namesIn(text string) []string {
	depth := 0
	return strings.Fields(strings.Map(func(r rune) rune {
		switch r {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth == 0 && (r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return ' '
	}, text))
}

func rootName(text string) string {
	if names := namesIn(text); len(names) > 0 {
		return names[0]
	}
	return ""
}
