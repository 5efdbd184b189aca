package explain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// variable is an object, or a register of the device, under the name that findings give it.
type variable struct {
	name   string
	object ir.ObjectID
}

// user is a context that accesses a variable.
type user struct {
	variable
	context int
}

// Sharing tells who touches what: for each variable that one context writes and another
// accesses, how each context uses it, and under which protections.
func (e *Explainer) Sharing() []result.Use {
	uses := e.uses()
	activations, written := map[variable]int{}, map[variable]bool{}
	for u, use := range uses {
		if activations[u.variable]++; e.facts.Contexts[u.context].Many {
			activations[u.variable]++
		}
		written[u.variable] = written[u.variable] || use.Writes
	}
	var shared []user
	for u := range uses {
		if activations[u.variable] > 1 && written[u.variable] && e.facts.Escapes(u.object) {
			shared = append(shared, u)
		}
	}
	slices.SortFunc(shared, func(a, b user) int {
		return cmp.Or(strings.Compare(a.name, b.name), cmp.Compare(a.object, b.object), a.context-b.context)
	})
	var table []result.Use
	first := map[string]ir.ObjectID{}
	for _, u := range shared {
		use := *uses[u]
		// Static variables may be namesakes.
		if first[u.name] = cmp.Or(first[u.name], u.object); first[u.name] != u.object {
			use.Variable += " at " + e.program.Objects[u.object].Pos.String()
		}
		table = append(table, use)
	}
	return table
}

func (e *Explainer) uses() map[user]*result.Use {
	uses := map[user]*result.Use{}
	for id, access := range e.sites() {
		site := &e.program.Sites[id]
		if site.Action != ir.Reads && site.Action != ir.Writes {
			continue
		}
		for _, span := range access.Spans {
			v := variable{e.program.Objects[span.Object].Name, span.Object}
			if span.Object == ir.Device {
				v.name = e.name(span, ir.SiteID(id))
			}
			for context := range access.Contexts.All() {
				u := user{v, context}
				if uses[u] == nil {
					uses[u] = &result.Use{Variable: v.name, Context: e.facts.Contexts[context].Func.Name}
				}
				addAccess(uses[u], site.Writes(), cmp.Or(access.Protection, "unprotected"))
			}
		}
	}
	return uses
}

func addAccess(use *result.Use, writes bool, protection string) {
	use.Reads, use.Writes = use.Reads || !writes, use.Writes || writes
	if at, listed := slices.BinarySearch(use.Protection, protection); !listed {
		use.Protection = slices.Insert(use.Protection, at, protection)
	}
}
