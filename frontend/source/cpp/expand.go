package cpp

import (
	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// frame holds tokens that are read before the rest of the file.
type frame struct {
	tokens []lex.Token
	next   int
	// macro is the macro that they replace, if any. It cannot expand while the frame lasts.
	macro *macro
}

func (p *Preprocessor) push(tokens []lex.Token, m *macro) {
	if m != nil {
		p.bindings.Slot(m.name).active = true
		p.hold(len(tokens))
	}
	p.frames = append(p.frames, frame{tokens: tokens, macro: m})
}

func (p *Preprocessor) pop() {
	f := p.frames[len(p.frames)-1]
	p.frames = p.frames[:len(p.frames)-1]
	if f.macro != nil {
		p.bindings.Slot(f.macro.name).active = false
		p.pending -= len(f.tokens)
		p.release(f.tokens)
	}
}

// hold counts tokens against the limit on memory.
func (p *Preprocessor) hold(count int) {
	if p.pending += count; p.pending > maxPending {
		p.fail(p.here, "this macro expands to more than %d tokens", maxPending)
	}
}

func (p *Preprocessor) buffer() []lex.Token {
	last := len(p.spare) - 1
	if last < 0 {
		return nil
	}
	b := p.spare[last]
	p.spare = p.spare[:last]
	return b
}

func (p *Preprocessor) release(b []lex.Token) {
	const worthKeeping = 1024
	if cap(b) > 0 && cap(b) <= worthKeeping {
		p.spare = append(p.spare, b[:0])
	}
}

// raw returns the next token without expanding it, running the directives in its way.
func (p *Preprocessor) raw() lex.Token {
	p.spend(1)
	for {
		if len(p.frames) > p.floor {
			f := &p.frames[len(p.frames)-1]
			if f.next == len(f.tokens) {
				p.pop()
				continue
			}
			t := f.tokens[f.next]
			f.next++
			t.Spent = t.Spent || p.bindings.Get(t.Symbol).active
			return t
		}
		if p.depth > 0 || len(p.readers) == 0 {
			return lex.EOF
		}
		if r := p.reader(); len(r.text) > 0 {
			t := r.text[0]
			r.text, t.Place = r.text[1:], r.place(t.Place)
			p.here = t.Place
			return t
		}
		p.advance()
	}
}

// expanded returns the next token that no macro replaces.
func (p *Preprocessor) expanded() lex.Token {
	for {
		t := p.raw()
		m := p.lookup(t)
		switch {
		case p.inCondition && t.Text == "defined":
			t.Symbol = p.defined(t)
			return t
		case m == nil || t.Spent:
			return t
		case m.builtin != nil:
			t.Symbol = m.builtin(p, t)
			return t
		case !m.function:
			p.replace(&call{macro: m, name: t})
		default:
			if open := p.raw(); open.Text != "(" {
				p.unread(open)
				return t
			}
			p.replace(p.arguments(m, t))
		}
	}
}

func (p *Preprocessor) unread(t lex.Token) {
	if t.Kind != lex.End {
		p.push([]lex.Token{t}, nil)
	}
}

// expandAll appends the expansion of tokens to out. It sees nothing that follows them.
func (p *Preprocessor) expandAll(out, tokens []lex.Token) []lex.Token {
	if p.depth == maxArgumentDepth {
		p.fail(p.here, "macro calls are nested more than %d deep", maxArgumentDepth)
	}
	floor, start := p.floor, len(out)
	p.floor = len(p.frames)
	p.depth++
	p.push(tokens, nil)
	for t := p.expanded(); t.Kind != lex.End; t = p.expanded() {
		p.hold(1)
		out = append(out, t)
	}
	p.pending -= len(out) - start
	p.depth--
	p.floor = floor
	return out
}

// arguments reads the arguments of a call, after its opening parenthesis.
func (p *Preprocessor) arguments(m *macro, name lex.Token) *call {
	c := &call{macro: m, name: name, tokens: p.buffer(), args: make([]argument, 1, len(m.params)+1)}
	for depth := 0; ; {
		t := p.raw()
		switch {
		case t.Kind == lex.End:
			p.fail(name.Place, "the call of macro %s is never closed", name.Text)
		case t.Text == "(":
			depth++
		case t.Text == ")" && depth > 0:
			depth--
		case t.Text == ")":
			p.checkArity(c)
			return c
		case t.Text == "," && depth == 0 && (!m.variadic || len(c.args) < len(m.params)):
			p.hold(1)
			c.tokens = append(c.tokens, t)
			c.args = append(c.args, argument{from: len(c.tokens), to: len(c.tokens)})
			continue
		}
		p.hold(1)
		c.tokens = append(c.tokens, t)
		c.args[len(c.args)-1].to = len(c.tokens)
	}
}

func (p *Preprocessor) checkArity(c *call) {
	switch want := len(c.params); {
	case len(c.args) == want || want == 0 && len(c.tokens) == 0:
	case c.variadic && len(c.args) == want-1:
		c.args = append(c.args, argument{})
	default:
		p.fail(c.name.Place, "macro %s takes %d arguments, but is given %d", c.name.Text, want, len(c.args))
	}
}
