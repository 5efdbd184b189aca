package ir

import "slices"

// Liveness lists in rising order, by block index, the registers that may be read from the
// entry of the block on before they are set.
type Liveness [][]Reg

// Has reports whether r is live at the entry of b.
func (l Liveness) Has(b *Block, r Reg) bool {
	_, found := slices.BinarySearch(l[b.Index], r)
	return found
}

// Liveness follows each register back from its uses, so that its cost is that of reading the
// function and writing the result. A register that one block keeps to itself costs nothing more.
func (f *Function) Liveness() Liveness {
	used, defined := f.mentions()
	live := make(Liveness, len(f.Blocks))
	setsIt := make([]Reg, len(f.Blocks)) // marks the blocks that set the register in hand
	var work []*Block
	for r := Reg(1); int(r) < len(f.Regs); r++ {
		for at := defined.head[r]; at != 0; at = defined.links[at].next {
			setsIt[defined.links[at].block] = r
		}
		for at := used.head[r]; at != 0; at = used.links[at].next {
			work = append(work, f.Blocks[used.links[at].block])
		}
		for len(work) > 0 {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			if regs := live[b.Index]; len(regs) > 0 && regs[len(regs)-1] == r {
				continue
			}
			live[b.Index] = append(live[b.Index], r)
			for _, pred := range b.Preds {
				if setsIt[pred.Index] != r {
					work = append(work, pred)
				}
			}
		}
	}
	return live
}

// blockLists holds a list of block indices for each register, the latest first.
type blockLists struct {
	head  []int32
	links []blockLink // entry 0 ends every list
}

type blockLink struct{ block, next int32 }

func (l *blockLists) endsWith(r Reg, b *Block) bool {
	return l.head[r] != 0 && int(l.links[l.head[r]].block) == b.Index
}

func (l *blockLists) add(r Reg, b *Block) {
	if r != 0 && !l.endsWith(r, b) {
		l.links = append(l.links, blockLink{int32(b.Index), l.head[r]})
		l.head[r] = int32(len(l.links) - 1)
	}
}

// mentions finds the blocks that read each register before they set it, and those that set it.
func (f *Function) mentions() (used, defined blockLists) {
	used = blockLists{make([]int32, len(f.Regs)+1), make([]blockLink, 1)}
	defined = blockLists{make([]int32, len(f.Regs)+1), make([]blockLink, 1, len(f.Regs)+1)}
	for _, b := range f.Blocks {
		for _, instr := range b.Instrs {
			for _, arg := range instr.Args {
				if !defined.endsWith(arg.Reg, b) {
					used.add(arg.Reg, b)
				}
			}
			defined.add(instr.Dst, b)
		}
	}
	return used, defined
}

// At returns the registers that are live just before an instruction.
func (l Liveness) At(at *Instr) []Reg {
	var live []Reg
	for _, succ := range at.Block.Succs {
		live = append(live, l[succ.Index]...)
	}
	for _, instr := range slices.Backward(at.Block.Instrs) {
		live = slices.DeleteFunc(live, func(reg Reg) bool { return reg == instr.Dst })
		for _, arg := range instr.Args {
			if arg.Reg != 0 {
				live = append(live, arg.Reg)
			}
		}
		if instr == at {
			break
		}
	}
	slices.Sort(live)
	return slices.Compact(live)
}
