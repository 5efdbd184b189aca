package ir

import "slices"

// Finish derives all that follows from Instrs and Succs: it drops unreachable blocks, orders
// the rest, finds the loops, and numbers the instructions. Call it after every change.
func (p *Program) Finish() {
	p.Instrs = append(p.Instrs[:0], nil)
	for _, f := range p.Functions {
		f.Order()
		for _, b := range f.Blocks {
			for _, instr := range b.Instrs {
				instr.ID, instr.Block = InstrID(len(p.Instrs)), b
				p.Instrs = append(p.Instrs, instr)
			}
		}
		p.placeLoops(f)
	}
}

// placeLoops gives each loop the place of its first test, or else of whatever it does first.
func (p *Program) placeLoops(f *Function) {
	for _, b := range f.Blocks {
		for loop := b.Loop; loop != nil && loop.First == b.Index; loop = loop.Parent {
			loop.Pos = f.Pos
			if site := firstSite(f.Blocks[loop.First : loop.Last+1]); site != 0 {
				loop.Pos = p.Sites[site].Pos
			}
		}
	}
}

func firstSite(blocks []*Block) SiteID {
	for _, b := range blocks {
		if site := b.Terminator().Site; site != 0 {
			return site
		}
		for _, instr := range b.Instrs {
			if instr.Site != 0 {
				return instr.Site
			}
		}
	}
	return 0
}

// Terminator returns the block's last instruction.
func (b *Block) Terminator() *Instr { return b.Instrs[len(b.Instrs)-1] }

// IsHeader reports whether the block is the first of a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.First == b.Index }

// Index returns the place of an instruction in its block, once the program is finished.
func (i *Instr) Index() int { return int(i.ID - i.Block.Instrs[0].ID) }

// MainLoop returns the outermost Endless loop around the block, or nil.
func (b *Block) MainLoop() (main *Loop) {
	for loop := b.Loop; loop != nil; loop = loop.Parent {
		if loop.Endless {
			main = loop
		}
	}
	return main
}

// Contains reports whether b is one of the loop's blocks.
func (l *Loop) Contains(b *Block) bool { return l.First <= b.Index && b.Index <= l.Last }

// Order does the part of Finish that concerns the blocks of one function.
func (f *Function) Order() {
	reachable := reversePostorder(f.Blocks[0])
	for i, b := range reachable {
		b.Index, b.Func, b.Preds, b.Loop = i, f, b.Preds[:0], nil
	}
	for _, b := range reachable {
		for _, succ := range b.Succs {
			succ.Preds = append(succ.Preds, b)
		}
	}
	o := ordering{region: make([]int, len(reachable))}
	o.place(reachable, nil)
	f.Blocks = o.placed
	for i, b := range f.Blocks {
		b.Index = i
	}
	markEndless(f)
}

func reversePostorder(entry *Block) []*Block {
	type visit struct {
		block *Block
		left  int
	}
	var order []*Block
	seen := map[*Block]bool{entry: true}
	// Successors are taken last first, so that a "then" comes out ahead of its "else".
	for stack := []visit{{entry, len(entry.Succs)}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order, stack = append(order, top.block), stack[:len(stack)-1]
			continue
		}
		top.left--
		if next := top.block.Succs[top.left]; !seen[next] {
			seen[next] = true
			stack = append(stack, visit{next, len(next.Succs)})
		}
	}
	slices.Reverse(order)
	return order
}

// ordering lays out strongly connected components one after another, and within each
// does the same for what is left once its first block is taken away.
type ordering struct {
	placed  []*Block
	region  []int // by reverse postorder: the set of blocks that each now belongs to
	regions int
}

// place lays out blocks, which are in reverse postorder and share a region.
func (o *ordering) place(blocks []*Block, outer *Loop) {
	if len(blocks) == 0 {
		return
	}
	region := o.region[blocks[0].Index]
	for _, head := range blocks {
		if o.region[head.Index] != region {
			continue
		}
		component := o.claim(head, region)
		head.Loop = outer
		o.placed = append(o.placed, head)
		if len(component) == 1 && !slices.Contains(head.Succs, head) {
			continue
		}
		loop := &Loop{First: len(o.placed) - 1, Parent: outer}
		head.Loop = loop
		o.region[head.Index] = -1
		o.place(component[1:], loop)
		loop.Last = len(o.placed) - 1
	}
}

// claim moves the blocks of a region that reach head to a new region, and returns them in order.
func (o *ordering) claim(head *Block, region int) []*Block {
	o.regions++
	o.region[head.Index] = o.regions
	component := []*Block{head}
	for i := 0; i < len(component); i++ {
		for _, pred := range component[i].Preds {
			if o.region[pred.Index] == region {
				o.region[pred.Index] = o.regions
				component = append(component, pred)
			}
		}
	}
	slices.SortFunc(component, func(a, b *Block) int { return a.Index - b.Index })
	return component
}

func markEndless(f *Function) {
	returns := make([]bool, len(f.Blocks))
	var work []*Block
	for _, b := range f.Blocks {
		if b.Terminator().Op == Return {
			work = append(work, b)
		}
	}
	for len(work) > 0 {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; !returns[b.Index] {
			returns[b.Index] = true
			work = append(work, b.Preds...)
		}
	}
	for _, b := range f.Blocks {
		// A loop inside the main loop, or ahead of it, is not endless if it has a way out.
		if b.IsHeader() && !returns[b.Index] {
			b.Loop.Endless = !leadsOn(f, b.Loop)
		}
	}
}

// leadsOn reports whether the loop has an exit other than straight into a Halt.
func leadsOn(f *Function, loop *Loop) bool {
	for _, b := range f.Blocks[loop.First : loop.Last+1] {
		for _, succ := range b.Succs {
			if !loop.Contains(succ) && !stops(succ) {
				return true
			}
		}
	}
	return false
}

// stops reports whether b ends in a Halt, or jumps on to one. Joining blocks does not change that.
func stops(b *Block) bool {
	for b.Terminator().Op == Jump && b.Succs[0].Index > b.Index {
		b = b.Succs[0]
	}
	return b.Terminator().Op == Halt
}
