package irqcheck

import (
	"context"
	"errors"

	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/triage"
)

// Warnings is the report of another tool.
type Warnings = triage.Warnings

// ReadWarnings reads SARIF, the output of ThreadSanitizer, Helgrind, Goblint, Polyspace or
// Coverity, or CSV. An empty encoding is UTF-8.
func ReadWarnings(path, encoding string) (*Warnings, error) {
	if path == "" {
		return nil, errors.New("nothing to triage: give --warnings REPORT")
	}
	return triage.Read(path, encoding)
}

// Triage analyses the program once, and answers each warning with one finding that links
// to it. Warnings that are not about concurrency are listed as skipped.
func Triage(ctx context.Context, c Config, warnings *Warnings) (*Report, error) {
	var asked, skipped []result.Link
	var questions []question.Question
	for _, w := range warnings.List {
		if w.Skipped {
			skipped = append(skipped, w.Link)
		} else {
			asked, questions = append(asked, w.Link), append(questions, w.Question)
		}
	}
	a, answers, err := ask(ctx, c, questions)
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
