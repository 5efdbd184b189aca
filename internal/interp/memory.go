package interp

import (
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/witness"
)

// instanceID is the ObjectID of an object that has one instance only. The other
// instances are numbered after all the objects.
type instanceID int32

const device = instanceID(ir.Device)

type value struct {
	bits   uint64
	origin instanceID
}

func truth(holds bool) value {
	if holds {
		return value{bits: 1}
	}
	return value{}
}

// same is pointer equality.
func same(x, y value) bool {
	return x.bits == y.bits && (x.origin == y.origin || x.origin == 0 || y.origin == 0)
}

// place is one byte of an instance.
type place struct {
	instance instanceID
	offset   int64
}

func (p place) plus(bytes int) place { return place{p.instance, p.offset + int64(bytes)} }

// cell is one byte of memory.
type cell struct {
	origin  instanceID
	bits    uint8
	set     bool // if not, the byte has its initial value
	written bool // by the program
}

// instance is one Local or Heap instance.
type instance struct {
	name  witness.Instance
	size  int64
	alive bool
	freed note // the Free of a Heap instance
}

// dynamic returns nil unless id is a Local or Heap instance.
func (m *machine) dynamic(id instanceID) *instance {
	if i := int(id) - len(m.program.Objects); i >= 0 {
		return &m.instances[i]
	}
	return nil
}

func (m *machine) name(id instanceID) witness.Instance {
	if in := m.dynamic(id); in != nil {
		return in.name
	}
	return witness.Instance{Object: ir.ObjectID(id)}
}

// object returns nil for no instance.
func (m *machine) object(id instanceID) *ir.Object { return m.program.Objects[m.name(id).Object] }

func (m *machine) size(id instanceID) int64 {
	if in := m.dynamic(id); in != nil {
		return in.size
	}
	return m.program.Objects[id].Size
}

func (m *machine) export(v value) witness.Value {
	return witness.Value{Bits: v.bits, Origin: m.name(v.origin)}
}

func (m *machine) location(at place) Location { return Location{m.name(at.instance), at.offset} }

func hasInstances(o *ir.Object) bool { return o.Storage == ir.Local || o.Storage == ir.Heap }

// lookUp returns the instance of that name, or zero.
func (m *machine) lookUp(name witness.Instance) instanceID {
	if o := m.program.Objects[name.Object]; o == nil || !hasInstances(o) {
		return instanceID(name.Object)
	}
	for i := range m.instances {
		if m.instances[i].name == name {
			return instanceID(len(m.program.Objects) + i)
		}
	}
	return 0
}

func (m *machine) newInstance(name witness.Instance) instanceID {
	m.instances = append(m.instances, instance{name: name})
	return instanceID(len(m.program.Objects) + len(m.instances) - 1)
}

func (m *machine) allocate(a *activation, instr *ir.Instr) value {
	o := m.program.Objects[instr.Object]
	name := witness.Instance{Object: o.ID, Activation: a.number}
	if m.counting {
		name.Count = a.counts.allocate(o.ID)
	}
	if d := m.skipper.recorded(); d != nil {
		d.allocations = append(d.allocations, counted[ir.ObjectID]{o.ID, 1})
	}
	id, mentioned := m.named[name]
	if mentioned {
		m.skipper.abandon()
	} else {
		id = m.newInstance(name)
	}
	in := m.dynamic(id)
	in.alive, in.size = true, o.Size
	if o.Storage == ir.Heap {
		in.size = int64(min(a.operand(instr.Args[0]).bits, ir.Mask(63)))
	} else {
		a.locals = append(a.locals, id)
	}
	m.world.allocated(m, id)
	return value{o.Address, id}
}

func (m *machine) kill(id instanceID) {
	in := m.dynamic(id)
	in.alive = false
	m.memory.forget(id, in.size)
	m.noticeDeath(id, in.size)
}

// resolve says where an address points, valid or not.
func (m *machine) resolve(address value) place {
	if address.origin == 0 {
		return place{0, int64(address.bits)}
	}
	// A stretch knows nothing of the instances that were there before it.
	if i := int(address.origin) - len(m.program.Objects); i >= 0 && m.skipper.recorded() != nil && i < m.skipper.began.instances {
		m.skipper.abandon()
	}
	offset := (address.bits - m.object(address.origin).Address) & ir.Mask(m.program.PointerBits)
	return place{address.origin, int64(offset)}
}

func (m *machine) accessible(at place, size int, writes bool) bool {
	if at.instance == 0 || at.instance == device {
		return at.instance == device
	}
	if in := m.dynamic(at.instance); in != nil && !in.alive {
		return false
	}
	o := m.object(at.instance)
	return o.Storage != ir.Code && (!writes || !o.ReadOnly) && at.offset >= 0 && at.offset <= m.size(at.instance)-int64(size)
}

func (m *machine) extent(address value) value {
	at := m.resolve(address)
	if at.instance == 0 || at.instance == device {
		return value{}
	}
	o, size := m.object(at.instance), m.size(at.instance)
	if o.ReadOnly || o.Storage == ir.Code || at.offset < 0 || at.offset > size {
		return value{}
	}
	return value{bits: uint64(size - at.offset)}
}

func startsArbitrary(o *ir.Object) bool { return o.Arbitrary || hasInstances(o) }

// stored returns a byte as memory holds it: not set, if it has its initial value.
func (m *machine) stored(at place) (c cell) {
	if s := m.skipper; s != nil && m.dynamic(at.instance) == nil {
		where := s.address(at)
		if c = s.memory.get(where); s.draft != nil {
			s.draft.log = append(s.draft.log, access{where, c, false})
		}
	} else if found := m.memory.find(at); found != nil {
		c = *found
	}
	if !c.set && m.base != nil && m.dynamic(at.instance) == nil {
		return m.base.cell(at)
	}
	return c
}

func (m *machine) put(at place, c cell) {
	s := m.skipper
	if s == nil || m.dynamic(at.instance) != nil {
		*m.memory.edit(at) = c
		return
	}
	where := s.address(at)
	s.memory.set(where, c)
	if s.draft != nil {
		s.draft.log = append(s.draft.log, access{where, c, true})
	}
}

func (m *machine) cell(at place) cell {
	if c := m.stored(at); c.set {
		return c
	}
	if at.instance == device {
		return cell{bits: m.deviceByte(at).Reset}
	}
	if o := m.object(at.instance); !startsArbitrary(o) && at.offset < int64(len(o.Init)) {
		return cell{bits: o.Init[at.offset], origin: instanceID(o.Pointers[at.offset])}
	}
	return cell{}
}

// read returns what accessible bytes hold.
func (m *machine) read(at place, size int) value {
	var v value
	for i := size - 1; i >= 0; i-- {
		c := m.cell(m.shown(at.plus(i)))
		v = value{v.bits | uint64(c.bits)<<m.program.ByteShift(i, size), c.origin}
	}
	return v
}

// write puts v in accessible bytes, with no other effect.
func (m *machine) write(at place, size int, v value) {
	for i := range size {
		m.put(at.plus(i), cell{v.origin, uint8(v.bits >> m.program.ByteShift(i, size)), true, true})
	}
}

// preset makes v what the bytes held from the start.
func (m *machine) preset(at place, size int, v value) {
	for i := range size {
		m.put(at.plus(i), cell{v.origin, uint8(v.bits >> m.program.ByteShift(i, size)), true, false})
	}
}

func (m *machine) pointerSize() int { return (m.program.PointerBits + 7) / 8 }
