// Package engine is what the scheduler and the engines know of each other.
//
// An engine is given some goals and an amount of work, and adds to their evidence. It makes no verdict,
// and knows nothing of causes or of other engines. What it does depends on the goals, their evidence and
// the work alone, never on a clock or on what runs beside it.
package engine

import (
	"context"

	"github.com/irqcheck/irqcheck/encode"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// Engine looks for evidence. Trials on different goals may run at once.
type Engine interface {
	// Serves reports whether one more trial, after so many, could add to a goal's evidence. It must be cheap.
	Serves(g *Goal, level int) bool
	Try(t *Trial)
}

// Explorer is an engine with work of its own that serves all its goals.
type Explorer interface {
	Engine
	// Wants reports whether more of it could serve some goals.
	Wants(goals Goals) bool
	// Explore does about so much more of it. No trial runs meanwhile.
	Explore(ctx context.Context, goals Goals, work int)
}

// Snapshots is a source of states that runs from reset get to. Trials may use it at once.
type Snapshots interface {
	// Reaches reports whether some run has made the first access of a goal. It must be cheap.
	Reaches(g *Goal) bool
	// Take hands over a state just ahead of that, if it finds one. Each attempt looks for another.
	Take(g *Goal, attempt int, use func(Snapshot))
}

// Snapshot is one such state.
type Snapshot interface {
	encode.State
	// Calls returns the access, and then the calls that are under way, innermost first.
	Calls() []*ir.Instr
	// Splice returns the execution from reset that goes on as a window does.
	Splice(window *witness.Execution) *witness.Execution
}

// Setting is what all engines of one search share.
type Setting struct {
	Facts  *flow.Facts
	Bounds result.Bounds
	// AnyArrivals lets an execution that no formula has to hold exceed Bounds.Arrivals.
	AnyArrivals bool
	Jobs        int
	// Solver names an external solver; the default is gini.
	Solver string
	// Meter counts all work. What trials share must be counted exactly once.
	Meter    *tuning.Meter
	Unroller *unroll.Unroller
	Planner  *window.Planner
}

// Trial is one call of an engine, for goals on the same memory.
type Trial struct {
	Ctx   context.Context
	Goals Goals
	// Level counts the earlier trials of this engine on these goals.
	Level int
	// Work is about what the engine should spend on one formula, path or proof. It grows with Level.
	Work int
	// Show has the interpreter replay an execution, keeps it as a witness of each of goals that it shows
	// better than what is known, and returns those that it shows at all.
	Show func(execution *witness.Execution, goals Goals) (Goals, error)
}

// Goals is a list of goals.
type Goals []*Goal

// Filter returns the goals for which keep holds.
func (gs Goals) Filter(keep func(*Goal) bool) (kept Goals) {
	for _, g := range gs {
		if keep(g) {
			kept = append(kept, g)
		}
	}
	return kept
}

// Candidates returns those of the goals.
func (gs Goals) Candidates() []*flow.Candidate {
	candidates := make([]*flow.Candidate, len(gs))
	for i, g := range gs {
		candidates[i] = g.Candidate
	}
	return candidates
}
