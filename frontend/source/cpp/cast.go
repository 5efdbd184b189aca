package cpp

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
)

// Cast returns the value of a macro that is an integer constant but for its casts, as the registers in a chip's
// header are: ((TIM_TypeDef *)0x40000000) or (*(volatile uint8_t *)0x25). pointee is the last word of the
// first type that is cast to a pointer.
func (p *Preprocessor) Cast(name string) (pointee string, n int64, ok bool) {
	tokens, ok := p.Expansion(name)
	var kept []lex.Token
	for i := 0; i < len(tokens); i++ {
		end := i + 1
		for tokens[i].Text == "(" && lex.At(tokens, end).Kind == lex.Word {
			end++
		}
		switch {
		case end > i+1 && lex.At(tokens, end).Text == ")":
			i = end
		case end > i+1 && lex.At(tokens, end).Text == "*" && lex.At(tokens, end+1).Text == ")":
			if pointee == "" {
				pointee = tokens[end-1].Text
			}
			i = end + 1
		case tokens[i].Text != "*" || slices.ContainsFunc(kept, func(t lex.Token) bool { return t.Text != "(" }):
			kept = append(kept, tokens[i])
		}
	}
	var v value
	ok = ok && p.query(func() { v = (&evaluator{p: p, tokens: kept, strict: true}).whole(p.here) }) == nil
	return pointee, v.n, ok
}
