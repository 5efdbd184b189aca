package summary

import (
	"math"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// part is a number of the monitor's. All but the last are unknowns that never change, so that one pass tries all their values.
type part int

const (
	firstByte part = iota + 1 // within its span
	lastByte
	firstSite
	firstIntrusion
	lastIntrusion
	intruder // the context
	lastSite
	// progress has a bit for the victim's first access, which in a race.Order is reset, and one for each intrusion since.
	progress
)

// monitor watches for the races of one topic.
type monitor struct {
	topic
	// sites has those that the candidates have in each part. Their places are their numbers.
	sites [lastSite + 1][]ir.SiteID
}

func sitesOf(c *flow.Candidate) [lastSite + 1]ir.SiteID {
	first, between, last := c.Key.Roles()
	return [...]ir.SiteID{firstSite: first, firstIntrusion: between[0], lastIntrusion: between[1], lastSite: last}
}

func newMonitor(t topic, candidates []*flow.Candidate) monitor {
	m := monitor{topic: t}
	for _, c := range candidates {
		for part, site := range sitesOf(c) {
			if site != 0 && !slices.Contains(m.sites[part], site) {
				m.sites[part] = append(m.sites[part], site)
			}
		}
	}
	return m
}

func (m *monitor) mayIntrude(site ir.SiteID) bool {
	return slices.Contains(m.sites[firstIntrusion], site) || slices.Contains(m.sites[lastIntrusion], site)
}

func (m *monitor) mayEnd(site ir.SiteID) bool {
	return slices.Contains(m.sites[firstSite], site) || slices.Contains(m.sites[lastSite], site)
}

// sides is the number of bytes in the race, and of the intrusions.
func (m *monitor) sides() int {
	if m.kind == race.MultiVariable {
		return 2
	}
	return 1
}

func (p *pass) widthOf(of part) int {
	values := 0
	switch of {
	case progress:
		return 1 + p.sides()
	case intruder:
		values = (p.sides() - 1) * len(p.Contexts)
	case firstByte, lastByte:
		values = int(p.spans[of-firstByte].To - p.spans[of-firstByte].From)
	default:
		values = len(p.sites[of])
	}
	return bits.Len(uint(max(values-1, 0)))
}

func (p *pass) unknown(of part) bdd.Word {
	return p.word(holder{part: of}, p.widthOf(of), ^uint64(0), bdd.Earlier)
}

func (p *pass) is(of part, number int) bdd.Node {
	if number < 0 {
		return bdd.False
	}
	return p.Equal(p.unknown(of), bdd.Constant(p.widthOf(of), uint64(number)))
}

func (p *pass) isSite(of part, site ir.SiteID) bdd.Node {
	return p.is(of, slices.Index(p.sites[of], site))
}

func (p *pass) progress(age bdd.Age) bdd.Word {
	return p.word(holder{part: progress}, p.widthOf(progress), ^uint64(0), age)
}

func (p *pass) progressVariables() (found []bdd.Variable) {
	for bit := range p.widthOf(progress) {
		found = append(found, bdd.At(p.slot(holder{part: progress}, bit), bdd.Now))
	}
	return found
}

// holds reports whether a candidate is among some races.
func (p *pass) holds(races bdd.Node, c *flow.Candidate) bool {
	asked := bdd.True
	for of, site := range sitesOf(c) {
		if site != 0 {
			asked = p.And(asked, p.isSite(part(of), site))
		}
	}
	spans := spansOf(c)
	for side, span := range spans[:p.sides()] {
		asked = p.And(asked, p.liesIn(side, span.From, span.To))
	}
	return p.And(races, asked) != bdd.False
}

// hit is when an access may touch a byte of the race, when it is sure to, and when the whole that it is a piece of is sure to.
type hit struct{ may, must, covers bdd.Node }

// aim returns when the address of an access has some bits, of those that it may ever have.
type aim func(bits uint64) bdd.Node

// anywhere is the aim of an access that has only one address, or that is not the victim's and is not followed.
func anywhere(uint64) bdd.Node { return bdd.True }

// hitOf goes through the offsets that an access may have. Arithmetic on all addresses would cost far more.
func (p *pass) hitOf(o *operation, intruding bool, at aim, side int) hit {
	span, h := p.spans[side], hit{bdd.False, bdd.False, bdd.False}
	own := slices.IndexFunc(o.address.Parts, func(part value.Part) bool { return part.Object == span.Object })
	if own < 0 {
		return h
	}
	size, before, after := int64(o.Size), int64(o.Before), int64(o.After)
	offsets := p.offsetsOf(o.address.Parts[own])
	width, others := p.addressWidth(o), strays(o.address, own)
	least, most := offsets.Bounds()
	for offset := max(span.From-size-after+1, int64(min(least, math.MaxInt64))); offset < span.To+before && uint64(offset) <= most && !p.hasToStop(); offset++ {
		if !offsets.Has(uint64(offset)) {
			continue
		}
		bits := (p.Program.Objects[span.Object].Address + uint64(offset)) & ir.Mask(width)
		there := at(bits)
		piece := p.And(there, p.liesIn(side, offset, offset+size))
		inside := offset >= before && offset+size+after <= p.Lasting(span.Object)
		mayStray := slices.ContainsFunc(others, func(n value.Number) bool { return n.Resize(width).Has(bits) })
		if h.may = p.Or(h.may, piece); !intruding && inside && !mayStray {
			h.must, h.covers = p.Or(h.must, piece), p.Or(h.covers, p.And(there, p.liesIn(side, offset-before, offset+size+after)))
		}
	}
	return h
}

// addressWidth returns how many low bits tell apart the addresses at which an access may touch the race, from each other and from all else.
func (p *pass) addressWidth(o *operation) int {
	width, known := p.widths[o]
	if known {
		return width
	}
	for own, part := range o.address.Parts {
		if part.Object != p.spans[0].Object && part.Object != p.spans[1].Object {
			continue
		}
		width = max(width, bits.Len64(p.offsetsOf(part).Span))
		for width < p.Program.PointerBits && slices.ContainsFunc(strays(o.address, own), func(n value.Number) bool {
			return width == 0 || !n.Resize(width).Meet(part.Bits.Resize(width)).Empty()
		}) {
			width += 4
		}
	}
	p.widths[o] = min(width, p.Program.PointerBits)
	return p.widths[o]
}

// strays returns the bits that an address may have with another origin than that of one of its parts, or with none.
func strays(address value.Value, own int) (found []value.Number) {
	for i, part := range address.Parts {
		if i != own {
			found = append(found, part.Bits)
		}
	}
	if !address.Plain.Empty() {
		found = append(found, address.Plain)
	}
	return found
}

// liesIn returns where one byte of the race lies from one offset up to, but without, another.
func (p *pass) liesIn(side int, from, to int64) bdd.Node {
	span := p.spans[side]
	if from, to = max(from, span.From), min(to, span.To); from >= to {
		return bdd.False
	}
	return p.Between(p.unknown(firstByte+part(side)), uint64(from-span.From), uint64(to-1-span.From))
}

// observe returns how an access changes the progress, and when it completes a race.
func (p *pass) observe(o *operation, intruding bool, at aim) (change, completes bdd.Node) {
	var hits []hit
	for side := range p.sides() {
		hits = append(hits, p.hitOf(o, intruding, at, side))
	}
	now, next := p.progress(bdd.Now), p.progress(bdd.Next)
	if intruding {
		return p.intrusion(o, hits, now, next), bdd.False
	}
	first, last := hits[0], hits[len(hits)-1]
	begins := p.And(first.may, p.isSite(firstSite, o.Site))
	completes = p.All(last.may, p.isSite(lastSite, o.Site), p.All(now...))
	if p.kind == race.MultiVariable {
		begins, completes = p.And(begins, last.covers.Not()), p.And(completes, first.covers.Not())
	}
	// Any first access may be the one. An execution is dropped once another of the victim's follows that.
	passes := p.And(p.And(now[0], p.Or(first.must, last.must)).Not(), p.Equal(now, next))
	return p.Or(passes, p.All(now[0].Not(), begins, p.Equal(next, bdd.Constant(len(next), 1)))), completes
}

// intrusion lets an access count or not, so that the states without one are alike for all sites.
func (p *pass) intrusion(o *operation, hits []hit, now, next bdd.Word) bdd.Node {
	change, counts := p.Same(now[0], next[0]), now[0]
	if p.kind == race.MultiVariable {
		counts = p.And(counts, p.is(intruder, slices.IndexFunc(p.Contexts, func(c *flow.Context) bool { return c.Func == o.in.context.Func })))
	}
	for side, h := range hits {
		made := p.All(counts, h.may, p.isSite(firstIntrusion+part(side), o.Site), next[1+side])
		change = p.And(change, p.Or(p.Same(now[1+side], next[1+side]), made))
	}
	return change
}
