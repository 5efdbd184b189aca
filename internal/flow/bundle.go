package flow

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// largestUnbundled is how many ways to come between the same two accesses are told apart.
const largestUnbundled = 8

// Bundle is the MultiVariable candidates that one stands for.
type Bundle struct {
	Members []*Candidate
	ByKey   map[race.Key]*Candidate
	sites   [4]map[ir.SiteID]bool
	cluster *cluster // if not nil, stands for Members and ByKey
}

// Member returns the candidate itself or the one in its bundle that has a key, or nil.
func (c *Candidate) Member(key race.Key) *Candidate {
	switch b := c.Bundle; {
	case b == nil && key == c.Key:
		return c
	case b == nil:
		return nil
	case b.cluster == nil:
		return b.ByKey[key]
	}
	whole := key
	whole.Sites[1], whole.Sites[2] = 0, 0
	if whole != c.Bundle.cluster.key || !slices.ContainsFunc(c.Bundle.cluster.products, func(p product) bool {
		return hasSite(p.intruders, key.Sites[1]) && hasSite(p.seconds, key.Sites[2])
	}) {
		return nil
	}
	return c.withKey(key)
}

func hasSite(uses []*use, site ir.SiteID) bool {
	return slices.ContainsFunc(uses, func(u *use) bool { return u.site == site })
}

// withKey returns a member with the bytes, pairs and scopes of the whole bundle, which include its own.
func (c *Candidate) withKey(key race.Key) *Candidate {
	member := *c
	member.Key, member.Bundle = key, nil
	return &member
}

// bundle lists a cluster as one candidate, without spelling out its members.
func (l *lister) bundle(c *cluster) {
	b := &Bundle{sites: [4]map[ir.SiteID]bool{1: {}, 2: {}}, cluster: &cluster{key: c.key}}
	key := c.key
	for _, p := range c.products {
		barred := func(u *use) bool { return !l.options.NoPruning && !l.admits(p.exposure, p.first.context, u, key.Kind) }
		for role, uses := range []*[]*use{&p.intruders, &p.seconds} {
			if slices.ContainsFunc(*uses, barred) {
				*uses = slices.DeleteFunc(slices.Clone(*uses), barred)
			}
			for _, u := range *uses {
				b.sites[1+role][u.site] = true
			}
		}
		if len(p.intruders) > 0 && len(p.seconds) > 0 {
			b.cluster.products = append(b.cluster.products, p)
		}
	}
	first := b.cluster.products[0]
	key.Sites[1], key.Sites[2] = first.intruders[0].site, first.seconds[0].site
	d := l.draft(key, true)
	d.Bundle = b
	for _, p := range b.cluster.products {
		d.add(p.succession, p.span, p.other, func(exposure) bool { return true })
		for _, u := range slices.Concat(p.intruders, p.seconds) {
			d.addPair(p.first.context, u.context)
		}
	}
}

// Members returns those of its bundle, or else the candidate itself.
func (c *Candidate) Members() (members []*Candidate) {
	switch {
	case c.Bundle == nil:
		return []*Candidate{c}
	case c.Bundle.cluster == nil:
		return c.Bundle.Members
	}
	seen := map[race.Key]bool{}
	for key := range c.Bundle.cluster.all() {
		if !seen[key] {
			seen[key], members = true, append(members, c.withKey(key))
		}
	}
	return members
}

// HasSite reports whether a site is, or can be, number role of the candidate's key.
func (c *Candidate) HasSite(role int, site ir.SiteID) bool {
	return c.Key.Sites[role] == site || c.Bundle != nil && c.Bundle.sites[role][site]
}

// Bundled replaces open MultiVariable candidates that differ only in the intruder's accesses, where
// there are many, by one that happens if any of them does. A handler with n accesses to a structure
// has n² ways to come between two of the victim's, and the cure for all is the same. Candidates
// are bundled only if class gives the same for them.
func Bundled(candidates []*Candidate, class func(*Candidate) bool) []*Candidate {
	type family struct {
		key   race.Key
		class bool
	}
	familyOf := func(c *Candidate) family {
		key := c.Key
		key.Sites[1], key.Sites[2] = 0, 0
		return family{key: key}
	}
	sizes := map[family]int{}
	for _, c := range candidates {
		if c.Key.Kind == race.MultiVariable && c.Refuted == "" {
			sizes[familyOf(c)]++
		}
	}
	var kept []*Candidate
	bundles := map[family]*Candidate{}
	for _, c := range candidates {
		f := familyOf(c)
		if sizes[f] <= largestUnbundled || c.Refuted != "" {
			kept = append(kept, c)
			continue
		}
		if f.class = class(c); bundles[f] == nil {
			bundles[f] = &Candidate{Key: c.Key, Span: c.Span, Other: c.Other, Bundle: &Bundle{
				ByKey: map[race.Key]*Candidate{}, sites: [4]map[ir.SiteID]bool{1: {}, 2: {}},
			}}
			kept = append(kept, bundles[f])
		}
		bundles[f].absorb(c)
	}
	return kept
}

func (c *Candidate) absorb(member *Candidate) {
	b := c.Bundle
	b.Members, b.ByKey[member.Key] = append(b.Members, member), member
	b.sites[1][member.Key.Sites[1]], b.sites[2][member.Key.Sites[2]] = true, true
	c.Span, c.Other = c.Span.Hull(member.Span), c.Other.Hull(member.Other)
	c.Pairs, c.Scopes = union(c.Pairs, member.Pairs), union(c.Scopes, member.Scopes)
	c.successions = union(c.successions, member.successions)
	c.MoreScopes, c.Incomplete = c.MoreScopes || member.MoreScopes, cmp.Or(c.Incomplete, member.Incomplete)
}

func union[T comparable](set, more []T) []T {
	for _, element := range more {
		if !slices.Contains(set, element) {
			set = append(set, element)
		}
	}
	return set
}
