package fuzz

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/fuzz/vm"
	"github.com/irqcheck/irqcheck/ir"
)

// frontier is an edge that has not been taken, of a branch that has been reached.
type frontier struct {
	edge int32
	// promise grows with the code behind it that has not run, and with the goals there.
	promise float64
	spent   int
	// nearest has the entries that have missed it by the least distance, each with another mode.
	nearest  []*entry
	distance uint64
	// causes are edges that lead to writes of what the branch tests.
	causes []feature
	// inputs go into the test, if only by way of other tests.
	inputs []*ir.Instr
}

func featureOf(edge int32) feature { return 1 + edge }

func (s *Fuzzer) isTaken(edge int32) bool { return s.corpus.shows(featureOf(edge)) }

func (s *Fuzzer) openFrontiers() (open []*frontier) {
	for i := range s.frontiers {
		if f := &s.frontiers[i]; f.promise > 0 && !s.isTaken(f.edge) {
			open = append(open, f)
		}
	}
	return open
}

// approach returns an entry that gets to a frontier.
func (s *Fuzzer) approach(f *frontier) *entry {
	if len(f.nearest) == 0 || s.dice.IntN(3) == 0 {
		return s.corpus.holder(featureOf(f.edge^1), s.dice)
	}
	return oneOf(f.nearest, s.dice)
}

func (f *frontier) isNearer(distance uint64) bool {
	return len(f.nearest) == 0 || distance < f.distance-f.distance/16
}

// wants reports whether a run that ends in some mode has missed an edge narrowly enough to be kept.
// Where much is to be gained, the first run that came so near may have gone on to a dead end.
func (s *Fuzzer) wants(miss vm.Miss, mode vm.Mode) bool {
	const mostNearest, muchPromise = 6, 8
	f := &s.frontiers[miss.Edge]
	return !s.isTaken(miss.Edge) && (f.isNearer(miss.Distance) || miss.Distance == f.distance && f.promise > muchPromise &&
		len(f.nearest) < mostNearest && !slices.ContainsFunc(f.nearest, func(e *entry) bool { return e.mode == mode }))
}

// draw notes the frontiers to which an entry has come nearest, and reports whether there are any.
func (s *Fuzzer) draw(e *entry) (nearer bool) {
	for _, miss := range e.misses {
		if f := &s.frontiers[miss.Edge]; s.wants(miss, e.mode) {
			if f.isNearer(miss.Distance) {
				f.nearest, f.distance, f.spent = nil, miss.Distance, f.spent/2
			}
			f.nearest, nearer = append(f.nearest, e), true
		}
	}
	return nearer
}

// survey brings the frontiers up to date.
func (s *Fuzzer) survey() {
	for i := range s.frontiers {
		f, branch := &s.frontiers[i], s.code.Branches[i/2]
		if f.edge = int32(i); s.isTaken(f.edge) || !s.isTaken(f.edge^1) {
			f.nearest = nil
			continue
		}
		if f.promise == 0 {
			f.causes, f.inputs = s.causesOf(branch), slices.DeleteFunc(s.graph.SliceOf(branch, branch.Args[0]), func(instr *ir.Instr) bool {
				return instr.Op != ir.Input && (instr.Op != ir.Load || instr.Args[0].Origin != ir.Device)
			})
		}
		f.promise = s.promiseOf(branch.Block.Succs[i%2])
	}
	// The way out of a loop may lead through any branch in it.
	loops := map[*ir.Loop]float64{}
	for _, f := range s.openFrontiers() {
		if block := s.code.Branches[f.edge/2].Block; block.Loop != nil && !block.Loop.Contains(block.Succs[f.edge%2]) {
			loops[block.Loop] = max(loops[block.Loop], f.promise/2)
		}
	}
	for _, f := range s.openFrontiers() {
		for loop := s.code.Branches[f.edge/2].Block.Loop; loop != nil; loop = loop.Parent {
			f.promise = max(f.promise, loops[loop])
		}
	}
}

func (s *Fuzzer) promiseOf(start *ir.Block) float64 {
	const mostBlocks, workOfBlock, worthOfGoal, leastWorth = 400, 20, 4, 0.1
	seen, worth := map[*ir.Block]bool{}, 0
	for work := []*ir.Block{start}; len(work) > 0 && len(seen) < mostBlocks; work = work[1:] {
		block := work[0]
		if last := block.Terminator(); seen[block] || last.Op == ir.Branch && (s.isTaken(s.code.EdgeOf(last)) || s.isTaken(s.code.EdgeOf(last)+1)) {
			continue
		}
		seen[block], work, worth = true, append(work, block.Succs...), worth+len(block.Succs)/2
		for _, instr := range block.Instrs {
			if at := s.wanted.sites[instr.Site]; at != nil && !s.corpus.shows(at.reached) {
				worth += worthOfGoal * at.goals
			}
			if instr.Op == ir.Call {
				for _, callee := range s.facts.Callees(instr) {
					work = append(work, callee.Blocks[0])
				}
			}
		}
	}
	s.spent += workOfBlock * len(seen)
	return math.Sqrt(float64(worth) + leastWorth)
}

func (s *Fuzzer) causesOf(branch *ir.Instr) (edges []feature) {
	for _, load := range s.graph.SliceOf(branch, branch.Args[0]) {
		for _, span := range s.facts.Targets(load) {
			for _, write := range s.writes[span.Object] {
				if slices.ContainsFunc(s.facts.Targets(write), span.Overlaps) {
					edges = append(edges, s.guardsOf(write)...)
				}
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(edges)))
}

// guardsOf returns the edge that leads straight to an instruction, or if its function has none, those that lead to the calls.
func (s *Fuzzer) guardsOf(instr *ir.Instr) (edges []feature) {
	if edge := s.guardOf(instr.Block); edge != 0 {
		return []feature{edge}
	}
	for _, call := range s.graph.Callers(instr.Block.Func) {
		if edge := s.guardOf(call.Block); edge != 0 {
			edges = append(edges, edge)
		}
	}
	return edges
}

// approachesOf returns the nearest edges that lead to a site, and their causes.
func (s *Fuzzer) approachesOf(at *site) (edges []feature) {
	const mostGuards = 4
	for _, instr := range at.instrs[:min(1, len(at.instrs))] {
		block := instr.Block
		for range mostGuards {
			edge := s.guardOf(block)
			if edge == 0 {
				break
			}
			branch := s.code.Branches[(edge-1)/2]
			edges, block = slices.Concat(edges, []feature{edge}, s.causesOf(branch)), branch.Block
		}
	}
	return edges
}

// guardOf returns an edge that leads straight to a block, or zero.
func (s *Fuzzer) guardOf(block *ir.Block) feature {
	for ; len(block.Preds) > 0 && block.Preds[0].Index < block.Index; block = block.Preds[0] {
		if pred := block.Preds[0]; len(pred.Succs) == 2 {
			return featureOf(s.code.EdgeOf(pred.Terminator()) + int32(slices.Index(pred.Succs, block)))
		}
	}
	return 0
}
