package rewrite

import (
	"strings"
	"unicode/utf8"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

const openers, closers = "([{", ")]}"

func isCloser(text string) bool { return text == ")" || text == "]" || text == "}" }

// matchBrackets fills in partner.
func (u *unit) matchBrackets() error {
	u.partner = make([]int32, len(u.tokens))
	var open []int32
	for i, t := range u.tokens {
		switch t.Text {
		case "(", "[", "{":
			if open = append(open, int32(i)); len(open) > maxNesting {
				return u.Table.Errorf(t.Place, "brackets are nested more than %d deep", maxNesting)
			}
		case ")", "]", "}":
			if len(open) == 0 {
				return u.unbalanced(i, t.Place, "this %q closes nothing", t.Text)
			}
			first := open[len(open)-1]
			if opener := u.tokens[first]; strings.Index(openers, opener.Text) != strings.Index(closers, t.Text) {
				return u.unbalanced(i, t.Place, "this %q does not match the %q at %s", t.Text, opener.Text, u.Table.Pos(opener.Place))
			}
			u.partner[first], u.partner[i], open = int32(i), first, open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		t := u.tokens[open[len(open)-1]]
		return u.unbalanced(len(u.tokens), t.Place, "this %q is never closed", t.Text)
	}
	return nil
}

// unbalanced prefers to blame an unclosed quote before end, since that hides the brackets after it.
func (u *unit) unbalanced(end int, at lex.Place, format string, args ...any) error {
	if err := u.rejectStrays(u.tokens[:end]); err != nil {
		return err
	}
	return u.Table.Errorf(at, format, args...)
}

func (u *unit) rejectStrays(tokens []lex.Token) error {
	for _, t := range tokens {
		switch {
		case t.Kind != lex.Stray && t.Kind != lex.Header && t.Text[0] != '#':
		case strings.ContainsAny(t.Text, `"'`):
			return u.Table.Errorf(t.Place, "this quote is not closed on its line%s", encodingHint(t.Text))
		default:
			return u.Table.Errorf(t.Place, "stray %s in the program%s", lex.Excerpt(t.Text), encodingHint(t.Text))
		}
	}
	return nil
}

func encodingHint(text string) string {
	if !strings.ContainsRune(text, utf8.RuneError) {
		return ""
	}
	return "; if the file is not UTF-8, name its encoding with --encoding"
}
