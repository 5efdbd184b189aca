package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// gateHistory is what has happened to one bit that gates a handler.
type gateHistory struct {
	at      place
	bit     uint8
	own     [3]note // the activation's last writes, oldest first
	foreign []note  // the Unmasks of others, if the last of own Masks
}

func (d *detector) action(n note) ir.Action { return d.sites[n.site].Action }

// noticeGateWrite sees a write of some bits of a device byte.
func (m *machine) noticeGateWrite(a *activation, instr *ir.Instr, at place, bits uint8) {
	n := note{site: instr.Site, event: m.events}
	for bits &= m.gateBits[at]; bits != 0; bits &= bits - 1 {
		bit := bits & -bits
		for watcher := range m.live {
			i := slices.IndexFunc(watcher.gates, func(h gateHistory) bool { return h.at == at && h.bit == bit })
			switch {
			case watcher == a && i >= 0:
				m.noticeOwnGateWrite(&a.gates[i], n)
			case watcher == a:
				a.gates = append(a.gates, gateHistory{at: at, bit: bit, own: [3]note{2: n}})
			case i >= 0 && m.action(n) == ir.Unmasks && m.action(watcher.gates[i].own[2]) == ir.Masks:
				watcher.gates[i].foreign = m.with(watcher.gates[i].foreign, &n)
			}
		}
	}
}

func (m *machine) noticeOwnGateWrite(h *gateHistory, end note) {
	if m.action(end) == ir.Unmasks {
		for _, u := range h.foreign {
			m.notice(race.Lock, 0, h.own[2], u, end)
		}
		if m.action(h.own[0]) == ir.Masks && m.action(h.own[1]) == ir.Masks && m.action(h.own[2]) == ir.Unmasks {
			m.notice(race.Lock, 0, h.own[0], h.own[2], end)
		}
	}
	h.own, h.foreign = [3]note{h.own[1], h.own[2], end}, nil
}

func (m *machine) blockedForever(a *activation) bool {
	patience, blocked := m.blocked(a)
	return blocked && patience == ir.Forever
}

// noticeBlocking looks for tasks that wait for themselves or for each other.
func (m *machine) noticeBlocking() {
	if m.ended || m.program.Scheduler.Policy == ir.NoTasks {
		return
	}
	waiting, mayGoOn := 0, len(m.program.Controller.Handlers) > 0
	for _, a := range m.tasks {
		if m.blockedForever(a) {
			waiting++
		} else if a.status != finished && !m.cannotPass(a) {
			mayGoOn = true
		}
	}
	for _, a := range m.tasks {
		if waiting == 0 || !m.blockedForever(a) {
			continue
		}
		if m.awaitedTask(a) == a && a.operand(a.next().Args[2]).bits == 0 {
			m.noticeBlocked(race.Lock, a)
		}
		if waiting >= 2 && (!mayGoOn || m.inCycle(a)) {
			m.noticeBlocked(race.Deadlock, a)
		}
	}
}

// awaitedTask returns the owner of the mutex for which a waits for ever, or nil.
func (m *machine) awaitedTask(a *activation) *activation {
	if mutex, waits := m.awaitedMutex(a); waits && m.blockedForever(a) {
		for _, owner := range m.tasks {
			if owner.status != finished && m.owns(owner, mutex) {
				return owner
			}
		}
	}
	return nil
}

func (m *machine) inCycle(a *activation) bool {
	next := a
	for length := range m.tasks {
		if next = m.awaitedTask(next); next == nil || next == a {
			return next == a && length > 0
		}
	}
	return false
}

// noticeBlocked reports a defect at the next step of a, which has no event yet.
func (m *machine) noticeBlocked(kind race.Kind, a *activation) {
	instr := a.next()
	if !m.open(race.Key{Kind: kind, Sites: [4]ir.SiteID{instr.Site}}) {
		return
	}
	m.noticeAlone(kind, instr, m.events)
	if e := m.record(a, Blocked, instr); e != nil && instr.Op != ir.Unsupported {
		e.Location = m.location(m.resolve(a.operand(instr.Args[0])))
	}
}
