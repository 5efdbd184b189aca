package result

import (
	"cmp"
	"slices"
	"strings"
)

// Group is the findings that a report shows together, the most urgent first: those that happen
// for one cause, or those that do not for one reason. Each answer of a triage stands alone.
type Group []*Finding

// Causes counts the causes that happen and are not suppressed, each by its most urgent finding.
type Causes struct {
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
	Vendor   int `json:"vendor,omitempty"` // how many of the errors and warnings lie wholly in vendor code
}

// Groups gathers findings, in the order in which each group first occurs.
func Groups(findings []Finding) []Group {
	type key struct {
		verdict           Verdict // so that a refuted finding never hides among real ones
		suppressed, cause string
		vendor            bool
		warning           *Link
	}
	var groups []Group
	index := map[key]int{}
	for i := range findings {
		f := &findings[i]
		k := key{suppressed: f.Suppressed, cause: f.Cause, warning: f.Warning}
		if !f.Verdict.Happens() {
			k.verdict, k.cause, k.vendor = f.Verdict, f.Reason, f.Vendor
		}
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], f)
	}
	return groups
}

// Vendor reports whether no finding of the group touches the user's own code.
func (g Group) Vendor() bool {
	return !slices.ContainsFunc(g, func(f *Finding) bool { return !f.Vendor })
}

// Also lists, in source order, the lines at which the cause is open and has no finding of its own.
func (g Group) Also() []Place {
	var places []Place
	for _, f := range g {
		places = append(places, f.Also...)
	}
	slices.SortFunc(places, comparePlaces)
	return slices.CompactFunc(places, func(a, b Place) bool { return a.File == b.File && a.Line == b.Line })
}

// Add counts one group.
func (c *Causes) Add(g Group) {
	switch f := g[0]; {
	case f.Fails(Error):
		c.Errors++
	case f.Fails(Warning):
		c.Warnings++
	case f.Fails(Note):
		c.Notes++
	}
	if g[0].Fails(Warning) && g.Vendor() {
		c.Vendor++
	}
}

// Subject is the cause of a finding for which no search has named one: its variables, or else its kind and place.
func (f *Finding) Subject() string {
	var roots []string
	for _, variable := range f.Variables {
		roots = append(roots, Root(variable))
	}
	if slices.Sort(roots); len(roots) == 0 && len(f.Accesses) > 0 {
		return string(f.Kind) + " at " + f.Accesses[0].String()
	}
	return cmp.Or(strings.Join(slices.Compact(roots), " and "), string(f.Kind))
}

// Root returns the object of a name such as pos.x or buf[3].
func Root(variable string) string { return variable[:strings.IndexAny(variable+".", ".[")] }
