package rewrite

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// criticalGuard masks interrupts until its block is left, by whatever way.
const criticalGuard = "unsigned char __critical_state __attribute__((cleanup(__critical_leave))) = __critical_enter();"

// mcs51Keyword translates a keyword of SDCC or Keil, and returns 0 if name is none.
func (t *translator) mcs51Keyword(i int, name string) int {
	switch name {
	case "data", "idata", "pdata", "xdata", "bdata", "code":
		return t.space(i, name)
	case "near":
		return t.space(i, "data")
	case "far":
		return t.space(i, "xdata")
	case "bit":
		return t.become(i, "_Bool __attribute__((bit))")
	case "sfr":
		return t.register(i, name, "char")
	case "sfr16":
		return t.register(i, name, "short")
	case "sfr32":
		return t.register(i, name, "long")
	case "sbit":
		return t.registerBit(i)
	case "at":
		return t.address(i)
	case "trap":
		return t.become(i, "")
	case "interrupt", "using":
		if t.text(i) == "interrupt" {
			t.insert(i, t.attribute(i, "keil", nil))
		}
		return t.withOperand(i, name)
	case "critical":
		t.guard(i)
		return t.become(i, "")
	case "reentrant":
		if t.depth == 0 {
			return t.become(i, "__attribute__((reentrant))")
		}
		return t.become(i, "")
	case "small", "compact", "large", "banked", "nonbanked":
		return t.become(i, "")
	}
	return 0
}

// pragma follows SDCC's pragmas that say where the locals of the functions after them go.
func (t *translator) pragma(name string) {
	switch last := len(t.saved) - 1; {
	case name == "save":
		t.saved = append(t.saved, t.pragmas)
	case name == "restore" && last >= 0:
		t.pragmas, t.saved = t.saved[last], t.saved[:last]
	case name == "stackauto":
		t.pragmas = []string{"reentrant"}
	case name == "nooverlay" && len(t.pragmas) == 0:
		t.pragmas = []string{name}
	}
}

// register translates `__sfr __at(0x90) P1;` and `sfr P1 = 0x90;`.
func (t *translator) register(i int, kind, width string) int {
	t.become(i, "volatile unsigned "+width+" __attribute__(("+kind+"))")
	for ; t.text(i+2) == "="; i = t.until(i+3, ",", ";") {
		end := t.until(i+3, ",", ";")
		t.addresses[t.text(i+1)] = t.tokens[i+3 : end]
		t.replace(i+2, end, t.attribute(i+2, "at", t.tokens[i+3:end]))
		if t.text(end) != "," {
			return end
		}
	}
	return i + 1
}

// registerBit translates `__sbit __at(0x91) B;`, and `sbit B = ...;` with 0x91, 0x90^1, P1^1 or
// flags^1, where flags is a variable in bit-addressable memory.
func (t *translator) registerBit(i int) int {
	const bitOfRegister = "volatile _Bool __attribute__((sbit))"
	if t.text(i+2) != "=" {
		return t.become(i, bitOfRegister)
	}
	caret, end := t.until(i+3, "^", ";"), t.until(i+3, ";")
	base := t.tokens[i+3 : caret]
	if len(base) == 1 && t.addresses[base[0].Text] != nil {
		base = t.addresses[base[0].Text]
	}
	switch bit := t.tokens[min(caret+1, end):end]; {
	case caret == end:
		t.become(i, bitOfRegister)
		t.replace(i+2, end, t.attribute(i+2, "at", base))
	case lex.At(base, 0).Kind == lex.Word:
		t.become(i, "_Bool")
		t.replace(i+2, end, t.attribute(i+2, "sbit_of", slices.Concat(base, t.snippet(i, ","), bit)))
	default:
		t.become(i, bitOfRegister)
		sum := slices.Concat(t.snippet(i, "("), base, t.snippet(i, ")+("), bit, t.snippet(i, ")"))
		t.replace(i+2, end, t.attribute(i+2, "at", sum))
	}
	return end
}

// guard arranges for the function or statement that __critical marks to run with interrupts off.
func (t *translator) guard(i int) {
	switch {
	case t.depth == 0:
		t.critical = true
	case t.text(i+1) == "{":
		t.insert(i+2, t.snippet(i, criticalGuard))
	case t.text(i+1) != ")" && t.text(i+1) != "," && t.text(i+1) != ";": // else the suffix of a declarator
		end := t.afterStatement(i+1, 0)
		t.insert(i, t.snippet(i, "{"+criticalGuard))
		t.insert(end, t.snippet(end-1, "}"))
	}
}

// afterStatement returns the index after the statement that starts at i.
func (t *translator) afterStatement(i, depth int) int {
	if depth > maxNesting {
		return i
	}
	switch t.text(i) {
	case "{":
		return t.after(i)
	case "__critical":
		return t.afterStatement(i+1, depth+1)
	case "for", "while", "switch":
		return t.afterStatement(t.after(i+1), depth+1)
	case "if":
		if i = t.afterStatement(t.after(i+1), depth+1); t.text(i) == "else" {
			return t.afterStatement(i+1, depth+1)
		}
		return i
	case "do":
		i = t.afterStatement(i+1, depth+1)
	}
	if i = t.until(i, ";"); t.text(i) == ";" {
		i++
	}
	return i
}
