package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/ir"
)

// role is how much an instruction or a function matters to a slice.
type role uint8

const (
	ignored  role = iota
	observes      // it reads the state, or can only end a watch of the monitor
	acts          // it changes the state, so a context that gets there must be run
)

// marks gives roles to instructions, and to the calls and functions that lead to them.
type marks struct {
	roles     map[*ir.Instr]role
	functions map[*ir.Function]role
	size      int  // of those functions
	spawns    bool // a task acts
	// shared holds further marks, which are too many to copy for each candidate.
	shared []*marks
}

func newMarks() *marks {
	return &marks{roles: map[*ir.Instr]role{}, functions: map[*ir.Function]role{}}
}

func sizeOfFunction(f *ir.Function) int {
	return int(f.Blocks[len(f.Blocks)-1].Terminator().ID-f.Blocks[0].Instrs[0].ID) + 1
}

func (x *index) mark(m *marks, r role, instrs []*ir.Instr) {
	for _, instr := range instrs {
		if m.roles[instr] >= r {
			continue
		}
		m.roles[instr], m.spawns = r, m.spawns || instr.Op == ir.Spawn && r == acts
		if f := instr.Block.Func; m.raise(f, r) {
			x.mark(m, r, x.starters[f])
		}
	}
}

// raise gives a function at least a role, and reports whether it had less.
func (m *marks) raise(f *ir.Function, r role) bool {
	before := m.functions[f]
	if before == ignored {
		m.size += sizeOfFunction(f)
	}
	m.functions[f] = max(before, r)
	return before < r
}

func (m *marks) include(other *marks) {
	const few = 64
	if m.spawns = m.spawns || other.spawns; len(other.roles) > few {
		if !slices.Contains(m.shared, other) {
			m.shared = append(m.shared, other)
		}
		return
	}
	for instr, r := range other.roles {
		m.roles[instr] = max(m.roles[instr], r)
	}
	for f, r := range other.functions {
		m.raise(f, r)
	}
}

func (m *marks) roleOf(instr *ir.Instr) role {
	r := m.roles[instr]
	for _, other := range m.shared {
		r = max(r, other.roles[instr])
	}
	return r
}

func (m *marks) roleOfFunction(f *ir.Function) role {
	r := m.functions[f]
	for _, other := range m.shared {
		r = max(r, other.functions[f])
	}
	return r
}

// extent estimates the size of the functions that have a role. Large marks mostly cover the same ones.
func (m *marks) extent() int {
	size := m.size
	for _, other := range m.shared {
		size = max(size, other.size)
	}
	return size
}

// topic names instructions that many slices have in common. One of its fields is set.
type topic struct {
	touching, writing ir.Span
	changing          controlBits
	general           general
}

type general uint8

const (
	exits general = iota + 1
	sleeps
	synchronisations
	scheduling
)

func (x *index) instrsOn(t topic) []*ir.Instr {
	switch {
	case t.touching.Object != 0:
		return x.touchersOf(t.touching)
	case t.writing.Object != 0:
		return x.writersOf(t.writing)
	case t.general == exits:
		return x.byOp[ir.Exit]
	case t.general == sleeps:
		return x.byOp[ir.Sleep]
	case t.general == synchronisations:
		return x.synchronisations()
	case t.general == scheduling:
		return slices.Concat(x.byOp[ir.Wait], x.byOp[ir.Lock], x.byOp[ir.Unlock])
	default:
		return x.changersOf(t.changing)
	}
}

type topicRole struct {
	topic
	role
}

func (x *index) marksOn(t topic, r role) *marks {
	return x.topics.Get(topicRole{t, r}, func(topicRole) *marks {
		m := newMarks()
		x.mark(m, r, x.instrsOn(t))
		return m
	})
}

// interference returns what can end a watch for the goal.
func (g *goal) interference() (topics []topic) {
	for _, t := range []struct {
		fact defect.Facts
		topic
	}{
		{defect.TouchesX, topic{touching: g.Span}}, {defect.TouchesY, topic{touching: g.Other}}, {defect.Overwrites, topic{writing: g.Span}},
		{defect.Sleeps, topic{general: sleeps}}, {defect.Synchronises, topic{general: synchronisations}},
	} {
		if g.monitor.Needs(defect.Drop)&t.fact != 0 {
			topics = append(topics, t.topic)
		}
	}
	return topics
}
