package prove

import (
	"context"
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
	others  int32 // a row of taskSets: the tasks that are not running
	held    int32 // the mutexes that the running task holds
	atomic  int32 // how many atomic sections are open
	flags   flags
}

type flags int32

const (
	isVictim flags = 1 << iota // the monitor watches this activation
	inGap
)

// explorer visits the states of a slice.
type explorer struct {
	*slice
	words
	bodies map[*ir.Function]*body
	places []*place

	frames, memories, taskSets tuples
	visited, starts            tuples // of states; of the arrivals' handlers and endings
	gaps                       map[gapKey]*gap
	arrivals                   []arrival
	watches                    numbering[watch]
	locks                      numbering[flow.Locks]
	pending                    []state

	stored     []quota // by cell
	invariants []word  // likewise
	evidence

	work, budget int
	outcome      outcome
	fromReset    bool

	// These belong to the state that is being run.
	now     state
	caller  int32 // its caller's frame
	regs    []word
	values  []int32 // of its memory
	scratch []int32
}

// proveByStates widens the slice of a goal for as long as the defect seems to happen in it. It explores
// a small slice from reset, and a large one, cut down to its flags, from each scope.
func (g *goal) proveByStates(ctx context.Context) string {
	slicer := newSlicer(g)
	slicer.widen()
	s := slicer.slice()
	if s.extent() > g.limits.SmallSlice {
		slicer = newSlicer(g)
		if slicer.flagsOnly = true; !slicer.widen() {
			return ""
		}
		s = slicer.slice()
	}
	for states := 0; ctx.Err() == nil; s = slicer.slice() {
		e := newExplorer(s)
		e.work = states
		if s.extent() <= g.limits.SmallSlice {
			e.startFromReset()
		} else if !e.startInScopes() {
			break
		}
		outcome := e.explore()
		g.spent, states = g.spent+workOfState*(e.work-states), e.work
		if outcome == absent {
			return e.reason()
		}
		if outcome == abandoned || !slicer.widen() {
			break
		}
	}
	return ""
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
		frames: newTuples(), memories: newTuples(), taskSets: newTuples(), visited: newTuples(), starts: newTuples(),
		gaps: map[gapKey]*gap{}, arrivals: make([]arrival, 1), stored: make([]quota, len(s.cells)),
	}
	e.watches.number(watch{})
	e.locks.number(flow.Locks{})
	for _, at := range s.cells {
		e.invariants = append(e.invariants, e.name(at.invariant))
	}
	return e
}

func (e *explorer) memory() int32 {
	number, _ := e.memories.number(e.values)
	return number
}

func (e *explorer) push(s state) {
	row := [...]int32{s.arrival, s.frame, s.memory, s.watch, s.others, s.held, s.atomic, int32(s.flags)}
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
