package interp

import (
	"cmp"
	"context"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Bounds limit an exploration. Loops are not bounded: one that never ends must come back to a state.
type Bounds struct {
	Arrivals int // handler activations in one execution
	Nesting  int // handlers active at once
	Switches int // times that control passes to another task
	// Inputs stand for "any value". The default is 0 to 3.
	Inputs []uint64
	// States is where to give up. The default is a million.
	States int
	// Kinds, unless empty, restricts what is looked for, which makes for fewer states.
	Kinds []race.Kind
}

// Exploration is what can happen within some Bounds.
type Exploration struct {
	Found []Found // each key once, those that need fewer arrivals first
	// Complete is false if there were too many states, or private code ran on too long.
	Complete bool
	States   int
}

// Found is a defect and an execution in which Replay observes it.
type Found struct {
	Key       race.Key
	Execution *witness.Execution
}

// move is an arrival, a step, or the reset that begins every path.
type move struct {
	previous *move
	arrives  *ir.Handler
	task     int // the index of the task that steps, or inHandler
	choices  []int
}

const inHandler = -1

// node is a move that has yet to be tried.
type node struct {
	from *machine
	move move
}

type explorer struct {
	program  *ir.Program
	bounds   Bounds
	detector *detector
	chooser  *chooser
	identify func(*machine) uint64
	// fewest has, for each state visited, the fewest switches that led to it. States are
	// visited by rising arrivals, so a later visit can only be better in switches.
	fewest    map[uint64]int
	now, next []node // with as many arrivals as at present, and with one more
	result    Exploration
}

// Explore runs a program from reset under every schedule and input within the bounds. Device
// registers read back what was written, so that nothing it finds rests on an assumption.
// Each state costs time and space in proportion to the memory touched, so it is for small programs.
func Explore(ctx context.Context, program *ir.Program, bounds Bounds) (*Exploration, error) {
	return explore(ctx, program, bounds, newFingerprinter(program).fingerprint)
}

func explore(ctx context.Context, program *ir.Program, bounds Bounds, identify func(*machine) uint64) (*Exploration, error) {
	if bounds.States = cmp.Or(bounds.States, 1_000_000); len(bounds.Inputs) == 0 {
		bounds.Inputs = []uint64{0, 1, 2, 3}
	}
	e := &explorer{
		program: program, bounds: bounds, detector: newDetector(program, Options{Kinds: bounds.Kinds}, NewReplayer(program).related),
		chooser: &chooser{values: bounds.Inputs}, identify: identify,
		fewest: map[uint64]int{}, result: Exploration{Complete: true},
	}
	e.now = []node{{from: &machine{ctx: ctx, program: program, detector: e.detector, world: e.chooser}}}
	for len(e.now) > 0 && e.result.States < bounds.States {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n := e.now[len(e.now)-1]
		e.now = e.now[:len(e.now)-1]
		if e.try(n); len(e.now) == 0 {
			e.now, e.next = e.next, nil
		}
	}
	e.result.Complete = e.result.Complete && len(e.now) == 0
	return &e.result, ctx.Err()
}

// try makes a move once for each combination of the choices that come up in it.
func (e *explorer) try(n node) {
	for e.chooser.begin(nil); n.from.ctx.Err() == nil; {
		m := n.from.fork()
		if _, _, made := e.makeMove(m, &n.move); made && m.ctx.Err() == nil {
			path := n.move
			path.choices = slices.Clone(e.chooser.choices)
			e.collect(&path)
			e.visit(m, &path)
		}
		if !e.chooser.another() {
			return
		}
	}
}

// makeMove returns who moved and the step taken, if any, unless the move is impossible.
func (e *explorer) makeMove(m *machine, mv *move) (a *activation, instr *ir.Instr, made bool) {
	switch {
	case mv.previous == nil:
		a = m.reset()
	case mv.arrives != nil:
		a = m.arrive(mv.arrives, m.created)
	default:
		if mv.task == inHandler {
			a = m.handlers[len(m.handlers)-1]
		} else {
			a = m.tasks[mv.task]
		}
		if m.advance(a); a.status == computing {
			e.result.Complete = false
		}
		if instr = a.next(); instr == nil || m.objectToStep(a) != "" {
			return nil, nil, false
		}
		m.step(a)
	}
	m.lookAhead()
	return a, instr, true
}

func (e *explorer) collect(path *move) {
	if fresh := e.detector.observations[len(e.result.Found):]; len(fresh) > 0 {
		execution := e.execution(path)
		for _, o := range fresh {
			e.result.Found = append(e.result.Found, Found{o.Key, execution})
		}
	}
}

// visit queues the moves out of a state, unless it has been reached as cheaply before.
func (e *explorer) visit(m *machine, path *move) {
	if m.ended {
		return
	}
	state := e.identify(m)
	if fewest, visited := e.fewest[state]; visited && fewest <= m.switches {
		return
	}
	e.fewest[state] = m.switches
	e.result.States++
	for _, h := range e.program.Controller.Handlers {
		if m.arrivals < e.bounds.Arrivals && len(m.handlers) < e.bounds.Nesting && m.objectToArrival(h) == "" {
			e.next = append(e.next, node{m, move{previous: path, arrives: h}})
		}
	}
	if len(m.handlers) > 0 {
		e.now = append(e.now, node{m, move{previous: path, task: inHandler}})
		return
	}
	for i, a := range m.tasks {
		mayStep := a.status == computing || a.status == poised && m.objectToStep(a) == ""
		if mayStep && (i == m.lastTask || m.switches < e.bounds.Switches) {
			e.now = append(e.now, node{m, move{previous: path, task: i}})
		}
	}
}

// execution follows a path again, this time counting, so that forks need not.
func (e *explorer) execution(path *move) *witness.Execution {
	var moves []*move
	for mv := path; mv != nil; mv = mv.previous {
		moves = append(moves, mv)
	}
	log := &witness.Execution{}
	c := &chooser{values: e.bounds.Inputs, log: log}
	blind := newDetector(e.program, Options{Kinds: []race.Kind{race.Unsupported}}, nil)
	m := &machine{ctx: context.Background(), program: e.program, detector: blind, world: c, counting: true}
	for _, mv := range slices.Backward(moves) {
		c.begin(mv.choices)
		a, instr, _ := e.makeMove(m, mv)
		if n := len(log.Turns); mv.previous != nil && (n == 0 || log.Turns[n-1].Activation != a.number) {
			log.Turns = append(log.Turns, witness.Turn{Activation: a.number, Arrives: mv.arrives, Idle: true})
		}
		if instr != nil {
			turn := &log.Turns[len(log.Turns)-1]
			turn.Until, turn.Count, turn.Inclusive, turn.Idle = instr.ID, a.executions(instr), true, false
			if a.status == finished {
				turn.Until, turn.Count, turn.Inclusive = 0, 0, false
			}
		}
	}
	return log
}
