package search

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// namer names causes. A name holds no line and no index, so that it outlasts edits.
type namer struct {
	program *ir.Program
	// homonyms counts the objects of each name.
	homonyms map[string]int
	spans    map[ir.Span]string
	// ordinals numbers the sites that are a cause by themselves, among those with the same words.
	ordinals map[string][]ir.SiteID
}

func newNamer(program *ir.Program) *namer {
	n := &namer{program: program, homonyms: map[string]int{}, spans: map[ir.Span]string{}, ordinals: map[string][]ir.SiteID{}}
	for _, o := range program.Objects[1:] {
		n.homonyms[o.Name]++
	}
	return n
}

// of returns the name of a candidate's cause, and a coarser one that candidates share if one slice serves them.
func (n *namer) of(c *flow.Candidate) (memory, cause string) {
	in := ""
	if len(c.Pairs) > 0 {
		in = " in " + slices.MinFunc(c.Pairs, func(a, b flow.Pair) int { return a.Victim.ID - b.Victim.ID }).Victim.Func.Name
	}
	switch kind := c.Key.Kind; {
	case kind == race.Deadlock:
		return string(kind), n.ofSite(c) + in
	case c.Key.Object == 0:
		memory = n.ofSite(c)
		return memory, memory + in
	case kind == race.MultiVariable && c.Key.Object == c.Key.Other && c.Key.Object != ir.Device:
		memory = n.variable(c.Span.Hull(c.Other))
		return memory + " parts", memory + in
	case kind == race.MultiVariable:
		both := []string{n.variable(c.Span), n.variable(c.Other)}
		slices.Sort(both)
		memory = strings.Join(both, " and ")
		return memory, memory + in
	case kind == race.AccessOrder || kind == race.Torn:
		memory = n.variable(c.Span)
		return memory, memory + in
	case kind == race.DataRace:
		memory = n.variable(c.Span)
		return string(kind) + memory, memory + in
	default:
		memory = fmt.Sprintf("%s on %s", kind, n.variable(c.Span))
		return memory, memory + in
	}
}

func (n *namer) ofSite(c *flow.Candidate) string {
	id := c.Key.Sites[0]
	site := n.program.Sites[id]
	name := strings.TrimSpace(fmt.Sprintf("%s %s", c.Key.Kind, site.Text))
	if len(c.Scopes) > 0 {
		name += " at " + c.Scopes[0].Instance.Func.Name
	}
	if !slices.Contains(n.ordinals[name], id) {
		n.ordinals[name] = append(n.ordinals[name], id)
	}
	if i := slices.Index(n.ordinals[name], id); i > 0 && c.Key.Kind != race.InvalidAccess {
		return fmt.Sprintf("%s (%d)", name, i+1)
	}
	return name
}

var index = regexp.MustCompile(`\[\d+\]`)

// variable names the member that holds a span. All elements of an array are one.
func (n *namer) variable(span ir.Span) string {
	name, known := n.spans[span]
	if known {
		return name
	}
	object := n.program.Objects[span.Object]
	name = strings.TrimRight(index.ReplaceAllString(object.NameOf(span), "[]"), "[]")
	if register := n.program.Controller.Bytes[uint64(span.From)].Name; span.Object == ir.Device && register != "" {
		name = register
	} else if n.homonyms[object.Name] > 1 {
		name += " of " + object.Pos.File[strings.LastIndexAny(object.Pos.File, `/\`)+1:]
	}
	n.spans[span] = name
	return name
}
