package ir

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// graph returns a finished program of one function whose block i leads to edges[i].
func graph(edges ...[]int) (*Program, *Function) {
	f := &Function{Name: "f", Regs: []Register{{}, {Width: 1}, {Width: 1}, {Width: 1}}}
	for range edges {
		f.Blocks = append(f.Blocks, &Block{})
	}
	for i, b := range f.Blocks {
		end := []Instr{{Op: Return}, {Op: Jump}, {Op: Branch, Args: []Operand{f.Use(1)}, Site: 1}}[len(edges[i])]
		b.Instrs = []*Instr{&end}
		for _, to := range edges[i] {
			b.Succs = append(b.Succs, f.Blocks[to])
		}
	}
	p := &Program{PointerBits: 32, Functions: []*Function{f}, Sites: []Site{{}, {Pos: Pos{"a.c", 7, 1}}}}
	p.Finish()
	return p, f
}

func eachRandomGraph(check func(*rand.Rand, *Program, *Function)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		edges := make([][]int, 2+random.IntN(12))
		for i := range edges {
			for range min(2, random.IntN(8)) {
				edges[i] = append(edges[i], 1+random.IntN(len(edges)-1))
			}
		}
		p, f := graph(edges...)
		check(random, p, f)
	}
}

// reaches reports whether a path from b comes to a goal without entering a barred block first.
func reaches(b *Block, goal, barred func(*Block) bool) bool {
	seen := []*Block{b}
	for i := 0; i < len(seen); i++ {
		if barred(seen[i]) {
			continue
		}
		if goal(seen[i]) {
			return true
		}
		for _, succ := range seen[i].Succs {
			if !slices.Contains(seen, succ) {
				seen = append(seen, succ)
			}
		}
	}
	return false
}

func is(b *Block) func(*Block) bool { return func(c *Block) bool { return b == c } }

func TestFinishFindsEveryCycle(t *testing.T) {
	eachRandomGraph(func(_ *rand.Rand, p *Program, f *Function) {
		require.NoError(t, p.Validate())
		for _, b := range f.Blocks {
			onCycle := reaches(b, func(c *Block) bool { return slices.Contains(c.Succs, b) }, is(nil))
			require.Equal(t, onCycle, b.Loop != nil, p.String())
			require.True(t, b.Loop == nil || b.Loop.Contains(b), p.String())
		}
	})
}

func TestFinishMarksOnlyTheMainLoopEndless(t *testing.T) {
	_, f := graph([]int{1}, []int{1, 2}, []int{3}, []int{3, 4}, []int{2}, []int{0})
	require.Len(t, f.Blocks, 5, "the unreachable block goes")
	startUp, main, inner := f.Blocks[1].Loop, f.Blocks[2].Loop, f.Blocks[3].Loop
	assert.Equal(t, []bool{false, true, false}, []bool{startUp.Endless, main.Endless, inner.Endless})
	assert.Same(t, main, inner.Parent)
	assert.Equal(t, 7, main.Pos.Line)
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	isEnd := func(b *Block) bool {
		return len(b.Succs) == 0 || slices.ContainsFunc(b.Succs, func(s *Block) bool { return s.Index <= b.Index && s.Loop.Endless })
	}
	eachRandomGraph(func(_ *rand.Rand, p *Program, f *Function) {
		forward, backward := f.Dominators(), f.PostDominators()
		for _, b := range f.Blocks {
			for _, a := range f.Blocks {
				if !reaches(f.Blocks[0], is(b), is(a)) != forward.Dominates(a, b) || !reaches(b, isEnd, is(a)) != backward.Dominates(a, b) {
					t.Fatalf("b%d over b%d in %s", a.Index, b.Index, p)
				}
				parent := forward.Parent(b)
				require.Equal(t, forward.Dominates(a, b), a == b || parent != nil && forward.Dominates(a, parent))
			}
		}
	})
}

func TestLivenessMatchesItsDefinition(t *testing.T) {
	eachRandomGraph(func(random *rand.Rand, _ *Program, f *Function) {
		for _, b := range f.Blocks {
			move := &Instr{Op: Copy, Dst: Reg(1 + random.IntN(3)), Args: []Operand{f.Use(Reg(1 + random.IntN(3)))}}
			b.Instrs = append([]*Instr{move}, b.Instrs...)
		}
		live := f.Liveness()
		for r := Reg(1); r <= 3; r++ {
			reads := func(b *Block) bool {
				return b.Instrs[0].Args[0].Reg == r || r == 1 && len(b.Succs) == 2 && b.Instrs[0].Dst != r
			}
			kills := func(b *Block) bool { return b.Instrs[0].Dst == r && !reads(b) }
			for _, b := range f.Blocks {
				require.Equal(t, reaches(b, reads, kills), live.Has(b, r))
			}
		}
	})
}
