package triage

import (
	"strings"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
)

var (
	sanitizerStart  = pattern(`WARNING: ThreadSanitizer: (.*?)(?: \(pid=\d+\))?\s*$`)
	sanitizerAccess = pattern(`(?i)\b(read|write) of size \d+ at `)
	sanitizerMutex  = pattern(`Mutex M\d+ acquired here while holding`)
	sanitizerFrame  = pattern(`#\d+ (?:0x\w+ in )?\S+ (.+:\d+)(?: \(.*)?\s*$`)
	sanitizerGlobal = pattern(`Location is global '([^']+)'`)
)

// parseSanitizer reads ThreadSanitizer's text, among whatever else the program printed.
func parseSanitizer(lines []string) []Warning {
	var warnings []Warning
	for i, line := range lines {
		if title := submatch(sanitizerStart, line); title != "" {
			warnings = append(warnings, sanitizerWarning(title, lines[i+1:]))
		}
	}
	return warnings
}

func sanitizerWarning(title string, lines []string) Warning {
	w := Warning{Link: result.Link{Tool: "ThreadSanitizer", Rule: title}}
	w.classify("thread")
	if title == "heap-use-after-free" {
		w.Kinds, w.Unanswerable = []race.Kind{race.Order}, ""
	}
	// The stack of a misused mutex has no heading. Stacks that show where a thread was made are passed over.
	op, wanted := "", true
	for _, line := range lines {
		if _, summary, found := strings.Cut(line, "SUMMARY: ThreadSanitizer: "); found || strings.Contains(line, "WARNING: ThreadSanitizer: ") {
			w.Message = summary
			break
		}
		if frame := submatch(sanitizerFrame, line); frame != "" {
			if place, err := question.ParsePlace(frame); wanted && err == nil && !inRuntime(place.File) {
				place.Op, wanted = op, false
				w.Places = append(w.Places, place)
			}
		} else if !strings.Contains(line, "#") {
			op = question.ParseOp(submatch(sanitizerAccess, line))
			wanted = op != "" || sanitizerMutex().MatchString(line)
		}
		if symbol := submatch(sanitizerGlobal, line); symbol != "" && title == "data race" {
			w.Variable = variableIn(symbol)
		}
	}
	if title != "data race" && len(w.Places) > 1 {
		w.Relation = question.AnyPair
	}
	return w
}
