package ir

// DominatorTree orders the blocks of one function by dominance or by post-dominance.
// It holds until the function's edges change.
type DominatorTree struct {
	blocks []*Block
	// By block index; the last entry is the root, a node that stands for the outside.
	parent, enter, size []int32
}

// Dominators returns the tree in which a dominates b if every path from the entry to b passes a.
func (f *Function) Dominators() *DominatorTree {
	return newDominatorTree(f, f.Blocks[:1], successors, predecessors)
}

// PostDominators returns the tree in which a dominates b if every path from b out of the function
// passes a. A path may also end as it completes a turn of an Endless loop.
func (f *Function) PostDominators() *DominatorTree {
	var ends []*Block
	for _, b := range f.Blocks {
		if len(b.Succs) == 0 {
			ends = append(ends, b)
		}
		for _, succ := range b.Succs {
			if succ.Index <= b.Index && succ.Loop.Endless {
				ends = append(ends, b)
			}
		}
	}
	return newDominatorTree(f, ends, predecessors, successors)
}

func successors(b *Block) []*Block   { return b.Succs }
func predecessors(b *Block) []*Block { return b.Preds }

// Parent returns the nearest block other than b that dominates it, or nil.
func (t *DominatorTree) Parent(b *Block) *Block {
	if parent := t.parent[b.Index]; int(parent) < len(t.blocks) {
		return t.blocks[parent]
	}
	return nil
}

// Dominates reports, in constant time, whether a dominates b. A block dominates itself.
func (t *DominatorTree) Dominates(a, b *Block) bool {
	below := t.enter[b.Index] - t.enter[a.Index]
	return below >= 0 && below < t.size[a.Index]
}

// newDominatorTree is the semi-NCA algorithm.
func newDominatorTree(f *Function, roots []*Block, out, in func(*Block) []*Block) *DominatorTree {
	s := searchDepthFirst(f, roots, out)
	s.findSemidominators(roots, in)
	idom := s.parent
	for v := 1; v < len(idom); v++ {
		for idom[v] > s.semi[v] {
			idom[v] = idom[idom[v]]
		}
	}
	n := len(f.Blocks)
	t := &DominatorTree{f.Blocks, make([]int32, n+1), make([]int32, n+1), make([]int32, n+1)}
	for v := len(idom) - 1; v > 0; v-- {
		node, parent := s.node[v], s.node[idom[v]]
		t.parent[node] = parent
		t.size[node]++
		t.size[parent] += t.size[node]
	}
	used := make([]int32, n+1)
	for _, node := range s.node[1:] {
		parent := t.parent[node]
		t.enter[node] = t.enter[parent] + 1 + used[parent]
		used[parent] += t.size[node]
	}
	return t
}

// spanningTree is a depth-first tree. All but number are indexed by preorder; 0 is the outside.
type spanningTree struct {
	blocks             []*Block
	number             []int32 // by block index
	node, parent, semi []int32
	ancestor, least    []int32 // the forest of nodes done, and the least semi on the way to ancestor
	path               []int32
}

func searchDepthFirst(f *Function, roots []*Block, out func(*Block) []*Block) *spanningTree {
	type edge struct {
		from int32
		to   *Block
	}
	n := len(f.Blocks)
	s := &spanningTree{blocks: f.Blocks, number: make([]int32, n), node: []int32{int32(n)}, parent: []int32{0}}
	var stack []edge
	for _, root := range roots {
		stack = append(stack, edge{0, root})
	}
	for len(stack) > 0 {
		e := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; s.number[e.to.Index] != 0 {
			continue
		}
		v := int32(len(s.node))
		s.number[e.to.Index] = v
		s.node, s.parent = append(s.node, int32(e.to.Index)), append(s.parent, e.from)
		for _, next := range out(e.to) {
			stack = append(stack, edge{v, next})
		}
	}
	return s
}

func (s *spanningTree) findSemidominators(roots []*Block, in func(*Block) []*Block) {
	n := len(s.node)
	s.semi, s.least = make([]int32, n), make([]int32, n)
	s.ancestor = append([]int32(nil), s.parent...)
	copy(s.semi, s.parent)
	for _, root := range roots {
		s.semi[s.number[root.Index]] = 0
	}
	for v := int32(n - 1); v > 0; v-- {
		for _, from := range in(s.blocks[s.node[v]]) {
			s.semi[v] = min(s.semi[v], s.leastAbove(s.number[from.Index], v))
		}
		s.least[v] = s.semi[v]
	}
}

// leastAbove returns u if it is not after v, and else the least semidominator among u and
// its ancestors after v. It shortens the path that it takes.
func (s *spanningTree) leastAbove(u, v int32) int32 {
	if u <= v {
		return u
	}
	s.path = s.path[:0]
	for w := u; s.ancestor[w] > v; w = s.ancestor[w] {
		s.path = append(s.path, w)
	}
	for i := len(s.path) - 1; i >= 0; i-- {
		w := s.path[i]
		s.least[w] = min(s.least[w], s.least[s.ancestor[w]])
		s.ancestor[w] = s.ancestor[s.ancestor[w]]
	}
	return s.least[u]
}
