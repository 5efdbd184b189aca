package fuzz

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/internal/defect"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/ir"
)

// watcher collects the features of a run. It looks only at the first byte of each access, and so can be wrong either way.
type watcher struct {
	*targets
	machine  *vm.Machine
	features []feature
	has      []bool // by feature
	// touched has the bytes that the run has noted, some more than once.
	touched []vm.Slot
	// spans, if not nil, are looked at in the place of those.
	spans  []ir.Span
	recent [256]vm.Slot
	events []event
	// work is what the watching has cost.
	work int
	// afterwards, if not nil, is called when an access or a fault is over.
	afterwards func()
}

func (w *watcher) reset() {
	for _, f := range w.features {
		w.has[f] = false
	}
	w.features, w.touched, w.recent, w.work = w.features[:0], w.touched[:0], [len(w.recent)]vm.Slot{}, 0
}

func (w *watcher) see(f feature) {
	if !w.has[f] {
		w.has[f], w.features = true, append(w.features, f)
	}
}

// Fault implements vm.Observer.
func (w *watcher) Fault(instr *ir.Instr) {
	if s := w.sites[instr.Site]; s != nil && s.fault != nil {
		w.see(s.reached)
		w.see(s.fault.shown)
	}
	w.end(instr)
}

// Access implements vm.Observer.
func (w *watcher) Access(instr *ir.Instr, object ir.ObjectID, at vm.Slot) {
	w.look(instr, object, at)
	w.end(instr)
}

func (w *watcher) end(instr *ir.Instr) {
	if w.afterwards != nil && instr.After == 0 {
		w.afterwards()
	}
}

func (w *watcher) look(instr *ir.Instr, object ir.ObjectID, at vm.Slot) {
	s := w.sites[instr.Site]
	if s != nil {
		w.see(s.reached)
	}
	if !w.objects[object] {
		return
	}
	if instr.Before > 0 {
		if first := at - vm.Slot(instr.Before); s != nil && instr.After == 0 && first > 0 {
			w.lookBack(s, instr, object, first)
		}
		return
	}
	if first := w.values[instr.ID]; first != 0 && w.machine.Bits(at, instr.Size) < smallNumbers {
		w.see(first + feature(w.machine.Bits(at, instr.Size)))
	}
	if w.work += 4; s != nil {
		w.lookBack(s, instr, object, at)
	}
	w.machine.Note(at, instr.Site, s != nil && slices.Contains(s.intruders, w.machine.Context()))
	if recent := &w.recent[uint8(at)]; *recent != at {
		*recent, w.touched = at, append(w.touched, at)
	}
}

// split returns the latest access of the running activation to a byte, and those of others since.
func (w *watcher) split(at vm.Slot) (own vm.Note, foreign []vm.Note) {
	notes, activation := w.machine.NotesAt(at), w.machine.Activation()
	for i := range notes {
		if notes[i].Activation == activation {
			return notes[i], notes[:i]
		}
	}
	return own, notes
}

// lookBack asks the monitors of the goals that end at a site, but only those that the latest accesses leave a chance.
func (w *watcher) lookBack(s *site, instr *ir.Instr, object ir.ObjectID, at vm.Slot) {
	own, foreign := w.split(at)
	hasChance := func(g *goal, role int) bool {
		w.work += len(foreign) / 2
		return !w.has[g.shown] && slices.ContainsFunc(foreign, func(n vm.Note) bool { return g.HasSite(role, n.Site) })
	}
	if j := s.journeys[own.Site]; j != nil {
		w.see(j.met)
		for _, g := range j.goals {
			if g.Key.Object == object && hasChance(g, 1) {
				w.drive(g, instr, at, 0)
			}
		}
	}
	for _, g := range s.others {
		switch {
		case len(foreign) == 0 || instr.Before > 0:
			return
		case g.first == nil:
			if g.Key.Object == object && hasChance(g, 0) {
				w.drive(g, instr, at, 0)
			}
		case g.Key.Other == object && hasChance(g, 2):
			from, to := w.machine.Slots(g.Span)
			w.work += int(to-from) / 2
			for x := from; x < to && !w.has[g.shown]; x++ {
				if first, others := w.split(x); first.Site == g.first.id && len(others) > 0 && x != at {
					w.drive(g, instr, x, at)
				}
			}
		}
	}
}

// event is an access that a monitor is told of.
type event struct {
	vm.Note
	facts defect.Facts
}

// drive runs the monitor of a goal over the notes of one or two bytes, and then over the present access, which is to the last of them.
func (w *watcher) drive(g *goal, instr *ir.Instr, x, y vm.Slot) {
	const workOfEvent = 20
	onX, onY := defect.TouchesX|defect.SpansX|defect.FirstPiece, defect.TouchesY|defect.SpansY|defect.FirstPiece
	now := event{vm.Note{Site: instr.Site, Activation: w.machine.Activation()}, onX | defect.LastPiece}
	w.events = w.events[:0]
	for _, n := range w.machine.NotesAt(x) {
		w.events = append(w.events, event{n, onX})
	}
	switch {
	case y != 0:
		for _, n := range w.machine.NotesAt(y) {
			w.events = append(w.events, event{n, onY})
		}
		now.facts = onY
	case instr.Before > 0:
		now.facts = defect.LastPiece
	case w.machine.Bits(x, instr.Size) != 0:
		now.facts |= defect.Initialises
	}
	slices.SortFunc(w.events, func(a, b event) int { return cmp.Compare(a.Time, b.Time) })
	w.events = append(w.events, now)
	w.work += workOfEvent * len(w.events)
	var marks defect.Marks
	if g.monitor.Start != defect.AtStep {
		marks = defect.Begun
	}
	for _, e := range w.events {
		next := g.monitor.Next(marks&^defect.Done, defect.Known{Certain: e.facts | w.factsOf(g, e.Note)})
		if next&defect.Drop != 0 {
			marks = 0
		}
		marks = marks&^defect.Done | next&^defect.Drop
	}
	if marks&defect.Done != 0 {
		w.see(g.shown)
	}
}

func (w *watcher) factsOf(g *goal, n vm.Note) defect.Facts {
	facts := defect.Foreign
	if n.Activation == w.machine.Activation() {
		facts = defect.Own
	}
	if w.program.Sites[n.Site].Writes() {
		facts |= defect.Overwrites
	}
	for role := range g.Key.Sites {
		if g.HasSite(role, n.Site) {
			facts |= defect.Site(role)
		}
	}
	return facts
}

// conclude sees how far the defects have come that a later script could complete.
func (w *watcher) conclude() {
	if w.spans != nil {
		w.touched = w.touched[:0]
	}
	for _, span := range w.spans {
		for at, end := w.machine.Slots(span); at < end; at++ {
			w.touched = append(w.touched, at)
		}
	}
	for _, at := range w.touched {
		notes := w.machine.NotesAt(at)
		w.work += len(notes)
		for i, own := range notes {
			s := w.sites[own.Site]
			if s == nil || s.left == 0 || !w.machine.IsTask(own.Activation) || slices.ContainsFunc(notes[:i], func(n vm.Note) bool { return n.Activation == own.Activation }) {
				continue
			}
			w.see(s.left)
			for _, b := range notes[:i] {
				if armed := s.armed[b.Site]; armed != 0 {
					w.see(armed)
				}
			}
		}
	}
}
