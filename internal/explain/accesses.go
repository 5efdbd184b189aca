package explain

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// siteFacts is what is known of a site without an execution.
type siteFacts struct {
	op ir.Op
	flow.Access
	direct bool // its address is a constant
	// spells is set if its text is what it accesses, rather than a function or a macro that does;
	// namesBit, if that is a bit which is a variable of its own.
	spells, namesBit bool
	registers        []register
}

func (e *Explainer) indexSites() []siteFacts {
	sites, functions := make([]siteFacts, len(e.program.Sites)), map[string]bool{}
	for _, o := range e.program.Objects[1:] {
		if o.Storage == ir.Code {
			functions[o.Name] = true
		}
	}
	for _, instr := range e.program.Instrs[1:] {
		known, site := &sites[instr.Site], &e.program.Sites[instr.Site]
		if instr.Op.IsEvent() || instr.Op == ir.Call {
			known.op = instr.Op
		}
		if instr.Op.IsAccess() {
			known.direct = instr.Args[0].Reg == 0
			known.spells = !site.Hidden && site.Text != "" && !strings.HasSuffix(site.Text, "()") && !functions[site.Text]
			known.namesBit = known.spells && site.Bits != 0 && e.target.Dialect == target.MCS51
		}
	}
	for _, access := range e.facts.Accesses() {
		sites[access.Site].Access = access
	}
	e.nameRegisters(sites)
	return sites
}

func placeOf(pos ir.Pos) result.Place {
	return result.Place{File: pos.File, Line: pos.Line, Column: pos.Column}
}

// verb returns the word for an instruction. Outside a lock finding or a trace, a change of mask is a write.
func verb(op ir.Op, site *ir.Site, masks bool) string {
	switch {
	case masks && site.Action == ir.Masks:
		return "mask"
	case masks && site.Action == ir.Unmasks:
		return "unmask"
	case site.Writes():
		return "write"
	case site.Action == ir.Reads:
		return "read"
	case op == 0:
		return "call"
	default:
		return op.String()
	}
}

// role says which of a key's sites an access is, and whether the intruder makes it.
type role struct {
	site     int
	intrudes bool
}

// roles lists the accesses of a key in the order in which they would run.
func roles(key race.Key) []role {
	switch {
	case key.Sites[1] == 0:
		return []role{{0, false}}
	case key.Kind == race.Torn:
		return []role{{0, false}, {1, true}, {0, false}}
	case key.Kind == race.MultiVariable:
		return []role{{0, false}, {1, true}, {2, true}, {3, false}}
	case key.Sites[2] == 0:
		return []role{{0, false}, {1, true}}
	default:
		return []role{{0, false}, {1, true}, {2, false}}
	}
}

func (e *Explainer) staticAccesses(c *flow.Candidate) []result.Access {
	var accesses []result.Access
	for _, r := range roles(c.Key) {
		id := c.Key.Sites[r.site]
		site, known := &e.program.Sites[id], e.sites()[id]
		access := result.Access{Place: placeOf(site.Pos), Op: verb(known.op, site, c.Key.Kind == race.Lock), Context: e.contextOf(c, r, known)}
		if known.Protection != "" {
			access.Protection = []string{known.Protection}
		}
		accesses = append(accesses, access)
	}
	return accesses
}

// contextOf names the context that has the role in the first pair, unless only the other makes the access.
func (e *Explainer) contextOf(c *flow.Candidate, r role, known siteFacts) string {
	if len(c.Pairs) == 0 {
		for id := range known.Contexts.All() {
			return e.facts.Contexts[id].Func.Name
		}
		return ""
	}
	usual, other := c.Pairs[0].Victim, c.Pairs[0].Intruder
	if r.intrudes {
		usual, other = other, usual
	}
	if usual == nil || other != nil && !known.Contexts.Has(usual.ID) && known.Contexts.Has(other.ID) {
		usual = other
	}
	if usual == nil {
		return ""
	}
	return usual.Func.Name
}

func (s *scene) accesses() []result.Access {
	accesses := make([]result.Access, len(s.marked))
	for n, i := range s.marked {
		e := s.event(i)
		accesses[n] = result.Access{
			Place: placeOf(s.site(i).Pos), Op: verb(e.Instr.Op, s.site(i), s.kind() == race.Lock),
			Context: e.Context.Name, Protection: s.protection(e),
		}
	}
	return accesses
}

// protection names the mutexes that are held at an event, and the masks in a task that concern the other party.
// Those in a handler are mostly the hardware's doing, and would only distract.
func (s *scene) protection(e *interp.Event) (names []string) {
	if e.Protection == nil {
		return nil
	}
	for _, mutex := range e.Protection.Mutexes {
		names = append(names, "holds "+s.facts.MutexName(mutex.Instance.Object, mutex.Offset))
	}
	if len(names) == 0 && s.kind() == race.DataRace && s.program.Scheduler.Policy != ir.NoTasks {
		names = append(names, "holds no lock")
	}
	if s.handlerOf(e.Context) != nil || !slices.Contains([]race.Kind{race.AccessOrder, race.DataRace, race.MultiVariable, race.Torn}, s.kind()) {
		return names
	}
	for _, gate := range e.Protection.Closed {
		if slices.ContainsFunc(s.marked, func(i int) bool { return s.keepsAway(gate, s.event(i), e) }) {
			names = append(names, "masked by "+gate.Name)
		}
	}
	return slices.Compact(names)
}

// keepsAway reports whether a gate stands between the context of an event and that of another.
func (s *scene) keepsAway(gate ir.Bits, intruder, victim *interp.Event) bool {
	if h := s.handlerOf(intruder.Context); h != nil {
		return slices.Contains(h.Gates, gate)
	}
	return intruder.Activation != victim.Activation && slices.Contains(s.program.Scheduler.Gates, gate)
}

func (e *Explainer) handlerOf(f *ir.Function) *ir.Handler { return e.handlers[f] }

// handlersByFunction gives a function that serves several lines the first of them.
func handlersByFunction(p *ir.Program) map[*ir.Function]*ir.Handler {
	handlers := map[*ir.Function]*ir.Handler{}
	for _, h := range slices.Backward(p.Controller.Handlers) {
		handlers[h.Func] = h
	}
	return handlers
}
