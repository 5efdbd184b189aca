package flow

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/race"
	"github.com/irqcheck/irqcheck/ir"
)

// One pointer that may be anything overwrites every mask and every other pointer that it meets. Where
// that makes the fixed point costly, it also leaves nothing to prove, and more candidates than any
// search can decide. The analysis then starts again, assuming that the program keeps to the rules of C.
// That hides nothing: what the assumption excludes is an Omission, and each overrun stays a candidate.

// discipline is the state of that assumption.
type discipline struct {
	disciplined bool
	stray       ir.SiteID // the first write that seemed to go anywhere
	strays      int       // how often any has
}

var errStray = errors.New("a pointer may be anything")

// Assumption says what the facts take for granted about pointers. It is empty if nothing.
func (f *Facts) Assumption() string {
	if !f.disciplined {
		return ""
	}
	site := &f.Program.Sites[f.stray]
	return fmt.Sprintf("the address of %s at %s:%d could not be bounded, so the whole check assumes that indices stay within their arrays, "+
		"that no overrun or invalid read makes a pointer, and that an address that is unbounded or near null touches no register", site.Text, site.Pos.File, site.Pos.Line)
}

// assumed returns what stands for the executions that break the assumption.
func (f *Facts) assumed() []Omission {
	if !f.disciplined {
		return nil
	}
	return []Omission{{
		Kind: race.Unsupported, Sites: []ir.SiteID{f.stray},
		Reason: fmt.Sprintf("the address of %s could not be bounded, so what a write through a stray pointer may do is not checked", f.Program.Sites[f.stray].Text),
	}}
}

// isSwamped reports whether a stray write has made the fixed point too costly to go on with.
func (a *analysis) isSwamped() bool {
	limits := &a.Params.Flow
	return a.stray != 0 && !a.disciplined && a.work > limits.StrayWork &&
		(a.strays > limits.StrayWrites || a.work > limits.StrayWorkPerInstr*len(a.program.Instrs))
}

// isUnbounded reports whether a pointer may be at far more device addresses than any table of registers has.
func isUnbounded(part value.Part) bool {
	lo, hi := part.Bits.Bounds()
	return part.Object == ir.Device && hi-lo >= ir.Mask(part.Bits.Width)/2
}

// isNearNull reports whether numbers are a null pointer plus an offset, on a chip that has no registers there.
func isNearNull(n value.Number) bool {
	const page = 1 << 12
	return n.Width >= 32 && n.Start < page && n.Span < page
}

// noteStray looks for a write that may hit any register, or any byte of the records of several tasks.
func (r *run) noteStray(instr *ir.Instr, address value.Value) {
	if r.disciplined {
		return
	}
	records := 0
	for _, part := range address.Parts {
		if r.objects[part.Object].isRecord && part.Bits.Span >= ir.Mask(part.Bits.Width)/2 {
			records++
		}
		if records > 1 || isUnbounded(part) {
			r.stray, r.strays = cmp.Or(r.stray, instr.Site), r.strays+1
			return
		}
	}
}

// tame leaves of an address what the assumption allows. What is unbounded becomes invalid.
func (a *analysis) tame(address value.Value) value.Value {
	if a.disciplined && len(address.Parts) > 0 && isUnbounded(address.Parts[0]) {
		return value.Value{Plain: address.Plain.Join(address.Parts[0].Bits), Parts: address.Parts[1:]}
	}
	return address
}

// index returns the sum of an array's address and an offset. What would leave the object becomes
// one address without origin, so that an access through it is invalid and yet overwrites nothing.
func (f *frame) index(instr *ir.Instr, width int, array, offset value.Value) value.Value {
	allowed := withinArray(instr, offset)
	sum := value.Apply(ir.Add, width, array, allowed)
	if allowed.Equal(offset) {
		return sum
	}
	// The limit may stop short of the array's end by the element that is about to be accessed.
	size := elementSize(instr)
	for _, part := range value.Apply(ir.Add, width, array, offset).Parts {
		o := f.origins[part.Object]
		if _, hi := part.Bits.Plus(-o.Address).Bounds(); o.ID != ir.Device && (hi >= uint64(o.Size) || uint64(o.Size)-hi < size) {
			sum.Plain = sum.Plain.Join(value.Exactly(width, o.Address+uint64(o.Size)))
			break
		}
	}
	return sum
}

// withinArray leaves of the offset that an Add applies what C allows, unless that is nothing.
func withinArray(instr *ir.Instr, offset value.Value) value.Value {
	size := elementSize(instr)
	elements := value.Compute(ir.Mul, int(instr.Args[1].Width), value.Between(int(instr.Args[1].Width), 0, uint64(instr.Limit)/size), value.Exactly(int(instr.Args[1].Width), size))
	if allowed := elements.Meet(offset.Plain); !allowed.Empty() {
		return value.Of(allowed)
	}
	return offset
}

// elementSize returns the factor by which the offset of an Add has just been multiplied, or 1.
func elementSize(add *ir.Instr) uint64 {
	if at := add.Index(); at > 0 {
		if mul := add.Block.Instrs[at-1]; mul.Op == ir.Mul && mul.Dst == add.Block.Instrs[at].Args[1].Reg && mul.Args[1].Reg == 0 {
			return max(mul.Args[1].Bits, 1)
		}
	}
	return 1
}

// isOverrun reports whether an access that may leave its object is taken to carry no pointer. That
// spares small objects and the heap, through which queues copy items of any size.
func (a *analysis) isOverrun(o *object, p footprint, bounded bool) bool {
	if !a.disciplined || p.exact() {
		return false
	}
	return o.Storage == ir.Fixed || !bounded && o.Storage == ir.Static && o.Size > int64(a.program.PointerBits/8)
}

// makesPointers reports whether a load of a pointer is to see a write.
func (w *write) makesPointers() bool { return w.exact() || len(w.Parts) > 0 || w.Plain.Is(0) }

func (r *run) isPointer(instr *ir.Instr) bool {
	shape := r.program.Sites[instr.Site].Shape
	return shape != nil && shape.Kind == ir.Pointer
}

// findGarbage lets the loads go on that have found nothing valid to read, and reports whether there are any.
func (a *analysis) findGarbage() (found bool) {
	if !a.disciplined {
		return false
	}
	for _, in := range a.live {
		for instr, s := range in.reachedSteps {
			if instr.Op == ir.Load && s.result.Empty() && !s.garbage {
				s.garbage, found = true, true
				a.schedule(place{in, in.layout.segmentOf(instr)})
			}
		}
	}
	return found
}
