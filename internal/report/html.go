package report

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

//go:embed page
var pageFiles embed.FS

// around is how many source lines the page holds on either side of each place.
const around = 6

// page is what the HTML report is made from. Its script builds the findings and the table from text nodes.
type page struct {
	Outcome, Scope string          `json:"-"`
	Gaps           []result.Gap    `json:"-"`
	Facts          []result.Remark `json:"-"`

	Causes  [][]pageFinding
	Sharing []result.Use
	Sources map[string]map[int]string
}

type pageFinding struct {
	ID, Level, Title, Kind, Verdict, Reason, Harm string
	Vendor                                        bool            `json:",omitempty"`
	Variables, Lanes, Diff                        []string        `json:",omitempty"`
	Remarks                                       []result.Remark `json:",omitempty"`
	Accesses, Also, Steps                         []pageStep      `json:",omitempty"`
}

type pageStep struct {
	File, Text, Aside, Context, Variable, Value, Numbers string `json:",omitempty"`
	Line                                                 int    `json:",omitempty"`
	// Key marks a step that is never folded away, and Gap one after which earlier values may be stale.
	Key, Gap bool `json:",omitempty"`
}

func writeHTML(w io.Writer, r *result.Report, sources *textfile.Sources) error {
	layout, err := template.ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	p := page{Outcome: outcome(r), Scope: scope(r), Gaps: r.Gaps(), Facts: facts(r), Sharing: r.Sharing, Sources: map[string]map[int]string{}}
	uses := map[string]int{}
	for _, group := range result.Groups(r.Findings) {
		var members []pageFinding
		for _, f := range group {
			view := p.finding(f, sources)
			if uses[f.Fingerprint]++; uses[f.Fingerprint] > 1 {
				view.ID += fmt.Sprint("-", uses[f.Fingerprint])
			}
			members = append(members, view)
		}
		for _, place := range group.Also() {
			members[0].Also = append(members[0].Also, p.quote(place, 0, sources))
		}
		members[0].Vendor, p.Causes = group.Vendor(), append(p.Causes, members)
	}
	for _, link := range r.Skipped {
		p.Facts = append(p.Facts, result.Remark{Label: "skipped", Text: link.Dismissal()})
	}
	return layout.ExecuteTemplate(w, "report.html", p)
}

// scope says what was checked, and how far the result goes.
func scope(r *result.Report) string {
	roles := map[string]int{}
	for _, context := range r.Model.Contexts {
		roles[context.Role]++
	}
	text := fmt.Sprintf("Checked for %s: %s and %s. ", r.Model.Target, result.Plural(roles["handler"], "handler"), result.Plural(roles["task"], "task"))
	switch c := r.Counts; {
	case c.Unknown > 0:
		return text + "What is unknown may still be a race."
	case r.Causes.Errors+r.Causes.Warnings > 0:
		return text
	case len(r.Gaps()) > 0:
		return text + "No race was found in that part. This is no pass for the whole firmware."
	case c.Suppressed > 0:
		return text + "No race was found but those that are suppressed."
	case c.Bounded > 0:
		return text + fmt.Sprintf("No race was found. For %s that holds only within the bounds.", result.Plural(c.Bounded, "candidate"))
	default:
		return text + "No harmful race was found, and nothing is left open."
	}
}

func (p *page) finding(f *result.Finding, sources *textfile.Sources) pageFinding {
	view := pageFinding{
		ID: f.Fingerprint, Level: level(f), Title: f.Title(), Kind: string(f.Kind), Verdict: string(f.Verdict),
		Reason: f.Reason, Harm: f.Harm, Variables: f.Variables, Remarks: f.Remarks(),
	}
	if f.Warning != nil {
		view.Remarks = slices.Insert(view.Remarks, 0, result.Remark{Label: "answers", Text: f.Warning.Describe() + ": " + f.Warning.Message})
	}
	if f.Fix != nil {
		view.Diff = diffLines(f.Fix.Diff)
	}
	for i, access := range f.Accesses {
		at := p.quote(access.Place, 0, sources)
		at.Text, at.Context, at.Numbers = access.Describe(), access.Context, fmt.Sprintf("(%d)", i+1)
		view.Accesses = append(view.Accesses, at)
	}
	view.Lanes, _ = result.Lanes(f.Trace)
	for _, step := range f.Trace {
		at := p.quote(step.Place, around, sources)
		at.Text, at.Aside, at.Context, at.Numbers = step.Describe(), step.Aside(), step.Context, step.Numbers()
		if at.Gap = step.Op == "skip"; step.Op == "read" || step.Op == "write" {
			at.Variable, at.Value = step.Variable, step.Value
		}
		at.Key = step.Access != 0 || step.Note != "" || !slices.Contains([]string{"read", "write", "input", "call"}, step.Op)
		view.Steps = append(view.Steps, at)
	}
	return view
}

// quote adds the lines within some reach of a place to the page.
func (p *page) quote(place result.Place, reach int, sources *textfile.Sources) pageStep {
	lines := sources.Lines(place.File)
	if p.Sources[place.File] == nil {
		p.Sources[place.File] = map[int]string{}
	}
	for n := max(place.Line-reach, 1); n <= min(place.Line+reach, len(lines)); n++ {
		if _, quoted := p.Sources[place.File][n]; !quoted {
			p.Sources[place.File][n] = Plain(strings.ReplaceAll(lines[n-1], "\t", "    "))
		}
	}
	return pageStep{File: place.File, Line: place.Line}
}
