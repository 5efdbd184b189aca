package flow

import (
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// level is a priority or a threshold that depends on control bits. It reads few bytes, so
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
	var visit func(f *ir.Formula)
	visit = func(f *ir.Formula) {
		if f.Op == ir.Load {
			i := h.track(f.Address)
			h.major[i], l.inputs = h.major[i]|major, union(l.inputs, []int{i})
		}
		for _, arg := range f.Args {
			visit(arg)
		}
	}
	visit(f)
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
		key = append(key, states[3*i+1:3*i+3]...)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	b, ok := l.known[string(key)]
	if !ok {
		b.least, b.most = h.evaluate(states, f).Bounds()
		l.known[string(key)] = b
	}
	return b
}

// admits reports whether handler may arrive while running, which is nil for a task, is the running context.
func (h *hardware) admits(states control, handler, running *ir.Handler) bool {
	if h.closedGate(states, handler.Gates) != nil || !h.outranks(states, handler.Priority, h.Threshold) {
		return false
	}
	return running == nil || handler.Reentrant || handler != running && h.outranks(states, handler.Priority, running.Priority)
}

func (h *hardware) evaluate(states control, f *ir.Formula) value.Number {
	const width = 16
	switch f.Op {
	case 0:
		return value.Exactly(width, uint64(f.Value))
	case ir.Load:
		return states.at(h.index[f.Address]).number(0xff).Resize(width)
	}
	x, last := h.evaluate(states, f.Args[0]), h.evaluate(states, f.Args[len(f.Args)-1])
	switch {
	case f.Op != ir.Select:
		return value.Compute(f.Op, width, x, last).Resize(width)
	case x.Is(0):
		return last
	case x.Has(0):
		return last.Join(h.evaluate(states, f.Args[1]))
	default:
		return h.evaluate(states, f.Args[1])
	}
}
