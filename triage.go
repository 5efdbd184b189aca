package irqcheck

import (
	"context"
	"errors"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/triage"
)

// Warnings is the report of another tool.
type Warnings struct{ read *triage.Warnings }

// Len returns the number of warnings.
func (w *Warnings) Len() int { return len(w.read.List) }

// SARIF returns the text of the report if it is a SARIF log, and "" otherwise.
func (w *Warnings) SARIF() string { return w.read.SARIF }

// ReadWarnings reads SARIF, the output of ThreadSanitizer, Helgrind, Goblint, Polyspace or
// Coverity, or CSV. An empty encoding is UTF-8.
func ReadWarnings(path, encoding string) (*Warnings, error) {
	if path == "" {
		return nil, errors.New("nothing to triage: give --warnings REPORT")
	}
	read, err := triage.Read(path, encoding)
	if err != nil {
		return nil, err
	}
	return &Warnings{read}, nil
}

// Triage analyses the program once, and answers each warning with one finding that links
// to it. Warnings that are not about concurrency are listed as skipped.
func Triage(ctx context.Context, c Config, warnings *Warnings) (*Report, error) {
	var asked, skipped []Link
	var questions []question.Question
	for _, w := range warnings.read.List {
		if w.Skipped {
			skipped = append(skipped, w.Link)
		} else {
			asked, questions = append(asked, w.Link), append(questions, w.Question)
		}
	}
	a, answers, err := ask(ctx, c, questions, false)
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(asked))
	for i := range asked {
		findings[i] = question.Verdict(answers[i])
		findings[i].Warning = &asked[i]
	}
	r, err := a.report(findings)
	if err != nil {
		return nil, err
	}
	r.Skipped = skipped
	return r, nil
}
