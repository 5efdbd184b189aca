package triage

import (
	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

type coverityEvent struct {
	EventDescription string
	Main             bool
	Events           []coverityEvent
}

var coverityAccess = pattern(`Accessing "([^"]+)"`)

// parseCoverity reads the JSON of cov-format-errors. Only the main event is a place of the
// race: the others show the habit of locking, and need not be what it races with.
func parseCoverity(text string) ([]Warning, error) {
	var report struct {
		Issues []struct {
			CheckerName, MergeKey, MainEventFilePathname string
			MainEventLineNumber                          int
			Events                                       []coverityEvent
		}
	}
	if err := textfile.DecodeJSON(text, &report); err != nil {
		return nil, err
	}
	var warnings []Warning
	for _, issue := range report.Issues {
		w := Warning{Link: result.Link{Tool: "Coverity", ID: issue.MergeKey, Rule: issue.CheckerName, Message: mainEvent(issue.Events)}}
		if issue.MainEventLineNumber > 0 {
			w.Places = []question.Place{{File: issue.MainEventFilePathname, Line: issue.MainEventLineNumber}}
		}
		w.classify()
		w.takeCoverityVariable()
		warnings = append(warnings, w)
	}
	return warnings, nil
}

// takeCoverityVariable reads the variable from a message, or else notes what it quotes.
func (w *Warning) takeCoverityVariable() {
	if w.Variable = submatch(coverityAccess, w.Message); w.Variable == "" {
		w.Mentions = mentions(w.Message)
	}
}

func mainEvent(events []coverityEvent) string {
	for _, event := range events {
		if event.Main {
			return event.EventDescription
		}
		if nested := mainEvent(event.Events); nested != "" {
			return nested
		}
	}
	return ""
}
