package fuzz

import (
	"math/rand/v2"
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
)

// tester plays scripts on a machine of its own, and keeps those that gain anything over a corpus.
type tester struct {
	*Fuzzer
	watcher
	known corpus
	dice  *rand.Rand
	// fuel is what is left of the task's.
	fuel int
	// found has the task's new entries. bars has those that they have lowered, and distances those that they have shortened.
	found     []*entry
	bars      map[feature]float32
	distances map[int32]uint64
	// relevant, if not nil, has the only features that count.
	relevant map[feature]bool
}

const (
	// longestScript limits the work of one, and briefScript that of a first try.
	longestScript = 1_000_000
	briefScript   = 30_000
	// overhead is the work of a run apart from its instructions.
	overhead = 600
)

func (t *tester) begin(known corpus, fuel int, seed uint64) {
	t.known, t.fuel, t.dice, t.found, t.relevant = known, fuel, rand.New(rand.NewPCG(seed, 0)), nil, nil
	clear(t.bars)
	t.spans = nil
	clear(t.distances)
}

// trial is a run that has just ended. Its features are in the watcher, and its state in the machine.
type trial struct {
	vm.Result
	from   *entry
	script *vm.Script
	cost   cost
	mode   vm.Mode
}

func (t *tester) play(from *entry, script *vm.Script, limit int) trial {
	t.machine.Restore(from.end)
	t.watcher.reset()
	result := t.machine.Play(script, min(limit, longestScript))
	t.conclude()
	for _, edge := range result.Edges {
		t.see(featureOf(edge))
	}
	t.fuel -= result.Work + t.work + overhead + t.machine.Pages()/4
	return trial{result, from, script, from.then(script, result.Work, t.machine.Assumed()), t.machine.Mode()}
}

func (t *tester) entryOf(run trial) *entry {
	t.fuel -= 4*overhead + t.machine.Pages()
	return &entry{
		parent: run.from, script: run.script, end: t.machine.Save(), mode: run.mode, cost: run.cost,
		halted: run.Halted, unfinished: run.Unfinished, features: slices.Sorted(slices.Values(t.features)),
	}
}

// try plays a script, and keeps it if it gains anything. One that runs over its limit goes on only if it has shown something new.
func (t *tester) try(from *entry, script *vm.Script, limit int) {
	run := t.play(from, script, limit)
	if run.Work <= limit || limit >= longestScript {
		t.judge(run)
	} else if slices.ContainsFunc(t.gainOf(run).features, t.isNew) {
		t.try(from, script, longestScript)
	}
}

// pass plays a script for the sake of the next. It returns nil if none can follow.
func (t *tester) pass(from *entry, script *vm.Script, limit int) *entry {
	if from == nil || from.halted {
		return nil
	}
	run := t.play(from, script, limit)
	if run.Work > limit {
		return nil
	}
	e := t.entryOf(run)
	if t.judge(run); e.halted {
		return nil
	}
	return e
}

// limitFor returns how much work a variant of an entry may take, unless it shows something new.
func limitFor(e *entry) int { return min(longestScript, 2*e.work+briefScript) }

// follow plays the scripts of some entries from another. It returns nil if they do not get through.
func (t *tester) follow(from *entry, chain []*entry) *entry {
	for _, e := range chain {
		if from != nil {
			from = t.pass(from, t.borrowed(e, from), limitFor(e))
		}
	}
	return from
}
