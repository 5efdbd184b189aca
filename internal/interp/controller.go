package interp

import (
	"fmt"

	"github.com/irqcheck/irqcheck/ir"
)

// objection is a rule that forbids an arrival or a step. Empty means that none does.
type objection string

const (
	hasEnded      objection = "the execution has ended"
	inSection     objection = "another context is in an atomic section"
	gateClosed    objection = "a gate of the handler is closed"
	notRequested  objection = "its peripheral cannot raise the line"
	belowLevel    objection = "its priority is not above the threshold"
	belowActive   objection = "its priority is not above that of an active handler"
	underHandler  objection = "a handler that preempted it is still active"
	isHeld        objection = "the task is suspended or deleted"
	isBlocked     objection = "it is blocked"
	cannotSwitch  objection = "the scheduler is locked and the task that ran last is ready"
	notMostUrgent objection = "a more urgent task is ready"
)

func (m *machine) holds(gate ir.Bits) bool {
	return (m.cell(devicePlace(gate.Address)).bits^gate.Value)&gate.Mask == 0
}

// closedGate returns the first of the gates that does not hold, or nil.
func (m *machine) closedGate(gates []ir.Bits) *ir.Bits {
	for i := range gates {
		if !m.holds(gates[i]) {
			return &gates[i]
		}
	}
	return nil
}

func (m *machine) level(f *ir.Formula) uint64 { return m.evaluate(f, deviceWrite{}) }

// objectToArrival says why h may not arrive now.
func (m *machine) objectToArrival(h *ir.Handler) objection {
	priority := m.level(h.Priority)
	switch {
	case m.ended:
		return hasEnded
	case m.atomic != nil:
		return inSection
	case m.closedGate(h.Gates) != nil:
		return gateClosed
	case h.Request != nil && m.level(h.Request) == 0:
		return notRequested
	case priority <= m.level(m.program.Controller.Threshold):
		return belowLevel
	}
	for _, active := range m.handlers {
		if !h.Reentrant && priority <= m.level(active.handler.Priority) {
			return belowActive
		}
	}
	return ""
}

func (m *machine) explainArrival(h *ir.Handler, why objection) error {
	if why == gateClosed {
		gate := m.closedGate(h.Gates)
		return fmt.Errorf("%s may not arrive: %s (%s, bits %#x at %#x)", h.Func.Name, why, gate.Name, gate.Mask, gate.Address)
	}
	return fmt.Errorf("%s may not arrive: %s", h.Func.Name, why)
}

func (m *machine) arrive(h *ir.Handler, number int) *activation {
	a := m.newActivation(number, h.Func)
	a.handler = h
	m.enter(a, h.Func)
	m.handlers = append(m.handlers, a)
	m.arrivals++
	m.record(a, Arrived, nil)
	m.force(h.OnEntry)
	return a
}
