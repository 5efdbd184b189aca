package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// ending is what a handler finds, or leaves behind.
type ending struct{ memory, watch int32 }

// arrival is one handler started in one state. It is explored once, wherever that happens.
type arrival struct {
	handler *ir.Handler
	ends    []ending
	gaps    []*gap // in which it happens
}

// gap is all the states in which handlers find the same, and what one of them can make of it.
type gap struct {
	waiting []state
	ends    []ending
}

type gapKey struct {
	ending
	running *ir.Handler
}

func (e *explorer) admitHandlers(s state) {
	key := gapKey{ending{s.memory, s.watch}, e.arrivals[s.arrival].handler}
	g := e.gaps[key]
	if g == nil {
		g = e.newGap(key)
		e.gaps[key] = g
	}
	g.waiting = append(g.waiting, s)
	for _, end := range g.ends {
		e.resume(s, end)
	}
}

func (e *explorer) newGap(key gapKey) *gap {
	g := &gap{}
	for i, h := range e.handlers {
		e.values = append(e.values[:0], e.memories.row(key.memory)...)
		if !e.mayArrive(h, key.running) {
			continue
		}
		e.noteArrival(h, key.watch)
		e.force(h.Gates)
		e.force(h.OnEntry)
		start, known := ending{e.memory(), key.watch}, len(e.arrivals)
		number := e.arrivalOf(h, int32(i), start)
		if int(number) == known {
			e.push(state{arrival: number, frame: e.enter(h.Func, 0, nil), memory: start.memory, watch: start.watch, flags: inGap})
		}
		a := &e.arrivals[number]
		a.gaps = append(a.gaps, g)
		for _, end := range a.ends {
			e.addEnding(g, end)
		}
	}
	return g
}

func (e *explorer) arrivalOf(h *ir.Handler, id int32, start ending) int32 {
	number, fresh := e.starts.number([]int32{id, start.memory, start.watch})
	if fresh {
		e.arrivals = append(e.arrivals, arrival{handler: h})
	}
	return number
}

func (e *explorer) addEnding(g *gap, end ending) {
	if slices.Contains(g.ends, end) {
		return
	}
	g.ends = append(g.ends, end)
	for _, s := range g.waiting {
		e.resume(s, end)
	}
}

func (e *explorer) resume(s state, end ending) {
	if s.memory != end.memory || s.watch != end.watch {
		s.memory, s.watch = end.memory, end.watch
		e.push(s)
	}
}

// finish ends the running activation, and with it any watch on it.
func (e *explorer) finish() {
	s := e.now
	switch a := &e.arrivals[s.arrival]; {
	case s.flags&isVictim != 0:
	case a.handler != nil:
		e.force(a.handler.OnReturn)
		if end := (ending{e.memory(), s.watch}); !slices.Contains(a.ends, end) {
			a.ends = append(a.ends, end)
			for _, g := range a.gaps {
				e.addEnding(g, end)
			}
		}
	case e.fromReset:
		e.now.atomic, e.now.flags = 0, s.flags|inGap
		e.stall()
	}
}
