package platform

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

func (l *loader) addSite(site ir.Site) ir.SiteID {
	l.program.Sites = append(l.program.Sites, site)
	return ir.SiteID(len(l.program.Sites) - 1)
}

// beside returns an instruction without operands that stands at the same place as another.
func (l *loader) beside(other *ir.Instr, op ir.Op) *ir.Instr {
	return &ir.Instr{Op: op, Site: l.addSite(ir.Site{Pos: l.program.Sites[other.Site].Pos})}
}

// address returns a constant pointer into an object.
func (l *loader) address(id ir.ObjectID, offset uint64) ir.Operand {
	pointer := ir.Const(l.program.PointerBits, l.program.Objects[id].Address+offset)
	pointer.Origin = id
	return pointer
}

// deviceWrite is what a write at a constant address does to one device byte.
type deviceWrite struct {
	address uint64
	// written has the bits that it may write, and ones and zeros those that it may give that value.
	written, ones, zeros uint8
}

// deviceWrites returns the bytes that an instruction writes at a constant address of the device.
func (l *loader) deviceWrites(instr *ir.Instr) []deviceWrite {
	if instr.Op != ir.Store && instr.Op != ir.SetBits || instr.Args[0].Origin != ir.Device {
		return nil
	}
	written, ones, zeros := ^uint64(0), ^uint64(0), ^uint64(0)
	if instr.Op == ir.SetBits && instr.Args[1].Reg == 0 {
		written = instr.Args[1].Bits
	}
	if value := instr.Args[len(instr.Args)-1]; value.Reg == 0 {
		ones, zeros = value.Bits, ^value.Bits
	}
	writes := make([]deviceWrite, instr.Size)
	for i := range writes {
		shift := l.program.ByteShift(i, instr.Size)
		writes[i] = deviceWrite{instr.Args[0].Bits + uint64(i),
			uint8(written >> shift), uint8(written & ones >> shift), uint8(written & zeros >> shift)}
	}
	return writes
}

// mayOpen reports whether the write can give some bit of a gate the value that opens it.
func (w deviceWrite) mayOpen(gate ir.Bits) bool {
	return w.address == gate.Address && gate.Mask&(w.ones&gate.Value|w.zeros&^gate.Value) != 0
}

// definition returns the instruction, earlier in the block of its use, that gives a register its
// value, looking through copies. It returns nil if there is none.
func definition(value ir.Operand, use *ir.Instr) *ir.Instr {
	before := use.Block.Instrs[:use.Index()]
	for _, instr := range slices.Backward(before) {
		switch {
		case value.Reg == 0:
			return nil
		case instr.Dst != value.Reg:
		case instr.Op == ir.Copy || instr.Op == ir.ToPointer:
			value = instr.Args[0]
		default:
			return instr
		}
	}
	return nil
}
