package concolic

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// marks say how a step has helped to bring about a dead end.
type marks uint8

const (
	byRunning   marks = 1 << iota // it decided that a marked step runs
	byValue                       // a marked step uses what it made
	byCondition                   // a condition that it keeps is in the way
)

// remoteness counts how indirectly something is to blame, or how unlikely a change is to help.
type remoteness uint8

const outOfReach remoteness = 12

// blame is the steps that have brought about a dead end, and what they read.
type blame struct {
	steps []blamed
	reads []read
}

type blamed struct {
	stepID
	marks
}

// read is memory or a register that a marked step has read. A write to it after since might have helped.
type read struct {
	since stepID
	span  ir.Span
	// firstReg is that of the register's frame.
	firstReg int
	reg      ir.Reg
	remoteness
	writers *writers
}

// intruded stands, as read.since, for memory that the intruder has written to the victim's harm.
const intruded = -1

const mostReads = 12

// need is want for a condition without which the path ends.
func (w *run) need(condition term.Term) bool {
	met := w.want(condition)
	if !met {
		w.regret(condition, &w.fault)
	}
	return met
}

// wantFor is want for a condition without which a choice must go another way.
func (w *run) wantFor(c *choice, condition term.Term) bool {
	met := w.want(condition)
	if !met {
		w.regret(condition, &c.blame)
	}
	return met
}

func (w *run) regret(condition term.Term, b *blame) {
	if condition != term.False {
		w.wish = condition
	}
	for _, id := range w.obstacles {
		b.steps = append(b.steps, blamed{id, byCondition})
	}
}

func (b *blame) add(more blame) {
	b.steps, b.reads = append(b.steps, more.steps...), append(b.reads, more.reads...)
}

func (w *run) mark(id stepID, m marks, r remoteness) {
	s := &w.steps[id]
	switch {
	case id == 0 || r >= outOfReach:
	case s.marks == 0:
		s.marks, s.remoteness, w.marked = m, r, append(w.marked, id)
	default:
		s.marks, s.remoteness = s.marks|m, min(s.remoteness, r)
	}
}

func (w *run) accuse(b blame, r remoteness) {
	for _, s := range b.steps {
		w.mark(s.stepID, s.marks, r)
	}
	for _, read := range b.reads {
		read.remoteness += r
		w.watch(read)
	}
}

func (w *run) watch(r read) {
	same := func(old read) bool { return old.span == r.span && old.reg == r.reg && old.since == r.since }
	if len(w.watched) < mostReads && r.remoteness < outOfReach && !slices.ContainsFunc(w.watched, same) {
		if r.reg == 0 {
			r.writers = w.writersAt(r.span)
		}
		w.watched, w.newest = append(w.watched, r), max(w.newest, r.since)
	}
}

// unwatch drops the reads of what was written at or after a step.
func (w *run) unwatch(id stepID) {
	w.watched, w.newest = slices.DeleteFunc(w.watched, func(r read) bool { return r.since >= id }), 0
	for _, r := range w.watched {
		w.newest = max(w.newest, r.since)
	}
}

// help returns how remote the nearest read is that the other way of a branch might have changed.
func (w *run) help(s *step, c *choice) remoteness {
	nearest := outOfReach
	for i := range w.watched {
		r := &w.watched[i]
		var blocks []*ir.Block
		switch {
		case r.remoteness >= nearest:
		case r.reg == 0:
			blocks = r.writers.blocks[s.frame.instance]
		case r.firstReg == s.frame.firstReg:
			blocks = s.frame.setters[r.reg]
		}
		if s.frame.armHas(s.instr.Block, 1-c.way, blocks) {
			nearest = r.remoteness
		}
	}
	return nearest
}

// explain marks what has gone into a step.
func (w *run) explain(s *step, r remoteness) {
	for i, input := range s.inputs {
		if w.mark(input, byValue, r); input != 0 && len(s.frame.setters[s.instr.Args[i].Reg]) > 1 {
			w.watch(read{since: input, firstReg: s.frame.firstReg, reg: s.instr.Args[i].Reg, remoteness: r})
		}
	}
}

// explainContent marks what has gone into the bytes that an access has found.
func (w *run) explainContent(s *step, c *choice) {
	if s.marks&byValue != 0 && s.instr.Op != ir.Store && c.touched.origin != 0 {
		w.mark(c.writers[0], byValue, s.remoteness)
		w.mark(c.writers[1], byValue, s.remoteness)
		w.watch(read{since: max(c.writers[0], c.writers[1]), span: c.touched.Span, remoteness: s.remoteness})
	}
}

// blameBefore returns what is marked and watched so far, of all that lies before a step.
func (w *run) blameBefore(id stepID) blame {
	b := blame{reads: slices.Clone(w.watched)}
	for _, marked := range w.marked {
		switch s := &w.steps[marked]; {
		case marked < id:
			b.steps = append(b.steps, blamed{marked, s.marks})
		case s.actor != 0 && s.marks&byValue != 0 && s.choice != 0 && s.instr.Op != ir.Load:
			b.reads = append(b.reads, read{since: intruded, span: w.choices[s.choice-1].touched.Span})
		}
	}
	return b
}

func (w *run) acquit() {
	for _, id := range w.marked {
		w.steps[id].marks = 0
	}
	w.marked, w.watched = w.marked[:0], w.watched[:0]
}
