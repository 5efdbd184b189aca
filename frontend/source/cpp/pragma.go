package cpp

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

type pragmaState struct {
	pack   uint8
	packs  []savedPack
	macros map[string][]*macro
	weak   [][]lex.Token
}

type savedPack struct {
	label string
	pack  uint8
}

// pragmaOperator runs _Pragma("...").
func (p *Preprocessor) pragmaOperator(operator lex.Token) {
	operand := p.expandAll(nil, p.operand(operator))
	if len(operand) != 1 || operand[0].Kind != lex.String {
		p.fail(operator.Place, "_Pragma needs one string")
	}
	p.spend(len(operand[0].Text))
	p.pragma(p.table.Snippet(operator.Place, lex.Unquote(operand[0].Text)))
}

// pragma runs the pragmas that change what a program means, and ignores the others.
func (p *Preprocessor) pragma(line []lex.Token) {
	switch verb := lex.At(line, 0).Text; verb {
	case "once":
		if len(p.readers) > 0 && !slices.Contains(p.once, p.reader().file) {
			p.once = append(p.once, p.reader().file)
		}
	case "pack":
		p.setPack(p.expandAll(nil, line[1:]))
	case "push_macro", "pop_macro":
		if name := lex.At(line, 2); name.Kind == lex.String {
			p.stackMacro(verb, lex.Unquote(name.Text))
		}
	case "weak":
		if lex.At(line, 1).Kind == lex.Word {
			p.hold(len(line))
			p.pragmas.weak = append(p.pragmas.weak, line[1:])
		}
	case "vector": // #pragma vector=TIMER0_A0_VECTOR marks the next function as a handler
		if lex.At(line, 1).Text == "=" {
			p.insert("__attribute__((interrupt(" + lex.Spell(line[2:]) + ")))")
		}
	case "nooverlay", "stackauto", "save", "restore":
		p.insert("__pragma_" + verb)
	case "asm", "ASM":
		p.insert("__asm")
	case "endasm", "ENDASM":
		p.insert("__endasm;")
	}
}

func (p *Preprocessor) insert(text string) {
	p.spend(len(text))
	p.push(p.table.Snippet(p.here, text), nil)
}

// setPack runs pack(n), pack(), pack(push[, label][, n]) and pack(pop[, label][, n]).
func (p *Preprocessor) setPack(operands []lex.Token) {
	s := &p.pragmas
	action, label, limit := "", "", -1
	for _, t := range operands {
		switch {
		case t.Kind == lex.Word && action == "":
			action = t.Text
		case t.Kind == lex.Word:
			label = t.Text
		case t.Kind == lex.Number:
			n, err := strconv.ParseUint(t.Text, 0, 8)
			if limit = int(n); err != nil || n&(n-1) != 0 {
				p.fail(p.here, "#pragma pack needs a small power of two, not %s", lex.Excerpt(t.Text))
			}
		}
	}
	switch action {
	case "":
		s.pack = 0
	case "push":
		p.hold(1)
		s.packs = append(s.packs, savedPack{label, s.pack})
	case "pop":
		for found := false; !found && len(s.packs) > 0; {
			saved := s.packs[len(s.packs)-1]
			s.pack, s.packs = saved.pack, s.packs[:len(s.packs)-1]
			found = label == "" || label == saved.label
		}
	}
	if limit >= 0 {
		s.pack = uint8(limit)
	}
}

func (p *Preprocessor) stackMacro(verb, name string) {
	word := p.table.Snippet(p.here, name)
	if len(word) != 1 || word[0].Kind != lex.Word {
		return
	}
	if p.pragmas.macros == nil {
		p.pragmas.macros = map[string][]*macro{}
	}
	switch stack := p.pragmas.macros[name]; {
	case verb == "push_macro":
		p.pragmas.macros[name] = append(stack, p.lookup(word[0]))
	case len(stack) > 0:
		p.bind(word[0].Symbol, stack[len(stack)-1])
		p.pragmas.macros[name] = stack[:len(stack)-1]
	}
}

// declareWeak appends a declaration for each `#pragma weak NAME [= OTHER]`. They come last,
// because the pragma may stand before the declaration that gives the type.
func (p *Preprocessor) declareWeak(out []lex.Token) []lex.Token {
	if len(p.pragmas.weak) == 0 {
		return out
	}
	mentioned := map[*lex.Symbol]bool{}
	for _, t := range out {
		mentioned[t.Symbol] = true
	}
	for _, line := range p.pragmas.weak {
		name, model, alias := line[0], line[0], ""
		if other := lex.At(line, 2); other.Kind == lex.Word {
			model, alias = other, fmt.Sprintf(", alias(%s)", lex.Quote(other.Text))
		}
		if mentioned[model.Symbol] {
			text := fmt.Sprintf("extern __typeof__(%s) %s __attribute__((weak%s));", model.Text, name.Text, alias)
			out = append(out, p.table.Snippet(name.Place, text)...)
		}
	}
	return out
}
