package memory

import "github.com/irqcheck/irqcheck/internal/term"

// Choose returns then if when holds, and else otherwise.
func Choose(b *term.Builder, when term.Term, then, otherwise Value) Value {
	if then == otherwise {
		return then
	}
	return Value{b.Ite(when, then.Bits, otherwise.Bits), b.Ite(when, then.Origin, otherwise.Origin)}
}
