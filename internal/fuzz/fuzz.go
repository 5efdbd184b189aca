// Package fuzz finds executions from reset that are too long for a formula: those that need a
// command to be typed, a buffer to fill, or a motor to run.
//
// It runs the program on concrete values under scripts of stimuli. Exploring keeps each script that takes
// a branch a new way or does a new part of a defect, and varies those. Pursuing joins them for some
// candidates. What it tries depends only on the program, the candidates and the work allowed.
//
// That it finds nothing says nothing, and what it finds is only a proposal until the interpreter has replayed it.
package fuzz

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/internal/depend"
	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// Fuzzer is the search in one program.
type Fuzzer struct {
	facts   *flow.Facts
	graph   *depend.Graph
	writes  [][]*ir.Instr // by ObjectID
	code    *vm.Code
	wanted  *targets
	testers sync.Pool

	reset   *entry
	corpus  corpus
	entries []*entry
	// novel has those that were the first to take some edge, until they are expanded.
	novel []*entry
	// levels has, by input, those that have gained something.
	levels    map[ir.InstrID][]vm.Level
	frontiers []frontier // by edge
	dice      *rand.Rand
	// epochs counts the plans so far, and spent their work.
	epochs, spent int
	milestone     milestone
	// taskFuel is the work on one entry at a time.
	taskFuel int
	meter    *tuning.Meter
}

// New returns a fuzzer for some candidates, or nil if the program has too much memory.
func New(facts *flow.Facts, candidates []*flow.Candidate, bounds vm.Bounds, meter *tuning.Meter) *Fuzzer {
	code := vm.Compile(facts.Program)
	if code == nil {
		return nil
	}
	wanted := newTargets(facts.Program, candidates, code.Edges())
	s := &Fuzzer{
		facts: facts, graph: depend.New(facts.Program), writes: writesOf(facts), code: code, levels: map[ir.InstrID][]vm.Level{}, wanted: wanted,
		corpus: newCorpus(wanted.features), frontiers: make([]frontier, code.Edges()), dice: rand.New(rand.NewPCG(0, 0)),
	}
	params, size := &facts.Params.Search, len(facts.Program.Instrs)
	s.taskFuel, s.meter = min(params.FuzzTask, max(params.FuzzTask/20, size*params.FuzzTaskPerInstr)), meter
	s.testers.New = func() any {
		t := &tester{Fuzzer: s, watcher: watcher{targets: wanted, has: make([]bool, wanted.features)}, bars: map[feature]float32{}, distances: map[int32]uint64{}}
		t.machine = code.New(bounds, &t.watcher, s.isWatched)
		return t
	}
	t := s.testers.Get().(*tester)
	defer s.testers.Put(t)
	s.reset = &entry{end: t.machine.Save()}
	first := t.entryOf(t.play(s.reset, &vm.Script{Rounds: usualRounds, Patience: usualPatience}, longestScript))
	s.entries, s.novel = []*entry{first}, []*entry{first}
	s.corpus.admit(first)
	return s
}

func writesOf(facts *flow.Facts) [][]*ir.Instr {
	writes := make([][]*ir.Instr, len(facts.Program.Objects))
	for _, instr := range facts.Program.Instrs[1:] {
		for _, span := range facts.Targets(instr) {
			if instr.Op == ir.Store && span.Object != ir.Device {
				writes[span.Object] = append(writes[span.Object], instr)
			}
		}
	}
	return writes
}

func (s *Fuzzer) isWatched(instr *ir.Instr) bool {
	return instr.Site != 0 && !s.facts.Program.Sites[instr.Site].Hidden && (s.wanted.sites[instr.Site] != nil ||
		slices.ContainsFunc(s.facts.Targets(instr), func(span ir.Span) bool { return s.wanted.objects[span.Object] }))
}
