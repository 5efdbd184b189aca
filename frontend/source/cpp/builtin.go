package cpp

import (
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

func (p *Preprocessor) defineBuiltins() {
	define := func(name string, f func(*Preprocessor, lex.Token) *lex.Symbol) {
		symbol := p.table.Symbol(lex.Word, name)
		p.bind(symbol, &macro{name: symbol, builtin: f})
	}
	define("__LINE__", func(p *Preprocessor, t lex.Token) *lex.Symbol { return p.number(int(t.Line)) })
	define("__FILE__", func(p *Preprocessor, t lex.Token) *lex.Symbol {
		return p.table.Symbol(lex.String, lex.Quote(p.table.Pos(t.Place).File))
	})
	define("__COUNTER__", func(p *Preprocessor, _ lex.Token) *lex.Symbol {
		p.counter++
		return p.number(p.counter - 1)
	})
	define("__has_include", (*Preprocessor).hasInclude)
	define("__has_include_next", (*Preprocessor).hasInclude)
	// Code asks for an attribute in order to use it, and those without a meaning here are harmless.
	define("__has_attribute", func(p *Preprocessor, t lex.Token) *lex.Symbol { return p.truth(len(p.operand(t)) == 1) })
	// Denying a builtin selects the portable code, which can be checked.
	define("__has_builtin", func(p *Preprocessor, t lex.Token) *lex.Symbol {
		p.operand(t)
		return p.truth(false)
	})
}

func (p *Preprocessor) number(n int) *lex.Symbol {
	const cost = 10 // of interning, in steps
	p.spend(cost)
	return p.table.Symbol(lex.Number, strconv.Itoa(n))
}

func (p *Preprocessor) truth(holds bool) *lex.Symbol {
	if holds {
		return p.number(1)
	}
	return p.number(0)
}

// operand reads the parenthesised operand of a built-in operator.
func (p *Preprocessor) operand(operator lex.Token) []lex.Token {
	if p.raw().Text != "(" {
		p.fail(operator.Place, "%s needs an operand in parentheses", operator.Text)
	}
	c := p.arguments(&macro{variadic: true, params: []string{""}}, operator)
	p.pending -= len(c.tokens)
	return c.tokens
}

func (p *Preprocessor) hasInclude(operator lex.Token) *lex.Symbol {
	if !p.inCondition {
		p.fail(operator.Place, "%s stands outside #if", operator.Text)
	}
	name := p.operand(operator)
	if lex.At(name, 0).Kind == lex.Word {
		name = p.expandAll(nil, name)
	}
	return p.truth(p.find(name, strings.HasSuffix(operator.Text, "_next")) != nil)
}

// defined evaluates `defined NAME` or `defined(NAME)`.
func (p *Preprocessor) defined(operator lex.Token) *lex.Symbol {
	name, closed := p.raw(), true
	if name.Text == "(" {
		name = p.raw()
		closed = p.raw().Text == ")"
	}
	if name.Kind != lex.Word || !closed {
		p.fail(operator.Place, "defined needs the name of a macro")
	}
	return p.truth(p.lookup(name) != nil)
}
