package platform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// assumer adds to the simplified program, in which addresses are constants, what calls without a body do to the machine.
type assumer struct {
	*loader
	callers map[*ir.Function][]*ir.Instr
	// handlerCode has the functions that handlers may run, once it is needed.
	handlerCode map[*ir.Function]bool
	// added has what goes after each mark.
	added map[*ir.Instr][]step
}

// step appends instructions to a block, and returns the block in which to go on.
type step func(b *ir.Block) *ir.Block

// assumeMachineChanges lets missing code do what the program needs done and does not do itself: open a
// gate, or set the priorities. It also lets it block a task.
func (l *loader) assumeMachineChanges() error {
	a := &assumer{loader: l, callers: map[*ir.Function][]*ir.Instr{}, added: map[*ir.Instr][]step{}}
	var marks []*ir.Instr
	for _, instr := range l.program.Instrs[1:] {
		if f := l.program.Callee(instr); f != nil {
			a.callers[f] = append(a.callers[f], instr)
		} else if a.missingName(instr) != "" {
			marks = append(marks, instr)
		}
	}
	if len(marks) == 0 {
		return nil
	}
	if err := a.applyStated(marks); err != nil {
		return err
	}
	a.openGates()
	a.setPriorities()
	a.block(marks)
	for _, mark := range slices.Backward(marks) {
		a.insertAfter(mark)
	}
	l.program.Finish()
	return nil
}

func (l *loader) missingName(instr *ir.Instr) string {
	if instr.Op != ir.Input {
		return ""
	}
	return l.program.Sites[instr.Site].Missing
}

func (a *assumer) isMissing(instr *ir.Instr) bool {
	return a.missingName(instr) != "" && a.effects.stated[a.missingName(instr)] == nil
}

func (a *assumer) insertAfter(mark *ir.Instr) {
	b, at := mark.Block, slices.Index(mark.Block.Instrs, mark)
	rest, succs := slices.Clone(b.Instrs[at+1:]), b.Succs
	if b.Instrs = b.Instrs[: at+1 : at+1]; !a.isMissing(mark) {
		b.Instrs = b.Instrs[:at:at]
	}
	for _, step := range a.added[mark] {
		b = step(b)
	}
	b.Instrs, b.Succs = append(b.Instrs, rest...), succs
}

// emit appends an instruction that stands at a mark, and returns its result if it has a width.
func (a *assumer) emit(b *ir.Block, mark *ir.Instr, site ir.Site, op ir.Op, width int, args ...ir.Operand) (result ir.Operand) {
	site.Pos, site.Text, site.Hidden = a.program.Sites[mark.Site].Pos, a.missingName(mark), site.Action != ir.Other
	instr, f := &ir.Instr{Op: op, Args: args, Site: a.addSite(site), Block: b}, mark.Block.Func
	if op.IsAccess() {
		instr.Size = 1
	}
	if width > 0 {
		f.Regs = append(f.Regs, ir.Register{Width: width})
		instr.Dst = ir.Reg(len(f.Regs) - 1)
		result = f.Use(instr.Dst)
	}
	b.Instrs = append(b.Instrs, instr)
	return result
}

// when ends a block with a test, and returns the one that follows both ways.
func (a *assumer) when(b *ir.Block, mark *ir.Instr, bit ir.Operand, then step) *ir.Block {
	body, done := &ir.Block{}, &ir.Block{}
	a.emit(b, mark, ir.Site{}, ir.Branch, 0, bit)
	b.Succs = []*ir.Block{body, done}
	end := then(body)
	end.Instrs, end.Succs = append(end.Instrs, &ir.Instr{Op: ir.Jump}), []*ir.Block{done}
	return done
}

// assume adds a step to a mark. Unless the user has stated it, it happens only on an assumption.
func (a *assumer) assume(mark *ir.Instr, what string, then step) {
	if !a.isMissing(mark) {
		a.added[mark] = append(a.added[mark], then)
		return
	}
	a.added[mark] = append(a.added[mark], func(b *ir.Block) *ir.Block {
		return a.when(b, mark, a.emit(b, mark, ir.Site{Assumes: what}, ir.Input, 1), then)
	})
}

func (a *assumer) opening(mark *ir.Instr, gates []ir.Bits) step {
	return func(b *ir.Block) *ir.Block {
		for _, gate := range gates {
			a.emit(b, mark, ir.Site{Action: ir.Writes}, ir.SetBits, 0,
				a.address(ir.Device, gate.Address), ir.Const(8, uint64(gate.Mask)), ir.Const(8, uint64(gate.Value)))
		}
		return b
	}
}

// applyStated opens the gates of the handlers that a [[function]] table enables.
func (a *assumer) applyStated(marks []*ir.Instr) error {
	a.opened = map[ir.Bits]bool{}
	for _, mark := range marks {
		stated := a.effects.stated[a.missingName(mark)]
		if stated == nil {
			continue
		}
		for _, name := range stated.Enables {
			i := slices.IndexFunc(a.handlers, func(h *handler) bool { return h.Name == name })
			if i < 0 {
				return fmt.Errorf("function %s: %s is no handler", stated.Name, name)
			}
			gates := a.ownGates(a.handlers[i])
			a.assume(mark, "", a.opening(mark, gates))
			for _, gate := range gates {
				a.opened[gate] = true
			}
		}
	}
	return nil
}

// openGates lets the first missing call open each gate that is closed, from reset or by the program, and then stays so.
func (a *assumer) openGates() {
	writes, entry := a.gateWrites(), a.program.Entry.Blocks[0].Instrs[0]
	var marks []*ir.Instr
	gatesAt, namesAt, seen := map[*ir.Instr][]ir.Bits{}, map[*ir.Instr][]string{}, map[ir.Bits]bool{}
	fromReset := a.firstMarks(entry, nil, true)
	for _, h := range a.handlers {
		for _, gate := range h.gates {
			if seen[gate] || a.opened[gate] || h.Requested || h.inKernel {
				continue
			}
			seen[gate] = true
			name, openers := h.Name, writes.opening(gate)
			if !slices.Contains(a.ownGates(h), gate) {
				name = "interrupts"
			}
			var found []*ir.Instr
			if len(openers) == 0 && !a.openAtReset(gate) {
				found = fromReset
			}
			for _, closer := range a.lastingClosers(gate, name == h.Name, writes, openers) {
				found = append(slices.Clip(found), a.firstMarks(closer, openers, true)...)
			}
			for _, mark := range found {
				if gatesAt[mark] == nil {
					marks = append(marks, mark)
				}
				if a.opened[gate] = true; !slices.Contains(gatesAt[mark], gate) {
					gatesAt[mark], namesAt[mark] = append(gatesAt[mark], gate), append(namesAt[mark], name)
				}
			}
		}
	}
	for _, mark := range marks {
		what := fmt.Sprintf("%s, or other missing code, enables %s", a.missingName(mark), enumerate(slices.Compact(namesAt[mark])))
		a.assume(mark, what, a.opening(mark, gatesAt[mark]))
	}
}

// lastingClosers lists the writes that close a gate outside handlers, unless it is a line that some handler may open.
func (a *assumer) lastingClosers(gate ir.Bits, isLine bool, writes gateWrites, openers []*ir.Instr) []*ir.Instr {
	closers := slices.DeleteFunc(writes.opening(closed(gate)), func(instr *ir.Instr) bool { return slices.Contains(openers, instr) })
	if len(closers) == 0 {
		return nil
	}
	if a.handlerCode == nil {
		var roots []*ir.Function
		for _, h := range a.program.Controller.Handlers {
			roots = append(roots, h.Func)
		}
		a.handlerCode = a.callGraph().reach(roots...)
	}
	inHandler := func(instr *ir.Instr) bool { return a.handlerCode[instr.Block.Func] }
	if isLine && slices.ContainsFunc(openers, inHandler) {
		return nil
	}
	return slices.DeleteFunc(closers, inHandler)
}

// firstMarks returns the missing calls that can be the first from an instruction on, or none if one of
// some other instructions can follow at all. It goes into the main loop only if asked to.
func (a *assumer) firstMarks(from *ir.Instr, stops []*ir.Instr, intoLoop bool) (marks []*ir.Instr) {
	type place struct {
		instr *ir.Instr
		// past is set once a mark has been passed, and called inside a call that began after from.
		past, called bool
	}
	seen, work := map[place]bool{}, []place{{instr: from}}
	for len(work) > 0 {
		p := work[len(work)-1]
		if work = work[:len(work)-1]; seen[p] || p.past && len(stops) == 0 || !intoLoop && p.instr.Block.MainLoop() != nil {
			continue
		}
		seen[p] = true
		b := p.instr.Block
		for _, instr := range b.Instrs[p.instr.Index():] {
			if slices.Contains(stops, instr) {
				return nil
			}
			if a.isMissing(instr) && !p.past {
				p.past, marks = true, append(marks, instr)
			}
			callee := a.program.Callee(instr)
			if instr.Op == ir.Spawn {
				callee = a.functionAt(instr.Args[0])
			}
			if callee != nil {
				work = append(work, place{callee.Blocks[0].Instrs[0], p.past, true})
			}
		}
		for _, succ := range b.Succs {
			work = append(work, place{succ.Instrs[0], p.past, p.called})
		}
		for _, call := range a.callers[b.Func] {
			if b.Terminator().Op == ir.Return && !p.called {
				work = append(work, place{a.program.Instrs[call.ID+1], p.past, false})
			}
		}
	}
	return marks
}

// setPriorities lets the start-up's first missing call give the handlers any priorities, if the program gives them none.
func (a *assumer) setPriorities() {
	writes := a.gateWrites()
	var bytes []ir.Bits
	ranked := 0
	for i, h := range a.program.Controller.Handlers[:len(a.handlers)] {
		for address, mask := range h.Priority.Reads() {
			if len(writes.at[address]) > 0 && a.handlers[i].Line >= 0 && address == cmp.Or(a.handlers[i].Level, address) {
				return
			}
			if bits := (ir.Bits{Address: address, Mask: mask}); len(writes.at[address]) == 0 && address == cmp.Or(a.handlers[i].Level, address) {
				bytes = append(bytes, bits)
			}
		}
		if h.Priority.Op != 0 {
			ranked++
		}
	}
	if ranked < 2 {
		return
	}
	for _, mark := range a.firstMarks(a.program.Entry.Blocks[0].Instrs[0], nil, false) {
		a.assume(mark, a.missingName(mark)+", or other missing code, sets the priorities of the handlers", func(b *ir.Block) *ir.Block {
			for _, bits := range bytes {
				a.emit(b, mark, ir.Site{Action: ir.Writes}, ir.SetBits, 0,
					a.address(ir.Device, bits.Address), ir.Const(8, uint64(bits.Mask)), a.emit(b, mark, ir.Site{}, ir.Input, 8))
			}
			return b
		})
	}
}

// block lets each missing call wait, where a task makes it and nothing keeps the scheduler from switching.
func (a *assumer) block(marks []*ir.Instr) {
	if a.program.Scheduler.Policy != ir.FixedPriority {
		return
	}
	calls := a.callGraph()
	inTasks := calls.reach(calls.tasks...)
	var never ir.ObjectID
	for _, mark := range marks {
		if !inTasks[mark.Block.Func] && a.startsScheduler() || !a.isMissing(mark) && !a.effects.stated[a.missingName(mark)].Blocks {
			continue
		}
		if never == 0 {
			never = a.addObject(ir.Object{Name: "what missing code waits for", Size: 1, Initialised: true, ReadOnly: true, Shape: &ir.Shape{Size: 1}})
		}
		wait := func(b *ir.Block) *ir.Block {
			a.emit(b, mark, ir.Site{}, ir.Wait, 1, a.address(never, 0), ir.Const(8, uint64(ir.Timed)))
			b.Instrs = append(b.Instrs, &ir.Instr{Op: ir.AtomicEnd})
			return b
		}
		for _, gate := range a.program.Scheduler.Gates {
			inner := wait
			wait = func(b *ir.Block) *ir.Block {
				state := a.emit(b, mark, ir.Site{Action: ir.Reads}, ir.Load, 8, a.address(ir.Device, gate.Address))
				state = a.emit(b, mark, ir.Site{}, ir.And, 8, state, ir.Const(8, uint64(gate.Mask)))
				return a.when(b, mark, a.emit(b, mark, ir.Site{}, ir.Eq, 1, state, ir.Const(8, uint64(gate.Value))), inner)
			}
		}
		a.assume(mark, a.missingName(mark)+" blocks", func(b *ir.Block) *ir.Block {
			self := a.emit(b, mark, ir.Site{}, ir.Self, a.program.PointerBits)
			return a.when(b, mark, a.emit(b, mark, ir.Site{}, ir.Ne, 1, self, ir.Const(a.program.PointerBits, 0)), wait)
		})
	}
}
