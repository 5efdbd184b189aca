package flow

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/ir"
)

// A small machine moves a pointer or an index in pieces. Taken byte by byte, a few neighbouring values
// become hundreds, so the analysis takes such an access as a whole, and mixes bytes only where it can tear.

// wide is an access of at most 8 bytes in several pieces.
type wide struct {
	pieces []*ir.Instr
	size   int
	// whole is the register that has all its bits, if any does: that from which the pieces of a store
	// are cut, or that in which joiner puts those of a load together.
	whole  ir.Reg
	joiner *ir.Instr
	cutter *ir.Instr // one that reads it for a store
}

// farthestShift is how many instructions from an access its pieces are cut or joined, at most.
const farthestShift = 32

// wideAt returns the access whose first piece is an instruction of a block, if there is one.
func wideAt(p *ir.Program, instrs []*ir.Instr, first int) *wide {
	head := instrs[first]
	w := &wide{size: head.Size + head.After}
	if head.After == 0 || head.Before > 0 || w.size > 8 || head.Op == ir.SetBits {
		return nil
	}
	for done := 0; done < w.size; {
		piece := instrs[first+len(w.pieces)]
		if piece.Op != head.Op || piece.Site != head.Site || piece.Before != done {
			return nil
		}
		w.pieces, done = append(w.pieces, piece), done+piece.Size
	}
	if rest := instrs[first+len(w.pieces):]; head.Op == ir.Load {
		w.findJoiner(p, rest[:min(len(rest), farthestShift)])
	} else {
		w.findSource(p, instrs[max(first-farthestShift, 0):first])
	}
	return w
}

func (w *wide) last() *ir.Instr { return w.pieces[len(w.pieces)-1] }

// findJoiner follows the pieces of a load through the instructions that extend, shift and join them.
func (w *wide) findJoiner(p *ir.Program, after []*ir.Instr) {
	type share struct {
		pieces int    // a bit for each that the register holds
		shift  uint64 // that they have yet to undergo
	}
	shares := map[ir.Reg]share{}
	for i, piece := range w.pieces {
		shares[piece.Dst] = share{1 << i, p.BitOffset(piece.Before, piece.After)}
	}
	delete(shares, 0)
	for _, instr := range after {
		if !instr.Op.IsPure() {
			return
		}
		last := instr.Args[len(instr.Args)-1]
		x, y, made := shares[instr.Args[0].Reg], shares[last.Reg], share{}
		switch {
		case x.pieces == 0 || instr.Block.Func.Regs[instr.Dst].Width != 8*w.size:
		case instr.Op == ir.ZExt:
			made = x
		case instr.Op == ir.Shl && last.Reg == 0 && last.Bits == x.shift:
			made = share{pieces: x.pieces}
		case instr.Op == ir.Or && y.pieces != 0 && x.shift == 0 && y.shift == 0:
			made = share{pieces: x.pieces | y.pieces}
		}
		if shares[instr.Dst] = made; made == (share{pieces: 1<<len(w.pieces) - 1}) {
			w.whole, w.joiner = instr.Dst, instr
			return
		}
	}
}

// findSource looks for the register that all pieces of a store are cut from.
func (w *wide) findSource(p *ir.Program, before []*ir.Instr) {
	setter := func(reg ir.Reg, end int) int {
		for end--; end >= 0 && before[end].Dst != reg; {
			end--
		}
		return end
	}
	var source ir.Operand
	for i, piece := range w.pieces {
		at := setter(piece.Args[1].Reg, len(before))
		if at < 0 || before[at].Op != ir.Trunc {
			return
		}
		if shift := p.BitOffset(piece.Before, piece.After); shift != 0 {
			at = setter(before[at].Args[0].Reg, at)
			if at < 0 || before[at].Op != ir.LShr || before[at].Args[1].Reg != 0 || before[at].Args[1].Bits != shift {
				return
			}
		}
		from := before[at].Args[0]
		if i > 0 && from != source || int(from.Width) != 8*w.size || setter(from.Reg, len(before)) >= at {
			return
		}
		source, w.cutter = from, before[at]
	}
	w.whole = source.Reg
}

// transit is the wide access that a run is in the middle of, or has just made.
type transit struct {
	*wide
	address, value value.Value
}

// beginWide takes an access as a whole from its first piece on, if all its pieces are valid or none.
func (r *run) beginWide(instr *ir.Instr, s *step) {
	if instr.Before > 0 && r.transit.wide != nil && slices.Contains(r.transit.pieces, instr) {
		return
	}
	if r.transit = (transit{}); instr.After == 0 {
		return
	}
	w := r.in.layout.wides[instr]
	if w == nil || slices.ContainsFunc(s.address.Parts, func(part value.Part) bool {
		_, _, all := r.reach(part, w.size)
		return !all || part.Object == ir.Device
	}) {
		return
	}
	if instr.Op == ir.Load {
		r.transit = transit{w, s.address, r.loadStep(instr, s, w.size)}
	} else if data, ok := r.wholeData(w); ok {
		r.transit = transit{w, s.address, data}
	}
}

// wholeData returns what a wide store writes, unless its bytes may differ in origin.
func (r *run) wholeData(w *wide) (value.Value, bool) {
	if slices.ContainsFunc(w.pieces, func(piece *ir.Instr) bool { return r.births[piece] != 0 }) {
		return value.Value{}, false
	}
	if w.whole != 0 && r.segment.has(w.cutter) {
		return r.regs[w.whole], true
	}
	var bytes []value.Value
	for _, piece := range w.pieces {
		data, origin := r.operand(piece.Args[1]), piece.Args[1].Origin
		if origin != w.pieces[0].Args[1].Origin || origin == 0 && len(data.Parts) > 0 {
			return value.Value{}, false
		}
		for i := range piece.Size {
			bytes = append(bytes, r.byteOf(data, i, piece.Size))
		}
	}
	return r.assemble(w.size, func(offset int) value.Value { return bytes[offset] }), true
}

// pieceOf returns the part of the whole value that one piece of a load gives.
func (r *run) pieceOf(piece *ir.Instr) value.Value {
	return bitsOf(r.transit.value, 8*r.transit.size, r.program.BitOffset(piece.Before, piece.After), 8*piece.Size)
}

// bitsOf returns the width bits from a position up of a value that has so many in all.
func bitsOf(v value.Value, all int, position uint64, width int) value.Value {
	if all == width {
		return v
	}
	shift := value.Exactly(all, position)
	return v.Map(func(n value.Number) value.Number { return value.Compute(ir.LShr, all, n, shift).Resize(width) })
}

// splits reports whether another context may run between the pieces of the access under way.
func (r *run) splits() bool { return r.transit.wide != nil && r.gap.company() != 0 }
