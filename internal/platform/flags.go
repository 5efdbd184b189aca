package platform

import (
	"fmt"
	"math/bits"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// Hardware sets event flags, and a write clears them. An update such as PR |= 1 or SR &= ~1 therefore loses other
// flags, whatever is masked: those that it reads as set if ones clear, and those set since its read if zeros do.

// flagUse is a register of flags, with those that the program tests anywhere, and outside handlers.
type flagUse struct {
	target.Flags
	tested, polled uint64
	// enabled is set if the program writes the register of enable bits.
	enabled bool
}

// checkFlags describes the registers of flags that the program can reach, and checks each update of one.
func (l *loader) checkFlags(use *deviceUse) {
	registers := map[uint64]*flagUse{}
	for _, f := range l.machine.Flags {
		if _, written := use.writes[f.Address]; !written && !use.hides(f.Address) {
			continue
		}
		_, enabled := use.writes[f.Enable]
		registers[f.Address] = &flagUse{Flags: f, enabled: f.Enable != 0 && (enabled || use.hides(f.Enable))}
		for address := f.Address; address < f.Address+uint64(f.Size); address++ {
			b := l.program.Controller.Bytes[address]
			b.Driven, b.Private = ^b.Control, b.Private || bits.OnesCount64(f.OneClears|f.ZeroClears) > 1
			l.program.Controller.Bytes[address] = b
		}
	}
	if len(registers) == 0 {
		return
	}
	flagsAt := func(instr *ir.Instr) *flagUse { address, _ := deviceAddress(instr); return registers[address] }
	inHandlers := l.handlerCode()
	for _, instr := range l.program.Instrs[1:] {
		if f := flagsAt(instr); f != nil && instr.Op == ir.Store && instr.Args[1].Reg == 0 && bits.OnesCount64(instr.Args[1].Bits) == 1 {
			f.tested |= instr.Args[1].Bits
		}
		if instr.Op != ir.And || instr.Args[1].Reg != 0 || isComplement(instr.Args[1].Bits, int(instr.Args[1].Width)) {
			continue
		}
		if load := origin(instr.Args[0], instr); flagsAt(load) != nil && !l.program.Sites[load.Site].Updates {
			if flagsAt(load).tested |= instr.Args[1].Bits; !inHandlers[instr.Block.Func] {
				flagsAt(load).polled |= instr.Args[1].Bits
			}
		}
	}
	l.rewrite(func(c *coder, instr *ir.Instr) {
		if f := flagsAt(instr); f != nil && instr.Op == ir.Store {
			c.checkUpdate(f, instr)
		}
		c.keep(instr)
	})
}

// isComplement reports whether a mask has more ones than zeros.
func isComplement(mask uint64, width int) bool {
	return 2*bits.OnesCount64(mask&ir.Mask(width)) > width
}

// checkUpdate adds, if a store writes back what the same statement has read, the check that no flag in use is lost.
func (c *coder) checkUpdate(f *flagUse, store *ir.Instr) {
	update, width := origin(store.Args[1], store), 8*store.Size
	if update == nil || update.Op != ir.Or && update.Op != ir.And {
		return
	}
	read, operand := update.Args[0], update.Args[1]
	if address, _ := deviceAddress(origin(read, update)); address != f.Address {
		read, operand = operand, read
	}
	load := origin(read, update)
	if address, _ := deviceAddress(load); address != f.Address || c.program.Sites[load.Site].Pos.Line != c.pos.Line {
		return
	}
	// PR &= MASK clears what it names, as PR = MASK does.
	inverts := operand.Reg == 0 && isComplement(operand.Bits, width) || computedFrom(operand, update, 1, func(def *ir.Instr) bool { return def.Op == ir.Xor })
	if update.Op == ir.And && f.ZeroClears == 0 && !inverts || read.Reg == update.Dst {
		return
	}
	all := ir.Const(width, ^uint64(0))
	seen, others := c.resize(read, width), c.resize(operand, width)
	if update.Op == ir.Or {
		others = c.apply(ir.Xor, others, all)
	}
	inUse, lost, advice := like(all, f.tested), c.apply(ir.And, seen, like(all, f.OneClears)), "write just the flag to clear, with = and not |= or &="
	if f.enabled {
		for i := range uint64(store.Size) {
			c.control(ir.Bits{Address: f.Enable + i, Mask: uint8((f.OneClears | f.ZeroClears) >> (8 * i))})
		}
		inUse = c.apply(ir.And, c.peek(f.Enable, store.Size), like(all, f.OneClears|f.tested))
		inUse = c.apply(ir.Or, inUse, like(all, f.polled))
	}
	reason := fmt.Sprintf("the update of %s also clears the other flags that it reads as set", f.Name)
	if f.ZeroClears != 0 {
		since := c.apply(ir.And, c.emit(ir.Input, ir.Site{Text: "the flags that hardware sets in " + f.Name}, width), c.apply(ir.Xor, seen, all))
		lost, advice = c.apply(ir.Or, lost, c.apply(ir.And, since, like(all, f.ZeroClears))), "write the complement of the flag to clear, with = and not &="
		reason = fmt.Sprintf("the update of %s also clears a flag that hardware sets between its read and its write", f.Name)
	}
	lost = c.apply(ir.And, c.apply(ir.And, lost, others), inUse)
	c.check(c.compute(ir.Eq, 1, lost, like(all, 0)), f.Name, &ir.Fault{Reason: reason, Advice: advice})
}
