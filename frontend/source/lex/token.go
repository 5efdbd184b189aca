// Package lex turns the bytes of a C file into preprocessing tokens. Every token keeps the line
// and column at which it stands in the file, and equal spellings share one [Symbol].
package lex

import (
	"fmt"
	"strings"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

// Kind classifies a spelling.
type Kind uint8

const (
	End  Kind = iota // no token: the input is exhausted
	Word             // an identifier or a keyword
	Number
	Character
	String
	Header // the operand of #include, with its delimiters
	Punctuator
	Stray // a byte that starts no token, or an unclosed quote with the rest of its line
)

// Symbol is a spelling. Its id is small and dense, for [Map].
type Symbol struct {
	Text string
	id   uint32
	Kind Kind
}

// Place is a compact position. File is a number given out by [Table.File].
type Place struct{ File, Line, Column int32 }

// Token is one occurrence of a symbol.
type Token struct {
	*Symbol
	Place
	// First marks the first token of a line, and Spaced one that follows white space.
	First, Spaced bool
	// Spent marks the name of a macro that must not be expanded again.
	Spent bool
	// Pack is the alignment limit that #pragma pack sets here, or 0.
	Pack uint8
}

// EOF stands for the end of any sequence of tokens.
var EOF = Token{Symbol: &Symbol{}}

// At returns tokens[i], or EOF if there is none.
func At(tokens []Token, i int) Token {
	if i < 0 || i >= len(tokens) {
		return EOF
	}
	return tokens[i]
}

// Spell joins tokens, with one space wherever the source had any.
func Spell(tokens []Token) string {
	var text strings.Builder
	for i, t := range tokens {
		if i > 0 && t.Spaced {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

var escaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
})

// Quote returns the C string literal whose value is text.
func Quote(text string) string { return `"` + escaper().Replace(text) + `"` }

// Unquote undoes the escapes of quotes and backslashes in a string literal, and no others.
func Unquote(literal string) string {
	var text strings.Builder
	for i := strings.IndexByte(literal, '"') + 1; i < len(literal)-1; i++ {
		if literal[i] == '\\' && (literal[i+1] == '\\' || literal[i+1] == '"') {
			i++
		}
		text.WriteByte(literal[i])
	}
	return text.String()
}

// Excerpt quotes the start of a user's text for a message.
func Excerpt(text string) string {
	const limit = 40
	if len(text) > limit {
		return fmt.Sprintf("%q...", text[:limit])
	}
	return fmt.Sprintf("%q", text)
}

// Error is a fault in the input.
type Error struct {
	Pos     ir.Pos
	Message string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }

// Table holds the symbols and file names of one program. It is safe for concurrent use.
type Table struct {
	symbolLock sync.Mutex
	symbols    map[string]*Symbol
	spare      []Symbol
	scanned    map[int32][]Token // by file

	fileLock sync.RWMutex
	files    []string
	numbers  map[string]int32
}

// NewTable returns an empty table.
func NewTable() *Table {
	return &Table{symbols: make(map[string]*Symbol, 800), scanned: map[int32][]Token{}, files: []string{""}, numbers: map[string]int32{}}
}

// Symbol returns the one symbol with this spelling.
func (t *Table) Symbol(kind Kind, text string) *Symbol {
	t.symbolLock.Lock()
	defer t.symbolLock.Unlock()
	return t.intern(kind, []byte(text))
}

func (t *Table) intern(kind Kind, text []byte) *Symbol {
	if s := t.symbols[string(text)]; s != nil {
		return s
	}
	if len(t.spare) == 0 {
		t.spare = make([]Symbol, 256)
	}
	s := &t.spare[0]
	t.spare = t.spare[1:]
	*s = Symbol{Text: string(text), id: uint32(len(t.symbols) + 1), Kind: kind}
	t.symbols[s.Text] = s
	return s
}

// File returns the number that stands for a file's name in a Place.
func (t *Table) File(name string) int32 {
	t.fileLock.Lock()
	defer t.fileLock.Unlock()
	number, known := t.numbers[name]
	if !known {
		number = int32(len(t.files))
		t.numbers[name], t.files = number, append(t.files, name)
	}
	return number
}

// Pos spells a place out.
func (t *Table) Pos(p Place) ir.Pos {
	t.fileLock.RLock()
	defer t.fileLock.RUnlock()
	return ir.Pos{File: t.files[p.File], Line: int(p.Line), Column: int(p.Column)}
}

// Errorf returns an [Error] at a place.
func (t *Table) Errorf(p Place, format string, args ...any) error {
	return &Error{t.Pos(p), fmt.Sprintf(format, args...)}
}
