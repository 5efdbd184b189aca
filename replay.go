package irqcheck

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/irqcheck/irqcheck/internal/explain"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// SaveWitnesses writes the execution behind each finding that has one to KIND-FINGERPRINT.json in a directory.
func SaveWitnesses(dir string, r *Report) error {
	uses := map[string]int{}
	for _, f := range r.Findings {
		if f.Witness == nil {
			continue
		}
		file, err := f.Witness()
		if err != nil {
			return err
		}
		// Findings that differ only within one macro or one call can share a fingerprint.
		name := string(f.Kind) + "-" + f.Fingerprint
		if uses[name]++; uses[name] > 1 {
			name += fmt.Sprint("-", uses[name])
		}
		if err := file.Save(filepath.Join(dir, name+".json")); err != nil {
			return err
		}
	}
	return nil
}

// Replay executes a saved witness on its program, without the solver, and reports the one
// finding that it shows. It refuses a witness whose sources have changed. If today's models do not
// admit the execution, the finding is unknown, and has the stored steps and the reason.
func Replay(ctx context.Context, path string) (*Report, error) {
	file, err := witness.Load(path)
	if err != nil {
		return nil, err
	}
	ctx, cancel := withLimits(ctx, file.Config)
	defer cancel()
	a, err := analyse(ctx, file.Config, flow.Options{DataRaces: file.Kind == DataRace})
	if err != nil {
		return reportUnfinished(err)
	}
	finding, err := a.replay(ctx, file)
	if ctx.Err() != nil {
		finding = storedFinding(file, fmt.Sprintf("the replay was stopped: %v", context.Cause(ctx)))
	} else if err != nil {
		finding = storedFinding(file, fmt.Sprintf("the stored execution is not one of the program as it is modelled now: %v; run the check again", err))
	}
	return a.report([]Finding{finding})
}

func (a *analysis) replay(ctx context.Context, file *witness.File) (Finding, error) {
	key, execution, err := file.Bind(a.loaded.Program)
	if err != nil {
		return Finding{}, err
	}
	run, err := interp.Replay(ctx, a.loaded.Program, execution, interp.Options{NoTrace: true, Keys: []race.Key{key}})
	if err != nil {
		return Finding{}, err
	}
	seen := run.Find(key)
	if seen == nil {
		return Finding{}, fmt.Errorf("it runs, but shows no %s at those places", key.Kind)
	}
	verdict := Confirmed
	if seen.Assumed || len(execution.Start) > 0 || len(execution.Assumes(a.loaded.Program)) > 0 {
		verdict = Possible
	}
	return a.explainer.Finding(ctx, a.candidateFor(seen), explain.Evidence{Verdict: verdict, Execution: execution}), nil
}

// storedFinding shows what a witness says of itself, none of which has been checked.
func storedFinding(file *witness.File, reason string) Finding {
	f := Finding{Kind: file.Kind, Verdict: Unknown, Severity: Warning, Variables: file.Variables(), Reason: reason}
	for _, s := range file.Steps {
		f.Trace = append(f.Trace, Step{Place: Place{File: s.File, Line: s.Line, Column: s.Column}, Context: s.Context, Op: s.Op, Variable: s.Variable, Value: s.Value})
	}
	for _, i := range file.Accesses() {
		s := &f.Trace[i]
		f.Accesses = append(f.Accesses, Access{Place: s.Place, Op: s.Op, Context: s.Context})
		s.Access = len(f.Accesses)
	}
	return f
}

// candidateFor returns the candidate that a replay shows. A witness from an assumed state may be
// older than the analysis that rules its candidate out, and is still an execution from that state.
func (a *analysis) candidateFor(seen *interp.Observation) *flow.Candidate {
	if i := slices.IndexFunc(a.facts.Candidates, func(c *flow.Candidate) bool { return c.Key == seen.Key }); i >= 0 {
		return a.facts.Candidates[i]
	}
	var spans [2]ir.Span
	for i, span := range seen.Spans[:min(len(seen.Spans), len(spans))] {
		spans[i] = ir.Span{Object: span.Instance.Object, From: span.From, To: span.To}
	}
	return &flow.Candidate{Key: seen.Key, Span: spans[0], Other: spans[1]}
}

// addWitness lets a finding be saved. The sources are hashed only if one is.
func (a *analysis) addWitness(f *Finding, key race.Key) {
	if !f.Verdict.Happens() {
		return
	}
	execution, trace := f.Execution, f.Trace
	f.Witness = func() (*witness.File, error) {
		recorder, err := a.recorder()
		if err != nil {
			return nil, err
		}
		steps := make([]witness.Step, len(trace))
		for i, s := range trace {
			steps[i] = witness.Step{File: s.File, Line: s.Line, Column: s.Column, Context: s.Context, Op: s.Op, Variable: s.Variable, Value: s.Value}
		}
		return recorder.File(key, execution, steps), nil
	}
}
