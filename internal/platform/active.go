package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// trackActiveNumber makes each handler show its exception number while it runs.
func (l *loader) trackActiveNumber() {
	for _, h := range l.handlers {
		number := uint64(0xFF)
		if h.HasLine {
			number = uint64(h.Line + target.SystemExceptions)
		}
		l.showWhileActive(h.symbol.Func, target.ActiveNumber, constant(number))
	}
}

// trackActiveLevel makes each handler that may ask for it show its priority while it runs. One
// whose priority the user states, or whose line is not known, has no register to show.
func (l *loader) trackActiveLevel() {
	level := l.address(ir.Device, l.machine.Address(target.ActiveLevel))
	var readers []*ir.Function
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op == ir.Load && instr.Args[0] == level {
			readers = append(readers, instr.Block.Func)
		}
	}
	calls := l.callGraph()
	for _, h := range l.handlers {
		f := h.symbol.Func
		reached := calls.reach(f)
		switch {
		case !slices.ContainsFunc(readers, func(reader *ir.Function) bool { return reached[reader] }):
		case h.Unmaskable:
			l.showWhileActive(f, target.ActiveLevel, constant(0))
		case h.Level == 0 || h.stated != 0:
			l.showWhileActive(f, target.ActiveLevel, constant(0xFF))
		default:
			l.showWhileActive(f, target.ActiveLevel, func(c *coder) ir.Operand { return c.peek(h.Level, 1) })
		}
	}
}

func constant(n uint64) func(*coder) ir.Operand {
	return func(*coder) ir.Operand { return ir.Const(8, n) }
}

// showWhileActive makes a reserved byte hold a value from the start of f until it returns.
func (l *loader) showWhileActive(f *ir.Function, state target.Pseudo, value func(*coder) ir.Operand) {
	address := l.machine.Address(state)
	var outer ir.Operand
	l.surround(f, func(c *coder) {
		outer = c.peek(address, 1)
		c.poke(address, value(c))
	}, func(c *coder) { c.poke(address, outer) })
}
