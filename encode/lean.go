package encode

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
)

// pin replaces an offset that is not known by the one that it has when every choice is zero,
// and returns when the two agree. A window mostly has a run in which they all do, and memory
// at known offsets costs next to nothing.
func (f *Formula) pin(at *place) term.Term {
	if _, known := f.b.Value(at.offset); known {
		return term.True
	}
	offset := int64(f.defaults.Eval(at.offset))
	if offset < at.span.From || offset+int64(at.size) > at.span.To {
		offset = at.span.From
	}
	pinned := f.b.Const(f.program.PointerBits, uint64(offset))
	agrees := f.b.Eq(at.offset, pinned)
	at.offset, at.span.From, at.span.To = pinned, offset, offset+int64(at.size)
	return agrees
}

// pins reports whether the formula is lean, and a step one whose offset it pins.
func (f *Formula) pins(step *unroll.Step) bool { return f.defaults != nil && step.IsAccess() }
