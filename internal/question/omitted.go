package question

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// Omitted returns an unknown finding for each part of a check that the static analysis has left out.
func Omitted(facts *flow.Facts) (findings []result.Finding) {
	p := facts.Program
	for _, o := range facts.Omissions {
		f := result.Finding{Kind: o.Kind, Verdict: result.Unknown, Severity: result.Warning, Reason: o.Reason}
		first := &p.Sites[o.Sites[0]]
		for _, id := range slices.Compact([]ir.ObjectID{o.Span.Object, o.Other.Object}) {
			if id == ir.Device {
				f.Variables = append(f.Variables, first.Text)
			} else if id != 0 {
				f.Variables = append(f.Variables, p.Objects[id].Name)
			}
		}
		f.Accesses = []result.Access{{Place: result.Place(first.Pos), Op: cmp.Or(opOf(first), "access")}}
		for _, id := range o.Sites[1:] {
			if pos := p.Sites[id].Pos; pos.File != first.Pos.File || pos.Line != first.Pos.Line {
				f.Also = appendNew(f.Also, result.Place{File: pos.File, Line: pos.Line})
			}
		}
		findings = append(findings, f)
	}
	return findings
}

// omission says why not all that a question asks about is among the candidates, or is nil.
func (x *index) omission(q *Question, v *variable, spots []spot) *flow.Omission {
	for i, o := range x.facts.Omissions {
		misses := func(s spot) bool {
			return !slices.ContainsFunc(s, func(id ir.SiteID) bool { return slices.Contains(o.Sites, id) })
		}
		if o.Kind != race.Unsupported && q.asks(o.Kind) && (v == nil || overlap(v.spans, o.Span, o.Other)) && !slices.ContainsFunc(spots, misses) {
			return &x.facts.Omissions[i]
		}
	}
	return nil
}

// firstDoubt returns the first of some findings that leaves open what the program does beyond one place, as a reason.
func firstDoubt(findings []result.Finding) error {
	for _, f := range findings {
		if f.Kind == race.Unsupported && f.Verdict == result.Unknown && len(f.Accesses) > 0 {
			return fmt.Errorf("%s:%d: %s", f.Accesses[0].File, f.Accesses[0].Line, f.Reason)
		}
	}
	return nil
}

// heed adds a doubt to the answers of a question, unless one of them shows a defect. Code that was
// not checked may do anything, so a proof then holds only for the rest.
func heed(q *Question, answers []result.Finding, doubt error) []result.Finding {
	if doubt == nil || slices.ContainsFunc(answers, func(f result.Finding) bool {
		return f.Verdict.Happens() && f.Severity != result.Note || f.Verdict == result.Unknown
	}) {
		return answers
	}
	for i := range answers {
		if f := &answers[i]; f.Verdict == result.Refuted {
			f.Verdict, f.Reason = result.Bounded, "in the code that was checked, "+f.Reason
		}
	}
	return append(answers, unknown(q, doubt))
}
