package concolic

import (
	"cmp"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// memo is what the runs of one searcher have in common.
type memo struct {
	router *window.Router
	none   term.Term // the origin of a number
	assumptions
	// written and doors remember what the index and the router have said.
	written map[ir.Span]*writers
	helpers map[appeal][]window.Point
	doors   map[door][]window.Point
	// latestTracks has one for each handler, and stretches the one that has led to each access.
	latestTracks map[*flow.Context]*track
	// missed has, for each spot, what an access has touched in its stead on a run to the present candidate.
	missed    [2]ir.Span
	stretches map[door]stretch
}

// mostTerms is how many a searcher makes before it forgets them all.
const mostTerms = 400_000

func (k *Searcher) spareRun() *run {
	switch other := cmp.Or(k.spare, k.held); {
	case other == nil || other.b.Len() > mostTerms:
		known := &lore{b: term.New(), satisfier: satisfier{ctx: k.ctx}}
		k.Release()
		k.spare = k.newRun(known, newMemo(k.router, known.b))
	case k.spare == nil:
		k.spare = k.newRun(other.lore, other.memo)
	}
	return k.spare
}

func (k *Searcher) newRun(known *lore, m *memo) *run {
	w := &run{Index: k.Index, memo: m}
	if old, ok := k.released.Get().(*run); ok {
		w.world, w.history = old.world, old.history
	} else {
		w.counts.grow(len(k.program.Instrs))
	}
	w.init(known)
	return w
}

// Release lets later searchers have the memory of this one's paths.
func (k *Searcher) Release() {
	const mostKept = 50_000 // steps; longer paths are rare, and their memory would stay in use
	for _, w := range []*run{k.held, k.spare} {
		if w != nil && cap(w.steps) <= mostKept {
			k.released.Put(&run{world: w.world, history: w.history})
		}
	}
	k.held, k.spare = nil, nil
}

func newMemo(router *window.Router, b *term.Builder) *memo {
	m := &memo{
		router: router, none: originOf(0).Term(b), written: map[ir.Span]*writers{}, doors: map[door][]window.Point{},
		helpers: map[appeal][]window.Point{}, latestTracks: map[*flow.Context]*track{}, stretches: map[door]stretch{},
	}
	m.init()
	return m
}
