package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// outcome is how an exploration ends.
type outcome uint8

const (
	absent    outcome = iota // every state has been visited, and none shows the defect
	present                  // some state shows it
	abandoned                // there are too many states, or something that cannot be followed
)

// instructionsPerState is how many instructions cost as much to prepare as one state costs to visit.
const instructionsPerState = 16

// state is one moment of an activation.
//
// Other contexts get their turn only in a gap, which opens after each step that has a role. What
// they do later, up to the next such step, they could as well have done in the gap: nothing in
// between reads or changes what the slice follows.
type state struct {
	arrival int32 // of the running handler, or zero for a task
	frame   int32 // a row of frames, or zero if the activation does nothing more
	memory  int32 // a row of memories: the cells, then the control bytes
	watch   int32 // of the monitor
	others  int32 // a row of crowds: the tasks that are not running
	held    int32 // the mutexes that the running task holds
	atomic  int32 // how many atomic sections are open
	flags   flags
	since   ir.InstrID // in the victim of a barrier: where the present gap may have opened
}

type flags int32

const (
	isVictim flags = 1 << iota // the monitor watches this activation
	inGap
	mayBlock // another task may run even if the scheduler is locked
)

// arrival is one handler started in one state. It is explored once, wherever that happens.
type arrival struct {
	handler   *ir.Handler
	ends      []ending
	preempted []state
}

// ending is what a handler leaves behind.
type ending struct{ memory, watch int32 }

// explorer visits the states of a slice.
type explorer struct {
	*slice
	words
	bodies map[*ir.Function]*body
	places []*place

	frames, memories, crowds tuples
	visited, starts          tuples // of states; of the arrivals' handlers and endings
	arrivals                 []arrival
	watches                  numbering[watch]
	locks                    numbering[flow.Locks]
	pending                  []state

	stored     []quota // by cell
	invariants []word  // likewise
	evidence
	breaches []ir.InstrID // of a barrier: each since at which it can be passed

	work, budget int
	outcome      outcome
	fromReset    bool
	// unfair is set if a handler may suspend the task that it has preempted.
	unfair bool

	// These belong to the state that is being run.
	now     state
	caller  int32 // its caller's frame
	regs    []word
	values  []int32 // of its memory
	scratch []int32
}

// numbering names values by small integers. The zero value has zero.
type numbering[T comparable] struct{ all []T }

func (n *numbering[T]) number(v T) int32 {
	i := slices.Index(n.all, v)
	if i < 0 {
		i, n.all = len(n.all), append(n.all, v)
	}
	return int32(i)
}

func newExplorer(s *slice) *explorer {
	e := &explorer{
		slice: s, words: newWords(), bodies: map[*ir.Function]*body{}, places: make([]*place, 1),
		frames: newTuples(), memories: newTuples(), crowds: newTuples(), visited: newTuples(), starts: newTuples(),
		arrivals: make([]arrival, 1), stored: make([]quota, len(s.cells)),
	}
	e.watches.number(watch{})
	e.locks.number(flow.Locks{})
	for _, at := range s.cells {
		e.invariants = append(e.invariants, e.name(at.invariant))
	}
	return e
}

// startInScopes reports whether the scopes of the candidate will do to start from.
func (e *explorer) startInScopes() bool {
	if !e.fitsScope() || e.MoreScopes || len(e.Scopes) == 0 {
		return false
	}
	e.budget = statesInScopes
	for _, scope := range e.Scopes {
		if e.spawns && scope.Instance.Context.Handler == nil || !e.affords(scope.Instance.Func) {
			return false
		}
		e.startInScope(scope.Instance, state{})
	}
	return true
}

// affords reports whether the budget covers the preparation of a function.
func (e *explorer) affords(f *ir.Function) bool {
	return e.bodies[f] != nil || e.work+sizeOfFunction(f)/instructionsPerState <= e.budget
}

func (e *explorer) startFromReset() {
	e.budget, e.fromReset = statesFromReset, true
	for _, at := range e.cells {
		e.values = append(e.values, e.name(at.atReset))
	}
	for _, bits := range e.controls {
		e.values = append(e.values, knownByte(bits.mask, e.Program.Controller.Bytes[bits.address].Reset))
	}
	for _, record := range e.records {
		for id := range e.Writers(record).All() {
			e.unfair = e.unfair || e.Contexts[id].Handler != nil
		}
	}
	e.push(state{frame: e.enter(e.Program.Entry, 0, nil), memory: e.memory(), flags: inGap})
}

// startInScope starts a call of a function in any state that the static analysis allows there.
func (e *explorer) startInScope(in *flow.Instance, s state) {
	e.values = append(e.values[:0], e.invariants...)
	before := in.Before(in.Func.Blocks[0].Instrs[0])
	for _, bits := range e.controls {
		v := before.Control(bits.address)
		e.values = append(e.values, knownByte(bits.mask&uint8(v.Zeros|v.Ones), uint8(v.Ones)))
	}
	s.frame, s.memory, s.flags = e.enter(in.Func, 0, make([]word, len(in.Func.Params))), e.memory(), s.flags|inGap
	if h := in.Context.Handler; h != nil {
		// A negative number tells this start from those of real arrivals.
		s.arrival = e.arrivalOf(h, int32(-1-in.Context.ID), ending{})
	}
	e.push(s)
}

func (e *explorer) memory() int32 {
	number, _ := e.memories.number(e.values)
	return number
}

func (e *explorer) push(s state) {
	row := [...]int32{s.arrival, s.frame, s.memory, s.watch, s.others, s.held, s.atomic, int32(s.flags), int32(s.since)}
	if _, fresh := e.visited.number(row[:]); fresh {
		e.pending = append(e.pending, s)
		e.work++
	}
}

func (e *explorer) explore() outcome {
	for len(e.pending) > 0 && e.outcome == absent {
		if e.work > e.budget {
			return abandoned
		}
		s := e.pending[len(e.pending)-1]
		e.pending = e.pending[:len(e.pending)-1]
		if e.barrier.block != nil && e.watches.all[s.watch].stage == intruded {
			e.breach(s)
			continue
		}
		open := s.flags&inGap != 0 && s.atomic == 0
		if s.frame != 0 {
			e.run(s)
		}
		if open {
			e.admitHandlers(s)
			e.admitTasks(s)
			e.openRegion(s)
		}
	}
	return e.outcome
}

func (e *explorer) admitHandlers(s state) {
	for i, h := range e.handlers {
		e.values = append(e.values[:0], e.memories.row(s.memory)...)
		if !e.mayArrive(h, e.arrivals[s.arrival].handler) {
			continue
		}
		e.noteArrival(h, s)
		e.force(h.Gates)
		e.force(h.OnEntry)
		start, known := ending{e.memory(), s.watch}, len(e.arrivals)
		number := e.arrivalOf(h, int32(i), start)
		if int(number) == known {
			e.push(state{arrival: number, frame: e.enter(h.Func, 0, nil), memory: start.memory, watch: start.watch, flags: inGap})
		}
		a := &e.arrivals[number]
		a.preempted = append(a.preempted, s)
		for _, end := range a.ends {
			e.resume(s, end)
		}
	}
}

func (e *explorer) arrivalOf(h *ir.Handler, id int32, start ending) int32 {
	number, fresh := e.starts.number([]int32{id, start.memory, start.watch})
	if fresh {
		e.arrivals = append(e.arrivals, arrival{handler: h})
	}
	return number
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
			for _, preempted := range a.preempted {
				e.resume(preempted, end)
			}
		}
	case e.fromReset:
		e.now.atomic, e.now.flags = 0, s.flags|inGap
		e.stall()
	}
}
