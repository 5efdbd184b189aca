package harm

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// comparison is the interleaving with its serial orders: the intruders all first, all last, and some of each.
type comparison struct {
	*run
	serial []*run
}

// judge lets the program go on in peace after the window and, if that shows nothing, with the intruder coming back at once.
func (t *trial) judge() Outcome {
	o, differed := t.compare(false)
	if o.Effect == None && differed && t.intruder() != nil {
		if eager, _ := t.compare(true); eager.Effect > Discarded {
			return eager
		}
	}
	return o
}

// compare also reports whether the state is that of no serial order as the victim's turn ends.
func (t *trial) compare(eager bool) (o Outcome, differed bool) {
	if t.origin == nil {
		return o, false
	}
	c := comparison{run: t.newRun()}
	if !c.interleave() {
		return o, false
	}
	execution, length, triggers := c.played(), c.length(), c.victim.triggers
	t.played = c.course()
	c.closeWindow(func() bool { return true })
	for _, ahead := range t.splits() {
		r := t.newRun()
		if r.victim == nil {
			return o, false
		}
		r.serialise(ahead, c.run)
		c.serial = append(c.serial, r)
	}
	next := c.m.Created()
	for _, r := range append(c.serial, c.run) {
		r.settle(eager, next)
	}
	o = c.outcome(triggers)
	if o.Effect.Grade() == race.Visible && t.intruder() != nil && !eager {
		o = c.inTheLongRun(o)
	}
	if o.Execution == nil {
		o.Execution, o.Length = execution, length
	}
	o.HandsOver, o.Telling = c.handsOver, c.telling
	if t.key.Kind == race.Torn {
		o.Telling = false
	}
	if first, last := c.stacks[0], c.stacks[1]; first != nil && last != nil {
		o.First, o.Last, o.Lapped = first[c.meets-1], last[c.meets-1], c.lapped
	}
	return o, len(c.turnEnds) > 0 && !c.some(func(r *run) bool {
		return r.view == c.view || len(r.turnEnds) > 0 && r.turnEnds[0].state == c.turnEnds[0].state
	})
}

// splits returns how many of the other activations come ahead of the victim in each serial order.
func (t *trial) splits() []int {
	const mostOrders = 6
	if t.key.Kind == race.Order {
		return []int{0, 0} // all that comes before the initialisation is too early
	}
	others := t.others()
	own := slices.IndexFunc(others, func(turn witness.Turn) bool { return turn.Activation == t.between.Activation })
	splits := []int{len(others), 0}
	for ahead := 1; ahead < len(others); ahead++ {
		if len(others) < mostOrders || ahead == own || ahead == own+1 {
			splits = append(splits, ahead)
		}
	}
	return splits
}

func (c *comparison) some(holds func(*run) bool) bool { return slices.ContainsFunc(c.serial, holds) }

func (c *comparison) outcome(triggers bool) Outcome {
	site := c.program.Sites[c.last.Instr.Site]
	isWrite := site.Writes() || site.Updates
	if isWrite && triggers && c.isWaitingForErased() {
		return c.about(ClearedWakeup, c.last, nil)
	}
	if site.Scratch && c.key.Kind == race.AccessOrder && !isWrite && c.last.After != c.first.After {
		o := c.about(Overwritten, c.last, nil)
		o.Values[Interleaved] = []witness.Value{c.first.After, c.last.After}
		return o
	}
	if c.got != nil && !c.usesTorn {
		return Outcome{Effect: Discarded}
	}
	// Whatever else differs is the doing of another race.
	if c.some(func(r *run) bool { return r.view == c.view }) {
		return Outcome{Effect: None}
	}
	if fault, found := c.ownFault(); found {
		return fault
	}
	differs := !c.some(c.endsLike)
	left := func(r *run) []witness.Value { return []witness.Value{r.left} }
	leavesOther := isWrite && !c.some(func(r *run) bool { return r.left.Bits == c.left.Bits })
	switch {
	case c.key.Kind == race.Torn && c.got != nil && !c.some(func(r *run) bool { return r.got == nil || r.got[0] == c.got[0] }):
		return c.tornRead()
	case c.key.Kind == race.Torn && leavesOther && c.between.Instr.Op != ir.Load && !c.writesBack:
		return c.about(TornValue, c.last, left)
	case leavesOther && c.erased != nil && c.losesUpdate(differs):
		return c.about(LostUpdate, c.last, left)
	case c.key.Kind == race.AccessOrder && c.first.Instr.Op == ir.Load && site.Writes() && c.erasesChange() && (differs || c.adds && !c.tested && !c.writesBack):
		o := c.about(LostEvent, c.last, nil)
		o.Values[Interleaved] = []witness.Value{c.first.After, c.erased.Result}
		return o
	case !differs || c.overflows: // a counter that overflows does so in any order, a little sooner or later
		return Outcome{Effect: None}
	}
	if o, found := c.otherOutput(); found {
		return o
	}
	return c.otherState()
}

// losesUpdate tells a write over the intruder's that rests on a stale read from two that are merely in an odd order.
func (c *comparison) losesUpdate(differs bool) bool {
	if c.key.Kind == race.MultiVariable {
		return differs && c.tested
	}
	return differs || c.writesBack
}

// ownFault returns a fault that no serial order has. An assumed state in which those have an invalid access
// too is one with pointers that the program never has.
func (c *comparison) ownFault() (Outcome, bool) {
	for _, fault := range c.faults {
		if !c.some(func(r *run) bool {
			return fault.Effect == InvalidAccess && r.strays && len(c.execution.Start) > 0 ||
				slices.ContainsFunc(r.faults, func(o Outcome) bool { return o.Witness == fault.Witness })
		}) {
			return fault, true
		}
	}
	return Outcome{}, false
}

// inTheLongRun returns what a difference leads to as the intruder goes on arriving, if that is worse.
func (c *comparison) inTheLongRun(o Outcome) Outcome {
	faults, next := len(c.faults), c.m.Created()
	if c.recur(next); len(c.faults) == faults && !c.isStarved() {
		return o
	}
	for _, r := range c.serial {
		r.recur(max(next, r.m.Created()))
	}
	if fault, found := c.ownFault(); found {
		return fault
	} else if c.isStarved() && !c.some(func(r *run) bool { return !r.revived }) {
		return c.about(Starved, c.between, nil)
	}
	return o
}

// isStarved reports whether the intruder, having looked at a variable between two writes, has nothing to do any more.
func (c *comparison) isStarved() bool {
	return !c.revived && c.recurred > 0 && c.key.Kind == race.AccessOrder && c.between.Instr.Op == ir.Load
}

// about returns an effect on the bytes of an access, with the values of each run.
func (c *comparison) about(effect Effect, e *interp.Event, values func(*run) []witness.Value) Outcome {
	span := whole(e)
	o := Outcome{Effect: effect, Witness: e.Instr, Context: e.Context, Size: int(span.To - span.From)}
	if o.Location = (interp.Location{Instance: span.Instance, Offset: span.From}); values != nil {
		o.Values = c.each(values)
	}
	return o
}

func (c *comparison) each(values func(*run) []witness.Value) [3][]witness.Value {
	return [...][]witness.Value{Interleaved: values(c.run), IntruderFirst: values(c.serial[0]), IntruderLast: values(c.serial[1])}
}

// endsLike reports whether the outputs and the state of a serial order get to be those of the interleaving.
// Either may be ahead of the other, by a turn or by where it was cut short.
func (c *comparison) endsLike(r *run) bool {
	if len(c.snapshots) == 0 || len(r.snapshots) == 0 {
		return true
	}
	mine, theirs := c.snapshots[len(c.snapshots)-1], r.snapshots[len(r.snapshots)-1]
	return mine.isLike(theirs) || slices.Contains(r.snapshots, mine) || slices.Contains(c.snapshots, theirs)
}

func (s snapshot) isLike(other snapshot) bool {
	return s.state == other.state && s.outputs == other.outputs
}

// tornRead is a mixture that is used. That it happens to make no difference this time is no excuse.
func (c *comparison) tornRead() Outcome {
	read := c.first
	if read.Instr.Op != ir.Load {
		read = c.between
	}
	return c.about(TornValue, read, func(r *run) []witness.Value { return r.got })
}

// erasesChange reports whether the victim's last write undoes a change that it has not seen.
func (c *comparison) erasesChange() bool {
	e := c.erased
	return e != nil && e.Before.Bits != e.Result.Bits && e.Instr.Size == c.first.Size && e.Location == c.last.Location && e.Result.Bits != c.last.After.Bits
}

// isWaitingForErased reports whether the victim, having started something, has cleared the answer and waits for it.
// That the intruder comes first is then no serial order: it would be the answer to something else.
func (c *comparison) isWaitingForErased() bool {
	return c.key.Kind == race.AccessOrder && c.erased != nil && c.awaits && !c.serial[1].awaits
}

// otherOutput finds an output, by its function or its place, at which the interleaving differs from both serial orders.
func (c *comparison) otherOutput() (Outcome, bool) {
	var fallback *Outcome
	for _, r := range []*run{c.run, c.serial[0], c.serial[1]} {
		for _, a := range r.actors {
			for i, s := range a.outputs {
				if slices.ContainsFunc(a.outputs[:i], func(o interp.Step) bool { return o.Instr == s.Instr }) {
					continue
				}
				o := Outcome{Effect: OtherOutput, Witness: s.Instr, Context: a.Context(), Location: s.Location, Size: s.Instr.Size}
				o.Values = c.each(func(r *run) []witness.Value { return r.handedOut(a.stream(), &s) })
				differs := func(order int) bool { return c.disagree(o.Values[Interleaved], o.Values[order]) }
				if differs(IntruderFirst) && differs(IntruderLast) {
					return o, true
				} else if fallback == nil && (differs(IntruderFirst) || differs(IntruderLast)) {
					fallback = &o
				}
			}
		}
	}
	if o := c.otherState(); o.Witness != nil || fallback == nil {
		return o, false
	}
	return *fallback, true
}

// disagree compares two sequences as far as both runs have got.
func (c *comparison) disagree(x, y []witness.Value) bool {
	if n := min(len(x), len(y)); c.isCut() {
		x, y = x[:n], y[:n]
	}
	return !slices.Equal(x, y)
}

// handedOut returns the values of one stream's outputs that go where another does.
func (r *run) handedOut(stream uint64, like *interp.Step) (values []witness.Value) {
	text := r.program.Sites[like.Instr.Site].Text
	for _, a := range r.actors {
		for _, s := range a.outputs {
			if a.stream() == stream && s.Location == like.Location && s.Instr.Output == like.Instr.Output && (!s.Instr.Output || r.program.Sites[s.Instr.Site].Text == text) {
				values = append(values, s.Result)
			}
		}
	}
	return values
}

// otherState finds a variable that ends otherwise than in both serial orders, if one does so by itself.
func (c *comparison) otherState() Outcome {
	tried := map[interp.Location]bool{}
	for _, w := range slices.Concat(c.writes, c.serial[0].writes) {
		at := interp.Location{Instance: w.Instance, Offset: w.Offset - int64(w.Instr.Before)}
		size := w.Instr.Before + w.Instr.Size + w.Instr.After
		if tried[at] || size > 8 || c.program.Sites[w.Instr.Site].Hidden {
			continue
		}
		tried[at] = true
		values := c.each(func(r *run) []witness.Value { return []witness.Value{r.m.Load(at, size)} })
		if mine := values[Interleaved][0]; mine != values[IntruderFirst][0] && mine != values[IntruderLast][0] {
			return Outcome{Effect: OtherState, Witness: w.Instr, Context: w.context, Location: at, Size: size, Values: values}
		}
	}
	return Outcome{Effect: OtherState}
}
