package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// watch is the state of the monitor. At each first part of a defect the exploration forks: one
// state starts to watch, and one goes on as if nothing had happened. So a watch that fails is dropped.
type watch struct {
	marks defect.Marks
	// bytes holds the byte X, once there are marks.
	bytes ir.Span
}

// aboutX is the facts that depend on which byte X is.
const aboutX = defect.TouchesX | defect.SpansX | defect.Overwrites

// observe shows the monitor a step that has a role. It reports whether the running state goes on,
// and may return another that goes on beside it.
func (e *explorer) observe(s *step, t touch) (fork state, goesOn bool) {
	w := e.watches.all[e.now.watch]
	if w.marks == 0 {
		w.bytes = e.Span
	}
	// X is either among the bytes that the step may touch, or elsewhere.
	near, bytes := e.factsOf(s, t, w)
	far := defect.Known{Possible: near.Possible &^ aboutX, Certain: near.Certain &^ aboutX}
	hit, missed := e.monitor.Next(w.marks, near), e.monitor.Next(w.marks, far)
	if hit&defect.Done != 0 {
		e.outcome = present
	}
	if missed&defect.Drop != 0 {
		return fork, false
	}
	gains := func(marks defect.Marks) defect.Marks {
		if w.marks != 0 {
			marks &^= defect.Begun // the state without a watch begins again
		}
		return marks &^ (defect.Done | defect.Drop | w.marks)
	}
	// More marks only let more happen, so a state with fewer on the same bytes need not be kept.
	stays := watch{w.marks | gains(missed), w.bytes}
	if moves := (watch{w.marks | gains(hit), bytes}); moves.marks != stays.marks && (w.marks == 0 || bytes != w.bytes) {
		fork = e.watching(e.now, moves)
	} else {
		stays.marks = moves.marks
	}
	if hit&defect.Drop != 0 {
		stays.bytes = without(stays.bytes, t.span)
	}
	if w.marks != 0 {
		e.now = e.watching(e.now, stays)
	}
	return fork, hit&defect.Drop == 0 || stays.bytes.From < stays.bytes.To
}

// watching returns a state with another watch. The activation that begins one is the victim.
func (e *explorer) watching(s state, w watch) state {
	if s.watch == 0 && e.monitor.Start != defect.AtReset {
		s.flags |= isVictim
	}
	s.watch = e.watches.number(w)
	e.reached, e.marked = max(e.reached, e.stageOf(s.watch)), e.marked|w.marks
	return s
}

// factsOf describes a step, given that X is one of the bytes of a watch that it may touch. It returns those too.
func (e *explorer) factsOf(s *step, t touch, w watch) (k defect.Known, bytes ir.Span) {
	k.Certain = e.evident(s.Instr)
	switch {
	case e.monitor.Start == defect.AtReset:
		k.Possible = defect.Own | defect.Foreign
	case e.now.flags&isVictim != 0 || w.marks == 0:
		k.Certain |= defect.Own
	default:
		k.Certain |= defect.Foreign
	}
	reach := t
	if w.marks == 0 && e.monitor.Needs(defect.Begun)&defect.SpansX != 0 {
		// Whichever pieces are valid, the whole access counts.
		reach.known, reach.span.To = t.valid, t.span.To+int64(s.After)
	}
	bytes, touchesX := e.within(s, reach, w.bytes)
	_, touchesY := e.within(s, t, e.Other)
	k.Possible |= defect.Initialises | holding(touchesX, aboutX) | holding(touchesY, defect.TouchesY|defect.SpansY) |
		holding(!t.known || e.pointsInto(e.operand(s, 0), e.Key.Object), defect.Aims) |
		holding(s.Op == ir.Assert && e.mayBe(e.operand(s, 0), 0) || s.Op != ir.Assert && !t.valid, defect.Fails)
	sure := s.Op.IsAccess() && t.exact
	k.Certain |= holding(sure && t.span.Overlaps(w.bytes), holding(e.isVisible(s.Instr), defect.TouchesX)|holding(s.Op != ir.Load, defect.Overwrites)) |
		holding(sure && e.isVisible(s.Instr) && covers(t.span, e.Other), defect.TouchesY) | holding(e.synchronises(s, t), defect.Synchronises)
	return k, bytes
}

func covers(outer, inner ir.Span) bool {
	return outer.Object == inner.Object && outer.From <= inner.From && inner.To <= outer.To
}

// without returns a span that holds all the bytes of one that are not in another, which overlaps it.
func without(span, other ir.Span) ir.Span {
	if other.From <= span.From {
		span.From = other.To
	} else if other.To >= span.To {
		span.To = other.From
	}
	return span
}

// begun returns the watch of a monitor that needs no step to begin.
func (e *explorer) begun() watch { return watch{defect.Begun, e.Span} }

// openRegion starts to watch the region that an activation is in.
func (e *explorer) openRegion(s state) {
	if e.monitor.Start == defect.AtRegion && s.watch == 0 && s.frame != 0 {
		e.push(e.watching(s, e.begun()))
	}
}

func (e *explorer) synchronises(s *step, t touch) bool {
	if s.Op == ir.Store || s.Op == ir.SetBits {
		return t.exact && e.controlsAny(t.span)
	}
	return slices.Contains([]ir.Op{ir.Spawn, ir.Wait, ir.Lock, ir.Unlock, ir.AtomicBegin}, s.Op)
}

func (e *explorer) pointsInto(address word, object ir.ObjectID) bool {
	return slices.ContainsFunc(e.sets[address].Parts, func(p value.Part) bool { return p.Object == object })
}

// observeCall shows the monitor a Call, which can only be invalid.
func (e *explorer) observeCall(s *step) {
	address, callees := e.sets[e.operand(s, 0)], e.calleesOf(s)
	valid := address.Single() && len(callees) == 1 && address.Bits().Is(e.Program.Objects[callees[0].Object].Address)
	if e.monitor.Next(0, defect.Known{Possible: e.evident(s.Instr) | holding(!valid, defect.Fails)})&defect.Done != 0 {
		e.outcome = present
	}
}
