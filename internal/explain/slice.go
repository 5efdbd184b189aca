package explain

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/ir"
)

// relevance is the part of an execution that leads to a finding.
type relevance struct {
	// distance says, by event, how many dependences lie between it and the finding's accesses; -1 if it does not lead to them.
	distance []int
	// initial lists, in order, the reads that gave what memory held at the start.
	initial []int
}

// viaCaller is the distance to what decides a call, which says less of an event than its own operands do.
const viaCaller = 3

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
	wanted  map[execution]int // with the distance that it would have
	readers map[interp.Location]reader
	missing focus
}

// reader is the earliest read so far that waits for a write of a byte.
type reader struct{ event, distance int }

// slice also returns what a sparse trace lacks for the result to be right.
func (s *scene) slice() (relevance, focus) {
	r := relevance{distance: slices.Repeat([]int{-1}, s.end())}
	sl := slicer{scene: s, wanted: map[execution]int{}, readers: map[interp.Location]reader{}}
	for _, i := range slices.Concat(s.marked, s.cited) {
		for _, piece := range s.pieces(i) {
			for len(r.distance) <= piece {
				r.distance = append(r.distance, -1)
			}
			r.distance[piece] = 0
		}
	}
	for i := len(r.distance) - 1; i >= 0; i-- {
		if e := s.event(i); e.Kind == interp.Executed || r.distance[i] == 0 {
			if r.distance[i] = nearer(sl.supplies(e), r.distance[i]); r.distance[i] >= 0 {
				sl.demand(i, r.distance[i]+1)
			}
		}
	}
	s.markOverwrites(r.distance)
	for _, read := range sl.readers {
		r.initial = append(r.initial, read.event)
	}
	slices.Sort(r.initial)
	r.initial = slices.Compact(r.initial)
	return r, sl.missing
}

// nearer returns the lesser of two distances, of which either may be none.
func nearer(a, b int) int { return int(min(uint(a), uint(b))) }

// markOverwrites adds the writes that make a read of another activation stale, even if they are lost.
func (s *scene) markOverwrites(distance []int) {
	lastRead := map[interp.Location]int{}
	for i := range distance {
		switch e := s.event(i); {
		case isWrite(e):
			if read, ok := lastRead[e.Location]; ok && s.event(read).Activation != e.Activation {
				distance[i] = nearer(distance[i], distance[read]+near)
			}
		case isAccess(e) && distance[i] >= 0:
			lastRead[e.Location] = i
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

// supplies returns the distance of an event if it meets a demand, which then lapses.
func (s *slicer) supplies(e *interp.Event) int {
	if isWrite(e) {
		distance := -1
		for offset := range int64(e.Size) {
			at := interp.Location{Instance: e.Instance, Offset: e.Offset + offset}
			if read, awaited := s.readers[at]; awaited && !e.Invalid {
				distance = nearer(distance, read.distance)
				delete(s.readers, at)
			}
		}
		return distance
	}
	key := execution{activation: e.Activation, instr: e.Instr}
	if e.Instr.Op == ir.Call {
		key = execution{activation: e.Activation, callee: e.Callee}
	}
	distance, met := s.wanted[key]
	if !met {
		return -1
	}
	// An assertion often compares with what an earlier turn of its loop has read.
	if !s.feedsAssertion(e.Instr) {
		delete(s.wanted, key)
	}
	return distance
}

func (s *slicer) feedsAssertion(instr *ir.Instr) bool {
	last := s.event(s.last()).Instr
	return last.Op == ir.Assert && slices.Contains(s.causesOf(last), instr)
}

// demand asks for what an event is worked out from, which is at some distance.
func (s *slicer) demand(i, distance int) {
	e := s.event(i)
	s.want(execution{activation: e.Activation, callee: e.Instr.Block.Func}, distance+viaCaller-1)
	for _, instr := range append(slices.Clip(e.Calls), e.Instr) {
		for _, cause := range s.causesOf(instr) {
			if key := (execution{activation: e.Activation, instr: cause}); instr == e.Instr {
				s.want(key, distance)
			} else {
				s.want(key, distance+viaCaller)
			}
			s.missInstr(cause)
		}
	}
	if e.Instr.Op == ir.Load && !e.Invalid {
		s.missSpan(wholeSpan(e))
		for offset := range int64(e.Size) {
			at, read := interp.Location{Instance: e.Instance, Offset: e.Offset + offset}, reader{i, distance}
			if later, ok := s.readers[at]; ok {
				read.distance = min(distance, later.distance)
			}
			s.readers[at] = read
		}
	}
}

func (s *slicer) want(key execution, distance int) {
	if known, ok := s.wanted[key]; !ok || distance < known {
		s.wanted[key] = distance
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
