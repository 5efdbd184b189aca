package explain

import (
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// detour is how many more instructions than in the whole execution a moved turn may take.
const detour = 2000

// lostUpdate shows that a write depends on a stale read, and leaves a value that the variable would
// not have if the other contexts ran just before the read or just after the write.
func (s *scene) lostUpdate() string {
	read, write := s.event(s.first()), s.event(s.last())
	whole := wholeSpan(write)
	if isWrite(read) || !isWrite(write) || whole.To-whole.From > 8 || s.isDriven(whole) {
		return ""
	}
	if !slices.Contains(s.graph.SliceOf(write.Instr, write.Instr.Args[len(write.Instr.Args)-1]), read.Instr) {
		return ""
	}
	start := s.windowStart()
	var window, own, others []int
	for i := start; i < s.end(); i++ {
		if window = append(window, i); s.event(i).Activation == write.Activation {
			own = append(own, i)
		} else {
			others = append(others, i)
		}
	}
	var ends [3]datum
	for n, order := range [][]int{window, slices.Concat(others, own), slices.Concat(own, others)} {
		var ok bool
		if ends[n], ok = s.endsWith(start, order, whole); !ok || n > 0 && ends[n] == ends[0] {
			return ""
		}
	}
	show := func(n int) string { return s.format(ends[n], s.last()) }
	if ends[1] == ends[2] {
		return fmt.Sprintf("%s ends at %s; in either serial order it is %s", s.nameAt(s.last()), show(0), show(1))
	}
	return fmt.Sprintf("%s ends at %s; it is %s if %s runs first, and %s if it runs afterwards",
		s.nameAt(s.last()), show(0), show(1), s.event(s.marked[1]).Context.Name, show(2))
}

func (s *scene) isDriven(span ir.Span) bool {
	for offset := span.From; span.Object == ir.Device && offset < span.To; offset++ {
		if s.program.Controller.Bytes[uint64(offset)].Driven == 0xff {
			return true
		}
	}
	return false
}

// windowStart returns the victim's read, or the intruder's own read if a thread made that earlier.
func (s *scene) windowStart() int {
	start, b := s.pieces(s.first())[0], s.event(s.marked[1])
	causes := s.causesOf(b.Instr)
	for i := s.marked[1] - 1; i >= 0; i-- {
		e := s.event(i)
		if e.Activation == b.Activation && isAccess(e) && e.Instance == b.Instance && spanOf(e).Overlaps(spanOf(b)) {
			if slices.Contains(causes, e.Instr) {
				return min(start, s.pieces(i)[0])
			}
			break
		}
	}
	return start
}

// endsWith replays the events ahead of start and then those in order, and returns what the bytes
// hold afterwards. It fails if the victim no longer gets to its write.
func (s *scene) endsWith(start int, order []int, span ir.Span) (datum, bool) {
	altered := *s.execution
	altered.Turns = nil
	for i := range start {
		altered.Turns = s.extend(altered.Turns, i)
	}
	// A sparse trace has left out the steps that lead up to the window.
	if first := s.event(start); !s.focus.isEmpty() {
		altered.Turns = append(altered.Turns, witness.Turn{Activation: first.Activation, Until: first.Instr.ID, Count: first.Count})
	}
	for _, i := range order {
		altered.Turns = s.extend(altered.Turns, i)
	}
	if span.Object == ir.Device {
		altered.Inputs = s.inputsButReadings(span)
	}
	// A kind that costs nothing to watch for stands in for none at all.
	run, err := s.replayer.Replay(s.ctx, &altered, s.focus.restrict(interp.Options{
		Kinds: []race.Kind{race.Unsupported}, Lenient: true, KeepMemory: true, TurnLimit: s.run.Instructions + detour,
	}))
	if err != nil || !endsAt(run, s.event(s.end()-1)) {
		return datum{}, false
	}
	size := int(span.To - span.From)
	value, ok := run.Load(interp.Location{Instance: s.event(s.last()).Instance, Offset: span.From}, size)
	return datum{value, size}, ok
}

// endsAt reports whether the last thing that the activation of an event does in a run is the same.
func endsAt(run *interp.Run, want *interp.Event) bool {
	for i := len(run.Events) - 1; i >= 0; i-- {
		if e := &run.Events[i]; e.Activation == want.Activation && isAccess(e) {
			return e.Instr == want.Instr && e.Location == want.Location
		}
	}
	return false
}

// extend makes the turns go on to event i.
func (s *scene) extend(turns []witness.Turn, i int) []witness.Turn {
	e := s.event(i)
	switch {
	case e.Kind == interp.Arrived:
		return append(turns, witness.Turn{Activation: e.Activation, Arrives: s.execution.Turns[e.Turn].Arrives, Idle: true})
	case e.Kind == interp.Blocked || e.Kind == interp.Executed && (!e.Instr.Op.IsEvent() || e.Count == 0):
		return turns
	case len(turns) == 0 || turns[len(turns)-1].Activation != e.Activation:
		turns = append(turns, witness.Turn{Activation: e.Activation})
	}
	turn := &turns[len(turns)-1]
	if *turn = (witness.Turn{Activation: e.Activation, Arrives: turn.Arrives}); e.Kind == interp.Executed {
		turn.Until, turn.Count, turn.Inclusive = e.Instr.ID, e.Count, true
	}
	return turns
}

// inputsButReadings leaves out what the execution says that a register gives, so that it reads back.
func (s *scene) inputsButReadings(register ir.Span) []witness.Input {
	readings := map[ir.InstrID]bool{}
	for i := range s.run.Events {
		if e := s.event(i); isAccess(e) && spanOf(e).Overlaps(register) {
			readings[e.Instr.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.execution.Inputs), func(in witness.Input) bool { return readings[in.Instr] })
}
