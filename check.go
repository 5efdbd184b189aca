package irqcheck

import (
	"context"
	"io"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/search"
)

// Check looks for every defect of a program. The report holds all candidates, the refuted and the harmless
// too, or with Config.Causes a finding for each cause.
func Check(ctx context.Context, c Config) (*Report, error) {
	ctx, cancel := withLimits(ctx, c)
	defer cancel()
	a, err := analyse(ctx, c, flow.Options{Causes: c.Causes})
	if err != nil {
		return reportUnfinished(err)
	}
	index, count, err := config.ParseShard(c.Shard)
	if err != nil {
		return nil, err
	}
	findings, err := a.findings(ctx, search.Shard(a.facts, a.bundled(a.facts.Candidates), index-1, count), c.Causes)
	if err != nil {
		return nil, err
	}
	if index == 1 {
		findings = append(findings, a.besideCandidates()...)
	}
	return a.report(findings)
}

// besideCandidates returns the findings that need no search.
func (a *analysis) besideCandidates() []Finding {
	return slices.Concat(question.Omitted(a.facts), a.explainer.EndlessWaits())
}

// Sequentialize writes the sequential program that Check decides as C, with an assertion for
// each candidate that the static analysis leaves open.
func Sequentialize(ctx context.Context, c Config, w io.Writer) error {
	ctx, cancel := withLimits(ctx, c)
	defer cancel()
	a, err := analyse(ctx, c, flow.Options{})
	if err != nil {
		return err
	}
	return search.WriteC(ctx, w, a.facts, a.bounds())
}
