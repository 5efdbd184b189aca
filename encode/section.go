package encode

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// gateBit is one bit that gates a handler.
type gateBit struct {
	address uint64
	bit     int
}

// openedSection returns when a critical section of the victim's is opened before its end.
func (m monitor) openedSection(victim *lane) term.Term {
	var bits []gateBit
	for _, handler := range m.program.Controller.Handlers {
		for _, gate := range handler.Gates {
			for bit := range 8 {
				if g := (gateBit{gate.Address, bit}); gate.Mask>>bit&1 != 0 && !slices.Contains(bits, g) {
					bits = append(bits, g)
				}
			}
		}
	}
	happens, events := term.False, inOrder(m.onObject(ir.Device), victim.starts)
	for _, g := range bits {
		happens = m.b.Either(happens, m.openedGate(victim, g, events))
	}
	return happens
}

func (m monitor) openedGate(victim *lane, g gateBit, events []*event) term.Term {
	b := m.b
	// The victim's last writes of the bit are: its mask; that and another; or those and its own unmask.
	masked, nested, opened, happens := term.False, term.False, term.False, term.False
	for _, e := range events {
		writes := m.writesBit(e, g)
		if e.lane != victim {
			opened = b.Either(opened, m.all(b.Bool(e.at(m.sites[1])), masked, writes))
			continue
		}
		if e.step == nil {
			writes = e.active
		}
		if writes == term.False {
			continue
		}
		masks := e.step != nil && m.program.Sites[e.step.Site()].Action == ir.Masks
		happens = b.Either(happens, m.all(b.Bool(e.at(m.sites[2])), opened, writes))
		opened = b.Ite(writes, b.Both(nested, b.Bool(e.at(m.sites[1]))), opened)
		nested = b.Ite(writes, b.Both(masked, b.Bool(masks)), nested)
		masked = b.Ite(writes, b.Bool(e.at(m.sites[0])), masked)
	}
	return happens
}

// writesBit returns when an event writes a gate's bit, directly or through a register that sets or clears it.
func (m monitor) writesBit(e *event, g gateBit) term.Term {
	b, writes := m.b, term.False
	if !e.is(unroll.Write) || e.instance.Object() != ir.Device {
		return writes
	}
	width := 8 * e.size
	mask, data := cmp.Or(e.mask, b.Const(width, ir.Mask(width))), cmp.Or(e.after, b.Const(width, 0))
	// The device has moved on since the event, so a rule that reads it may find anything.
	device := symbolic.Device(b, m.program, func(uint64) term.Term { return b.Var(8) })
	m.eachDescribed(e.place, func(address uint64, when term.Term, shift int) {
		device.Write(m.storeOver(address, shift, e.size, mask, data), address, func(target uint64, mask, _ term.Term) {
			if target == g.address {
				writes = b.Either(writes, b.Both(when, b.Extract(mask, g.bit, 1)))
			}
		})
	})
	return b.Both(e.active, writes)
}
