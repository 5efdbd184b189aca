package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/irqcheck/irqcheck/internal/result"
)

func TestAnEngineEarnsWhatIsLostWithoutIt(t *testing.T) {
	with := &result.Report{Findings: []result.Finding{
		{Cause: "a", Verdict: result.Confirmed, Severity: result.Error},
		{Cause: "b", Verdict: result.Possible, Severity: result.Warning},
		{Cause: "c", Verdict: result.Unknown, Severity: result.Warning},
	}}
	without := &result.Report{Findings: []result.Finding{
		{Cause: "a", Verdict: result.Possible, Severity: result.Warning},
		{Cause: "b", Verdict: result.Unknown, Severity: result.Warning},
		{Cause: "c", Verdict: result.Unknown, Severity: result.Warning},
	}}
	var e earnings
	e.compare(answers(with), answers(without))
	assert.Equal(t, earnings{decided: 1, errors: 1, confirmations: 1}, e)
}

func TestOnlyWhatIsRefutedInEveryGuiseCountsAsRefuted(t *testing.T) {
	at := func(line int, v result.Verdict) result.Finding {
		return result.Finding{Verdict: v, Accesses: []result.Access{{Place: result.Place{Line: line}}}}
	}
	r := &result.Report{Findings: []result.Finding{at(1, result.Refuted), at(2, result.Refuted), at(2, result.Possible)}}
	assert.Equal(t, map[string]bool{keyOf(r.Findings[0]): true}, byVerdict(r, result.Refuted))
}
