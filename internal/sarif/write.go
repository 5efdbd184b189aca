package sarif

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// FlowTitle is the message of each code flow that irqcheck writes.
const FlowTitle = "The interleaving that irqcheck replayed"

// FromReport returns the log of a report. The sources serve to count columns as SARIF does.
func FromReport(r *result.Report, sources *textfile.Sources, version string) *Log {
	run := Run{ColumnKind: "utf16CodeUnits", Results: []Result{}, Properties: map[string]any{"model": r.Model, "counts": r.Counts}}
	if len(r.Skipped) > 0 {
		run.Properties["skipped"] = r.Skipped
	}
	run.Tool.Driver = Driver{Name: "irqcheck", Version: version}
	for _, rule := range result.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, Rule{ID: string(rule.Kind), ShortDescription: text(rule.Name), FullDescription: text(rule.Description)})
	}
	for i := range r.Findings {
		run.Results = append(run.Results, resultOf(&r.Findings[i], sources))
	}
	return &Log{Schema: schema, Version: Version, Runs: []Run{run}}
}

func resultOf(f *result.Finding, sources *textfile.Sources) Result {
	r := Result{
		RuleID: string(f.Kind), Message: text(f.Title() + ". " + explanation(f)), CodeFlows: codeFlows(f, sources),
		PartialFingerprints: map[string]string{"irqcheck/v1": f.Fingerprint},
		Properties:          map[string]any{"verdict": f.Verdict, "severity": f.Severity, "variables": f.Variables},
	}
	switch {
	case f.Verdict.Happens():
		r.Kind, r.Level = "fail", string(f.Severity)
	case f.Verdict == result.Refuted:
		r.Kind, r.Level = "pass", "none"
	case f.Verdict == result.Bounded:
		r.Kind, r.Level = "informational", "none"
	default:
		r.Kind, r.Level = "open", "none"
	}
	for i, access := range f.Accesses {
		place := location(access.Place, access.Describe(), sources)
		if i == 0 {
			r.Locations = []Location{place}
			continue
		}
		place.ID = i
		r.RelatedLocations = append(r.RelatedLocations, place)
	}
	if f.Suppressed == result.InBaseline {
		r.Suppressions = []Suppression{{"external", "accepted", f.Suppressed}}
	} else if f.Suppressed != "" {
		r.Suppressions = []Suppression{{"inSource", "accepted", f.Suppressed}}
	}
	if f.Warning != nil {
		r.Properties["warning"] = f.Warning
	}
	return r
}

func explanation(f *result.Finding) string {
	lines := []string{string(f.Verdict) + ": " + f.Reason}
	for _, remark := range f.Remarks() {
		lines = append(lines, remark.Label+": "+remark.Text)
	}
	return strings.Join(lines, "\n")
}

// codeFlows gives each context a thread flow, and orders the steps across them.
func codeFlows(f *result.Finding, sources *textfile.Sources) []CodeFlow {
	if len(f.Trace) == 0 {
		return nil
	}
	contexts, lanes := result.Lanes(f.Trace)
	flows := make([]ThreadFlow, len(contexts))
	for i, step := range f.Trace {
		entry := Step{Location: location(step.Place, step.Describe(), sources), ExecutionOrder: i + 1, Importance: "important"}
		if step.Access != 0 {
			entry.Importance = "essential"
		}
		if step.Variable != "" && step.Value != "" {
			entry.State = map[string]Message{step.Variable: text(step.Value)}
		}
		flow := &flows[lanes[i]]
		flow.ID, flow.Locations = step.Context, append(flow.Locations, entry)
	}
	return []CodeFlow{{Message: text(FlowTitle), ThreadFlows: flows}}
}

func location(place result.Place, message string, sources *textfile.Sources) Location {
	l := Location{Message: text(message)}
	if place.File == "" || place.Line < 1 {
		return l
	}
	l.Physical = PhysicalLocation{ArtifactLocation{URI: uri(place.File)}, Region{StartLine: place.Line, StartColumn: place.Column}}
	if before, after := textfile.Split(sources.Line(place.File, place.Line), place.Column); after != "" {
		l.Physical.Region.StartColumn = 1 + len(utf16.Encode([]rune(before)))
	}
	return l
}

func uri(path string) string {
	u := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}

var escapes = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// text keeps buf[i](x) from turning into a link, and {0} into a placeholder.
func text(plain string) Message { return Message{Text: escapes.Replace(plain)} }
