package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// trace collects the events of a replay.
type trace struct {
	events []Event
	turn   int
	// protection is that of the activation protected, and nil once it may have changed.
	protection *Protection
	protected  *activation
}

func (t *trace) protectionChanged() {
	if t != nil {
		t.protection = nil
	}
}

// record numbers an event. If events are kept, it returns the event to be completed.
func (m *machine) record(a *activation, kind EventKind, instr *ir.Instr) *Event {
	if kind != Executed {
		m.remark()
	}
	if m.sparse != nil && !m.remarkable {
		return nil
	}
	m.events++
	t := m.trace
	if t == nil {
		return nil
	}
	e := Event{Kind: kind, Turn: t.turn, Activation: a.number, Context: a.context, Instr: instr, Protection: m.protection(a)}
	if instr != nil {
		e.Count = a.executions(instr)
	}
	if m.sparse != nil {
		e.Calls = a.calls()
	}
	if len(t.events) == cap(t.events) {
		t.events = slices.Grow(t.events, 2*len(t.events)) // append would copy a long trace five times over
	}
	t.events = append(t.events, e)
	return &t.events[len(t.events)-1]
}

// protection returns nil unless events are kept.
func (m *machine) protection(a *activation) *Protection {
	t := m.trace
	if t == nil {
		return nil
	}
	if t.protection != nil && t.protected == a {
		return t.protection
	}
	p := &Protection{Threshold: uint16(m.level(m.program.Controller.Threshold))}
	addClosed := func(gates []ir.Bits) {
		for _, gate := range gates {
			if !m.holds(gate) && !slices.Contains(p.Closed, gate) {
				p.Closed = append(p.Closed, gate)
			}
		}
	}
	handlers := m.program.Controller.Handlers
	if m.sparse != nil {
		handlers = m.sparse.shown
	}
	for _, h := range handlers {
		addClosed(h.Gates)
	}
	addClosed(m.program.Scheduler.Gates)
	for _, mutex := range a.mutexes {
		p.Mutexes = append(p.Mutexes, m.location(mutex))
	}
	t.protection, t.protected = p, a
	return p
}
