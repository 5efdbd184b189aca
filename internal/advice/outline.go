package advice

import (
	"os"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// file is a source file as it is saved. Its statements come from its tokens, not from the front end's trees:
// an edit must fit the text, in which macros are not expanded and every branch of an #if is present.
type file struct {
	path   string
	lines  []string // with their ends
	tokens []lex.Token
	words  map[string]bool // those of directives too
	// directives has the line of each preprocessing directive. Their tokens are left out.
	directives []int
	bodies     []*statement
	// sections has its own way to make one, if any.
	sections []target.Section
}

// statement is the tokens from one index to another, both included.
type statement struct {
	from, to int
	parent   *statement
	children []*statement
	// head is the index of the parenthesis that closes a condition, or zero.
	head int
}

// readFile returns a file with no statements if the path cannot be read as C.
func readFile(path string) *file {
	f := &file{path: path, words: map[string]bool{}}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return f
	}
	text, _ := os.ReadFile(path) // unreadable is as good as empty
	table := lex.NewTable()
	tokens, _ := table.Scan(table.File(path), text)
	f.lines = slices.Collect(strings.Lines(string(text)))
	inDirective := false
	for _, t := range tokens {
		if t.Kind == lex.Word {
			f.words[t.Text] = true
		}
		if t.First {
			if inDirective = t.Text == "#"; inDirective {
				f.directives = append(f.directives, int(t.Line))
			}
		}
		if !inDirective && int(t.Line) <= len(f.lines) {
			f.tokens = append(f.tokens, t)
		}
	}
	for i := 0; i < len(f.tokens); i++ {
		if f.text(i) == "{" {
			body := f.parse(i, nil, 0)
			f.bodies, i = append(f.bodies, body), body.to
		}
	}
	f.sections = f.ownSections()
	return f
}

func (f *file) text(i int) string {
	if i < 0 {
		return ""
	}
	return lex.At(f.tokens, i).Text
}

func (f *file) line(i int) int { return int(f.tokens[i].Line) }

// skip returns the index of the bracket that closes the one at i, or else i.
func (f *file) skip(i int) int {
	for at, depth := i, 0; at < len(f.tokens); at++ {
		switch f.text(at) {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth <= 0 {
			return at
		}
	}
	return len(f.tokens) - 1
}

const deepest = 200

// parse reads the statement that begins at a token. A label is a statement of its own.
func (f *file) parse(at int, parent *statement, depth int) *statement {
	s := &statement{from: at, to: at, parent: parent}
	add := func(at int) {
		if at < len(f.tokens) && f.text(at) != "}" {
			s.children = append(s.children, f.parse(at, s, depth+1))
			s.to = s.children[len(s.children)-1].to
		}
	}
	endAt := func(end string) {
		for f.text(s.to) != end && s.to+1 < len(f.tokens) && f.text(s.to+1) != "}" {
			s.to = f.skip(s.to + 1)
		}
	}
	switch word := f.text(at); {
	case depth > deepest:
		s.to = f.skip(at)
	case word == "{":
		for s.to+1 < len(f.tokens) && f.text(s.to+1) != "}" {
			add(s.to + 1)
		}
		s.to = min(s.to+1, len(f.tokens)-1)
	case word == "do":
		add(at + 1)
		endAt(";")
	case word == "case" || f.text(at+1) == ":":
		endAt(":")
	case f.text(at+1) == "{" && word != "struct" && word != "union" && word != "enum": // such as __critical
		add(at + 1)
	case f.text(at+1) == "(" && (word == "if" || word == "for" || word == "while" || word == "switch" || f.text(f.skip(at+1)+1) == "{"):
		s.head = f.skip(at + 1)
		if add(s.head + 1); word == "if" && f.text(s.to+1) == "else" {
			add(s.to + 2)
		}
	default:
		s.to = f.skip(at)
		endAt(";")
	}
	return s
}

// tokenAt returns the index of the token that begins at a place, or -1.
func (f *file) tokenAt(pos ir.Pos) int {
	i, found := slices.BinarySearchFunc(f.tokens, pos, func(t lex.Token, pos ir.Pos) int {
		if int(t.Line) != pos.Line {
			return int(t.Line) - pos.Line
		}
		return int(t.Column) - pos.Column
	})
	if !found {
		return -1
	}
	return i
}

// holding returns the one of some statements that holds a token, or nil.
func holding(statements []*statement, token int) *statement {
	if i := slices.IndexFunc(statements, func(s *statement) bool { return s.from <= token && token <= s.to }); i >= 0 {
		return statements[i]
	}
	return nil
}

func (f *file) isLabel(s *statement) bool { return f.text(s.to) == ":" }

// declares reports whether a statement looks like a declaration: it begins with two words, or a word and a star.
func (f *file) declares(s *statement) bool {
	return len(s.children) == 0 && f.tokens[s.from].Kind == lex.Word && (lex.At(f.tokens, s.from+1).Kind == lex.Word || f.text(s.from+1) == "*")
}

// isClosed reports whether control can enter a statement only at its start, and leave it only at its end.
func (f *file) isClosed(s *statement, inLoop, inSwitch bool) bool {
	switch word := f.text(s.from); {
	case word == "return" || word == "goto":
		return false
	case word == "break":
		return inLoop || inSwitch
	case word == "continue":
		return inLoop
	case f.isLabel(s):
		return inSwitch && (word == "case" || word == "default")
	default:
		inLoop, inSwitch = inLoop || word == "for" || word == "while" || word == "do", inSwitch || word == "switch"
		return !slices.ContainsFunc(s.children, func(child *statement) bool { return !f.isClosed(child, inLoop, inSwitch) })
	}
}

// signature returns the name of the function with a body and the type of its result, if these are plain.
func (f *file) signature(body *statement) (name, result string) {
	at := body.from - 1
	for at >= 0 && f.text(at) != ";" && f.text(at) != "}" {
		at--
	}
	var words []string
	for at++; at < body.from && f.text(at+1) != "("; at++ {
		if word := f.text(at); word != "static" && word != "extern" && !strings.Contains(strings.ToLower(word), "inline") {
			words = append(words, word)
		}
	}
	if f.skip(at+1) != body.from-1 {
		return "", ""
	}
	return f.text(at), strings.Join(words, " ")
}
