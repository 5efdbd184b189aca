package summary

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/ir"
)

// flag is the bits of one byte that are kept: of a static variable, or of the gates of a handler.
type flag struct {
	location
	mask uint8
	// shift is where the byte lies in the word that is read.
	shift int
}

// focus is a kind of operation from which the choice of flags sets out.
type focus uint8

const (
	intrusions  focus = iota
	ends              // the victim's accesses in the candidates
	interveners       // its other accesses
	pointers          // the variables, not the tests, behind the victim's addresses
	openings          // of the intruders' gates
	foci
)

// chooser goes outwards from some operations, through the tests that decide whether they happen
// to the flags in those tests, and on from the writes of those flags.
type chooser struct {
	*program
	attempt
	near  [foci][]*operation
	gated contexts // whose gates have been looked at
	flags []*flag
	queue []*operation
	seen  map[*operation]bool
	// feeds has the operations whose data goes into what is kept.
	feeds map[*operation]bool
}

func (x *program) chooseFlags(near [foci][]*operation, a attempt) []*flag {
	c := &chooser{program: x, attempt: a, near: near, seen: map[*operation]bool{}, feeds: map[*operation]bool{}}
	for _, o := range near[intrusions] {
		c.keepGates(o.in.context)
	}
	for _, f := range a.foci {
		if c.visit(c.near[f]...); f == pointers {
			for _, o := range slices.Concat(near[ends], near[interveners]) {
				c.follow(o.in, x.originsOf(o.Instr, 0))
			}
			c.queue = nil
		}
	}
	for ; len(c.queue) > 0 && c.bits > 0; c.queue = c.queue[1:] {
		o := c.queue[0]
		c.keepGates(o.in.context)
		if c.feeds[o] {
			c.follow(o.in, x.originsOf(o.Instr, len(o.Args)-1))
		}
		for _, branch := range x.guardsOf(o.Block) {
			c.follow(o.in, x.originsOf(branch, 0))
		}
		c.visit(o.in.callers...)
	}
	return c.flags
}

func (c *chooser) feed(ops []*operation) {
	for _, o := range ops {
		c.feeds[o] = true
	}
	c.visit(ops...)
}

func (c *chooser) visit(ops ...*operation) {
	for _, o := range ops {
		if !c.seen[o] {
			c.seen[o], c.queue = true, append(c.queue, o)
		}
	}
}

// follow keeps all the flags that go into an operand, if there is room for all.
func (c *chooser) follow(r *routine, from *origins) {
	var more []flag
	price := 0
	for _, read := range from.reads {
		if load := r.at(read.load); load != nil {
			for _, f := range c.flagsOf(load, read.bits) {
				more, price = append(more, f), price+priceOf(load, f.mask&^c.kept(f.location))
			}
		}
	}
	if price <= c.bits {
		c.bits -= price
		for _, f := range more {
			c.keep(f)
			c.feed(c.writersOf(f.location))
		}
	}
	for _, instr := range from.calls {
		if call := r.at(instr); call != nil {
			for _, callee := range call.callees {
				c.followResult(callee)
			}
		}
	}
}

func (c *chooser) followResult(callee *routine) {
	for _, o := range callee.returns() {
		if !c.seen[o] && len(o.Args) > 0 {
			c.seen[o] = true
			c.follow(callee, c.originsOf(o.Instr, 0))
			for _, branch := range c.guardsOf(o.Block) {
				c.follow(callee, c.originsOf(branch, 0))
			}
		}
	}
}

// priceOf returns how many bits it counts as to keep some of what is read. A pointer has many bits but few values.
func priceOf(load *operation, mask uint8) int {
	if len(load.result.Parts) > 0 {
		return min(bits.OnesCount8(mask), 2)
	}
	return bits.OnesCount8(mask)
}

func (r *routine) returns() (found []*operation) {
	for _, ops := range r.blocks {
		if len(ops) > 0 && ops[len(ops)-1].Op == ir.Return {
			found = append(found, &ops[len(ops)-1])
		}
	}
	return found
}

// flagsOf returns the bits that can be kept among some that a load gives.
func (c *chooser) flagsOf(load *operation, wanted uint64) (found []flag) {
	start, exact := c.startOf(load)
	for i := 0; exact && i < load.Size; i++ {
		at, shift := location{start.object, start.offset + int64(i)}, c.Program.ByteShift(i, load.Size)
		fit := c.fitness.Get(at, c.fitnessOf)
		if c.counters {
			fit.flag = fit.counter
		}
		if mask := uint8(wanted>>shift) & fit.flag; mask != 0 {
			found = append(found, flag{at, mask, min(shift+int(c.Program.BitOffset(load.Before, load.After)), 56)})
		}
	}
	return found
}

func (c *chooser) kept(at location) uint8 {
	if f := flagAt(c.flags, at); f != nil {
		return f.mask
	}
	return 0
}

func flagAt(flags []*flag, at location) *flag {
	if i := slices.IndexFunc(flags, func(f *flag) bool { return f.location == at }); i >= 0 {
		return flags[i]
	}
	return nil
}

func (c *chooser) keep(f flag) {
	if old := flagAt(c.flags, f.location); old != nil {
		old.mask |= f.mask
	} else if f.mask != 0 {
		c.flags = append(c.flags, &f)
	}
}

// keepGates keeps those that are a handler's own, that only the program changes, and that may be closed at one of the accesses.
// The static analysis follows the others well enough.
func (c *chooser) keepGates(context *flow.Context) {
	if context.Handler == nil || c.gated&(1<<context.ID) != 0 {
		return
	}
	c.gated |= 1 << context.ID
	for _, gate := range context.Handler.Gates {
		if !slices.ContainsFunc(slices.Concat(c.near[ends], c.near[intrusions]), func(o *operation) bool {
			return o.in.context != context && !c.Settled(o.in.context, o.Instr, gate.Address).Has(gate.Mask, gate.Value)
		}) {
			continue
		}
		mask := gate.Mask & c.Program.Controller.Bytes[gate.Address].Control
		for _, h := range c.Program.Controller.Handlers {
			taken := slices.Concat(h.OnEntry, h.OnReturn, c.Program.Scheduler.OnSwitch)
			if h != context.Handler {
				taken = append(taken, h.Gates...)
			}
			for _, other := range taken {
				if other.Address == gate.Address {
					mask &^= other.Mask
				}
			}
		}
		if at := (location{ir.Device, int64(gate.Address)}); mask != 0 {
			c.keep(flag{location: at, mask: mask})
			c.near[openings] = append(c.near[openings], slices.DeleteFunc(c.writersOf(at), func(o *operation) bool {
				return c.Settled(o.in.context, o.Block.Instrs[o.Index()+1], gate.Address).Has(mask, ^gate.Value&mask)
			})...)
		}
	}
}

// fitness is the bits of a byte that are worth keeping: as a flag, and if small numbers and pointers count too.
type fitness struct{ flag, counter uint8 }

func (x *program) fitnessOf(at location) fitness {
	const fewValues = 32
	if x.Program.Objects[at.object].Storage != ir.Static || x.unruly[at.object] {
		return fitness{}
	}
	cell, content := x.Content(at.object, at.offset)
	varying := ^uint8((content.Zeros | content.Ones) >> x.Program.ByteShift(int(at.offset-cell.From), int(cell.To-cell.From)))
	switch {
	case len(content.Targets) == 0 && x.isFlag(at):
		return fitness{varying, varying}
	case content.Hi < fewValues || len(content.Targets) == 1:
		return fitness{counter: varying}
	default:
		return fitness{}
	}
}

// isFlag reports whether a byte is mostly given constants, or has bits set and cleared, and never counts.
func (x *program) isFlag(at location) bool {
	votes := 0
	for _, write := range x.writersOf(at) {
		data := x.originsOf(write.Instr, len(write.Args)-1)
		_, exact := x.startOf(write)
		switch {
		case data.counts && exact:
			return false
		case exact && !data.obscure && !data.hasPieces() && !slices.ContainsFunc(data.reads, func(r read) bool { return !x.isReadOf(write.in.at(r.load), at.object) }):
			votes++
		default:
			votes--
		}
	}
	return votes > 0
}

func (x *program) isReadOf(load *operation, object ir.ObjectID) bool {
	return load == nil || len(load.address.Parts) == 1 && load.address.Parts[0].Object == object
}

// portsOf returns the bytes whose writes change a byte.
func (x *program) portsOf(at location) (ports []location) {
	if at.object != ir.Device {
		return []location{at}
	}
	for _, address := range x.ports[uint64(at.offset)] {
		ports = append(ports, location{ir.Device, int64(address)})
	}
	return ports
}

func (x *program) writersOf(at location) (writers []*operation) {
	for _, port := range x.portsOf(at) {
		writers = append(writers, x.touching(port.span())...)
	}
	return slices.DeleteFunc(writers, func(o *operation) bool { return o.Op == ir.Load })
}

// atReset returns what a byte holds first, and false if that may be anything.
func (x *program) atReset(at location) (uint8, bool) {
	switch o := x.Program.Objects[at.object]; {
	case at.object == ir.Device:
		return x.Program.Controller.Bytes[uint64(at.offset)].Reset, true
	case at.offset < int64(len(o.Init)):
		return o.Init[at.offset], !o.Arbitrary
	default:
		return 0, !o.Arbitrary
	}
}
