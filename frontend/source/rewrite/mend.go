package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// mend respells the valid GNU C that cc/v4 rejects or misreads.
func (u *unit) mend() {
	depth, declaration := 0, 0 // of braces, and the start of the declaration at file scope
	for i := 0; i < len(u.tokens); i++ {
		switch text := u.text(i); {
		case text == "{":
			depth++
		case text == "}":
			if depth--; depth == 0 && u.endsFunction(i) {
				declaration = i + 1
			}
			if u.text(i-1) == ":" { // a label at the end of a block
				u.insert(i, u.snippet(i, ";"))
			}
		case text == ";" && depth == 0:
			declaration = i + 1
		case u.kind(i) == lex.String && u.kind(i+1) == lex.String:
			i = u.joinStrings(i) - 1
		case text == "*" && u.text(i+1) == "]": // the length of a prototype's array, which nothing uses
			u.replace(i, i+1, u.snippet(i, "1"))
		case text == "goto" && u.kind(i+1) == lex.Word: // cc/v4 loses the labels after a nested function, but looks for none here
			u.insert(i+1, u.snippet(i+1, "* &&"))
		case isAlignof(text) && u.text(i+1) != "(":
			u.insert(i+1, u.snippet(i, "("))
			u.insert(u.afterUnary(i+1), u.snippet(i, ")"))
		case u.tokens[i].Kind != lex.Word || u.text(i+1) != "(":
		case isAttribute(text):
			i = u.mendAttributes(i, depth == 0, declaration) - 1
		case text == "_Static_assert":
			if end := u.until(i+2, ","); u.text(end) == ")" {
				u.insert(end, u.snippet(i, `,""`))
			}
		case isTypeof(text) || text == "sizeof":
			i = u.typeFirst(i+2) - 1
		}
	}
}

// afterUnary returns the index after the unary expression that starts at i.
func (u *unit) afterUnary(i int) int {
	for end := min(i+maxNesting, len(u.tokens)); i < end && u.kind(i) == lex.Punctuator && u.text(i) != "(" && !isCloser(u.text(i)); {
		i++
	}
	if isCloser(u.text(i)) {
		return i
	}
	for i = u.after(i); ; {
		switch text := u.text(i); {
		case text == "[" || text == "(" || text == "++" || text == "--":
			i = u.after(i)
		case (text == "." || text == "->") && u.kind(i+1) == lex.Word:
			i += 2
		default:
			return i
		}
	}
}

// endsFunction reports whether the brace at i, at file scope, ends a function's body.
func (u *unit) endsFunction(i int) bool {
	before := int(u.partner[i]) - 1
	for u.text(before) == ")" && isAttribute(u.text(int(u.partner[before])-1)) {
		before = int(u.partner[before]) - 2
	}
	return u.text(before) == ")" || u.text(before) == ";"
}

// mendAttributes handles a run of attributes, and returns the index after it.
func (u *unit) mendAttributes(from int, fileScope bool, declaration int) int {
	to := u.afterAttributes(from)
	star := from - 1
	for isQualifier(u.text(star)) {
		star--
	}
	home := from
	switch before := u.text(from - 1); {
	case fileScope && before == ")" && u.text(to) == "{": // void f(void) ATTRIBUTE {
		home = declaration
	case u.text(star) == "*": // char *const ATTRIBUTE p
		home = star + 1
	case before == "enum": // enum ATTRIBUTE tag {
		if home = to; u.kind(home) == lex.Word {
			home++
		}
		if u.text(home) == "{" {
			home = u.after(home)
		}
	}
	if run := u.splitAttributes(from, to); home != from {
		u.replace(from, to, nil)
		u.insert(home, run)
	} else if len(run) != to-from {
		u.replace(from, to, run)
	}
	return to
}

// splitAttributes keeps the lists in a run short: of three or more attributes in one list,
// cc/v4 silently loses all but the first and the last.
func (u *unit) splitAttributes(from, to int) []lex.Token {
	var run []lex.Token
	done := from
	for i := from; i < to; i = u.after(i + 1) {
		if u.text(i+2) != "(" {
			continue
		}
		first := u.until(i+3, ",")
		if u.text(first) != "," || u.text(first+1) != ")" && u.text(u.until(first+1, ",")) != "," {
			continue
		}
		for comma := first; u.text(comma) == ","; comma = u.until(comma+1, ",") {
			run = append(append(run, u.tokens[done:comma]...), u.snippet(comma, "))__attribute__((")...)
			done = comma + 1
		}
	}
	if run == nil {
		return u.tokens[from:to]
	}
	return append(run, u.tokens[done:to]...)
}

// typeFirst turns typeof(const T) into typeof(T const), since cc/v4 wants a type's name first
// there. It returns the index after the qualifiers and attributes that it has moved.
func (u *unit) typeFirst(from int) int {
	to := u.afterAttributes(from)
	for isQualifier(u.text(to)) && u.text(to+1) != "(" {
		to = u.afterAttributes(to + 1)
	}
	if to == from || u.kind(to) != lex.Word {
		return from
	}
	home := to + 1
	if isTagWord(u.text(to)) && u.kind(home) == lex.Word {
		home++
	}
	if u.text(home) == "{" || isTypeof(u.text(to)) {
		home = u.after(home)
	}
	u.replace(from, to, nil)
	u.insert(home, slices.Clone(u.tokens[from:to]))
	return to
}

// joinStrings makes one literal of a run, for which cc/v4 would take quadratic time, and
// returns the index after them. A prefix on any of them holds for all.
func (u *unit) joinStrings(from int) int {
	joined, to, prefix := []byte{'"'}, from, ""
	escaped := false // what is joined so far may end in an escape that a digit would prolong
	for ; u.kind(to) == lex.String && u.joined+len(joined) < maxJoined; to++ {
		own, piece, _ := strings.Cut(u.text(to)[:len(u.text(to))-1], `"`)
		if prefix = cmp.Or(prefix, own); own != "" && own != prefix {
			u.err = u.Table.Errorf(u.tokens[to].Place, "strings with the prefixes %s and %s cannot be joined", prefix, own)
			return len(u.tokens)
		}
		if escaped && piece != "" && strings.IndexByte("0123456789abcdefABCDEF", piece[0]) >= 0 {
			joined, piece = fmt.Appendf(joined, `\%03o`, piece[0]), piece[1:]
		}
		joined, escaped = append(joined, piece...), strings.Contains(piece, `\`) || escaped && piece == ""
	}
	if u.joined += len(joined); u.joined >= maxJoined {
		u.err = u.Table.Errorf(u.tokens[from].Place, "the unit has more than %d MB of strings", maxJoined>>20)
		return len(u.tokens)
	}
	literal := u.tokens[from]
	literal.Symbol = u.Table.Symbol(lex.String, prefix+string(append(joined, '"')))
	u.replace(from, to, []lex.Token{literal})
	return to
}
