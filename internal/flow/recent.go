package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// cell is bytes at one offset of one instance: of a Static object, or of one that the activation made.
type cell struct {
	object ir.ObjectID
	at     footprint
}

// recent is what the running call knows of a cell that it has stored to or tested. Its next read there
// gives one of those values, or what a context that has interrupted it since stores.
type recent struct {
	*knowledge
	exposed intruders // who may have run since
	unshown bool      // those who interrupt have yet to be shown what is pending
	mirror  ir.Reg    // if not zero, holds the value that the last test found, as in a switch
	changes uint8     // at the head of a loop
}

// knowledge is the part of a recent that copies share. It is immutable.
type knowledge struct {
	cell
	value value.Value
	// pending is what the call has stored and may yet replace, as it does an index that has run past
	// its end. Until it is left behind, only those who interrupt the call can see it.
	pending value.Value
	write   *write     // that pending belongs to
	split   bool       // the store may have been interrupted between its pieces
	until   ir.InstrID // after which the function is unlikely to access the cell
}

// intruders is a set of kinds of context.
type intruders uint8

const (
	byHandlers intruders = 1 << iota
	byTasks
)

func (c *Context) kind() intruders {
	if c.Handler != nil {
		return byHandlers
	}
	return byTasks
}

// company returns who may run in a gap, which may be nil.
func (g *gap) company() intruders {
	switch {
	case g == nil:
		return 0
	case g.switches:
		return byHandlers | byTasks
	case len(g.arrivals) > 0 || g.admitted != "":
		return byHandlers
	default:
		return 0
	}
}

// cellAt returns the cell that an access certainly goes to, if there is one.
func (r *run) cellAt(address value.Value, size int) (cell, bool) {
	if !address.Single() || len(address.Parts) == 0 {
		return cell{}, false
	}
	part := address.Parts[0]
	o := r.objects[part.Object]
	p, _, all := r.reach(part, size)
	return cell{o.ID, p}, all && (o.Storage == ir.Static && !o.ReadOnly || r.isLatest(part))
}

func (r *run) recall(c cell) int {
	return slices.IndexFunc(r.recent, func(own recent) bool { return own.cell == c })
}

// remember replaces what is known of a cell.
func (r *run) remember(k *knowledge) {
	if i := r.recall(k.cell); i >= 0 {
		r.recent = slices.Delete(r.recent, i, i+1)
	} else if len(r.recent) == r.Params.Flow.Forwarded {
		oldest := r.recent[0].cell
		r.forget(func(k *knowledge) bool { return k.cell == oldest })
	}
	r.recent = append(r.recent, recent{knowledge: k, unshown: k.write != nil})
}

// forget drops what is known of some cells.
func (r *run) forget(which func(*knowledge) bool) {
	r.recent = slices.DeleteFunc(r.recent, func(own recent) bool {
		drop := which(own.knowledge)
		if drop {
			r.leaveBehind(own.knowledge)
		}
		return drop
	})
	r.pointees = slices.DeleteFunc(r.pointees, func(m pointee) bool { return which(m.knowledge) })
}

// leaveBehind lets every load see what is pending.
func (a *analysis) leaveBehind(k *knowledge) {
	if k.write != nil {
		a.reveal(k.write, &k.write.lasting, k.pending)
	}
}

// commit leaves behind all that is pending, where the call no longer follows it.
func (a *analysis) commit(all []recent) {
	for i := range all {
		if own := &all[i]; own.write != nil {
			a.leaveBehind(own.knowledge)
			k := *own.knowledge
			k.pending, k.write = value.Value{}, nil
			own.knowledge, own.unshown = &k, false
		}
	}
}

// expose notes that other contexts may run.
func (r *run) expose(to intruders) {
	for i := 0; to != 0 && i < len(r.recent); i++ {
		own := &r.recent[i]
		if own.exposed |= to; own.unshown {
			own.unshown = false
			r.reveal(own.write, &own.write.passing, own.pending)
		}
	}
	for i := range r.pointees {
		r.pointees[i].exposed |= to
	}
	r.in.conduct.expose(r, to)
}

// carry returns what a successor gets of the recent cells. The result is valid until the next call.
func (r *run) carry(to *segment, backward bool) []recent {
	r.carried = r.carried[:0]
	for _, own := range r.recent {
		if to.instrs[0].ID > own.until {
			r.leaveBehind(own.knowledge)
		} else {
			own.changes, r.carried = 0, append(r.carried, own)
		}
	}
	if backward {
		r.commit(r.carried)
	}
	return r.carried
}

// keepRecent leaves a node with the cells that are recent on one more way into it, too.
func (a *analysis) keepRecent(n *node, more []recent, backward bool) (changed bool) {
	kept := n.recent[:0]
	for _, old := range n.recent {
		joined, ok := old, false
		if i := slices.IndexFunc(more, func(other recent) bool { return other.cell == old.cell }); i >= 0 {
			joined, ok = a.joinRecent(old, more[i], backward)
		}
		if changed = changed || !ok || joined != old; ok {
			kept = append(kept, joined)
		} else {
			a.leaveBehind(old.knowledge)
		}
	}
	for _, other := range more {
		if other.write != nil && !slices.ContainsFunc(kept, func(own recent) bool { return own.cell == other.cell && own.write == other.write }) {
			a.leaveBehind(other.knowledge)
		}
	}
	n.recent = kept
	return changed
}

// joinRecent joins two accounts of a cell. A number that grows round a loop is given up instead,
// since memory at large bounds it no worse than widening would.
func (a *analysis) joinRecent(old, other recent, backward bool) (recent, bool) {
	old.exposed |= other.exposed
	if old.mirror != other.mirror {
		old.mirror = 0
	}
	k := *old.knowledge
	all, pending := value.Growing{Value: k.value}, value.Growing{Value: k.pending}
	grew := all.Include(other.value)
	if grew && backward {
		if old.changes++; len(all.Parts) == 0 || old.changes > 4 {
			return old, false
		}
		all.Value = k.value.Widen(other.value)
	}
	if other.write != nil && (k.write == nil || k.write == other.write) {
		grew = pending.Include(other.pending) || grew
		k.write, old.unshown = other.write, old.unshown || other.unshown
	}
	if grew || k.write != old.write || other.split && !k.split {
		k.value, k.pending, k.split = all.Value, pending.Value, k.split || other.split
		old.knowledge = &k
	}
	return old, true
}

// read returns what the running context may find in some bytes.
func (r *run) read(part value.Part, p footprint, intact bool) value.Value {
	key := viewKey{
		object: part.Object, footprint: p, reader: r.actor(), phases: r.machine.phases,
		intact: intact, private: isPrivate(part), wide: r.gathering, split: r.gathering && r.gap.company() != 0,
	}
	if i := r.recall(cell{part.Object, p}); i >= 0 && (!part.Allocated || r.isLatest(part)) {
		own, since := r.recent[i], key
		r.recent = append(slices.Delete(r.recent, i, i+1), own) // the last to be dropped for want of room
		if own.exposed == 0 {
			return own.value
		}
		since.intruders, since.split = own.exposed, key.split || own.split
		if v := r.watch(since); !v.mixed {
			return own.value.Join(v.Value)
		}
		key.everything, key.split = true, since.split
	}
	if key.split && !key.everything {
		key.reader.closed = r.closedIn(r.gap)
	}
	key.overwritten = r.isWritten(&r.machine, part, p)
	return r.watch(key).Value
}

func (r *run) watch(key viewKey) *view {
	v := r.view(key)
	v.readers.add(r.place)
	return v
}
