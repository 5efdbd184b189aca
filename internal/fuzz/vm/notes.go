package vm

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// Slot is a byte in a machine's memory. Those of one instance are consecutive.
type Slot = slot

// Note is the latest access to a byte by one context: at some site if it is Distinct, and else at any of the other sites.
type Note struct {
	Time       int64
	Site       ir.SiteID
	Context    ir.ObjectID
	Activation int32
	Distinct   bool
}

// Notes are those of one byte, latest first.
type Notes struct {
	list []Note
	// closed is set once a snapshot has them.
	closed bool
}

// notebook has the notes that belong to no snapshot, so that the next run can use their room again.
type notebook struct {
	open []*Notes
	used int
}

func (b *notebook) close() {
	for _, notes := range b.open[:b.used] {
		notes.closed = true
	}
	b.open, b.used = b.open[b.used:], 0
}

func (b *notebook) discard() { b.used = 0 }

func (b *notebook) copyOf(list []Note) *Notes {
	if b.used == len(b.open) {
		b.open = append(b.open, &Notes{})
	}
	notes := b.open[b.used]
	notes.list, b.used = append(notes.list[:0], list...), b.used+1
	return notes
}

// NotesAt returns those of a byte, latest first.
func (r *Machine) NotesAt(at Slot) []Note {
	if notes := r.notes[at]; notes != nil {
		return notes.list
	}
	return nil
}

// Note records an access of the activation that runs.
func (r *Machine) Note(at Slot, site ir.SiteID, distinct bool) {
	notes := r.notes[at]
	if notes == nil || notes.closed {
		notes = r.notebook.copyOf(r.NotesAt(at))
		r.notes[at] = notes
		r.touch(at)
	}
	r.clock++
	moved := Note{r.clock, site, r.context, r.activation, distinct}
	for i := range notes.list {
		moved, notes.list[i] = notes.list[i], moved
		if moved.Context == r.context && moved.Distinct == distinct && (!distinct || moved.Site == site) {
			return
		}
	}
	notes.list = append(notes.list, moved)
}

// Slots returns where some bytes lie, or for a heap object those of its latest instance. Of the device, it gives at most a page.
func (r *Machine) Slots(span ir.Span) (from, to Slot) {
	if span.Object == ir.Device {
		from = r.devices[uint64(span.From)/pageSize]
		if from == 0 {
			return 0, 0
		}
		return from + slot(span.From%pageSize), from + slot(min(pageSize, span.From%pageSize+span.To-span.From))
	}
	in := &r.instances[span.Object]
	if in.dynamic && in.base == 0 {
		for i := range slices.Backward(r.extras) {
			if in = &r.extras[i]; in.object == span.Object {
				break
			}
		}
	}
	if in.object != span.Object {
		return 0, 0
	}
	return in.base + slot(min(max(span.From, 0), int64(in.size))), in.base + slot(min(span.To, int64(in.size)))
}
