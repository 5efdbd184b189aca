package source

import (
	"sort"

	"modernc.org/cc/v4"

	"github.com/irqcheck/irqcheck/frontend/source/cpp"
	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/ir"
)

// Position is a place in a file. Columns count bytes.
type Position = ir.Pos

// Unit is a parsed translation unit.
type Unit struct {
	Path string
	Role Role
	// AST has no macros, and its own positions are meaningless: use [Unit.Position].
	AST *cc.AST
	// Files lists the files on disk that the unit was read from, in the order of first use.
	Files []string
	// Names has its macros and every word that the preprocessor left, those of unused declarations too.
	Names *lex.Vocabulary

	table  *lex.Table
	marks  marks
	used   *lex.Vocabulary
	macros *cpp.Preprocessor
}

// mark ties a token in the text that cc/v4 has parsed to the user's source.
type mark struct {
	symbol *lex.Symbol
	offset int32
	place  lex.Place
	pack   uint8
	spaced bool
}

type marks []mark

// index returns the token at an offset of the parsed text.
func (m marks) index(offset int) int {
	return sort.Search(len(m), func(i int) bool { return int(m[i].offset) > offset }) - 1
}

func (u *Unit) mark(n cc.Node) mark {
	p := n.Position()
	if i := u.marks.index(p.Offset); p.IsValid() && i >= 0 {
		return u.marks[i]
	}
	return mark{}
}

// Position returns the place of the first token of n. A built-in header is named as in
// "<stdint.h>". Text from the body of a macro is placed where the macro is used.
func (u *Unit) Position(n cc.Node) Position { return u.table.Pos(u.mark(n).place) }

// Spelling returns a token as the program has it. In the tree, every wide literal has the prefix L.
func (u *Unit) Spelling(t *cc.Token) string {
	if m := u.mark(t); m.symbol != nil {
		return m.symbol.Text
	}
	return t.SrcStr()
}

// Pack returns the alignment limit that #pragma pack puts on n, or 0.
func (u *Unit) Pack(n cc.Node) int { return int(u.mark(n).pack) }

// Mentions reports whether an identifier occurs in the tree. The declarations of headers that
// the unit does not use are not in it.
func (u *Unit) Mentions(name string) bool { return u.used.Has(name) }

// Macro returns the value that a macro has at the end of the unit, if that is an integer
// constant. It is not safe for concurrent use.
func (u *Unit) Macro(name string) (int64, bool) { return u.macros.Value(name) }

// MacroText returns what a macro expands to at the end of the unit. It is not safe for
// concurrent use.
func (u *Unit) MacroText(name string) (string, bool) {
	tokens, ok := u.macros.Expansion(name)
	return lex.Spell(tokens), ok
}

// MacroNames lists the macros defined at the end of the unit, in order.
func (u *Unit) MacroNames() []string { return u.macros.Names() }
