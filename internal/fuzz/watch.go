package fuzz

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// watcher collects the features of a run. It looks only at the first byte of each access, and so can be wrong either way.
type watcher struct {
	*targets
	rig      *vm.Rig
	features []feature
	has      []bool // by feature
	// touched has the bytes that the run has noted, some more than once.
	touched []vm.Slot
	// spans, if not nil, are looked at in the place of those.
	spans  []ir.Span
	recent [256]vm.Slot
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
		if s != nil && instr.After == 0 && s.tears != nil {
			w.lookForTears(s, object, at-vm.Slot(instr.Before))
		}
		return
	}
	if first := w.values[instr.ID]; first != 0 && w.rig.Bits(at, instr.Size) < smallNumbers {
		w.see(first + feature(w.rig.Bits(at, instr.Size)))
	}
	if w.work += 4; s != nil {
		w.lookBack(s, instr, object, at)
	}
	w.rig.Note(at, instr.Site, s != nil && slices.Contains(s.intruders, w.rig.Context()))
	if recent := &w.recent[uint8(at)]; *recent != at {
		*recent, w.touched = at, append(w.touched, at)
	}
}

// split returns the latest access of the running activation to a byte, and those of others since.
func (w *watcher) split(at vm.Slot) (own vm.Note, foreign []vm.Note) {
	notes, activation := w.rig.NotesAt(at), w.rig.Activation()
	for i := range notes {
		if notes[i].Activation == activation {
			return notes[i], notes[:i]
		}
	}
	return own, notes
}

func (w *watcher) lookBack(s *site, instr *ir.Instr, object ir.ObjectID, at vm.Slot) {
	own, foreign := w.split(at)
	if j := s.journeys[own.Site]; j != nil {
		w.see(j.met)
		w.lookAmong(j.goals, object, foreign)
	}
	if len(foreign) == 0 {
		return
	}
	if s.orders != nil && !slices.ContainsFunc(w.rig.NotesAt(at), w.writes) && w.rig.Bits(at, instr.Size) != 0 {
		w.lookAmong(s.orders, object, foreign)
	}
	for _, g := range s.pairs {
		if g.Key.Other == object && !w.has[g.shown] && w.isPaired(g, at, own.Time, foreign) {
			w.see(g.shown)
		}
	}
}

func (w *watcher) writes(n vm.Note) bool { return w.program.Sites[n.Site].Writes() }

// lookAmong sees the goals whose one intruding access is among some.
func (w *watcher) lookAmong(goals []*goal, object ir.ObjectID, foreign []vm.Note) {
	for _, n := range foreign {
		w.work += len(goals) / 2
		for _, g := range goals {
			if g.between[0].id == n.Site && g.Key.Object == object {
				w.see(g.shown)
			}
		}
	}
}

func (w *watcher) lookForTears(s *site, object ir.ObjectID, first vm.Slot) {
	if own, foreign := w.split(first); first > 0 && own.Site == s.id {
		w.lookAmong(s.tears, object, foreign)
	}
}

// isPaired reports whether an access to y completes a race.MultiVariable. The one before it was at the time since.
func (w *watcher) isPaired(g *goal, y vm.Slot, since int64, foreign []vm.Note) bool {
	if w.work += len(foreign); !slices.ContainsFunc(foreign, func(n vm.Note) bool { return g.HasSite(2, n.Site) }) {
		return false
	}
	from, to := w.rig.Slots(g.Span)
	w.work += int(to-from) / 2
	for x := from; x < to; x++ {
		a1, others := w.split(x)
		if a1.Site != g.first.id || a1.Time <= since || x == y {
			continue
		}
		for _, b1 := range others {
			for _, b2 := range foreign {
				if b1.Context == b2.Context && b2.Time > a1.Time && g.isMember(b1.Site, b2.Site) {
					return true
				}
			}
		}
	}
	return false
}

func (g *goal) isMember(b1, b2 ir.SiteID) bool {
	key := race.Key{Kind: g.Key.Kind, Object: g.Key.Object, Other: g.Key.Other, Sites: [4]ir.SiteID{g.first.id, b1, b2, g.last.id}}
	return g.Member(key) != nil
}

// conclude sees how far the defects have come that a later script could complete.
func (w *watcher) conclude() {
	if w.spans != nil {
		w.touched = w.touched[:0]
	}
	for _, span := range w.spans {
		for at, end := w.rig.Slots(span); at < end; at++ {
			w.touched = append(w.touched, at)
		}
	}
	for _, at := range w.touched {
		notes := w.rig.NotesAt(at)
		w.work += len(notes)
		for i, own := range notes {
			s := w.sites[own.Site]
			if s == nil || s.left == 0 || !w.rig.IsTask(own.Activation) || slices.ContainsFunc(notes[:i], func(n vm.Note) bool { return n.Activation == own.Activation }) {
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
