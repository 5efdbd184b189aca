package irqcheck

import (
	"context"
	"errors"
	"fmt"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/report"
)

// unfinishedError is a static analysis that a limit has stopped. Nothing is known then, and a report can say so.
type unfinishedError struct {
	*analysis
	cause error
}

func (a *analysis) unfinished(ctx context.Context) error {
	return &unfinishedError{a, context.Cause(ctx)}
}

func (e *unfinishedError) Error() string {
	return fmt.Sprintf("stopped in the static analysis: %v", e.cause)
}

func (e *unfinishedError) Unwrap() error { return e.cause }

// finding stands for all that was asked.
func (e *unfinishedError) finding() Finding {
	entry := e.loaded.Program.Entry
	return Finding{
		Kind: race.Unsupported, Verdict: Unknown, Severity: Warning, Reason: "nothing was checked, since the run was " + e.Error(),
		Accesses: []Access{{Place: Place(entry.Pos), Op: "call", Context: entry.Name}},
	}
}

// reportUnfinished turns a stop in the static analysis into a report, and passes any other error on.
func reportUnfinished(err error) (*Report, error) {
	e, ok := errors.AsType[*unfinishedError](err)
	if !ok {
		return nil, err
	}
	return e.reportWithoutFacts([]Finding{e.finding()})
}

func (a *analysis) reportWithoutFacts(findings []Finding) (*Report, error) {
	r := &Report{Model: a.loaded.Model, Shard: a.config.Shard, Findings: findings, Sources: a.loaded.Sources}
	r.Model.Bounds = a.bounds()
	if err := report.Finish(r, a.config.Encoding); err != nil {
		return nil, err
	}
	return r, nil
}
