package triage

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/sarif"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

// parseSARIF gives one warning for each result, so that each can be handed back with a
// verdict. Goblint has a result for each access, which is asked about against the rest of its group.
func parseSARIF(text string) ([]Warning, error) {
	var log sarif.Log
	if err := textfile.DecodeJSON(text, &log); err != nil {
		return nil, err
	}
	if log.Version != sarif.Version {
		return nil, fmt.Errorf("SARIF of version %q, but only %s is read", log.Version, sarif.Version)
	}
	var warnings []Warning
	for i := range log.Runs {
		run, rules := &log.Runs[i], map[string]sarif.Rule{}
		for _, rule := range run.Tool.Driver.Rules {
			rules[rule.ID] = rule
		}
		for _, r := range run.Results {
			if n := r.RuleIndex; r.RuleID == "" && n != nil && *n >= 0 && *n < len(run.Tool.Driver.Rules) {
				r.RuleID = run.Tool.Driver.Rules[*n].ID
			}
			warnings = append(warnings, sarifWarning(run, &r, rules[r.RuleID]))
		}
	}
	return warnings, nil
}

func sarifWarning(run *sarif.Run, r *sarif.Result, rule sarif.Rule) Warning {
	w := Warning{Link: result.Link{Tool: run.Tool.Driver.Name, ID: r.GUID, Rule: r.RuleID, Message: r.Message.Text}}
	for _, key := range slices.Sorted(maps.Keys(r.PartialFingerprints)) {
		w.ID = cmp.Or(w.ID, r.PartialFingerprints[key])
	}
	w.classify(rule.Name, rule.ShortDescription.Text, fmt.Sprint(rule.Properties["tags"]))
	w.Declared = strings.Contains(w.Tool, "Polyspace")
	w.takeCoverityVariable()
	w.takeGoblintVariable()
	// Goblint also lists what is safe, and each line of its summary.
	if r.Kind == "pass" && w.Tool != "irqcheck" || r.Kind == "notApplicable" || r.Kind == "informational" && len(r.Locations) == 0 {
		w.Skipped, w.Remark = true, true
	}
	for _, location := range slices.Concat(r.Locations, r.RelatedLocations, endsOfThreads(r)) {
		place, ok := sarifPlace(run, location.Physical)
		if ok {
			w.Places = append(w.Places, place)
		} else if len(w.Places) == 0 && w.Variable == "" {
			w.Unanswerable = "its location has no file and line"
		}
	}
	// Goblint relates an access to the others of its group, but it may also race with itself in another thread.
	if goblintVariable().MatchString(w.Message) && len(w.Places) > 1 {
		w.Places = append(w.Places, w.Places[0])
	}
	if w.Relation = question.WithFirst; w.Rule == string(race.AccessOrder) && len(r.Locations)+len(r.RelatedLocations) == 3 && len(w.Places) >= 3 {
		w.Relation, w.Places = question.Together, w.Places[:3]
	}
	return w
}

// endsOfThreads returns where each thread stands at the end of another tool's flow that has several.
func endsOfThreads(r *sarif.Result) (ends []sarif.Location) {
	if len(r.RelatedLocations) > 0 || len(r.CodeFlows) == 0 || len(r.CodeFlows[0].ThreadFlows) < 2 || r.CodeFlows[0].Message.Text == sarif.FlowTitle {
		return nil
	}
	for _, thread := range r.CodeFlows[0].ThreadFlows {
		if steps := thread.Locations; len(steps) > 0 {
			ends = append(ends, steps[len(steps)-1].Location)
		}
	}
	return ends
}

func sarifPlace(run *sarif.Run, location sarif.PhysicalLocation) (question.Place, bool) {
	file := location.Artifact.URI
	if n := location.Artifact.Index; file == "" && n != nil && *n >= 0 && *n < len(run.Artifacts) {
		file = run.Artifacts[*n].Location.URI
	}
	if unescaped, err := url.PathUnescape(file); err == nil {
		file = unescaped
	}
	place := question.Place{File: strings.TrimPrefix(file, "file://"), Line: location.Region.StartLine}
	return place, file != "" && place.Line > 0
}
