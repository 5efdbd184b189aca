package encode

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// tornValue returns when a torn access gives a mix of two values that is neither: whichever side writes changes
// bytes both below and above the tear.
func (m monitor) tornValue(victim *lane, at location) term.Term {
	b, width := m.b, m.program.PointerBits
	writes := m.program.Sites[m.sites[0]].Writes()
	inside, tear := term.False, b.Const(width, 0)
	below, above, disturbed, happens := term.False, term.False, term.False, term.False
	for _, e := range m.accesses(m.candidate.Span) {
		if e.instance != at.instance {
			continue
		}
		if e.lane != victim && e.at(m.sites[1]) {
			intrudes := m.all(inside, e.active, m.spans(e, at))
			if writes {
				disturbed = b.Either(disturbed, m.all(intrudes, m.hits(e, at), below))
				continue
			}
			isBelow := b.Apply(ir.ULt, 1, e.offset, tear)
			disturbed = b.Either(disturbed, b.Both(inside, m.hits(e, at)))
			below = b.Either(below, m.all(intrudes, m.changes(e), isBelow))
			above = b.Either(above, m.all(intrudes, m.changes(e), b.Not(isBelow)))
		}
		if e.lane != victim || !e.at(m.sites[0]) {
			continue
		}
		instr := e.step.Mark.Instr
		if instr.Before == 0 {
			inside = b.Either(inside, b.Both(e.active, m.spans(e, at)))
			below, above, disturbed = m.unless(below, e.active), m.unless(above, e.active), m.unless(disturbed, e.active)
		}
		if writes {
			changed := b.Both(e.active, m.changes(e))
			below, above = b.Either(below, changed), b.Either(above, b.Both(changed, disturbed))
		}
		tear = b.Ite(e.active, b.Apply(ir.Add, width, e.offset, b.Const(width, uint64(e.size))), tear)
		if instr.After == 0 {
			happens = b.Either(happens, m.all(e.active, disturbed, below, above))
			inside = m.unless(inside, e.active)
		}
	}
	return happens
}
