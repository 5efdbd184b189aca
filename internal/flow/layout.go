package flow

import (
	"cmp"
	"slices"
	"sort"

	"github.com/irqcheck/irqcheck/internal/tuning"
	"github.com/irqcheck/irqcheck/ir"
)

// longestSegment bounds the work that one change, or one location, causes in straight-line code.
const longestSegment = 64

// layout is a function cut into segments. All its instances share it.
type layout struct {
	segments   []segment
	firstOf    []int32       // by block index: its first segment
	steps      []*ir.Instr   // the instructions whose outcome an instance records
	thresholds []uint64      // sorted bounds that its comparisons suggest
	locals     []ir.ObjectID // the Local objects that it allocates
	size       int
	fills      map[*ir.Instr]*fill
	strides    map[*ir.Block]*stride    // by head
	restores   map[*ir.Instr]*ir.Instr  // from a store, and from the load itself, to the load that saved its data
	wides      map[*ir.Instr]*wide      // by first piece
	anchors    map[*ir.Instr]anchor     // of the stores that are worth following as pointees
	mentions   map[*ir.Instr]ir.InstrID // see lastMention
}

// segment is a run of one block's instructions. A Call, an Assume or a terminator can only be its last.
type segment struct {
	block    *ir.Block
	instrs   []*ir.Instr
	succs    []int32
	live     []ir.Reg // at its entry
	from, to int32    // its part of layout.steps
	// causes lead, last first, to the condition that ends it; echoes are computed from what they read.
	causes, echoes []*ir.Instr
	recomputes     bool // see run.recompute
	tests          []testedAccess
}

func (s *segment) last() *ir.Instr { return s.instrs[len(s.instrs)-1] }

func (s *segment) has(instr *ir.Instr) bool {
	return s.instrs[0].ID <= instr.ID && instr.ID <= s.last().ID
}

// knows reports whether a register has a value just before an instruction of the segment.
func (s *segment) knows(reg ir.Reg, at *ir.Instr) bool {
	return slices.Contains(s.live, reg) || slices.ContainsFunc(s.instrs[:at.ID-s.instrs[0].ID], func(earlier *ir.Instr) bool { return earlier.Dst == reg })
}

func isStep(op ir.Op) bool {
	return op.IsEvent() || op == ir.Call || op == ir.Alloc || op == ir.Extent || op == ir.Self
}

func (a *analysis) newLayout(f *ir.Function) *layout {
	p := a.program
	l := &layout{firstOf: make([]int32, len(f.Blocks)), segments: make([]segment, 0, len(f.Blocks))}
	for i, b := range f.Blocks {
		l.firstOf[i] = int32(len(l.segments))
		l.cut(a, b)
	}
	marks := make([]registerMarks, len(f.Regs))
	for i := range l.segments {
		s := &l.segments[i]
		if !s.last().Op.IsTerminator() {
			s.succs = []int32{int32(i + 1)}
		} else {
			for _, succ := range s.block.Succs {
				s.succs = append(s.succs, l.firstOf[succ.Index])
			}
		}
		s.planRefinement(l, marks, int32(i+1))
		if !a.uses(tuning.TestNarrowing) {
			s.tests = nil
		}
	}
	for _, instr := range l.steps {
		if instr.Op == ir.Alloc && p.Objects[instr.Object].Storage == ir.Local {
			l.locals = append(l.locals, instr.Object)
		}
	}
	l.findLive(f)
	if a.uses(tuning.StoreForwarding) {
		l.findMentions(p)
	}
	if a.uses(tuning.PointerForwarding) {
		l.findAnchors()
	}
	if a.uses(tuning.Fills) {
		l.planFills(f)
	}
	if a.uses(tuning.Induction) {
		l.planStrides(f, a.Params.Flow.InductionBlocks)
	}
	if a.uses(tuning.SaveRestore) {
		l.planRestores(p, f)
	}
	slices.Sort(l.thresholds)
	l.thresholds = slices.Compact(l.thresholds)
	return l
}

func (l *layout) cut(a *analysis, b *ir.Block) {
	start, from := 0, int32(len(l.steps))
	var due bool
	var unbroken ir.InstrID // no cut comes before it
	l.size += len(b.Instrs)
	for i, instr := range b.Instrs {
		if isStep(instr.Op) {
			l.steps = append(l.steps, instr)
		}
		l.noteThresholds(instr)
		if w := wideAt(a.program, b.Instrs, i); w != nil && a.uses(tuning.WideAccesses) {
			setIn(&l.wides, instr, w)
			unbroken = cmp.Or(w.joiner, w.last()).ID
		}
		// Counting from the end keeps a branch together with what it tests.
		due = due || (len(b.Instrs)-1-i)%longestSegment == 0
		if due && instr.ID >= unbroken || instr.Op == ir.Call || instr.Op == ir.Assume {
			due = false
			l.segments = append(l.segments, segment{block: b, instrs: b.Instrs[start : i+1], from: from, to: int32(len(l.steps))})
			start, from = i+1, int32(len(l.steps))
		}
	}
}

func (l *layout) noteThresholds(instr *ir.Instr) {
	if instr.Op < ir.Eq || instr.Op > ir.Same {
		return
	}
	for _, arg := range instr.Args {
		if arg.Reg == 0 {
			l.thresholds = append(l.thresholds, max(arg.Bits, 1)-1, arg.Bits)
		}
		if arg.Reg == 0 && arg.Bits == 0 {
			l.thresholds = append(l.thresholds, 1) // for a counter that is tested after its decrement
		}
	}
}

// segmentOf returns the segment that holds an instruction of the function.
func (l *layout) segmentOf(instr *ir.Instr) int32 {
	first := l.firstOf[instr.Block.Index]
	rest := l.segments[first:min(int(first)+len(instr.Block.Instrs), len(l.segments))]
	return first + int32(sort.Search(len(rest), func(i int) bool { return rest[i].last().ID >= instr.ID }))
}

// stepFrom returns the first step at or after an instruction of the function.
func (l *layout) stepFrom(instr *ir.Instr) int32 {
	i, _ := slices.BinarySearchFunc(l.steps, instr.ID, func(s *ir.Instr, id ir.InstrID) int { return int(s.ID - id) })
	return int32(i)
}

// findLive narrows the registers that are live in each block down to its segments.
func (l *layout) findLive(f *ir.Function) {
	atBlock := f.Liveness()
	isLive := make([]bool, len(f.Regs))
	var live []ir.Reg
	add := func(r ir.Reg) {
		if r != 0 && !isLive[r] {
			isLive[r], live = true, append(live, r)
		}
	}
	for i := len(l.segments) - 1; i >= 0; i-- {
		s := &l.segments[i]
		if l.firstOf[s.block.Index] == int32(i) {
			s.live = atBlock[s.block.Index]
			for _, r := range live {
				isLive[r] = false
			}
			live = live[:0]
			continue
		}
		if s.last().Op.IsTerminator() {
			for _, succ := range s.block.Succs {
				for _, r := range atBlock[succ.Index] {
					add(r)
				}
			}
		}
		for _, instr := range slices.Backward(s.instrs) {
			isLive[instr.Dst] = false
			for _, arg := range instr.Args {
				add(arg.Reg)
			}
		}
		slices.Sort(live)
		live = slices.DeleteFunc(slices.Compact(live), func(r ir.Reg) bool { return !isLive[r] })
		s.live = slices.Clone(live)
	}
}
