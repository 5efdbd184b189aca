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
// accesses, how each context uses it, and under which protections.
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
	uses, names := map[user]*result.Use{}, namer{of: map[ir.Span]string{}, taken: map[string]bool{}}
	for _, access := range facts.Accesses() {
		site := &facts.Program.Sites[access.Site]
		if site.Hidden || site.Action != ir.Reads && site.Action != ir.Writes {
			continue
		}
		for _, span := range access.Spans {
			memory, name := names.name(facts.Program.Objects[span.Object], span, site)
			for context := range access.Contexts.All() {
				u := user{memory, context}
				if uses[u] == nil {
					uses[u] = &result.Use{Variable: name, Context: facts.Contexts[context].Func.Name}
				}
				addAccess(uses[u], site.Writes(), cmp.Or(access.Protection, "unprotected"))
			}
		}
	}
	return uses
}

// namer gives each variable and register one name of its own, though macros spell a
// register in several ways and static variables may be namesakes.
type namer struct {
	of    map[ir.Span]string
	taken map[string]bool
}

func (n namer) name(object *ir.Object, span ir.Span, site *ir.Site) (ir.Span, string) {
	memory, name, pos := ir.Span{Object: object.ID}, object.Name, object.Pos
	if object.ID == ir.Device {
		memory.From, name, pos = span.From, site.Text, site.Pos
	}
	if _, named := n.of[memory]; !named {
		if n.taken[name] {
			name += " at " + pos.String()
		}
		n.of[memory], n.taken[name] = name, true
	}
	return memory, n.of[memory]
}

func addAccess(use *result.Use, writes bool, protection string) {
	use.Reads, use.Writes = use.Reads || !writes, use.Writes || writes
	if at, listed := slices.BinarySearch(use.Protection, protection); !listed {
		use.Protection = slices.Insert(use.Protection, at, protection)
	}
}
