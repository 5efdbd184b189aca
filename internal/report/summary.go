package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/irqcheck/irqcheck/internal/result"
)

func (p *printer) summary(r *result.Report) {
	label := ""
	for _, fact := range facts(r) {
		shown := fact.Label + ":"
		if fact.Label == label {
			shown = ""
		}
		label = fact.Label
		p.line("%s%s%s", p.paint(shown, color.Bold), padding(shown, 12), fact.Text)
	}
	p.line("%s", p.paint(outcome(r), color.Bold))
}

// facts states what was checked, under which bounds, and how it came out.
func facts(r *result.Report) []result.Remark {
	var list []result.Remark
	add := func(label, text string) {
		if text != "" {
			list = append(list, result.Remark{Label: label, Text: text})
		}
	}
	add("target", r.Model.Target)
	for _, context := range r.Model.Contexts {
		add("contexts", describeContext(context))
	}
	b, c := r.Model.Bounds, r.Counts
	add("bounds", fmt.Sprintf("arrivals %d, nesting %d, unwind %d, switches %d", b.Arrivals, b.Nesting, b.Unwind, b.Switches))
	if len(r.Model.Bodiless) > 0 {
		add("no body", strings.Join(r.Model.Bodiless, ", ")+" (taken to return any value)")
	}
	for _, remark := range r.Model.Remarks {
		add("model", remark)
	}
	add("shard", r.Shard)
	for _, stage := range r.Stats {
		add("stats", describeStage(stage))
	}
	add("verdicts", fmt.Sprintf("%d confirmed, %d possible, %d refuted, %d bounded, %d unknown", c.Confirmed, c.Possible, c.Refuted, c.Bounded, c.Unknown))
	return list
}

func describeContext(c result.Context) string {
	traits := []string{c.Role}
	if c.Priority != "" {
		traits = append(traits, "priority "+c.Priority)
	}
	if c.Enable != "" {
		traits = append(traits, "gated by "+c.Enable)
	}
	if c.EnableFrom != "" {
		traits = append(traits, "from "+c.EnableFrom)
	}
	return c.Name + " (" + strings.Join(traits, ", ") + ")"
}

func describeStage(stage result.Stage) string {
	text := fmt.Sprintf("%9s  %s", stage.Time.Round(time.Microsecond), stage.Name)
	for _, name := range slices.Sorted(maps.Keys(stage.Sizes)) {
		text += fmt.Sprintf(", %d %s", stage.Sizes[name], name)
	}
	return text
}

// outcome is the last line. It counts causes, and never calls an unfinished run clean.
func outcome(r *result.Report) string {
	text := result.Plural(r.Causes.Errors, "error") + ", " + result.Plural(r.Causes.Warnings, "warning")
	if r.Causes.Vendor > 0 {
		text += fmt.Sprintf(" (%d of them in vendor code)", r.Causes.Vendor)
	}
	if r.Causes.Notes > 0 {
		text += ", " + result.Plural(r.Causes.Notes, "note")
	}
	for _, part := range []struct {
		count int
		word  string
	}{{r.Counts.Unknown, "unknown"}, {r.Counts.Suppressed, "suppressed"}, {len(r.Skipped), "skipped"}} {
		if part.count > 0 {
			text += fmt.Sprint(", ", part.count, " ", part.word)
		}
	}
	if gaps := len(r.Gaps()); gaps > 0 {
		text += ", " + result.Plural(gaps, "part") + " not checked"
	}
	c := r.Counts
	if hidden := c.Confirmed + c.Possible + c.Refuted + c.Bounded + c.Unknown - len(r.Findings); hidden > 0 {
		text += fmt.Sprintf(" (--all shows %d more)", hidden)
	}
	return text
}
