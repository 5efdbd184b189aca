package platform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
)

const (
	maxMutexes  = 64
	maxSpelling = 1000 // keeps the work on one argument small
)

// bindMutexes gives each call of a --lock-fn or --unlock-fn its mutex. The kernel's own objects
// have an unknown layout, so each way to name one stands for a mutex in a table of the model's.
func (l *loader) bindMutexes() error {
	table := l.linked.Lookup(mutexTable)
	if len(table) == 0 {
		return nil
	}
	lock, unlock := l.linked.Lookup(lockMutex)[0], l.linked.Lookup(unlockMutex)[0]
	slots, recursive, calls := map[string]int{}, map[int]bool{}, map[*ir.Instr]int{}
	for _, instr := range l.program.Instrs[1:] {
		f := l.program.Callee(instr)
		key, takes := l.ownMutex(f)
		if !takes {
			continue
		}
		if !l.lacksArgument(instr) {
			if key = spell(instr.Args[1], instr); key == "" {
				instr.Op, instr.Args = ir.Unsupported, nil
				instr.Site = l.addSite(ir.Site{Pos: l.program.Sites[instr.Site].Pos,
					Text: "a mutex that is named by neither a constant nor a global variable"})
				continue
			}
		}
		if _, ok := slots[key]; !ok {
			if len(slots) == maxMutexes {
				return fmt.Errorf("%s: --lock-fn can tell at most %d mutexes apart", l.program.Sites[instr.Site].Pos, maxMutexes)
			}
			slots[key] = len(slots)
		}
		calls[instr] = slots[key]
		recursive[slots[key]] = recursive[slots[key]] || slices.Contains(l.config.RecursiveLockFn, f.Name)
	}
	for call, slot := range calls {
		model := unlock
		if slices.Contains(l.lockFunctions(), l.program.Callee(call).Name) {
			model = lock
		}
		if recursive[slot] {
			slot += maxMutexes
		}
		call.Args = []ir.Operand{l.address(model.Object.ID, 0), l.address(table[0].Object.ID, uint64(slot)*ir.MutexSize)}
	}
	return nil
}

func (l *loader) lockFunctions() []string {
	return slices.Concat(l.config.LockFn, l.config.RecursiveLockFn)
}

// lacksArgument reports whether the front end has made up the first argument of a call.
func (l *loader) lacksArgument(call *ir.Instr) bool {
	first := definition(call.Args[1], call)
	return first != nil && first.Op == ir.Input && l.program.Sites[first.Site].Text == frontend.MissingArgument
}

// ownMutex reports whether f locks or unlocks, and names the mutex of a call without arguments.
// The functions pair up in order if there are as many of each kind, and else share one mutex.
func (l *loader) ownMutex(f *ir.Function) (string, bool) {
	if f == nil {
		return "", false
	}
	pair := max(slices.Index(l.lockFunctions(), f.Name), slices.Index(l.config.UnlockFn, f.Name))
	if len(l.lockFunctions()) != len(l.config.UnlockFn) {
		return "shared", pair >= 0
	}
	return fmt.Sprint("pair ", pair), pair >= 0
}

// spell writes out how a value follows from constants and loads in the block of its use.
// It returns "" if the value depends on anything else.
func spell(value ir.Operand, use *ir.Instr) string {
	if value.Reg == 0 {
		return fmt.Sprintf("%d+%d", value.Origin, value.Bits)
	}
	instr := definition(value, use)
	if instr == nil || !instr.Op.IsPure() && instr.Op != ir.Load {
		return ""
	}
	parts := make([]string, len(instr.Args))
	for i, arg := range instr.Args {
		if parts[i] = spell(arg, instr); parts[i] == "" || len(parts[i]) > maxSpelling {
			return ""
		}
	}
	return fmt.Sprintf("%s(%s)", instr.Op, strings.Join(parts, ","))
}
