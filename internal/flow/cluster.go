package flow

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// Candidates grow with the third or fourth power of the accesses to one object. So they are first
// gathered as products, a succession times its intruders, and spelt out only as far as a quota goes.

// cluster is the candidates of one kind that differ only in the intruder's accesses.
type cluster struct {
	key      race.Key // without those sites
	products []product
	size     int // open candidates, at most
	// asked counts the victim's accesses on Options.Lines, and distance the instructions between them.
	asked, distance int
}

// product is a succession on some bytes, and the uses that conflict with it.
type product struct {
	*succession
	span, other ir.Span
	intruders   []*use
	// seconds conflict with the second access of a race.MultiVariable. Their contexts start in the same function as those of intruders.
	seconds []*use
}

// all yields the key of each candidate of a cluster, with what makes it up.
func (c *cluster) all() iter.Seq2[race.Key, intrusion] {
	return func(yield func(race.Key, intrusion) bool) {
		for i := range c.products {
			p := &c.products[i]
			for _, b := range p.intruders {
				key := c.key
				if key.Sites[1] = b.site; key.Kind == race.DataRace && b.site < key.Sites[0] {
					key.Sites[0], key.Sites[1] = b.site, key.Sites[0]
				}
				if p.seconds == nil && !yield(key, intrusion{p, b, nil}) {
					return
				}
				for _, second := range p.seconds {
					if key.Sites[2] = second.site; !yield(key, intrusion{p, b, second}) {
						return
					}
				}
			}
		}
	}
}

// intrusion is one element of a product.
type intrusion struct {
	*product
	intruder, second *use
}

func (l *lister) record(key race.Key, in intrusion) {
	if in.second == nil {
		l.intrusion(key, in.span, in.other, in.succession, in.intruder)
	} else {
		l.intrusion(key, in.span, in.other, in.succession, in.intruder, in.second)
	}
}

// sift returns the uses that conflict with a succession, and how many of them can come within it.
// It leaves out the others once enough refuted candidates have been seen.
func (l *lister) sift(kind race.Kind, s *succession, uses []*use, conflicts func(*use) bool) (kept []*use, open int) {
	l.tracer.steps += len(uses)
	all := l.thorough || l.refuted[kind] < l.mostRefuted
	l.sifted = l.sifted[:0]
	for _, b := range uses {
		if !conflicts(b) {
			continue
		}
		admitted := l.options.NoPruning || l.admits(s.exposure, s.first.context, b, kind)
		if admitted {
			open++
		}
		if admitted || all {
			l.sifted = append(l.sifted, b)
		}
	}
	if slices.Equal(l.sifted, uses) {
		return uses, open
	}
	return append([]*use(nil), l.sifted...), open
}

// gather notes the intrusions on a succession by single accesses.
func (l *lister) gather(key race.Key, at *location, s *succession, uses []*use, conflicts func(*use) bool) {
	intruders, open := l.sift(key.Kind, s, uses, conflicts)
	l.addProduct(key, product{succession: s, span: at.span, intruders: intruders}, open)
}

func (l *lister) addProduct(key race.Key, p product, open int) {
	if len(p.intruders) == 0 {
		return
	}
	l.refuted[key.Kind] += len(p.intruders)*max(len(p.seconds), 1) - open
	c := l.clusters[key]
	if c == nil {
		c = &cluster{key: key, distance: distance(p.first.sample.instr(), p.second.sample.instr())}
		for _, u := range []*use{p.first, p.second} {
			if l.options.Lines[u.Pos.Line] {
				c.asked++
			}
		}
		q := l.quotaOf(key)
		l.clusters[key], q.clusters = c, append(q.clusters, c)
	}
	c.products, c.size = append(c.products, p), c.size+open
}

// distance guesses how much two accesses have to do with each other: most if one closely follows the other in one function.
func distance(first, second *ir.Instr) int {
	d := int(second.ID - first.ID)
	if d >= 0 && first.Block.Func == second.Block.Func {
		return d
	}
	return math.MaxInt32/2 + max(d, -d)
}

// spellOut turns the clusters of one kind and object into candidates, the closest accesses first.
// Past the quota, each access is still listed with its closest partner in each pattern of reads and
// writes, which is linear. So no number of harmless pairs displaces an update or a torn access.
func (l *lister) spellOut(q *quota) {
	slices.SortStableFunc(q.clusters, func(a, b *cluster) int { return cmp.Or(b.asked-a.asked, a.distance-b.distance) })
	type role struct {
		site          ir.SiteID
		last, byWrite bool
	}
	seen, left := map[role]bool{}, []*cluster(nil)
	for _, c := range q.clusters {
		s := c.products[0].succession
		first, last := role{s.first.site, false, s.second.Writes()}, role{s.second.site, true, s.first.Writes()}
		novel := !seen[first] || !seen[last]
		if c.size > 0 {
			seen[first], seen[last] = true, true
		}
		switch wanted := novel || q.listed < l.mostListed(); {
		case wanted && l.options.Causes && c.key.Kind == race.MultiVariable && c.size > largestUnbundled && q.listed+c.size > l.Params.Flow.Members:
			l.bundle(c)
		case c.size == 0 || q.listed+c.size <= l.mostListed():
			for key, in := range c.all() {
				l.record(key, in)
			}
		default:
			if left = append(left, c); wanted {
				l.sample(c)
			}
		}
	}
	for _, c := range left {
		l.omit(q, c)
	}
}

// sample lists the candidates of a cluster for the first few accesses of each intruder.
func (l *lister) sample(c *cluster) {
	chosen, count := map[race.Key]bool{}, map[*Context]int{}
	for key, in := range c.all() {
		if b := in.intruder; !chosen[key] && count[b.context] < l.Params.Flow.Sample && l.admits(in.exposure, in.first.context, b, key.Kind) {
			chosen[key] = true
			count[b.context]++
		}
	}
	for key, in := range c.all() {
		if chosen[key] {
			l.record(key, in)
		}
	}
}

// omit notes the accesses of the candidates of a cluster that are not listed.
func (l *lister) omit(q *quota, c *cluster) {
	if c.key.Kind == race.MultiVariable {
		for _, p := range c.products {
			q.omit(p.span, p.other, p.first, p.second)
			q.omit(p.span, p.other, p.intruders...)
			q.omit(p.span, p.other, p.seconds...)
		}
		return
	}
	for key, in := range c.all() {
		// A data race belongs to the clusters of both its accesses, and the other one may have listed it.
		if key.Kind == race.DataRace && l.drafts[key] != nil {
			l.record(key, in)
		} else if l.drafts[key] == nil && l.admits(in.exposure, in.first.context, in.intruder, key.Kind) {
			q.omit(in.span, in.other, in.first, in.intruder, in.succession.second)
		}
	}
}
