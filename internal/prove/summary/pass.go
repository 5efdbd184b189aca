package summary

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/prove/bdd"
	"github.com/irqcheck/irqcheck/ir"
)

// pass is the work on one question at one depth.
type pass struct {
	*program
	*bdd.Store
	monitor
	attempt
	flags []*flag
	// contacts has the flags that each access may touch, and watched the accesses that the monitor sees.
	contacts map[*operation][]contact
	watched  map[cast]bool
	widths   map[*operation]int // see addressWidth
	// matters has the routines in which, or in whose calls, the state can change or be read.
	matters  map[role]bool
	plans    map[role]*plan
	handlers [][]*plan                      // the roots of each context that matters, as intruders
	chores   map[*flow.Context][]*operation // those of each other task that matter
	active   contexts                       // that have either
	variables
	solver
}

// role is a routine, either in the victim or in another activation.
type role struct {
	*routine
	intruding bool
}

type cast struct {
	*operation
	intruding bool
}

// contact is a flag that an access may touch.
type contact struct {
	*flag
	// exact is set if it always does, with the byte that lies so many bits up in its value.
	exact bool
	up    int
	port  uint64 // of a device byte: the address that is accessed
}

func newPass(x *program, q *question, open []*flow.Candidate, a attempt, steps int) *pass {
	p := &pass{
		program: x, Store: bdd.New(steps), monitor: x.newMonitor(q.topic, open), attempt: a,
		contacts: map[*operation][]contact{}, watched: map[cast]bool{}, widths: map[*operation]int{},
		chores: map[*flow.Context][]*operation{}, matters: map[role]bool{}, plans: map[role]*plan{},
		variables: newVariables(), solver: newSolver(),
	}
	p.flags = x.chooseFlags(p.watchAccesses(), a)
	for _, f := range p.flags {
		p.findContacts(f)
	}
	for _, o := range x.unsupported {
		for _, f := range p.flags {
			p.contacts[o] = append(p.contacts[o], contact{flag: f})
			p.markBoth(o)
		}
	}
	return p
}

// watchAccesses finds the accesses that the monitor sees, and returns them.
func (p *pass) watchAccesses() (near [foci][]*operation) {
	for _, span := range slices.Compact([]ir.Span{p.spans[0], p.spans[1]}) {
		for _, o := range p.touching(span) {
			if o.Site == 0 || p.Program.Sites[o.Site].Hidden {
				continue
			}
			if p.isRival(o.in.context) && p.mayIntrude(o.Site) {
				p.watched[cast{o, true}], near[intrusions] = true, append(near[intrusions], o)
				p.markRival(o)
			}
			if o.in.context != p.victim || p.automaton.Needs(defect.Drop)&defect.TouchesX == 0 && o.Op == ir.Load {
				continue
			}
			p.watched[cast{o, false}] = true
			if p.mark(role{o.in, false}); p.mayEnd(o.Site) {
				near[ends] = append(near[ends], o)
			} else {
				near[interveners] = append(near[interveners], o)
			}
		}
	}
	return near
}

func (p *pass) findContacts(f *flag) {
	for _, port := range p.portsOf(f.location) {
		for _, o := range p.touching(port.span()) {
			c := contact{flag: f, port: uint64(port.offset)}
			if o.Op == ir.Load && port.object == ir.Device && p.Program.Controller.Shown(c.port) != uint64(f.offset) {
				continue
			}
			if start, exact := p.startOf(o); exact {
				c.exact, c.up = true, p.Program.ByteShift(int(port.offset-start.offset), o.Size)
			}
			// A function that only reads flags can tell its caller nothing but its result.
			if p.contacts[o] = append(p.contacts[o], c); o.Op != ir.Load || c.exact && p.hasTestedResult(o.in) {
				p.markBoth(o)
			}
		}
	}
}

// isRival reports whether a context may have an activation other than the victim.
func (p *pass) isRival(c *flow.Context) bool { return c != p.victim || c.Many || c.Handler != nil }

func (p *pass) markBoth(o *operation) {
	if o.in.context == p.victim {
		p.mark(role{o.in, false})
	}
	if p.isRival(o.in.context) {
		p.markRival(o)
	}
}

// markRival notes that an operation matters outside the victim. A handler is followed, but a task can stand anywhere.
func (p *pass) markRival(o *operation) {
	if c := o.in.context; c.Handler != nil {
		p.mark(role{o.in, true})
	} else if !slices.Contains(p.chores[c], o) {
		p.chores[c] = append(p.chores[c], o)
	}
}

func (p *pass) mark(r role) {
	if !p.matters[r] {
		p.matters[r] = true
		for _, call := range r.callers {
			p.mark(role{call.in, r.intruding})
		}
	}
}

// hasTestedResult reports whether a caller branches on the result of a routine.
func (x *program) hasTestedResult(r *routine) bool {
	return x.tested.Get(r, func(r *routine) bool {
		return slices.ContainsFunc(r.callers, func(call *operation) bool {
			return call.Dst != 0 && slices.ContainsFunc(x.graph.Sinks(call.Instr), func(s depend.Sink) bool { return s.Instr.Op == ir.Branch })
		})
	})
}
