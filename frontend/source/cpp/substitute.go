package cpp

import (
	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// call is one use of a macro.
type call struct {
	*macro
	name   lex.Token
	tokens []lex.Token // all that stands between the parentheses
	args   []argument
}

type argument struct {
	from, to int // in call.tokens
	expanded []lex.Token
	ready    bool
}

func (c *call) written(param int) []lex.Token { return c.tokens[c.args[param].from:c.args[param].to] }

// replace makes the replacement of a call the next thing to be read.
func (p *Preprocessor) replace(c *call) {
	out := p.substitute(p.buffer(), c, c.body)
	if len(out) > 0 {
		out[0].Spaced = c.name.Spaced
	}
	p.pending -= len(c.tokens) + len(out)
	p.release(c.tokens)
	for _, a := range c.args {
		p.pending -= len(a.expanded)
		p.release(a.expanded)
	}
	p.push(out, c.macro)
}

// substitute appends body to out, with the arguments put in and # and ## carried out.
func (p *Preprocessor) substitute(out []lex.Token, c *call, body []lex.Token) []lex.Token {
	p.spend(len(body) * (1 + len(c.params)/8))
	pasting := false // the last token of out is the left operand of ##
	for i := 0; i < len(body); i++ {
		t, start := body[i], len(out)
		t.Place = c.name.Place
		afterPaste, beforePaste := lex.At(body, i-1).Text == "##", lex.At(body, i+1).Text == "##"
		switch param := c.parameter(t); {
		case t.Text == "##":
			continue
		case t.Text == "#" && c.parameter(lex.At(body, i+1)) >= 0:
			i++
			t.Symbol = p.stringify(c.written(c.parameter(body[i])))
			out = append(out, t)
		case t.Text == "__VA_OPT__" && c.variadic && lex.At(body, i+1).Text == "(":
			end := p.closing(body, i+1)
			if len(p.expansion(c, len(c.params)-1)) > 0 {
				out = p.substitute(out, c, body[i+2:end])
				p.pending -= len(out) - start
			}
			i = end
		case param < 0:
			out = append(out, t)
		case afterPaste && c.variadic && param == len(c.params)-1 && lex.At(body, i-2).Text == ",":
			// GNU C drops the comma of `, ## __VA_ARGS__` when no arguments follow it.
			if pasting = false; len(c.written(param)) == 0 {
				start--
				p.pending--
			}
			out = append(out[:start], c.written(param)...)
		case afterPaste || beforePaste:
			out = append(out, c.written(param)...)
		default:
			out = append(out, p.expansion(c, param)...)
		}
		added := len(out) > start
		if added {
			out[start].Spaced = t.Spaced
			if pasting {
				out[start-1] = p.paste(out[start-1], out[start])
				out = append(out[:start], out[start+1:]...)
			}
			p.spend(len(out) - start)
			p.hold(len(out) - start)
		}
		pasting = lex.At(body, i+1).Text == "##" && (added || pasting)
	}
	return out
}

// closing finds the end of __VA_OPT__(...), which may not nest.
func (p *Preprocessor) closing(body []lex.Token, open int) int {
	depth := 0
	for i := open; i < len(body) && body[i].Text != "__VA_OPT__"; i++ {
		switch body[i].Text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	p.fail(p.here, "__VA_OPT__ is malformed")
	return 0
}

func (p *Preprocessor) expansion(c *call, param int) []lex.Token {
	a := &c.args[param]
	if !a.ready {
		a.expanded, a.ready = p.expandAll(p.buffer(), c.written(param)), true
		p.hold(len(a.expanded))
	}
	return a.expanded
}

func (p *Preprocessor) stringify(tokens []lex.Token) *lex.Symbol {
	for _, t := range tokens {
		p.spend(len(t.Text))
	}
	return p.table.Symbol(lex.String, lex.Quote(lex.Spell(tokens)))
}

func (p *Preprocessor) paste(left, right lex.Token) lex.Token {
	const cost = 20 // of scanning and interning, in steps
	p.spend(cost + len(left.Text) + len(right.Text))
	joined := p.table.Snippet(left.Place, left.Text+right.Text)
	if len(joined) != 1 {
		p.fail(p.here, "pasting %s and %s does not give one token", lex.Excerpt(left.Text), lex.Excerpt(right.Text))
	}
	left.Symbol, left.Spent = joined[0].Symbol, false
	return left
}
