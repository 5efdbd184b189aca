package frontend

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/ctype"
	"github.com/irqcheck/irqcheck/ir"
)

// integerLiteral gives 0x8000u the first type that holds it.
func (l *lowerer) integerLiteral(token *cc.Token) value {
	text := token.SrcStr()
	digits := strings.TrimRight(text, "uUlL")
	suffix := strings.ToLower(text[len(digits):])
	n, err := strconv.ParseUint(digits, 0, 64)
	longs, unsigned := strings.Count(suffix, "l"), strings.Contains(suffix, "u")
	if err != nil || longs > 2 || len(suffix) > longs+1 {
		l.fail(token, "%s is not an integer of at most 64 bits", text)
	}
	types := [...]*ctype.Type{l.types.Int, l.types.Long, l.types.LongLong}
	for _, t := range types[longs:] {
		switch {
		case !unsigned && n <= ir.Mask(t.Bits()-1):
			return l.number(t, int64(n))
		case (unsigned || digits[0] == '0') && n <= ir.Mask(t.Bits()):
			return l.number(l.types.Unsigned(t), int64(n))
		}
	}
	return l.number(l.types.Unsigned(l.types.LongLong), int64(n))
}

// floatLiteral rounds 1.5e3f once, to the target's width.
func (l *lowerer) floatLiteral(token *cc.Token) value {
	text, t := strings.ToLower(token.SrcStr()), l.types.Double
	if strings.ContainsAny(text, "ij") {
		return l.convert(l.number(l.types.Int, 0), l.types.Exotic("_Complex", 2*t.Size()), token)
	}
	if digits, ok := strings.CutSuffix(text, "f"); ok {
		text, t = digits, l.types.Float
	} else if digits, ok := strings.CutSuffix(text, "l"); ok {
		text, t = digits, l.types.LongDouble
	}
	f, err := strconv.ParseFloat(text, t.Bits())
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		l.fail(token, "%s is not a number", token.Src())
	}
	return floatValue(t, f)
}

func floatValue(t *ctype.Type, f float64) value {
	return value{typ: t, op: ir.Const(t.Bits(), ir.FloatBits(f, t.Bits()))}
}

// characterLiteral reads 'a', 'ab' or L'a'.
func (l *lowerer) characterLiteral(token *cc.Token) value {
	t, units := l.decode(token)
	switch {
	case len(units) == 0:
		panic(l.unit.errorAt(token, "a character constant is empty"))
	case t != l.types.Char:
		return l.number(t, int64(units[len(units)-1]))
	case len(units) == 1:
		return l.convert(l.number(t, int64(units[0])), l.types.Int, token)
	}
	var n int64
	for _, unit := range units {
		n = n<<8 | int64(unit&0xFF)
	}
	return l.number(l.types.Int, n)
}

// literalKey identifies string literals that share one object.
type literalKey struct {
	bytes string
	elem  *ctype.Type
}

func (l *lowerer) stringLiteral(n *cc.PrimaryExpression) value {
	elem, units := l.decode(&n.Token)
	size := int(elem.Size())
	bytes := make([]byte, (len(units)+1)*size)
	for i, unit := range units {
		putInteger(bytes[i*size:][:size], uint64(unit), l.program.BigEndian)
	}
	key := literalKey{string(bytes), elem}
	s := l.literals[key]
	if s == nil {
		s = l.newSymbol("string literal", &n.Token, ctype.ArrayOf(elem, int64(len(units)+1)), ir.Static)
		s.Defined, s.literal, s.image = true, true, &image{bytes: bytes}
		l.literals[key] = s
	}
	return placeAt(s.typ, l.address(s), n)
}

// stringAt returns the text of the string literal that v points to.
func (l *lowerer) stringAt(v value) (string, bool) {
	s := l.symbolAt(v.op)
	if s == nil || !s.literal || v.op.Bits != 0 {
		return "", false
	}
	text, _, _ := strings.Cut(string(s.image.bytes), "\x00")
	return text, true
}

// plainText returns the contents of a string token.
func (l *lowerer) plainText(token *cc.Token) string {
	_, units := l.decode(token)
	text := make([]byte, len(units))
	for i, unit := range units {
		text[i] = byte(unit)
	}
	return string(text)
}

// decode returns the element type and the code units of a string or character token.
func (l *lowerer) decode(token *cc.Token) (*ctype.Type, []uint32) {
	text := token.SrcStr()
	quote, t := strings.IndexAny(text, `"'`), l.types.Char
	if quote > 0 {
		t = l.wideType(l.unit.Spelling(token)[0])
	}
	units := make([]uint32, 0, len(text))
	for text = text[quote+1 : len(text)-1]; text != ""; {
		code, size, isCharacter := rune(text[0]), 1, false
		if code == '\\' && len(text) > 1 {
			code, size, isCharacter = escape(text)
		} else if t.Size() > 1 {
			code, size = utf8.DecodeRuneInString(text)
			isCharacter = true
		}
		if text = text[size:]; isCharacter {
			units = appendCharacter(units, code, t.Size())
		} else {
			units = append(units, uint32(code))
		}
	}
	return t, units
}

func (l *lowerer) wideType(prefix byte) *ctype.Type {
	switch prefix {
	case 'u':
		return l.types.Integer(2, false)
	case 'U':
		return l.types.Integer(4, false)
	default:
		return l.types.Wchar
	}
}

// appendCharacter encodes a character in units of size bytes.
func appendCharacter(units []uint32, r rune, size int64) []uint32 {
	switch size {
	case 1:
		for _, b := range utf8.AppendRune(nil, r) {
			units = append(units, uint32(b))
		}
	case 2:
		for _, half := range utf16.AppendRune(nil, r) {
			units = append(units, uint32(half))
		}
	default:
		units = append(units, uint32(r))
	}
	return units
}

// escape reads the escape sequence with which text starts. Its value is a code unit, or for
// \u and \U a character.
func escape(text string) (code rune, size int, isCharacter bool) {
	switch c := text[1]; {
	case c == 'x':
		code, size = leadingDigits(text[2:], 16, len(text))
		return code, size + 2, false
	case c == 'u':
		code, size = leadingDigits(text[2:], 16, 4)
		return code, size + 2, true
	case c == 'U':
		code, size = leadingDigits(text[2:], 16, 8)
		return code, size + 2, true
	case '0' <= c && c <= '7':
		code, size = leadingDigits(text[1:], 8, 3)
		return code, size + 1, false
	}
	if i := strings.IndexByte("abefnrtv", text[1]); i >= 0 {
		return rune("\a\b\x1b\f\n\r\t\v"[i]), 2, false
	}
	return rune(text[1]), 2, false
}

func leadingDigits(text string, base, limit int) (n rune, size int) {
	for ; size < min(limit, len(text)); size++ {
		digit, err := strconv.ParseUint(text[size:size+1], base, 8)
		if err != nil {
			break
		}
		n = n*rune(base) + rune(digit)
	}
	return n, size
}
