package lex

import (
	"bytes"
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// MaxTokens limits the tokens of one file, and of one unit once its macros are expanded.
const MaxTokens = 4_000_000

// Scan returns the tokens of a file. What is no token of C comes back as Stray, since it may
// stand in a branch of #if that is never taken.
func (t *Table) Scan(file int32, text []byte) ([]Token, error) {
	// DOS editors end a file with Ctrl-Z, and some pad it with zeros.
	text = bytes.TrimRight(text, "\x1a\x00\r\n")
	if bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte{'\r'}, []byte{'\n'})
	}
	s := scanner{table: t, file: file}
	s.text, s.starts = joinLines(text)
	if zero := bytes.IndexByte(s.text, 0); zero >= 0 {
		return nil, t.Errorf(s.place(zero), "this is not C source text: it has a zero byte; if it is UTF-16, name the encoding")
	}
	t.symbolLock.Lock()
	defer t.symbolLock.Unlock()
	tokens, err := s.scan()
	t.scanned[file] = tokens
	return tokens, err
}

// From returns the tokens of a scanned file from the one at a place on, or nil if none is there.
func (t *Table) From(at Place) []Token {
	t.symbolLock.Lock()
	tokens := t.scanned[at.File]
	t.symbolLock.Unlock()
	i, found := slices.BinarySearchFunc(tokens, at, func(token Token, at Place) int {
		return cmp.Or(cmp.Compare(token.Line, at.Line), cmp.Compare(token.Column, at.Column))
	})
	if !found {
		return nil
	}
	return tokens[i:]
}

// Snippet returns the tokens of one line of C that the caller wrote, all at one place.
func (t *Table) Snippet(at Place, text string) []Token {
	s := scanner{table: t, text: append([]byte(text), '\n')}
	t.symbolLock.Lock()
	defer t.symbolLock.Unlock()
	tokens, _ := s.scan() // an unclosed comment leaves no tokens, which is all that callers ask
	for i := range tokens {
		tokens[i].Place, tokens[i].First = at, false
	}
	return tokens
}

type scanner struct {
	table  *Table
	file   int32
	text   []byte // ends in a newline
	starts []int32
	line   int // lines that end before the last place asked for
	tokens []Token
	single [utf8.RuneSelf]*Symbol // spares the map for the commonest tokens
}

// place returns the position of an offset. Offsets must not decrease from call to call.
func (s *scanner) place(offset int) Place {
	for s.line < len(s.starts)-1 && int(s.starts[s.line]) <= offset {
		s.line++
	}
	if s.line > 0 {
		offset -= int(s.starts[s.line-1])
	}
	return Place{s.file, int32(s.line + 1), int32(offset + 1)}
}

func (s *scanner) scan() ([]Token, error) {
	s.tokens = make([]Token, 0, min(len(s.text)/6+1, 1<<12))
	first, spaced := true, false
	for i := 0; i < len(s.text); {
		switch c := s.text[i]; {
		case c == '\n':
			first, spaced = true, true
			i++
		case c == ' ' || '\t' <= c && c <= '\r':
			spaced = true
			i++
		case c == '/' && s.text[i+1] == '/':
			i += bytes.IndexByte(s.text[i:], '\n')
		case c == '/' && s.text[i+1] == '*':
			length := bytes.Index(s.text[i+2:], []byte("*/"))
			if length < 0 {
				return nil, s.table.Errorf(s.place(i), "this comment is never closed")
			}
			spaced = true
			i += length + 4
		case len(s.tokens) == MaxTokens:
			return nil, s.table.Errorf(s.place(i), "the file has more than %d tokens", MaxTokens)
		case len(s.tokens) == cap(s.tokens):
			// The rest of the file is likely to be as dense as the start.
			rest := int(int64(len(s.tokens)) * int64(len(s.text)-i) / int64(i))
			s.tokens = slices.Grow(s.tokens, min(rest+len(s.tokens)/8+16, MaxTokens-len(s.tokens)))
		default:
			kind, length := s.measure(s.text[i:], first)
			s.tokens = append(s.tokens, Token{Symbol: s.symbol(kind, s.text[i:i+length]), Place: s.place(i), First: first, Spaced: spaced})
			first, spaced = false, false
			i += length
		}
	}
	return s.tokens, nil
}

func (s *scanner) symbol(kind Kind, text []byte) *Symbol {
	if kind == Header {
		// Kept out of the table, where the same spelling may be a string.
		return &Symbol{Text: string(text), Kind: Header}
	}
	if len(text) > 1 || text[0] >= utf8.RuneSelf {
		return s.table.intern(kind, text)
	}
	if s.single[text[0]] == nil {
		s.single[text[0]] = s.table.intern(kind, text)
	}
	return s.single[text[0]]
}

// measure finds the token at the start of text.
func (s *scanner) measure(text []byte, first bool) (Kind, int) {
	c := text[0]
	if (c == '<' || c == '"') && !first && s.afterInclude() {
		if length := headerLength(text); length > 0 {
			return Header, length
		}
	}
	if isDigit(c) || c == '.' && isDigit(text[1]) {
		return Number, numberLength(text)
	}
	length := wordLength(text)
	if next := text[length]; next == '"' || next == '\'' {
		switch string(text[:length]) {
		case "", "L", "u", "U", "u8":
			return literal(text, length)
		}
	}
	if length > 0 {
		return Word, length
	}
	return punctuator(text)
}

func (s *scanner) afterInclude() bool {
	hash, verb := At(s.tokens, len(s.tokens)-2), At(s.tokens, len(s.tokens)-1)
	return hash.First && hash.Text == "#" && (verb.Text == "include" || verb.Text == "include_next")
}

func headerLength(text []byte) int {
	closer := "\"\n"
	if text[0] == '<' {
		closer = ">\n"
	}
	if end := bytes.IndexAny(text[1:], closer) + 1; text[end] != '\n' {
		return end + 1
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) }

func wordLength(text []byte) int {
	for i := 0; ; {
		if c := text[i]; isAlphanumeric(c) || c == '$' {
			i++
		} else if c < utf8.RuneSelf {
			return i
		} else if r, size := utf8.DecodeRune(text[i:]); unicode.IsLetter(r) {
			i += size
		} else {
			return i
		}
	}
}

func numberLength(text []byte) int {
	for i := 1; ; i++ {
		c, before := text[i], text[i-1]|0x20
		signOfExponent := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		if !isAlphanumeric(c) && c != '.' && !signOfExponent {
			return i
		}
	}
}

// literal measures a string or character constant whose opening quote is text[open].
func literal(text []byte, open int) (Kind, int) {
	for i := open + 1; ; i++ {
		switch c := text[i]; {
		case c == '\n':
			return Stray, i
		case c == '\\' && text[i+1] != '\n':
			i++
		case c == text[open] && c == '"':
			return String, i + 1
		case c == text[open]:
			return Character, i + 1
		}
	}
}

func punctuator(text []byte) (Kind, int) {
	c, next := text[0], text[1]
	switch c {
	case '(', ')', '[', ']', '{', '}', ',', ';', ':', '?', '~':
	case '.':
		if next == '.' && text[2] == '.' {
			return Punctuator, 3
		}
	case '#':
		if next == '#' {
			return Punctuator, 2
		}
	case '<', '>':
		if next == c && text[2] == '=' {
			return Punctuator, 3
		}
		fallthrough
	case '+', '-', '&', '|':
		if next == c || c == '-' && next == '>' {
			return Punctuator, 2
		}
		fallthrough
	case '*', '/', '%', '^', '!', '=':
		if next == '=' {
			return Punctuator, 2
		}
	default:
		_, size := utf8.DecodeRune(text)
		return Stray, size
	}
	return Punctuator, 1
}
