package result

import (
	"fmt"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
)

// Rule describes one kind of finding.
type Rule struct {
	Kind        race.Kind
	Name        string
	Description string
	Cure        string
}

// Rules describes every kind.
var Rules = []Rule{
	{race.AccessOrder, "access-order violation", "Another context accesses a variable between two accesses to it, in a way that no serial order explains.", "Keep the other context out from the first access to the second, or read the variable once into a local one."},
	{race.MultiVariable, "multi-variable race", "Another context accesses two related locations between the accesses to the first and to the second.", "Access both locations in one critical section."},
	{race.Torn, "torn access", "A conflicting access falls between the pieces of an access that is wider than the machine can do at once.", "Make the access in a critical section, or use a type that the machine moves at once."},
	{race.Transient, "transient value", "A value is stored and then corrected, and another context reads it in between.", "Work out the value in a local variable, and store it once."},
	{race.EndlessWait, "endless wait", "A loop or a sleep waits for something that cannot come, or that it can miss.", "Let the context that ends the wait run during it."},
	{race.Lock, "broken lock", "A critical section is opened before its end, or a mutex is taken twice or released by a context that does not hold it.", "Restore the earlier mask instead of unmasking, and pair each lock with one unlock in the same context."},
	{race.Order, "order violation", "A context uses something before another has initialised it, or after it has been freed.", "Initialise it before the other context may run, and free it only after that has stopped."},
	{race.LostWakeup, "lost wake-up", "The event arrives between the test for it and the sleep.", "Mask the handler before the test, and unmask it only as part of going to sleep."},
	{race.Deadlock, "deadlock", "Tasks or threads wait for each other for ever.", "Take mutexes in the same order everywhere."},
	{race.DataRace, "data race", "No synchronisation orders two conflicting accesses.", "Hold one mutex over both accesses, or make the variable atomic."},
	{race.Assertion, "assertion failure", "An assertion fails.", "The code flow shows the execution that leads there."},
	{race.InvalidAccess, "invalid access", "An access is null, dangling or out of bounds.", "The code flow shows where the address comes from."},
	{race.Unsupported, "unmodelled construct", "Execution may reach something that is not modelled, so what lies behind it is not checked.", "Describe the construct in irqcheck.toml, or give a model of its function."},
}

// Title names the finding in a few words: "torn access on ticks".
func (f *Finding) Title() string {
	title := string(f.Kind)
	for _, rule := range Rules {
		if rule.Kind == f.Kind {
			title = rule.Name
		}
	}
	if len(f.Variables) > 0 {
		title += " on " + strings.Join(f.Variables, " and ")
	}
	return title
}

// Remark is a labelled sentence about a finding.
type Remark struct{ Label, Text string }

// Remarks lists what the finding says besides its title and reason, facts ahead of advice.
func (f *Finding) Remarks() []Remark {
	var remarks []Remark
	assumes := "assumes"
	if f.Verdict == Confirmed {
		assumes = "harm assumes" // the execution from reset needs no assumption
	}
	for _, remark := range []Remark{
		{"harm", f.Harm}, {"harmless", f.Rule}, {assumes, strings.Join(f.Assumptions, "; ")},
		{"advice", f.Advice}, {"fix", f.Fix.Status()}, {"suppressed", f.Suppressed},
	} {
		if remark.Text != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// Status says how far the fix is known to work. It is empty if there is no fix.
func (fix *Fix) Status() string {
	switch {
	case fix == nil:
		return ""
	case fix.Checked:
		return "checked: with this change the cause is gone, and nothing new appears"
	case fix.Ends:
		return "ends this race, and nothing new appears; the cause is gone only if " + strings.Join(fix.Provided, ", and if ")
	default:
		return "enough only if " + strings.Join(fix.Provided, ", and if ")
	}
}

// Place returns that of the first access, if there is one.
func (f *Finding) Place() Place {
	if len(f.Accesses) == 0 {
		return Place{}
	}
	return f.Accesses[0].Place
}

// PlaceOfStep returns the place of a step or, for one such as a return that has none, of the nearest in its context.
func (f *Finding) PlaceOfStep(i int) Place {
	for apart := range f.Trace {
		for _, at := range []int{i - apart, i + apart} {
			if at >= 0 && at < len(f.Trace) && f.Trace[at].Context == f.Trace[i].Context && f.Trace[at].Line > 0 {
				return f.Trace[at].Place
			}
		}
	}
	return f.Place()
}

// Gaps lists all that the report leaves out: what the run could not see, and the other shards.
func (r *Report) Gaps() []Gap {
	if r.Shard == "" {
		return r.Model.Unchecked
	}
	return append([]Gap{{What: "this is only shard " + r.Shard, Add: "join the JSON reports of all shards with irqcheck merge"}}, r.Model.Unchecked...)
}

// Describe says where the gap is and what it leaves out.
func (g Gap) Describe() string {
	if g.Place.File == "" {
		return g.What
	}
	return g.Place.String() + ": " + g.What
}

// String returns FILE:LINE.
func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Describe says what the access is: "read in main (line 2 masked)".
func (a Access) Describe() string {
	text := a.Op
	if a.Context != "" {
		text += " in " + a.Context
	}
	if len(a.Protection) > 0 {
		text += " (" + strings.Join(a.Protection, ", ") + ")"
	}
	return text
}

// Describe says what the step does: "read count = 4".
func (s Step) Describe() string {
	switch {
	case s.Op == "skip":
		return strings.TrimSpace("... " + s.Value)
	case s.Op == "assert" && s.Value != "":
		return "assert " + s.Variable + ": " + s.Value
	case s.Variable != "" && s.Value != "":
		return s.Op + " " + s.Variable + " = " + s.Value
	default:
		return strings.TrimSpace(s.Op + " " + s.Variable + s.Value)
	}
}

// Numbers says which of the finding's accesses the step is, if any: "(2)", "(2-3)".
func (s Step) Numbers() string {
	switch {
	case s.Access == 0:
		return ""
	case s.LastAccess == 0:
		return fmt.Sprintf("(%d)", s.Access)
	default:
		return fmt.Sprintf("(%d-%d)", s.Access, s.LastAccess)
	}
}

// Aside is what a report adds to the step in smaller print.
func (s Step) Aside() string {
	if !s.AfterGap {
		return s.Note
	}
	return strings.TrimSuffix("changed out of view, "+s.Note, ", ")
}

// Sentence says all that is known of the step, on one line.
func (s Step) Sentence() string {
	return strings.TrimSuffix(strings.TrimSpace(s.Describe()+" "+s.Numbers())+"; "+s.Aside(), "; ")
}

// Shows reports whether a value stands in the step.
func (s Step) Shows(value string) bool {
	return s.Value == value || strings.Contains(s.Note+",", " "+value+",")
}

// Plural counts things: "1 error", "2 errors".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Describe names the warning: "warning 3 of Helgrind (Race)".
func (l *Link) Describe() string {
	text := fmt.Sprintf("warning %d of %s", l.Number, l.Tool)
	if tags := strings.TrimSpace(l.Rule + " " + l.ID); tags != "" {
		text += " (" + tags + ")"
	}
	return text
}

// Dismissal says why the warning was skipped.
func (l *Link) Dismissal() string {
	if l.Remark {
		return l.Describe() + " is only a remark: " + l.Message
	}
	return l.Describe() + " is not about concurrency: " + l.Message
}

// Lanes returns the contexts of a trace in the order in which they first run, and for
// each step the index of its context.
func Lanes(trace []Step) (contexts []string, lanes []int) {
	index := map[string]int{}
	for _, step := range trace {
		if _, seen := index[step.Context]; !seen {
			index[step.Context] = len(contexts)
			contexts = append(contexts, step.Context)
		}
		lanes = append(lanes, index[step.Context])
	}
	return contexts, lanes
}
