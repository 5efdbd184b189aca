package source

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

const unexpectedEnd = "unexpected end of file"

// syntaxError restates the first error of cc/v4 in terms of the user's source. The later ones
// mostly follow from it.
func (a *attempt) syntaxError(err error) error {
	first, _, _ := strings.Cut(err.Error(), "\n")
	where, message, _ := strings.Cut(first, ": ")
	var line, column int
	if _, err := fmt.Sscanf(where, "unit:%d:%d", &line, &column); err != nil {
		return errCrashed
	}
	offset := column - 1
	for text := range bytes.Lines(a.text) {
		if line--; line == 0 {
			break
		}
		offset += len(text)
	}
	_, expected, _ := strings.Cut(message, ", expected ")
	if offset >= a.end {
		return a.unfinished(expected)
	}
	i := max(a.marks.index(offset), 0)
	if strings.HasPrefix(message, "unexpected ") {
		message = a.unexpected(i, expected)
	}
	return a.table.Errorf(a.tokens[i].Place, "%s", message)
}

func (a *attempt) unfinished(expected string) error {
	return a.table.Errorf(lex.At(a.tokens, len(a.tokens)-1).Place, "%s%s", unexpectedEnd, expectation(expected))
}

func (a *attempt) unexpected(i int, expected string) string {
	t, before := a.tokens[i], lex.At(a.tokens, i-1)
	message := "unexpected " + lex.Excerpt(t.Text) + expectation(expected)
	switch {
	case before.Kind == lex.Word && before.Line == t.Line && (t.Kind == lex.Word || t.Text == "*"):
		message += fmt.Sprintf(": if %s is a type or a macro, a header or a -D option may be missing", lex.Excerpt(before.Text))
	case i > 0 && before.Line < t.Line && before.Text != ";" && before.Text != "{":
		message += fmt.Sprintf(`: a ";" may be missing at %s`, a.table.Pos(before.Place))
	}
	return message
}

// expectation puts the names of cc/v4's grammar rules in a programmer's words.
func expectation(rule string) string {
	switch {
	case rule == "":
		return ""
	case strings.HasSuffix(rule, "expression") || strings.HasSuffix(rule, "initializer"):
		rule = "an expression"
	case strings.Contains(rule, "declarat") || rule == "type qualifier" || rule == "EOF":
		rule = "a declaration"
	case rule == "block item" || strings.HasSuffix(rule, "statement"):
		rule = "a statement"
	case rule == "identifier":
		rule = "a name"
	}
	return ", expected " + strings.ReplaceAll(rule, "'", `"`)
}
