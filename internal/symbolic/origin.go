package symbolic

import (
	"github.com/irqcheck/irqcheck/internal/term"
	"github.com/irqcheck/irqcheck/ir"
)

// Origin names an instance in one 64-bit term: its object, its serial number among the
// instances that one activation makes, and that activation. Static and assumed instances have
// serial number zero, and instances that no other activation can reach have activation zero.
type Origin uint64

const (
	// OriginBits is the width of an origin.
	OriginBits = 64
	// ActivationBits is the width of the number of an activation.
	ActivationBits = 16

	objectBits = 24
	serialBits = OriginBits - ActivationBits - objectBits
)

// NewOrigin packs the three parts of an origin.
func NewOrigin(object ir.ObjectID, serial, activation int) Origin {
	return Origin(object) | Origin(serial)<<objectBits | Origin(activation)<<(objectBits+serialBits)
}

// Object returns the object that the instance is of.
func (o Origin) Object() ir.ObjectID { return ir.ObjectID(uint64(o) & ir.Mask(objectBits)) }

// Serial returns the instance's number among those of its activation, from 1.
func (o Origin) Serial() int { return int(uint64(o) >> objectBits & ir.Mask(serialBits)) }

// Activation returns the number of the activation that made the instance.
func (o Origin) Activation() int { return int(o >> (objectBits + serialBits)) }

// Term returns the origin as a constant.
func (o Origin) Term(b *term.Builder) term.Term { return b.Const(OriginBits, uint64(o)) }

// IsOf reports whether origin names any instance of object.
func IsOf(b *term.Builder, origin term.Term, object ir.ObjectID) term.Term {
	return b.Eq(b.Extract(origin, 0, objectBits), b.Const(objectBits, uint64(object)))
}
