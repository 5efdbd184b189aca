package source

import (
	"slices"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// maxTextTokens is where Text cuts a long expression short.
const maxTextTokens = 48

// Text returns the tokens from first to last as the user wrote them, so with macros such as
// PORTB unexpanded. What is only a part of a macro's body is given as it was expanded.
func (u *Unit) Text(first, last *cc.Token) string {
	from := u.marks.index(first.Position().Offset)
	to := from
	if last != first {
		to = u.marks.index(last.Position().Offset)
	}
	switch {
	case from < 0 || to < from:
		return first.SrcStr()
	case from == to && u.marks[from].symbol.Kind == lex.Word:
		return u.marks[from].symbol.Text
	}
	parsed := u.marks[from : to+1]
	if written := u.written(parsed); written != nil {
		return lex.Spell(written)
	}
	tokens := make([]lex.Token, min(len(parsed), maxTextTokens))
	for i := range tokens {
		tokens[i] = lex.Token{Symbol: parsed[i].symbol, Spaced: parsed[i].spaced}
	}
	if len(tokens) < len(parsed) {
		return lex.Spell(tokens) + " ..."
	}
	return lex.Spell(tokens)
}

// written returns the stretch of the source that the parsed tokens come from, if there is one.
func (u *Unit) written(parsed marks) []lex.Token {
	first, last := parsed[0], parsed[len(parsed)-1]
	source := u.table.From(first.place)
	source = source[:min(len(source), maxTextTokens)]
	end := slices.IndexFunc(source, func(t lex.Token) bool { return t.Place == last.place })
	if end < 0 {
		return nil
	}
	if source[end].Symbol != last.symbol && lex.At(source, end+1).Text == "(" {
		// The last token comes from a macro with arguments. Only one that names a place by its
		// address, such as REG(5), says more than its expansion.
		if end == 0 && first.symbol.Text != "*" {
			return nil
		}
		end = slices.IndexFunc(source, closes(source[end+1]))
	}
	if depth(source[:end+1]) != 0 || end < 0 {
		return nil
	}
	return source[:end+1]
}

// closes returns a test, for tokens in order, of whether one matches an opening parenthesis.
func closes(opening lex.Token) func(lex.Token) bool {
	open := 0
	return func(t lex.Token) bool {
		if open == 0 && t.Place != opening.Place {
			return false
		}
		open += depth([]lex.Token{t})
		return open == 0
	}
}

// depth returns how many parentheses the tokens leave open.
func depth(tokens []lex.Token) (open int) {
	for _, t := range tokens {
		switch t.Text {
		case "(":
			open++
		case ")":
			open--
		}
	}
	return open
}
