package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/harm"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

const mostValues = 4 // of one run that a sentence lists

// harm says what goes wrong in the execution, or returns "" if it shows nothing. What follows a semicolon
// need not be in the trace: it is of the serial orders, or of the stretch past the last access.
func (s *scene) harm(o *harm.Outcome) string {
	victim := s.event(s.last()).Context.Name
	if text := s.faultOf(s.candidate.Key); text != "" || o.Effect <= harm.Discarded {
		return strings.ReplaceAll(text, "{last}", victim)
	}
	intruder := s.event(s.marked[1]).Context.Name
	if s.kind() == race.Order {
		intruder = s.event(s.first()).Context.Name
	}
	if o.Witness == nil {
		return "each variable ends as in one serial order, but together they end as in none"
	}
	h := wording{s, o, intruder}
	name, place := h.name(), s.placeNear(o.Witness)
	mine, first, last := h.list(o.Values[harm.Interleaved]), h.list(o.Values[harm.IntruderFirst]), h.list(o.Values[harm.IntruderLast])
	switch o.Effect {
	case harm.FailedAssertion:
		return fmt.Sprintf("the assertion at %s fails; in no serial order does it", place)
	case harm.InvalidAccess:
		return fmt.Sprintf("the access to %s at %s is invalid; in no serial order is it", s.program.Sites[o.Witness.Site].Text, place)
	case harm.DivisionByZero:
		return fmt.Sprintf("%s divides by zero near %s; in no serial order does it", o.Context.Name, place)
	case harm.Underflow:
		v := o.Values[harm.Interleaved]
		return fmt.Sprintf("a difference near %s falls below zero, as in no serial order; %s goes on to use %d - %d as %d",
			place, o.Context.Name, v[0].Bits, min(v[1].Bits, -v[1].Bits&ir.Mask(8*o.Size)), v[2].Bits)
	case harm.TornValue:
		if o.Witness.Op == ir.Load && isWrite(s.event(s.first())) {
			first, last = last, first
		} else if o.Witness.Op != ir.Load {
			return fmt.Sprintf("%s ends at %s, a mixture of two values; it is %s", name, mine, strings.TrimPrefix(h.orders(first, last), "and "))
		}
		return fmt.Sprintf("%s reads %s as %s, which is neither the old value %s nor the new value %s", o.Context.Name, name, mine, last, first)
	case harm.LostUpdate:
		return h.endsAt(name, mine, first, last)
	case harm.LostEvent:
		v := o.Values[harm.Interleaved]
		return fmt.Sprintf("%s takes %s from %s, and overwrites the %s that %s has just made of it; in either serial order that update is kept",
			victim, h.list(v[:1]), name, h.list(v[1:]), intruder)
	case harm.Overwritten:
		return fmt.Sprintf("%s gets back what %s has left in %s instead of its own value", victim, intruder, name)
	case harm.Starved:
		return fmt.Sprintf("having seen that value of %s, %s does nothing when it arrives again; in either serial order it goes on working", name, intruder)
	case harm.ClearedWakeup:
		return fmt.Sprintf("%s overwrites what %s has written to %s and then waits for it; the wait ends only if %s arrives once more", victim, intruder, name, intruder)
	case harm.OtherOutput:
		return fmt.Sprintf("what %s %s is that of no serial order; it is %s here, %s", o.Context.Name, h.destination(), mine, h.orders(first, last))
	default:
		return fmt.Sprintf("%s ends as in no serial order; it is %s here, %s", name, mine, h.orders(first, last))
	}
}

// wording puts the parts of an outcome into words.
type wording struct {
	*scene
	*harm.Outcome
	intruder string
}

func (h wording) span() ir.Span {
	return ir.Span{Object: h.Instance.Object, From: h.Offset, To: h.Offset + int64(h.Size)}
}

func (h wording) name() string { return h.scene.name(h.span(), h.Witness.Site) }

func (h wording) destination() string {
	switch {
	case h.Witness.Output:
		return "passes to " + h.program.Sites[h.Witness.Site].Text
	case h.Witness.Op == ir.Return:
		return "returns"
	default:
		return "writes to " + h.name()
	}
}

// endsAt words a lost update. Its value is in the trace unless the trace stops short of the write.
func (h wording) endsAt(name, mine, first, last string) string {
	switch {
	case !isWrite(h.event(h.last())) || h.program.Scheduler.Policy != ir.NoTasks && h.event(len(h.run.Events)-1).After.Bits != h.Values[harm.Interleaved][0].Bits:
		return fmt.Sprintf("an update of %s is lost; it ends at %s here, %s", name, mine, h.orders(first, last))
	case first == last:
		return fmt.Sprintf("%s ends at %s; in either serial order it is %s", name, mine, first)
	default:
		return fmt.Sprintf("%s ends at %s; it is %s if %s runs first, and %s if it runs afterwards", name, mine, first, h.intruder, last)
	}
}

func (h wording) orders(first, last string) string {
	switch {
	case h.kind() == race.Order:
		return fmt.Sprintf("and %s if %s runs afterwards", last, h.intruder)
	case first == last:
		return "and " + first + " in either serial order"
	default:
		return fmt.Sprintf("%s if %s runs first, and %s if it runs afterwards", first, h.intruder, last)
	}
}

// list shows some values as the type of the witness says.
func (h wording) list(values []witness.Value) string {
	shape := h.program.Sites[h.Witness.Site].Shape
	if h.Witness.Output && shape == nil {
		return fmt.Sprintf("%d %s", len(values), map[bool]string{true: "call", false: "calls"}[len(values) == 1])
	}
	size := cmp.Or(h.Size, 4)
	if h.Witness.Output {
		size = int(shape.Size)
	}
	// The scene formats by event, so it is shown one that stands for the witness.
	view := *h.scene
	view.run = &interp.Run{Events: []interp.Event{{Instr: h.Witness, Location: h.Location, Size: size}}}
	var texts []string
	for _, v := range values[:min(len(values), mostValues)] {
		texts = append(texts, view.formatAt(datum{v, size}, 0, h.span()))
	}
	switch {
	case len(values) == 0:
		return "nothing"
	case len(values) == 1:
		return texts[0]
	case len(values) > mostValues:
		texts = append(texts, "...")
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

// placeNear returns the line of an instruction, or of the nearest in its block that has one.
func (e *Explainer) placeNear(instr *ir.Instr) string {
	instrs := slices.Clone(instr.Block.Instrs)
	distance := func(other *ir.Instr) ir.InstrID { return max(other.ID-instr.ID, 2*(instr.ID-other.ID)) }
	slices.SortStableFunc(instrs, func(a, b *ir.Instr) int { return int(distance(a) - distance(b)) })
	if i := slices.IndexFunc(instrs, func(other *ir.Instr) bool { return other.Site != 0 }); i >= 0 {
		return shortPlace(e.program.Sites[instrs[i].Site].Pos)
	}
	return shortPlace(instr.Block.Func.Pos)
}
