package interp

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// watch is what the detector remembers for one activation, the A of package race.
type watch struct {
	clock    int           // counts its accesses
	windows  table[window] // AccessOrder and MultiVariable
	suspects map[ir.ObjectID][]suspects
	region   table[regionByte] // DataRace
	tests    table[window]     // LostWakeup
	pieces   pieces            // Torn
	gates    []gateHistory     // Lock
}

// window is the activation's last access to a byte, and what others have done to it since.
type window struct {
	own     note
	foreign []note
}

// regionByte is the accesses to a byte in the activation's present region.
type regionByte struct{ own, foreign []note }

// pieces is an access of which the first piece is done and the last is not.
type pieces struct {
	instance instanceID
	window
}

func (w *watch) fork() watch {
	c := *w
	c.windows, c.region, c.tests = w.windows.fork(), w.region.fork(), w.tests.fork()
	c.gates, c.suspects = slices.Clone(w.gates), maps.Clone(w.suspects)
	for object, groups := range c.suspects {
		groups = slices.Clone(groups)
		for i := range groups {
			groups[i].bytes = slices.Clone(groups[i].bytes)
		}
		c.suspects[object] = groups
	}
	return c
}

func (w *watch) endRegion() { w.region = table[regionByte]{} }

// synchronised ends the region of an activation.
func (m *machine) synchronised(a *activation) {
	a.endRegion()
	if d := m.skipper.recorded(); d != nil {
		d.synchronises = true
	}
}

// noticeDeath frees what can no longer be part of a defect.
func (m *machine) noticeDeath(id instanceID, size int64) {
	m.earlyReads.forget(id, size)
	for a := range m.live {
		a.region.forget(id, size)
		if !m.related.has(m.name(id).Object) {
			a.windows.forget(id, size)
		}
	}
}

// noticeAccess shows a valid access to every watch. One that synchronises lies in no region.
func (m *machine) noticeAccess(a *activation, instr *ir.Instr, start place, synchronises bool) {
	if synchronises {
		m.synchronised(a)
	}
	if !m.watchesBytes() || !m.visible(instr, start) {
		return
	}
	n := m.note(a, instr, start)
	a.clock++
	for watcher := range m.live {
		n.time = watcher.clock
		for i := range instr.Size {
			switch at := start.plus(i); {
			case at.instance == device && m.deviceByte(at).Private, !m.watchesByte(at):
			case watcher == a:
				m.noticeOwn(a, at, &n, !synchronises && a.sections == 0)
			default:
				m.noticeForeign(watcher, at, &n)
			}
		}
	}
	if m.torn && instr.Before+instr.After > 0 {
		m.noticePiece(a, instr, start.instance, n)
	}
}

func (m *machine) noticeOwn(a *activation, at place, n *note, inRegion bool) {
	if m.accessOrder || m.multiVariable {
		w := a.windows.edit(at)
		if len(w.foreign) > 0 {
			m.noticeAccessOrder(at, w, n)
			m.noticeMultiVariable(a, at, w, n)
		}
		w.own, w.foreign = *n, nil
	}
	if m.dataRace && inRegion {
		r := a.region.edit(at)
		m.joinRegion(at, &r.own, r.foreign, n)
	}
	if len(m.wakeTests) == 0 {
		return
	}
	if !n.writes && m.wakeTests[n.site] {
		*a.tests.edit(at) = window{own: *n}
	} else if a.tests.find(at) != nil {
		*a.tests.edit(at) = window{}
	}
}

func (m *machine) noticeForeign(a *activation, at place, n *note) {
	if (m.accessOrder || m.multiVariable) && a.clock > 0 {
		m.intrude(a, at, n)
	}
	if m.dataRace {
		r := a.region.edit(at)
		m.joinRegion(at, &r.foreign, r.own, n)
	}
	if p := &a.pieces; p.instance == at.instance && p.own.covers(at.offset) && m.conflict(&p.own, n) {
		p.foreign = m.with(p.foreign, n)
	}
	if test := a.tests.find(at); test != nil && test.own.site != 0 && n.writes {
		a.tests.edit(at).foreign = m.with(test.foreign, n)
	}
}

// intrude keeps the latest foreign access of each site and context.
func (m *machine) intrude(a *activation, at place, n *note) {
	w := a.windows.edit(at)
	i := slices.IndexFunc(w.foreign, func(old note) bool { return old.site == n.site && old.context == n.context })
	if i < 0 {
		w.foreign = m.extend(w.foreign, n)
		m.suspect(a, at, &w.own, n)
	} else if w.foreign[i].time != n.time {
		w.foreign = slices.Clone(w.foreign)
		w.foreign[i] = *n
	}
}

func (m *machine) noticeAccessOrder(at place, w *window, a2 *note) {
	if !m.accessOrder || w.own.site == 0 {
		return
	}
	for i := range w.foreign {
		if a1, b := &w.own, &w.foreign[i]; race.Splits(&m.sites[a1.site], &m.sites[b.site], &m.sites[a2.site]) && m.overlap(a1, b) && m.overlap(b, a2) {
			m.notice(race.AccessOrder, at.instance, *a1, *b, *a2)
		}
	}
}

// joinRegion adds an access to one side of a region's byte. If its site is new there,
// it may race with those on the other side.
func (m *machine) joinRegion(at place, side *[]note, others []note, n *note) {
	known := len(*side)
	if *side = m.with(*side, n); len(*side) == known {
		return
	}
	for i := range others {
		x, y := n, &others[i]
		if y.site < x.site {
			x, y = y, x
		}
		if m.conflict(x, y) && (!m.sites[x.site].Atomic || !m.sites[y.site].Atomic) {
			m.notice(race.DataRace, at.instance, *x, *y)
		}
	}
}

func (m *machine) noticePiece(a *activation, instr *ir.Instr, id instanceID, n note) {
	if instr.Before == 0 {
		a.pieces = pieces{id, window{own: n}}
	}
	if instr.After > 0 {
		return
	}
	if first := a.pieces.own; a.pieces.instance == id && first.site == n.site && first.from == n.from {
		for _, b := range a.pieces.foreign {
			if key := (race.Key{Kind: race.Torn, Object: m.name(id).Object, Sites: [4]ir.SiteID{n.site, b.site}}); m.open(key) {
				m.observe(key, []Span{m.common(id, n, b)}, first.event, b.event, n.event)
			}
		}
	}
	a.pieces = pieces{}
}

func (m *machine) noticeSleep(a *activation, instr *ir.Instr) {
	for _, at := range a.tests.places(func(w *window) bool { return len(w.foreign) > 0 }) {
		w := a.tests.find(at)
		if !slices.Contains(m.program.WakeTests[instr.Site], w.own.site) {
			continue
		}
		sleep := note{site: instr.Site, event: m.events, from: w.own.from, to: w.own.to}
		for _, b := range w.foreign {
			m.notice(race.LostWakeup, at.instance, w.own, b, sleep)
		}
	}
	a.tests = table[window]{}
}
