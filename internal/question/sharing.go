package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// user is a context that accesses a variable, or a register of the device.
type user struct {
	memory  ir.Span
	context int
}

// Sharing tells who touches what: for each variable that one context writes and another
// accesses, how each context uses it, and what protects all of its accesses.
func Sharing(facts *flow.Facts) []result.Use {
	uses := usesOf(facts)
	activations, written := map[ir.Span]int{}, map[ir.Span]bool{}
	for u, use := range uses {
		if activations[u.memory]++; facts.Contexts[u.context].Many {
			activations[u.memory]++
		}
		written[u.memory] = written[u.memory] || use.Writes
	}
	var shared []user
	for u := range uses {
		if activations[u.memory] > 1 && written[u.memory] && facts.Escapes(u.memory.Object) {
			shared = append(shared, u)
		}
	}
	slices.SortFunc(shared, func(a, b user) int {
		return cmp.Or(strings.Compare(uses[a].Variable, uses[b].Variable), cmp.Compare(a.memory.Object, b.memory.Object),
			cmp.Compare(a.memory.From, b.memory.From), a.context-b.context)
	})
	var table []result.Use
	for _, u := range shared {
		table = append(table, *uses[u])
	}
	return table
}

func usesOf(facts *flow.Facts) map[user]*result.Use {
	uses := map[user]*result.Use{}
	for _, access := range facts.Accesses() {
		site := &facts.Program.Sites[access.Site]
		if site.Hidden || site.Action != ir.Reads && site.Action != ir.Writes {
			continue
		}
		for _, span := range access.Spans {
			memory, name := ir.Span{Object: span.Object}, facts.Program.Objects[span.Object].Name
			if span.Object == ir.Device {
				memory.From, name = span.From, site.Text
			}
			for context := range access.Contexts.All() {
				u := user{memory, context}
				if uses[u] == nil {
					uses[u] = &result.Use{Variable: name, Context: facts.Contexts[context].Func.Name, Protection: protections(access)}
				}
				addAccess(uses[u], site.Writes(), protections(access))
			}
		}
	}
	return uses
}

func addAccess(use *result.Use, writes bool, protection []string) {
	use.Reads, use.Writes = use.Reads || !writes, use.Writes || writes
	use.Protection = slices.DeleteFunc(use.Protection, func(p string) bool { return !slices.Contains(protection, p) })
}

func protections(access flow.Access) []string {
	if access.Protection == "" {
		return nil
	}
	return strings.Split(access.Protection, ", ")
}
