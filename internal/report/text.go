package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/fatih/color"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const (
	mostQuoted = 80 // characters of a source line on either side of the access
	mostListed = 8  // gaps, and findings or places under the one that leads their group, if the report is brief
)

func writeText(w io.Writer, r *result.Report, sources *textfile.Sources, options Options) error {
	p := newPrinter(w, sources, options)
	p.gaps(r.Gaps())
	groups := result.Groups(r.Findings)
	own := len(groups)
	for own > 0 && groups[own-1].Vendor() && groups[own-1][0].Warning == nil {
		own--
	}
	p.groups(groups[:own], mostInFull)
	if own < len(groups) {
		p.line("%s", p.paint("In vendor code:", color.Bold, color.Underline))
		p.line("")
		p.groups(groups[own:], max(mostInFull-own, 1))
	}
	for _, link := range r.Skipped {
		p.line("%s %s", p.paint("skipped:", color.Bold), link.Dismissal())
	}
	if len(r.Skipped) > 0 {
		p.line("")
	}
	p.summary(r)
	return p.out.Flush()
}

// listed returns how many entries of a list are printed.
func (p *printer) listed(entries int) int {
	if p.Brief {
		return min(entries, mostListed)
	}
	return entries
}

// gaps comes first, since it qualifies all that follows.
func (p *printer) gaps(gaps []result.Gap) {
	const label = "not checked:"
	shown := p.listed(len(gaps))
	for _, gap := range gaps[:shown] {
		p.line("%s %s", p.paint(label, color.Bold, colourOf(string(result.Unknown))), gap.Describe())
		if gap.Add != "" {
			p.line("%s %s", padding("", width(label)), gap.Add)
		}
	}
	if shown < len(gaps) {
		p.line("%s and %d more, which --all lists", padding("", width(label)), len(gaps)-shown)
	}
	if len(gaps) > 0 {
		p.line("")
	}
}

func (p *printer) inFull(groups []result.Group) {
	for _, group := range groups {
		p.finding(group[0], group.Also())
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

func (p *printer) finding(f *result.Finding, also []result.Place) {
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
	if len(also) > 0 {
		p.line("  %s %s", p.paint("also at:", color.Bold), p.places(also))
	}
	if len(f.Trace) > 0 {
		p.line("")
		p.trace(f.Trace, colourOf(level(f)))
	}
	if f.Fix != nil {
		p.line("")
		p.diff(f.Fix.Diff)
	}
}

// diff prints a fix for reading. A brief report keeps to its first hunk.
func (p *printer) diff(diff string) {
	hunks, begun := strings.Count(diff, "\n@@ "), 0
	for _, line := range diffLines(diff) {
		if strings.HasPrefix(line, "@@ ") || strings.HasPrefix(line, "--- a/") && begun > 0 {
			if begun++; p.Brief && begun > 1 {
				p.line("  and %s, which --format diff gives", result.Plural(hunks-1, "more change"))
				return
			}
		}
		p.line("  %s", p.paint(line, map[byte][]color.Attribute{'+': {color.FgGreen}, '-': {color.FgRed}, '@': {color.FgBlue}}[line[0]]...))
	}
}

func diffLines(diff string) (lines []string) {
	for line := range strings.Lines(diff) {
		lines = append(lines, cmp.Or(Plain(strings.ReplaceAll(strings.TrimRight(line, "\t\r\n"), "\t", "    ")), " "))
	}
	return lines
}

// places lists lines, and names a file only where it changes.
func (p *printer) places(places []result.Place) string {
	var names []string
	for i, place := range places[:p.listed(len(places))] {
		if names = append(names, place.String()); i > 0 && place.File == places[i-1].File {
			names[i] = fmt.Sprint(place.Line)
		}
	}
	if len(names) < len(places) {
		names = append(names, fmt.Sprintf("and %d more", len(places)-len(names)))
	}
	return strings.Join(names, ", ")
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
	p.line("  %s", p.paint(result.Plural(len(others), "more finding")+" with this cause:", color.Bold))
	for _, f := range others[:p.listed(len(others))] {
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
	if left := len(others) - p.listed(len(others)); left > 0 {
		p.line("    and %d more, which --all lists", left)
	}
}
