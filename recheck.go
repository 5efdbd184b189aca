package irqcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/advice"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/search"
)

// identity is what stays of a candidate when the program is edited.
type identity struct {
	kind  Kind
	bytes string
	lines [4]Place // with the action in place of the column
}

func (a *analysis) identityOf(c *flow.Candidate) identity {
	id := identity{kind: c.Key.Kind, bytes: a.bytesOf(c)}
	for i, site := range c.Key.Sites {
		id.lines[i] = a.place(site)
		id.lines[i].Column = int(a.loaded.Program.Sites[site].Action)
	}
	return id
}

func (a *analysis) bytesOf(c *flow.Candidate) string {
	if c.Key.Object == 0 {
		return ""
	}
	return fmt.Sprint(a.loaded.Program.Objects[c.Key.Object].Name, " ", c.Span.From)
}

// recheck analyses the edited program, and tells each remedy what is left of its cause and what is new.
func (a *analysis) recheck(ctx context.Context, remedies []*remedy) error {
	if len(remedies) == 0 {
		return nil
	}
	options := a.searchOptions()
	if !options.Affords(a.facts) {
		return errors.New("a program of this size needs a larger --timeout for that")
	}
	var edits []Edit
	owners, byBytes := map[identity]*remedy{}, map[string]*remedy{}
	for _, c := range a.facts.Candidates {
		if c.Refuted == "" {
			owners[a.identityOf(c)] = nil
		}
	}
	for _, r := range remedies {
		edits = append(edits, r.Edits...)
		members := r.errors
		if len(r.left) == 0 {
			members = slices.Concat(r.Core, r.Rest)
		}
		for _, c := range members {
			for _, member := range c.Members() {
				owners[a.identityOf(member)] = r
			}
			if len(r.left) == 0 {
				byBytes[a.bytesOf(c)] = r
			}
		}
	}
	config := a.config
	config.Dump, config.Progress = nil, nil
	edited, err := analyse(ctx, config, flow.Options{Causes: true}, edits...)
	if err != nil {
		return err
	}
	// A critical section adds no interleaving. A race that seems new on other data has only not been listed before.
	suspects := slices.DeleteFunc(slices.Clone(edited.facts.Candidates), func(c *flow.Candidate) bool {
		id := edited.identityOf(c)
		owner, old := owners[id]
		if !old && advice.Cures(edited.loaded.Program, c.Key.Kind) {
			owner, old = byBytes[id.bytes], true
			owners[id] = owner
		}
		return c.Refuted != "" || old && owner == nil || edited.isIdiom(c)
	})
	options = edited.searchOptions()
	options.Share, options.AnyArrivals = edited.facts.Params.Search.RecheckShare, a.anyArrivals
	outcomes, _, err := search.Decide(ctx, edited.facts, edited.explainer.Worthwhile(suspects), options)
	for _, o := range outcomes {
		switch f, owner := edited.finding(ctx, o), owners[edited.identityOf(o.Candidate)]; {
		case !f.Fails(Warning) && !f.Open():
		case owner != nil:
			owner.leave(f.Place())
			owner.falters = owner.falters || f.Fails(Error) ||
				slices.ContainsFunc(owner.errors, func(c *flow.Candidate) bool { return a.identityOf(c) == edited.identityOf(o.Candidate) })
		default:
			blame(f, remedies)
		}
	}
	before := a.besideCandidates()
	for _, f := range edited.besideCandidates() {
		if !slices.ContainsFunc(before, func(old Finding) bool { return old.Reason == f.Reason }) {
			blame(f, remedies)
		}
	}
	if len(edited.loaded.Missing) > len(a.loaded.Missing) {
		return errors.New("it calls a function that the project lacks")
	}
	return err
}

// blame puts a new finding down to the fixes that edit one of its files, or else to all.
func blame(f Finding, remedies []*remedy) {
	near := slices.DeleteFunc(slices.Clone(remedies), func(r *remedy) bool {
		return !slices.ContainsFunc(r.Edits, func(e Edit) bool {
			return slices.ContainsFunc(f.Accesses, func(x Access) bool { return x.File == e.File })
		})
	})
	if len(near) == 0 {
		near = remedies
	}
	for _, r := range near {
		if len(r.Provided) == 0 {
			r.provide(fmt.Sprintf("the new %s at %s does no harm", f.Title(), f.Place()))
		}
	}
}
