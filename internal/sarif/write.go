package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// FlowTitle begins the message of each code flow that irqcheck writes.
const FlowTitle = "The interleaving that irqcheck replayed"

const mostAlso = 20 // further places of a cause that an alert links

// FromReport returns the log of a report. Code scanning opens an alert for every result, whatever its kind and
// suppressions. So only errors, warnings and what reaches the threshold are results; the rest is a property.
func FromReport(r *result.Report, sources *textfile.Sources, version string, threshold result.Severity) *Log {
	run := Run{ColumnKind: "utf16CodeUnits", Results: []Result{}, Properties: map[string]any{"model": r.Model, "counts": r.Counts}}
	if len(r.Skipped) > 0 {
		run.Properties["skipped"] = r.Skipped
	}
	run.Tool.Driver = Driver{Name: "irqcheck", Version: version}
	for _, rule := range result.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, Rule{
			ID: string(rule.Kind), ShortDescription: text(rule.Name), FullDescription: text(rule.Description),
			Help: text(rule.Description + " " + rule.Cure), Properties: map[string]any{"tags": []string{"concurrency"}},
		})
	}
	invocation := Invocation{Successful: true}
	notify := func(message string, place result.Place) {
		invocation.Notifications = append(invocation.Notifications, Notification{"warning", text(message), locations(place, "", sources)})
	}
	for _, gap := range r.Gaps() {
		notify(strings.TrimSuffix("Not checked: "+gap.What+"; "+gap.Add, "; "), gap.Place)
	}
	var others []Result
	seen := map[string]int{}
	for _, group := range result.Groups(r.Findings) {
		for i, f := range group {
			entry := resultOf(f, sources)
			if f.Open() {
				notify("Not decided: "+f.Title()+": "+f.Reason, f.Place())
			}
			if !f.Fails(result.Warning) && !f.Fails(threshold) {
				others = append(others, entry)
				continue
			}
			// Which finding leads a cause may change with any edit, and its alert must not.
			identity := f.Fingerprint
			if i == 0 {
				identity = fmt.Sprintf("%.10x", sha256.Sum256([]byte(f.Cause)))
			}
			seen[identity]++
			entry.PartialFingerprints["primaryLocationLineHash"] = fmt.Sprint(identity, ":", seen[identity])
			run.Results = append(run.Results, entry)
		}
	}
	if run.Invocations = []Invocation{invocation}; others != nil {
		run.Properties["otherResults"] = others
	}
	return &Log{Schema: schema, Version: Version, Runs: []Run{run}}
}

func resultOf(f *result.Finding, sources *textfile.Sources) Result {
	r := Result{
		RuleID: string(f.Kind), Message: text(f.Title() + ". " + explanation(f)), CodeFlows: codeFlows(f, sources), Fixes: fixes(f),
		PartialFingerprints: map[string]string{"irqcheck/v1": f.Fingerprint},
		Properties:          map[string]any{"verdict": f.Verdict, "severity": f.Severity, "variables": f.Variables, "cause": f.Cause},
	}
	r.Kind, r.Level = "fail", string(f.Severity)
	if !f.Verdict.Happens() {
		r.Kind, r.Level = map[result.Verdict]string{result.Refuted: "pass", result.Bounded: "informational", result.Unknown: "open"}[f.Verdict], "none"
	}
	// Code scanning shows only the related locations that the message links.
	var links []string
	for _, access := range f.Accesses {
		at := locations(access.Place, access.Describe(), sources)
		if r.Locations == nil || at == nil {
			r.Locations = append(r.Locations, at...)
			continue
		}
		at[0].ID = len(r.RelatedLocations) + 1
		r.RelatedLocations, links = append(r.RelatedLocations, at[0]), append(links, fmt.Sprintf("[%s](%d)", at[0].Message.Text, at[0].ID))
	}
	if links != nil {
		r.Message.Text += "\nthen: " + strings.Join(links, ", ")
	}
	for i, place := range f.Also[:min(len(f.Also), mostAlso)] {
		r.Message.Text += []string{"\nalso at: ", ", "}[min(i, 1)] + text(place.String()).Text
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

func fixes(f *result.Finding) []Fix {
	if f.Fix == nil {
		return nil
	}
	fix := Fix{Description: text(f.Advice + " (" + f.Fix.Status() + ")")}
	for i, e := range f.Fix.Edits {
		if i == 0 || e.File != f.Fix.Edits[i-1].File {
			fix.Changes = append(fix.Changes, Change{Artifact: ArtifactLocation{URI: uri(e.File)}})
		}
		content := Content{Text: e.Text}
		if !utf8.ValidString(e.Text) {
			content = Content{Binary: []byte(e.Text)}
		}
		change := &fix.Changes[len(fix.Changes)-1]
		change.Replacements = append(change.Replacements, Replacement{Region{e.Line, 1, e.Line + e.Lines, 1}, content})
	}
	return []Fix{fix}
}

// codeFlows tells the trace twice: with a thread flow for each context, and in a single one for
// code scanning, which would show the threads one after the other.
func codeFlows(f *result.Finding, sources *textfile.Sources) []CodeFlow {
	contexts, lanes := result.Lanes(f.Trace)
	threads, all := make([]ThreadFlow, len(contexts)), ThreadFlow{}
	for i, step := range f.Trace {
		at := locations(f.PlaceOfStep(i), step.Sentence(), sources)
		if at == nil {
			return nil
		}
		entry := Step{Location: at[0], ExecutionOrder: i + 1, Importance: "important"}
		if step.Access != 0 {
			entry.Importance = "essential"
		}
		if step.Variable != "" && step.Value != "" {
			entry.State = map[string]Message{step.Variable: text(step.Value)}
		}
		thread := &threads[lanes[i]]
		thread.ID, thread.Locations = step.Context, append(thread.Locations, entry)
		entry.Location.Message = text(step.Context + ": " + step.Sentence())
		all.Locations = append(all.Locations, entry)
	}
	if len(threads) == 0 {
		return nil
	}
	return []CodeFlow{{text(FlowTitle), threads}, {text(FlowTitle + ", in order"), []ThreadFlow{all}}}
}

// locations returns the word that starts at a place, or none if that is in no file.
func locations(place result.Place, message string, sources *textfile.Sources) []Location {
	if place.File == "" || place.Line < 1 {
		return nil
	}
	units := func(s string) int { return len(utf16.Encode([]rune(s))) }
	start, length := max(place.Column, 1), 1
	if before, after := textfile.Split(sources.Line(place.File, place.Line), place.Column); after != "" {
		word := slices.IndexFunc([]rune(after), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		start, length = 1+units(before), cmp.Or(max(word, 0), units(after))
	}
	return []Location{{Message: text(message), Physical: PhysicalLocation{ArtifactLocation{URI: uri(place.File)}, Region{place.Line, start, place.Line, start + length}}}}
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
