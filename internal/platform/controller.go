package platform

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// buildMachine describes the controller and the scheduler, and adds to the program what the
// hardware does by itself.
func (l *loader) buildMachine() error {
	if err := cmp.Or(l.wrapFunctions(), l.connectPeripherals()); err != nil {
		return err
	}
	used := l.usedState()
	c := &l.program.Controller
	c.Bytes = map[uint64]ir.DeviceByte{}
	l.declare(l.machine.Registers...)
	lines := target.State("the interrupt lines", l.lines.base, 0xFF)
	if lines.Size = l.lines.size(); lines.Size > 0 {
		l.declare(lines)
	}
	for _, h := range l.handlers {
		l.declare(h.Registers...)
	}
	l.declareKernelState()
	l.placeLinkedRegisters()
	l.placeSections()

	// A gate that is open and that nothing touches would only cost time.
	gates := touched(l.machine.Gates, used)
	if flag := l.machine.Flag; !l.machine.Numbered || used[flag.Address] {
		gates = slices.Insert(gates, 0, flag)
	}
	transfer := touched(l.machine.Transfer, used)
	if used[l.machine.Address(target.Level)] {
		c.Threshold = l.machine.Threshold
	}
	for _, h := range l.handlers {
		c.Handlers = append(c.Handlers, l.buildHandler(h, gates, transfer, used))
	}
	l.buildScheduler(slices.Concat(gates, touched(l.machine.SwitchGates, used)), transfer, used)
	l.applyStartState()

	if used[l.machine.Address(target.ActiveNumber)] {
		l.trackActiveNumber()
	}
	if used[l.machine.Address(target.ActiveLevel)] {
		l.trackActiveLevel()
	}
	l.checkRegisterBanks()
	l.markMasks()
	l.markSleeps()
	l.closeShadows()
	l.program.Finish()
	return nil
}

func (l *loader) isReserved(address uint64) bool {
	return address >= l.machine.Reserved && address < l.machine.Address(target.Lines)
}

// usedState returns the reserved bytes that the program names. Models reach them only at constant addresses.
func (l *loader) usedState() map[uint64]bool {
	used := map[uint64]bool{}
	for _, instr := range l.program.Instrs[1:] {
		for _, arg := range instr.Args {
			if arg.Reg == 0 && l.isReserved(arg.Bits) {
				used[arg.Bits] = true
			}
		}
	}
	return used
}

func touched(bits []ir.Bits, used map[uint64]bool) []ir.Bits {
	return slices.DeleteFunc(slices.Clone(bits), func(b ir.Bits) bool { return !used[b.Address] })
}

func (l *loader) declare(registers ...target.Register) {
	for _, r := range registers {
		for i := range uint64(max(r.Size, 1)) {
			l.program.Controller.Bytes[r.Address+i] = r.DeviceByte
		}
	}
}

func (l *loader) buildHandler(h *handler, shared, transfer []ir.Bits, used map[uint64]bool) *ir.Handler {
	f := h.symbol.Func
	if f.Name == h.symbol.Name {
		f.Name, l.program.Objects[f.Object].Name = h.Name, h.Name
	}
	built := &ir.Handler{
		Func: f, Priority: cmp.Or(h.Priority, &ir.Formula{Value: 1}),
		OnEntry: slices.Clone(transfer), OnReturn: slices.Clone(transfer),
	}
	if !h.Unmaskable {
		h.gates = slices.Concat(shared, l.ownGates(h))
		built.OnReturn = append(built.OnReturn, touched(l.machine.OnReturn, used)...)
	}
	built.Gates = h.gates
	if h.stated != 0 {
		built.Priority = &ir.Formula{Value: l.machine.StatedBase + uint16(h.stated)}
	}
	// A stated priority says that a controller or a dispatcher nests the handlers by it.
	if l.machine.ClosesFlag && !h.Unmaskable {
		built.Reentrant = h.stated == 0
		if built.Reentrant && !h.Open {
			built.OnEntry = append(built.OnEntry, closed(l.machine.Flag))
		}
		built.OnReturn = append(built.OnReturn, l.machine.Flag)
	}
	if h.Requested {
		built.OnEntry = append(built.OnEntry, closed(h.Enable[0]))
	}
	return built
}

func (l *loader) ownGates(h *handler) []ir.Bits {
	switch {
	case h.inKernel:
		return []ir.Bits{l.started()}
	case len(h.Enable) > 0:
		return h.Enable
	default:
		return l.lines.gates(lineKey(h.Line, h.HasLine))
	}
}

func closed(gate ir.Bits) ir.Bits {
	gate.Value ^= gate.Mask
	return gate
}

func (l *loader) openAtReset(gate ir.Bits) bool {
	return l.program.Controller.Bytes[gate.Address].Reset&gate.Mask == gate.Value
}

func (l *loader) setAtReset(bits ir.Bits) {
	b := l.program.Controller.Bytes[bits.Address]
	b.Reset = b.Reset&^bits.Mask | bits.Value
	l.program.Controller.Bytes[bits.Address] = b
}

// applyStartState carries out --irqs-at-start.
func (l *loader) applyStartState() {
	if l.config.IRQsAtStart == "off" && !l.machine.Numbered {
		l.setAtReset(closed(l.machine.Flag))
	}
	for _, h := range l.handlers {
		switch {
		case h.inKernel || h.Requested:
		case l.config.IRQsAtStart == "on":
			for _, gate := range h.gates {
				l.setAtReset(gate)
			}
		case l.config.IRQsAtStart == "off" && l.machine.Numbered:
			l.setAtReset(closed(l.ownGates(h)[0]))
		}
	}
}
