package rewrite

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/target"
)

// translator replaces vendors' keywords.
type translator struct {
	*unit
	plain     map[string]bool
	addresses map[string][]lex.Token // of the special function registers so far

	depth int // of brackets
	// suffix is the index at which a function's suffix, such as `using 1`, could stand.
	suffix      int
	initializer bool // the declaration at file scope has had its "="
	critical    bool // it has had __critical
	// pragmas has the attributes that SDCC's pragmas give each function from here on, and saved those to restore.
	pragmas []string
	saved   [][]string
}

func (u *unit) translateDialect() {
	t := translator{unit: u, plain: u.plainKeywords(), addresses: map[string][]lex.Token{}, suffix: -1}
	for i := 0; i < len(u.tokens) && u.err == nil; {
		switch token := u.tokens[i]; {
		case token.Kind == lex.Punctuator:
			t.punctuator(i)
			i++
		case token.Text == "@": // IAR's way to place a variable
			i = t.address(i)
		case token.Kind == lex.Word:
			i = t.word(i)
		default:
			i++
		}
	}
}

func (t *translator) punctuator(i int) {
	switch t.text(i) {
	case "{":
		if t.depth == 0 && t.suffix == i && t.Dialect == target.MCS51 && !t.initializer {
			for _, name := range t.pragmas {
				t.insert(i, t.attribute(i, name, nil))
			}
		}
		if t.depth == 0 && t.critical && !t.initializer {
			t.critical = false
			t.insert(i+1, t.snippet(i, criticalGuard))
		}
		t.depth++
	case "(", "[":
		t.depth++
	case "]", "}":
		t.depth--
	case ")":
		if t.depth--; t.depth > 0 || !t.initializer {
			t.suffix = i + 1
		}
	case "=":
		t.initializer = t.initializer || t.depth == 0
	case ";":
		if t.depth == 0 {
			t.initializer, t.critical = false, false
		}
	}
}

// word translates the word at i, and returns the index after all that belongs to it.
func (t *translator) word(i int) int {
	word := t.text(i)
	if end := t.afterAttributes(i); end > i {
		return end
	}
	if name, ok := t.coreRegister(i); ok {
		t.replace(i, i+4, t.snippet(i, `__attribute__((at(0), core_register("`+name+`")))`))
		return i + 4
	}
	if t.Dialect == target.MCS51 && t.isKeilWord(i) || t.plain[word] {
		word = "__" + strings.Trim(word, "_")
	}
	name, reserved := strings.CutPrefix(word, "__")
	if !reserved {
		return i + 1
	}
	end := 0
	if t.Dialect == target.MCS51 || t.Dialect == target.SDCC {
		end = t.mcs51Keyword(i, name)
	}
	if end == 0 {
		end = t.keyword(i, name)
	}
	if t.suffix == i {
		t.suffix = end
	}
	return end
}

// coreRegister recognises the label in Arm Compiler's: register unsigned mask __asm("primask");
func (t *translator) coreRegister(i int) (name string, ok bool) {
	if strings.Trim(t.text(i), "_") != "asm" || t.text(i+1) != "(" || t.kind(i+2) != lex.String || t.text(i+3) != ")" {
		return "", false
	}
	name = strings.ToLower(lex.Unquote(t.text(i + 2)))
	return name, slices.Contains([]string{"primask", "faultmask", "basepri", "basepri_max", "ipsr"}, name)
}

// isKeilWord recognises the plain keywords that their neighbours give away.
func (t *translator) isKeilWord(i int) bool {
	switch t.text(i) {
	case "interrupt", "using", "reentrant", "critical", "small", "compact", "large", "_naked":
		return t.suffix == i && t.depth == 0
	case "at":
		return t.kind(i+1) == lex.Number
	}
	return t.text(i) == "_at_"
}

// keyword translates the keywords of compilers for any target but the 8051.
func (t *translator) keyword(i int, name string) int {
	switch name {
	case "interrupt", "align":
		if t.text(i+1) == "(" {
			return t.withOperand(i, strings.Replace(name, "align", "aligned", 1))
		}
		if name == "interrupt" {
			return t.become(i, "__attribute__((interrupt))")
		}
	case "irq":
		if t.kind(i+1) == lex.Word || t.suffix == i {
			return t.become(i, "__attribute__((interrupt))")
		}
	case "weak", "naked", "cregister":
		return t.become(i, "__attribute__(("+name+"))")
	case "packed":
		if isTagWord(t.text(i + 1)) {
			t.insert(i+2, t.attribute(i, name, nil))
			return t.become(i, "")
		}
		return t.become(i, "__attribute__((packed))")
	case "pragma_nooverlay", "pragma_stackauto", "pragma_save", "pragma_restore":
		t.pragma(strings.TrimPrefix(name, "pragma_"))
		return t.become(i, "")
	case "forceinline":
		return t.become(i, "inline")
	case "no_init", "root", "ramfunc", "near", "far":
		if t.kind(i+1) == lex.Word || t.text(i+1) == "*" {
			return t.become(i, "")
		}
	case "flash", "flash1", "flash2", "flash3", "flash4", "flash5", "memx":
		if t.Dialect == target.AVR {
			return t.space(i, strings.TrimRight(name, "12345"))
		}
	}
	return i + 1
}

func (t *translator) become(i int, text string) int {
	t.replace(i, i+1, t.snippet(i, text))
	return i + 1
}

func (t *translator) space(i int, name string) int {
	return t.become(i, `__attribute__((space("`+name+`")))`)
}

// withOperand turns a keyword and the constant after it, if any, into an attribute.
func (t *translator) withOperand(i int, name string) int {
	operand, end := t.operand(i + 1)
	t.replace(i, end, t.attribute(i, name, operand))
	return end
}

// operand returns the constant at i without its parentheses, and the index after it.
func (t *translator) operand(i int) ([]lex.Token, int) {
	end := t.afterConstant(i)
	if t.text(i) == "(" && t.after(i) == end {
		return t.tokens[i+1 : end-1], end
	}
	return t.tokens[i:end], end
}

// afterConstant skips a constant such as 1, (BASE + 4) or 0x80 + 1. It stops at "*", which may
// start a declarator.
func (t *translator) afterConstant(i int) int {
	for next := i; ; next = i + 1 {
		named := t.kind(next) == lex.Word && !strings.HasPrefix(t.text(next), "_") && t.text(next) != "using"
		if !named && t.kind(next) != lex.Number && t.text(next) != "(" {
			return i
		}
		if i = t.after(next); !slices.Contains([]string{"+", "-", "|", "^", "<<"}, t.text(i)) {
			return i
		}
	}
}

// address translates `__at 0x80 name`, `name _at_ 0x80` and `name @ 0x80`.
func (t *translator) address(i int) int {
	if t.kind(i+1) == lex.String { // a section
		t.replace(i, i+2, nil)
		return i + 2
	}
	operand, end := t.operand(i + 1)
	if len(operand) == 0 {
		return i + 1
	}
	t.addresses[t.text(end)] = operand
	// After "*" or "}" an attribute would belong to the type, so it goes behind the declarator.
	home := t.until(end, ",", ";", "=", "{", "__at", "at", "_at_", "@")
	if t.text(home) == "{" {
		home = end
	}
	t.replace(i, end, nil)
	t.insert(home, t.attribute(i, "at", operand))
	return end
}
