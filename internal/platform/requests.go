package platform

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// A peripheral raises its line only while one of its sources is on. A request that it has raised stays pending until
// it is taken, so a write that turns the sources off leaves one behind unless the handler could have been taken just
// before. All of this becomes data: the handler's Request, and rules of the registers.

// deviceUse is what the program does with fixed addresses.
type deviceUse struct {
	writes map[uint64]deviceWrite
	// escaped has, sorted, the addresses that it uses as values, so that it may access what follows them unseen.
	escaped []uint64
	// stored has those that it stores in each variable.
	stored map[ir.ObjectID][]uint64
}

// The peripherals of a chip with an NVIC lie in this range.
const peripheralsFrom, peripheralsTo = 0x40000000, 0x60000000

func isPeripheral(address uint64) bool { return address >= peripheralsFrom && address < peripheralsTo }

func (l *loader) surveyDevice() *deviceUse {
	use := &deviceUse{writes: map[uint64]deviceWrite{}, stored: map[ir.ObjectID][]uint64{}}
	for _, instr := range l.program.Instrs[1:] {
		for _, w := range l.deviceWrites(instr) {
			all := use.writes[w.address]
			use.writes[w.address] = deviceWrite{w.address, all.written | w.written, all.ones | w.ones, all.zeros | w.zeros}
		}
		for i, arg := range instr.Args {
			if arg.Origin != ir.Device && !isPeripheral(arg.Bits) || i == 0 && instr.Op.IsAccess() || instr.Op >= ir.Eq && instr.Op <= ir.Same {
				continue
			}
			if use.escaped = append(use.escaped, arg.Bits); instr.Op == ir.Store && arg.Origin == ir.Device {
				use.stored[instr.Args[0].Origin] = append(use.stored[instr.Args[0].Origin], arg.Bits)
			}
		}
	}
	size := int64(l.program.PointerBits / 8)
	for _, o := range l.program.Objects[ir.Device+1:] {
		for offset, pointee := range o.Pointers {
			if pointee == ir.Device && offset%size == 0 && offset+size <= int64(len(o.Init)) {
				var address uint64
				for i, b := range o.Init[offset : offset+size] {
					address |= uint64(b) << l.program.ByteShift(i, int(size))
				}
				use.escaped, use.stored[o.ID] = append(use.escaped, address), append(use.stored[o.ID], address)
			}
		}
	}
	slices.Sort(use.escaped)
	return use
}

// hides reports whether a pointer may lead to an address.
func (u *deviceUse) hides(address uint64) bool {
	return len(ir.Within(u.escaped, address&^(target.BlockSize-1), address+1)) > 0
}

func (u *deviceUse) maySet(bits ir.Bits) bool {
	return u.writes[bits.Address].ones&bits.Mask != 0 || u.hides(bits.Address)
}

// request is the gate of one handler while it is being built.
type request struct {
	*handler
	built *ir.Handler
	// on is not zero while the peripheral can raise the line.
	on *ir.Formula
	// pending holds a request that outlives its source, and awake says that the sources no longer tell.
	pending, awake ir.Bits
}

func (l *loader) gateRequests(use *deviceUse, hidesWrites bool) {
	// Code that has run before the entry function may have set any peripheral up.
	mayGuess := !hidesWrites && l.config.IRQsAtStart != "on" && !l.config.Library
	calls := l.callGraph()
	var requests []*request
	for i, h := range l.handlers {
		r := &request{handler: h, built: l.program.Controller.Handlers[i]}
		if mayGuess && l.machine.HasPeripherals && h.HasLine && h.Line >= 0 && !h.Inferred {
			l.guessBlocks(h, use, calls.reach(r.built.Func))
		}
		if l.needsRequest(h, use) && (mayGuess || h.Latches) && l.startRequest(r) {
			requests = append(requests, r)
		} else {
			h.Sources, h.Blocks, h.Inferred = nil, nil, false
		}
	}
	if len(requests) == 0 {
		return
	}
	active := l.trackWriters(requests, calls)
	for _, r := range requests {
		l.finishRequest(r, use, active)
	}
	l.wakePeripherals(requests)
}

// guessBlocks takes the peripherals that a handler accesses, directly or through a variable that it names, for its own.
func (l *loader) guessBlocks(h *handler, use *deviceUse, code map[*ir.Function]bool) {
	starts := map[uint64]bool{}
	for f := range code {
		for instr := range f.Instructions() {
			for _, arg := range instr.Args {
				addresses := use.stored[arg.Origin]
				if arg.Origin <= ir.Device {
					addresses = []uint64{arg.Bits * uint64(arg.Origin)}
				}
				for _, address := range addresses {
					starts[address&^(target.BlockSize-1)] = true
				}
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(starts)) {
		if isPeripheral(from) {
			h.Blocks = append(h.Blocks, target.Block{Name: fmt.Sprintf("the registers at %#x", from), From: from, To: from + target.BlockSize})
			h.Inferred, h.From = true, "the addresses that it accesses"
		}
	}
}

// needsRequest reports whether a gate could keep a handler out and is seen to let it in. One that nothing opens is
// more likely wrong, or opened by code that is not there, than a sign that the handler never runs.
func (l *loader) needsRequest(h *handler, use *deviceUse) bool {
	if h.Latches {
		return slices.ContainsFunc(h.Enable, func(gate ir.Bits) bool {
			return use.writes[gate.Address].mayOpen(closed(gate)) || use.hides(gate.Address)
		}) ||
			slices.ContainsFunc(h.Triggers, func(t target.Trigger) bool { return t.Raises && use.writes[t.Address].ones != 0 })
	}
	sets := use.maySet
	if !l.machine.HasPeripherals {
		// All registers lie in one block, so any pointer to a fixed address would do.
		sets = func(bits ir.Bits) bool { return use.writes[bits.Address].ones&bits.Mask != 0 }
	}
	return slices.ContainsFunc(h.Sources, sets) || slices.ContainsFunc(h.Blocks, func(b target.Block) bool { return len(use.portsOf(b)) > 0 })
}

// portsOf returns the bytes of a peripheral at which the program's first write to it may be.
func (u *deviceUse) portsOf(b target.Block) (ports []uint64) {
	const controlBytes = 0x40 // set-up writes at least one of the first registers
	for address := b.From; address < min(b.To, b.From+4*target.BlockSize); address++ {
		if _, written := u.writes[address]; written && !slices.Contains(ports, address&^3) || address%4 == 0 && address < b.From+controlBytes && u.hides(address) {
			ports = append(ports, address)
		}
	}
	return ports
}

func (l *loader) startRequest(r *request) bool {
	var room bool
	r.pending, _ = l.reserveBit("a pending request for " + r.Name)
	if r.awake, room = l.reserveBit("the peripheral of " + r.Name); !room {
		return false
	}
	if r.Latches {
		r.on, r.built.Gates = allOf(r.Enable), r.built.Gates[:len(r.built.Gates)-len(r.Enable)]
		return true
	}
	r.on = ir.AnyOf(r.awake)
	for _, s := range r.Sources {
		r.on = ir.Apply(ir.Or, r.on, ir.Apply(ir.And, ir.ByteAt(s.Address), ir.Number(uint16(s.Mask))))
		l.control(s)
	}
	return true
}

// control makes some bits read as they are stored.
func (l *loader) control(bits ir.Bits) {
	b := l.program.Controller.Bytes[bits.Address]
	b.Control, b.Driven = b.Control|bits.Mask, b.Driven&^bits.Mask
	l.program.Controller.Bytes[bits.Address] = b
}

func allOf(tests []ir.Bits) *ir.Formula {
	all := ir.Number(1)
	for _, test := range tests {
		all = ir.Apply(ir.And, all, ir.AnyOf(test))
	}
	return all
}

// trackWriters gives a bit, which is set while it is active, to each handler that may turn a source off and that keeps
// others out by its priority. It returns the tests that hold while none of them is active.
func (l *loader) trackWriters(requests []*request, calls *callGraph) (idle []ir.Bits) {
	owners := map[uint64][]*request{}
	for _, r := range requests {
		for _, s := range r.switches() {
			owners[s.Address] = append(owners[s.Address], r)
		}
	}
	for _, h := range l.program.Controller.Handlers {
		concerns := func(r *request) bool { return r.built != h || !r.Inferred }
		writes := false
		for f := range calls.reach(h.Func) {
			for instr := range f.Instructions() {
				writes = writes || instr.Op.IsAccess() && instr.Op != ir.Load && instr.Args[0].Reg != 0 && slices.ContainsFunc(requests, concerns) ||
					slices.ContainsFunc(l.deviceWrites(instr), func(w deviceWrite) bool {
						return slices.ContainsFunc(l.program.Controller.Targets(w.address), func(at uint64) bool { return slices.ContainsFunc(owners[at], concerns) })
					})
			}
		}
		if !writes || h.Reentrant {
			continue
		}
		active, room := l.reserveBit(h.Func.Name + " being active")
		if !room {
			return []ir.Bits{{Value: 1}} // which never holds
		}
		h.OnEntry, h.OnReturn = append(h.OnEntry, active), append(h.OnReturn, closed(active))
		if last := len(idle) - 1; last >= 0 && idle[last].Address == active.Address {
			idle[last].Mask |= active.Mask
		} else {
			idle = append(idle, closed(active))
		}
	}
	return idle
}

// switches returns the bits whose clearing may leave a request behind.
func (r *request) switches() []ir.Bits {
	switch {
	case r.Direct:
		return nil
	case r.Latches:
		return r.Enable
	}
	return r.Sources
}

func (l *loader) finishRequest(r *request, use *deviceUse, idle []ir.Bits) {
	c, h := &l.program.Controller, r.built
	h.Request, h.Inferred, h.RequestName = ir.Apply(ir.Or, r.on, ir.AnyOf(r.pending)), r.Inferred, strings.Join(r.sourceNames(), " or ")
	if h.OnEntry = append(h.OnEntry, closed(r.pending)); r.Inferred {
		// A handler that turns its own source off is taken to have served it.
		h.OnReturn = append(h.OnReturn, closed(r.pending))
	}
	takeable := ir.Apply(ir.And, allOf(slices.Concat(h.Gates, idle)), ir.Apply(ir.ULt, cmp.Or(c.Threshold, ir.Number(0)), h.Priority))
	remember := ir.Rule{Target: r.pending.Address, Mask: ir.Number(uint16(r.pending.Mask)),
		Value: ir.Apply(ir.Select, takeable, ir.Number(0), ir.Apply(ir.Select, h.Request, ir.Number(0xFF), ir.Number(0)))}
	ports, done := c.Ports(), map[uint64]bool{}
	for _, s := range r.switches() {
		for _, port := range ports[s.Address] {
			if !done[port] {
				done[port] = true
				l.addRule(port, remember)
			}
		}
	}
	for _, t := range r.Triggers {
		if _, written := use.writes[t.Address]; written || use.hides(t.Address) {
			l.addRule(t.Address, t.Rule(r.pending))
		}
	}
	for _, b := range r.Blocks {
		for _, port := range use.portsOf(b) {
			l.addRule(port, ir.Forces(r.awake))
		}
	}
}

// addRule makes a rule the first thing that a write to an address does.
func (l *loader) addRule(address uint64, rule ir.Rule) {
	c := &l.program.Controller
	b := c.Bytes[address]
	if len(b.Rules) == 0 {
		b.Rules = []ir.Rule{ir.Stores(address)}
	}
	b.Rules = append([]ir.Rule{rule}, b.Rules...)
	c.Bytes[address] = b
}

// setsUp matches the names of missing functions that may set any peripheral up.
var setsUp = regexp.MustCompile(`(?i)init|setup|start|config|enable|begin|open|attach|_IT$|_DMA$`)

// wakePeripherals lets a peripheral raise its line once missing code may have set it up. One of which no enable
// bit is known can also do so once start-up is over, whatever has been written by then.
func (l *loader) wakePeripherals(requests []*request) {
	inHandlers := l.handlerCode()
	l.rewrite(func(c *coder, instr *ir.Instr) {
		name, b := l.missingName(instr), instr.Block
		endsStartUp := instr.Op == ir.Spawn || instr.Op.IsTerminator() && b.MainLoop() == nil && !inHandlers[b.Func] &&
			slices.ContainsFunc(b.Succs, func(next *ir.Block) bool { return next.MainLoop() != nil })
		for i := 0; (endsStartUp || name != "") && i < len(requests); i++ {
			if r := requests[i]; endsStartUp && len(r.Blocks) > 0 || name != "" && !r.Latches && l.maySetUp(name, r) {
				c.force(r.awake)
			}
		}
		c.keep(instr)
	})
}

func (l *loader) maySetUp(function string, r *request) bool {
	if stated := l.effects.stated[function]; stated != nil {
		return slices.Contains(stated.Enables, r.Name)
	}
	return len(r.Sources) == 0 || setsUp.MatchString(function) || slices.ContainsFunc(r.Kinds, func(kind string) bool {
		return strings.Contains(strings.ToUpper(function), strings.TrimPrefix(strings.TrimPrefix(kind, "US"), "U"))
	})
}

func (h *handler) sourceNames() (names []string) {
	if h.Latches {
		return []string{h.Enable[0].Name}
	}
	for _, s := range h.Sources {
		names = append(names, s.Name)
	}
	for _, b := range h.Blocks {
		names = append(names, "a first write to "+b.Name)
	}
	return slices.Compact(names)
}

// describeRequest adds what raises a handler's line to the names of its gates, and says where they come from.
func (l *loader) describeRequest(h *handler, gates []string) (all []string, from string) {
	if len(h.Sources)+len(h.Blocks) == 0 {
		if l.machine.HasPeripherals {
			return gates, ""
		}
		return gates, h.From
	}
	if from = h.From; h.Inferred {
		from = cmp.Or(from, "the part's name") + ", in part by inference"
	}
	return append(gates, strings.Join(h.sourceNames(), " or ")), from
}

// rankUnknown gives the highest or the lowest priority to a handler whose own priority bits are not known, if the program may set them.
func (l *loader) rankUnknown(use *deviceUse) {
	c := &coder{loader: l, f: l.program.Entry, pos: l.program.Entry.Pos}
	for i, h := range l.handlers {
		if h.stated != 0 || !slices.ContainsFunc(h.RankedBy, func(bits ir.Bits) bool {
			return use.maySet(bits) && !slices.ContainsFunc(l.handlers, func(known *handler) bool { return known.Level == bits.Address })
		}) {
			continue
		}
		if other, room := l.reserveBit("the priority of " + h.Name); room {
			built := l.program.Controller.Handlers[i]
			built.Priority, h.PriorityText, h.Remark = ir.Apply(ir.Select, ir.AnyOf(other), ir.Number(h.Reranked), built.Priority), "not known", ""
			changed := c.emit(ir.Input, ir.Site{Assumes: "one of the priorities that the program sets is that of " + h.Name}, 8)
			c.access(ir.SetBits, ir.Site{Hidden: true}, 1, l.address(ir.Device, other.Address), ir.Const(8, uint64(other.Mask)), changed)
		}
	}
	if len(c.code) > 0 {
		insertAt(c.f.Blocks[0].Instrs[0], 0, c.take()...)
		l.program.Finish()
	}
}
