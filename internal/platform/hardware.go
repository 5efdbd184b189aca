package platform

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/irqcheck/irqcheck/frontend"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// markMasks makes a mask change of each instruction that sets or clears one enable bit, as in EA = 0.
func (l *loader) markMasks() {
	if l.machine.Numbered {
		return
	}
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op != ir.SetBits || instr.Size != 1 || l.program.Sites[instr.Site].Action != ir.Writes || instr.Block.Func.Model {
			continue
		}
		for _, w := range l.deviceWrites(instr) {
			if gate, ok := l.gateAt(w.address, w.written); ok && gate.Mask == w.written && w.mayOpen(gate) != w.mayOpen(closed(gate)) {
				if l.program.Sites[instr.Site].Action = ir.Masks; w.mayOpen(gate) {
					l.program.Sites[instr.Site].Action = ir.Unmasks
				}
			}
		}
	}
}

// gateAt returns a gate of some handler among the given bits of a device byte.
func (l *loader) gateAt(address uint64, mask uint8) (ir.Bits, bool) {
	for _, h := range l.handlers {
		for _, gate := range h.gates {
			if gate.Address == address && gate.Mask&mask != 0 {
				return gate, true
			}
		}
	}
	return ir.Bits{}, false
}

// markSleeps puts a Sleep before each write that is certain to stop the processor.
func (l *loader) markSleeps() {
	sleep := l.machine.Sleep
	if sleep.Mask == 0 {
		return
	}
	for _, instr := range l.program.Instrs[1:] {
		for _, w := range l.deviceWrites(instr) {
			if w.address == sleep.Address && w.ones&^w.zeros&sleep.Mask != 0 {
				insertAt(instr, 0, l.beside(instr, ir.Sleep))
			}
		}
	}
}

// closeShadows keeps handlers out between an instruction that opens the flag and the next, if
// that sleeps or closes it again. It runs before any pass can remove what stands between the two.
func (l *loader) closeShadows() {
	if !l.machine.Shadow {
		return
	}
	for _, first := range l.program.Instrs[1:] {
		if first.Block.Func.Model || !l.changesFlag(l.soleEffect(first), ir.Unmasks) {
			continue
		}
		second := nextInstr(first)
		for second.Op == ir.Input && l.program.Sites[second.Site].Text == frontend.Barrier {
			second = nextInstr(second)
		}
		if effect := l.soleEffect(second); effect.Op == ir.Sleep || l.changesFlag(effect, ir.Masks) {
			insertAt(first, 0, l.beside(first, ir.AtomicBegin))
			insertAt(second, 1, l.beside(second, ir.AtomicEnd))
		}
	}
}

func (l *loader) changesFlag(instr *ir.Instr, action ir.Action) bool {
	return instr.Op == ir.SetBits && l.program.Sites[instr.Site].Action == action && instr.Args[0].Bits == l.machine.Flag.Address
}

// soleEffect looks through the call of a model that stands for one instruction of the machine.
func (l *loader) soleEffect(instr *ir.Instr) *ir.Instr {
	f := l.program.Callee(instr)
	if f == nil || !f.Model {
		return instr
	}
	if first := pastJumps(f.Blocks[0].Instrs[0]); !first.Op.IsTerminator() && nextInstr(first).Op == ir.Return {
		return first
	}
	return instr
}

func nextInstr(instr *ir.Instr) *ir.Instr {
	return pastJumps(instr.Block.Instrs[slices.Index(instr.Block.Instrs, instr)+1])
}

// pastJumps follows jumps to blocks that can be reached in no other way.
func pastJumps(instr *ir.Instr) *ir.Instr {
	for instr.Op == ir.Jump && len(instr.Block.Succs[0].Preds) == 1 {
		instr = instr.Block.Succs[0].Instrs[0]
	}
	return instr
}

// insertAt puts instructions before another, or after it if offset is 1.
func insertAt(other *ir.Instr, offset int, added ...*ir.Instr) {
	b := other.Block
	for _, instr := range added {
		instr.Block = b
	}
	b.Instrs = slices.Insert(b.Instrs, slices.Index(b.Instrs, other)+offset, added...)
}

// placeLinkedRegisters moves the volatile variables that nothing defines into the device, where
// hardware may change them. Each keeps the address that the front end has given it.
func (l *loader) placeLinkedRegisters() {
	if !l.target.LinkedRegisters {
		return
	}
	moved := map[ir.ObjectID]bool{}
	for _, s := range l.linked.Undefined() {
		if o := s.Object; o != nil && s.IsVolatile() && o.Shape.Kind <= ir.SignedInt {
			moved[o.ID] = true
			l.declare(target.Register{Address: o.Address, Size: int(o.Size), DeviceByte: ir.DeviceByte{Name: o.Name}})
			for _, h := range l.handlers {
				h.linkSources(o)
			}
		}
	}
	l.moveToDevice(moved, func(address uint64) uint64 { return address })
}

func (h *handler) linkSources(register *ir.Object) {
	for _, linked := range h.Linked {
		for i := range uint64(register.Size) {
			source := ir.Bits{Name: "the enable bits of " + register.Name, Address: register.Address + i, Mask: uint8(linked.Mask >> (8 * i))}
			if source.Mask != 0 && linked.Name.MatchString(register.Name) && !slices.Contains(h.Sources, source) {
				h.Sources = append(h.Sources, source)
			}
		}
	}
}

// moveToDevice makes every pointer to one of some objects a pointer into the device. Those in code get a new address.
func (l *loader) moveToDevice(moved map[ir.ObjectID]bool, place func(address uint64) uint64) {
	for _, instr := range l.program.Instrs[1:] {
		for i, arg := range instr.Args {
			if moved[arg.Origin] {
				instr.Args[i].Origin, instr.Args[i].Bits = ir.Device, place(arg.Bits)
			}
		}
	}
	for _, o := range l.program.Objects[ir.Device+1:] {
		for offset, pointee := range o.Pointers {
			if moved[pointee] {
				o.Pointers[offset] = ir.Device
			}
		}
	}
}

// sectionBound matches the names that linker scripts give to the ends of the sections that start-up code fills.
var sectionBound = regexp.MustCompile(`(?i)^_+(s|e|si|l)?(data|bss|ebss|relocate|zero)(_?(start|end|load\w*|loadaddr))?_*$|^_+etext$`)

// placeSections makes the sections empty that start-up code copies and clears: variables have their values from reset.
func (l *loader) placeSections() {
	moved, at := map[ir.ObjectID]bool{}, uint64(0)
	for _, s := range l.linked.Undefined() {
		if o := s.Object; o != nil && !s.Function && sectionBound.MatchString(s.Name) {
			moved[o.ID], at = true, cmp.Or(at, o.Address)
		}
	}
	if len(moved) > 0 {
		l.moveToDevice(moved, func(uint64) uint64 { return at })
	}
}

// wrapFunctions adds what hardware or an attribute does at the start and the end of a function.
func (l *loader) wrapFunctions() (err error) {
	for _, s := range l.linked.Functions() {
		for _, a := range s.Attributes {
			if w, ok := l.target.Wrappers[a.Name]; ok && s.Func != nil && l.handlerNamed(s.Name) == nil {
				err = cmp.Or(err, l.wrap(s.Func, w, 0))
				break
			}
		}
	}
	for _, h := range l.handlers {
		line := ir.Mask(8)
		if h.HasLine {
			line = uint64(h.Line)
		}
		if h.Wrapper.Enter != "" {
			err = cmp.Or(err, l.wrap(h.symbol.Func, h.Wrapper, line))
		}
	}
	return err
}

func (l *loader) wrap(f *ir.Function, w target.Wrapper, line uint64) error {
	enter, leave := l.linked.Lookup(w.Enter)[0], l.linked.Lookup(w.Leave)[0]
	if _, err := l.linked.Lower(enter, leave); err != nil {
		return err
	}
	var saved ir.Operand
	l.surround(f,
		func(c *coder) {
			saved = c.emit(ir.Call, ir.Site{Text: f.Name}, 8, l.address(enter.Object.ID, 0), ir.Const(8, line))
		},
		func(c *coder) { c.emit(ir.Call, ir.Site{Text: f.Name}, 0, l.address(leave.Object.ID, 0), saved) })
	l.program.Finish()
	return nil
}

// checkRegisterBanks reports a handler of an 8051 that preempts another with the same bank of registers.
func (l *loader) checkRegisterBanks() {
	users := map[string][]*ir.Function{}
	for _, h := range l.handlers {
		if bank, ok := h.symbol.Argument("using"); ok && bank != "0" {
			users[bank] = append(users[bank], h.symbol.Func)
		}
	}
	for _, bank := range slices.Sorted(maps.Keys(users)) {
		name := "register bank " + bank
		inUse, _ := l.reserveBit(name)
		for i, f := range users[bank] {
			if len(users[bank]) == 1 || slices.Index(users[bank], f) < i {
				continue
			}
			l.surround(f, func(c *coder) {
				c.check(c.holds(closed(inUse)), name, &ir.Fault{
					Reason: name + " is overwritten while a handler that has been preempted uses it", Advice: "give each priority level a bank of its own"})
				c.force(inUse)
			}, func(c *coder) { c.force(closed(inUse)) })
		}
	}
}

// checkSleeps reports a sleep that waits for a handler's variable although nothing can end it. One that directly
// follows the closing of the flag, or that never goes back to its test, is meant to be for good.
func (l *loader) checkSleeps() {
	if !l.target.SleepNeedsFlag || len(l.program.WakeTests) == 0 || slices.ContainsFunc(l.handlers, func(h *handler) bool { return h.Unmaskable }) {
		return
	}
	tests, signalled, inHandlers := map[ir.SiteID]*ir.Instr{}, map[ir.ObjectID]bool{}, l.handlerCode()
	for _, instr := range l.program.Instrs[1:] {
		if instr.Op == ir.Load {
			tests[instr.Site] = instr
		} else if instr.Op.IsAccess() && instr.Args[0].Origin > ir.Device && inHandlers[instr.Block.Func] {
			signalled[instr.Args[0].Origin] = true
		}
	}
	flag := l.machine.Flag
	l.rewrite(func(c *coder, instr *ir.Instr) {
		if b := instr.Block; instr.Op == ir.Sleep && !slices.ContainsFunc(b.Instrs[:instr.Index()], func(before *ir.Instr) bool { return l.changesFlag(before, ir.Masks) }) {
			for _, site := range slices.Backward(l.program.WakeTests[instr.Site]) {
				if test := tests[site]; test != nil && signalled[test.Args[0].Origin] && (b.Loop == nil || test.Block.Func == b.Func && b.Loop.Contains(test.Block)) {
					c.check(c.holds(flag), l.program.Objects[test.Args[0].Origin].Name, &ir.Fault{
						Reason: "nothing can end the sleep, since " + flag.Name + " is clear", Advice: l.target.Advice.Sleep})
					break
				}
			}
		}
		c.keep(instr)
	})
}
