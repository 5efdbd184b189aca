package flow

import (
	"cmp"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// usage is what is done to one object.
type usage struct {
	onLine        bool // it has an access on Options.Line
	read, written touches
	accesses      []*access // those that are not hidden
	attempts      []*access // of a Heap object: the same, valid or not
}

type touches []touch

type touch struct {
	footprint
	contexts bitset
}

func (t touches) contexts(span ir.Span) ContextSet {
	var set bitset
	size := min(span.To, 2*largestObject) - span.From
	for _, other := range t {
		if other.overlap(bytesAt(span.From, size)) != apart {
			set = set.union(other.contexts)
		}
	}
	return ContextSet{set}
}

func (x *indexer) addOperation(in *Instance, instr *ir.Instr, s *step) {
	for _, part := range s.address.Parts {
		p, some := x.extentOf(instr, part)
		if !some {
			continue
		}
		x.addSpan(instr, p.span(part.Object))
		if instr.Op != ir.Extent {
			x.touch(part.Object, p, false, only(in.Context.ID))
		}
		if instr.Op != ir.Extent && instr.Op != ir.Wait && instr.Op != ir.Spawn {
			x.touch(part.Object, p, true, only(in.Context.ID))
		}
	}
}

// addMachinery adds what the interrupt hardware and the scheduler do on behalf of each context.
func (x *indexer) addMachinery() {
	var tasks bitset
	for _, task := range x.tasks {
		tasks = tasks.with(task.ID)
	}
	for _, c := range x.Contexts {
		writes := x.Program.Scheduler.OnSwitch
		if c.Handler != nil {
			writes = slices.Concat(c.Handler.OnEntry, c.Handler.OnReturn)
		}
		for _, w := range writes {
			x.touch(ir.Device, bytesAt(int64(w.Address), 1), true, only(c.ID))
		}
		for _, part := range c.record.Parts {
			if p, some, _ := x.locate(part, ir.TaskRecordSize); some {
				x.touch(part.Object, footprint{p.first, p.last, p.stride, ir.TaskDone}, false, tasks)
				x.touch(part.Object, footprint{p.first + ir.TaskDone, p.last + ir.TaskDone, p.stride, ir.TaskRecordSize - ir.TaskDone}, true, only(c.ID))
			}
		}
	}
	x.addEffects()
}

// addEffects lets an access to a device byte count for the bytes that it shows and changes as well.
func (x *indexer) addEffects() {
	for _, address := range x.hardware.Addresses() {
		span := bytesAt(int64(address), 1).span(ir.Device)
		if shown := x.hardware.Shown(address); shown != address {
			x.touch(ir.Device, bytesAt(int64(shown), 1), false, x.Readers(span).ids)
		}
		for _, target := range x.hardware.Targets(address) {
			if target != address {
				x.touch(ir.Device, bytesAt(int64(target), 1), true, x.Writers(span).ids)
			}
		}
	}
}

func (x *indexer) touch(id ir.ObjectID, p footprint, writes bool, contexts bitset) {
	list := &x.usage[id].read
	if writes {
		list = &x.usage[id].written
	}
	if i, ok := x.touched[touchKey{list, p}]; ok {
		(*list)[i].contexts = (*list)[i].contexts.union(contexts)
	} else if contexts != "" {
		x.touched[touchKey{list, p}], *list = len(*list), append(*list, touch{p, contexts})
	}
}

func (x *indexer) addSpan(instr *ir.Instr, span ir.Span) {
	if spans := x.spans[instr.ID]; len(spans) == 0 || spans[len(spans)-1] != span {
		x.spans[instr.ID] = append(spans, span)
	}
}

// mergeSpans sorts spans, and leaves one for each object but the device.
func mergeSpans(spans []ir.Span) []ir.Span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b ir.Span) int { return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.From, b.From)) })
	merged := spans[:1]
	for _, span := range spans[1:] {
		if last := &merged[len(merged)-1]; last.Object == span.Object && (span.Object != ir.Device || span.From <= last.To) {
			last.To = max(last.To, span.To)
		} else {
			merged = append(merged, span)
		}
	}
	return slices.Clip(merged)
}
