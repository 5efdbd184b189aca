// Package depend answers questions about what depends on what in a finished program: which
// definitions reach a use, and which tests decide whether an instruction runs. It follows
// registers and direct calls, not memory. It works out each function when first asked about it,
// and may be used by several goroutines.
package depend

import (
	"slices"
	"sync"

	"github.com/irqcheck/irqcheck/ir"
)

// Graph holds the dependences of one program.
type Graph struct {
	program   *ir.Program
	callers   func() map[*ir.Function][]*ir.Instr
	functions sync.Map // *ir.Function to *function
}

type function struct {
	dominators  *ir.DominatorTree
	deciders    [][]*ir.Instr // by block index
	decided     [][]*ir.Block // the reverse, by the index of the branch's block
	definitions [][]*ir.Instr // by register, in order
	uses        [][]*ir.Instr // likewise
}

// New returns the graph of a program, which must not change afterwards.
func New(program *ir.Program) *Graph {
	return &Graph{program: program, callers: sync.OnceValue(func() map[*ir.Function][]*ir.Instr {
		callers := map[*ir.Function][]*ir.Instr{}
		for _, instr := range program.Instrs[1:] {
			if callee := program.Callee(instr); callee != nil {
				callers[callee] = append(callers[callee], instr)
			}
		}
		return callers
	})}
}

func (g *Graph) function(f *ir.Function) *function {
	known, ok := g.functions.Load(f)
	if !ok {
		known, _ = g.functions.LoadOrStore(f, analyse(f))
	}
	return known.(*function)
}

func analyse(f *ir.Function) *function {
	info := &function{
		dominators: f.Dominators(), deciders: make([][]*ir.Instr, len(f.Blocks)), decided: make([][]*ir.Block, len(f.Blocks)),
		definitions: make([][]*ir.Instr, len(f.Regs)), uses: make([][]*ir.Instr, len(f.Regs)),
	}
	after := f.PostDominators()
	for _, b := range f.Blocks {
		for _, next := range b.Succs {
			// The next turn of a main loop is no consequence of this one.
			if next.Index <= b.Index && next.Loop.Endless || len(b.Succs) < 2 {
				continue
			}
			for ; next != nil && next != after.Parent(b); next = after.Parent(next) {
				info.deciders[next.Index] = append(info.deciders[next.Index], b.Terminator())
				info.decided[b.Index] = append(info.decided[b.Index], next)
			}
		}
	}
	for instr := range f.Instructions() {
		if instr.Dst != 0 {
			info.definitions[instr.Dst] = append(info.definitions[instr.Dst], instr)
		}
		for _, arg := range instr.Args {
			if arg.Reg != 0 {
				info.uses[arg.Reg] = append(info.uses[arg.Reg], instr)
			}
		}
	}
	return info
}

// Callers returns the direct calls of f.
func (g *Graph) Callers(f *ir.Function) []*ir.Instr { return g.callers()[f] }

// deciders returns the branches of its own function on which b is directly control dependent.
func (g *Graph) deciders(b *ir.Block) []*ir.Instr { return g.function(b.Func).deciders[b.Index] }

// Dominator returns the nearest other block that every path to b passes, or nil.
func (g *Graph) Dominator(b *ir.Block) *ir.Block { return g.function(b.Func).dominators.Parent(b) }

// Precedes reports whether a and b stand in one function, and every path to b passes a first.
func (g *Graph) Precedes(a, b *ir.Instr) bool {
	if a.Block == b.Block {
		return a.ID < b.ID
	}
	return a.Block.Func == b.Block.Func && g.function(a.Block.Func).dominators.Dominates(a.Block, b.Block)
}

// LocalGuards returns every branch of its own function that decides whether instr runs.
func (g *Graph) LocalGuards(instr *ir.Instr) []*ir.Instr {
	var found set
	for found.add(g.deciders(instr.Block)...); found.pending(); {
		found.add(g.deciders(found.next().Block)...)
	}
	return found.members
}

// Guards returns every branch that decides whether instr runs, in its function or up its callers.
func (g *Graph) Guards(instr *ir.Instr) []*ir.Instr {
	var found set
	for _, at := range g.Chain(instr) {
		found.add(g.LocalGuards(at)...)
	}
	return found.members
}

// Chain returns instr and every direct call that may be under way as it runs, the nearest first.
func (g *Graph) Chain(instr *ir.Instr) []*ir.Instr {
	var found set
	for found.add(instr); found.pending(); {
		found.add(g.Callers(found.next().Block.Func)...)
	}
	return found.members
}

// Definitions returns the instructions that may have set r last when use runs, and whether r may
// still hold what it did as the function was entered.
func (g *Graph) Definitions(use *ir.Instr, r ir.Reg) (found []*ir.Instr, fromEntry bool) {
	all := g.function(use.Block.Func).definitions[r]
	if len(all) == 0 || len(all) == 1 && g.Precedes(all[0], use) {
		return all, len(all) == 0
	}
	seen := make([]bool, len(use.Block.Func.Blocks))
	for points := []*ir.Instr{use}; len(points) > 0; points = points[1:] {
		at := points[0] // stands for the place just ahead of it
		i, _ := slices.BinarySearchFunc(all, at.ID, func(def *ir.Instr, id ir.InstrID) int { return int(def.ID - id) })
		if i > 0 && all[i-1].Block == at.Block {
			if !slices.Contains(found, all[i-1]) {
				found = append(found, all[i-1])
			}
			continue
		}
		fromEntry = fromEntry || at.Block.Index == 0
		for _, pred := range at.Block.Preds {
			if !seen[pred.Index] {
				seen[pred.Index], points = true, append(points, pred.Terminator())
			}
		}
	}
	return found, fromEntry
}

// set is a set of instructions that is also a queue, in the order in which they were added.
type set struct {
	members []*ir.Instr
	has     map[*ir.Instr]bool
	taken   int
}

func (s *set) add(instrs ...*ir.Instr) {
	const few = 24 // are quicker to go through than to hash
	for _, instr := range instrs {
		if s.has[instr] || s.has == nil && slices.Contains(s.members, instr) {
			continue
		}
		if s.members = append(s.members, instr); s.has != nil {
			s.has[instr] = true
		} else if len(s.members) > few {
			s.has = make(map[*ir.Instr]bool, 4*few)
			for _, member := range s.members {
				s.has[member] = true
			}
		}
	}
}

func (s *set) pending() bool { return s.taken < len(s.members) }

func (s *set) next() *ir.Instr {
	s.taken++
	return s.members[s.taken-1]
}
