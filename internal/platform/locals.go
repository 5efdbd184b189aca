package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
)

// shareLocals gives the calls of a function one instance of each variable in memory, as the
// compilers of the 8051 do. Whether a plain scalar gets a register depends on the compiler, so
// those stay private, and the report says where that matters.
func (l *loader) shareLocals() {
	if _, stackAuto := l.macro("__SDCC_STACK_AUTO"); stackAuto || !l.target.ABI.StaticLocals {
		return
	}
	contexts := l.countContexts()
	var exposed []string
	for _, s := range l.linked.Functions() {
		if contexts[s.Func] < 2 || s.Func.Name != s.Name || s.Model || s.Inline || isReentrant(s) {
			continue
		}
		if l.makeStatic(s); hasScalars(s.Func) {
			exposed = append(exposed, s.Name)
		}
	}
	if slices.Sort(exposed); len(exposed) > 0 {
		l.remark("not reentrant, yet called from more than one context: %s; the compiler may keep parameters and scalar locals "+
			"at fixed addresses, and races on those are not reported", enumerate(slices.Compact(exposed)))
	}
}

// countContexts returns, for each function, how many contexts may call it.
func (l *loader) countContexts() map[*ir.Function]int {
	roots := []*ir.Function{l.program.Entry}
	for _, h := range l.handlers {
		roots = append(roots, h.symbol.Func)
	}
	for _, t := range l.named.tasks {
		for _, s := range l.linked.Lookup(t.name) {
			roots = append(roots, s.Func)
		}
	}
	counts, calls := map[*ir.Function]int{}, l.callGraph()
	for _, root := range roots {
		for f := range calls.reach(root) {
			counts[f]++
		}
	}
	delete(counts, nil)
	return counts
}

func isReentrant(s *frontend.Symbol) bool {
	return slices.ContainsFunc(s.Attributes, func(a frontend.Attribute) bool { return a.Name == "reentrant" })
}

func (l *loader) makeStatic(function *frontend.Symbol) {
	for _, local := range function.Locals {
		if o := local.Object; o != nil {
			o.Storage, o.Arbitrary = ir.Static, true
		}
	}
	for _, instr := range function.Func.Blocks[0].Instrs {
		if instr.Op == ir.Alloc && l.program.Objects[instr.Object].Storage == ir.Static {
			instr.Op, instr.Args, instr.Object, instr.Site = ir.Copy, []ir.Operand{l.address(instr.Object, 0)}, 0, 0
		}
	}
}

func hasScalars(f *ir.Function) bool {
	return slices.ContainsFunc(f.Regs, func(r ir.Register) bool { return r.Name != "" })
}
