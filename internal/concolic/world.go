package concolic

import (
	"github.com/irqcheck/irqcheck/internal/machine"
	"github.com/irqcheck/irqcheck/internal/memory"
	"github.com/irqcheck/irqcheck/internal/symbolic"
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// world is the memory, which comes to exist as it is touched.
type world struct {
	pages map[page]int // the index of its first slot
	// lastPage is the one that was last used, and lastSlot its first.
	lastPage page
	lastSlot int
	// slots has, for each byte, the index of the cell that holds it, or zero if it is untouched.
	slots trail[int32]
	cells []cell
	// read lists the cells of the assumed state that the path has read.
	read []int32
	// spotsMade counts the spots of the present path.
	spotsMade int
}

const pageSize = 16

type page struct {
	origin symbolic.Origin
	number int64
}

// cell is what one write has stored, or else a part of the state at the start.
type cell struct {
	ir.Span
	memory.Value
	writer  stepID
	assumed bool
}

func (s *world) reset() {
	if s.pages == nil {
		s.pages = map[page]int{}
	}
	clear(s.pages)
	s.lastPage = page{}
	s.slots, s.cells, s.read = trail[int32]{s.slots.items[:0], s.slots.log[:0]}, append(s.cells[:0], cell{}), s.read[:0]
}

func (s *world) slot(origin symbolic.Origin, offset int64) int {
	if key := (page{origin, offset / pageSize}); key != s.lastPage {
		s.lastPage, s.lastSlot = key, cached(s.pages, key, func() int { return s.slots.grow(pageSize) })
	}
	return s.lastSlot + int(offset%pageSize)
}

// cellAt returns the cell that holds a byte.
func (w *run) cellAt(origin symbolic.Origin, offset int64) cell {
	slot := w.slot(origin, offset)
	if w.slots.items[slot] == 0 {
		w.slots.items[slot], w.cells = int32(len(w.cells)), append(w.cells, w.initial(origin, offset))
	}
	index := w.slots.items[slot]
	if w.cells[index].assumed {
		w.read = append(w.read, index)
	}
	return w.cells[index]
}

func (w *run) byteOf(c cell, offset int64) term.Term {
	return w.b.Extract(c.Bits, w.program.ByteShift(int(offset-c.From), int(c.To-c.From)), 8)
}

// join puts the next byte in memory to the bytes before it.
func (w *run) join(before, next term.Term) term.Term {
	switch {
	case before == 0:
		return next
	case w.program.BigEndian:
		return w.b.Concat(before, next)
	default:
		return w.b.Concat(next, before)
	}
}

func (c *choice) readFrom(writer stepID) {
	if c.writers[0] == 0 {
		c.writers[0] = writer
	} else if writer != 0 {
		c.writers[1] = writer
	}
}

func (w *run) load(c *choice, at touch) (v memory.Value) {
	whole := true
	first := w.cellAt(at.origin, at.From)
	c.readFrom(first.writer)
	for offset := at.From + 1; offset < at.To; offset++ {
		slot := w.slot(at.origin, offset)
		index := w.slots.items[slot]
		whole = whole && (index == 0 && first.writer == 0 || w.cells[index] == first)
	}
	if whole && first.From == at.From && first.To == at.To {
		return first.Value
	}
	for offset := at.From; offset < at.To; offset++ {
		held := w.cellAt(at.origin, offset)
		c.readFrom(held.writer)
		v.Bits = w.join(v.Bits, w.byteOf(held, offset))
	}
	v.Origin = first.Origin
	return v
}

func (w *run) store(at touch, v memory.Value) {
	w.cells = append(w.cells, cell{Span: at.Span, Value: v, writer: w.now()})
	for offset := at.From; offset < at.To; offset++ {
		w.slots.set(w.slot(at.origin, offset), int32(len(w.cells)-1))
	}
}

func (w *run) storeBits(c *choice, at touch, mask, bits term.Term) {
	b, size := w.b, int(at.To-at.From)
	if at.Object != ir.Device || !w.isDescribed(at) {
		w.store(at, w.plain(symbolic.Blend(b, mask, bits, w.load(c, at).Bits)))
		return
	}
	device := symbolic.Device(b, w.program, func(address uint64) term.Term { return w.load(c, deviceByte(address)).Bits })
	store := machine.Store[term.Term]{Address: uint64(at.From), Size: size, Mask: mask, Data: bits}
	for i := range uint64(size) {
		device.Write(store, store.Address+i, func(target uint64, mask, bits term.Term) {
			w.store(deviceByte(target), w.plain(symbolic.Blend(b, mask, bits, device.Byte(target))))
		})
	}
}

func deviceByte(address uint64) touch {
	return touch{originOf(ir.Device), ir.Span{Object: ir.Device, From: int64(address), To: int64(address) + 1}}
}

// isDescribed reports whether the target says anything about some device bytes.
func (w *run) isDescribed(at touch) bool {
	return len(ir.Within(w.described, uint64(at.From), uint64(at.To))) > 0
}

// doubtsAll reports whether no register is taken to read back. A handler is there because the hardware has changed some,
// and finding out which takes a dead end for each.
func (w *run) doubtsAll() bool {
	return (w.Attempt > 0 || w.scouts) && !w.isReset() && w.context().Handler != nil
}

// readDevice takes a register that has been written to read back, unless that has been tried.
func (w *run) readDevice(c *choice, at touch) memory.Value {
	size, doubted := int(at.To-at.From), w.doubted[w.steps[w.now()].instr] || w.doubtsAll()
	var stored term.Term
	var stable uint64
	described := w.isDescribed(at)
	for i := range size {
		address, known := uint64(at.From)+uint64(i), ir.DeviceByte{}
		if described {
			address = w.program.Controller.Shown(address)
			known = w.program.Controller.Bytes[address]
		}
		held, bits := w.cellAt(at.origin, int64(address)), known.Control
		if held.writer != 0 && !doubted {
			bits |= ^known.Driven
		}
		c.readFrom(held.writer)
		c.steady, stable = c.steady || bits != known.Control, stable|uint64(bits)<<w.program.ByteShift(i, size)
		if described {
			stored = w.join(stored, w.byteOf(held, int64(address)))
		}
	}
	if !described && stable != 0 {
		stored = w.load(c, at).Bits
	}
	switch width := 8 * size; stable {
	case 0:
		return w.input(w.fresh(width))
	case ir.Mask(width):
		return w.plain(stored)
	default:
		return w.input(symbolic.Blend(w.b, w.b.Const(width, stable), stored, w.fresh(width)))
	}
}

func (w *run) setBits(writes []ir.Bits) {
	for _, write := range writes {
		at := deviceByte(write.Address)
		w.store(at, w.plain(symbolic.Blend(w.b, w.b.Const(8, uint64(write.Mask)), w.b.Const(8, uint64(write.Value)), w.byteOf(w.cellAt(at.origin, at.From), at.From))))
	}
}

// controller returns the state of the interrupt hardware. It adds to a blame what is read of it.
func (w *run) controller(b *blame) symbolic.Controller {
	return symbolic.Controller{Controller: &w.program.Controller, Terms: w.b, Byte: func(address uint64) term.Term {
		held := w.cellAt(originOf(ir.Device), int64(address))
		b.steps, b.reads = append(b.steps, blamed{held.writer, byValue}), append(b.reads, read{since: held.writer, span: held.Span})
		return w.byteOf(held, int64(address))
	}}
}

func (w *run) input(bits term.Term) memory.Value {
	w.steps[w.now()].input = bits
	return w.plain(bits)
}

// alloc makes an instance. Its bytes are zero, as those of a witness are unless it says otherwise.
func (w *run) alloc(object *ir.Object) memory.Value {
	w.allocations++
	return memory.Value{Bits: w.b.Const(w.program.PointerBits, object.Address), Origin: symbolic.NewOrigin(object.ID, w.allocations, 0).Term(w.b)}
}

func (w *run) extent(address memory.Value) uint64 {
	object := w.program.Objects[symbolic.Origin(w.fix(address.Origin)).Object()]
	if object == nil || object.ReadOnly {
		return 0
	}
	return uint64(object.Size) - min(uint64(object.Size), w.fix(address.Bits)-object.Address)
}
