package search

import (
	"cmp"
	"fmt"
	"maps"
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
	// groups names the members of a structure that the same functions race on.
	groups     map[string]string
	functionAt []*ir.Function // by SiteID
}

func newNamer(program *ir.Program, candidates []*flow.Candidate) *namer {
	n := &namer{program: program, homonyms: map[string]int{}, spans: map[ir.Span]string{}, ordinals: map[string][]ir.SiteID{}, groups: map[string]string{}}
	for _, o := range program.Objects[1:] {
		n.homonyms[o.Name]++
	}
	n.groupMembers(candidates)
	return n
}

func (n *namer) groupMembers(candidates []*flow.Candidate) {
	functionAt := make([]*ir.Function, len(n.program.Sites))
	n.functionAt = functionAt
	for _, instr := range n.program.Instrs[1:] {
		functionAt[instr.Site] = instr.Block.Func
	}
	racers := map[string]map[string]bool{}
	for _, c := range candidates {
		if c.Refuted != "" || c.Key.Object <= ir.Device || c.Key.Kind == race.MultiVariable {
			continue
		}
		member := n.variable(c.Span)
		if racers[member] == nil {
			racers[member] = map[string]bool{}
		}
		for _, site := range c.Key.Sites {
			if site != 0 && functionAt[site] != nil {
				racers[member][functionAt[site].Name] = true
			}
		}
	}
	firsts := map[string]string{}
	for _, member := range slices.Sorted(maps.Keys(racers)) {
		if object, _, isMember := strings.Cut(member, "."); isMember {
			signature := fmt.Sprint(object, slices.Sorted(maps.Keys(racers[member])))
			firsts[signature] = cmp.Or(firsts[signature], member)
			n.groups[member] = firsts[signature]
		}
	}
}

// label says where a candidate belongs.
type label struct {
	// cause is what the report groups by. Of its candidates, one speaks for all with the same part.
	cause, part string
	// memory is shared by the candidates that one slice serves.
	memory string
}

func (n *namer) of(c *flow.Candidate) label {
	victim := ""
	if len(c.Pairs) > 0 {
		victim = " in " + slices.MinFunc(c.Pairs, func(a, b flow.Pair) int { return a.Victim.ID - b.Victim.ID }).Victim.Func.Name
	}
	if c.Key.Object == 0 {
		l := label{cause: n.ofSite(c), part: victim, memory: string(c.Key.Kind)}
		if c.Key.Kind != race.Deadlock {
			l.memory = l.cause
		}
		if c.Key.Kind == race.InvalidAccess && len(c.Scopes) > 0 {
			l.cause, l.part = fmt.Sprintf("%s in %s", c.Key.Kind, c.Scopes[0].Instance.Func.Name), l.cause+victim
		}
		return l
	}
	variable := n.variable(c.Span)
	l := label{part: variable + victim, memory: variable}
	switch kind := c.Key.Kind; {
	case kind == race.MultiVariable:
		both := []string{variable, n.variable(c.Other)}
		// It goes with the first of the two, unless only the second is a variable.
		if c.Key.Object == ir.Device && c.Key.Other != ir.Device {
			variable = both[1]
		}
		slices.Sort(both)
		if l.part, l.memory = variable+" and others"+victim, strings.Join(both, " and "); c.Key.Object == c.Key.Other && c.Key.Object != ir.Device {
			l.memory = n.variable(c.Span.Hull(c.Other)) + " parts"
			// What one function does to the members of a structure is one thing to fix.
			if object, _, isMember := strings.Cut(variable, "."); isMember && n.functionAt[c.Key.Sites[0]] != nil {
				variable = object + " in " + n.functionAt[c.Key.Sites[0]].Name
				l.part = variable + victim
			}
		}
	case kind == race.DataRace:
		l.memory = string(kind) + variable
	case kind != race.AccessOrder && kind != race.Torn:
		l.memory, l.part = string(kind)+variable, string(kind)+l.part
	}
	l.cause = cmp.Or(n.groups[variable], variable)
	return l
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
