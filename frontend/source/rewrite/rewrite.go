// Package rewrite turns the preprocessed tokens of a unit into GNU C that cc/v4 parses rightly.
// It spells vendors' keywords as attributes, mends what cc/v4 would reject or drop, and removes
// the declarations of headers that nothing uses. Tokens keep their places, and new ones take
// the place of what they stand for. In the result every token is C and every bracket is closed.
package rewrite

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/target"
)

const (
	maxNesting = 500       // of brackets
	maxAdded   = 1_000_000 // tokens, in all the edits of a unit
	maxJoined  = 32 << 20  // bytes of adjacent strings in a unit
)

// Options describes a unit.
type Options struct {
	Table   *lex.Table
	Dialect target.Dialect
	// Prunable reports whether a declaration at this place may be removed if nothing uses it.
	Prunable func(lex.Place) bool
}

// Unit rewrites tokens. The result may share their memory.
func Unit(tokens []lex.Token, options Options) ([]lex.Token, error) {
	u := &unit{Options: options, tokens: tokens}
	for _, pass := range []func(){u.quoteAssembly, u.translateDialect, u.mend} {
		if pass(); u.err != nil {
			return nil, u.err
		}
		if u.commit() || u.partner == nil {
			if err := u.matchBrackets(); err != nil {
				return nil, err
			}
		}
	}
	u.tokens = u.prune()
	return u.tokens, cmp.Or(u.rejectStrays(u.tokens), u.limitEffort())
}

// unit holds tokens that stay as they are during a pass, and the edits that the pass asks for.
type unit struct {
	Options
	tokens        []lex.Token
	partner       []int32 // for each bracket, the index of the one that matches it
	edits         []edit
	added, joined int
	err           error // ends the work after the pass
	cache         map[string][]lex.Token
}

type edit struct {
	from, to int
	with     []lex.Token
}

func (u *unit) text(i int) string { return lex.At(u.tokens, i).Text }

func (u *unit) kind(i int) lex.Kind { return lex.At(u.tokens, i).Kind }

// after returns the index after token i, or after the whole group if that token opens one.
func (u *unit) after(i int) int {
	if i >= len(u.tokens) {
		return len(u.tokens)
	}
	return max(i, int(u.partner[i])) + 1
}

// until returns the first index from i on that holds one of stops outside nested brackets, or
// that ends the enclosing group.
func (u *unit) until(i int, stops ...string) int {
	for i < len(u.tokens) && !slices.Contains(stops, u.text(i)) && !isCloser(u.text(i)) {
		i = u.after(i)
	}
	return i
}

// snippet returns the tokens of some C, placed at token i.
func (u *unit) snippet(i int, text string) []lex.Token {
	if u.cache == nil {
		u.cache = map[string][]lex.Token{}
	}
	if u.cache[text] == nil {
		u.cache[text] = u.Table.Snippet(lex.Place{}, text)
	}
	model := u.tokens[min(i, len(u.tokens)-1)]
	tokens := slices.Clone(u.cache[text])
	for k := range tokens {
		tokens[k].Place, tokens[k].Pack = model.Place, model.Pack
	}
	return tokens
}

// attribute returns __attribute__((name(args))), placed at token i.
func (u *unit) attribute(i int, name string, args []lex.Token) []lex.Token {
	if len(args) == 0 {
		return u.snippet(i, "__attribute__(("+name+"))")
	}
	return slices.Concat(u.snippet(i, "__attribute__(("+name+"("), args, u.snippet(i, ")))"))
}

func (u *unit) replace(from, to int, with []lex.Token) {
	if u.added += len(with); u.added <= maxAdded {
		u.edits = append(u.edits, edit{from, to, with})
	} else if u.err == nil {
		u.err = u.Table.Errorf(u.tokens[min(from, len(u.tokens)-1)].Place, "translating the dialect takes more than %d tokens: split the unit", maxAdded)
	}
}

func (u *unit) insert(before int, with []lex.Token) { u.replace(before, before, with) }

// commit applies the edits, and reports whether there were any. Only malformed input makes them
// overlap; the later one is then left out, and the parser reports what it would have replaced.
func (u *unit) commit() bool {
	if len(u.edits) == 0 {
		return false
	}
	slices.SortStableFunc(u.edits, func(a, b edit) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	size := len(u.tokens)
	for _, e := range u.edits {
		size += len(e.with)
	}
	out, done := make([]lex.Token, 0, size), 0
	for _, e := range u.edits {
		if e.from >= done {
			out, done = append(append(out, u.tokens[done:e.from]...), e.with...), e.to
		}
	}
	u.tokens, u.edits = append(out, u.tokens[done:]...), nil
	return true
}
