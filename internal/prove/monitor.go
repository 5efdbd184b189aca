package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// stage is how much of a defect has happened.
type stage uint8

const (
	idle     stage = iota
	begun          // a victim has done its first part
	intruded       // and so has the intruder
	stages
)

// watch is the state of the monitor. At each first part of a defect the exploration forks: one
// state starts to watch, and one goes on as if nothing had happened. So a watch that fails is dropped.
type watch struct {
	stage stage
	// done has a bit for each site of the key that has been seen, where they come in any order.
	done uint8
	// bytes holds the byte on which the defect is to happen.
	bytes ir.Span
}

// observe shows the monitor a step that has a role. It reports whether the running state goes on,
// and may return another that goes on beside it.
func (e *explorer) observe(s *step, t touch) (fork state, goesOn bool) {
	w, own := e.watches.all[e.now.watch], e.now.flags&isVictim != 0
	var next watch
	switch kind := e.Key.Kind; {
	case e.barrier.block != nil:
	case kind == race.Assertion:
		e.concludeIf(s.Site == e.sites[0] && (s.Op != ir.Assert || e.mayBe(e.operand(s, 0), 0)))
	case kind == race.InvalidAccess:
		e.concludeIf(s.Site == e.sites[0] && !t.valid)
	case kind == race.Order:
		return fork, e.observeOrder(s, t, w)
	case kind == race.DataRace:
		if own && e.synchronises(s, t) {
			return fork, false
		}
		next = e.observeRegion(s, t, w, own)
	case own:
		return fork, e.observeVictim(s, t, w)
	case w.stage == idle:
		next, own = e.observeFirst(s, t), true
	default:
		next = e.observeIntruder(s, t, w)
	}
	if next.stage == idle {
		return fork, true
	}
	e.reached = max(e.reached, next.stage)
	if fork = e.now; own {
		fork.flags |= isVictim
	}
	if fork.watch = e.watches.number(next); next.bytes == w.bytes && e.Key.Kind != race.DataRace {
		// Nothing is lost by being further on with the same bytes.
		e.now, fork = fork, state{}
	}
	return fork, true
}

func (e *explorer) concludeIf(happens bool) {
	if happens {
		e.outcome = present
	}
}

func (e *explorer) observeFirst(s *step, t touch) watch {
	if s.Site != e.sites[0] || e.Key.Kind == race.Torn && s.Before > 0 {
		return watch{}
	}
	if e.Key.Kind == race.Torn {
		// Whichever pieces are valid, the whole access counts.
		t.known = t.valid
		t.span.To += int64(s.After)
	}
	if bytes, some := e.within(s, t, e.Span); some {
		return watch{stage: begun, bytes: bytes}
	}
	return watch{}
}

func (e *explorer) observeIntruder(s *step, t touch, w watch) watch {
	if w.stage == intruded {
		return watch{}
	}
	bytes, some := e.within(s, t, w.bytes)
	if e.Key.Kind != race.MultiVariable {
		if s.Site == e.sites[1] && some {
			return watch{stage: intruded, bytes: bytes}
		}
		return watch{}
	}
	if s.Site == e.sites[1] && some {
		w.done |= 1
	}
	if _, some := e.within(s, t, e.Other); s.Site == e.sites[2] && some {
		w.done |= 2
	}
	if e.intrusions |= w.done; w.done == 3 {
		w.stage = intruded
	}
	return w
}

// observeVictim reports whether the watch outlasts a step of the victim.
func (e *explorer) observeVictim(s *step, t touch, w watch) bool {
	last := w.stage == intruded && s.Site == e.lastSite()
	switch e.Key.Kind {
	case race.Torn:
		last = s.Site == e.sites[0] && s.After == 0
		e.concludeIf(last && w.stage == intruded)
		return !last
	case race.LostWakeup:
		if e.concludeIf(last); s.Op == ir.Sleep {
			return false
		}
	case race.MultiVariable:
		_, some := e.within(s, t, e.Other)
		if e.concludeIf(last && some); e.shows(s, t) && covers(t.span, e.Other) {
			return false
		}
	default:
		_, some := e.within(s, t, w.bytes)
		e.concludeIf(last && some)
	}
	if !e.shows(s, t) || !t.span.Overlaps(w.bytes) {
		return true
	}
	if t.span.From <= w.bytes.From {
		w.bytes.From = t.span.To
	} else if t.span.To >= w.bytes.To {
		w.bytes.To = t.span.From
	}
	e.now.watch = e.watches.number(w)
	return w.bytes.From < w.bytes.To
}

// shows reports whether a step is sure to be an access, in the sense of package race, to all of its span.
func (e *explorer) shows(s *step, t touch) bool {
	return s.Op.IsAccess() && t.exact && s.Site != 0 && !e.site(s.Instr).Hidden
}

func covers(outer, inner ir.Span) bool {
	return outer.Object == inner.Object && outer.From <= inner.From && inner.To <= outer.To
}

// openRegion starts to watch the region that an activation is in.
func (e *explorer) openRegion(s state) {
	if e.Key.Kind == race.DataRace && s.watch == 0 && s.frame != 0 {
		s.watch, s.flags = e.watches.number(watch{stage: begun}), s.flags|isVictim
		e.push(s)
	}
}

func (e *explorer) synchronises(s *step, t touch) bool {
	if s.Op == ir.Store || s.Op == ir.SetBits {
		return t.exact && e.controlsAny(t.span)
	}
	return slices.Contains([]ir.Op{ir.Spawn, ir.Wait, ir.Lock, ir.Unlock, ir.AtomicBegin}, s.Op)
}

// observeRegion waits for one of the two accesses in the victim and for the other elsewhere. The low
// bits of done are the sites that the first of them may stand for, and the next says who made it.
func (e *explorer) observeRegion(s *step, t touch, w watch, own bool) watch {
	const byVictim = 4
	var made, needs uint8
	for i, site := range e.sites {
		if s.Site == site {
			made, needs = made|1<<i, needs|2>>i
		}
	}
	if w.stage == begun {
		w.bytes = e.Span
	}
	bytes, some := e.within(s, t, w.bytes)
	if !some || made == 0 || w.stage == idle {
		return watch{}
	}
	if w.stage == intruded {
		e.concludeIf(w.done&needs != 0 && own != (w.done&byVictim != 0))
		return watch{}
	}
	if own {
		made |= byVictim
	}
	return watch{intruded, made, bytes}
}

// observeOrder waits for the first site and then for the second, whoever gets there. Once the
// bytes have been written, no write is the first any more.
func (e *explorer) observeOrder(s *step, t touch, w watch) bool {
	early := !e.frees()
	_, some := e.within(s, t, e.Span)
	if !early {
		some = s.Op == ir.Free || !t.known || e.pointsInto(e.operand(s, 0), e.Key.Object)
	}
	e.concludeIf(some && w.stage == begun && s.Site == e.sites[1])
	if some && s.Site == e.sites[0] {
		e.now.watch, e.reached = e.watches.number(watch{stage: begun}), begun
	}
	return !early || s.Op != ir.Store || !t.exact || !covers(t.span, e.Span)
}

func (e *explorer) pointsInto(address word, object ir.ObjectID) bool {
	return slices.ContainsFunc(e.sets[address].Parts, func(p value.Part) bool { return p.Object == object })
}

// observeCall shows the monitor a Call, which can only be invalid.
func (e *explorer) observeCall(s *step) {
	if e.Key.Kind == race.InvalidAccess && s.Site == e.sites[0] {
		address, callees := e.sets[e.operand(s, 0)], e.calleesOf(s)
		e.concludeIf(!address.Single() || len(callees) != 1 || !address.Bits().Is(e.Program.Objects[callees[0].Object].Address))
	}
}
