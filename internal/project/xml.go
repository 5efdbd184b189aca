package project

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const maxNesting = 200 // of elements

// element is a node of an XML document. The methods take nil for an element that is absent.
type element struct {
	name       string
	line       int
	attributes []xml.Attr
	content    []byte
	children   []*element
}

// parseXML returns the root element, which must have the given name.
func parseXML(path, text, root string) (*element, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	open := []*element{{}}
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) {
			if found := open[0].first(root); found != nil {
				return found, nil
			}
			return nil, fmt.Errorf("%s:1: not a project of this kind: it has no <%s>", path, root)
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, fmt.Errorf("%s:%d: not XML: %s", path, syntax.Line, syntax.Msg)
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		switch parent := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			if len(open) > maxNesting {
				return nil, fmt.Errorf("%s:%d: elements are nested more than %d deep", path, line, maxNesting)
			}
			e := &element{name: token.Name.Local, line: line, attributes: token.Attr}
			parent.children, open = append(parent.children, e), append(open, e)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			parent.content = append(parent.content, token...)
		}
	}
}

// all returns the elements at a path of names below e, in which * stands for any name.
func (e *element) all(path string) (found []*element) {
	if e == nil {
		return nil
	}
	name, rest, deeper := strings.Cut(path, "/")
	for _, child := range e.children {
		switch {
		case name != "*" && name != child.name:
		case deeper:
			found = append(found, child.all(rest)...)
		default:
			found = append(found, child)
		}
	}
	return found
}

func (e *element) first(path string) *element { return append(e.all(path), nil)[0] }

// texts returns the text of each element at a path, and text that of the first.
func (e *element) texts(path string) (texts []string) {
	for _, found := range e.all(path) {
		texts = append(texts, strings.TrimSpace(string(found.content)))
	}
	return texts
}

func (e *element) text(path string) string { return append(e.texts(path), "")[0] }

func (e *element) attribute(name string) string {
	if e == nil {
		return ""
	}
	if i := slices.IndexFunc(e.attributes, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return e.attributes[i].Value
	}
	return ""
}
