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
}

// Rules describes every kind.
var Rules = []Rule{
	{race.AccessOrder, "access-order violation", "Another context accesses a variable between two accesses to it, in a way that no serial order explains."},
	{race.MultiVariable, "multi-variable race", "Another context accesses two related locations between the accesses to the first and to the second."},
	{race.Torn, "torn access", "A conflicting access falls between the pieces of an access that is wider than the machine can do at once."},
	{race.Transient, "transient value", "A value is stored and then corrected, and another context reads it in between."},
	{race.EndlessWait, "endless wait", "A loop or a sleep waits for something that cannot come, or that it can miss."},
	{race.Lock, "broken lock", "A critical section is opened before its end, or a mutex is taken twice or released by a context that does not hold it."},
	{race.Order, "order violation", "A context uses something before another has initialised it, or after it has been freed."},
	{race.LostWakeup, "lost wake-up", "The event arrives between the test for it and the sleep."},
	{race.Deadlock, "deadlock", "Tasks or threads wait for each other for ever."},
	{race.DataRace, "data race", "No synchronisation orders two conflicting accesses."},
	{race.Assertion, "assertion failure", "An assertion fails."},
	{race.InvalidAccess, "invalid access", "An access is null, dangling or out of bounds."},
	{race.Unsupported, "unmodelled construct", "Execution may reach something that is not modelled, so what lies behind it is not checked."},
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
		{"advice", f.Advice}, {"suppressed", f.Suppressed},
	} {
		if remark.Text != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks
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
