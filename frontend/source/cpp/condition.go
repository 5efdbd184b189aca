package cpp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

const maxExpressionDepth = 1000

// value is an intmax_t or a uintmax_t.
type value struct {
	n        int64
	unsigned bool
}

func boolean(b bool) value {
	if b {
		return value{n: 1}
	}
	return value{}
}

// evaluator computes an integer constant expression as #if does.
type evaluator struct {
	p      *Preprocessor
	tokens []lex.Token
	// strict is for the value of a macro: an unknown name is an error, and casts are allowed.
	strict bool
	// skipping counts the enclosing operands that are not evaluated, where 1/0 is harmless.
	skipping int
	depth    int
	at       lex.Place
}

func (e *evaluator) whole(at lex.Place) value {
	e.at = at
	v := e.conditional()
	e.expect("")
	return v
}

func (e *evaluator) peek() lex.Token { return lex.At(e.tokens, 0) }

func (e *evaluator) take() lex.Token {
	t := e.peek()
	e.tokens = e.tokens[min(1, len(e.tokens)):]
	return t
}

func (e *evaluator) expect(text string) {
	if t := e.take(); t.Text != text {
		e.unexpected(t)
	}
}

func (e *evaluator) unexpected(t lex.Token) {
	if t.Kind == lex.End {
		e.p.fail(e.at, "the condition is incomplete")
	}
	e.p.fail(e.at, "unexpected %s in the condition", lex.Excerpt(t.Text))
}

// operand evaluates a nested part, or only parses it if it is skipped.
func (e *evaluator) operand(skipped bool, part func() value) value {
	if e.depth++; e.depth > maxExpressionDepth {
		e.p.fail(e.at, "the condition is nested more than %d deep", maxExpressionDepth)
	}
	step := int(boolean(skipped).n)
	e.skipping += step
	v := part()
	e.skipping -= step
	e.depth--
	return v
}

func (e *evaluator) conditional() value {
	test := e.binary(1)
	if e.peek().Text != "?" {
		return test
	}
	e.take()
	yes := e.operand(test.n == 0, e.conditional)
	e.expect(":")
	no := e.operand(test.n != 0, e.conditional)
	if test.n == 0 {
		yes.n = no.n
	}
	return value{yes.n, yes.unsigned || no.unsigned}
}

func precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (e *evaluator) binary(weakest int) value {
	left := e.unary()
	for precedence(e.peek().Text) >= weakest {
		operator := e.take().Text
		skipped := operator == "&&" && left.n == 0 || operator == "||" && left.n != 0
		right := e.operand(skipped, func() value { return e.binary(precedence(operator) + 1) })
		if (operator == "/" || operator == "%") && right.n == 0 {
			if e.skipping == 0 {
				e.p.fail(e.at, "the condition divides by zero")
			}
			right.n = 1
		}
		left = apply(operator, left, right)
	}
	return left
}

func apply(operator string, a, b value) value {
	shift := operator == "<<" || operator == ">>"
	unsigned := a.unsigned || b.unsigned && !shift
	v := compute(operator, a.n, b.n)
	if unsigned {
		v = compute(operator, uint64(a.n), uint64(b.n))
	}
	v.unsigned = v.unsigned && unsigned
	return v
}

// compute marks its result as unsigned if that has the type of the operands.
func compute[T int64 | uint64](operator string, a, b T) value {
	switch order := cmp.Compare(a, b); operator {
	case "||":
		return boolean(a != 0 || b != 0)
	case "&&":
		return boolean(a != 0 && b != 0)
	case "==", "!=":
		return boolean((order == 0) == (operator == "=="))
	case "<", ">=":
		return boolean((order < 0) == (operator == "<"))
	case ">", "<=":
		return boolean((order > 0) == (operator == ">"))
	case "|":
		a |= b
	case "^":
		a ^= b
	case "&":
		a &= b
	case "<<":
		a <<= uint64(b)
	case ">>":
		a >>= uint64(b)
	case "+":
		a += b
	case "-":
		a -= b
	case "*":
		a *= b
	case "/":
		a /= b
	case "%":
		a %= b
	}
	return value{int64(a), true}
}

func (e *evaluator) unary() value {
	switch t := e.take(); {
	case t.Text == "(" && e.strict && e.peek().Kind == lex.Word:
		return e.cast()
	case t.Text == "(":
		v := e.operand(false, e.conditional)
		e.expect(")")
		return v
	case t.Text == "!":
		return boolean(e.operand(false, e.unary).n == 0)
	case t.Text == "~":
		return apply("^", e.operand(false, e.unary), value{n: -1})
	case t.Text == "+" || t.Text == "-":
		return apply(t.Text, value{}, e.operand(false, e.unary))
	case t.Kind == lex.Word && !e.strict:
		return value{}
	default:
		v, ok := constant(t)
		if !ok {
			e.unexpected(t)
		}
		return v
	}
}

// cast evaluates (type)operand. Types that are wider than a short leave the value as it is.
func (e *evaluator) cast() value {
	var words []string
	for e.peek().Kind == lex.Word {
		words = append(words, e.take().Text)
	}
	e.expect(")")
	if next := e.peek(); precedence(next.Text) > 0 && !strings.HasSuffix(words[0], "_t") && len(words) == 1 {
		e.unexpected(next) // (name) - 1 is more likely a subtraction
	}
	v := e.operand(false, e.unary)
	switch unsigned := slices.Contains(words, "unsigned"); {
	case words[0] == "uint8_t" || unsigned && slices.Contains(words, "char"):
		v.n &= 0xFF
	case words[0] == "uint16_t" || unsigned && slices.Contains(words, "short"):
		v.n &= 0xFFFF
	}
	return v
}

func constant(t lex.Token) (v value, ok bool) {
	switch t.Kind {
	case lex.Number:
		digits := strings.TrimRight(t.Text, "uUlL")
		n, err := strconv.ParseUint(digits, 0, 64)
		return value{int64(n), int64(n) < 0 || strings.ContainsAny(t.Text, "uU")}, err == nil
	case lex.Character:
		return character(t.Text[strings.IndexByte(t.Text, '\'')+1 : len(t.Text)-1])
	}
	return v, false
}

func character(text string) (value, bool) {
	if digits, escaped := strings.CutPrefix(text, `\`); escaped {
		base := 8
		if hex, found := strings.CutPrefix(digits, "x"); found {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseInt(digits, base, 64); err == nil {
			return value{n: n}, true
		}
	}
	r, _, rest, err := strconv.UnquoteChar(text, '\'')
	return value{n: int64(r)}, err == nil && rest == ""
}
