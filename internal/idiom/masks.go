package idiom

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// findMaskVariable looks for "if (--depth == 0) unmask();" and "STATUS = saved;".
func (r *Recogniser) findMaskVariable() bool {
	isDepth := func(a *access) bool {
		return slices.ContainsFunc(a.writers(), func(w *access) bool { return w.operation() == ir.Add && w.sharesContextWith(a) }) &&
			slices.ContainsFunc(a.writers(), func(w *access) bool {
				return w.operation() == ir.Sub && w.instrs[0].Block.Func == a.instrs[0].Block.Func
			})
	}
	isSaved := func(a *access) bool {
		return !a.isOfDevice() && slices.ContainsFunc(a.writers(), func(w *access) bool {
			return slices.ContainsFunc(w.instrs, func(store *ir.Instr) bool { return slices.ContainsFunc(r.graph.Slice(store), r.program.TouchesControl) })
		})
	}
	return slices.ContainsFunc(r.program.Instrs[1:], func(instr *ir.Instr) bool {
		return instr.Op != ir.Load && r.program.TouchesControl(instr) && r.program.Sites[instr.Site].Action != ir.Masks &&
			(slices.ContainsFunc(r.readsAmong(r.graph.Slice(r.graph.LocalGuards(instr)...)), isDepth) ||
				slices.ContainsFunc(r.readsAmong(r.graph.Slice(instr)), isSaved))
	})
}

// switchesItselfOff reports whether the intruder, along with an access, clears bits of a register
// that the victim sets again: a handler that runs once for each request.
func (a *access) switchesItselfOff(intruder, victim *flow.Context) bool {
	return a.masksItself(intruder, func(off *access) bool {
		return slices.ContainsFunc(off.writers(), func(on *access) bool { return on.contexts.Has(victim.ID) && !on.isStartUp() })
	})
}

// masksItself reports whether a context clears a bit of a register along with the access, by a wanted write.
func (a *access) masksItself(c *flow.Context, wanted func(off *access) bool) bool {
	return slices.ContainsFunc(a.index().byObject[ir.Device], func(off *access) bool {
		return off.contexts.Has(c.ID) && (off.site.Action == ir.Masks || off.operation() == ir.And) &&
			a.meets(off, func(x, y *ir.Instr) bool { return x.Block == y.Block }) && wanted(off)
	})
}

func (a *access) sharesContextWith(b *access) bool {
	return slices.ContainsFunc(slices.Collect(a.contexts.All()), b.contexts.Has)
}
