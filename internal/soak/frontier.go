package soak

import (
	"math"
	"slices"

	"github.com/irqcheck/irqcheck/internal/soak/rig"
	"github.com/irqcheck/irqcheck/ir"
)

// frontier is an edge that has not been taken, of a branch that has been reached.
type frontier struct {
	edge int32
	// promise grows with the code behind it that has not run, and with the goals there.
	promise float64
	spent   int
	// nearest is the entry that has missed it by the least distance.
	nearest  *entry
	distance uint64
	// causes are edges that lead to writes of what the branch tests.
	causes []feature
}

func featureOf(edge int32) feature { return 1 + edge }

func (s *Soak) isTaken(edge int32) bool { return s.corpus.shows(featureOf(edge)) }

func (s *Soak) openFrontiers() (open []*frontier) {
	for i := range s.frontiers {
		if f := &s.frontiers[i]; f.promise > 0 && !s.isTaken(f.edge) {
			open = append(open, f)
		}
	}
	return open
}

// approach returns an entry that gets to a frontier.
func (s *Soak) approach(f *frontier) *entry {
	if f.nearest == nil || s.dice.IntN(3) == 0 {
		return s.corpus.holder(featureOf(f.edge^1), s.dice)
	}
	return f.nearest
}

func (s *Soak) isNearer(miss rig.Miss) bool {
	f := &s.frontiers[miss.Edge]
	return !s.isTaken(miss.Edge) && (f.nearest == nil || miss.Distance < f.distance-f.distance/16)
}

// draw notes the frontiers to which an entry has come nearest, and reports whether there are any.
func (s *Soak) draw(e *entry) (nearer bool) {
	for _, miss := range e.misses {
		if f := &s.frontiers[miss.Edge]; s.isNearer(miss) {
			f.nearest, f.distance, f.spent, nearer = e, miss.Distance, f.spent/2, true
		}
	}
	return nearer
}

// survey brings the frontiers up to date.
func (s *Soak) survey() {
	for i := range s.frontiers {
		f, branch := &s.frontiers[i], s.code.Branches[i/2]
		if f.edge = int32(i); s.isTaken(f.edge) || !s.isTaken(f.edge^1) {
			f.nearest = nil
			continue
		}
		if f.promise == 0 {
			f.causes = s.causesOf(branch)
		}
		f.promise = s.promiseOf(branch.Block.Succs[i%2])
	}
}

func (s *Soak) promiseOf(start *ir.Block) float64 {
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

func (s *Soak) causesOf(branch *ir.Instr) (edges []feature) {
	for _, load := range s.graph.SliceOf(branch, branch.Args[0]) {
		for _, span := range s.facts.Targets(load) {
			for _, write := range s.writes[span.Object] {
				if edge := s.guardOf(write.Block); edge != 0 && slices.ContainsFunc(s.facts.Targets(write), span.Overlaps) && !slices.Contains(edges, edge) {
					edges = append(edges, edge)
				}
			}
		}
	}
	return edges
}

// guardOf returns an edge that leads straight to a block, or zero.
func (s *Soak) guardOf(block *ir.Block) feature {
	for ; len(block.Preds) > 0 && block.Preds[0].Index < block.Index; block = block.Preds[0] {
		if pred := block.Preds[0]; len(pred.Succs) == 2 {
			return featureOf(s.code.EdgeOf(pred.Terminator()) + int32(slices.Index(pred.Succs, block)))
		}
	}
	return 0
}
