package question

import (
	"cmp"
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// index makes the cost of a question independent of the size of the program.
type index struct {
	facts   *flow.Facts
	program *ir.Program
	paths   *paths

	sitesIn    map[string][]ir.SiteID // by file, in the order of their lines
	sitesNamed map[string][]ir.SiteID // accesses, by the first name in their text
	objects    map[string][]*ir.Object
	reached    map[ir.SiteID]flow.Access
	accessesTo map[ir.ObjectID][]ir.SiteID
	bySite     map[ir.SiteID][]*flow.Candidate
	byObject   map[ir.ObjectID][]*flow.Candidate
}

func newIndex(facts *flow.Facts, sources []string, questions []Question) *index {
	x := &index{
		facts: facts, program: facts.Program,
		sitesIn: map[string][]ir.SiteID{}, sitesNamed: map[string][]ir.SiteID{}, objects: map[string][]*ir.Object{},
		reached: map[ir.SiteID]flow.Access{}, accessesTo: map[ir.ObjectID][]ir.SiteID{},
		bySite: map[ir.SiteID][]*flow.Candidate{}, byObject: map[ir.ObjectID][]*flow.Candidate{},
	}
	x.addSites()
	x.addObjects()
	for _, c := range facts.Candidates {
		for _, site := range sitesOf(c) {
			x.bySite[site] = appendNew(x.bySite[site], c)
		}
		for _, object := range []ir.ObjectID{c.Key.Object, c.Key.Other} {
			x.byObject[object] = appendNew(x.byObject[object], c)
		}
	}
	files := slices.AppendSeq(slices.Clone(sources), maps.Keys(x.sitesIn))
	slices.Sort(files)
	x.paths = newPaths(slices.Compact(files), questions)
	return x
}

func (x *index) addSites() {
	for i := 1; i < len(x.program.Sites); i++ {
		id, site := ir.SiteID(i), &x.program.Sites[i]
		x.sitesIn[site.Pos.File] = append(x.sitesIn[site.Pos.File], id)
		if x.isAccess(id) {
			root := rootName(site.Text)
			x.sitesNamed[root] = append(x.sitesNamed[root], id)
		}
	}
	for _, sites := range x.sitesIn {
		slices.SortStableFunc(sites, func(a, b ir.SiteID) int { return x.site(a).Pos.Line - x.site(b).Pos.Line })
	}
}

func (x *index) addObjects() {
	for _, object := range x.program.Objects {
		if object != nil && object.Storage != ir.Code && object.Storage != ir.Fixed {
			x.objects[object.Name] = append(x.objects[object.Name], object)
		}
	}
	for _, access := range x.facts.Accesses() {
		if !x.isAccess(access.Site) {
			continue
		}
		x.reached[access.Site] = access
		for _, span := range access.Spans {
			x.accessesTo[span.Object] = appendNew(x.accessesTo[span.Object], access.Site)
		}
	}
}

// appendNew appends an element unless it is the last already.
func appendNew[T comparable](list []T, element T) []T {
	if len(list) > 0 && list[len(list)-1] == element {
		return list
	}
	return append(list, element)
}

func (x *index) site(id ir.SiteID) *ir.Site { return &x.program.Sites[id] }

func (x *index) isAccess(id ir.SiteID) bool {
	site := x.site(id)
	return !site.Hidden && (site.Action == ir.Reads || site.Action == ir.Writes)
}

// op returns read or write, or nothing for a site that is no access.
func (x *index) op(id ir.SiteID) string { return opOf(x.site(id)) }

func opOf(site *ir.Site) string {
	switch site.Action {
	case ir.Reads:
		return "read"
	case ir.Writes:
		return "write"
	default:
		return ""
	}
}

// around splits the sites of a file into those above a line, on it, and below it.
func (x *index) around(file string, line int) (above, on, below []ir.SiteID) {
	sites := x.sitesIn[file]
	start, _ := slices.BinarySearchFunc(sites, line, func(id ir.SiteID, line int) int { return cmp.Compare(x.site(id).Pos.Line, line) })
	end := start
	for end < len(sites) && x.site(sites[end]).Pos.Line == line {
		end++
	}
	return sites[:start], sites[start:end], sites[end:]
}

// touching returns the accesses that may touch a byte of the spans.
func (x *index) touching(spans []ir.Span) []ir.SiteID {
	var sites []ir.SiteID
	for _, object := range objectsOf(spans) {
		for _, id := range x.accessesTo[object] {
			if overlap(spans, x.reached[id].Spans...) {
				sites = append(sites, id)
			}
		}
	}
	return sites
}

func objectsOf(spans []ir.Span) []ir.ObjectID {
	var objects []ir.ObjectID
	for _, span := range spans {
		objects = append(objects, span.Object)
	}
	slices.Sort(objects)
	return slices.Compact(objects)
}

func overlap(spans []ir.Span, others ...ir.Span) bool {
	return slices.ContainsFunc(spans, func(span ir.Span) bool { return slices.ContainsFunc(others, span.Overlaps) })
}

func sitesOf(c *flow.Candidate) []ir.SiteID {
	sites := c.Key.Sites[:]
	if unused := slices.Index(sites, 0); unused >= 0 {
		return sites[:unused]
	}
	return sites
}
