package harm

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// record is what a run has done that can be compared with another.
type record struct {
	// state is a hash of the bytes that differ from the origin, and racedState of the raced ones among them.
	state, racedState uint64
	writes            []write
	taints            map[interp.Location]taint
	faults            []Outcome
	snapshots         []snapshot
	turnEnds          []snapshot

	// isClosed is set once the victim has made its last access and the intruders have had their turn.
	isClosed bool
	// view is a hash of what each context has read of the raced bytes by then, and of what they hold. So much
	// is left in those of the last access.
	view uint64
	left witness.Value
	// got is what the read of a torn access gives, and erased the intruder's last write to the bytes of the last access.
	got    []witness.Value
	erased *interp.Step
	// writesBack is set if the victim's last write of those bytes is computed from a raced read.
	writesBack, usesTorn bool
	// adds is set if the intruder's is, and tested if the victim has branched on one.
	adds, tested bool
	// overflows is set if the intruder takes the raced bytes from all ones to zero.
	overflows bool
	// revived is set if the intruder does anything when it arrives again.
	revived  bool
	recurred int // times that it has
	// strays is set if any access is invalid.
	strays bool
	// awaits is set if the victim comes to spin on the raced bytes, with no output since it wrote them.
	awaits bool
	wrap   Outcome // the latest subtraction that fell below zero

	stacks [2][]*ir.Instr // at the victim's first and last access
	depth  int            // the least of the victim's since its first access
	meets  int            // that, at its last access
	lapped bool

	handsOver, telling bool // see Outcome
}

func newRecord() record { return record{taints: map[interp.Location]taint{}} }

type write struct {
	interp.Step
	context *ir.Function
}

// snapshot is the state of a run as the victim gets to some place.
type snapshot struct {
	at             ir.InstrID
	state, outputs uint64
}

// notes is the part of a record that belongs to one actor.
type notes struct {
	registers map[register]taint
	outputs   []interp.Step
	written   map[interp.Location]bool // by those
	// readHash covers its accesses to the raced bytes in the window.
	outputHash, readHash uint64
	access               interp.Step // its latest
	acts                 bool        // it has changed a variable or called a missing function
	// signals is set once it has had an output or has unmasked. quiet is set if it has not since its last write
	// of the raced bytes, and triggers if it had before that.
	signals, quiet, triggers bool
}

func newNotes() notes {
	return notes{registers: map[register]taint{}, written: map[interp.Location]bool{}}
}

type register struct {
	depth int
	reg   ir.Reg
}

// taint says what went into a value.
type taint uint8

const (
	raced   taint = 1 << iota // a read of the raced bytes
	torn                      // the read of a torn access
	wrapped                   // a subtraction that fell below zero, of which the top bit is still set
	lowered                   // likewise of a constant, which is also how a range is tested
)

func (a *actor) taintOf(s *interp.Step, operand int) taint {
	if len(a.registers) == 0 || operand >= len(s.Instr.Args) {
		return 0
	}
	return a.registers[register{s.Depth, s.Instr.Args[operand].Reg}]
}

func (a *actor) setTaint(depth int, reg ir.Reg, t taint) {
	if t != 0 && reg != 0 {
		a.registers[register{depth, reg}] = t
	} else if len(a.registers) > 0 {
		delete(a.registers, register{depth, reg})
	}
}

// stream names the sequence to which an actor's reads and outputs belong. The arrivals of a handler share one.
func (a *actor) stream() uint64 {
	if a.Handler() != nil {
		return uint64(a.Context().Object) << 32
	}
	return uint64(a.number)
}

func (r *run) note(a *actor, s *interp.Step) {
	var result taint
	switch instr, first := s.Instr, a.taintOf(s, 0); {
	case instr.Op.IsPure():
		result = r.noteArithmetic(a, s)
	case s.Invalid:
		r.strays = true
		r.fault(InvalidAccess, a, s, first != 0)
	case instr.Op == ir.Load:
		result = r.noteRead(a, s) | first&(raced|torn)
	case instr.Op.IsAccess():
		r.noteWrite(a, s)
	case instr.Op == ir.Assert && s.Args[0].Bits == 0:
		r.fault(FailedAssertion, a, s, first != 0 || len(r.execution.Start) == 0)
	case instr.Op == ir.Branch:
		r.usesTorn, r.tested = r.usesTorn || first&torn != 0, r.tested || a == r.victim && !r.isClosed && first&raced != 0
	case instr.Op == ir.Call:
		for i, param := range s.Callee.Params {
			a.setTaint(s.Depth+1, param, a.taintOf(s, i+1))
		}
	case s.Caller != nil:
		a.setTaint(s.Depth-1, s.Caller.Dst, first)
	case instr.Op == ir.Return && len(instr.Args) > 0 && a.Handler() == nil:
		s.Result = s.Args[0] // a window may lack the caller, which is taken to use it
		r.noteUse(a, s, first)
		r.output(a, s)
	}
	if a.setTaint(s.Depth, s.Instr.Dst, result); s.Instr.Op.IsAccess() {
		a.access = *s
	}
	if a == r.victim {
		r.notePlace(s)
	}
}

// notePlace follows the victim out of its calls and round its loops. There runs can be compared, if their paths have met.
func (r *run) notePlace(s *interp.Step) {
	v, isLive := r.victim, !r.victim.Finished() && s.Instr.Op.IsAccess()
	if isLive && r.follows && s.Instr == r.first.Instr && v.Executions(s.Instr) == r.first.Count {
		r.stacks[0], r.depth, r.lapped = r.stackAt(s), s.Depth, false
	}
	if isLive && r.follows && s.Instr == r.last.Instr && v.Executions(s.Instr) == r.last.Count {
		r.stacks[1], r.meets = r.stackAt(s), min(r.depth, s.Depth)
	}
	r.lapped = r.lapped || r.follows && v.atLoopHead
	if r.depth == 0 || s.Depth < r.depth {
		r.depth = s.Depth
	}
	if r.isClosed && s.Depth == r.depth && (s.Repeats != nil || s.Caller != nil) {
		r.snapshot(false)
	}
}

func (r *run) stackAt(s *interp.Step) []*ir.Instr {
	return append(r.victim.Stack()[:s.Depth-1], s.Instr)
}

func (r *run) snapshot(endsTurn bool) {
	s := snapshot{state: r.state, outputs: r.streams(func(a *actor) uint64 { return a.outputHash })}
	if next, _ := r.victim.Next(); next != nil {
		s.at = next.ID
	}
	if r.snapshots = append(r.snapshots, s); endsTurn {
		r.turnEnds = append(r.turnEnds, s)
	}
}

func (r *run) closed() {
	r.isClosed, r.view = true, r.racedState+r.streams(func(a *actor) uint64 { return a.readHash })
	if span := r.raced[1]; span.To-span.From <= 8 {
		r.left = r.m.Load(interp.Location{Instance: span.Instance, Offset: span.From}, int(span.To-span.From))
	}
}

// course is a hash of what the victim has seen of the raced bytes, and of what the run has done.
func (r *run) course() uint64 {
	return mix(r.victim.readHash, r.state, r.streams(func(a *actor) uint64 { return a.outputHash }))
}

// streams hashes what each context has done, whatever the order among contexts.
func (r *run) streams(of func(*actor) uint64) (sum uint64) {
	hashes := map[uint64]uint64{}
	for _, a := range r.actors {
		if of(a) != 0 {
			hashes[a.stream()] = mix(a.stream(), hashes[a.stream()], of(a))
		}
	}
	for _, hash := range hashes {
		sum += hash
	}
	return sum
}

func (r *run) noteArithmetic(a *actor, s *interp.Step) taint {
	instr, x, y := s.Instr, a.taintOf(s, 0), a.taintOf(s, 1)
	result := x | y | a.taintOf(s, 2)
	if instr.Output {
		a.acts = true
		r.noteUse(a, s, x)
		r.output(a, s)
	}
	if result == 0 {
		return 0
	}
	top := uint64(1) << (instr.Block.Func.Regs[instr.Dst].Width - 1)
	switch instr.Op {
	case ir.UDiv, ir.SDiv, ir.URem, ir.SRem:
		r.fault(DivisionByZero, a, s, s.Args[1].Bits == 0 && y != 0)
	case ir.Sub, ir.Add:
		if s.Result.Bits&top != 0 && s.Args[0].Bits&top == 0 && (instr.Op == ir.Sub) == (s.Args[1].Bits&top == 0) && s.Result.Origin.Object == 0 {
			r.wrap = Outcome{Witness: instr, Size: int(instr.Args[0].Width) / 8, Values: [3][]witness.Value{{s.Args[0], s.Args[1], s.Result}}}
			if instr.Args[1].Reg == 0 {
				return result | lowered
			}
			return result | wrapped
		}
	}
	if slices.Contains([]ir.Op{ir.ULt, ir.ULe, ir.UDiv, ir.UToF, ir.ZExt}, instr.Op) {
		r.fault(Underflow, a, s, result&wrapped != 0)
	}
	if s.Result.Bits&top == 0 || !slices.Contains([]ir.Op{ir.Copy, ir.Trunc, ir.Select, ir.Add, ir.Sub}, instr.Op) {
		result &^= wrapped | lowered
	}
	return result
}

// noteUse sees a value that is stored or handed out.
func (r *run) noteUse(a *actor, s *interp.Step, t taint) {
	shape := r.program.Sites[s.Instr.Site].Shape
	r.usesTorn = r.usesTorn || t&torn != 0
	r.fault(Underflow, a, s, t&(wrapped|lowered) != 0 && shape != nil && shape.Kind == ir.UnsignedInt)
}

func (r *run) noteRead(a *actor, s *interp.Step) (t taint) {
	if t = r.taints[s.Location]; !r.isRaced(s.Location) {
		return t
	}
	if r.isClosed {
		return t | raced
	}
	a.readHash = mix(a.readHash, s.Result.Bits)
	read := r.first
	if read.Instr.Op != ir.Load {
		read = r.between
	}
	// The pieces of an access lie in one block, so each has run as often as the others.
	if r.key.Kind == race.Torn && a.number == read.Activation && s.Instr.Site == read.Instr.Site && a.Executions(s.Instr) == read.Count {
		if len(r.got) == 0 {
			r.got = []witness.Value{{}}
		}
		r.got[0].Bits |= s.Result.Bits << r.program.BitOffset(s.Instr.Before, s.Instr.After)
		t |= torn
	}
	return t | raced
}

func (r *run) noteWrite(a *actor, s *interp.Step) {
	t, o := a.taintOf(s, len(s.Instr.Args)-1), r.program.Objects[s.Instance.Object]
	r.noteUse(a, s, t|a.taintOf(s, 0)&torn)
	changes, counts := s.Before.Bits != s.Result.Bits, false
	for i := range s.Instr.Size {
		at := interp.Location{Instance: s.Instance, Offset: s.Offset + int64(i)}
		if t&(raced|torn) != 0 {
			r.taints[at] = t & (raced | torn)
		} else {
			delete(r.taints, at)
		}
		if known := r.program.Controller.Bytes[uint64(at.Offset)]; o.Storage == ir.Fixed && (known.Private || known.Driven == 0xff) ||
			o.Storage == ir.Local && !r.facts.Escapes(o.ID) {
			continue
		}
		shift, place := r.program.ByteShift(i, s.Instr.Size), mix(uint64(o.ID), uint64(at.Instance.Activation), uint64(at.Instance.Count), uint64(at.Offset))
		change := mix(place, s.Result.Bits>>shift&0xff) - mix(place, s.Before.Bits>>shift&0xff)
		if r.state, counts = r.state+change, true; r.isRaced(at) {
			r.racedState += change
		}
	}
	if counts && changes {
		r.writes, a.acts = append(r.writes, write{*s, a.Context()}), a.acts || o.Storage != ir.Fixed
	}
	if r.follows && r.isRaced(s.Location) {
		// A write of a constant is as telling as it can be.
		r.telling = r.telling || (changes || s.Instr.Args[len(s.Instr.Args)-1].Reg == 0) && (a != r.victim || r.between.Instr.Op == ir.Load)
	} else if r.follows && a == r.victim && r.stacks[0] != nil && o.Storage != ir.Fixed {
		r.handsOver = r.handsOver || r.facts.Readers(spanOf(s)).Len() > 1
	}
	if a != r.victim && !r.isClosed && r.isRaced(s.Location) {
		a.readHash = mix(a.readHash, uint64(s.Instr.Site)) // an order in which it stays away is not the same
	}
	if holds(r.raced[1], s.Location) && !r.isClosed {
		if a == r.victim {
			r.writesBack, a.triggers, a.quiet = t&raced != 0, a.signals, true
		} else if r.follows {
			r.erased, r.adds = new(*s), t&raced != 0
			r.overflows = r.overflows || r.adds && s.Instr.After == 0 && s.Result.Bits == 0 && s.Before.Bits == ir.Mask(8*s.Instr.Size)
		}
	}
	if r.isOutput(a, s, changes) {
		r.output(a, s)
	} else if changes && r.program.TouchesControl(s.Instr) {
		a.signals, a.quiet = true, false
	}
}

func spanOf(s *interp.Step) ir.Span {
	return ir.Span{Object: s.Instance.Object, From: s.Offset, To: s.Offset + int64(s.Instr.Size)}
}

// isOutput reports whether a write is seen outside the contexts that take part: that of a register which is
// no mask, or the change of a variable that they do not read, or not they alone.
func (r *run) isOutput(a *actor, s *interp.Step, changes bool) bool {
	if s.Instance.Object == ir.Device {
		return !r.program.TouchesControl(s.Instr) && !r.program.Controller.Controls(uint64(s.Offset)) && !r.program.Sites[s.Instr.Site].Hidden
	}
	if r.isRaced(s.Location) || r.program.Sites[s.Instr.Site].Hidden || r.program.Objects[s.Instance.Object].Storage != ir.Static {
		return false
	}
	readers := r.facts.Readers(spanOf(s))
	for id := range readers.All() {
		if f := r.facts.Contexts[id].Func; f != r.last.Context && f != r.between.Context {
			return changes
		}
	}
	return readers.Len() == 0 && (changes || !a.written[s.Location])
}

func (r *run) output(a *actor, s *interp.Step) {
	hash := mix(uint64(s.Instance.Object), uint64(s.Offset), s.Result.Bits)
	switch {
	case s.Instr.Output:
		for _, c := range []byte(r.program.Sites[s.Instr.Site].Text) {
			hash = mix(hash, uint64(c))
		}
	case s.Instr.Op == ir.SetBits:
		hash = mix(uint64(s.Offset), s.Args[1].Bits, s.Result.Bits&s.Args[1].Bits)
	case r.isRaced(s.Location) && r.raced[0].Instance == r.raced[1].Instance:
		// What the second register of a sequence does depends on the first.
		hash = mix(hash, r.racedState)
	}
	a.written[s.Location] = true
	a.outputs, a.outputHash, a.signals, a.quiet = append(a.outputs, *s), mix(a.outputHash, hash), true, false
}

// fault notes the first fault at each instruction. It counts as the race's doing only if that is evident.
func (r *run) fault(effect Effect, a *actor, s *interp.Step, happens bool) {
	if !happens || slices.ContainsFunc(r.faults, func(o Outcome) bool { return o.Witness == s.Instr }) {
		return
	}
	o := Outcome{Witness: s.Instr, Location: s.Location}
	if effect == Underflow {
		if o = r.wrap; slices.ContainsFunc(r.faults, func(other Outcome) bool { return other.Witness == o.Witness }) {
			return
		}
	}
	if o.Effect, o.Context = effect, a.Context(); r.isClosed {
		o.Execution, o.Length = r.played(), r.length()
	}
	r.faults = append(r.faults, o)
}
