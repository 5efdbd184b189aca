package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const (
	mostRelatives = 10 // findings listed under the one that leads their group
	mostQuoted    = 80 // characters of a source line on either side of the access
)

func writeText(w io.Writer, r *result.Report, sources *textfile.Sources, options Options) error {
	p := newPrinter(w, sources, options.Colour)
	groups := groupByCause(r.Findings)
	if options.Brief {
		p.briefly(groups)
	} else {
		p.inFull(groups)
	}
	for _, link := range r.Skipped {
		p.line("%s %s is not about concurrency: %s", p.paint("skipped:", color.Bold), link.Describe(), link.Message)
	}
	if len(r.Skipped) > 0 {
		p.line("")
	}
	p.summary(r, groups)
	return p.out.Flush()
}

func (p *printer) inFull(groups [][]*result.Finding) {
	for _, group := range groups {
		p.finding(group[0])
		p.relatives(group[0], group[1:])
		p.line("")
	}
}

// level is the word that a compiler would put in front of the finding.
func level(f *result.Finding) string {
	switch {
	case f.Suppressed != "":
		return "suppressed"
	case f.Verdict.Happens():
		return string(f.Severity)
	default:
		return string(f.Verdict)
	}
}

func colourOf(level string) color.Attribute {
	switch level {
	case string(result.Error):
		return color.FgRed
	case string(result.Warning):
		return color.FgYellow
	case string(result.Unknown):
		return color.FgMagenta
	case string(result.Refuted):
		return color.FgGreen
	default:
		return color.FgCyan
	}
}

func (p *printer) finding(f *result.Finding) {
	p.headline(f)
	if f.Warning != nil {
		p.line("  answers %s", strings.TrimSuffix(f.Warning.Describe()+": "+f.Warning.Message, ": "))
	}
	if f.Reason != "" {
		p.line("  %s", f.Reason)
	}
	p.accesses(f)
	for _, remark := range f.Remarks() {
		p.line("  %s %s", p.paint(remark.Label+":", color.Bold), remark.Text)
	}
	if len(f.Trace) > 0 {
		p.line("")
		p.trace(f.Trace, colourOf(level(f)))
	}
}

func (p *printer) headline(f *result.Finding) {
	place, verdict := "irqcheck", ""
	if len(f.Accesses) > 0 {
		place = f.Accesses[0].String()
		if column := f.Accesses[0].Column; column > 0 {
			place += fmt.Sprint(":", column)
		}
	}
	if level(f) != string(f.Verdict) {
		verdict = "[" + string(f.Verdict) + "]"
	}
	p.line("%s %s %s %s", p.paint(place+":", color.Bold), p.paint(level(f)+":", color.Bold, colourOf(level(f))), p.paint(f.Title(), color.Bold), verdict)
}

// accesses quotes the line of each access, and points at it.
func (p *printer) accesses(f *result.Finding) {
	gutter, places := 0, make([]string, len(f.Accesses))
	for i, access := range f.Accesses {
		// The headline has given the directory.
		if places[i] = access.String(); filepath.Dir(access.File) == filepath.Dir(f.Accesses[0].File) {
			places[i] = shortPlace(access.Place)
		}
		gutter = max(gutter, width(places[i]))
	}
	for i, access := range f.Accesses {
		before, after := excerpt(p.sources, access.Place)
		label := fmt.Sprintf("(%d) %s", i+1, access.Describe())
		place := p.paint(padding(places[i], gutter)+places[i]+" |", color.FgBlue)
		if before+after == "" {
			p.line("  %s %s", place, p.paint(label, colourOf(level(f))))
			continue
		}
		p.line("  %s %s%s", place, before, after)
		p.line("  %s %s%s", p.paint(padding("", gutter)+" |", color.FgBlue), padding("", width(before)), p.paint("^ "+label, colourOf(level(f))))
	}
}

// excerpt returns the source on either side of a place, without indentation and cut to size.
func excerpt(sources *textfile.Sources, place result.Place) (before, after string) {
	before, after = textfile.Split(sources.Line(place.File, place.Line), place.Column)
	if before = strings.TrimLeft(before, " \t"); before == "" {
		after = strings.TrimLeft(after, " \t")
	}
	if runes := []rune(before); len(runes) > mostQuoted {
		before = "..." + string(runes[len(runes)-mostQuoted:])
	}
	if runes := []rune(after); len(runes) > mostQuoted {
		after = string(runes[:mostQuoted]) + "..."
	}
	return before, after
}

// relatives lists the other findings of a group, one to a line.
func (p *printer) relatives(leader *result.Finding, others []*result.Finding) {
	if len(others) == 0 {
		return
	}
	p.line("")
	p.line("  %s", p.paint(plural(len(others), "more finding")+" with this cause:", color.Bold))
	for _, f := range others[:min(len(others), mostRelatives)] {
		var accesses []string
		for _, access := range f.Accesses {
			place := access.String()
			if len(leader.Accesses) > 0 && access.File == leader.Accesses[0].File {
				place = fmt.Sprint("line ", access.Line)
			}
			accesses = append(accesses, access.Op+" at "+place)
		}
		p.line("    %s %s: %s", p.paint(level(f)+":", colourOf(level(f))), f.Title(), strings.Join(accesses, ", "))
	}
	if len(others) > mostRelatives {
		p.line("    and %d more, which the other formats list", len(others)-mostRelatives)
	}
}
