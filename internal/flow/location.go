package flow

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// location is bytes of one object that all accesses treat alike.
type location struct {
	span    ir.Span // the least that holds them
	parties []*party
}

// party is what one context does to a location.
type party struct {
	context  *Context
	accesses []*access
	uses     []*use
	writes   bool
}

func (l *location) partyOf(c *Context) *party {
	for _, p := range l.parties {
		if p.context == c {
			return p
		}
	}
	return nil
}

// group is the accesses that have one footprint.
type group struct {
	footprint
	accesses []*access
}

// locationsOf splits an object into the locations on which two activations may conflict.
// With all set, it also keeps those that one activation has to itself.
func (f *Facts) locationsOf(id ir.ObjectID, all bool) []*location {
	accesses := f.usage[id].accesses
	if !all && !contested(accesses) {
		return nil
	}
	groups, cuts := groupByFootprint(accesses)
	if id == ir.Device {
		for address, b := range f.hardware.Bytes {
			if b.Private {
				cuts = append(cuts, int64(address), int64(address)+1)
			}
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	s := splitter{object: id, groups: groups, known: map[string]*location{}}
	var active []int
	for i, next := 0, 0; i+1 < len(cuts); i++ {
		for ; next < len(groups) && groups[next].first == cuts[i]; next++ {
			active = append(active, next)
		}
		active = slices.DeleteFunc(active, func(g int) bool { return groups[g].end() <= cuts[i] })
		if id != ir.Device || !f.hardware.Bytes[uint64(cuts[i])].Private {
			s.split(cuts[i], cuts[i+1], active)
		}
	}
	return slices.DeleteFunc(s.locations, func(l *location) bool { return !all && !l.contested() })
}

func contested(accesses []*access) bool {
	var written, shared bool
	for _, a := range accesses {
		written, shared = written || a.Writes(), shared || a.context.Many || a.context != accesses[0].context
	}
	return written && shared
}

func (l *location) contested() bool {
	return (len(l.parties) > 1 || l.parties[0].context.Many) && slices.ContainsFunc(l.parties, func(p *party) bool { return p.writes })
}

// groupByFootprint returns the groups by rising first byte, and the offsets at which they begin and end.
func groupByFootprint(accesses []*access) (groups []group, cuts []int64) {
	accesses = slices.Clone(accesses)
	slices.SortStableFunc(accesses, func(a, b *access) int {
		p, q := a.at, b.at
		return cmp.Or(cmp.Compare(p.first, q.first), cmp.Compare(p.last, q.last), cmp.Compare(p.stride, q.stride), cmp.Compare(p.size, q.size))
	})
	for start, end := 0, 0; start < len(accesses); start = end {
		p := accesses[start].at
		for end < len(accesses) && accesses[end].at == p {
			end++
		}
		groups, cuts = append(groups, group{p, accesses[start:end]}), append(cuts, p.first, p.end())
	}
	return groups, cuts
}

type splitter struct {
	object    ir.ObjectID
	groups    []group
	known     map[string]*location // by the groups that touch it
	locations []*location
}

// split classifies a stretch in which no footprint begins or ends. The pattern repeats, so one period is enough.
func (s *splitter) split(from, to int64, active []int) {
	const longestPeriod = 1 << 12
	period := int64(1)
	for _, g := range active {
		if p := s.groups[g].footprint; !p.dense() && period <= longestPeriod {
			period *= min(p.stride/int64(value.GCD(uint64(period), uint64(p.stride))), 2*longestPeriod)
		}
	}
	if period > longestPeriod && to-from > longestPeriod {
		s.add(from, to, active)
		return
	}
	var touching []int
	for offset := from; offset < min(to, from+period); offset++ {
		touching = touching[:0]
		for _, g := range active {
			if s.groups[g].touches(offset) {
				touching = append(touching, g)
			}
		}
		s.add(offset, offset+(to-1-offset)/period*period+1, touching)
	}
}

func (s *splitter) add(from, to int64, groups []int) {
	if len(groups) == 0 {
		return
	}
	var name []byte
	for _, g := range groups {
		name = binary.AppendUvarint(name, uint64(g))
	}
	if l := s.known[string(name)]; l != nil {
		l.span.To = max(l.span.To, to)
		return
	}
	var accesses []*access
	for _, g := range groups {
		accesses = append(accesses, s.groups[g].accesses...)
	}
	l := newLocation(ir.Span{Object: s.object, From: from, To: to}, accesses)
	s.known[string(name)], s.locations = l, append(s.locations, l)
}

func newLocation(span ir.Span, accesses []*access) *location {
	l := &location{span: span}
	slices.SortStableFunc(accesses, func(a, b *access) int { return cmp.Or(a.context.ID-b.context.ID, int(a.site-b.site)) })
	var p *party
	for _, a := range accesses {
		if p == nil || p.context != a.context {
			p = &party{context: a.context}
			l.parties = append(l.parties, p)
		}
		if len(p.uses) == 0 || p.uses[len(p.uses)-1] != a.use {
			p.uses = append(p.uses, a.use)
		}
		p.accesses, p.writes = append(p.accesses, a), p.writes || a.Writes()
	}
	return l
}
