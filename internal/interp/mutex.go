package interp

import (
	"slices"

	"github.com/irqcheck/irqcheck/ir"
)

func (m *machine) isMutex(at place) bool { return m.accessible(at, ir.MutexSize, true) }

func (m *machine) owner(mutex place) value { return m.read(mutex.plus(ir.MutexOwner), m.pointerSize()) }

func (m *machine) owns(a *activation, mutex place) bool {
	return a.record.bits != 0 && same(m.owner(mutex), a.record)
}

func (m *machine) flag(mutex place, offset int) bool { return m.cell(mutex.plus(offset)).bits != 0 }

func (m *machine) adjust(mutex place, offset, by int) {
	at := mutex.plus(offset)
	m.write(at, 1, value{bits: uint64(int(m.cell(at).bits) + by)})
}

func (m *machine) available(a *activation, mutex place, shared bool) bool {
	if m.owner(mutex).bits != 0 {
		return m.owns(a, mutex) && m.flag(mutex, ir.MutexRecursive)
	}
	return shared || !m.flag(mutex, ir.MutexReaders)
}

func (m *machine) lock(a *activation, mutex place, shared bool) bool {
	switch {
	case !m.isMutex(mutex) || !m.available(a, mutex, shared):
		return false
	case m.owns(a, mutex):
		m.adjust(mutex, ir.MutexDepth, +1)
	case shared:
		m.adjust(mutex, ir.MutexReaders, +1)
	default:
		m.write(mutex.plus(ir.MutexOwner), m.pointerSize(), a.record)
	}
	if m.trace != nil {
		a.mutexes = append(a.mutexes, mutex)
		m.trace.protectionChanged()
	}
	return true
}

// unlock undoes one lock of a valid mutex.
func (m *machine) unlock(a *activation, mutex place) bool {
	switch owns := m.owns(a, mutex); {
	case owns && m.flag(mutex, ir.MutexDepth):
		m.adjust(mutex, ir.MutexDepth, -1)
	case owns:
		m.write(mutex.plus(ir.MutexOwner), m.pointerSize(), value{})
	case m.flag(mutex, ir.MutexReaders):
		m.adjust(mutex, ir.MutexReaders, -1)
	default:
		return false
	}
	if i := slices.Index(a.mutexes, mutex); i >= 0 {
		a.mutexes = slices.Delete(a.mutexes, i, i+1)
		m.trace.protectionChanged()
	}
	return true
}
