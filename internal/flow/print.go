package flow

import (
	"fmt"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// String prints the facts behind the verdicts: each instance with what its accesses meet, then the candidates.
func (f *Facts) String() string {
	var text strings.Builder
	for _, c := range f.Contexts {
		fmt.Fprintf(&text, "context %s\n", c.Func.Name)
		for _, in := range f.live {
			if in.Context == c {
				f.printInstance(&text, in)
			}
		}
	}
	for _, c := range f.Candidates {
		fmt.Fprintf(&text, "candidate %s", c.Key.Kind)
		for _, id := range c.Key.Sites {
			if site := &f.Program.Sites[id]; id != 0 {
				fmt.Fprintf(&text, " %s@%s", site.Text, site.Pos)
			}
		}
		fmt.Fprintln(&text, strings.TrimSuffix(": "+c.Refuted+c.Incomplete, ": "))
	}
	for _, o := range f.Omissions {
		fmt.Fprintf(&text, "omitted at %s: %s\n", f.Program.Sites[o.Sites[0]].Pos, o.Reason)
	}
	return text.String()
}

func (f *Facts) printInstance(text *strings.Builder, in *Instance) {
	fmt.Fprintf(text, "  instance %d of %s\n", in.order, in.Func.Name)
	for instr, s := range in.reachedSteps {
		site := &f.Program.Sites[instr.Site]
		fmt.Fprintf(text, "    %s %s %s", site.Pos, instr.Op, site.Text)
		if instr.Op.IsAccess() {
			fmt.Fprintf(text, " at %s", f.valueText(s.address))
		}
		if !s.result.Empty() {
			fmt.Fprintf(text, " gives %s", f.valueText(s.result))
		}
		for _, callee := range in.Callees(instr) {
			fmt.Fprintf(text, " enters %d", callee.order)
		}
		for id := range f.dangers[s.exposure].contexts.all() {
			fmt.Fprintf(text, " [%s]", f.Contexts[id].Func.Name)
		}
		text.WriteByte('\n')
	}
}

func (f *Facts) valueText(v value.Value) string {
	var parts []string
	if !v.Plain.Empty() {
		parts = append(parts, rangeText(v.Plain))
	}
	for _, part := range v.Parts {
		if o := f.Program.Objects[part.Object]; o.ID != ir.Device {
			parts = append(parts, fmt.Sprintf("&%s+(%s)", o.Name, rangeText(part.Bits.Plus(-o.Address))))
		} else if lo, hi := part.Bits.Bounds(); lo == hi {
			parts = append(parts, fmt.Sprintf("device %#x", lo))
		} else {
			parts = append(parts, fmt.Sprintf("device %#x to %#x", lo, hi))
		}
	}
	return strings.Join(parts, " | ")
}
