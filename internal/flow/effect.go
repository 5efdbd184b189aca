package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// Admits reports whether another activation, of some context, may run just before an event or during a call.
func (f *Facts) Admits(in *Instance, instr *ir.Instr, c *Context) bool {
	return f.dangers[in.stepOf(instr).exposure].contexts.has(c.ID)
}

// Effect is what an event or a call meets in one instance.
type Effect struct {
	Reached         bool
	Address, Result *value.Value
	// Others has the contexts that may run just before the event, or during the call.
	Others ContextSet
}

// EffectOf returns that of an event or a Call.
func (f *Facts) EffectOf(in *Instance, instr *ir.Instr) Effect {
	s := in.stepOf(instr)
	return Effect{s.reached, &s.address, &s.result, ContextSet{f.dangers[s.exposure].contexts}}
}
