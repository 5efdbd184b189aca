package flow

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

// admission indexes the members of a crowd, so that finding those that may arrive needs no look at each.
type admission struct {
	everyone  bitset
	gateBytes []gateByte
	variable  []int    // the members that have a request, or a priority that is not constant
	urgent    sync.Map // levels to a bit for each of the other members that is above them
}

// gateByte is a tracked byte, the bits of it that some members need as one and as zero, and those members.
type gateByte struct {
	index       int
	ones, zeros uint8
	members     []int
}

// levels are what a handler's priority must exceed: threshold if it is reentrant, and else running.
type levels struct{ threshold, running uint64 }

func (c *crowd) indexMembers() {
	everyone, places := c.blank(), map[int32]int{}
	for i, m := range c.members {
		if everyone[i/8] |= 1 << (i % 8); m.priority == 0 || m.Handler.Request != nil {
			c.variable = append(c.variable, i)
		}
		for _, gate := range m.gates {
			if _, known := places[gate.index]; !known {
				places[gate.index], c.gateBytes = len(c.gateBytes), append(c.gateBytes, gateByte{index: int(gate.index)})
			}
			b := &c.gateBytes[places[gate.index]]
			b.ones, b.zeros, b.members = b.ones|gate.mask&gate.value, b.zeros|gate.mask&^gate.value, append(b.members, i)
		}
	}
	c.everyone = bitsetOf(everyone)
}

func (c *crowd) blank() []byte { return make([]byte, len(c.members)/8+1) }

// admittedIn returns the members that hardware.admits would.
func (a *analysis) admittedIn(states control, running *ir.Handler) bitset {
	c, h := a.crowd, a.hardware
	threshold := h.boundsOf(states, h.Threshold).least
	l := levels{threshold, threshold}
	if running != nil {
		l.running = max(threshold, h.boundsOf(states, running.Priority).least)
	}
	set := slices.Clone(c.constantAbove(l))
	for _, i := range c.variable {
		set[i/8] &^= 1 << (i % 8)
		if h.admits(states, c.members[i].Handler, running) {
			set[i/8] |= 1 << (i % 8)
		}
	}
	for k := range c.gateBytes {
		b := &c.gateBytes[k]
		if o := states.at(b.index); b.ones&^o.one|b.zeros&^o.zero == 0 {
			continue
		}
		for _, i := range b.members {
			if !c.members[i].mayBeOpen(states) {
				set[i/8] &^= 1 << (i % 8)
			}
		}
	}
	return bitsetOf(set)
}

func (c *crowd) constantAbove(l levels) []byte {
	if known, ok := c.urgent.Load(l); ok {
		return known.([]byte)
	}
	set := c.blank()
	for i := range c.members {
		if m := &c.members[i]; m.exceeds(m.priority, l) {
			set[i/8] |= 1 << (i % 8)
		}
	}
	c.urgent.Store(l, set)
	return set
}

func (m *member) exceeds(priority uint64, l levels) bool {
	return priority > l.running || priority > l.threshold && m.Handler.Reentrant
}

func (m *member) mayBeOpen(states control) bool {
	for _, gate := range m.gates {
		if o := states.at(int(gate.index)); gate.mask&^(o.one&gate.value|o.zero&^gate.value) != 0 {
			return false
		}
	}
	return true
}
