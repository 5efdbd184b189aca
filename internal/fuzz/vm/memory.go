package vm

import (
	"encoding/binary"
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

// value is the content of a register.
type value struct {
	bits   uint64
	origin origin
	label  label
}

// origin is an ObjectID, or beyond those the number of a further instance.
type origin int32

const device = origin(ir.Device)

// slot is the index of a byte in a machine's memory. Zero is none.
type slot = int32

// instance is where an object lies. The byte before a dynamic one says whether it is alive.
type instance struct {
	address           uint64
	base, size        slot
	object            ir.ObjectID
	dynamic, readOnly bool
}

const (
	pageSize = 64
	// mostMemory is the limit, in bytes, on variables, allocations and device registers together.
	mostMemory = 1 << 21
)

// layout is the memory at reset.
type layout struct {
	instances []instance // by ObjectID
	end       slot
	devices   map[uint64]slot // the first of each page, by its number
	// described has, by slot, what the target says of the device bytes that come first.
	described []ir.DeviceByte
}

func (l *layout) layOut(program *ir.Program) bool {
	l.layOutDevices(&program.Controller)
	l.instances = make([]instance, len(program.Objects))
	for _, o := range program.Objects[1:] {
		in := instance{address: o.Address, object: o.ID, dynamic: o.IsDynamic(), readOnly: o.ReadOnly}
		if o.Storage == ir.Static || o.Storage == ir.Local {
			if o.Size >= mostMemory-int64(l.end) {
				return false
			}
			in.base, in.size = l.end+1, slot(o.Size)
			l.end = in.base + in.size
		}
		l.instances[o.ID] = in
	}
	return true
}

// page is a part of a snapshot. It does not change.
type page struct {
	bytes   [pageSize]byte
	origins [pageSize]origin
	notes   [pageSize]*Notes
}

var blank = &page{}

// memory is flat, and remembers which of its pages differ from those of a snapshot.
type memory struct {
	bytes   []byte
	origins []origin
	labels  []label
	notes   []*Notes
	// pages has nil for each that has been changed.
	pages     []*page
	bigEndian bool
}

// reach makes sure that some bytes exist, with room to read a whole word at the last.
func (m *memory) reach(end slot) {
	for len(m.bytes) < int(end)+8 {
		m.bytes, m.origins = append(m.bytes, blank.bytes[:]...), append(m.origins, blank.origins[:]...)
		m.labels, m.notes = append(m.labels, make([]label, pageSize)...), append(m.notes, blank.notes[:]...)
		m.pages = append(m.pages, blank)
	}
}

func (m *memory) save() []*page {
	for i, p := range m.pages {
		if from := i * pageSize; p == nil {
			m.pages[i] = &page{[pageSize]byte(m.bytes[from:]), [pageSize]origin(m.origins[from:]), [pageSize]*Notes(m.notes[from:])}
		}
	}
	return slices.Clone(m.pages)
}

func (m *memory) restore(pages []*page) {
	m.reach(slot(len(pages)*pageSize - 8))
	for i, have := range m.pages {
		want := blank
		if i < len(pages) {
			want = pages[i]
		}
		if from := i * pageSize; have != want {
			copy(m.bytes[from:], want.bytes[:])
			copy(m.origins[from:], want.origins[:])
			copy(m.notes[from:], want.notes[:])
			clear(m.labels[from : from+pageSize])
			m.pages[i] = want
		}
	}
}

func (m *memory) touch(at slot) {
	if p := &m.pages[uint32(at)/pageSize]; *p != nil {
		*p = nil
	}
}

func (m *memory) bits(at slot, size int) uint64 {
	if m.bigEndian {
		return binary.BigEndian.Uint64(m.bytes[at:]) >> ((64 - 8*size) & 63)
	}
	return binary.LittleEndian.Uint64(m.bytes[at:]) & (^uint64(0) >> ((64 - 8*size) & 63))
}

func (m *memory) read(at slot, size int) value {
	return value{m.bits(at, size), m.origins[at], m.labels[at]}
}

func (r *Machine) write(at slot, size int, v value) {
	r.touch(at)
	r.touch(at + slot(size) - 1)
	if r.bigEndian {
		v.bits = reversed(v.bits, size)
	}
	for end := at + slot(size); at < end; at, v.bits = at+1, v.bits>>8 {
		r.digest += (v.bits&0xff - uint64(r.bytes[at])) * scramble(uint64(at))
		r.bytes[at], r.origins[at], r.labels[at] = byte(v.bits), v.origin, v.label
	}
}

func scramble(x uint64) uint64 {
	x *= 0x9E3779B97F4A7C15
	return x ^ x>>29
}

func (r *Machine) instance(o origin) *instance {
	if extra := int(o) - len(r.instances); extra >= 0 {
		return &r.extras[extra]
	}
	return &r.instances[o]
}

// locate returns the slot at an address outside the device, or zero if so many bytes there are invalid.
func (r *Machine) locate(address *value, size int, writes bool) slot {
	in := r.instance(address.origin)
	offset := (address.bits - in.address) & r.addressMask
	if offset >= uint64(in.size) || slot(offset)+slot(size) > in.size || writes && in.readOnly || in.dynamic && r.bytes[in.base-1] == 0 {
		return 0
	}
	return in.base + slot(offset)
}

// claim returns the first of so many new bytes. If there is no room, the run ends.
func (r *Machine) claim(size uint64) slot {
	if size >= uint64(mostMemory-r.end) {
		r.halted = true
		return 0
	}
	r.end += slot(size)
	r.reach(r.end)
	return r.end - slot(size)
}

// allocate uses a local's dead instance again, so a dangling pointer may come back to life. The replay would tell.
func (r *Machine) allocate(object *ir.Object, size uint64) value {
	id := origin(object.ID)
	if object.Storage == ir.Local {
		size = uint64(object.Size)
	}
	if object.Storage == ir.Heap || r.bytes[r.instances[id].base-1] != 0 {
		r.work += len(r.extras)
		extra := slices.IndexFunc(r.extras, func(in instance) bool {
			return in.object == object.ID && uint64(in.size) == size && r.bytes[in.base-1] == 0 && object.Storage == ir.Local
		})
		if extra < 0 {
			in := instance{address: object.Address, base: r.claim(min(size, mostMemory)+1) + 1, size: slot(size), object: object.ID, dynamic: true}
			if extra, r.extras = len(r.extras), append(slices.Clip(r.extras), in); r.halted {
				return value{}
			}
		}
		id = origin(len(r.instances) + extra)
	}
	in := r.instance(id)
	r.write(in.base-1, 1, value{bits: 1})
	if object.Storage == ir.Local {
		r.locals = append(r.locals, id)
		r.work += int(size) / 8
		for at := in.base; at < in.base+in.size; at++ {
			if r.bytes[at] != 0 || r.origins[at] != 0 || r.labels[at] != 0 || r.notes[at] != nil {
				r.write(at, 1, value{})
				r.notes[at] = nil
			}
		}
	}
	return value{bits: object.Address, origin: id}
}

// kill ends the life of an instance, and reports whether it had one.
func (r *Machine) kill(o origin) bool {
	in := r.instance(o)
	alive := in.dynamic && in.base != 0 && r.bytes[in.base-1] != 0
	if alive {
		r.write(in.base-1, 1, value{})
	}
	return alive
}

func (r *Machine) extent(address *value) uint64 {
	in := r.instance(address.origin)
	if in.readOnly {
		return 0
	}
	return uint64(in.size) - min(uint64(in.size), (address.bits-in.address)&r.addressMask)
}
