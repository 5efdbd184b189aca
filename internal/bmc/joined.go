package bmc

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// Joins returns the engine that refutes races of the entry function with threads that it has joined.
func (s *Checker) Joins() engine.Engine {
	serves := func(s *Checker, g *engine.Goal, level int) bool {
		return level == 0 && !g.Final() && s.Facts.Program.Scheduler.Policy == ir.FreeThreads
	}
	return stage{s, serves, func(q *trial) {
		for _, g := range q.Goals {
			if reason := q.joinProof(g); reason != "" {
				g.Refute(reason, tuning.Joins)
			}
		}
	}}
}

// solitude says what holds at every execution of a site by the entry function.
type solitude struct {
	alone bool // no other thread exists
	last  bool // and none will
}

// soleSites tells at which of its accesses the entry function has joined all that it has created.
// Threads that are created and joined in counted loops are beyond the static analysis, but plain
// to see in a trace, which is every execution if no bound has cut it.
func (s *Checker) soleSites() map[ir.SiteID]solitude {
	entry := s.library.Code(s.Facts.Contexts[0])
	if len(entry.Cuts) > 0 || s.spawnsElsewhere() {
		return nil
	}
	sole := map[ir.SiteID]solitude{}
	var running []*unroll.Step
	for i := range entry.Steps {
		switch step := &entry.Steps[i]; {
		case step.Kind == unroll.Spawn:
			running = append(running, step)
			for site, known := range sole {
				sole[site] = solitude{alone: known.alone}
			}
		case step.Kind == unroll.Wait:
			running = slices.DeleteFunc(running, func(spawn *unroll.Step) bool { return joins(entry.Terms, step, spawn) })
		case step.IsAccess():
			before, seen := sole[step.Site()]
			alone := len(running) == 0
			sole[step.Site()] = solitude{alone && (before.alone || !seen), alone && (before.last || !seen)}
		}
	}
	return sole
}

func (s *Checker) spawnsElsewhere() bool {
	return slices.ContainsFunc(s.Facts.Program.Instrs[1:], func(instr *ir.Instr) bool {
		if instr.Op != ir.Spawn {
			return false
		}
		for _, in := range s.Facts.Instances(instr.Block.Func) {
			if in.Context.ID != 0 {
				return true
			}
		}
		return false
	})
}

// joins reports whether a Wait is, on every path that has made a Spawn, for the end of that task.
func joins(terms *term.Builder, wait, spawn *unroll.Step) bool {
	patience, known := terms.Value(wait.Value.Bits)
	done := ir.Span{Object: spawn.Span.Object, From: spawn.Span.From + ir.TaskDone, To: spawn.Span.From + ir.TaskDone + 1}
	_, fixed := terms.Value(spawn.Origin)
	return known && ir.Patience(patience) == ir.Forever && fixed && wait.Origin == spawn.Origin && wait.Span == done &&
		(wait.Guard == term.True || wait.Guard == spawn.Guard)
}

// joinProof returns why an access of the entry function cannot race with a thread or come before its write, or "".
func (q *trial) joinProof(c *engine.Goal) string {
	early := c.Key.Kind == race.Order && q.Facts.Program.Sites[c.Key.Sites[0]].Action == ir.Reads
	if c.Key.Kind != race.DataRace && !early {
		return ""
	}
	entry := q.Facts.Contexts[0]
	for _, pair := range c.Pairs {
		if (early || pair.Victim != entry) && pair.Intruder != entry || pair.Victim.Handler != nil || pair.Intruder.Handler != nil {
			return ""
		}
	}
	reason := ""
	for _, site := range c.Key.Sites[:2] {
		switch sole, made := q.sole()[site]; {
		case made && (!sole.alone || early && !sole.last):
			return ""
		case made:
			reason = fmt.Sprintf("at line %d, %s has joined every thread that it has created", q.Facts.Program.Sites[site].Pos.Line, entry.Func.Name)
		}
	}
	return reason
}
