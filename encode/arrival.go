package encode

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/seqz"
)

// arrive lets at most one handler arrive, in a lane ahead of every active one.
func (f *Formula) arrive() {
	b := f.b
	open := f.all(b.Not(f.frozen), b.Not(f.nestedToTheBound()), b.Not(more(f.arrivals, f.seq.Bounds.Arrivals-1)))
	some := term.False
	for _, l := range f.handlers {
		open = f.unless(open, l.live)
		l.arriving = f.all(f.decide(), b.Not(some), open, f.isNextLevel(l), f.accepts(l))
		some = b.Or(some, l.arriving)
	}
	for _, l := range f.handlers {
		f.begin(l)
	}
	f.arrivals = f.count(f.arrivals, some, f.seq.Bounds.Arrivals)
	if len(f.tasks) == 1 {
		f.eventful = b.And(f.eventful, some)
	} else {
		f.eventful = b.And(f.eventful, more(f.arrivals, f.round-f.seq.Bounds.Switches-1))
	}
}

// begin starts a new activation in a lane if it is the one that arrives.
func (f *Formula) begin(l *lane) {
	b := f.b
	number := b.Const(symbolic.ActivationBits, uint64(len(f.activations)))
	l.suspended = b.And(l.live, b.Bool(l.interruptible))
	earlier := l.values
	l.values = make(map[term.Term]term.Term, len(earlier))
	if l.suspended != term.False {
		number = b.Ite(l.arriving, number, l.number)
		for _, variable := range slices.Sorted(maps.Keys(earlier)) {
			l.values[variable] = earlier[variable]
			if source := l.Trace.Variables[variable].Source; source == unroll.Chosen || source == unroll.Garbage {
				l.values[variable] = b.Ite(l.arriving, b.Var(b.Width(earlier[variable])), earlier[variable])
			}
		}
	}
	l.activations = append(l.activations, len(f.activations))
	f.activations = append(f.activations, activation{lane: l, begins: l.arriving, resumes: l.suspended, values: l.values})
	l.number, l.live = number, b.Or(l.live, l.arriving)
	f.note(&event{lane: l, active: l.arriving})
	for i := range l.passed {
		l.passed[i] = f.all(l.passed[i], b.Bool(l.suspended != term.False), b.Not(l.arriving))
	}
	f.setBits(l.arriving, l.handler.OnEntry)
}

// count adds one to a unary counter if when holds. Element n says that it exceeds n.
func (f *Formula) count(counter []term.Term, when term.Term, limit int) []term.Term {
	next := make([]term.Term, min(len(counter)+1, limit))
	for n := range next {
		next[n] = f.b.Or(more(counter, n), f.b.And(when, more(counter, n-1)))
	}
	return next
}

func more(counter []term.Term, n int) term.Term {
	switch {
	case n < 0:
		return term.True
	case n < len(counter):
		return counter[n]
	default:
		return term.False
	}
}

// active returns the lanes of the handlers that may be active.
func (f *Formula) active() []*lane {
	if base := f.tasks[0]; base.handler != nil {
		return append(slices.Clip(f.handlers), base)
	}
	return f.handlers
}

func (f *Formula) nestedToTheBound() term.Term {
	lanes, limit := f.active(), f.seq.Bounds.Nesting
	if f.round-1+len(lanes)-len(f.handlers) < limit {
		return term.False
	}
	var depth []term.Term
	for _, l := range lanes {
		depth = f.count(depth, l.live, limit)
	}
	return more(depth, limit-1)
}

// isNextLevel picks, of the lanes that a handler has, the one just above those in use.
func (f *Formula) isNextLevel(l *lane) term.Term {
	anyLive := func(level []*seqz.Lane) term.Term {
		live := term.False
		for _, other := range f.handlers {
			if slices.Contains(level, other.Lane) {
				live = f.b.Or(live, other.live)
			}
		}
		return live
	}
	switch {
	case l.Peers == nil:
		return term.True
	case l.Outer == nil:
		return f.b.Not(anyLive(l.Peers))
	default:
		return f.unless(anyLive(l.Outer), anyLive(l.Peers))
	}
}

// accepts returns when the interrupt controller takes a lane's handler.
func (f *Formula) accepts(l *lane) term.Term {
	controller := f.controller(term.True)
	accepted := controller.Enables(l.handler)
	for _, other := range f.active() {
		if other.live != term.False {
			accepted = f.b.And(accepted, f.b.Or(controller.Outranks(l.handler, other.handler), f.b.Not(other.live)))
		}
	}
	return accepted
}

// runHandlers gives each handler its turn, once those ahead of it have returned.
func (f *Formula) runHandlers() {
	f.preempted = term.False
	for _, l := range f.handlers {
		f.run(l, f.b.Or(l.arriving, f.unless(l.suspended, f.b.Or(f.preempted, f.frozen))), len(l.Steps))
		f.preempted = f.b.Or(f.preempted, l.live)
	}
}
