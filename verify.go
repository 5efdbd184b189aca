package irqcheck

import (
	"context"
	"errors"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/question"
)

// Verify answers one suspicion with a finding for each candidate that matches it, and always
// with at least one. A suspicion that does not fit the sources is unknown, never refuted.
func Verify(ctx context.Context, c Config, s Suspicion) (*Report, error) {
	q, err := question.Parse(s.Var, s.At)
	if err != nil {
		return nil, err
	}
	a, answers, err := ask(ctx, c, []question.Question{q})
	if err != nil {
		return reportUnfinished(err)
	}
	return a.report(answers[0])
}

// ask analyses the program once, and returns the findings that answer each question.
func ask(ctx context.Context, c Config, questions []question.Question, _ ...bool) (*analysis, [][]Finding, error) {
	if c.Shard != "" {
		return nil, nil, errors.New("only check can be split into shards")
	}
	ctx, cancel := withLimits(ctx, c)
	defer cancel()
	a, err := analyse(ctx, c, flow.Options{DataRaces: true, Lines: question.Lines(questions)})
	if err != nil {
		return nil, nil, err
	}
	answers, err := question.Answer(a.facts, a.loaded.Sources, questions, a.bundled, func(candidates []*flow.Candidate) ([]Finding, error) {
		return a.findings(ctx, candidates, false)
	})
	return a, answers, err
}
