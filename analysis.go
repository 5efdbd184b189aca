package irqcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/irqcheck/irqcheck/internal/explain"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/platform"
	"github.com/irqcheck/irqcheck/internal/report"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// analysis is a program that has been loaded and analysed once, for any number of questions.
type analysis struct {
	config Config
	// anyArrivals is set if the user has not limited them.
	anyArrivals bool
	loaded      *platform.Loaded
	facts       *flow.Facts
	explainer   explainer
	stats       []result.Stage
	recorder    func() (*witness.Recorder, error)
}

// analyse runs the stages that every command needs.
func analyse(ctx context.Context, c Config, options flow.Options, edits ...Edit) (*analysis, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	params, err := tuning.Choose(c.Least, c.Disable)
	if err != nil {
		return nil, err
	}
	options.Params = &params
	a := &analysis{config: c.WithDefaults(), anyArrivals: c.Arrivals == 0}
	a.recorder = sync.OnceValues(func() (*witness.Recorder, error) {
		return witness.NewRecorder(a.loaded.Program, a.config, a.loaded.Sources)
	})
	done := a.timed("front end")
	if a.loaded, err = platform.Load(ctx, a.config, edits...); err != nil {
		if ctx.Err() != nil {
			err = fmt.Errorf("stopped in the front end: %w", context.Cause(ctx))
		}
		return nil, err
	}
	done()
	a.dump("ir", a.loaded.Program)
	done = a.timed("static analysis")
	if a.facts, err = flow.Analyze(ctx, a.loaded.Program, options); err != nil {
		return nil, a.unfinished(ctx)
	}
	done()
	a.dump("facts", a.facts)
	a.explainer = explainer{explain.New(a.loaded.Program, a.facts, a.loaded.Target), a.loaded.Program}
	a.explainer.Unoptimised = a.config.Optimize == "0"
	if len(edits) == 0 { // a check of edits looks at few of them
		a.facts.Candidates = a.explainer.Worthwhile(a.facts.Candidates)
	}
	a.nameTasks()
	a.noteDormant()
	if assumption := a.facts.Assumption(); assumption != "" {
		a.loaded.Model.Remarks = append(slices.Clip(a.loaded.Model.Remarks), assumption)
	}
	return a, nil
}

// nameTasks tells the model which functions the tasks start in.
func (a *analysis) nameTasks() {
	var functions []*ir.Function
	for _, c := range a.facts.Contexts {
		if c.Handler == nil {
			functions = append(functions, c.Func)
		}
	}
	a.loaded.NameTasks(functions)
}

// noteDormant says which handlers have not been checked, since the program never lets their peripherals interrupt.
func (a *analysis) noteDormant() {
	var names []string
	for _, h := range a.facts.Dormant() {
		names = append(names, h.Func.Name)
	}
	if len(names) > 0 {
		a.loaded.Model.Unchecked = append(a.loaded.Model.Unchecked, Gap{
			What: strings.Join(names, ", ") + ", since the program enables no interrupt in the peripheral",
			Add:  "if a boot loader does, give --irqs-at-start on",
		})
	}
}

// timed starts the clock of a stage, and returns what stops it.
func (a *analysis) timed(name string) func() {
	start := time.Now()
	return func() { a.stats = append(a.stats, result.Stage{Name: name, Time: time.Since(start)}) }
}

func (a *analysis) bounds() result.Bounds {
	c := a.config
	return result.Bounds{Arrivals: c.Arrivals, Nesting: c.Nesting, Unwind: c.Unwind, Switches: c.Switches}
}

func (a *analysis) bundled(candidates []*flow.Candidate) []*flow.Candidate {
	return flow.Bundled(candidates, a.isIdiom)
}

func (a *analysis) isIdiom(c *flow.Candidate) bool { return a.explainer.Idiom(c) != "" }

// withdrawProofs is for an analysis that left executions out: what it shows holds only for the others.
func withdrawProofs(findings []Finding) {
	for i := range findings {
		if f := &findings[i]; f.Verdict == Refuted {
			f.Verdict, f.Reason = Bounded, "if pointers keep to the rules in the report's remark, "+f.Reason
		}
	}
}

// report puts findings in order, under a statement of what was checked.
func (a *analysis) report(findings []Finding) (*Report, error) {
	if a.facts.Assumption() != "" {
		withdrawProofs(findings)
	}
	r := &Report{Version: result.Version, Model: a.loaded.Model, Shard: a.config.Shard, Findings: findings}
	for i := range findings {
		f := &findings[i]
		f.VendorAccesses = len(f.Accesses) > 0 && !slices.ContainsFunc(f.Accesses, func(x Access) bool { return !a.config.IsVendor(x.File) })
		f.Vendor = f.VendorAccesses && !slices.ContainsFunc(f.Also, func(p Place) bool { return !a.config.IsVendor(p.File) })
	}
	r.Sources = a.loaded.Sources
	r.Model.Bounds, r.Sharing = a.bounds(), a.explainer.Sharing()
	if a.config.Stats {
		r.Stats = a.stats
	}
	if err := report.Finish(r, a.config.Encoding); err != nil {
		return nil, err
	}
	return r, nil
}
