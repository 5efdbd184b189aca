package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// A stretch is given up beyond longestRecording instructions, and not joined beyond longestStretch
// instructions or longestChain parts.
const (
	longestRecording = 1 << 16
	longestStretch   = 1 << 30
	longestChain     = 32
)

// skipper is one replay's use of a memo.
type skipper struct {
	*memo
	memory sheets
	inputs []witness.Input
	// activations have borrowed their equipment from the memo.
	activations []*activation

	previous *stretch // that was skipped last

	lastPage    pageKey
	lastAddress address

	// draft is not nil while a stretch is being recorded, which began at this point.
	draft *draft
	began checkpoint
	// chains holds, for each level above the first, the stretches since its last anchor, unless it is broken.
	chains [levels]chain
}

type checkpoint struct {
	depth, instances, steps int
	instructions            int64
}

type chain struct {
	parts  []*stretch
	intact bool
}

// recorded returns the stretch that is being recorded, or nil.
func (s *skipper) recorded() *draft {
	if s == nil {
		return nil
	}
	return s.draft
}

// abandon gives up what is being recorded and joined.
func (s *skipper) abandon() {
	if s != nil {
		s.draft = nil
		for level := range s.chains {
			s.chains[level].intact = false
		}
	}
}

// passAnchor ends the recording, if any, and then skips a stretch or begins to record one. It
// reports whether it has moved the activation.
func (m *machine) passAnchor(a *activation, at *anchor) bool {
	s := m.skipper
	if s.draft != nil {
		m.endRecording(a, at)
	}
	if a != m.course.runner || !m.runsFreely(a) {
		s.abandon()
		return false
	}
	s.closeChains(at)
	here := &s.stations[at.index]
	for level := at.level; level >= 0; level-- {
		if known := m.fitting(a, here, level); known != nil && m.maySkip(a, known) {
			if s.previous != nil {
				s.previous.next[level] = known
			}
			s.previous = known
			here.hits++
			m.skip(a, known)
			s.link(known, level)
			return true
		}
	}
	if at.instr.Op == ir.Return || here.isHopeless() {
		s.abandon()
		return false
	}
	s.draft, s.began = &s.recording, checkpoint{len(a.frames), len(m.instances), m.steps, m.instructions}
	s.draft.restart(at, a.values(at.live))
	return false
}

// runsFreely reports whether every step of an activation is legal, given that there are no tasks.
func (m *machine) runsFreely(a *activation) bool {
	return !m.ended && (m.atomic == nil || m.atomic == a) && (len(m.handlers) == 0 || m.handlers[len(m.handlers)-1] == a)
}

func (a *activation) values(live []ir.Reg) []value {
	values := make([]value, len(live))
	for i, r := range live {
		values[i] = a.registers[a.top().registers+int(r)]
	}
	return values
}

// endRecording keeps the stretch if it has taken a step, and has left no trace of an instance that it made.
func (m *machine) endRecording(a *activation, at *anchor) {
	s, d := m.skipper, m.skipper.draft
	if len(a.frames) != s.began.depth || at.instr.Block.Func != d.from.instr.Block.Func {
		s.abandon()
		return
	}
	d.to, d.out, d.instructions = at, a.values(at.live), m.instructions-s.began.instructions
	made := instanceID(len(m.program.Objects) + s.began.instances)
	if slices.ContainsFunc(m.instances[s.began.instances:], func(in instance) bool { return in.alive }) ||
		slices.ContainsFunc(d.out, func(v value) bool { return v.origin >= made }) ||
		slices.ContainsFunc(d.log, func(w access) bool { return w.origin >= made }) {
		s.abandon()
		return
	}
	// One that goes round a loop without a step could hide that the activation spins.
	if m.steps == s.began.steps && at.index <= d.from.index {
		s.abandon()
		return
	}
	s.stations[d.from.index].misses++
	s.link(s.add(d, patchesOf(d.log), 0), 0)
	s.draft = nil
}

// link adds a stretch of some level to the chain above it.
func (s *skipper) link(part *stretch, level int) {
	for below := range min(level+1, levels) {
		s.chains[below].intact = false
	}
	if level+1 < levels {
		above := &s.chains[level+1]
		above.parts = append(above.parts, part)
		above.intact = above.intact && len(above.parts) <= longestChain && part.instructions < longestStretch/longestChain
	}
}

// closeChains joins the chains that end at an anchor, and begins new ones.
func (s *skipper) closeChains(at *anchor) {
	for level := 1; level <= at.level; level++ {
		switch c := &s.chains[level]; {
		case len(c.parts) == 0:
		case c.intact:
			s.link(s.join(c.parts, level), level)
		default:
			for above := level + 1; above < levels; above++ {
				s.chains[above].intact = false
			}
		}
	}
	for level := 1; level <= at.level; level++ {
		s.chains[level] = chain{s.chains[level].parts[:0], true}
	}
}

// fitting returns a variant that fits and touches nothing watched, or nil.
func (m *machine) fitting(a *activation, here *station, level int) *stretch {
	variants := here.variants[level]
	if len(variants) == 0 || !here.diverse[level] && m.watchesAny(variants[0]) {
		return nil
	}
	suits := func(v *stretch) bool { return m.fits(a, v) && (!here.diverse[level] || !m.watchesAny(v)) }
	var likely *stretch
	if previous := m.skipper.previous; previous != nil {
		if likely = previous.next[level]; likely != nil && likely.from == variants[0].from && suits(likely) {
			return likely
		}
	}
	i := slices.IndexFunc(variants, func(v *stretch) bool { return v != likely && suits(v) })
	if i < 0 {
		return nil
	}
	found := variants[i]
	copy(variants[1:], variants[:i])
	variants[0] = found
	return found
}

func (m *machine) watchesAny(s *stretch) bool { return slices.ContainsFunc(m.spans, s.touches) }

// fits reports whether the activation would now do what a stretch did, given the usual inputs.
func (m *machine) fits(a *activation, s *stretch) bool {
	registers := a.registers[a.top().registers:]
	for i, r := range s.from.live {
		if registers[r] != s.in[i] {
			return false
		}
	}
	return m.skipper.memory.fit(s.patches)
}

// maySkip reports whether a stretch holds no instruction that this replay traces, chooses for or stops at.
func (m *machine) maySkip(a *activation, s *stretch) bool {
	c := &m.course
	if m.instructions+s.instructions > c.deadline || c.until != nil && a.executions(c.until)+s.executions.of(c.until.ID) >= c.count {
		return false
	}
	for _, in := range m.skipper.inputs {
		if n := s.executions.of(in.Instr); n > 0 && in.Activation == a.number {
			if done := a.executions(m.program.Instrs[in.Instr]); done < in.Count && in.Count <= done+n {
				return false
			}
		}
	}
	for name := range m.named {
		if s.allocations.of(name.Object) > 0 {
			return false
		}
	}
	return m.sparse == nil || !slices.ContainsFunc(m.sparse.instrs, func(id ir.InstrID) bool { return s.executions.of(id) > 0 })
}

func (m *machine) skip(a *activation, s *stretch) {
	m.skipper.memory.apply(s.patches)
	f := a.top()
	f.block, f.index = s.to.instr.Block, s.to.instr.Index()
	for i, r := range s.to.live {
		a.registers[f.registers+int(r)] = s.out[i]
	}
	if s.synchronises {
		a.endRegion()
	}
	for _, w := range s.masks {
		m.sparse.push(w)
	}
	m.trace.protectionChanged()
	a.counts.skipped = append(a.counts.skipped, s)
	m.instructions, m.passedOver = m.instructions+s.instructions, m.passedOver+s.instructions
}
