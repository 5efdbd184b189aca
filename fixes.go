package irqcheck

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/advice"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/question"
	"github.com/irqcheck/irqcheck/internal/search"
	"github.com/irqcheck/irqcheck/internal/textfile"
)

func (a *analysis) newAdviser() *advice.Adviser {
	return advice.New(advice.Project{
		Program: a.loaded.Program, Target: a.loaded.Target, Encoding: a.config.Encoding, ForTasks: a.loaded.Sections,
		Reads: a.loaded.Reads, IsVendor: a.config.IsVendor, Matters: a.explainer.Matters,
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
	finding *Finding
	// open has the members of the cause that are not known to be harmless, that of the finding first.
	open []*flow.Candidate
	// left has the places of those that may outlast the fix.
	left []string
}

// fix gives each cause that has an error a change of the sources, and checks the program once more with all of them.
func (a *analysis) fix(ctx context.Context, adviser *advice.Adviser, findings []Finding, outcomes []search.Outcome, curable []int) {
	defer a.timed("fixes")()
	var remedies []*remedy
	var causes [][]*flow.Candidate
	for _, i := range curable {
		f := &findings[i]
		if f.Severity != Error || outcomes[i].Class != 0 || slices.ContainsFunc(remedies, func(r *remedy) bool { return r.finding.Cause == f.Cause }) {
			continue
		}
		r := &remedy{finding: f, open: []*flow.Candidate{outcomes[i].Candidate}}
		for _, o := range outcomes {
			if o.Cause == f.Cause && o.Class == 0 {
				r.open = append(r.open, o.Live...)
			}
		}
		remedies, causes = append(remedies, r), append(causes, r.open)
	}
	var edits []Edit
	worthChecking := false
	for i, fix := range adviser.Fixes(causes) {
		diff, err := textfile.Diff(fix.Edits)
		if err != nil || diff == "" {
			continue // a file that has changed meanwhile gets no fix
		}
		remedies[i].finding.Fix, edits = &Fix{Edits: fix.Edits, Diff: diff}, append(edits, fix.Edits...)
		for _, c := range fix.Unguarded {
			remedies[i].leave(a.place(c.Key.Sites[0]))
		}
		worthChecking = worthChecking || len(fix.Unguarded) == 0
	}
	remedies = slices.DeleteFunc(remedies, func(r *remedy) bool { return r.finding.Fix == nil })
	if worthChecking {
		a.recheck(ctx, edits, remedies)
	}
	for _, r := range remedies {
		r.conclude(findings)
	}
}

func (r *remedy) leave(p Place) {
	if !slices.Contains(r.left, p.String()) {
		r.left = append(r.left, p.String())
	}
}

// provide adds a condition on which the fix is enough.
func (r *remedy) provide(condition string) {
	if fix := r.finding.Fix; !slices.Contains(fix.Provided, condition) {
		fix.Provided = append(fix.Provided, condition)
	}
}

// conclude hands the fix to every error of its cause.
func (r *remedy) conclude(findings []Finding) {
	const mostNamed = 3
	if more := len(r.left) - mostNamed; more > 0 {
		r.left = append(r.left[:mostNamed], fmt.Sprint(more, " more"))
	}
	if len(r.left) > 0 {
		r.provide("what races on it at " + strings.Join(r.left, ", ") + " does no harm")
	}
	fix := r.finding.Fix
	fix.Checked = len(fix.Provided) == 0
	for i := range findings {
		if f := &findings[i]; f.Cause == r.finding.Cause && f.Fails(Error) {
			f.Fix = fix
		}
	}
}

// identity is what stays of a candidate when the program is edited.
type identity struct {
	kind   Kind
	object string
	lines  [4]Place // with the action in place of the column
}

func (a *analysis) identityOf(c *flow.Candidate) identity {
	id := identity{kind: c.Key.Kind}
	if objects := a.loaded.Program.Objects; c.Key.Object != 0 {
		id.object = fmt.Sprint(objects[c.Key.Object].Name, c.Span.From)
	}
	for i, site := range c.Key.Sites {
		id.lines[i] = a.place(site)
		id.lines[i].Column = int(a.loaded.Program.Sites[site].Action)
	}
	return id
}

// recheckShare is the per cent of the usual work that the search gets, for what the static analysis leaves of the fixed causes.
const recheckShare = 5

// recheck analyses the edited program, and tells each remedy what is left of its cause and what is new.
func (a *analysis) recheck(ctx context.Context, edits []Edit, remedies []*remedy) {
	owners := map[identity]*remedy{}
	for _, c := range a.facts.Candidates {
		if c.Refuted == "" {
			owners[a.identityOf(c)] = nil
		}
	}
	for _, r := range remedies {
		for _, c := range r.open {
			for _, member := range c.Members() {
				owners[a.identityOf(member)] = r
			}
		}
	}
	config := a.config
	config.Dump, config.Progress, config.Shard = nil, nil, ""
	edited, err := analyse(ctx, config, flow.Options{Causes: true}, edits...)
	var outcomes []search.Outcome
	if err == nil {
		options := edited.searchOptions()
		options.Share, options.AnyArrivals = recheckShare, a.anyArrivals
		outcomes, _, err = search.Decide(ctx, edited.facts, slices.DeleteFunc(slices.Clone(edited.facts.Candidates), func(c *flow.Candidate) bool {
			owner, old := owners[edited.identityOf(c)]
			return c.Refuted != "" || old && (owner == nil || len(owner.left) > 0) || edited.isIdiom(c)
		}), options)
	}
	if err != nil {
		for _, r := range remedies {
			r.provide("the program passes a check with it, which could not be made: " + err.Error())
		}
		return
	}
	known := map[string]bool{}
	for _, f := range a.besideCandidates() {
		known[f.Reason] = true
	}
	news := slices.DeleteFunc(edited.besideCandidates(), func(f Finding) bool { return known[f.Reason] })
	for _, o := range outcomes {
		switch f, owner := edited.finding(ctx, o), owners[edited.identityOf(o.Candidate)]; {
		case !f.Fails(Warning) && !f.Open():
		case owner != nil:
			owner.leave(f.Place())
		default:
			news = append(news, f)
		}
	}
	for _, f := range news {
		blame(f, remedies)
	}
	if len(edited.loaded.Missing) > len(a.loaded.Missing) {
		blame(Finding{Reason: "it calls only functions that the project has"}, remedies)
	}
}

// blame puts a new finding down to the fixes that edit one of its files, or else to all.
func blame(f Finding, remedies []*remedy) {
	near := slices.DeleteFunc(slices.Clone(remedies), func(r *remedy) bool {
		return !slices.ContainsFunc(r.finding.Fix.Edits, func(e Edit) bool {
			return slices.ContainsFunc(f.Accesses, func(x Access) bool { return x.File == e.File })
		})
	})
	if len(near) == 0 {
		near = remedies
	}
	condition := f.Reason
	if len(f.Accesses) > 0 {
		condition = fmt.Sprintf("the new %s at %s does no harm", f.Title(), f.Place())
	}
	for _, r := range near {
		if len(r.finding.Fix.Provided) == 0 {
			r.provide(condition)
		}
	}
}

// besideCandidates returns the findings that need no search.
func (a *analysis) besideCandidates() []Finding {
	return slices.Concat(question.Omitted(a.facts), a.explainer.EndlessWaits())
}
