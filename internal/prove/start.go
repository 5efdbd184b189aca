package prove

import (
	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// startInScopes reports whether the scopes of the candidate will do to start from.
func (e *explorer) startInScopes() bool {
	if !e.fitsScope() || e.MoreScopes || len(e.Scopes) == 0 {
		return false
	}
	e.budget = e.limits.StatesInScopes
	for _, scope := range e.Scopes {
		if e.spawns && scope.Instance.Context.Handler == nil || !e.affords(scope.Instance.Func) {
			return false
		}
		e.startInScope(scope.Instance)
	}
	return true
}

// affords reports whether the budget covers the preparation of a function.
func (e *explorer) affords(f *ir.Function) bool {
	return e.bodies[f] != nil || e.work+sizeOfFunction(f)/instructionsPerState <= e.budget
}

func (e *explorer) startFromReset() {
	e.budget, e.fromReset = e.limits.StatesFromReset, true
	for _, at := range e.cells {
		e.values = append(e.values, e.name(at.atReset))
	}
	for _, bits := range e.controls {
		e.values = append(e.values, knownByte(bits.mask, e.Program.Controller.Bytes[bits.address].Reset))
	}
	s := state{frame: e.enter(e.Program.Entry, 0, nil), memory: e.memory(), flags: inGap}
	if e.monitor.Start == defect.AtReset {
		s = e.watching(s, e.begun())
	}
	e.push(s)
}

// startInScope starts a call of a function in any state that the static analysis allows there.
func (e *explorer) startInScope(in *flow.Instance) {
	e.values = append(e.values[:0], e.invariants...)
	before := in.Before(in.Func.Blocks[0].Instrs[0])
	for _, bits := range e.controls {
		v := before.Control(bits.address)
		e.values = append(e.values, knownByte(bits.mask&uint8(v.Zeros|v.Ones), uint8(v.Ones)))
	}
	s := state{frame: e.enter(in.Func, 0, make([]word, len(in.Func.Params))), memory: e.memory(), flags: inGap}
	if h := in.Context.Handler; h != nil {
		// A negative number tells this start from those of real arrivals.
		s.arrival = e.arrivalOf(h, int32(-1-in.Context.ID), ending{})
	}
	e.push(s)
}
