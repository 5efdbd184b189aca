// Package machine says what the data of [ir.Controller] and [ir.Scheduler] mean: when a handler may arrive,
// what a write to a device byte does, which task may run, and how a mutex changes hands.
//
// Each rule is generic in its values, so that one text serves numbers, sets of numbers, terms and decision
// diagrams. Every analysing engine uses it. The interpreter does not, since it is their judge.
package machine

import "github.com/irqcheck/irqcheck/ir"

// Logic is a domain of truth values.
type Logic[B comparable] interface {
	Bool(holds bool) B
	And(x, y B) B
	Or(x, y B) B
	Not(x B) B
}

// Controls answers for a state of the control bits. For a set of states, true means "in some of them":
// the arrival rule negates nothing, so it then admits all that can arrive.
type Controls[B comparable] interface {
	Logic[B]
	Holds(gates []ir.Bits) B
	// Exceeds compares two formulas, of which a nil one is zero.
	Exceeds(f, g *ir.Formula) B
}

// Enabled returns when nothing keeps a handler out but the handlers that are active.
func Enabled[B comparable, C Controls[B]](state C, c *ir.Controller, h *ir.Handler) B {
	open := state.Holds(h.Gates)
	if open == state.Bool(false) {
		return open
	}
	if h.Request != nil {
		open = state.And(open, state.Exceeds(h.Request, nil))
	}
	return state.And(open, state.Exceeds(h.Priority, c.Threshold))
}

// Preempts returns when a handler that is enabled may arrive while another is active. Nil is no handler.
func Preempts[B comparable, C Controls[B]](state C, h, active *ir.Handler) B {
	switch {
	case active == nil || h.Reentrant:
		return state.Bool(true)
	case h == active:
		return state.Bool(false)
	default:
		return state.Exceeds(h.Priority, active.Priority)
	}
}

// Admits is the arrival rule, for an engine that knows which handlers are active.
func Admits[B comparable, C Controls[B]](state C, c *ir.Controller, h *ir.Handler, active ...*ir.Handler) B {
	admitted := Enabled[B](state, c, h)
	for i := 0; i < len(active) && admitted != state.Bool(false); i++ {
		admitted = state.And(admitted, Preempts[B](state, h, active[i]))
	}
	return admitted
}
