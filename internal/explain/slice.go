package explain

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
)

// relevance is the part of an execution that leads to a finding.
type relevance struct {
	events []bool // by index
	// initial lists, in order, the reads that gave what memory held at the start.
	initial []int
}

// execution is the latest execution of an instruction, or call of a function, by an activation.
type execution struct {
	activation int
	instr      *ir.Instr
	callee     *ir.Function
}

// slicer walks back through the events. An event matters if one that matters is worked out from it,
// is guarded by a test of it, or reads what it wrote.
type slicer struct {
	*scene
	wanted  map[execution]bool
	readers map[interp.Location]int // the earliest read so far that waits for a write of each byte
	missing focus
}

// slice also returns what a sparse trace lacks for the result to be right.
func (s *scene) slice() (relevance, focus) {
	r := relevance{events: make([]bool, s.end())}
	sl := slicer{scene: s, wanted: map[execution]bool{}, readers: map[interp.Location]int{}}
	for _, i := range s.marked {
		for _, piece := range s.pieces(i) {
			r.events[piece] = true
		}
	}
	for i := len(r.events) - 1; i >= 0; i-- {
		if e := s.event(i); e.Kind == interp.Executed || r.events[i] {
			if r.events[i] = sl.supplies(e) || r.events[i]; r.events[i] {
				sl.demand(i)
			}
		}
	}
	s.markOverwrites(r.events)
	for _, i := range sl.readers {
		r.initial = append(r.initial, i)
	}
	slices.Sort(r.initial)
	r.initial = slices.Compact(r.initial)
	return r, sl.missing
}

// markOverwrites adds the writes that make a read of another activation stale, even if they are lost.
func (s *scene) markOverwrites(matters []bool) {
	readBy := map[interp.Location]int{}
	for i := range matters {
		switch e := s.event(i); {
		case isWrite(e):
			reader, wasRead := readBy[e.Location]
			matters[i] = matters[i] || wasRead && reader != e.Activation
		case isAccess(e) && matters[i]:
			readBy[e.Location] = e.Activation
		}
	}
}

// end returns the index after the last piece of any of the finding's accesses, which may overlap in time.
func (s *scene) end() (end int) {
	for _, i := range s.marked {
		end = max(end, slices.Max(s.pieces(i))+1)
	}
	return end
}

// supplies reports whether the event meets a demand, which then lapses.
func (s *slicer) supplies(e *interp.Event) (met bool) {
	if isWrite(e) {
		for offset := range int64(e.Size) {
			at := interp.Location{Instance: e.Instance, Offset: e.Offset + offset}
			if _, awaited := s.readers[at]; awaited && !e.Invalid {
				met = true
				delete(s.readers, at)
			}
		}
		return met
	}
	key := execution{activation: e.Activation, instr: e.Instr}
	if e.Instr.Op == ir.Call {
		key = execution{activation: e.Activation, callee: e.Callee}
	}
	// An assertion often compares with what an earlier turn of its loop has read.
	if met = s.wanted[key]; met && !s.feedsAssertion(e.Instr) {
		delete(s.wanted, key)
	}
	return met
}

func (s *slicer) feedsAssertion(instr *ir.Instr) bool {
	last := s.event(s.last()).Instr
	return last.Op == ir.Assert && slices.Contains(s.causesOf(last), instr)
}

func (s *slicer) demand(i int) {
	e := s.event(i)
	s.wanted[execution{activation: e.Activation, callee: e.Instr.Block.Func}] = true
	for _, instr := range append(slices.Clip(e.Calls), e.Instr) {
		for _, cause := range s.causesOf(instr) {
			s.wanted[execution{activation: e.Activation, instr: cause}] = true
			s.missInstr(cause)
		}
	}
	if e.Instr.Op == ir.Load && !e.Invalid {
		s.missSpan(wholeSpan(e))
		for offset := range int64(e.Size) {
			s.readers[interp.Location{Instance: e.Instance, Offset: e.Offset + offset}] = i
		}
	}
}

// causesOf returns the loads and inputs behind an instruction's operands and the tests that guard it.
func (e *Explainer) causesOf(instr *ir.Instr) []*ir.Instr {
	if known, ok := e.causes.Load(instr); ok {
		return known.([]*ir.Instr)
	}
	causes := slices.DeleteFunc(e.graph.Slice(append(e.graph.LocalGuards(instr), instr)...), func(cause *ir.Instr) bool {
		return !cause.Op.IsEvent() && cause.Op != ir.Input
	})
	e.causes.Store(instr, causes)
	return causes
}
