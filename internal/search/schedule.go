package search

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/irqcheck/irqcheck/internal/engine"
	"github.com/irqcheck/irqcheck/internal/interp"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/internal/result"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/witness"
)

// scheduler sweeps over the engines until none has anything to try, or the budget is gone.
//
// In each sweep an engine gets a share of work, and earns more by what it settles. So one that keeps
// paying gets through any number of causes, and one that does not is cut short. Only work that has
// earned nothing comes out of the budget.
type scheduler struct {
	*engine.Setting
	options Options
	params  *tuning.Search
	causes  []*cause
	goals   int
	// budget is the work that may yet settle nothing, and patience how much of it one engine may spend on better witnesses.
	budget, patience int
	stats            []result.Stage
}

// worker is an engine with its account.
type worker struct {
	engine.Engine
	name tuning.Switch
	// confirms is set if its executions start from reset.
	confirms bool
	credit   int
	// spent and earned fade with each sweep. busy is set if it had something to try in the last.
	spent, earned int
	busy          bool
	// barren is its work since it last earned anything.
	barren int
	// levels counts its trials of each goal.
	levels []uint8
}

// job is a trial that is yet to be made.
type job struct {
	cause *cause
	goals []*goal
	level int
	// tier puts off, by one level each, the members of a cause that are ever less likely to be its worst.
	tier int
}

func newScheduler(setting *engine.Setting, options Options) *scheduler {
	s := &scheduler{Setting: setting, options: options, params: &setting.Facts.Params.Search}
	s.options.Replayer = cmp.Or(options.Replayer, interp.NewReplayer(setting.Facts.Program))
	s.budget = options.budget(s.params)
	s.patience = s.budget / s.params.PatienceShare
	return s
}

func (s *scheduler) run(ctx context.Context, workers []*worker) {
	workers = slices.DeleteFunc(workers, func(w *worker) bool { return s.Facts.Params.Off(w.name) })
	for _, w := range workers {
		w.levels = make([]uint8, s.goals)
	}
	share := max(1, s.budget/s.params.Shares)
	for s.budget > 0 && ctx.Err() == nil {
		busy := false
		for _, w := range workers {
			if !w.busy {
				w.credit = min(w.credit, 0)
			}
			w.credit += int(float64(share) * s.weight(w, workers))
			w.spent, w.earned = w.spent-w.spent/4, w.earned-w.earned/4
			if w.busy = s.budget > 0 && ctx.Err() == nil && s.turn(ctx, w); w.busy {
				busy = true
			}
		}
		if !busy {
			return
		}
	}
}

// weight compares what an engine has lately earned for its work with the mean of those that have work.
func (s *scheduler) weight(w *worker, workers []*worker) float64 {
	const least, luck = 0.125, 1e6 // with luck, each has earned so much for as much work
	if _, explores := w.Engine.(engine.Explorer); explores {
		return float64(s.params.ExplorerShares) // it pays late, and then for all goals at once
	}
	yield := func(w *worker) float64 { return min(1, (float64(w.earned)+luck/4)/(float64(w.spent)+luck)) }
	sum, count := yield(w), 1.0
	for _, other := range workers {
		if other != w && other.busy {
			sum, count = sum+yield(other), count+1
		}
	}
	return max(least, yield(w)*count/sum)
}

// leastBatch keeps some workers busy, even where each trial might use up the credit.
const leastBatch = 2

// turn lets an engine use its credit, and reports whether it had anything to try.
func (s *scheduler) turn(ctx context.Context, w *worker) (busy bool) {
	explorer, explores := w.Engine.(engine.Explorer)
	if explores {
		goals := s.wanted(w)
		if busy = explorer.Wants(goals); busy && w.credit > 0 {
			s.account(w, nil, func() { explorer.Explore(ctx, goals, min(w.credit, s.budget)) })
		}
	}
	jobs := s.jobsOf(w)
	busy = busy || len(jobs) > 0
	// An engine saves up for a job that is dear. What exploring has found is taken on credit, if its cause has nothing as good.
	affords := func(j job) bool {
		return explores && (!j.cause.isUnit || j.cause.shown < s.params.ShownOnCredit || j.goals[0].Prospect == race.Harmful) ||
			w.credit > s.workAt(j.level)-s.params.FirstTrial && s.budget > 0
	}
	// A batch ends with all its trials, so that what follows does not depend on which ended first.
	for ctx.Err() == nil {
		if explores {
			jobs = slices.DeleteFunc(jobs, func(j job) bool { return !affords(j) })
		}
		if len(jobs) == 0 || !affords(jobs[0]) {
			break
		}
		size, work := 1, s.workAt(jobs[0].level)
		for ; size < len(jobs) && (work < min(w.credit, s.budget) || size < leastBatch && jobs[size].level <= jobs[0].level); size++ {
			work += s.workAt(jobs[size].level)
		}
		s.account(w, jobs[:size], func() { s.try(ctx, w, jobs[:size]) })
		jobs = jobs[size:]
		s.report()
	}
	return busy
}

// workAt returns the work of a trial that follows so many.
func (s *scheduler) workAt(level int) int {
	work := s.params.FirstTrial
	for ; level > 0 && work <= s.budget; level-- {
		work *= s.params.TrialGrowth
	}
	return work
}

// wanted returns the goals about which an engine's evidence could change the report.
func (s *scheduler) wanted(w *worker) (goals engine.Goals) {
	for _, c := range s.causes {
		for _, g := range c.goals {
			if c.wants(g, w) {
				goals = append(goals, &g.Goal)
			}
		}
	}
	return goals
}

// jobsOf returns the trials that an engine could make and the budget allows, the most promising first.
func (s *scheduler) jobsOf(w *worker) (jobs []job) {
	_, explores := w.Engine.(engine.Explorer)
	for _, c := range s.causes {
		first, rank := len(jobs), 0
		for _, g := range c.goals {
			if !c.wants(g, w) || !explores && s.hasGivenUp(w, c, g) {
				continue
			}
			next := job{cause: c}
			if !explores {
				next.level = int(w.levels[g.index])
			}
			if rank++; c.isUnit && g != c.best {
				next.tier = bits.Len(uint(rank-1)) / 2
			}
			if !w.Serves(&g.Goal, next.level) || next.level > 0 && s.workAt(next.level) > s.budget {
				continue
			}
			i := slices.IndexFunc(jobs[first:], func(j job) bool {
				return j.level == next.level && j.tier == next.tier && len(j.goals) < s.params.GoalsPerTrial
			})
			if i < 0 {
				i, jobs = len(jobs)-first, append(jobs, next)
			}
			jobs[first+i].goals = append(jobs[first+i].goals, g)
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.delay(), b.delay()) })
	return jobs
}

// hasGivenUp reports whether an engine has long been of no use, and could only improve on an answer that there is.
// What is a note unless it happens from reset gets one trial.
func (s *scheduler) hasGivenUp(w *worker, c *cause, g *goal) bool {
	if c.isUnit && g.Prospect == race.Unproven {
		return w.levels[g.index] > 0 || w.barren > s.patience
	}
	return w.barren > s.patience && (g.Witness != nil || c.best != nil)
}

// delay is the larger, the less a job promises for its work.
func (j job) delay() int {
	return 2*(j.level+j.tier+min(j.cause.class, 1)) + 3*int(race.Harmful-j.goals[0].Prospect)
}

// try makes the trials of a batch.
func (s *scheduler) try(ctx context.Context, w *worker, batch []job) {
	var trials errgroup.Group
	trials.SetLimit(s.Jobs)
	for _, j := range batch {
		t := &engine.Trial{Ctx: ctx, Level: j.level, Work: s.workAt(j.level)}
		t.Show = func(execution *witness.Execution, goals engine.Goals) (engine.Goals, error) {
			return s.show(t, w.name, execution, goals)
		}
		for _, g := range j.goals {
			if j.cause.wants(g, w) {
				t.Goals = append(t.Goals, &g.Goal)
				w.levels[g.index]++
			}
		}
		if len(t.Goals) > 0 {
			trials.Go(func() error {
				defer contain(w.name, t.Goals)
				w.Try(t)
				return nil
			})
		}
	}
	_ = trials.Wait() // no trial fails
}

// contain keeps a panic in an engine from taking the other results with it.
func contain(name tuning.Switch, goals engine.Goals) {
	if fault := recover(); fault != nil {
		for _, g := range goals {
			g.Fault = fmt.Sprintf("%s: %v", name, fault)
		}
	}
}

// account does some work for an engine, and books it against what its jobs have gained.
func (s *scheduler) account(w *worker, batch []job, work func()) {
	i := slices.IndexFunc(s.stats, func(stage result.Stage) bool { return stage.Name == string(w.name) })
	if i < 0 {
		i, s.stats = len(s.stats), append(s.stats, result.Stage{Name: string(w.name), Sizes: map[string]int{}})
	}
	stage, start := &s.stats[i], time.Now()
	work()
	stage.Time += time.Since(start)
	spent := s.Meter.Drain(stage.Sizes) + len(batch)*s.params.TrialOverhead
	earned := 0
	for _, j := range batch {
		earned += j.cause.review(j.goals, w.name, s.params.Reward)
	}
	if stage.Sizes["work"] += spent; earned > 0 && stage.Sizes["trials"] == 0 {
		spent = min(spent, earned) // the rest has gone on what all later trials share, and grows with the program
	}
	w.credit, w.spent, w.earned = w.credit+earned-spent, w.spent+spent, w.earned+earned
	s.budget -= max(0, spent-earned)
	if w.barren += spent; earned > 0 {
		w.barren = 0
	}
	stage.Sizes["trials"] += len(batch)
	stage.Sizes["earned"] += earned
}

func (s *scheduler) report() {
	if s.options.Progress == nil {
		return
	}
	done, total := 0, 0
	for _, c := range s.causes {
		done, total = done+c.decided(), total+len(c.goals)
	}
	s.options.Progress(done, total)
}
