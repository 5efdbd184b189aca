// Package vm runs a program on concrete values, as a test bench would: fast, under a script of
// stimuli, and from any snapshot of an earlier run.
//
// It only proposes executions. What it shows counts once the interpreter has replayed it.
package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Bounds limit the handlers of an execution: how many there are in all, and how many at once.
type Bounds struct{ Arrivals, Nesting int }

// Observer is told what a machine does.
type Observer interface {
	// Access follows a valid one at a watched instruction.
	Access(instr *ir.Instr, object ir.ObjectID, at Slot)
	// Fault follows an invalid access or a failed assertion.
	Fault(instr *ir.Instr)
}

// Machine is one virtual machine. It is for one goroutine.
type Machine struct {
	*Code
	Bounds
	state
	stack
	memory
	performance
	// ops is a copy, since a script marks its traps there.
	ops         []op
	regs        []value
	addressMask uint64
	hasTasks    bool
	// calls counts those of each function on the stack, and shadowed has the registers of all but the innermost.
	calls    []int32
	shadowed []value
	args     []value
	recent   [64]devicePage
	notebook notebook
	observer Observer
	taint    *taint
	flipper  flipper
	recorder *recorder
}

// state is what a snapshot holds besides memory and the stack. Only tasks and nest are changed in place.
type state struct {
	actor
	tasks   []task
	running int
	nest    []arrival
	// sections counts the open atomic ones.
	sections int
	// timedOut is set if the running task has been woken to give up its wait.
	timedOut bool

	end     slot
	extras  []instance
	devices map[uint64]slot
	assumed bool
	drifts  int64

	// digest sums up memory, and stimuli counts the reasons to look at a loop again.
	digest, stimuli uint64
	clock           int64
	activations     int32
	arrivals        int
}

// Snapshot is the state between two scripts. It does not change, and any machine of the same code can start from it.
type Snapshot struct {
	state
	pages  []*page
	parked *parked
}

// New returns a machine at reset, whose observer sees the instructions for which watched holds.
func (c *Code) New(bounds Bounds, observer Observer, watched func(*ir.Instr) bool) *Machine {
	p := c.program
	r := &Machine{
		Code: c, Bounds: bounds, observer: observer, ops: slices.Clone(c.ops), regs: slices.Clone(c.registers),
		addressMask: ir.Mask(p.PointerBits), hasTasks: p.Scheduler.Policy != ir.NoTasks, calls: make([]int32, len(p.Objects)),
		performance: performance{steady: make([]Level, len(p.Instrs)), missed: make([]int32, c.Edges()), taken: make([]bool, c.Edges()), counts: make([]int32, len(p.Instrs))},
		state:       state{actor: actor{context: p.Entry.Object}, end: c.end, devices: c.devices, stimuli: 1, activations: 1},
	}
	for i := range r.ops[1:] {
		o := &r.ops[1+i]
		o.watched = o.code.IsAccess() && watched(o.instr)
	}
	r.bigEndian = p.BigEndian
	r.load()
	r.tasks = []task{{actor: r.actor}}
	if id := p.Scheduler.Record; id != 0 {
		r.tasks[0].record = value{bits: p.Objects[id].Address, origin: origin(id)}
	}
	r.enter(c.routines[p.Entry.Object], nil)
	return r
}

// load puts in memory what it holds at reset.
func (r *Machine) load() {
	r.reach(r.end)
	for at, known := range r.described {
		r.write(slot(at), 1, value{bits: uint64(known.Reset)})
	}
	for _, o := range r.program.Objects[1:] {
		for i := 0; o.Storage == ir.Static && !o.Arbitrary && i < min(len(o.Init), int(o.Size)); i++ {
			r.write(r.instances[o.ID].base+slot(i), 1, value{bits: uint64(o.Init[i]), origin: origin(o.Pointers[int64(i)])})
		}
	}
}

// Pages returns the size of its memory, to which the cost of saving and restoring is proportional.
func (r *Machine) Pages() int { return int(r.end / pageSize) }

// Save returns the present state.
func (r *Machine) Save() *Snapshot {
	r.notebook.close()
	s := &Snapshot{r.state, r.save(), r.park()}
	s.tasks, s.nest = slices.Clone(s.tasks), slices.Clone(s.nest)
	r.unpark(s.parked)
	return s
}

// Restore goes back to a snapshot.
func (r *Machine) Restore(s *Snapshot) {
	for _, f := range r.frames {
		r.calls[f.Object] = 0
	}
	tasks, nest := append(r.tasks[:0], s.tasks...), append(r.nest[:0], s.nest...)
	r.state, r.shadowed, r.recent, r.halted = s.state, r.shadowed[:0], [len(r.recent)]devicePage{}, false
	r.tasks, r.nest, r.recorder = tasks, nest, nil
	r.restore(s.pages)
	r.notebook.discard()
	r.unpark(s.parked)
}

// Assumed reports whether a register has read as something else than the program wrote there.
func (s *state) Assumed() bool { return s.assumed }

// Activation returns the number of the one that runs.
func (s *state) Activation() int32 { return s.activation }

// Mode tells states apart by where the program waits, and by which handlers may come.
type Mode uint64

// Mode returns that of the present state.
func (r *Machine) Mode() Mode {
	mode := uint64(r.pc)
	for _, f := range r.frames {
		mode = scramble(mode) + uint64(f.back)
	}
	for _, h := range r.program.Controller.Handlers {
		mode = scramble(mode) + truth(r.holds(h.Gates)).bits
	}
	return Mode(scramble(mode))
}

// Enabled restores a snapshot, and returns the handlers that may arrive in it.
func (r *Machine) Enabled(s *Snapshot) (actors []int) {
	r.Restore(s)
	for actor, h := range r.program.Controller.Handlers {
		if r.admits(h) {
			actors = append(actors, actor)
		}
	}
	return actors
}

// Context returns its entry function.
func (s *state) Context() ir.ObjectID { return s.context }

// Actors returns how many handlers and tasks there are to stimulate.
func (c *Code) Actors(s *Snapshot) int { return len(c.program.Controller.Handlers) + len(s.tasks) }

// ActorOf returns the number of a handler or of the first task with an entry function, or -1.
func (c *Code) ActorOf(s *Snapshot, f *ir.Function) int {
	handlers := c.program.Controller.Handlers
	if i := slices.IndexFunc(s.tasks, func(t task) bool { return t.context == f.Object }); i >= 0 {
		return len(handlers) + i
	}
	return slices.IndexFunc(handlers, func(h *ir.Handler) bool { return h.Func == f })
}

// IsTask reports whether an activation is no handler.
func (s *state) IsTask(activation int32) bool {
	return slices.ContainsFunc(s.tasks, func(t task) bool { return t.activation == activation })
}

// Bits returns what some bytes hold.
func (r *Machine) Bits(at Slot, size int) uint64 { return r.bits(at, size) }
