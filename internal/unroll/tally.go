package unroll

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Mark names the Copy-th unrolled copy of an instruction, counted from 1. A witness counts
// only the copies that are executed, so the trace keeps the guard of every one.
type Mark struct {
	Instr *ir.Instr
	Copy  int
}

// Run is a stretch of copies of one instruction, up to number Last, with the same guard.
type Run struct {
	Guard term.Term
	Last  int
}

type tally struct{ runs []Run }

// Copies returns the guards of all copies of an instruction, in order.
func (t *Trace) Copies(instr *ir.Instr) []Run {
	if tally := t.tallies[instr]; tally != nil {
		return tally.runs
	}
	return nil
}

// Executes reports whether some path executes an access or a call at a site.
func (t *Trace) Executes(site ir.SiteID) bool { return t.executed[site] }

// GuardOf returns when the marked copy is executed.
func (t *Trace) GuardOf(mark Mark) term.Term {
	runs := t.Copies(mark.Instr)
	at, _ := slices.BinarySearchFunc(runs, mark.Copy, func(run Run, number int) int { return run.Last - number })
	return runs[at].Guard
}

// Count returns which execution of its instruction the marked copy is, given the guards that hold.
func (t *Trace) Count(mark Mark, holds func(guard term.Term) bool) int {
	count, before := 0, 0
	for _, run := range t.Copies(mark.Instr) {
		if holds(run.Guard) {
			count += min(run.Last, mark.Copy) - before
		}
		if before = run.Last; before >= mark.Copy {
			break
		}
	}
	return count
}

// mark counts one more copy of an instruction, under the present guard.
func (u *unroller) mark(instr *ir.Instr) Mark {
	t := u.tallies[instr]
	if t == nil {
		t = &tally{runs: []Run{{Guard: u.guard}}}
		u.tallies[instr], u.executed[instr.Site] = t, true
	}
	last := &t.runs[len(t.runs)-1]
	if last.Guard != u.guard {
		t.runs = append(t.runs, Run{Guard: u.guard, Last: last.Last})
		last = &t.runs[len(t.runs)-1]
	}
	last.Last++
	return Mark{Instr: instr, Copy: last.Last}
}

// BirthCount returns which Alloc of its object made instance number serial, given the guards that hold.
func (t *Trace) BirthCount(serial int, holds func(guard term.Term) bool) int {
	count := 0
	for _, birth := range t.Births[:serial] {
		if birth.Object == t.Births[serial-1].Object && holds(birth.Guard) {
			count++
		}
	}
	return count
}
