package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// crowd stands in for the arrivals of each gap where there are too many handlers to enter each in every
// state of the masks. Each has one root, entered in the join of the states in which any may arrive.
// Which handlers run in a gap, and what they do to the masks, is still worked out gap by gap.
type crowd struct {
	members  []member // by analysis.handlers
	states   control
	facts    machine // must, written and phases
	admitted bitset  // in some gap
	// stale is set if the roots have yet to be entered with the three above, or their effects to be read.
	stale bool
	// changers are the members whose arrival and return can change the masks.
	changers []int
	gaps     []*gap
	admission
}

type member struct {
	*Context
	gates []trackedBits
	// priority is the handler's if that is constant, and else zero.
	priority uint64
	root     *Instance
	effect   control
}

type trackedBits struct {
	index       int32
	mask, value uint8
}

func (a *analysis) gatherCrowd() {
	if len(a.handlers) <= a.Params.Flow.SeparateHandlers || a.program.Scheduler.Policy != ir.NoTasks {
		return
	}
	a.crowd = &crowd{}
	for _, c := range a.handlers {
		m := member{Context: c, effect: a.hardware.identity}
		for _, gate := range c.Handler.Gates {
			m.gates = append(m.gates, trackedBits{int32(a.hardware.index[gate.Address]), gate.Mask, gate.Value})
		}
		if c.Handler.Priority.Op == 0 {
			m.priority = uint64(c.Handler.Priority.Value)
		}
		a.crowd.members = append(a.crowd.members, m)
	}
	a.crowd.indexMembers()
}

// admitCrowd is admitHandlers for a crowd.
func (a *analysis) admitCrowd(g *gap, effect control) control {
	c := a.crowd
	if g.after == "" {
		c.gaps = append(c.gaps, g)
	}
	for before := control(""); effect != before; {
		before, g.after = effect, g.states.then(effect)
		g.admitted = a.admittedIn(g.after, g.context.Handler)
		for _, i := range c.changers {
			if g.admitted.has(i) {
				effect = effect.join(effect.then(c.members[i].effect))
			}
		}
	}
	if g.admitted == "" {
		return effect
	}
	states, facts, admitted := g.after, machine{must: g.facts, written: g.written, phases: g.phasesAfter()}, c.admitted.union(g.admitted)
	if c.admitted != "" {
		states, facts = c.states.join(states), c.facts.join(facts)
	}
	c.stale = c.stale || states != c.states || facts != c.facts || admitted != c.admitted
	c.states, c.facts, c.admitted = states, facts, admitted
	return effect
}

// refreshCrowd enters all roots at once, and revisits the gaps only if what a handler does to the masks has changed.
func (a *analysis) refreshCrowd() {
	c, h := a.crowd, a.hardware
	c.stale = false
	changed := false
	for i := range c.admitted.all() {
		m := &c.members[i]
		if m.root == nil {
			m.root = a.newInstance(family{m.Context, m.Func, true})
		}
		entry := c.facts
		entry.written = entry.written.union(m.written)
		entry.control = h.set(h.set(c.states, m.Handler.Gates), m.Handler.OnEntry)
		a.enter(m.root, nil, entry, nil)
		effect := m.effect
		for _, end := range []ending{m.root.returned, m.root.exited} {
			if end.reached {
				effect = effect.join(h.visit(m.Handler, end.effect))
			}
		}
		if effect != m.effect && m.effect == h.identity {
			c.changers = append(c.changers, i)
		}
		changed, m.effect = changed || effect != m.effect, effect
	}
	for i := 0; changed && i < len(c.gaps); i++ {
		a.invalidate(c.gaps[i])
	}
}

// collectCrowd is the part of collectGap for a crowd.
func (a *analysis) collectCrowd(g *gap) {
	fresh := g.admitted.minus(a.collected)
	a.collected = a.collected.union(fresh)
	for i := range fresh.all() {
		if root := a.crowd.members[i].root; root != nil {
			a.collectInstance(root)
		}
	}
}

// nestCrowd finds the handlers that may run in each gap. One that arrives inside another could
// have arrived in the gap itself, but for what the handlers that run there write meanwhile.
func (f *Facts) nestCrowd() {
	writes, writers := f.passingWrites()
	ids := map[bitset]bitset{}
	// One set is mostly like the last, so only the difference is looked at.
	last, bytes := bitset(""), make([]byte, len(f.Contexts)/8+1)
	contexts := func(members bitset) bitset {
		set, known := ids[members]
		if !known {
			for i := range members.minus(last).union(last.minus(members)).all() {
				if m := &f.crowd.members[i]; len(m.Roots) > 0 {
					bytes[m.ID/8] ^= 1 << (m.ID % 8)
				}
			}
			set = bitsetOf(bytes)
			ids[members], last = set, members
		}
		return set
	}
	for _, g := range f.liveGap {
		running, states := g.admitted, g.after
		for {
			before := states
			for i, write := range writes {
				if running.intersect(writers[i]) != "" {
					states = states.then(write)
				}
			}
			if states == before {
				break
			}
			running = f.admittedIn(states, g.context.Handler)
		}
		g.handlers = contexts(running)
		g.context.preemptedBy = g.context.preemptedBy.union(contexts(g.admitted))
	}
}

// passingWrites returns the distinct ways in which handlers may change the masks while they run, and the members that do so.
func (f *Facts) passingWrites() (writes []control, writers []bitset) {
	h := f.hardware
	for i := range f.collected.all() {
		m := &f.crowd.members[i]
		write := h.identity.join(h.set(h.identity, m.Handler.OnEntry)).join(h.set(h.identity, m.Handler.OnReturn)).join(m.writes)
		// Its own gates were open for it to arrive, and closing one that no other has lets nobody in.
		for _, gate := range m.gates {
			o, own := write.at(int(gate.index)), gate.mask&^h.major[gate.index]
			write = write.with(int(gate.index), outcomes{o.kept, o.zero &^ own, o.one &^ own})
		}
		at := slices.Index(writes, write)
		switch {
		case write == h.identity:
		case at < 0:
			writes, writers = append(writes, write), append(writers, only(i))
		default:
			writers[at] = writers[at].with(i)
		}
	}
	return writes, writers
}
