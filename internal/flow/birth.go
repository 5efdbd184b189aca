package flow

import (
	"maps"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// findBirths finds the stores that fill a new instance before its address goes anywhere. The
// bytes that they cover never show their arbitrary start, nor what an earlier one of them wrote.
// This is how a task's priority and a mutex's kind come to be known.
func (a *analysis) findBirths() {
	for _, f := range a.program.Functions {
		for _, b := range f.Blocks {
			for i, instr := range b.Instrs {
				if instr.Op != ir.Alloc {
					continue
				}
				o, born := a.objects[instr.Object], a.followBirth(instr, straightOn(b.Instrs[i+1:]))
				if o.born == nil {
					o.born = born
				} else {
					maps.DeleteFunc(o.born, func(offset int64, _ bool) bool { return !born[offset] })
				}
			}
		}
	}
}

// farthest is how many instructions a birth is followed for.
const farthest = 256

// straightOn continues the end of a block past tests whose other way only returns. It includes those returns.
func straightOn(rest []*ir.Instr) []*ir.Instr {
	for len(rest) < farthest {
		succs := rest[len(rest)-1].Block.Succs
		out := slices.IndexFunc(succs, func(b *ir.Block) bool { return b.Instrs[0].Op == ir.Return })
		if len(succs) != 2 || out < 0 || len(succs[1-out].Preds) != 1 {
			break
		}
		rest = slices.Concat(rest, succs[out].Instrs, succs[1-out].Instrs)
	}
	return rest[:min(len(rest), farthest)]
}

func (a *analysis) followBirth(alloc *ir.Instr, rest []*ir.Instr) map[int64]bool {
	type writer struct {
		instr *ir.Instr
		byte  int
	}
	offsets, writers := map[ir.Reg]int64{alloc.Dst: 0}, map[int64]writer{}
	born := map[int64]bool{}
	for _, instr := range rest {
		offset, derived := int64(0), false
		for i, arg := range instr.Args {
			if known, ok := offsets[arg.Reg]; ok && i == 0 {
				offset, derived = known, true
			} else if ok {
				return born
			}
		}
		delete(offsets, instr.Dst)
		switch {
		case !derived:
		case instr.Op == ir.Copy || instr.Op == ir.ToPointer:
			offsets[instr.Dst] = offset
		case instr.Op == ir.Add && instr.Args[1].Reg == 0:
			offsets[instr.Dst] = offset + ir.Signed(instr.Args[1].Bits, a.program.PointerBits)
		case overwrites(instr) && offset >= 0 && offset+int64(instr.Size) <= a.certainSize(alloc):
			a.births[instr] = 0
			for i := range instr.Size {
				if earlier, ok := writers[offset+int64(i)]; ok {
					a.births[earlier.instr] |= 1 << earlier.byte
				}
				writers[offset+int64(i)], born[offset+int64(i)] = writer{instr, i}, true
			}
		default:
			return born
		}
	}
	return born
}

// overwrites reports whether the instruction sets every bit of its bytes.
func overwrites(instr *ir.Instr) bool {
	return instr.Op == ir.Store || instr.Op == ir.SetBits && instr.Args[1].Reg == 0 && instr.Args[1].Bits == ir.Mask(8*instr.Size)
}

// certainSize returns a size that the instance of an Alloc has at least.
func (a *analysis) certainSize(alloc *ir.Instr) int64 {
	if o := a.objects[alloc.Object]; o.Storage == ir.Local {
		return o.Size
	}
	if alloc.Args[0].Reg != 0 {
		return 0
	}
	return int64(min(alloc.Args[0].Bits, largestObject))
}

func (o *object) writtenAtBirth(p footprint) bool {
	for offset := p.first; offset < p.end(); offset++ {
		if !o.born[offset] {
			return false
		}
	}
	return true
}
