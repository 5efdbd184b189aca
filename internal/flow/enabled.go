package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Start-up code sets a driver up, gives its handler a priority and then enables it. The states of a function
// that is called both before and after that mix the two, so each handler also keeps what held as it was enabled.

// enabling is what holds whenever a handler's line is open, or the handler is active.
type enabling struct {
	line     *ir.Bits // a gate of its own that only the program opens; nil if there is none
	index    int      // in analysis.handlers
	opened   bool
	reopened bool // a handler may open the line
	written  bitset
	ranks    []outcomes // by the inputs of its priority
}

// enablings finds the handlers that a write to a tracked byte bears on.
type enablings struct {
	gatedBy, rankedBy map[int][]*Context
	interrupts        map[[2]*Context]bool // answers of mayInterrupt for two handlers
}

func (a *analysis) findLines() {
	h := a.hardware
	for index, c := range a.handlers {
		i := slices.IndexFunc(c.Handler.Gates, func(gate ir.Bits) bool {
			return a.isLine(gate) && h.closedGate(h.reset, []ir.Bits{gate}) != nil
		})
		if i < 0 {
			continue
		}
		c.line, c.index = &c.Handler.Gates[i], index
		a.gatedBy[h.index[c.line.Address]] = append(a.gatedBy[h.index[c.line.Address]], c)
		if l := h.levels[c.Handler.Priority]; l != nil && !slices.ContainsFunc(l.inputs, func(i int) bool { return h.automatic[i] != 0 }) {
			c.ranks = make([]outcomes, len(l.inputs))
			for _, input := range l.inputs {
				a.rankedBy[input] = append(a.rankedBy[input], c)
			}
		}
	}
}

// isLine reports whether a gate is one bit, of one handler, that the hardware leaves alone.
func (a *analysis) isLine(gate ir.Bits) bool {
	i := a.hardware.index[gate.Address]
	return gate.Mask&(gate.Mask-1) == 0 && gate.Mask&(a.hardware.major[i]|a.hardware.automatic[i]) == 0
}

// opens reports whether a write with these outcomes may open a gate of one bit, or a state have it open.
func (o outcomes) opens(gate *ir.Bits) bool {
	return gate.Mask&(o.one&gate.Value|o.zero&^gate.Value) != 0
}

// noteEnabling looks at a write to a tracked byte, once the machine has undergone it.
func (r *run) noteEnabling(i int, effect outcomes) {
	for _, c := range r.gatedBy[i] {
		if !effect.opens(c.line) {
			continue
		}
		if r.in.Context.Handler != nil && !c.reopened {
			c.reopened = true
			r.reconsiderViews()
		}
		weakens := c.opened && !r.machine.written.covers(c.written)
		if c.opened {
			c.written = c.written.intersect(r.machine.written)
		} else {
			c.written = r.machine.written
		}
		if r.rank(c) && c.opened || weakens {
			r.reconsiderHandlers()
		}
		c.opened = true
	}
	for _, c := range r.rankedBy[i] {
		mayBeOpen := r.hardware.outcomesAt(r.machine.control, c.line.Address).opens(c.line)
		if (mayBeOpen || r.in.Context.Handler != nil) && r.rank(c) {
			r.reconsiderHandlers()
		}
	}
}

// rank adds the present priority of a handler to those that it may have, and reports whether that is new.
func (r *run) rank(c *Context) (changed bool) {
	for k, old := range c.ranks {
		c.ranks[k] = old.join(r.machine.control.at(r.hardware.levels[c.Handler.Priority].inputs[k]))
		changed = changed || c.ranks[k] != old
	}
	return changed
}

// reconsiderHandlers works out again who arrives where, and with what knowledge.
func (a *analysis) reconsiderHandlers() {
	if a.crowd != nil {
		a.crowd.stale = true
	} else {
		for _, g := range a.everyGap {
			a.invalidate(g)
		}
	}
	for pair, before := range a.interrupts {
		if !before && a.mayPreempt(a.hardware.anything, pair[0], pair[1]) {
			clear(a.interrupts)
			a.reconsiderViews()
			return
		}
	}
}

// ranked narrows a set of states to those in which a handler may be enabled or active. It reports whether there are any.
func (a *analysis) ranked(states control, c *Context) (control, bool) {
	for k, rank := range c.ranks {
		i := a.hardware.levels[c.Handler.Priority].inputs[k]
		o := outcomes{0, states.at(i).zero & rank.zero, states.at(i).one & rank.one}
		if o.zero|o.one != 0xff {
			return states, false
		}
		states = states.with(i, o)
	}
	return states, true
}

// mayPreempt reports whether a handler may arrive in some states while a context is running.
func (a *analysis) mayPreempt(states control, c, running *Context) bool {
	if a.hardware.closedGate(states, c.Handler.Gates) != nil {
		return false
	}
	states, enabled := a.ranked(states, c)
	states, active := a.ranked(states, running)
	return enabled && active && a.hardware.admits(states, c.Handler, running.Handler)
}

// closedIn returns the handlers whose lines are closed in a gap, which may be nil, unless another handler opens them.
func (a *analysis) closedIn(g *gap) (closed bitset) {
	if g.company() != byHandlers || a.crowd != nil {
		return ""
	}
	for _, c := range a.handlers {
		if c.line != nil && !a.hardware.outcomesAt(g.after, c.line.Address).opens(c.line) {
			closed = closed.with(c.index)
		}
	}
	return closed
}

// outranks reports whether a handler, if it is enabled, may be more urgent than another.
func (a *analysis) outranks(states control, c, other *Context) bool {
	states, _ = a.ranked(states, c)
	return a.hardware.outranks(states, c.Handler.Priority, other.Handler.Priority)
}

// mayInterrupt is a first, rough answer to whether one context can run in the middle of another.
func (a *analysis) mayInterrupt(intruder, victim *Context) bool {
	switch {
	case victim.Handler == nil:
		return intruder != victim || victim.Many
	case intruder.Handler == nil:
		return false
	}
	pair := [2]*Context{intruder, victim}
	may, known := a.interrupts[pair]
	if !known {
		may = a.mayPreempt(a.hardware.anything, intruder, victim)
		a.interrupts[pair] = may
	}
	return may
}
