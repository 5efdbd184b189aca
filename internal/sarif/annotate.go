package sarif

import (
	"encoding/json"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

const refutedPrefix = "Refuted by irqcheck: "

type object = map[string]any

// Annotate returns another tool's log with all that it held, and with the answer of a triage
// added to each result. Results are numbered through all runs, as result.Link numbers them.
func Annotate(log string, r *result.Report) (any, error) {
	var root object
	decoder := json.NewDecoder(strings.NewReader(log))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	answers := map[int]*result.Finding{}
	for i := range r.Findings {
		answers[r.Findings[i].Warning.Number] = &r.Findings[i]
	}
	sources, number := textfile.NewSources(r.Encoding), 0
	for _, run := range list(root, "runs") {
		for _, entry := range list(run, "results") {
			number++
			if warning, ok := entry.(object); ok {
				annotate(warning, answers[number], sources)
			}
		}
	}
	return root, nil
}

func annotate(warning object, f *result.Finding, sources *textfile.Sources) {
	properties, ok := warning["properties"].(object)
	if !ok {
		properties = object{}
		warning["properties"] = properties
	}
	if f == nil {
		properties["irqcheck"] = object{"verdict": "skipped", "reason": "no warning about concurrency"}
		return
	}
	summary := *f
	summary.Trace, summary.Warning = nil, nil
	properties["irqcheck"] = summary
	// What an earlier triage added goes, since the sources may have changed.
	flows := without(list(warning, "codeFlows"), func(flow object) bool {
		message, _ := flow["message"].(object)
		title, _ := message["text"].(string)
		return strings.HasPrefix(title, FlowTitle)
	})
	for _, flow := range codeFlows(f, sources) {
		flows = append(flows, flow)
	}
	suppressions := without(list(warning, "suppressions"), func(suppression object) bool {
		why, _ := suppression["justification"].(string)
		return strings.HasPrefix(why, refutedPrefix)
	})
	if f.Verdict == result.Refuted {
		suppressions = append(suppressions, Suppression{"external", "accepted", refutedPrefix + f.Reason})
	}
	warning["codeFlows"], warning["suppressions"] = flows, suppressions
}

func without(entries []any, drop func(object) bool) []any {
	kept := []any{}
	for _, entry := range entries {
		if fields, _ := entry.(object); !drop(fields) {
			kept = append(kept, entry)
		}
	}
	return kept
}

func list(parent any, key string) []any {
	fields, _ := parent.(object)
	entries, _ := fields[key].([]any)
	return entries
}
