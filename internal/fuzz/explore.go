package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/tuning"
)

// task is the work on an entry, perhaps for the sake of a frontier, and what has come of it.
type task struct {
	entry    *entry
	frontier *frontier
	seed     uint64
	// expands is set if it only follows up an entry that has broken new ground.
	expands bool

	found []*entry
	flips []vm.Flip
	spent int
}

// tasksAtOnce run between two changes of the corpus.
const tasksAtOnce = 24

// Explore goes on with so many workers until it gets nowhere, or has done so much more work, which is about as many instructions.
// It must not run together with Pursue. The error is a fault of its own, after which the fuzzer is of no use.
func (s *Fuzzer) Explore(ctx context.Context, work, patience, jobs int) error {
	testers := make([]*tester, min(max(1, jobs), tasksAtOnce))
	for i := range testers {
		testers[i] = s.testers.Get().(*tester)
		defer s.testers.Put(testers[i])
	}
	for until := s.spent + work; s.spent < until && !s.isStale(patience) && ctx.Err() == nil; s.takeStock() {
		tasks := s.plan()
		var next atomic.Int32
		var workers errgroup.Group
		for _, t := range testers {
			workers.Go(func() (err error) {
				defer func() {
					if fault := recover(); fault != nil {
						err = fmt.Errorf("%v", fault)
					}
				}()
				t.aim(func(edge int32) bool { return !s.isTaken(edge) && s.isTaken(edge^1) })
				for i := next.Add(1); int(i) <= len(tasks); i = next.Add(1) {
					t.do(&tasks[i-1])
				}
				return nil
			})
		}
		if err := workers.Wait(); err != nil {
			return err
		}
		for i := range tasks {
			s.merge(&tasks[i])
		}
	}
	return nil
}

// isStale reports whether so much work is done, and the latter half of it has added next to nothing.
func (s *Fuzzer) isStale(patience int) bool {
	return s.spent > patience && s.spent > 2*s.milestone.spent
}

func (s *Fuzzer) takeStock() {
	const growth = 100 // one part in so many
	shown := 0
	for _, r := range s.corpus {
		if r.best != nil {
			shown++
		}
	}
	if shown > s.milestone.shown+s.milestone.shown/growth {
		s.milestone = milestone{s.spent, shown}
	}
}

// milestone is how many features were shown after how much work.
type milestone struct{ spent, shown int }

func (t *tester) aim(wanted func(edge int32) bool) {
	for i, branch := range t.code.Branches {
		t.machine.Aim(branch, wanted(int32(2*i)) || wanted(int32(2*i+1)))
	}
}

// plan gives the next tasks to the entries that have broken new ground, or else to the frontiers and the entries that have had least work.
func (s *Fuzzer) plan() (tasks []task) {
	const surveyEvery = 4
	// This is generational search: each step into new code costs one study, and no random work lies between two.
	if n := len(s.novel); n > 0 {
		for _, e := range slices.Backward(s.novel[max(0, n-tasksAtOnce):]) {
			tasks = append(tasks, task{entry: e, expands: true, seed: s.dice.Uint64()})
		}
		s.novel = s.novel[:n-len(tasks)]
		return tasks
	}
	if s.epochs++; s.epochs%surveyEvery == 1 {
		s.survey()
		s.prune()
	}
	for _, f := range least(s.openFrontiers(), tasksAtOnce/2, func(f *frontier) float64 { return float64(f.spent+s.taskFuel) / f.promise }) {
		tasks = append(tasks, task{entry: s.approach(f), frontier: f})
	}
	for _, e := range least(slices.Clone(s.entries), tasksAtOnce-len(tasks), func(e *entry) float64 { return float64(e.spent) }) {
		tasks = append(tasks, task{entry: e})
	}
	for i := range tasks {
		tasks[i].seed = s.dice.Uint64()
	}
	return tasks
}

func least[T any](all []T, n int, rank func(T) float64) []T {
	slices.SortStableFunc(all, func(a, b T) int { return cmp.Compare(rank(a), rank(b)) })
	return all[:min(n, len(all))]
}

// prune drops the entries that are no longer the best at anything, but for the first.
func (s *Fuzzer) prune() {
	best := map[*entry]bool{s.entries[0]: true}
	for _, r := range s.corpus {
		if r.best != nil {
			best[r.best] = true
		}
	}
	for _, f := range s.openFrontiers() {
		for _, e := range f.nearest {
			best[e] = true
		}
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return !best[e] })
}

func (t *tester) do(job *task) {
	t.begin(t.corpus, t.taskFuel, job.seed)
	e, f := job.entry, cmp.Or(job.frontier, &frontier{})
	if job.expands {
		t.study(e, false)
	} else if !e.studied {
		job.flips = t.study(e, true)
	}
	for ; t.fuel > 0 && !job.expands; t.fuel -= overhead {
		t.choose(
			tactic{12, true, func() { t.vary(e) }},
			tactic{3, len(f.causes) > 0, func() { t.precede(e, f.causes) }},
			tactic{1, len(f.causes) > 0, func() { t.steer(e, f.causes) }},
			tactic{1, job.frontier != nil && len(e.script.Steps) > 1, func() { t.flip(e, t.numbered(t.numbered(e.script)), false) }},
			tactic{3, len(f.inputs) > 0, func() { t.try(e.parent, t.guessed(e.script, oneOf(f.inputs, t.dice)), limitFor(e)) }},
		)
	}
	job.found, job.spent = t.found, t.taskFuel-t.fuel
}

func (s *Fuzzer) remember(script *vm.Script) {
	for _, setting := range script.Settings {
		if known := s.levels[setting.Instr]; !slices.Contains(known, setting.Level) {
			s.levels[setting.Instr] = append(known, setting.Level)
		}
	}
}

func (s *Fuzzer) merge(job *task) {
	s.spent += job.spent
	s.meter.Add(tuning.Fuzzed, job.spent)
	if job.entry.spent += job.spent; !job.entry.studied && !job.expands {
		job.entry.studied, job.entry.flips = true, job.flips
	}
	if job.frontier != nil {
		job.frontier.spent += job.spent
	}
	for _, e := range job.found {
		if slices.ContainsFunc(e.features, func(f feature) bool { return int(f) <= s.code.Edges() && !s.corpus.shows(f) }) {
			s.novel = append(s.novel, e)
		}
		if best, nearest := s.corpus.admit(e), s.draw(e); best || nearest {
			s.entries = append(s.entries, e)
			s.corpus.list(e, s.dice)
			s.remember(e.script)
		}
	}
}
