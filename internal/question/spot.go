package question

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// spot is the sites that a place may mean.
type spot []ir.SiteID

// spot returns the accesses at a place that fit the question, and whatever else there
// takes part in a candidate. If there are none, the error names the nearest.
func (x *index) spot(q *Question, place Place, v *variable) (spot, error) {
	files, err := x.paths.resolve(place.File)
	if err != nil {
		return nil, err
	}
	var found spot
	for _, file := range files {
		_, on, _ := x.around(file, place.Line)
		if place.Line == 0 {
			on = x.inFunction(file, q.Function)
		}
		for _, id := range on {
			involved := x.isAccess(id) || slices.ContainsFunc(x.bySite[id], func(c *flow.Candidate) bool { return q.asks(c.Key.Kind) })
			if involved && (place.Op == "" || place.Op == x.op(id)) && x.touches(id, v) {
				found = append(found, id)
			}
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	wanted := "access"
	if place.Op != "" {
		wanted = place.Op
	}
	if v != nil {
		wanted += " of " + v.name
	}
	return nil, fmt.Errorf("%s holds no %s in code that the entry function, a task or a handler calls%s", place, wanted, x.nearest(files, place.Line, v))
}

// inFunction returns the sites of a function, by their lines, since its code may also have been inlined elsewhere.
func (x *index) inFunction(file, name string) (sites []ir.SiteID) {
	for _, f := range x.program.Functions {
		if f.Name != name || f.Pos.File != file {
			continue
		}
		end := f.Pos.Line
		for instr := range f.Instructions() {
			if pos := x.site(instr.Site).Pos; pos.File == file {
				end = max(end, pos.Line)
			}
		}
		_, _, rest := x.around(file, f.Pos.Line-1)
		for ; len(rest) > 0 && x.site(rest[0]).Pos.Line <= end; rest = rest[1:] {
			sites = append(sites, rest[0])
		}
	}
	return sites
}

// nearest names the closest accesses on, above and below a line.
func (x *index) nearest(files []string, line int, v *variable) string {
	var names []string
	note := func(id ir.SiteID) bool {
		if !x.isAccess(id) || !x.touches(id, v) {
			return false
		}
		names = appendNew(names, x.describe(id))
		return true
	}
	for _, file := range files {
		above, on, below := x.around(file, line)
		for _, id := range slices.Backward(above) {
			if note(id) {
				break
			}
		}
		_ = slices.ContainsFunc(on, note)
		_ = slices.ContainsFunc(below, note)
	}
	if len(names) == 0 {
		return ""
	}
	return "; nearest: " + strings.Join(names, ", ")
}

func (x *index) describe(id ir.SiteID) string {
	return fmt.Sprintf("%s of %s on line %d", x.op(id), x.site(id).Text, x.site(id).Pos.Line)
}

// inOneActivation reports whether all the sites run in one context only, which never overlaps itself.
func (x *index) inOneActivation(sites spot) bool {
	var contexts []int
	for _, id := range sites {
		contexts = append(contexts, x.contexts(id)...)
	}
	return len(slices.Compact(contexts)) == 1 && !x.facts.Contexts[contexts[0]].Many
}

// alike reports whether two accesses could be what one warning is about: they touch one
// object, or are spelt from one name.
func (x *index) alike(a, b ir.SiteID) bool {
	return x.commonObject(a, b) != 0 || rootName(x.site(a).Text) == rootName(x.site(b).Text)
}

func (x *index) commonObject(a, b ir.SiteID) ir.ObjectID {
	for _, s := range x.reached[a].Spans {
		for _, t := range x.reached[b].Spans {
			if s.Object == t.Object && (s.Object != ir.Device || s.Overlaps(t)) {
				return s.Object
			}
		}
	}
	return 0
}
