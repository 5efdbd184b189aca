// Package report takes the findings of a run, decides which of them count and which are
// shown, and writes them as text, JSON, SARIF, HTML or a diff. The same findings give the same
// bytes, and users' text stays text in every format.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/sarif"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// Options says how to write a report.
type Options struct {
	Format  string // text, json, sarif, html or diff
	Colour  bool   // of text
	Brief   bool   // text sums up what would be too long to read
	Version string // of irqcheck
	// Threshold is the least severity that fails the run. If it is Note, notes are alerts in SARIF.
	Threshold result.Severity
}

// Write writes the report, quoting the source files as they are on disk.
func Write(w io.Writer, r *result.Report, options Options) error {
	sources := textfile.NewSources(r.Encoding)
	switch options.Format {
	case "text":
		return writeText(w, r, sources, options)
	case "json":
		return WriteJSON(w, r)
	case "sarif":
		return WriteJSON(w, sarif.FromReport(r, sources, options.Version, options.Threshold))
	case "html":
		return writeHTML(w, r, sources)
	case "diff":
		return writeDiff(w, r)
	default:
		return fmt.Errorf("unknown format %q", options.Format)
	}
}

// writeDiff writes the fixes that end a race as one patch. Programs that apply it pass over the lines ahead of the first file.
func writeDiff(w io.Writer, r *result.Report) error {
	var edits []result.Edit
	head := "irqcheck: " + outcome(r) + "\n"
	for _, group := range result.Groups(r.Findings) {
		f, state := group[0], "Not fixed"
		if !f.Fails(result.Warning) {
			continue
		} else if f.Fix != nil && (f.Fix.Checked || f.Fix.Ends) {
			if edits, state = append(edits, f.Fix.Edits...), "Fixed"; !f.Fix.Checked {
				state = "Fixed in part"
			}
		}
		head += Plain(fmt.Sprintf("%s: %s at %s", state, f.Title(), f.Place())) + "\n"
	}
	diff, err := textfile.Differ{}.Diff(edits)
	if err == nil {
		_, err = io.WriteString(w, head+diff)
	}
	return err
}

// WriteJSON writes a value as indented JSON.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Finish completes a report that holds every finding: it gives each its fingerprint,
// applies the suppression comments in the sources, and sorts and counts them.
func Finish(r *result.Report, encoding string) error {
	r.Version, r.Encoding = result.Version, encoding
	sources := textfile.NewSources(encoding)
	anchors := newAnchors(sources)
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Variables, f.Accesses = orEmpty(f.Variables), orEmpty(f.Accesses)
		f.Fingerprint = anchors.fingerprint(f)
		if err := suppress(f, sources); err != nil {
			return err
		}
	}
	arrange(r)
	return nil
}

// arrange sorts and counts the findings. Those of one cause stand together, and causes come by
// their evidence, the user's before the vendors'. The answers of a triage keep the order of the warnings.
func arrange(r *result.Report) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Cause == "" {
			f.Cause = f.Subject()
		}
	}
	slices.SortStableFunc(r.Findings, result.Compare)
	// Each wait of a deadlock is a candidate, and the finding of each lists all of them.
	groups := result.Groups(slices.CompactFunc(r.Findings, func(a, b result.Finding) bool {
		return a.Kind == race.Deadlock && a.Verdict.Happens() && a.Warning == nil && result.Compare(a, b) == 0
	}))
	slices.SortStableFunc(groups, func(a, b result.Group) int { return rank(a) - rank(b) })
	r.Findings, r.Counts, r.Causes = make([]result.Finding, 0, len(r.Findings)), result.Counts{}, result.Causes{}
	for _, group := range groups {
		r.Causes.Add(group)
		for _, f := range group {
			r.Findings = append(r.Findings, *f)
			r.Counts.Add(f)
		}
	}
}

// rank is what orders groups ahead of their evidence.
func rank(g result.Group) int {
	if g[0].Warning != nil {
		return g[0].Warning.Number
	}
	rank := 0
	if g.Vendor() {
		rank += 4
	} else if g[0].VendorAccesses {
		rank += 2
	}
	if g[0].Suppressed != "" {
		rank++
	}
	return rank
}

// orEmpty makes JSON show [] rather than null.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Trim drops the findings that need no attention. The counts still include them.
func Trim(r *result.Report, threshold result.Severity) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f result.Finding) bool { return !needsAttention(&f, threshold) })
}

func needsAttention(f *result.Finding, threshold result.Severity) bool {
	return f.Open() || f.Fails(result.Warning) || f.Fails(threshold)
}
