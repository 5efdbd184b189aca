package report

import (
	"embed"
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

// page is what the script of the HTML report is given. It builds the page from text nodes.
type page struct {
	Outcome  string
	Facts    []result.Remark
	Groups   [][]pageFinding
	Skipped  []string
	Contexts []string
	Sharing  []result.Use
	Sources  map[string]map[int]string
}

type pageFinding struct {
	Level, Title, Kind, Verdict, Reason string
	Remarks                             []result.Remark
	Accesses                            []pageStep
	Lanes                               []string
	Steps                               []pageStep
}

type pageStep struct {
	result.Place
	Text, Variable, Value string
	Lane, Access          int
}

func writeHTML(w io.Writer, r *result.Report, sources *textfile.Sources) error {
	layout, err := template.ParseFS(pageFiles, "page/*")
	if err != nil {
		return err
	}
	groups := result.Groups(r.Findings)
	p := page{Outcome: outcome(r), Facts: facts(r), Sharing: r.Sharing, Sources: map[string]map[int]string{}}
	for _, group := range groups {
		var members []pageFinding
		for _, f := range group {
			members = append(members, p.finding(f, sources))
		}
		p.Groups = append(p.Groups, members)
	}
	for _, link := range r.Skipped {
		p.Skipped = append(p.Skipped, link.Describe()+": "+link.Message)
	}
	for _, context := range r.Model.Contexts {
		p.Contexts = append(p.Contexts, context.Name)
	}
	return layout.ExecuteTemplate(w, "report.html", p)
}

func (p *page) finding(f *result.Finding, sources *textfile.Sources) pageFinding {
	view := pageFinding{Level: level(f), Title: f.Title(), Kind: string(f.Kind), Verdict: string(f.Verdict), Reason: f.Reason, Remarks: f.Remarks()}
	if f.Warning != nil {
		view.Remarks = slices.Insert(view.Remarks, 0, result.Remark{Label: "answers", Text: f.Warning.Describe() + ": " + f.Warning.Message})
	}
	for i, access := range f.Accesses {
		view.Accesses = append(view.Accesses, pageStep{Place: access.Place, Text: access.Describe(), Access: i + 1})
		p.quote(access.Place, sources)
	}
	var lanes []int
	view.Lanes, lanes = result.Lanes(f.Trace)
	for i, step := range f.Trace {
		view.Steps = append(view.Steps, pageStep{step.Place, step.Describe(), step.Variable, step.Value, lanes[i], step.Access})
		p.quote(step.Place, sources)
	}
	return view
}

// quote adds the lines around a place to the page.
func (p *page) quote(place result.Place, sources *textfile.Sources) {
	lines := sources.Lines(place.File)
	if p.Sources[place.File] == nil {
		p.Sources[place.File] = map[int]string{}
	}
	for n := max(place.Line-around, 1); n <= min(place.Line+around, len(lines)); n++ {
		if _, quoted := p.Sources[place.File][n]; !quoted {
			p.Sources[place.File][n] = Plain(strings.ReplaceAll(lines[n-1], "\t", "    "))
		}
	}
}
