package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// unreached says why an instruction is never executed.
func (f *Facts) unreached(instr *ir.Instr) string {
	text := fmt.Sprintf("line %d is never reached", f.line(instr.Site))
	for depth := 0; depth < 8 && len(f.callers[instr.Block.Func]) == 0; depth++ {
		fn := instr.Block.Func
		if slices.ContainsFunc(f.hardware.Handlers, func(h *ir.Handler) bool { return h.Func == fn }) {
			return text + ": " + fn.Name + " is never enabled"
		}
		if len(f.callSites[fn]) != 1 {
			return text + ": " + fn.Name + " is never called"
		}
		instr = f.callSites[fn][0]
	}
	if instances := f.callers[instr.Block.Func]; len(instances) == 1 && instances[0].nodes[0].reached {
		return text + f.obstacle(instances[0], instr)
	}
	return text
}

// obstacle describes the nearest place ahead of an instruction that is reached, but leads elsewhere.
func (f *Facts) obstacle(in *Instance, instr *ir.Instr) string {
	for i := in.layout.segmentOf(instr); !in.nodes[i].reached; {
		block := in.layout.segments[i].block
		if i == in.layout.firstOf[block.Index] {
			earlier := slices.IndexFunc(block.Preds, func(pred *ir.Block) bool { return pred.Index < block.Index })
			i = in.layout.segmentOf(block.Preds[earlier].Terminator())
		} else {
			i--
		}
		switch last := in.layout.segments[i].last(); {
		case !in.nodes[i].reached || last.Site == 0:
		case last.Op == ir.Call:
			return fmt.Sprintf(": the call at %s never returns", f.where(last.Site, instr.Site))
		case last.Op == ir.Branch:
			return fmt.Sprintf(": the test at %s always goes the other way%s", f.where(last.Site, instr.Site), f.valuesBehind(in, last))
		}
	}
	return ""
}

// valuesBehind names the variables that the condition of an instruction is computed from, with their values.
func (f *Facts) valuesBehind(in *Instance, test *ir.Instr) string {
	segment, state := &in.layout.segments[in.layout.segmentOf(test)], in.Before(test)
	needed := []ir.Reg{test.Args[0].Reg}
	var clauses []string
	describe := func(name string, reg ir.Reg) {
		if n := state.regs[reg]; name != "" && len(n.Parts) == 0 && !n.Empty() && n.Plain != value.Any(n.Plain.Width) {
			clauses = append(clauses, name+" is only ever "+rangeText(n.Plain))
		}
	}
	for _, instr := range slices.Backward(segment.instrs[:test.ID-segment.instrs[0].ID]) {
		if instr.Dst == 0 || !slices.Contains(needed, instr.Dst) {
			continue
		}
		needed = slices.DeleteFunc(needed, func(r ir.Reg) bool { return r == instr.Dst })
		if instr.Op == ir.Load && instr.Before+instr.After == 0 {
			describe(f.Program.Sites[instr.Site].Text, instr.Dst)
		}
		for _, arg := range instr.Args {
			if instr.Op.IsPure() && !slices.Contains(needed, arg.Reg) {
				needed = append(needed, arg.Reg)
			}
		}
	}
	for _, reg := range needed {
		describe(in.Func.Regs[reg].Name, reg)
	}
	if len(clauses) == 0 {
		return ""
	}
	return ", since " + strings.Join(clauses, " and ")
}

func rangeText(n value.Number) string {
	least, most := n.Bounds()
	lo, hi := fmt.Sprint(least), fmt.Sprint(most)
	if low, high := n.SignedBounds(); uint64(high-low) < most-least {
		lo, hi = fmt.Sprint(low), fmt.Sprint(high)
	}
	switch {
	case n.Single():
		return lo
	case n.Span == n.Step:
		return lo + " or " + hi
	default:
		return lo + " to " + hi
	}
}
