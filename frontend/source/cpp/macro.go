package cpp

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

const maxParameters = 1024

type macro struct {
	name     *lex.Symbol
	function bool
	variadic bool // the last parameter takes the remaining arguments
	params   []string
	body     []lex.Token
	// builtin, if set, computes the replacement.
	builtin func(p *Preprocessor, name lex.Token) *lex.Symbol
}

// isKeptKeyword reports whether a macro, which may be nil, is __packed defined as itself. That is a keyword of
// the program's own compiler, which the headers of newlib must not redefine when they stand in for its library.
func (m *macro) isKeptKeyword() bool {
	return m != nil && m.name.Text == "__packed" && len(m.body) == 1 && m.body[0].Symbol == m.name
}

// parameter returns the index of the parameter that t names, or -1.
func (m *macro) parameter(t lex.Token) int {
	if !m.function || t.Kind != lex.Word {
		return -1
	}
	return slices.Index(m.params, t.Text)
}

// parseMacro reads what follows #define.
func parseMacro(line []lex.Token) (m *macro, problem string) {
	if lex.At(line, 0).Kind != lex.Word || line[0].Text == "defined" {
		return nil, "#define needs the name of a macro"
	}
	m = &macro{name: line[0].Symbol, body: line[1:]}
	if open := lex.At(line, 1); open.Text == "(" && !open.Spaced {
		m.function = true
		end := slices.IndexFunc(line, func(t lex.Token) bool { return t.Text == ")" })
		if end < 0 || !m.parseParameters(line[2:end]) {
			return nil, "the parameter list of macro " + m.name.Text + " is malformed"
		}
		m.body = line[end+1:]
	}
	if lex.At(m.body, 0).Text == "##" || lex.At(m.body, len(m.body)-1).Text == "##" {
		return nil, "## cannot stand at either end of a macro"
	}
	return m, ""
}

func (m *macro) parseParameters(list []lex.Token) bool {
	for i := 0; i < len(list); i += 2 {
		switch name := list[i]; {
		case name.Text == "...":
			m.params, m.variadic = append(m.params, "__VA_ARGS__"), true
			return i == len(list)-1
		case name.Kind != lex.Word || m.parameter(name) >= 0 || len(m.params) == maxParameters:
			return false
		}
		m.params = append(m.params, list[i].Text)
		if after := lex.At(list, i+1).Text; after != "," {
			m.variadic = after == "..."
			return after == "" || m.variadic && i == len(list)-2
		}
	}
	return len(list) == 0
}
