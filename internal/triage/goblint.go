package triage

import (
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
)

var (
	goblintTags     = pattern(`(?m)^\[(Warning|Error|Info|Success)\]((?:\[[^\]\n]+\])+) (.*)`)
	goblintVariable = pattern(`Memory location (\S+)`)
	// The place is the last parenthesis, since the names of threads hold places too.
	goblintPlace = pattern(`\(([^()]+?:\d+)(?::\d+)?(?:-\d+:\d+)?\):?\s*$`)
)

// parseGoblint reads Goblint's text: a line of tags, and under it an indented line for each access.
func parseGoblint(lines []string) []Warning {
	var warnings []Warning
	for i, line := range lines {
		head := goblintTags().FindStringSubmatch(line)
		if head == nil || head[1] == "Info" || head[1] == "Success" {
			continue
		}
		w := Warning{Link: result.Link{Tool: "Goblint", Rule: strings.Trim(strings.ReplaceAll(head[2], "][", " "), "[]"), Message: head[3]}}
		w.classify()
		w.takeGoblintVariable()
		for _, detail := range lines[i+1:] {
			if !strings.HasPrefix(detail, " ") && !strings.HasPrefix(detail, "\t") {
				break
			}
			w.addGoblintPlace(detail)
		}
		if len(w.Places) == 0 && w.Variable == "" {
			w.addGoblintPlace(line)
		}
		w.Relation = question.AnyPair
		warnings = append(warnings, w)
	}
	return warnings
}

// takeGoblintVariable reads the heading of a race, which Goblint's SARIF repeats.
func (w *Warning) takeGoblintVariable() {
	if location := submatch(goblintVariable, w.Message); location != "" {
		w.Variable, w.Kinds, w.Skipped = variableIn(location), dataRace, false
	}
}

func (w *Warning) addGoblintPlace(line string) {
	if place, err := question.ParsePlace(submatch(goblintPlace, line)); err == nil {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		place.Op = question.ParseOp(word)
		w.Places = append(w.Places, place)
	}
}
