package summary

import (
	"math"
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// part is a number of the monitor's. All but the last are unknowns that never change, so that one pass tries all their values.
type part int

const (
	firstByte part = iota + 1 // within its span
	lastByte
	intruder // the context
	site0    // and the other three of the key
	_
	_
	_
	// progress has the marks.
	progress
)

// monitor watches for the races of one topic.
type monitor struct {
	topic
	// sites has those that the candidates have at each place of the key. Their indices are their numbers.
	sites [4][]ir.SiteID
}

// sitesOf returns the sites that can be at one place of a candidate's key.
func (x *program) sitesOf(c *flow.Candidate, role int) (sites []ir.SiteID) {
	if site := c.Key.Sites[role]; site != 0 {
		sites = append(sites, site)
	}
	if c.Bundle != nil {
		for _, o := range slices.Concat(x.touching(c.Span), x.touching(c.Other)) {
			if c.HasSite(role, o.Site) && !slices.Contains(sites, o.Site) {
				sites = append(sites, o.Site)
			}
		}
	}
	return sites
}

func (x *program) newMonitor(t topic, candidates []*flow.Candidate) monitor {
	m := monitor{topic: t}
	for _, c := range candidates {
		for role := range m.sites {
			for _, site := range x.sitesOf(c, role) {
				if !slices.Contains(m.sites[role], site) {
					m.sites[role] = append(m.sites[role], site)
				}
			}
		}
	}
	return m
}

// leadsTo reports whether an access at a site can set one of some marks.
func (m *monitor) leadsTo(site ir.SiteID, marks defect.Marks) bool {
	for role, sites := range m.sites {
		if m.automaton.Needs(marks)&defect.Site(role) != 0 && slices.Contains(sites, site) {
			return true
		}
	}
	return false
}

func (m *monitor) mayIntrude(site ir.SiteID) bool { return m.leadsTo(site, defect.SawX|defect.SawY) }
func (m *monitor) mayEnd(site ir.SiteID) bool     { return m.leadsTo(site, defect.Begun|defect.Done) }

// sides is the number of bytes in the race, and of the intrusions.
func (m *monitor) sides() int { return bits.OnesCount8(uint8(m.automaton.Kept())) - 1 }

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
		values = len(p.sites[of-site0])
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

func (p *pass) isSite(role int, site ir.SiteID) bdd.Node {
	return p.is(site0+part(role), slices.Index(p.sites[role], site))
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
	for role := range p.sides() + 2 {
		some := bdd.False
		for _, site := range p.sitesOf(c, role) {
			some = p.Or(some, p.isSite(role, site))
		}
		if c.Key.Sites[role] != 0 {
			asked = p.And(asked, some)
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

// event is an access as the monitor sees it.
type event struct {
	logic
	o         *operation
	intruding bool
	x, y      hit
}

func (e event) May(fact defect.Facts) bdd.Node {
	switch {
	case fact&defect.Sites != 0:
		return e.isSite(bits.TrailingZeros32(uint32(fact)), e.o.Site)
	case fact == defect.Own, fact == defect.Foreign && !e.intruding:
		return e.Bool(fact == defect.Own && !e.intruding)
	case fact == defect.Foreign && e.sides() > 1: // both intrusions are by one function
		return e.is(intruder, slices.IndexFunc(e.Contexts, func(c *flow.Context) bool { return c.Func == e.o.in.context.Func }))
	case fact == defect.TouchesX:
		return e.x.may
	case fact == defect.TouchesY:
		return e.y.may
	default:
		return bdd.True
	}
}

func (e event) Must(fact defect.Facts) bdd.Node {
	switch {
	case fact == defect.Own:
		return e.Bool(!e.intruding)
	case fact == defect.TouchesX, fact == defect.Overwrites && e.o.Op != ir.Load:
		return e.x.must
	case fact == defect.TouchesY:
		return e.y.must
	case fact == defect.SpansX:
		return e.x.covers
	case fact == defect.SpansY:
		return e.y.covers
	default:
		return bdd.False
	}
}

// observe returns how an access changes the progress, and when it completes a race.
func (p *pass) observe(o *operation, intruding bool, at aim) (change, completes bdd.Node) {
	e := event{logic: logic{p}, o: o, intruding: intruding, x: p.hitOf(o, intruding, at, 0)}
	if p.sides() > 1 {
		e.y = p.hitOf(o, intruding, at, 1)
	}
	now, next := p.progress(bdd.Now), p.progress(bdd.Next)
	state := defect.Always[bdd.Node](e, 0)
	copy(state[:], now)
	effect := defect.Observe(p.automaton, &state, e)
	// A mark may be set or not, so that the states without it are alike for all sites.
	change = p.And(p.And(now[0], effect.Drops).Not(), p.Same(now[0], next[0]))
	for i := 1; i < len(now); i++ {
		change = p.And(change, p.Or(p.Same(now[i], next[i]), p.And(effect.Sets[i], next[i])))
	}
	// Any first access may be the one, so an execution is dropped with its marks.
	return p.Or(change, p.All(now[0].Not(), effect.Sets[0], p.Equal(next, bdd.Constant(len(next), 1)))), effect.Completes
}
