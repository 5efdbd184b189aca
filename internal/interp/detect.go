package interp

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// detector holds what to look for and what has been seen. Forks of a machine share it;
// what depends on the execution so far is in the watch of each activation.
type detector struct {
	sites  []ir.Site
	wanted func(race.Key) bool
	spans  []ir.Span // nil for all

	accessOrder, multiVariable, torn, order, dataRace bool

	related   relation
	wakeTests map[ir.SiteID]bool
	gateBits  map[place]uint8

	extended     []note // the last result of extend
	seen         map[race.Key]bool
	observations []Observation
}

func setOf[T comparable](members []T) map[T]bool {
	set := make(map[T]bool, len(members))
	for _, member := range members {
		set[member] = true
	}
	return set
}

func newDetector(p *ir.Program, options Options, related func() relation) *detector {
	kinds, objects, keys := options.Kinds, options.Objects, setOf(options.Keys)
	for _, key := range options.Keys {
		if len(options.Kinds) == 0 && !slices.Contains(kinds, key.Kind) {
			kinds = append(slices.Clip(kinds), key.Kind)
		}
	}
	wants := func(kind race.Kind) bool { return len(kinds) == 0 || slices.Contains(kinds, kind) }
	d := &detector{
		sites:       p.Sites,
		wanted:      func(key race.Key) bool { return wants(key.Kind) && (len(keys) == 0 || keys[key]) },
		accessOrder: wants(race.AccessOrder), multiVariable: wants(race.MultiVariable),
		torn: wants(race.Torn), order: wants(race.Order), dataRace: wants(race.DataRace),
		wakeTests: map[ir.SiteID]bool{}, gateBits: map[place]uint8{},
		seen: map[race.Key]bool{},
	}
	if len(objects) == 0 {
		objects = objectsOf(options.Keys)
	}
	if d.spans = options.Spans; d.spans == nil {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(objects))) {
			d.spans = append(d.spans, ir.Span{Object: id, From: math.MinInt64, To: math.MaxInt64})
		}
	}
	if d.multiVariable {
		d.related = related()
	}
	d.index(p, wants)
	return d
}

func objectsOf(keys []race.Key) []ir.ObjectID {
	var objects []ir.ObjectID
	for _, key := range keys {
		objects = append(objects, key.Object, key.Other)
	}
	return objects
}

func (d *detector) index(p *ir.Program, wants func(race.Kind) bool) {
	if wants(race.LostWakeup) {
		for _, tests := range p.WakeTests {
			for _, test := range tests {
				d.wakeTests[test] = true
			}
		}
	}
	if wants(race.Lock) {
		for _, h := range p.Controller.Handlers {
			for _, gate := range h.Gates {
				d.gateBits[devicePlace(gate.Address)] |= gate.Mask
			}
		}
	}
}

func (d *detector) watches(span ir.Span) bool {
	for _, watched := range d.spans {
		if watched.Overlaps(span) {
			return true
		}
	}
	return d.spans == nil
}

func (d *detector) watchesBytes() bool {
	return d.accessOrder || d.multiVariable || d.torn || d.dataRace || len(d.wakeTests) > 0
}

// open reports whether key is still to be observed.
func (d *detector) open(key race.Key) bool { return !d.seen[key] && d.wanted(key) }

// note is what the detector remembers of an event.
type note struct {
	site       ir.SiteID // zero for no note
	context    ir.ObjectID
	activation int32
	writes     bool
	event      int
	time       int   // on the clock of the watch that holds the note
	from, to   int64 // the whole access
}

// note describes the event that a is executing.
func (m *machine) note(a *activation, instr *ir.Instr, at place) note {
	return note{
		site: instr.Site, context: a.context.Object, activation: int32(a.number), writes: instr.Op != ir.Load,
		event: m.events, from: at.offset - int64(instr.Before), to: at.offset + int64(instr.Size+instr.After),
	}
}

func (n *note) covers(offset int64) bool { return n.from <= offset && offset < n.to }

// with returns notes with n among them, and leaves the slice as it was, since forks share it.
func (d *detector) with(notes []note, n *note) []note {
	for i := range notes {
		if notes[i].site == n.site {
			return notes
		}
	}
	return d.extend(notes, n)
}

// extend appends to a copy. The bytes of one access mostly have the same notes, and so get the same copy.
func (d *detector) extend(notes []note, n *note) []note {
	if last := len(d.extended) - 1; last != len(notes) || d.extended[last] != *n || !slices.Equal(d.extended[:last], notes) {
		d.extended = append(slices.Clip(notes), *n)
	}
	return d.extended
}

func (d *detector) overlap(x, y *note) bool { return d.sites[x.site].Overlaps(&d.sites[y.site]) }

// conflict reports whether two accesses to one byte conflict.
func (d *detector) conflict(x, y *note) bool { return (x.writes || y.writes) && d.overlap(x, y) }

// observe records an open key.
func (m *machine) observe(key race.Key, spans []Span, events ...int) {
	slices.Sort(events)
	m.seen[key] = true
	m.observations = append(m.observations, Observation{
		Key: key, Events: events, Spans: spans, Arrivals: m.arrivals, Assumed: len(m.assumptions) > 0,
	})
}

// common returns the bytes of an instance that all the accesses touch.
func (m *machine) common(id instanceID, notes ...note) Span {
	span := Span{m.name(id), notes[0].from, notes[0].to}
	for _, n := range notes[1:] {
		span.From, span.To = max(span.From, n.from), min(span.To, n.to)
	}
	return span
}

// notice reports the defect whose sites are those of the notes, in an instance or in none.
func (m *machine) notice(kind race.Kind, id instanceID, notes ...note) {
	key := race.Key{Kind: kind, Object: m.name(id).Object}
	for i := range notes {
		key.Sites[i] = notes[i].site
	}
	if !m.open(key) {
		return
	}
	var events []int
	for _, n := range notes {
		events = append(events, n.event)
	}
	var spans []Span
	if id != 0 {
		spans = []Span{m.common(id, notes...)}
	}
	m.observe(key, spans, events...)
}

// noticeAlone reports a defect of one site and no object.
func (m *machine) noticeAlone(kind race.Kind, instr *ir.Instr, event int) {
	m.notice(kind, 0, note{site: instr.Site, event: event})
}

// visible reports whether a valid access can be part of a wanted race.
func (m *machine) visible(instr *ir.Instr, at place) bool {
	return instr.Site != 0 && !m.sites[instr.Site].Hidden && m.watches(m.whole(instr, at))
}

// whole returns the bytes of the access of which an instruction does a piece.
func (m *machine) whole(instr *ir.Instr, at place) ir.Span {
	return ir.Span{Object: m.name(at.instance).Object, From: at.offset - int64(instr.Before), To: at.offset + int64(instr.Size+instr.After)}
}

func (m *machine) watchesByte(at place) bool {
	return m.watches(ir.Span{Object: m.name(at.instance).Object, From: at.offset, To: at.offset + 1})
}
