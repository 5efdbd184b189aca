package flow

import (
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	rules "github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// level is a priority, a threshold or a request that depends on control bits. It reads few bytes, so
// that most sets of states look alike to it.
type level struct {
	inputs []int // tracked bytes
	mutex  sync.Mutex
	known  map[string]bounds // by what the inputs may be
}

type bounds struct{ least, most uint64 }

func (h *hardware) trackLevel(f *ir.Formula, major uint8) {
	if f == nil || f.Op == 0 {
		return
	}
	l := &level{known: map[string]bounds{}}
	for address := range f.Reads() {
		i := h.track(address)
		h.major[i], l.inputs = h.major[i]|major, union(l.inputs, []int{i})
	}
	h.levels[f] = l
}

// outranks reports whether the first formula may exceed the second.
func (h *hardware) outranks(states control, f, g *ir.Formula) bool {
	return h.boundsOf(states, f).most > h.boundsOf(states, g).least
}

func (h *hardware) boundsOf(states control, f *ir.Formula) bounds {
	if f == nil {
		return bounds{}
	}
	if f.Op == 0 {
		return bounds{uint64(f.Value), uint64(f.Value)}
	}
	l, key := h.levels[f], make([]byte, 0, 16)
	for _, i := range l.inputs {
		key = append(key, states.at(i).zero, states.at(i).one)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	b, ok := l.known[string(key)]
	if !ok {
		device := rules.Sets(h.program, func(address uint64) value.Number { return h.outcomesAt(states, address).number(0xff) })
		b.least, b.most = device.Evaluate(f).Bounds()
		l.known[string(key)] = b
	}
	return b
}

// admits reports whether handler may arrive while running, which is nil for a task, is the running context.
func (h *hardware) admits(states control, handler, running *ir.Handler) bool {
	return rules.Admits[bool](controlStates{hardware: h, states: states}, h.Controller, handler, running)
}

// controlStates tells what may hold in a set of states.
type controlStates struct {
	rules.Truths
	hardware *hardware
	states   control
}

func (c controlStates) Holds(gates []ir.Bits) bool {
	return c.hardware.closedGate(c.states, gates) == nil
}
func (c controlStates) Exceeds(f, g *ir.Formula) bool { return c.hardware.outranks(c.states, f, g) }
