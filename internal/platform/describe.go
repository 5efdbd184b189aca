package platform

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
)

// requireContexts keeps a run that has nothing to look at from passing.
func (l *loader) requireContexts() error {
	// A kernel call that is not modelled may create a task, and is reported as unknown.
	if slices.ContainsFunc(l.handlers, func(h *handler) bool { return !h.byName && h.Name != writerName }) || slices.ContainsFunc(l.program.Instrs[1:], func(instr *ir.Instr) bool {
		return instr.Op == ir.Spawn || instr.Op == ir.Unsupported && l.kernel != nil
	}) {
		return nil
	}
	hint := "name a handler with --isr NAME[:PRIORITY[:LINE]], or the chip with --target"
	switch {
	case l.machine.Declaration != "":
		hint = fmt.Sprintf("on %s a handler is declared with %s; name any other with --isr NAME", l.target.Name, l.machine.Declaration)
	case !l.machine.Numbered:
		hint = "name a handler with --isr NAME:PRIORITY"
	}
	if len(l.gaps) > 0 {
		hint = l.gaps[0].What + "; " + hint
	}
	return errors.New("no interrupt handler or task found: " + hint + "; for tasks, give --rtos or --task NAME[:PRIORITY]")
}

func (l *loader) describe(unnamed map[result.Context]bool) result.Model {
	c := l.config
	model := result.Model{
		Target: l.target.Name, Bodiless: l.program.Bodiless,
		Bounds: result.Bounds{Arrivals: c.Arrivals, Nesting: c.Nesting, Unwind: c.Unwind, Switches: c.Switches},
	}
	if l.target.MCU != "" {
		model.Target += " (" + l.target.MCU + ")"
	}
	if l.kernel != nil {
		model.Target += " with " + l.kernel.Title
	}
	model.Contexts = append([]result.Context{{Name: l.program.Entry.Name, Role: "entry"}}, l.describeTasks(unnamed)...)
	for _, h := range l.handlers {
		model.Contexts = append(model.Contexts, l.describeHandler(h))
	}
	l.remarkOnHandlers()
	model.Remarks, model.Unchecked = l.remarks, slices.Concat(l.missingGaps(), l.gaps)
	return model
}

func (l *loader) describeHandler(h *handler) result.Context {
	var gates []string
	for _, gate := range h.gates {
		gates = append(gates, gate.Name)
	}
	priority := h.PriorityText
	if h.stated != 0 || priority == "" && !l.machine.ClosesFlag {
		priority = strconv.Itoa(max(h.stated, 1))
	}
	gates, from := l.describeRequest(h, gates)
	return result.Context{Name: h.Name, Role: "handler", Priority: priority, Enable: strings.Join(gates, ", "), EnableFrom: from}
}

func (l *loader) describeTasks(unnamed map[result.Context]bool) []result.Context {
	var tasks []result.Context
	seen := map[result.Context]bool{}
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op != ir.Spawn {
			continue
		}
		pos := l.program.Sites[instr.Site].Pos
		task := result.Context{Name: fmt.Sprintf("the task created at %s:%d", pos.File, pos.Line), Role: "task"}
		if code := instr.Args[0].Origin; code != 0 {
			task.Name = l.program.Objects[code].Name
		}
		if l.program.Scheduler.Policy == ir.FixedPriority {
			task.Priority = l.priorityAt(instr)
		}
		if unnamed[task] = instr.Args[0].Origin == 0; !seen[task] {
			seen[task], tasks = true, append(tasks, task)
		}
	}
	return tasks
}

// NameTasks puts the functions that tasks start in, as an analysis has found them, in the place
// of the model's tasks that are known only by where a wrapper creates them.
func (l *Loaded) NameTasks(functions []*ir.Function) {
	contexts := l.Model.Contexts
	first := slices.IndexFunc(contexts, func(c result.Context) bool { return l.unnamed[c] })
	if first < 0 {
		return
	}
	priority := contexts[first].Priority
	for _, c := range contexts {
		if l.unnamed[c] && c.Priority != priority {
			priority = setAtRunTime
		}
	}
	var found []result.Context
	for _, f := range functions {
		if !slices.ContainsFunc(contexts, func(c result.Context) bool { return c.Name == f.Name }) {
			found = append(found, result.Context{Name: f.Name, Role: "task", Priority: priority})
		}
	}
	if len(found) > 0 {
		l.Model.Contexts = slices.DeleteFunc(slices.Insert(contexts, first, found...), func(c result.Context) bool { return l.unnamed[c] })
	}
}

const setAtRunTime = "set at run time"

// priorityAt returns the priority that a model writes to a task's record just before its Spawn.
func (l *loader) priorityAt(spawn *ir.Instr) string {
	for id := spawn.ID - 1; id > 0 && l.program.Instrs[id].Block == spawn.Block; id-- {
		if instr := l.program.Instrs[id]; instr.Op == ir.SetBits && instr.Size == 2 {
			if instr.Args[2].Reg == 0 {
				return strconv.Itoa(l.kernel.Priority(int(instr.Args[2].Bits)))
			}
			break
		}
	}
	return setAtRunTime
}

// remarkOnHandlers states what is assumed of each handler, and warns of those that cannot run.
func (l *loader) remarkOnHandlers() {
	writes := l.gateWrites()
	var unknown, unnumbered []string
	for _, h := range l.handlers {
		switch {
		case h.Unmaskable || h.inKernel || h.assumed:
		case l.machine.Numbered && !h.HasLine && l.masksByLine:
			unnumbered = append(unnumbered, h.Name)
		case !l.machine.Numbered && len(l.ownGates(h)) == 0 && len(h.Sources) == 0:
			unknown = append(unknown, h.Name)
		}
		if h.Remark != "" && h.stated == 0 {
			l.remark("%s %s", h.Name, h.Remark)
		}
		for _, gate := range h.gates {
			if !h.Requested && !h.assumed && !l.openAtReset(gate) && len(writes.opening(gate)) == 0 {
				l.gaps = append(l.gaps, result.Gap{
					What: fmt.Sprintf("%s never runs, since nothing is seen to enable it (%s)", h.Name, gate.Name),
					Add:  "if other code does, add its file or give --irqs-at-start on",
				})
				break
			}
		}
	}
	if len(unknown) > 0 {
		l.remark("no enable bit is known for %s, so each is taken to be enabled", strings.Join(unknown, ", "))
	}
	if len(unnumbered) > 0 {
		l.remark("no line is stated for %s, so only disable_isr(-1) masks each", strings.Join(unnumbered, ", "))
	}
}
