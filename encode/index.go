package encode

import (
	"math/bits"
	"slices"

	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/unroll"
	"github.com/irqcheck/irqcheck/ir"
)

// An event on memory is filed under each block of bytes that it can touch, unless those are more than mostBlocks.
const (
	blockBits  = 4
	mostBlocks = 4
)

// history holds the events in order, with indexes of them, so that a monitor costs no more than
// the events that can change its state.
type history struct {
	events  []*event
	bySite  map[ir.SiteID][]*event
	objects map[ir.ObjectID]*objectHistory
}

type objectHistory struct {
	all, wide []*event
	byBlock   map[int64][]*event
}

// laneHistory holds the events of a lane that end a stretch on any memory.
type laneHistory struct {
	starts, sleeps []*event
	// boundaries holds the events that may end a region, and ended when any in a run of them does.
	boundaries []*event
	ended      map[[2]int]term.Term
}

func blocksOf(span ir.Span) (first, last int64, few bool) {
	first, last = span.From>>blockBits, (span.To-1)>>blockBits
	return first, last, last-first < mostBlocks
}

// note adds the event that comes next.
func (h *history) note(e *event) {
	e.serial = len(h.events)
	h.events = append(h.events, e)
	if e.maySynchronise() {
		e.lane.boundaries = append(e.lane.boundaries, e)
	}
	if e.step == nil {
		e.lane.starts = append(e.lane.starts, e)
		return
	}
	if e.is(unroll.Sleep) {
		e.lane.sleeps = append(e.lane.sleeps, e)
	}
	h.bySite[e.step.Site()] = append(h.bySite[e.step.Site()], e)
	if e.instance == 0 {
		return
	}
	o := h.objects[e.instance.Object()]
	if o == nil {
		o = &objectHistory{byBlock: map[int64][]*event{}}
		h.objects[e.instance.Object()] = o
	}
	o.all = append(o.all, e)
	first, last, few := blocksOf(e.step.Whole())
	for block := first; few && block <= last; block++ {
		o.byBlock[block] = append(o.byBlock[block], e)
	}
	if !few {
		o.wide = append(o.wide, e)
	}
}

// onObject returns the events on any instance of an object, in order.
func (h *history) onObject(object ir.ObjectID) []*event {
	if o := h.objects[object]; o != nil {
		return o.all
	}
	return nil
}

// accesses returns, in order, the events of which some piece can touch a span.
func (h *history) accesses(span ir.Span) []*event {
	o := h.objects[span.Object]
	if o == nil {
		return nil
	}
	lists := [][]*event{o.all}
	if first, last, few := blocksOf(span); few {
		lists[0] = o.wide
		for block := first; block <= last; block++ {
			lists = append(lists, o.byBlock[block])
		}
	}
	return slices.DeleteFunc(inOrder(lists...), func(e *event) bool { return !e.step.IsAccess() || !e.step.Whole().Overlaps(span) })
}

// inOrder merges lists of events into a new one.
func inOrder(lists ...[]*event) []*event {
	merged := slices.Concat(lists...)
	slices.SortFunc(merged, func(a, b *event) int { return a.serial - b.serial })
	return slices.Compact(merged)
}

// endsRegion returns when any of a lane's boundaries synchronises, from one index up to another.
// It cuts them into runs of a power of two, whose terms all monitors share.
func (f *Formula) endsRegion(l *lane, from, to int) term.Term {
	some := term.False
	for from < to {
		length := 1 << min(bits.TrailingZeros(uint(from)), bits.Len(uint(to-from))-1)
		some = f.b.Either(some, f.endsRegionInRun(l, from, length))
		from += length
	}
	return some
}

func (f *Formula) endsRegionInRun(l *lane, from, length int) term.Term {
	key := [2]int{from, length}
	some, known := l.ended[key]
	if known {
		return some
	}
	if half := length / 2; half == 0 {
		some = f.synchronises(l.boundaries[from])
	} else {
		some = f.b.Either(f.endsRegionInRun(l, from, half), f.endsRegionInRun(l, from+half, half))
	}
	if l.ended == nil {
		l.ended = map[[2]int]term.Term{}
	}
	l.ended[key] = some
	return some
}
