package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/ir"
)

// task is a task that is not running. It stands in a gap.
type task struct{ frame, held, victim int32 }

const taskFields = 3

func (e *explorer) tasksOf(s state) (tasks []task) {
	for fields := range slices.Chunk(e.taskSets.row(s.others), taskFields) {
		tasks = append(tasks, task{fields[0], fields[1], fields[2]})
	}
	return tasks
}

// taskSet numbers some tasks, in whatever order they come.
func (e *explorer) taskSet(tasks []task) int32 {
	slices.SortStableFunc(tasks, func(a, b task) int { return int(a.frame - b.frame) })
	row := e.scratch[:0]
	for _, t := range tasks {
		if t.frame != 0 {
			row = append(row, t.frame, t.held, t.victim)
		}
	}
	number, _ := e.taskSets.number(row)
	e.scratch = row
	return number
}

// admitTasks lets any other task run, whatever its priority, and even if the scheduler is locked.
func (e *explorer) admitTasks(s state) {
	if !e.tasks || s.arrival != 0 {
		return
	}
	e.values = append(e.values[:0], e.memories.row(s.memory)...)
	e.force(e.Program.Scheduler.OnSwitch)
	// A task outside the slice may have had a turn.
	e.resume(s, ending{e.memory(), s.watch})
	for i, next := range e.tasksOf(s) {
		others := e.tasksOf(s)
		others[i] = task{s.frame, s.held, int32(s.flags & isVictim)}
		e.push(state{
			frame: next.frame, memory: e.memory(), watch: s.watch, others: e.taskSet(others),
			held: next.held, flags: flags(next.victim) | inGap,
		})
	}
}

// spawn adds a task in each way that it can, and goes on with the steps that follow.
func (e *explorer) spawn(b *body, steps []step) {
	s := &steps[0]
	if e.now.arrival != 0 || !e.fromReset || len(e.tasksOf(e.now)) == e.limits.Tasks {
		e.outcome = abandoned
		return
	}
	parent := e.now
	parent.frame, parent.memory, parent.flags = e.frameAt(b, steps[1:]), e.memory(), parent.flags|inGap
	if s.constants[0] == anything {
		e.push(parent)
	}
	for _, f := range e.calleesOf(s) {
		next := parent
		if e.roleOfFunction(f) != acts {
			e.push(next)
			continue
		}
		child := task{frame: e.enter(f, 0, []word{e.operand(s, 1)})}
		next.others = e.taskSet(append(e.tasksOf(parent), child))
		e.push(next)
		if e.monitor.Start == defect.AtRegion && next.watch == 0 {
			// The first region of a task begins here.
			child.victim = int32(isVictim)
			next.others, next.watch = e.taskSet(append(e.tasksOf(parent), child)), e.watches.number(e.begun())
			e.push(next)
		}
	}
}

// hold notes the mutexes that the running task has at an event, and reports whether it can have them.
func (e *explorer) hold(instr *ir.Instr) bool {
	if !e.spawns || e.now.arrival != 0 || !instr.Op.IsEvent() {
		return true
	}
	held := e.Held(instr)
	if e.now.held = 0; instr.Op != ir.Unlock {
		e.now.held = e.locks.number(held)
	}
	return !slices.ContainsFunc(e.tasksOf(e.now), func(t task) bool { return e.Excludes(held, e.locks.all[t.held]) })
}
