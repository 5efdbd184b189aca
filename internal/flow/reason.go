package flow

import (
	"cmp"
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

func (f *Facts) line(site ir.SiteID) int { return f.Program.Sites[site].Pos.Line }

// where names the line of a site, with its file if that is not the file of home.
func (f *Facts) where(site, home ir.SiteID) string {
	pos := f.Program.Sites[site].Pos
	if pos.File == f.Program.Sites[home].Pos.File {
		return fmt.Sprint("line ", pos.Line)
	}
	return fmt.Sprintf("line %d of %s", pos.Line, filepath.Base(pos.File))
}

// Refutation says why something cannot happen.
type Refutation struct {
	Reason string
	// Proviso, if not empty, is what that takes for granted, as a clause to follow "if".
	Proviso string
}

// refute says why none of the misses of a draft can happen.
func (f *Facts) refute(d *draft) (all Refutation) {
	var reasons []string
	for _, m := range d.misses {
		r := f.explainMiss(m, d.Key.Kind)
		reasons, all.Proviso = union(reasons, []string{r.Reason}), cmp.Or(all.Proviso, r.Proviso)
	}
	all.Reason = strings.Join(reasons, "; ")
	return all
}

func certain(format string, args ...any) Refutation {
	return Refutation{Reason: fmt.Sprintf(format, args...)}
}

func (f *Facts) explainMiss(m miss, kind race.Kind) Refutation {
	victim, intruder, d := m.first.context, m.intruder.context, &f.dangers[m.exposure]
	v, i, home := victim.Func.Name, intruder.Func.Name, m.first.site
	if mutex, ok := f.exclusion(d.locks, m.intruder.locks); ok {
		held := func(s *step) bool { return f.holdsEither(s.must, mutex) }
		taken := []ir.SiteID{f.since(m.first.sample, held), f.since(m.intruder.sample, held)}
		slices.SortFunc(taken, func(a, b ir.SiteID) int { return f.line(a) - f.line(b) })
		places := slices.Compact([]string{f.where(taken[0], home), f.where(taken[1], home)})
		return certain("both hold %s, taken at %s", f.MutexName(mutex.object, mutex.at.first), strings.Join(places, " and "))
	}
	switch {
	case victim.Handler != nil && intruder.Handler == nil:
		return certain("%s cannot run while the handler %s is active", i, v)
	case victim.Handler != nil && !intruder.Handler.Reentrant && !f.outranks(m.first.sample.state().control, intruder, victim):
		r := certain("%s cannot preempt %s, since its priority is not higher", i, v)
		if f.hardware.outranks(f.hardware.anything, intruder.Handler.Priority, victim.Handler.Priority) {
			r.Proviso = unlessMissing(f.anyMissing, "set priorities")
		}
		return r
	case d.contexts.has(intruder.ID) && d.phases&m.intruder.phases == 0 && intruder != f.entry:
		return Refutation{f.explainPhases(m), f.anyProviso()}
	case d.contexts.has(intruder.ID) && ^d.outside&^m.intruder.within != 0:
		flag := f.latches[bits.TrailingZeros8(uint8(^d.outside&^m.intruder.within))].store.Site
		reason := fmt.Sprintf("%s does not get to %s while %s is set, as it is %s", i, f.where(m.intruder.site, home), f.Program.Sites[flag].Text, f.stretch(m, home))
		return Refutation{reason, f.anyProviso()}
	case d.contexts.has(intruder.ID):
		return certain("%s comes before %s starts or after it has been joined", f.where(m.intruder.site, home), v)
	case m.exposure == sheltered && kind == race.DataRace:
		return certain("the access at %s is indivisible and synchronises", f.where(home, home))
	case m.exposure == sheltered:
		return certain("no other context can run %s", f.stretch(m, home))
	case intruder.Handler != nil:
		return Refutation{f.explainMasked(m), f.maskProviso(m)}
	default:
		return f.explainUnscheduled(m)
	}
}

func (f *Facts) maskProviso(m miss) string {
	h, handler := f.hardware, m.intruder.context.Handler
	if states := m.first.sample.state().control.join(m.second.sample.state().control); handler.Inferred &&
		h.closedGate(states, handler.Gates) == nil && !h.outranks(states, handler.Request, nil) {
		return guessOf(handler)
	}
	return unlessMissing(f.missingUnder(m, func(states control) bool { return !h.admits(states, handler, nil) }), "unmask "+handler.Func.Name)
}

func (f *Facts) explainPhases(m miss) string {
	home := m.first.site
	name, place, stretch := m.intruder.context.Func.Name, f.where(m.intruder.site, home), f.stretch(m, home)
	switch {
	case m.intruder.phases != steady:
		return fmt.Sprintf("%s gets to %s only during start-up, which is over %s", name, place, stretch)
	case f.Program.Scheduler.Policy == ir.NoTasks:
		return fmt.Sprintf("%s does not get to %s until the main loop has begun, and it has not %s", name, place, stretch)
	default:
		return fmt.Sprintf("%s does not get to %s until a task has run, and none has %s", name, place, stretch)
	}
}

// stretch describes the lines from a site to the end of a miss.
func (f *Facts) stretch(m miss, from ir.SiteID) string {
	start, end := f.where(from, m.first.site), f.where(m.second.site, m.first.site)
	if start == end {
		return "at " + start
	}
	return "from " + start + " to " + end
}

func (f *Facts) explainMasked(m miss) string {
	h, handler := f.hardware, m.intruder.context.Handler
	before, after := m.first.sample.state(), m.second.sample.state()
	masked := func(s *step) bool { return !h.admits(s.control, handler, nil) }
	text := handler.Func.Name + " is masked " + f.stretch(m, f.since(m.first.sample, masked))
	both := before.control.join(after.control)
	switch gate := h.closedGate(both, handler.Gates); {
	case gate != nil && gate.Name != "" && !strings.HasPrefix(gate.Name, "line "):
		return text + " by " + gate.Name
	case gate == nil && handler.Request != nil && !h.outranks(both, handler.Request, nil):
		return text + " by " + cmp.Or(handler.RequestName, "its peripheral")
	case gate == nil && !h.outranks(both, handler.Priority, h.Threshold):
		return text + " by the priority threshold"
	default:
		return text
	}
}

func (f *Facts) explainUnscheduled(m miss) Refutation {
	victim, intruder := m.first.context, m.intruder.context
	before, after := m.first.sample.state(), m.second.sample.state()
	locks := func(states control) bool { return f.hardware.closedGate(states, f.Program.Scheduler.Gates) != nil }
	switch {
	case !f.company(victim, before.machine).union(f.company(victim, after.machine)).has(intruder.ID):
		return certain("%s has not been created, or has been joined, %s", intruder.Func.Name, f.stretch(m, m.first.site))
	case !f.overtakes(intruder, victim):
		reason := fmt.Sprintf("%s has a lower priority than %s, which does not block %s", intruder.Func.Name, victim.Func.Name, f.stretch(m, m.first.site))
		return Refutation{reason, unlessMissing(f.missingBetween(m), "block")}
	default:
		since := f.since(m.first.sample, func(s *step) bool { return locks(s.control) })
		return Refutation{
			"the scheduler cannot switch to " + intruder.Func.Name + " " + f.stretch(m, since),
			unlessMissing(f.missingUnder(m, locks), "let it switch"),
		}
	}
}

// since goes back along one way to an access, and returns the site at which a protection began.
// It is that of the access if the protection has been there all along, or began too far back.
func (f *Facts) since(a *access, protected func(*step) bool) ir.SiteID {
	const farthest = 200
	in, instr := a.instance, a.instr()
	block, next := instr.Block, a.step
	for range farthest {
		switch steps := in.layout.steps; {
		case next > 0 && steps[next-1].Block == block:
			if next--; !protected(&in.steps[next]) {
				return steps[next].Site
			}
		case block.Index > 0:
			i := slices.IndexFunc(block.Preds, func(pred *ir.Block) bool { return pred.Index < block.Index && in.Feasible(pred, block) })
			if i < 0 {
				return instr.Site
			}
			block = block.Preds[i]
			next = in.layout.stepFrom(block.Terminator())
		case len(in.Callers) > 0:
			edge := in.Callers[0]
			in, block, next = edge.Instance, edge.Instr.Block, edge.Instance.layout.stepFrom(edge.Instr)
		default:
			return instr.Site
		}
	}
	return instr.Site
}

// MutexName names the variable or member that holds a mutex, and not a field within it. For one on the heap, that is the variable that holds its handle.
func (f *Facts) MutexName(id ir.ObjectID, offset int64) string {
	o := f.objects[id]
	if handle := o.handle; o.Storage == ir.Heap && handle.object != 0 {
		return f.objects[handle.object].NameOf(handle.at.span(handle.object))
	}
	if offset == 0 && (o.Shape == nil || o.Shape.Kind != ir.Array && o.Size <= largestMutex) {
		return o.Name
	}
	return o.NameOf(ir.Span{Object: id, From: offset, To: offset + ir.MutexSize})
}

// largestMutex is the size up to which an object that starts with a mutex is taken to be nothing else.
const largestMutex = 64
