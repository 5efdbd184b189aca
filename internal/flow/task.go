package flow

import (
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Context is the entry function, a handler, or a function that tasks start in.
type Context struct {
	ID      int // its index in Facts.Contexts
	Func    *ir.Function
	Handler *ir.Handler // nil for the entry and for tasks
	Many    bool        // several activations can exist at once
	Roots   []*Instance

	record       value.Growing // the addresses of its tasks' records
	recordUsers  watchers
	argument     value.Value
	spawnedAfter ending  // must and written hold at every Spawn of it
	token        int     // in machine.may once it may have been spawned
	writes       control // every change that it makes to control bits while other tasks exist

	// keptOutByGuess is set for a handler that is somewhere unmasked, and whose request is only inferred to be absent.
	keptOutByGuess bool

	preemptedBy bitset // of Context.ID
	rank
	enabling
}

// tasking is the part of the analysis that follows the scheduler.
type tasking struct {
	tasks       []*Context // the entry first
	taskOf      map[*ir.Function]*Context
	taskGaps    []*gap
	handover    control // the states in which a task may get control
	handedOver  bool
	inherited   ending // must and written hold whenever the entry lets a task run
	startsTasks bool   // some handler may spawn
	holdsTasks  bool   // some handler may suspend a task
	// unsettled is set if one of the two above, or the set of records, has changed since segments relied on it.
	unsettled bool

	tokens     []token
	tokenIndex map[token]int
	lockTokens bitset
}

func (a *analysis) newContext(f *ir.Function, handler *ir.Handler) *Context {
	return &Context{Func: f, Handler: handler, writes: a.hardware.identity}
}

func (a *analysis) startTasking() {
	a.tasks, a.taskOf = []*Context{a.entry}, map[*ir.Function]*Context{}
	a.tokens, a.tokenIndex = make([]token, firstFreeToken), map[token]int{}
	if id := a.program.Scheduler.Record; id != 0 {
		record := a.objects[id]
		record.isRecord = true
		a.entry.record.Include(value.Into(record.Object, value.Exactly(a.program.PointerBits, record.Address)))
	}
	root := a.newInstance(family{a.entry, a.entry.Func, true})
	a.entry.Roots = []*Instance{root}
	m := machine{control: a.hardware.reset, phases: solitary}
	if !a.uses(tuning.Phases) {
		m.phases = steady
	}
	a.enter(root, nil, m, nil)
}

func (r *run) mode(blocking bool) gapMode {
	c := r.in.Context
	switch {
	case c.Handler != nil || c == r.entry && !r.machine.may.has(spawnedAny) && !r.startsTasks:
		return alone
	case blocking || r.machine.yielding || r.holdsTasks:
		return blocked
	default:
		return ready
	}
}

func (r *run) self() value.Value {
	c := r.in.Context
	c.recordUsers.add(r.place)
	if c.record.Empty() {
		return value.Of(value.Exactly(r.program.PointerBits, 0))
	}
	return c.record.Value
}

func (r *run) spawn(instr *ir.Instr, s *step) {
	s.result, s.address = s.address, r.operand(instr.Args[2])
	for _, part := range s.address.Parts {
		if o := r.objects[part.Object]; !o.isRecord {
			o.isRecord, r.unsettled = true, true
		}
	}
	if r.in.Context.Handler != nil && !r.startsTasks {
		r.startsTasks, r.unsettled = true, true
	}
	r.share(r.operand(instr.Args[1]))
	r.share(s.address)
	functions, _ := r.functionsAt(s.result)
	for _, f := range functions {
		task := r.taskFor(f)
		if task.record.Add(s.address.Loosen(anyObject), r.Params.Flow.CallDelay, nil) {
			r.wake(&task.recordUsers)
		}
		task.argument = task.argument.Join(r.operand(instr.Args[1]).Resize(64).Loosen(anyObject))
		task.spawnedAfter.add(machine{must: r.machine.must.minus(r.lockTokens), written: r.machine.written})
		r.machine.may = r.machine.may.with(spawnedAny).with(task.token)
		r.start(task)
	}
}

func (a *analysis) taskFor(f *ir.Function) *Context {
	task := a.taskOf[f]
	if task == nil {
		task = a.newContext(f, nil)
		task.token, a.tokens = len(a.tokens), append(a.tokens, token{})
		task.Roots = []*Instance{a.newInstance(family{task, f, true})}
		a.taskOf[f], a.tasks = task, append(a.tasks, task)
	}
	return task
}

// start lets a task begin in any state in which control passes from one task to another.
func (a *analysis) start(task *Context) {
	if a.handedOver && a.inherited.reached {
		a.enter(task.Roots[0], []value.Value{task.argument}, machine{
			control: a.handover, must: task.spawnedAfter.must.union(a.inherited.must), may: only(starting),
			written: task.spawnedAfter.written.union(a.inherited.written), phases: steady,
		}, nil)
	}
}

func (a *analysis) startAll() {
	for _, task := range a.tasks[1:] {
		a.start(task)
	}
}

func (a *analysis) handOver(states control) {
	if a.handedOver {
		if states = a.handover.join(states); states == a.handover {
			return
		}
	}
	a.handover, a.handedOver = states, true
	a.invalidateTaskGaps()
	a.startAll()
}

func (a *analysis) inherit(m machine) {
	if a.inherited.add(machine{must: m.must.minus(a.lockTokens), written: m.written}) {
		a.startAll()
	}
}

func (a *analysis) invalidateTaskGaps() {
	for _, g := range a.taskGaps {
		a.invalidate(g)
	}
}

// noteTaskWrite lets the other tasks see a write to a control byte. None sees those of start-up.
// Those of handlers bear on nesting.
func (r *run) noteTaskWrite(i int, effect outcomes) {
	c := r.in.Context
	if c == r.entry && !r.machine.may.has(begun) {
		return
	}
	if writes := c.writes.with(i, c.writes.at(i).join(effect)); writes != c.writes {
		c.writes = writes
		if c.Handler == nil {
			r.invalidateTaskGaps()
		}
	}
}

// noteSuspension looks at a write to an object that holds the record of a task.
func (r *run) noteSuspension(id ir.ObjectID, p footprint, data value.Value) {
	for _, task := range r.tasks {
		task.recordUsers.add(r.place)
		if !r.suspends(task, id, p, data.Bits().Zeros) {
			continue
		}
		if r.in.Context.Handler != nil && !r.holdsTasks {
			r.holdsTasks, r.unsettled = true, true
		}
		r.machine.yielding = r.machine.yielding || task == r.in.Context
	}
}

// suspends reports whether a write, whose data has the given bits clear, may set TaskHeld of the task.
func (a *analysis) suspends(task *Context, id ir.ObjectID, p footprint, zeros uint64) bool {
	for _, part := range a.offsetBy(task.record.Value, ir.TaskHeld).Parts {
		held, some, _ := a.locate(part, 1)
		for i := range p.size {
			mayBeSet := uint8(^zeros>>a.program.ByteShift(int(i), int(p.size))) != 0
			if part.Object == id && some && mayBeSet && held.overlap(p.byteOf(i)) != apart {
				return true
			}
		}
	}
	return false
}

// finishTask ends the entry function or a task, after which any other may run.
func (r *run) finishTask(result value.Value) {
	if r.program.Scheduler.Policy == ir.NoTasks {
		return
	}
	record := r.self()
	r.write(r.offsetBy(record, ir.TaskDone), 1, value.Of(value.Exactly(8, 1)), true)
	r.write(r.offsetBy(record, ir.TaskResult), r.program.PointerBits/8, result.Resize(r.program.PointerBits), true)
	r.machine.atomic = 0
	r.settle(true)
	r.in.nodes[r.place.segment].gap = r.gap
}
