package concolic

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// touch is some bytes of an instance. It has no origin if an access is invalid.
type touch struct {
	origin symbolic.Origin
	ir.Span
}

func (t touch) part(offset, size int) touch {
	t.From += int64(offset)
	t.To = t.From + int64(size)
	return t
}

// perform runs an event.
func (w *run) perform(instr *ir.Instr) outcome {
	args, ok := w.begin(instr), true
	var touched touch
	switch instr.Op {
	case ir.Load, ir.Store, ir.SetBits:
		touched, ok = w.access(instr, args)
	case ir.Wait, ir.Lock, ir.Unlock:
		ok = w.synchronise(instr, args)
	case ir.AtomicBegin:
		w.atomic++
	case ir.Spawn:
		w.spawn(args)
	case ir.Unsupported:
		ok = false
	}
	switch {
	case !ok && instr.Site == w.last:
		return w.miss()
	case !ok:
		return stuck
	}
	w.latest, w.underWay = w.now(), w.underWay || instr.After == 0
	w.next++
	return w.afterEvent(instr, touched)
}

func (w *run) access(instr *ir.Instr, args [3]value) (at touch, ok bool) {
	// A read may be doubted, or come after a helper.
	c := w.choose(located, !w.isFixed(args[0].Bits) || !w.isFixed(args[0].Origin) ||
		instr.Op == ir.Load && (w.Helpers || args[0].Origin == originOf(ir.Device).Term(w.b)))
	if instr.Before == 0 {
		if !w.shun(c, args[0]) || !w.aim(c, instr, args[0]) {
			return at, false
		}
		w.piece = w.locate(c, args[0], instr.Size+instr.After, instr.Op != ir.Load)
	}
	if w.piece.origin != 0 {
		at = w.piece.part(instr.Before, instr.Size)
		// Each piece has its own address, which at the start may be a register that is assumed apart.
		if instr.Before > 0 && !w.underWay && !w.need(w.points(args[0], at)) {
			return at, false
		}
	}
	c.touched = at
	switch width := 8 * instr.Size; {
	case instr.Op == ir.Load && at.origin == 0 && w.isReset():
		w.give(instr, w.input(w.fresh(width)))
	case instr.Op == ir.Load && at.origin == 0:
		w.give(instr, w.plain(w.b.Const(width, 0))) // a state that is assumed should not rest on what this gives
	case instr.Op == ir.Load && at.Object == ir.Device:
		w.give(instr, w.readDevice(c, at))
	case instr.Op == ir.Load:
		v := w.load(c, at)
		w.assign(instr.Dst, value{v, w.now(), mix(uint32(v.Bits), uint32(at.From))})
	case at.origin == 0:
	case instr.Op == ir.SetBits:
		w.storeBits(c, at, w.b.Resize(args[1].Bits, width), w.b.Resize(args[2].Bits, width))
	case at.Object == ir.Device && w.isDescribed(at):
		w.storeBits(c, at, w.b.Const(width, ir.Mask(width)), w.b.Resize(args[1].Bits, width))
	default:
		args[1].Bits = w.b.Resize(args[1].Bits, width)
		w.store(at, args[1].Value)
	}
	return at, true
}

// points returns when an address is that of some bytes.
func (w *run) points(address value, at touch) term.Term {
	same := w.b.Eq(address.Origin, at.origin.Term(w.b))
	if at.origin == 0 {
		return same
	}
	return w.b.And(same, w.b.Eq(address.Bits, w.b.Const(w.program.PointerBits, w.program.Objects[at.Object].Address+uint64(at.From))))
}

// shun keeps an address from those that it has had before, and if it can, makes it suit what failed then.
func (w *run) shun(c *choice, address value) bool {
	for _, old := range c.shunned {
		if !w.need(w.b.Not(w.points(address, old))) {
			return false
		}
	}
	if len(c.shunned) > 0 && w.wish != 0 {
		w.want(w.wish)
	}
	return true
}

// fits returns when so many bytes at an address lie within the object that it points into at present.
func (w *run) fits(address value, size int) term.Term {
	object := w.program.Objects[symbolic.Origin(w.value(address.Origin)).Object()]
	if object == nil {
		return term.False
	}
	width := w.program.PointerBits
	offset := w.b.Apply(ir.Sub, width, address.Bits, w.b.Const(width, object.Address))
	return symbolic.Fits(w.b, offset, size, w.b.Const(64, uint64(symbolic.AssumedSize(object))))
}

// locate fixes the address of an access, validly if it can, and returns its bytes.
func (w *run) locate(c *choice, address value, size int, writes bool) touch {
	kept := len(w.kept)
	if !w.isFixed(address.Origin) || !w.isFixed(address.Bits) {
		w.wantFor(c, w.b.Not(w.b.Eq(address.Origin, w.none)))
		w.fix(address.Origin)
		if fits := w.fits(address, size); w.wantFor(c, fits) {
			w.fix(address.Bits)
			c.pins = w.pin(address.Bits)
		} else {
			w.fix(fits)
		}
	}
	c.loose = len(w.kept) > kept
	origin := symbolic.Origin(w.value(address.Origin))
	object := w.program.Objects[origin.Object()]
	if object == nil || object.ReadOnly && writes {
		return touch{}
	}
	from := int64((w.value(address.Bits) - object.Address) & ir.Mask(w.program.PointerBits))
	if from < 0 || from > symbolic.AssumedSize(object)-int64(size) {
		return touch{}
	}
	return touch{origin, ir.Span{Object: object.ID, From: from, To: from + int64(size)}}
}

// pin makes constants of the registers that depend on nothing but the one variable of an address that has just been fixed,
// as an index does. It reports whether there are any.
func (w *run) pin(address term.Term) (some bool) {
	variables := w.natureOf(address).variables
	for i := w.firstReg; len(variables) == 1 && i < w.firstReg+len(w.instance.Func.Regs); i++ {
		if v := w.regs.items[i]; v.Bits != 0 && slices.Equal(w.natureOf(v.Bits).variables, variables) {
			v.Bits, v.source, some = w.b.Const(w.b.Width(v.Bits), w.fix(v.Bits)), w.now(), true
			w.regs.set(i, v)
		}
	}
	return some
}

// synchronise passes a Wait, Lock or Unlock without blocking, or reports that it cannot.
func (w *run) synchronise(instr *ir.Instr, args [3]value) bool {
	b, c, size := w.b, w.choose(located, true), ir.MutexSize
	if instr.Op == ir.Wait {
		size = 1
	}
	at := w.locate(c, args[0], size, instr.Op != ir.Wait)
	if at.origin == 0 {
		return false
	}
	c.touched, c.loose = at, false
	isZero := func(at touch) term.Term { return b.Eq(w.load(c, at).Bits, b.Const(8*int(at.To-at.From), 0)) }
	owner := at.part(ir.MutexOwner, w.program.PointerBits/8)
	var ready term.Term
	switch instr.Op {
	case ir.Wait:
		ready = b.Not(isZero(at))
		w.atomic++
	case ir.Lock:
		ready = b.And(isZero(owner), isZero(at.part(ir.MutexReaders, 1)))
	default:
		ready = b.Eq(w.load(c, owner).Origin, w.actor.record.Origin)
	}
	patience := ir.Patience(w.value(cmp.Or(args[1].Bits, term.False)))
	impatient := patience == ir.Timed || patience == ir.NoWait
	if c.unsteady {
		w.want(b.Not(ready))
	}
	got := w.wantFor(c, ready)
	if c.steady = got && !c.unsteady && impatient; !got {
		w.fix(ready)
	}
	switch w.give(instr, w.plain(b.Bool(got))); {
	case !got && instr.Op != ir.Unlock:
		if w.fix(args[1].Bits); !impatient {
			w.fault.steps = append(w.fault.steps, blamed{w.now(), byValue})
			return false
		}
	case instr.Op == ir.Lock:
		w.store(owner, w.actor.record)
	case instr.Op == ir.Unlock && got:
		w.store(owner, w.plain(b.Const(w.program.PointerBits, 0)))
	}
	return true
}
