// Package seqz turns the concurrent program into a sequential one, by lazy round-robin
// sequentialization.
//
// The sequential program is a fixed number of rounds. A round may begin with the arrival of one
// handler. Then each lane takes a turn, innermost handlers first and tasks last: it resumes
// its steps where it left off, and stops at a preemption point of its own choice. A stack of
// nested handlers thus unwinds within a round, and each arrival needs one round more. The size is
// (sliced code) × (rounds), whatever the nesting depth, unless handlers can preempt one another
// both ways; those get one lane for each level.
//
// A program holds only the steps that its candidates depend on.
package seqz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Program is a sequential program.
type Program struct {
	Facts  *flow.Facts
	Bounds result.Bounds
	// Handlers and then Tasks take their turns in each round. The entry function, or what a window
	// assumes to be running, comes first among the tasks.
	Handlers, Tasks []*Lane
	// Rounds is how many rounds follow the first, in which nothing arrives.
	Rounds int
	// Window is set if the program starts from an assumed state rather than from reset.
	Window bool
	// Sampled is set if Options.Sample has left something out, so that finding nothing says nothing.
	Sampled bool
	// Crowded is set if the program can create more than MaxTasks tasks.
	Crowded bool
	// Codes holds what the lanes are slices of.
	Codes []*Code
	// Outcomes has, for Options.Observed, that of each trace.
	Outcomes map[*unroll.Trace]Outcome
	// Described holds the addresses of the known device bytes, in order.
	Described []uint64

	needed map[need]bool
	size   int
	// impatient is set if some Lock may give up.
	impatient bool
}

// Shows reports whether the program reads an object other than for a model's own bookkeeping.
func (p *Program) Shows(object ir.ObjectID) bool {
	return slices.ContainsFunc(slices.Concat(p.Tasks, p.Handlers), func(lane *Lane) bool {
		return slices.ContainsFunc(lane.Steps, func(step Step) bool {
			return step.Kind == unroll.Read && step.Object.ID == object && !p.Facts.Program.Sites[step.Site()].Hidden
		})
	})
}

// Size returns what the slice has cost, in steps.
func (p *Program) Size() int { return p.size }

// Needs reports whether the program depends on the device byte at an address.
func (p *Program) Needs(address uint64) bool { return p.needed[need{deviceByte(address), allBits}] }

// Lane runs one task, or one activation of a handler after another.
type Lane struct {
	Trace *unroll.Trace
	Steps []Step
	// Peers, if not nil, are the handler lanes of one level of nesting, of which one can be
	// active at a time; Outer are those of the level below, of which one must be.
	Peers, Outer []*Lane
	// Parent creates the task, at its step Spawn.
	Parent *Lane
	Spawn  *unroll.Step
	// Priority and Held are those fields of the task's record.
	Priority, Held Field
}

// Step is a step of a trace that the program keeps.
type Step struct {
	*unroll.Step
	// Point is set if the lane may stop before the step.
	Point bool
	// Valued is set if what the step reads or writes matters.
	Valued bool
	// Watched is set if the step can be part of a candidate, or can break one up.
	Watched bool
}

// Options say what a program is for.
type Options struct {
	Bounds     result.Bounds
	Candidates []*flow.Candidate
	// Values keeps what the accesses of the candidates read and write.
	Values bool
	// Start, if not empty, holds windows that replace the entry function and its tasks.
	Start []*Code
	// Alone leaves out the handlers that the candidates do not name.
	Alone bool
	// Observed, if not nil, is the only handler to take part. What it and the windows leave behind is kept.
	Observed *flow.Context
	// Cuts holds the code whose cuts are to be watched.
	Cuts []*Code
	// Sample keeps only a few elements of an array that the intruder sweeps.
	Sample bool
	// MaxSteps, if not zero, is where slicing gives up.
	MaxSteps int
	// NoSlicing and AllPoints switch reductions off, for tests.
	NoSlicing, AllPoints bool
}

// Sequentialize returns the sequential program in which the candidates can be looked for, or nil
// if it would be too long.
func Sequentialize(library *Library, options Options) *Program {
	s := slice(library, options)
	if s.tooLong() {
		return nil
	}
	p := &Program{Facts: library.facts, Bounds: options.Bounds, Window: len(options.Start) > 0, Sampled: s.sampled, Outcomes: s.outcomes, Described: library.described, needed: s.needed, size: s.effort()}
	for _, part := range s.order {
		p.Codes = append(p.Codes, part.Code)
	}
	p.addTasks(s)
	p.addHandlers(s)
	p.fixFields()
	p.placePoints(s)
	p.Rounds = p.rounds()
	return p
}

// rounds counts one round for each arrival and each switch.
func (p *Program) rounds() int {
	rounds := 0
	if len(p.Handlers) > 0 {
		rounds = p.Bounds.Arrivals
	}
	if len(p.Tasks) > 1 {
		rounds += p.Bounds.Switches
	}
	return rounds
}

// Turn lets a task run as far as its first Steps steps.
type Turn struct{ Task, Steps int }

// Turns returns the turns of the tasks in a round. Where a new task preempts the entry function
// at once, the first round goes back and forth, so that merely starting up costs no switch.
func (p *Program) Turns(round int) (turns []Turn) {
	entry := p.Tasks[0]
	if round == 0 && startsRunning(p.Facts.Program) {
		for i, step := range entry.Steps {
			if child := slices.IndexFunc(p.Tasks, func(l *Lane) bool { return l.Spawn == step.Step }); child > 0 {
				turns = append(turns, Turn{0, entry.sectionEnd(i)}, Turn{child, len(p.Tasks[child].Steps)})
			}
		}
	}
	started := len(turns) > 0
	for i, lane := range p.Tasks {
		if !started || lane.Parent != entry {
			turns = append(turns, Turn{i, len(lane.Steps)})
		}
	}
	return turns
}

// sectionEnd returns the number of steps up to step i and the end of any atomic section around it.
func (l *Lane) sectionEnd(i int) int {
	section, end := l.Steps[i].Section, i+1
	for j := end; section != 0 && j < len(l.Steps); j++ {
		if l.Steps[j].Section == section {
			end = j + 1
		}
	}
	return end
}

// startsRunning reports whether tasks are scheduled by priority from reset on.
func startsRunning(program *ir.Program) bool {
	return program.Scheduler.Policy == ir.FixedPriority && !slices.ContainsFunc(program.Scheduler.Gates, func(gate ir.Bits) bool {
		return program.Controller.Bytes[gate.Address].Reset&gate.Mask != gate.Value
	})
}
