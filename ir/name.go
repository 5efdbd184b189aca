package ir

import (
	"fmt"
	"strings"
)

// NameOf returns the source name of the smallest part of the object that holds the whole
// span: pos.x, buf[3], or the object's own name. A fixed address is named by its number.
func (o *Object) NameOf(span Span) string {
	if o.Storage == Fixed {
		return fmt.Sprintf("*%#x", span.From)
	}
	path, _ := o.Shape.Part(span.From, span.To)
	return o.Name + path
}

// Holder returns the bytes of the part that NameOf names. The object must have a shape.
func (o *Object) Holder(span Span) Span {
	_, start, part := o.Shape.find(span.From, span.To)
	return Span{o.ID, start, start + part.Size}
}

// Part finds the smallest element or member that holds the bytes from from up to to. It returns
// the path to it, such as [3].x, and its shape. Of a nil shape nothing is known.
func (s *Shape) Part(from, to int64) (path string, part *Shape) {
	path, _, part = s.find(from, to)
	return path, part
}

// find stops at a member whose name is reserved: a program knows its mutex, and not what the library keeps in it.
func (s *Shape) find(from, to int64) (path string, start int64, part *Shape) {
	for s != nil {
		step, offset, inner := s.child(from-start, to-start)
		if inner == nil || strings.HasPrefix(step, ".__") {
			break
		}
		path, s, start = path+step, inner, start+offset
	}
	return path, start, s
}

func (s *Shape) child(from, to int64) (step string, offset int64, inner *Shape) {
	if s.Kind == Array && s.Element != nil && s.Element.Size > 0 && from >= 0 {
		index := from / s.Element.Size
		if offset = index * s.Element.Size; to <= offset+s.Element.Size {
			return fmt.Sprintf("[%d]", index), offset, s.Element
		}
	}
	best := s.memberAt(from, to)
	switch {
	case best == nil:
		return "", 0, nil
	case best.Name == "":
		return "", best.Offset, best.Shape
	default:
		return "." + best.Name, best.Offset, best.Shape
	}
}

// memberAt picks, of the members of a union that hold the bytes, the first that fits best.
// Bit-fields that share a unit have no name of their own.
func (s *Shape) memberAt(from, to int64) *Member {
	var best *Member
	var bestSize int64
	for i := range s.Members {
		m := &s.Members[i]
		if m.Shape == nil || from < m.Offset || to > m.Offset+m.Shape.Size {
			continue
		}
		if best != nil && s.Kind == Struct {
			return nil
		}
		if _, part := m.Shape.Part(from-m.Offset, to-m.Offset); best == nil || part.Size < bestSize {
			best, bestSize = m, part.Size
		}
	}
	return best
}
