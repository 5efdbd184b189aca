package flow

import "github.com/irqcheck/irqcheck/ir"

// Admits reports whether another activation, of some context, may run just before an event or during a call.
func (f *Facts) Admits(in *Instance, instr *ir.Instr, c *Context) bool {
	return f.dangers[in.stepOf(instr).exposure].contexts.has(c.ID)
}
