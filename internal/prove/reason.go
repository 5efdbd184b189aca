package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// stage is how much of a defect has happened.
type stage uint8

const (
	idle     stage = iota
	begun          // a victim has done its first part
	intruded       // and so has the intruder
	stages
)

func (e *explorer) stageOf(watch int32) stage {
	switch e.watches.all[watch].marks {
	case 0:
		return idle
	case e.monitor.Kept():
		return intruded
	default:
		return begun
	}
}

// evidence is what an exploration notes for the sake of its reason.
type evidence struct {
	reached stage        // the furthest that any watch came
	marked  defect.Marks // by any watch
	arrived [stages][]*ir.Handler
	// reads of cells, and changes of cells or masks, in the order in which they were first run
	reads, changes []*step
}

func (e *explorer) noteArrival(h *ir.Handler, watch int32) {
	if arrived := &e.arrived[e.stageOf(watch)]; !slices.Contains(*arrived, h) {
		*arrived = append(*arrived, h)
	}
}

func (e *explorer) noteChange(s *step) {
	if !s.noted {
		s.noted, e.changes = true, append(e.changes, s)
	}
}

// changesWhere returns the changes that have been run and pass a test.
func (e *explorer) changesWhere(test func(*step) bool) (found []*ir.Instr) {
	for _, s := range e.changes {
		if test(s) {
			found = append(found, s.Instr)
		}
	}
	return found
}

func (e *explorer) noteRead(s *step, x word) {
	if !s.noted {
		s.noted, e.reads = true, append(e.reads, s)
	}
	seen := &s.seen[e.stageOf(e.now.watch)]
	seen.admits(x, len(*seen)+1)
}

// reason says which part of the defect never happens, what stands in its way, and what the proof followed.
func (e *explorer) reason() string {
	claim, missing, when := e.claim()
	return e.grounded(claim, e.causes(e.bySite[missing], when))
}

// grounded adds to a claim its causes, and what the proof followed.
func (e *explorer) grounded(claim string, causes []string) string {
	if len(causes) > 0 {
		claim += ": " + listed(causes)
	}
	var grounds []string
	for i, at := range e.cells {
		writers := e.changesWhere(func(s *step) bool { return slices.Contains(s.cells, i) })
		if ground := fmt.Sprintf("the writes of %s (%s)", e.nameOf(at.Span), e.lines(writers)); len(writers) > 0 && !slices.Contains(grounds, ground) {
			grounds = append(grounds, ground)
		}
	}
	if changers := e.changesWhere(func(s *step) bool { return len(s.controls) > 0 && s.role == acts }); len(changers) > 0 {
		grounds = append(grounds, fmt.Sprintf("the changes of masks (%s)", e.lines(changers)))
	}
	if len(grounds) == 0 {
		return claim
	}
	return claim + "; this holds in every possible order of " + listed(grounds)
}

// claim returns the statement that has been proved, the site that it is about, and the stage in which it holds.
func (e *explorer) claim() (text string, missing ir.SiteID, when stage) {
	first, last, name := e.sites[0], e.lastSite(), e.nameOf(e.Span)
	switch kind := e.Key.Kind; {
	case kind == race.Assertion:
		return fmt.Sprintf("the assertion at %s holds whenever it is reached", e.where(first)), first, idle
	case kind == race.InvalidAccess:
		return fmt.Sprintf("the address at %s is valid whenever it is used", e.where(first)), first, idle
	case kind == race.DataRace:
		return fmt.Sprintf("a synchronisation always comes between the accesses to %s at %s and at %s", name, e.where(first), e.where(last)), 0, idle
	case kind == race.Order && e.frees():
		return fmt.Sprintf("%s never uses what %s has freed", e.where(last), e.where(first)), last, intruded
	case kind == race.Order:
		return fmt.Sprintf("%s never reads %s before %s is the first to write it", e.where(first), name, e.where(last)), first, begun
	case e.reached == idle:
		return fmt.Sprintf("%s never accesses %s", e.where(first), name), first, idle
	case e.Bundle != nil:
		return fmt.Sprintf("nothing accesses both %s and %s between %s and %s", name, e.nameOf(e.Other), e.where(first), e.where(last)), e.sites[1], begun
	case e.reached == intruded && kind == race.LostWakeup:
		return fmt.Sprintf("once %s has come after %s, the sleep at %s never follows without a new test of %s",
			e.where(e.sites[1]), e.where(first), e.where(last), name), last, intruded
	case e.reached == intruded && kind == race.MultiVariable:
		return fmt.Sprintf("once %s and %s have come after %s, %s never follows without another access in between",
			e.where(e.sites[1]), e.where(e.sites[2]), e.where(first), e.where(last)), last, intruded
	case e.reached == intruded:
		return fmt.Sprintf("once %s has come after %s, the next access to %s is never that of %s",
			e.where(e.sites[len(e.sites)/2]), e.where(first), name, e.where(last)), last, intruded
	}
	missing, stretch := e.sites[1], fmt.Sprintf("between %s and the next access to it", e.where(first))
	if e.Key.Kind == race.Torn {
		stretch = "between the pieces of the access at " + e.where(first)
	}
	if e.marked&defect.SawX != 0 && e.Key.Kind == race.MultiVariable {
		missing, name = e.sites[2], e.nameOf(e.Other)
		stretch = fmt.Sprintf("between %s and %s", e.where(first), e.where(last))
	}
	return fmt.Sprintf("%s never accesses %s %s", e.where(missing), name, stretch), missing, begun
}

// causes returns what kept control from some instructions in one stage.
func (e *explorer) causes(instrs []*ir.Instr, when stage) (causes []string) {
	const most = 3
	for _, pair := range e.Pairs {
		if c := pair.Intruder; when == begun && e.fitsScope() && c != nil && c.Handler != nil && !slices.Contains(e.arrived[when], c.Handler) {
			causes = append(causes, c.Func.Name+" cannot arrive then")
		}
	}
	var influences []*ir.Instr
	for _, instr := range instrs {
		influences = append(influences, e.influencesOf(instr)...)
	}
	for _, read := range e.reads {
		seen := read.seen[when]
		if len(seen) == 0 || slices.Contains(seen, anything) || !slices.Contains(influences, read.Instr) || len(read.cells) != 1 {
			continue
		}
		var all value.Value
		for _, x := range seen {
			all = all.Join(e.sets[x])
		}
		if at := e.cells[read.cells[0]]; at.invariant.Empty() || !all.Covers(at.invariant) {
			causes = append(causes, fmt.Sprintf("%s is %s at %s", e.nameOf(at.Span), e.valueText(all), e.where(read.Site)))
		}
	}
	causes = slices.Compact(causes)
	return causes[:min(len(causes), most)]
}

func (g *goal) valueText(v value.Value) string {
	if len(v.Parts) == 0 {
		return flow.RangeText(v.Plain)
	}
	var texts []string
	if !v.Plain.Empty() {
		texts = append(texts, flow.RangeText(v.Plain))
	}
	for _, part := range v.Parts {
		texts = append(texts, "a pointer to "+g.Program.Objects[part.Object].Name)
	}
	return strings.Join(texts, " or ")
}

func (g *goal) nameOf(span ir.Span) string {
	if span.Object == 0 {
		return ""
	}
	if span.Object == ir.Device {
		return g.Program.Sites[g.sites[0]].Text
	}
	return g.Program.Objects[span.Object].NameOf(span)
}

func (g *goal) where(site ir.SiteID) string { return g.Where(site, g.sites[0]) }

// lines names the first few places of some instructions.
func (g *goal) lines(instrs []*ir.Instr) string {
	const most = 6
	var sites []ir.SiteID
	for _, instr := range instrs {
		sites = append(sites, instr.Site)
	}
	position := func(a, b ir.SiteID) int {
		p, q := g.Program.Sites[a].Pos, g.Program.Sites[b].Pos
		if p.File != q.File {
			return strings.Compare(p.File, q.File)
		}
		return p.Line - q.Line
	}
	slices.SortFunc(sites, position)
	sites = slices.CompactFunc(sites, func(a, b ir.SiteID) bool { return position(a, b) == 0 })
	var texts []string
	for _, site := range sites[:min(len(sites), most)] {
		texts = append(texts, g.where(site))
	}
	if len(sites) > most {
		texts = append(texts, fmt.Sprintf("%d more", len(sites)-most))
	}
	return listed(texts)
}

func listed(texts []string) string {
	last := len(texts) - 1
	if last < 1 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:last], ", ") + " and " + texts[last]
}

// summaryReason says what no victim does, and names the variables on which that rests.
func (g *goal) summaryReason(variables []ir.Span) string {
	var claims []string
	first, between, last := g.Key.Roles()
	for _, pair := range g.Pairs {
		victim, intrusion := pair.Victim.Func.Name, "that at "+g.where(between[0])
		if g.Bundle != nil {
			intrusion = "those of " + g.Pairs[0].Intruder.Func.Name
		}
		claim := fmt.Sprintf("%s cannot read %s before %s has first written it", g.where(between[0]), g.nameOf(g.Span), victim)
		if g.Key.Kind != race.Order {
			names := listed(slices.Compact([]string{g.nameOf(g.Span), g.nameOf(cmp.Or(g.Other, g.Span))}))
			claim = fmt.Sprintf("%s never gets from %s to %s without another access to %s and with %s in between", victim, g.where(first), g.where(last), names, intrusion)
		}
		if !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	return listed(claims) + g.given(variables)
}

func (g *goal) given(variables []ir.Span) string {
	var names []string
	for _, span := range variables {
		names = append(names, g.nameOf(span))
	}
	if slices.Sort(names); len(names) == 0 {
		return ""
	}
	return ", given what " + listed(slices.Compact(names)) + " can hold on the way"
}
