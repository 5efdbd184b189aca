package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// The fixed point takes a missing function to do no more than the program says at its call. In truth it
// may also unmask, block, set priorities or write variables, so a proof that needs it not to carries a proviso.

// missingCalls names the first missing function that is called, in all and by each context that calls any.
type missingCalls struct {
	anyMissing string
	missingIn  map[*Context]string
	// anyGuess states the first gate that is only inferred.
	anyGuess string
}

func guessOf(h *ir.Handler) string {
	return fmt.Sprintf("%s needs %s to run, which is a guess", h.Func.Name, h.RequestName)
}

func (f *Facts) findMissingCalls() {
	handlers := f.Program.Controller.Handlers
	if i := slices.IndexFunc(handlers, func(h *ir.Handler) bool { return h.Inferred }); i >= 0 {
		f.anyGuess = guessOf(handlers[i])
	}
	if !slices.ContainsFunc(f.Program.Sites, func(site ir.Site) bool { return site.Missing != "" }) {
		return
	}
	for _, in := range f.live {
		for i, s := range in.layout.segments {
			for j := 0; in.nodes[i].reached && j < len(s.instrs) && f.missingIn[in.Context] == ""; j++ {
				if name := f.Program.Sites[s.instrs[j].Site].Missing; name != "" {
					setIn(&f.missingIn, in.Context, name)
				}
			}
		}
	}
	f.anyMissing = f.missingAmong("", true)
}

// missingAmong returns a missing function that one of some contexts calls, or one of all.
func (f *Facts) missingAmong(contexts bitset, all bool) string {
	for _, c := range f.Contexts {
		if name := f.missingIn[c]; name != "" && (all || contexts.has(c.ID)) {
			return name
		}
	}
	return ""
}

func unlessMissing(name, does string) string {
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%s, whose body is missing, does not %s", name, does)
}

// Proviso returns what a proof that a candidate cannot happen takes for granted, as a clause to follow "if". It is empty if nothing.
func (f *Facts) Proviso(c *Candidate) string {
	if c.Refuted != "" {
		return c.proviso
	}
	return f.anyProviso()
}

// anyProviso is that of a proof which may have used anything that is known of the program.
func (f *Facts) anyProviso() string {
	return cmp.Or(unlessMissing(f.anyMissing, "change masks, priorities or variables"), f.anyGuess)
}

// stretchSearch goes back from an access along every way on which a protection holds, looking for a call of a missing function.
type stretchSearch struct {
	*Facts
	// began reports whether the protection begins at a step, whatever came before.
	began func(*ir.Instr, *step) bool
	// inherited reports whether a context may owe it to what happened before it started.
	inherited func(*Context) bool
	seen      map[stretchPlace]bool
	left      map[CallEdge]bool
	found     string
}

type stretchPlace struct {
	place
	inCallee bool // the way has come in by a Return, and so does not leave by other calls
}

// missingUnder returns a missing function that may run between the write that made some states protective and the accesses of a miss.
func (f *Facts) missingUnder(m miss, protects func(control) bool) string {
	h := f.hardware
	return f.missingBefore(stretchSearch{
		began: func(instr *ir.Instr, s *step) bool {
			after := h.anything
			if instr.Op == ir.Store || instr.Op == ir.SetBits {
				h.writes(s.control, s.address, instr.Size, s.mask, s.data, func(i int, effect outcomes) { after = after.with(i, after.at(i).then(effect)) })
			}
			return !protects(s.control) || protects(after)
		},
		inherited: func(c *Context) bool {
			return c != f.entry && (c.Handler == nil || !protects(h.set(h.anything, c.Handler.OnEntry)))
		},
	}, m.first, m.second)
}

// missingBetween returns a missing function that may run between the two accesses of a miss.
func (f *Facts) missingBetween(m miss) string {
	if m.first == m.second {
		return ""
	}
	return f.missingBefore(stretchSearch{
		began:     func(instr *ir.Instr, _ *step) bool { return instr.Site == m.first.site },
		inherited: func(*Context) bool { return false },
	}, m.second)
}

func (f *Facts) missingBefore(s stretchSearch, uses ...*use) string {
	if f.anyMissing == "" {
		return ""
	}
	s.Facts, s.seen, s.left = f, map[stretchPlace]bool{}, map[CallEdge]bool{}
	for _, u := range uses {
		for _, instr := range f.instrsAt(u.site) {
			for _, in := range f.callers[instr.Block.Func] {
				if in.Context == u.context && in.stepOf(instr).reached {
					s.back(stretchPlace{place: place{in, in.layout.segmentOf(instr)}}, instr.ID-1)
				}
			}
		}
	}
	return s.found
}

// enter goes back from the end of a segment.
func (s *stretchSearch) enter(at stretchPlace) {
	if in := at.instance; !s.seen[at] && in.nodes[at.segment].reached {
		s.seen[at] = true
		s.back(at, in.layout.segments[at.segment].last().ID)
	}
}

// back goes back from an instruction of a segment.
func (s *stretchSearch) back(at stretchPlace, from ir.InstrID) {
	in, segment := at.instance, &at.instance.layout.segments[at.segment]
	for _, instr := range slices.Backward(segment.instrs[:from+1-segment.instrs[0].ID]) {
		if s.found == "" {
			s.found = s.Program.Sites[instr.Site].Missing
		}
		for _, callee := range in.Callees(instr) {
			for i := range callee.layout.segments {
				if callee.layout.segments[i].last().Op == ir.Return {
					s.enter(stretchPlace{place{callee, int32(i)}, true})
				}
			}
		}
		if s.found != "" || isStep(instr.Op) && s.endsAt(instr, in.stepOf(instr)) {
			return
		}
	}
	s.leave(at)
}

func (s *stretchSearch) endsAt(instr *ir.Instr, step *step) bool {
	if !step.reached || s.began(instr, step) {
		return true
	}
	if step.gap != nil {
		s.found = s.missingAmong(step.gap.handlers, false)
	}
	return s.found != ""
}

// leave goes back from the start of a segment.
func (s *stretchSearch) leave(at stretchPlace) {
	in, l := at.instance, at.instance.layout
	block := l.segments[at.segment].block
	if l.firstOf[block.Index] != at.segment {
		s.enter(stretchPlace{place{in, at.segment - 1}, at.inCallee})
		return
	}
	for _, pred := range block.Preds {
		if in.Feasible(pred, block) {
			s.enter(stretchPlace{place{in, l.segmentOf(pred.Terminator())}, at.inCallee})
		}
	}
	if at.segment != 0 || at.inCallee {
		return
	}
	if in.isRoot && s.found == "" && s.inherited(in.Context) {
		s.found = s.anyMissing
	}
	for _, edge := range in.Callers {
		// The call is gone past, not into: its other callees have not run.
		if !s.left[edge] {
			s.left[edge] = true
			s.back(stretchPlace{place: place{edge.Instance, edge.Instance.layout.segmentOf(edge.Instr)}}, edge.Instr.ID-1)
		}
	}
}

// Dormant returns the handlers that are unmasked, and never run only because of what is inferred of their peripherals.
func (f *Facts) Dormant() (handlers []*ir.Handler) {
	for _, c := range f.handlers {
		if len(c.Roots) == 0 && c.keptOutByGuess {
			handlers = append(handlers, c.Handler)
		}
	}
	return handlers
}

// unseen returns what stands for code that never runs unless a missing function does more than it is taken to, or an invalid access less.
// Without that, a check that saw nothing would pass.
func (f *Facts) unseen() (all []Omission) {
	doubt := fmt.Sprintf("%s, whose body is missing, might change that", f.anyMissing)
	if f.anyMissing == "" {
		// The model ends an execution at an invalid access, which the chip may well survive.
		i := slices.IndexFunc(f.Candidates, func(c *Candidate) bool { return c.Key.Kind == race.InvalidAccess && c.Refuted == "" })
		if i < 0 {
			return nil
		}
		doubt = "that may be for an invalid access on the way, such as at " + f.Program.Sites[f.Candidates[i].Key.Sites[0]].Pos.String()
	}
	omit := func(what string, blocks []*ir.Block) {
		for _, b := range blocks {
			if i := slices.IndexFunc(b.Instrs, f.mayShare); i >= 0 {
				reason := what + ", and " + doubt
				all = append(all, Omission{Kind: race.Unsupported, Sites: []ir.SiteID{b.Instrs[i].Site}, Reason: reason})
				return
			}
		}
	}
	for _, c := range f.handlers {
		if len(c.Roots) == 0 && f.anyMissing != "" {
			omit(c.Func.Name+" never runs", c.Func.Blocks)
		}
	}
	loops := slices.DeleteFunc(slices.Clone(f.entry.Func.Blocks), func(b *ir.Block) bool { return b.MainLoop() == nil })
	isWork := func(b *ir.Block) bool {
		return f.entry.Roots[0].Reached(b) && slices.ContainsFunc(b.Instrs, f.mayShare)
	}
	if f.Program.Scheduler.Policy == ir.NoTasks && !slices.ContainsFunc(loops, isWork) {
		omit("the main loop is never reached", loops)
	}
	return all
}

// mayShare reports whether an instruction may lead to an access of a variable.
func (f *Facts) mayShare(instr *ir.Instr) bool {
	return instr.Site != 0 && (instr.Op == ir.Call || instr.Op.IsAccess() && instr.Args[0].Origin != ir.Device && !f.Program.Sites[instr.Site].Hidden)
}
