package rewrite

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// quoteAssembly turns each block of bare assembly into __asm__("..."). It runs before all else,
// since such a block need not be made of C tokens.
func (u *unit) quoteAssembly() {
	for i := 0; i < len(u.tokens); i++ {
		start := u.tokens[i]
		if start.Text != "__asm" && start.Text != "_asm" || u.startsGNUAssembly(i+1) {
			continue
		}
		switch open := u.assemblyBrace(i); {
		case open == 0: // SDCC: __asm nop __endasm
			end := u.search(i, "__endasm", "_endasm")
			if end == 0 {
				u.err = u.Table.Errorf(start.Place, "this %s has no __endasm", start.Text)
				return
			}
			u.replace(i, end+1, u.assembly(i, end))
			i = end
		case u.search(open, "}") == 0:
			u.err = u.Table.Errorf(start.Place, "this block of assembly is never closed")
			return
		default: // ARM: __asm { nop }, or __asm void f(void) { nop }
			end := u.blockEnd(open)
			u.replace(i, i+1, nil)
			u.replace(open+1, end, append(u.assembly(open, end), u.snippet(open, ";")...))
			i = end
		}
	}
}

func (u *unit) startsGNUAssembly(i int) bool {
	return u.text(i) == "(" || u.text(i) == "goto" || isQualifier(u.text(i)) || isInline(u.text(i))
}

// assemblyBrace returns the index of the brace that opens the assembly of token i, or 0.
func (u *unit) assemblyBrace(i int) int {
	if next := u.text(i + 1); next == "{" || isTypeWord(next) || strings.HasSuffix(next, "_t") {
		return u.search(i, "{")
	}
	return 0
}

// search returns the first index after i that holds one of the texts, or 0.
func (u *unit) search(i int, texts ...string) int {
	for i++; i < len(u.tokens); i++ {
		if slices.Contains(texts, u.text(i)) {
			return i
		}
	}
	return 0
}

// blockEnd skips the braces of register lists, as in push {r4}.
func (u *unit) blockEnd(open int) int {
	for depth, i := 1, open; ; {
		if i = u.search(i, "{", "}"); i == 0 {
			return len(u.tokens)
		} else if u.text(i) == "{" {
			depth++
		} else if depth--; depth == 0 {
			return i
		}
	}
}

// assembly quotes the tokens between open and end, line by line. A semicolon starts a comment
// in SDCC's blocks, and parts the statements in ARM's.
func (u *unit) assembly(open, end int) []lex.Token {
	var lines []string
	for i := open + 1; i < end; {
		from := i
		for i < end && u.tokens[i].Line == u.tokens[from].Line {
			i++
		}
		line := lex.Spell(u.tokens[from:i])
		if u.text(open) != "{" {
			line, _, _ = strings.Cut(line, ";")
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return u.snippet(open, "__asm__ volatile("+lex.Quote(strings.Join(lines, "\n"))+")")
}
