package explain

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// How many steps a trace shows for their data, ahead of the finding's first access and after it.
// Switches of context and changes of mask come on top.
const (
	mostBefore = 10
	mostWithin = 16
)

// Distances of the steps that the slice does not rank.
const (
	near  = 2
	aside = 100
)

// line is one step of a trace: an event, or the pieces of an access that nothing came between.
type line struct {
	events   []int
	distance int // from the finding's accesses, in dependences; negative if it does not lead to them
	shown    bool
}

// cut returns the steps that lead to the finding, and marks those that a reader needs.
func (s *scene) cut(relevant relevance) []line {
	lines := s.lines(relevant)
	start := slices.IndexFunc(lines, func(l line) bool { return l.distance == 0 })
	showNearest(lines[:start+1], mostBefore)
	showNearest(lines[start:], mostWithin)
	// Each of these can give the other more to show.
	for s.showBrackets(lines) || s.showMasks(lines) {
	}
	return lines
}

func (s *scene) lines(relevant relevance) (lines []line) {
	for i, distance := range relevant.distance {
		e := s.event(i)
		if distance != 0 {
			distance = s.rank(i, distance)
		}
		if distance < 0 && e.Kind != interp.Arrived && e.Kind != interp.Returned && !s.changesControl(e) {
			continue
		}
		if n := len(lines) - 1; n >= 0 && s.continues(lines[n], i) {
			lines[n].events, lines[n].distance = append(lines[n].events, i), nearer(lines[n].distance, distance)
		} else {
			lines = append(lines, line{events: []int{i}, distance: distance})
		}
	}
	return lines
}

func (s *scene) continues(l line, i int) bool {
	e := s.event(i)
	return isAccess(e) && e.Instr.Before > 0 && l.events[len(l.events)-1] == i-1 && s.event(i-1).Activation == e.Activation && len(l.events)*e.Size < 8
}

// rank adjusts the distance of an event to what it tells a reader.
func (s *scene) rank(i, distance int) int {
	e, within := s.event(i), i > s.first()
	switch {
	case e.Kind == interp.Blocked:
		return distance
	case e.Kind != interp.Executed && within:
		return near + viaCaller
	case e.Kind != interp.Executed:
		return -1
	}
	switch op, site := e.Instr.Op, s.site(i); {
	case op == ir.Lock || op == ir.Unlock || op == ir.Spawn || op == ir.Sleep || op == ir.Wait:
		if within || s.setsTheScene(e) {
			return near
		}
		return aside
	case site.Action >= ir.Masks && s.kind() == race.Lock && within:
		return near
	case op == ir.Input && e.Instr.Dst != 0, op.IsAccess() && !site.Hidden && site.Action < ir.Masks:
		return distance
	default:
		return -1
	}
}

// setsTheScene reports whether an event starts the task of one of the finding's accesses, or takes a mutex that one holds.
func (s *scene) setsTheScene(e *interp.Event) bool {
	return slices.ContainsFunc(s.marked, func(i int) bool {
		access := s.event(i)
		return e.Callee == access.Context || e.Activation == access.Activation && access.Protection != nil && slices.Contains(access.Protection.Mutexes, e.Location)
	})
}

// showNearest shows the finding's accesses and so many more lines: first by distance, then those closest in time.
func showNearest(lines []line, most int) {
	var others []int
	apart := slices.Repeat([]int{len(lines)}, len(lines))
	for i := range lines {
		if lines[i].distance == 0 {
			lines[i].shown = true
			for j := range apart {
				apart[j] = min(apart[j], max(i-j, j-i))
			}
		} else if lines[i].distance > 0 {
			others = append(others, i)
		}
	}
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Or(lines[a].distance-lines[b].distance, apart[a]-apart[b]) })
	for _, i := range others[:min(len(others), most)] {
		lines[i].shown = true
	}
}

// showBrackets shows the arrival and the return of each activation that is in view, and the release
// of each mutex whose taking is. It reports whether there were any to add.
func (s *scene) showBrackets(lines []line) (added bool) {
	inView, held := map[int]bool{}, map[interp.Location]bool{}
	for _, l := range lines {
		if l.shown {
			inView[s.event(l.events[0]).Activation] = true
		}
	}
	for i := range lines {
		l, e := &lines[i], s.event(lines[i].events[0])
		needed := (e.Kind == interp.Arrived || e.Kind == interp.Returned) && inView[e.Activation]
		if e.Kind == interp.Executed && (e.Instr.Op == ir.Lock || e.Instr.Op == ir.Unlock) {
			needed = e.Instr.Op == ir.Unlock && held[e.Location]
			held[e.Location] = e.Instr.Op == ir.Lock && l.shown
		}
		if needed && !l.shown {
			l.shown, added = true, true
		}
	}
	return added
}
