package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// entryRecordSize leaves room for the fields that a model adds to a task's record.
const entryRecordSize = 256

// policy returns how tasks are scheduled, if the program turns out to have any.
func (l *loader) policy() ir.Policy {
	if l.kernel != nil {
		return l.kernel.Policy
	}
	return ir.FixedPriority
}

func (l *loader) started() ir.Bits {
	return ir.Bits{Address: l.machine.Address(target.Stopped), Mask: 1, Name: "the start of the scheduler"}
}

func (l *loader) startsScheduler() bool {
	return l.kernel != nil && slices.ContainsFunc(l.program.Functions, func(f *ir.Function) bool { return f.Model && f.Name == target.StartScheduler })
}

func (l *loader) declareKernelState() {
	stopped, used := l.started(), l.usedState()
	for _, r := range []target.Register{
		target.State(stopped.Name, stopped.Address, 0),
		target.State("the depth of critical sections", l.machine.Address(target.Nesting), 0),
		target.State("the suspension of the scheduler", l.machine.Address(target.Suspended), 0),
	} {
		if used[r.Address] || l.kernel != nil && l.kernel.Start != "" {
			l.declare(r)
		}
	}
	if l.kernel == nil || l.kernel.Start == "" {
		return
	}
	// A program that never starts the scheduler leaves that to its framework.
	if l.startsScheduler() {
		l.setAtReset(closed(stopped))
	} else {
		l.remark("%s is not called, so the scheduler is taken to be running from the start", l.kernel.Start)
	}
}

func (l *loader) buildScheduler(gates, transfer []ir.Bits, used map[uint64]bool) {
	if !slices.ContainsFunc(l.program.Instrs[1:], needsScheduler) {
		return
	}
	s := ir.Scheduler{Policy: l.policy(), OnSwitch: transfer, Record: l.addEntryRecord()}
	if s.Policy == ir.FixedPriority {
		s.Gates = slices.Concat(gates, l.lines.gates(tick), touched([]ir.Bits{l.started(),
			{Address: l.machine.Address(target.Suspended), Mask: 0xFF, Name: "the suspension of the scheduler"}}, used))
		if preempts, ok := l.settings[target.Preemption]; ok && preempts == 0 {
			l.cooperate(&s)
		}
		// A kernel that is running already has its timer going.
		if len(l.named.tasks) == 0 && !l.startsScheduler() && !l.openAtReset(l.machine.Flag) {
			l.setAtReset(l.machine.Flag)
			l.remark("the kernel is taken to have set %s before the entry function runs", l.machine.Flag.Name)
		}
	}
	l.program.Scheduler = s
}

// cooperate locks the scheduler for each task that gets control, until it blocks or yields.
func (l *loader) cooperate(s *ir.Scheduler) {
	const bit = 0x80
	s.OnSwitch = append(slices.Clip(s.OnSwitch), ir.Bits{Address: l.machine.Address(target.Suspended), Mask: bit, Value: bit, Name: "cooperative scheduling"})
}

func needsScheduler(instr *ir.Instr) bool {
	return instr.Op == ir.Self || instr.Op >= ir.Spawn && instr.Op <= ir.Unlock
}

func (l *loader) addEntryRecord() ir.ObjectID {
	record := ir.Object{Name: "the task record of " + l.config.Entry, Pos: l.entry.Pos, Size: entryRecordSize, Initialised: true}
	// A thread that has its priority from the start never seems less urgent to the static analysis.
	if priority, isThread := l.settings[mainPriority]; isThread {
		urgency := l.kernel.Urgency(int(priority))
		record.Init = []byte{byte(urgency >> l.program.ByteShift(0, 2)), byte(urgency >> l.program.ByteShift(1, 2))}
	}
	return l.addObject(record)
}

// addObject places an object above all others.
func (l *loader) addObject(added ir.Object) ir.ObjectID {
	end := uint64(1)
	for _, o := range l.program.Objects[ir.Device+1:] {
		end = max(end, o.Address+uint64(o.Size))
	}
	added.ID, added.Address = ir.ObjectID(len(l.program.Objects)), max((end+15)&^7&ir.Mask(l.program.PointerBits), 8)
	l.program.Objects = append(l.program.Objects, &added)
	return added.ID
}

// startTasks starts the tasks that the user names once the entry function has set things up:
// where it returns, enters its main loop, or calls a function that never returns.
func (l *loader) startTasks(tasks []*frontend.Symbol) {
	if len(tasks) == 0 {
		return
	}
	entry := l.program.Entry
	args := []ir.Operand{l.address(l.linked.Lookup(startTasks)[0].Func.Object, 0)}
	for _, task := range tasks {
		args = append(args, l.address(task.Func.Object, 0))
	}
	start := func() *ir.Instr {
		return &ir.Instr{Op: ir.Call, Args: slices.Clone(args), Site: l.addSite(ir.Site{Pos: entry.Pos})}
	}
	for _, b := range entry.Blocks {
		if i := slices.IndexFunc(b.Instrs, l.leavesForGood); i >= 0 && b.MainLoop() == nil {
			b.Instrs = slices.Insert(b.Instrs, i, start())
			continue
		}
		for i, succ := range b.Succs {
			if succ.MainLoop() != nil && b.MainLoop() == nil {
				b.Succs[i] = &ir.Block{Instrs: []*ir.Instr{start(), {Op: ir.Jump}}, Succs: []*ir.Block{succ}}
			}
		}
	}
	l.program.Finish()
}

func (l *loader) leavesForGood(instr *ir.Instr) bool {
	if f := l.program.Callee(instr); f != nil && !f.Model {
		return !slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.Terminator().Op == ir.Return })
	}
	return instr.Op == ir.Return || instr.Op == ir.Halt
}

// specialiseTasks gives a context of its own to each function that a model's task runs. The model
// starts one function of its own for all of them, with the program's as the argument. Threads that
// run one function have a context each, so that the analysis can tell their arguments apart.
func (l *loader) specialiseTasks() {
	copies := map[[2]*ir.Function]*ir.Function{}
	for _, spawn := range l.program.Instrs[1:] {
		if spawn.Op != ir.Spawn {
			continue
		}
		runner, code := l.functionAt(spawn.Args[0]), l.functionAt(spawn.Args[1])
		if runner == nil || code == nil || !runner.Model || len(runner.Params) == 0 {
			continue
		}
		key := [2]*ir.Function{runner, code}
		if copies[key] == nil || runner.Name == target.ThreadRunner {
			copies[key] = l.bindParameter(runner, code.Name, spawn.Args[1])
		}
		spawn.Args[0] = l.address(copies[key].Object, 0)
	}
	if len(copies) > 0 {
		l.program.Finish()
	}
}

func (l *loader) functionAt(address ir.Operand) *ir.Function {
	if address.Origin <= ir.Device {
		return nil
	}
	return l.program.Objects[address.Origin].Func
}

// bindParameter returns a copy of f in which the first parameter, which f never changes, is a constant.
func (l *loader) bindParameter(f *ir.Function, name string, value ir.Operand) *ir.Function {
	bound := &ir.Function{Name: name, Pos: l.functionAt(value).Pos, Params: f.Params, Regs: slices.Clone(f.Regs), Model: true}
	bound.Object = l.addObject(ir.Object{Name: name, Pos: bound.Pos, Storage: ir.Code, Size: l.program.Objects[f.Object].Size, Func: bound})
	for range f.Blocks {
		bound.Blocks = append(bound.Blocks, &ir.Block{})
	}
	for i, b := range f.Blocks {
		for _, succ := range b.Succs {
			bound.Blocks[i].Succs = append(bound.Blocks[i].Succs, bound.Blocks[succ.Index])
		}
		for _, instr := range b.Instrs {
			c := *instr
			c.Args = slices.Clone(c.Args)
			for j, arg := range c.Args {
				if arg.Reg == f.Params[0] {
					c.Args[j] = value
				}
			}
			if c.Site != 0 {
				site := l.program.Sites[c.Site]
				site.Pos = bound.Pos
				c.Site = l.addSite(site)
			}
			bound.Blocks[i].Instrs = append(bound.Blocks[i].Instrs, &c)
		}
	}
	l.program.Functions = append(l.program.Functions, bound)
	return bound
}
