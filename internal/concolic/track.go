package concolic

import (
	"context"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/window"
	"github.com/irqcheck/irqcheck/ir"
)

// track is a path that a handler has taken from its start. It is immutable.
type track struct {
	forks []turning
	// frames has the call of each fork, and places the indices of each branch among forks.
	frames []*frame
	places map[window.Point][]int
	habits
}

// stretch is the part of a track that an errand has yet to keep to.
type stretch struct {
	track    *track
	from, to int32
}

// trackOf returns what a context has done on the present path.
func (w *run) trackOf(c *flow.Context) *track {
	t := &track{places: map[window.Point][]int{}, habits: w.clone()}
	for _, s := range w.steps[1:] {
		if s.role == executes && s.instr.Op == ir.Branch && s.choice != 0 && s.frame.instance.Context == c && (s.actor != 0 || w.scouts) {
			at := window.Point{Instance: s.frame.instance, Instr: s.instr}
			t.places[at] = append(t.places[at], len(t.forks))
			t.forks, t.frames = append(t.forks, turning{Branch: at, Way: w.choices[s.choice-1].way}), append(t.frames, s.frame)
		}
	}
	return t
}

// stretchFor returns a track that is known to lead to an errand, or near it, up to where it is nearest.
func (w *run) stretchFor(c *flow.Context, e errand) stretch {
	if e.site == 0 || c.Handler == nil {
		return stretch{}
	}
	d := door{c, e.site, e.spot.Span}
	s := w.stretches[d]
	if s.track == nil && w.Attempt > 0 && !w.isReset() {
		s = w.towards(w.scouted(w.ctx, d), e)
		w.stretches[d] = s
	}
	if s.track == nil && !e.helps {
		s = w.towards(w.latestTracks[c], e)
	}
	if s.track != nil {
		w.adopt(s.track.habits)
	}
	return s
}

func (w *run) towards(t *track, e errand) stretch {
	if t == nil {
		return stretch{}
	}
	s, least := stretch{track: t}, window.Far
	var latest *frame
	var compass window.Compass
	for i, fork := range t.forks {
		if t.frames[i] != latest {
			latest, compass = t.frames[i], w.compassOf(t.frames[i], e.route())
		}
		if distance := compass.From(fork.Branch.Instr.Block.Succs[fork.Way]); distance < least {
			s.to, least = int32(i+1), distance
		}
		if distance := compass.From(fork.Branch.Instr.Block.Succs[1-fork.Way]); distance < least {
			s.to, least = int32(i), distance
		}
	}
	return s
}

// way returns the way that the stretch takes at a branch, or -1, and moves on.
func (s *stretch) way(at window.Point) int {
	if s.from >= s.to {
		return -1
	}
	places := s.track.places[at]
	next, _ := slices.BinarySearch(places, int(s.from))
	if next == len(places) || places[next] >= int(s.to) {
		return -1
	}
	s.from = int32(places[next] + 1)
	return s.track.forks[places[next]].Way
}

// learnTracks keeps the path of the intruder for the runs to come.
func (w *run) learnTracks() {
	if w.intruder == nil || w.intruder.Handler == nil {
		return
	}
	t := w.trackOf(w.intruder)
	w.latestTracks[w.intruder] = t
	for i, site := range w.between {
		if site != 0 {
			e := errand{site: site, spot: w.spots[i]}
			w.stretches[door{w.intruder, site, e.spot.Span}] = w.towards(t, e)
		}
	}
}

// handlerFuel is that of the scout of a handler.
const handlerFuel = 30_000

// scouted returns a track on which a handler gets to an access from some state, or nil. It does not
// depend on who asks first, and so serves all searchers.
func (t *Index) scouted(ctx context.Context, d door) *track {
	known, ok := t.tracks.Load(d)
	if !ok {
		known, _ = t.tracks.LoadOrStore(d, sync.OnceValue(func() *track {
			k := t.Searcher(ctx)
			defer k.Release()
			return k.scoutHandler(d)
		}))
	}
	return known.(func() *track)()
}

func (k *Searcher) scoutHandler(d door) *track {
	w := k.spareRun()
	origins := w.doorways(d)
	if len(origins) == 0 {
		return nil
	}
	w.setOff(Plan{Candidate: &flow.Candidate{}, Fuel: handlerFuel}, start{
		origin: origins[0], journey: journey{victim: d.context, last: d.site, from: d.span, to: d.span, scouts: true},
	})
	if !w.run() {
		return nil
	}
	return w.trackOf(d.context)
}
