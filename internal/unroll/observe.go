package unroll

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Observation is some values that leave a trace other than through shared memory, if Guard holds.
type Observation struct {
	Guard  term.Term
	Values []memory.Value
}

func (u *unroller) observe(values ...memory.Value) {
	if u.guard != term.False {
		u.Observations = append(u.Observations, Observation{u.guard, values})
	}
}

// stop ends the present paths of a window at its horizon, where all that the call goes on to use is observed.
func (u *unroller) stop(f *frame) {
	var live []memory.Value
	for _, reg := range f.live.At(f.horizon) {
		live = append(live, u.register(f, reg))
	}
	u.observe(live...)
	u.keep(term.False)
}

// hidesState reports whether an instance that only this activation can reach may outlive the window.
func (u *unroller) hidesState() bool {
	return slices.ContainsFunc(u.instances, func(in *instance) bool {
		return in.content != nil && (in.object.Storage == ir.Heap || slices.Contains(u.outermost.locals, in))
	})
}
