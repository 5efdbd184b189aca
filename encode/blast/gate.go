package blast

import "github.com/irqcheck/irqcheck/solver"

// wire is the output of a gate, doubled, plus one if it is negated.
type wire int32

// Gate 0 is the constant.
const (
	low  wire = 0
	high wire = 1
)

func (w wire) not() wire { return w ^ 1 }

func (w wire) gate() int { return int(w >> 1) }

type kind int32

const (
	inputGate kind = iota
	andGate
	xorGate
	muxGate      // in[0] ? in[1] : in[2]
	majorityGate // at least two of three
)

type shape struct {
	kind kind
	in   [3]wire
}

type gate struct {
	shape
	literal solver.Lit // 0 until the solver has the gate
	uses    int32      // by other gates
}

// circuit is a graph of gates in which no two have the same shape, and none a constant input.
type circuit struct {
	gates []gate
	slots []wire // open addressing over gates; the length is a power of two
}

func newCircuit() circuit {
	return circuit{gates: make([]gate, 1, 128), slots: make([]wire, 256)}
}

func (c *circuit) input() wire { return c.append(shape{}) }

func (c *circuit) append(s shape) wire {
	if len(c.gates) == cap(c.gates) {
		c.gates = append(make([]gate, 0, 2*len(c.gates)), c.gates...)
		c.slots = make([]wire, 2*cap(c.gates))
		for i := range c.gates {
			if g := &c.gates[i]; g.kind != inputGate {
				*c.slot(g.shape) = wire(2 * i)
			}
		}
	}
	c.gates = append(c.gates, gate{shape: s})
	return wire(2 * (len(c.gates) - 1))
}

// slot returns the place in the table that holds the gate of shape s, or is free for it.
func (c *circuit) slot(s shape) *wire {
	h := (uint64(s.in[0])<<32 | uint64(s.in[1])) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32 ^ uint64(s.in[2])<<3 ^ uint64(s.kind)) * 0xd6e8feb86659fd93 >> 32
	for mask := uint64(len(c.slots) - 1); ; h++ {
		if slot := &c.slots[h&mask]; *slot == low || c.gates[slot.gate()].shape == s {
			return slot
		}
	}
}

func (c *circuit) intern(k kind, x, y, z wire) wire {
	s := shape{k, [3]wire{x, y, z}}
	if w := *c.slot(s); w != low {
		return w
	}
	w := c.append(s)
	*c.slot(s) = w
	for _, in := range s.in {
		c.gates[in.gate()].uses++
	}
	return w
}

func (c *circuit) and(x, y wire) wire {
	x, y = min(x, y), max(x, y)
	switch x {
	case low, y.not():
		return low
	case high, y:
		return y
	}
	return c.intern(andGate, x, y, low)
}

func (c *circuit) or(x, y wire) wire { return c.and(x.not(), y.not()).not() }

func (c *circuit) xor(x, y wire) wire {
	negated := (x ^ y) & 1
	x, y = min(x, y)&^1, max(x, y)&^1
	switch x {
	case y:
		return negated
	case low:
		return y ^ negated
	}
	return c.intern(xorGate, x, y, low) ^ negated
}

func (c *circuit) mux(s, x, y wire) wire {
	if s&1 != 0 {
		s, x, y = s.not(), y, x
	}
	switch {
	case s == low || x == y:
		return y
	case x == high || x == s:
		return c.or(s, y)
	case x == low || x == s.not():
		return c.and(s.not(), y)
	case y == low || y == s:
		return c.and(s, x)
	case y == high || y == s.not():
		return c.or(s.not(), x)
	case x == y.not():
		return c.xor(s, y)
	}
	// A guarded toggle, which each bit of a guarded increment is, toggles by the guard as well.
	if change, ok := c.difference(x, y); ok {
		return c.xor(y, c.and(s, change))
	}
	if change, ok := c.difference(y, x); ok {
		return c.xor(x, c.and(s.not(), change))
	}
	negated := x & 1
	return c.intern(muxGate, s, x^negated, y^negated) ^ negated
}

// difference returns x xor y, if x is an xor gate on y.
func (c *circuit) difference(x, y wire) (wire, bool) {
	if g := &c.gates[x.gate()]; g.kind == xorGate {
		for i, in := range g.in[:2] {
			if in.gate() == y.gate() {
				return g.in[1-i] ^ (x^y)&1, true
			}
		}
	}
	return low, false
}

func (c *circuit) majority(x, y, z wire) wire {
	x, y, z = min(x, y, z), x^y^z^min(x, y, z)^max(x, y, z), max(x, y, z)
	switch {
	case x == y || y == z:
		return y
	case x == y.not():
		return z
	case y == z.not():
		return x
	case x == low:
		return c.and(y, z)
	case x == high:
		return c.or(y, z)
	}
	negated := x & 1
	return c.intern(majorityGate, x^negated, y^negated, z^negated) ^ negated
}
