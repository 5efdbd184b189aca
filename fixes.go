package irqcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/advice"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/search"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

func (a *analysis) newAdviser() *advice.Adviser {
	return advice.New(advice.Project{
		Facts: a.facts, Target: a.loaded.Target, ForTasks: a.loaded.Sections,
		Names: a.loaded.Names, IsVendor: a.config.IsVendor, Matters: a.explainer.Matters,
	})
}

// advise says where a critical section goes, for each finding that has no better cure, and returns those that one would end.
func (a *analysis) advise(adviser *advice.Adviser, findings []Finding, outcomes []search.Outcome) (curable []int) {
	for i := range findings {
		f, c := &findings[i], outcomes[i].Candidate
		if !f.Fails(Warning) || !advice.Cures(a.loaded.Program, c.Key.Kind) || f.Advice != "" && f.Kind != Transient {
			continue
		}
		intruder := f.Accesses[1].Context
		f.Advice, curable = strings.TrimPrefix(f.Advice+"; or "+adviser.Describe(c, intruder), "; or "), append(curable, i)
	}
	return curable
}

// remedy is the fix of one cause while it is being checked.
type remedy struct {
	Fix
	advice.Cause
	name string
	// errors has the members whose findings offer it, and left the places of all that may outlast it.
	errors []*flow.Candidate
	left   []string
	// falters is set if one of those errors does.
	falters bool
}

// fix gives each cause that has an error a change of the sources, and checks the program once more with all of them.
func (a *analysis) fix(ctx context.Context, adviser *advice.Adviser, findings []Finding, outcomes []search.Outcome, curable []int) {
	defer a.timed("fixes")()
	curable = slices.DeleteFunc(curable, func(i int) bool { return findings[i].Severity != Error || outcomes[i].Class != 0 })
	remedies := a.remedies(outcomes, curable)
	causes := make([]advice.Cause, len(remedies))
	for i, r := range remedies {
		causes[i] = r.Cause
	}
	differ := textfile.Differ{}
	for i, fix := range adviser.Fixes(causes) {
		r := remedies[i]
		r.Edits = fix.Edits
		r.Diff, _ = differ.Diff(fix.Edits) // a file that has changed meanwhile gets no fix
		for _, c := range fix.Unguarded {
			r.leave(a.place(c.Key.Sites[0]))
		}
		for _, n := range curable {
			if findings[n].Cause == r.name && r.Diff != "" && adviser.Guards(outcomes[n].Candidate) {
				findings[n].Fix, r.errors = &r.Fix, append(r.errors, outcomes[n].Candidate)
			}
		}
	}
	remedies = slices.DeleteFunc(remedies, func(r *remedy) bool { return len(r.errors) == 0 })
	err := a.recheck(ctx, remedies)
	for _, r := range remedies {
		if err != nil {
			r.provide("the program passes a check with it, which was not made: " + err.Error())
		}
		r.conclude()
	}
}

// remedies returns one for the cause of each of some outcomes.
func (a *analysis) remedies(outcomes []search.Outcome, chosen []int) (remedies []*remedy) {
	byName := map[string]*remedy{}
	for _, i := range chosen {
		name := outcomes[i].Cause
		if byName[name] == nil {
			byName[name] = &remedy{name: name}
			remedies = append(remedies, byName[name])
		}
		byName[name].Core = append(byName[name].Core, outcomes[i].Candidate)
	}
	for _, o := range outcomes {
		for i, r := 0, byName[o.Cause]; r != nil && o.Class == 0 && i < len(o.Live); i++ {
			if c := o.Live[i]; a.explainer.Prospect(c) == race.Harmful {
				r.Core = append(r.Core, c)
			} else {
				r.Rest = append(r.Rest, c)
			}
		}
	}
	return remedies
}

func (r *remedy) leave(p Place) {
	if !slices.Contains(r.left, p.String()) {
		r.left = append(r.left, p.String())
	}
}

// provide adds a condition on which the fix is enough.
func (r *remedy) provide(condition string) {
	if !slices.Contains(r.Provided, condition) {
		r.Provided = append(r.Provided, condition)
	}
}

func (r *remedy) conclude() {
	const mostNamed = 3
	r.Ends = len(r.Provided) == 0 && !r.falters
	if more := len(r.left) - mostNamed; more > 0 {
		r.left = append(r.left[:mostNamed], fmt.Sprint(more, " more places"))
	}
	if len(r.left) > 0 {
		r.provide("its other races do no harm (" + strings.Join(r.left, ", ") + ")")
	}
	r.Checked = len(r.Provided) == 0
}
