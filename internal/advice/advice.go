// Package advice says where a critical section ends a race, and writes it as edits of the sources.
// It proves nothing: the caller checks the program again with the edits.
package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend/source/lex"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// Project is what an adviser needs to know.
type Project struct {
	*flow.Facts
	Target *target.Target
	// ForTasks has the sections of the user's and of the kernel, which a handler may not be able to use.
	ForTasks []target.Section
	// Names gives, for each translation unit, the names that it can use.
	Names    map[string]*lex.Vocabulary
	IsVendor func(path string) bool
	// Matters reports whether a candidate may do harm in one of its scopes.
	Matters func(*flow.Candidate, flow.Scope) bool
}

// Adviser advises on one program. It is not safe for concurrent use.
type Adviser struct {
	Project
	files map[string]*file
	loops map[*ir.Function]bool
}

// New returns an adviser, which reads files as it needs them.
func New(p Project) *Adviser {
	return &Adviser{p, map[string]*file{}, map[*ir.Function]bool{}}
}

// Cures reports whether a critical section is a cure for a kind of defect in a program.
func Cures(p *ir.Program, kind race.Kind) bool {
	return p.Scheduler.Policy != ir.FreeThreads && slices.Contains([]race.Kind{race.AccessOrder, race.MultiVariable, race.Torn, race.DataRace}, kind)
}

// guard is a region with those whom it must keep out, and the fixes that need it.
type guard struct {
	*region
	inHandler bool
	intruders []*ir.Handler // nil stands for a task
	fixes     []int
}

// guards returns those that end a candidate wherever it matters. It is complete if no such place lacks one.
func (a *Adviser) guards(c *flow.Candidate) (guards []*guard, complete bool) {
	if !Cures(a.Program, c.Key.Kind) {
		return nil, false
	}
	scopes := slices.DeleteFunc(slices.Clone(c.Scopes), func(scope flow.Scope) bool { return !a.Matters(c, scope) })
	if len(scopes) == 0 {
		scopes = c.Scopes
	}
	complete = len(scopes) > 0
	for _, scope := range scopes {
		regions := a.regions(scope)
		complete = complete && len(regions) > 0
		for _, r := range regions {
			g := &guard{region: r, inHandler: scope.Instance.Context.Handler != nil}
			for _, pair := range c.Pairs {
				if pair.Intruder != nil {
					g.intruders = addAll(g.intruders, pair.Intruder.Handler)
				}
			}
			if len(g.intruders) > 0 {
				guards = append(guards, g)
			}
		}
	}
	return guards, complete
}

func addAll[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(slices.Clip(set), item)
		}
	}
	return set
}

// regions returns the one of a scope or, for vendor code, those of the user's calls that lead there.
func (a *Adviser) regions(scope flow.Scope) []*region {
	first, last := a.Program.Sites[a.beginning(scope.First).Site].Pos, a.Program.Sites[scope.Last.Site].Pos
	if scope.First.ID > scope.Last.ID || slices.ContainsFunc(a.Program.Instrs[scope.First.ID:scope.Last.ID+1], a.mayTakeLong) {
		return nil
	}
	if a.IsVendor(first.File) {
		if calls := a.usersCalls(scope.Instance, 0); len(calls) > 0 {
			return calls
		}
	}
	if r := a.regionAt(first, last); r != nil && first.File == last.File {
		return []*region{r}
	}
	return nil
}

// mayTakeLong reports whether an instruction blocks, or calls something that loops or blocks.
func (a *Adviser) mayTakeLong(instr *ir.Instr) bool {
	if instr.Op != ir.Call {
		return instr.Op == ir.Wait || instr.Op == ir.Lock || instr.Op == ir.Sleep
	}
	return slices.ContainsFunc(a.Callees(instr), func(f *ir.Function) bool {
		if _, known := a.loops[f]; !known {
			a.loops[f] = true // for recursion
			a.loops[f] = slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Loop != nil || slices.ContainsFunc(b.Instrs, a.mayTakeLong) })
		}
		return a.loops[f]
	})
}

// beginning returns the write that a read takes up again, which must be in the section too, or else the instruction itself.
func (a *Adviser) beginning(instr *ir.Instr) *ir.Instr {
	if site := a.Program.Sites[instr.Site]; site.Rereads {
		for _, earlier := range slices.Backward(instr.Block.Instrs[:instr.Index()]) {
			if other := a.Program.Sites[earlier.Site]; other.Writes() && other.Text == site.Text {
				return earlier
			}
		}
	}
	return instr
}

const mostCallers = 4

func (a *Adviser) usersCalls(in *flow.Instance, depth int) (regions []*region) {
	if depth > mostCallers || len(in.Callers) > mostCallers {
		return nil
	}
	for _, edge := range in.Callers {
		pos, more := a.Program.Sites[edge.Instr.Site].Pos, []*region(nil)
		if a.mayTakeLong(edge.Instr) {
			return nil
		} else if a.IsVendor(pos.File) {
			more = a.usersCalls(edge.Instance, depth+1)
		} else if r := a.regionAt(pos, pos); r != nil {
			more = []*region{r}
		}
		if len(more) == 0 {
			return nil
		}
		regions = append(regions, more...)
	}
	return regions
}

func (a *Adviser) regionAt(first, last ir.Pos) *region {
	if a.files[first.File] == nil {
		a.files[first.File] = readFile(first.File)
	}
	f := a.files[first.File]
	from, to := f.tokenAt(first), f.tokenAt(last)
	if from < 0 || to < 0 {
		return nil
	}
	return f.regionOf(min(from, to), max(from, to))
}

// Guards reports whether there is a region for a candidate.
func (a *Adviser) Guards(c *flow.Candidate) bool {
	guards, _ := a.guards(c)
	return len(guards) > 0
}

// Describe says how to keep an intruder out of a candidate.
func (a *Adviser) Describe(c *flow.Candidate, intruder string) string {
	guards, _ := a.guards(c)
	for _, g := range merged(guards) {
		s, found := a.section(g)
		if !found {
			continue
		}
		s, where := g.fill(s, savedName), fmt.Sprint("line ", g.firstLine())
		if g.lastLine() > g.firstLine() {
			where = fmt.Sprintf("lines %d to %d", g.firstLine(), g.lastLine())
		}
		if g.path != a.Program.Sites[c.Key.Sites[0]].Pos.File {
			where += " of " + g.path
		}
		if g.isExpression() {
			return fmt.Sprintf("keep %s out of %s: work `%s` out into a local variable between `%s` and `%s`",
				intruder, where, cmp.Or(g.source(g.expression[0], g.expression[1]), "..."), s.Before, s.After)
		}
		return fmt.Sprintf("keep %s out of %s: put `%s` before and `%s` after", intruder, where, s.Before, s.After)
	}
	return fmt.Sprintf("no short stretch of one function holds these accesses: copy or update the data in one place, with %s kept out, and work on the copy", intruder)
}

// The names of the variables that edits declare.
const (
	savedName = "irq_state"
	valueName = "irq_value"
)

func (g *guard) fill(s target.Section, saved string) target.Section {
	fill := strings.NewReplacer("{saved}", saved, "{line}", lineOf(g.intruders))
	return target.Section{Before: fill.Replace(s.Before), After: fill.Replace(s.After)}
}

// merged joins the guards that touch. One that cannot be joined to the one before it is dropped.
func merged(guards []*guard) (kept []*guard) {
	slices.SortStableFunc(guards, func(a, b *guard) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.from()-b.from(), b.to()-a.to())
	})
	for _, g := range guards {
		for n := len(kept) - 1; g != nil && n >= 0 && kept[n].touches(g.region); n-- {
			other := kept[n]
			if r := g.regionOf(min(other.first, g.first), max(other.last, g.last)); r != nil {
				g, kept = &guard{r, g.inHandler || other.inHandler, addAll(other.intruders, g.intruders...), addAll(other.fixes, g.fixes...)}, kept[:n]
			} else {
				g = nil
			}
		}
		if g != nil {
			kept = append(kept, g)
		}
	}
	return kept
}

// mostSections is how many one fix may add. Beyond that, the cure is another design.
const mostSections = 10

// Cause is the open members of one cause. The Core does harm, or looks as if it did.
type Cause struct{ Core, Rest []*flow.Candidate }

// Fix is the edits for one cause.
type Fix struct {
	Edits []textfile.Edit
	// Unguarded has the members for which there is no edit.
	Unguarded []*flow.Candidate
}

// cover adds guards for some members, and returns those that it leaves out.
func (a *Adviser) cover(guards []*guard, members []*flow.Candidate) (all []*guard, left []*flow.Candidate) {
	for _, c := range members {
		own, complete := a.guards(c)
		if more := merged(slices.Concat(guards, own)); len(more) <= mostSections {
			guards = more
		} else {
			complete = false
		}
		if !complete {
			left = append(left, c)
		}
	}
	return guards, left
}

// Fixes returns one for each cause. It guards the rest too if that ends the cause. Any two edits are equal or can both be applied.
func (a *Adviser) Fixes(causes []Cause) []Fix {
	fixes := make([]Fix, len(causes))
	var all []*guard
	for i, c := range causes {
		own, left := a.cover(nil, c.Core)
		if more, rest := a.cover(own, c.Rest); len(left)+len(rest) == 0 {
			own = more
		} else {
			fixes[i].Unguarded = slices.Concat(left, c.Rest)
		}
		for _, g := range own {
			g.fixes = []int{i}
		}
		all = append(all, own...)
	}
	all = merged(all)
	for n, g := range all {
		s, found := a.section(g)
		suffix := ""
		if n > 0 && all[n-1].body == g.body || g.words[savedName] || g.words[valueName] {
			suffix = fmt.Sprint("_", g.firstLine())
		}
		for _, i := range g.fixes {
			if found {
				fixes[i].Edits = append(fixes[i].Edits, g.edits(g.fill(s, savedName+suffix), valueName+suffix)...)
			}
		}
	}
	return fixes
}
