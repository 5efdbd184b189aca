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
		l.showWhileActive(h.symbol.Func, target.ActiveNumber, ir.Const(8, number))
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
			l.showWhileActive(f, target.ActiveLevel, ir.Const(8, 0))
		case h.Level == 0 || h.stated != 0:
			l.showWhileActive(f, target.ActiveLevel, ir.Const(8, 0xFF))
		default:
			load := l.loadByte(f, h.Level)
			l.showWhileActive(f, target.ActiveLevel, f.Use(load.Dst))
			insertAt(f.Blocks[0].Instrs[0], 0, load)
		}
	}
}

// showWhileActive makes a reserved byte hold a value from the start of f until it returns.
func (l *loader) showWhileActive(f *ir.Function, state target.Pseudo, value ir.Operand) {
	address := l.machine.Address(state)
	save := l.loadByte(f, address)
	insertAt(f.Blocks[0].Instrs[0], 0, save, l.storeByte(f, address, value))
	for _, b := range f.Blocks {
		if b.Terminator().Op == ir.Return {
			insertAt(b.Terminator(), 0, l.storeByte(f, address, f.Use(save.Dst)))
		}
	}
}

// loadByte returns a hidden read of a device byte into a new register of f.
func (l *loader) loadByte(f *ir.Function, address uint64) *ir.Instr {
	f.Regs = append(f.Regs, ir.Register{Width: 8})
	return &ir.Instr{Op: ir.Load, Dst: ir.Reg(len(f.Regs) - 1), Args: []ir.Operand{l.address(ir.Device, address)}, Size: 1,
		Site: l.addSite(ir.Site{Pos: f.Pos, Action: ir.Reads, Hidden: true})}
}

func (l *loader) storeByte(f *ir.Function, address uint64, value ir.Operand) *ir.Instr {
	return &ir.Instr{Op: ir.Store, Args: []ir.Operand{l.address(ir.Device, address), value}, Size: 1,
		Site: l.addSite(ir.Site{Pos: f.Pos, Action: ir.Writes, Hidden: true})}
}
