package rewrite

import (
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/target"
)

// Keil and TI reserve plain words, such as data and bit, that are ordinary names to SDCC and gcc.
// No option says which compiler a unit was written for. Instead, such a word is a keyword
// throughout a unit unless it stands somewhere that only a name can.

func (u *unit) mayBeKeyword(word string) bool {
	switch word {
	case "sfr", "sfr16", "sfr32", "sbit", "bit", "data", "idata", "pdata", "xdata", "bdata", "code":
		return u.Dialect == target.MCS51
	case "interrupt", "cregister":
		return u.Dialect == target.TI
	case "near", "far":
		return u.Dialect == target.TI || u.Dialect == target.MCS51
	}
	return false
}

// plainKeywords returns the plain words that are keywords in this unit.
func (u *unit) plainKeywords() map[string]bool {
	if u.Dialect != target.MCS51 && u.Dialect != target.TI {
		return nil
	}
	keywords := map[string]bool{}
	for i := 0; i < len(u.tokens); i = u.afterAttributes(i + 1) {
		if word := u.text(i); u.mayBeKeyword(word) {
			still, seen := keywords[word]
			keywords[word] = (still || !seen) && !u.isName(i)
		}
	}
	return keywords
}

func (u *unit) isName(i int) bool {
	before, next := u.text(i-1), u.text(i+1)
	switch {
	case isTagWord(before) || before == "." || before == "->":
		return true
	case u.kind(i+1) == lex.Word || next == "*":
		return false
	case next == "(": // char code (*table)[4], but int code(void)
		return u.text(i+2) != "*"
	case next == ")" || next == ",":
		if u.text(i) == "bit" { // a cast or an unnamed parameter
			return before != "(" && before != ","
		}
		if before == "*" && next == ")" { // (char *data)p, but f(char *data)
			callee := int(u.partner[i+1]) - 1
			return u.text(callee) == ")" || u.kind(callee) == lex.Word && u.text(callee) != "return"
		}
	}
	return true
}
