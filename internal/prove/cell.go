package prove

import (
	"slices"

	"github.com/irqcheck/irqcheck/internal/flow"
	"github.com/irqcheck/irqcheck/internal/flow/value"
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/ir"
)

// cell is some bytes of memory that a slice can follow as one value.
type cell struct {
	ir.Span
	writers []*ir.Instr
	// isFlag is set if it is only given constants, or has bits set and cleared.
	isFlag bool
	// tallies is set if it is no flag, has a wide range, and only handlers write it.
	tallies bool
	// invariant is what it may ever hold, and atReset what it holds first. Empty stands for anything.
	invariant, atReset value.Value
}

// cellAt returns the cell that a read always reads, or nil if there is none worth following.
func (x *index) cellAt(read *ir.Instr) *cell {
	targets, size := x.Targets(read), int64(sizeOf(read))
	if len(targets) != 1 || targets[0].To-targets[0].From != int64(read.Before+read.After)+size {
		return nil
	}
	from := targets[0].From + int64(read.Before)
	return x.cells.Get(ir.Span{Object: targets[0].Object, From: from, To: from + size}, x.newCell)
}

func sizeOf(instr *ir.Instr) int {
	if instr.Op == ir.Wait {
		return 1
	}
	return instr.Size
}

func (x *index) newCell(span ir.Span) *cell {
	if span.Object == ir.Device || span.To > x.Lasting(span.Object) || slices.ContainsFunc(x.records, span.Overlaps) {
		return nil
	}
	c := &cell{Span: span, writers: x.writersOf(span)}
	// The order of weak atomics is not that of the program.
	if slices.ContainsFunc(x.touchersOf(span), func(instr *ir.Instr) bool { return x.site(instr).Weak }) {
		return nil
	}
	c.invariant = x.contentOf(span).Set
	c.atReset, c.isFlag = c.invariant, !slices.ContainsFunc(c.writers, x.counts)
	c.tallies = !c.isFlag && c.invariant.Plain.Span > widestCount && !slices.ContainsFunc(x.Contexts, func(writer *flow.Context) bool {
		return writer.Handler == nil && x.Writers(span).Has(writer.ID)
	})
	if o := x.Program.Objects[span.Object]; o.Storage == ir.Static && !o.Arbitrary {
		c.atReset = x.initial(o, span)
	}
	if c.invariant.Single() {
		return nil
	}
	return c
}

// counts reports whether a write may store a computed number, or is one piece of a wider access.
func (x *index) counts(write *ir.Instr) bool {
	if write.Op != ir.Store {
		return false
	}
	return write.Before+write.After > 0 && write.Args[1].Reg != 0 ||
		slices.ContainsFunc(x.graph.SliceOf(write, write.Args[1]), func(instr *ir.Instr) bool {
			return instr.Op >= ir.Add && instr.Op <= ir.SRem || instr.Op.IsFloat()
		})
}

func (x *index) initial(o *ir.Object, span ir.Span) value.Value {
	size, word := int(span.To-span.From), uint64(0)
	for i := range min(size, len(o.Init)-int(span.From)) {
		word |= uint64(o.Init[int(span.From)+i]) << x.Program.ByteShift(i, size)
	}
	return x.constant(ir.Operand{Width: uint8(8 * size), Bits: word, Origin: o.Pointers[span.From]})
}

func (x *index) constant(arg ir.Operand) value.Value {
	n := value.Exactly(int(arg.Width), arg.Bits)
	if arg.Origin != 0 {
		return value.Into(x.Program.Objects[arg.Origin], n)
	}
	return value.Of(n)
}

// controlBits is some of the control bits of one device byte.
type controlBits struct {
	address uint64
	mask    uint8
}

func deviceByte(address uint64) ir.Span {
	return ir.Span{Object: ir.Device, From: int64(address), To: int64(address) + 1}
}

// changersOf returns the instructions that may change one of the bits.
func (x *index) changersOf(bits controlBits) []*ir.Instr {
	return x.controlWriters.Get(bits, func(bits controlBits) []*ir.Instr {
		found := slices.Clone(x.byOp[ir.Unsupported])
		for _, alias := range x.aliases[bits.address] {
			for _, instr := range x.writersOf(deviceByte(alias)) {
				if x.writtenBits(instr, alias, bits.address)&bits.mask != 0 {
					found = append(found, instr)
				}
			}
		}
		return found
	})
}

// writtenBits returns the bits of a device byte that a write to a port may change, as far as its constants tell.
func (x *index) writtenBits(instr *ir.Instr, port, target uint64) (bits uint8) {
	if !instr.Op.IsAccess() || instr.Args[0].Reg != 0 {
		return 0xff
	}
	width := 8 * instr.Size
	constant := func(arg ir.Operand) value.Number {
		if arg.Reg != 0 {
			return value.Any(width)
		}
		return value.Exactly(width, arg.Bits&ir.Mask(width))
	}
	store := machine.Store[value.Number]{Address: instr.Args[0].Bits, Size: instr.Size, Mask: value.Any(width), Data: constant(instr.Args[len(instr.Args)-1])}
	if instr.Op == ir.SetBits {
		store.Mask = constant(instr.Args[1])
	}
	if port-store.Address < uint64(instr.Size) {
		machine.Sets(x.Program, nil).Write(store, port, func(address uint64, mask, _ value.Number) {
			if address == target {
				bits |= ^uint8(mask.Zeros)
			}
		})
	}
	return bits
}
