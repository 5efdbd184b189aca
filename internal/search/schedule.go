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
	s.budget = s.params.Budget + int(max(0, options.Extra).Seconds()*float64(s.params.WorkPerSecond))
	s.patience = s.budget / s.params.PatienceShare
	return s
}

func (s *scheduler) run(ctx context.Context, workers []*worker) {
	workers = slices.DeleteFunc(workers, func(w *worker) bool { return s.Facts.Params.Off(w.name) })
	for _, w := range workers {
		w.levels = make([]uint8, s.goals)
	}
	for share := s.params.FirstShare; s.budget > 0 && ctx.Err() == nil; share = min(2*share, s.budget) {
		busy := false
		for _, w := range workers {
			w.credit = min(w.credit, 0) + int(float64(share)*weight(w, workers))
			w.spent, w.earned = w.spent/2, w.earned/2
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
func weight(w *worker, workers []*worker) float64 {
	const least, luck = 0.125, 1e6 // with luck, each has earned so much for as much work
	yield := func(w *worker) float64 { return min(1, (float64(w.earned)+luck/4)/(float64(w.spent)+luck)) }
	sum, count := yield(w), 1.0
	for _, other := range workers {
		if other != w && other.busy {
			sum, count = sum+yield(other), count+1
		}
	}
	return max(least, yield(w)*count/sum)
}

// turn lets an engine use its credit, and reports whether it had anything to try.
func (s *scheduler) turn(ctx context.Context, w *worker) bool {
	jobs := s.jobsOf(w)
	if len(jobs) == 0 {
		return false
	}
	most := w.credit
	if explorer, ok := w.Engine.(engine.Explorer); ok && w.credit > 0 {
		// Its trials are mostly a harvest, for which there is always credit.
		s.account(w, nil, func() { explorer.Explore(ctx, s.wanted(w), min(w.credit, s.budget)) })
		jobs, w.credit, most = s.jobsOf(w), max(w.credit, 0)+most/4, max(most/8, s.params.FirstTrial)
	} else {
		jobs = slices.DeleteFunc(jobs, func(j job) bool { return s.workAt(j.level) > max(most, s.params.FirstTrial) })
	}
	// A batch ends with all its trials, so that what follows does not depend on which ended first.
	for size := 2; len(jobs) > 0 && w.credit > 0 && s.budget > 0 && ctx.Err() == nil; {
		batch := jobs[:min(size, len(jobs))]
		jobs = jobs[len(batch):]
		spent := s.account(w, batch, func() { s.try(ctx, w, batch, most) })
		size = max(2, min(2*size, size*min(w.credit, s.budget)/(1+spent)))
		s.report()
	}
	return true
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
			if !c.wants(g, w) || !explores && s.hasGivenUp(w, g) {
				continue
			}
			next := job{cause: c, level: int(w.levels[g.index])}
			if rank++; c.isUnit && g != c.best {
				next.tier = bits.Len(uint(rank-1)) / 2
			}
			if !w.Serves(&g.Goal, next.level) || !explores && next.level > 0 && s.workAt(next.level) > s.budget {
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
func (s *scheduler) hasGivenUp(w *worker, g *goal) bool {
	return w.barren > s.patience && g.Witness != nil
}

// delay is the larger, the less a job promises for its work.
func (j job) delay() int {
	return 2*(j.level+j.tier+min(j.cause.class, 1)) + 3*int(engine.Harmful-j.goals[0].Prospect)
}

// try makes the trials of a batch, each with at most so much work.
func (s *scheduler) try(ctx context.Context, w *worker, batch []job, most int) {
	var trials errgroup.Group
	trials.SetLimit(s.Jobs)
	for _, j := range batch {
		t := &engine.Trial{Ctx: ctx, Level: j.level, Work: min(s.workAt(j.level), max(most, s.params.FirstTrial))}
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

// account does some work for an engine, books it against what its jobs have gained, and returns how much it was.
func (s *scheduler) account(w *worker, batch []job, work func()) (spent int) {
	i := slices.IndexFunc(s.stats, func(stage result.Stage) bool { return stage.Name == string(w.name) })
	if i < 0 {
		i, s.stats = len(s.stats), append(s.stats, result.Stage{Name: string(w.name), Sizes: map[string]int{}})
	}
	stage, start := &s.stats[i], time.Now()
	work()
	stage.Time += time.Since(start)
	spent = s.Meter.Drain(stage.Sizes) + len(batch)*s.params.TrialOverhead
	earned := 0
	for _, j := range batch {
		earned += j.cause.review(j.goals, w.name, s.params.Reward)
	}
	w.credit, w.spent, w.earned = w.credit+earned-spent, w.spent+spent, w.earned+earned
	s.budget -= max(0, spent-earned)
	if w.barren += spent; earned > 0 {
		w.barren = 0
	}
	stage.Sizes["trials"] += len(batch)
	stage.Sizes["work"] += spent
	stage.Sizes["earned"] += earned
	return spent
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
