package ir

import (
	"maps"
	"slices"
)

// Stores is the rule of a plain write.
func Stores(address uint64) Rule { return Rule{address, Covered(address), Written(address)} }

// OnesSetting is the rule by which each 1 that is written to port sets that bit of target.
func OnesSetting(port, target uint64) Rule { return Rule{target, Written(port), Number(0xff)} }

// OnesClearing is the rule by which each 1 that is written to port clears that bit of target.
func OnesClearing(port, target uint64) Rule { return Rule{target, Written(port), Number(0)} }

// Forces is the rule by which any write gives some bits their values.
func Forces(bits Bits) Rule {
	return Rule{bits.Address, Number(uint16(bits.Mask)), Number(uint16(bits.Value))}
}

// InPlace reports whether a rule of port can change only the bits that the write covers there.
func (r Rule) InPlace(port uint64) bool {
	return (r.Mask.Op == Store || r.Mask.Op == SetBits) && r.Mask.Address == port
}

// Addresses returns the addresses of the described device bytes, in order.
func (c *Controller) Addresses() []uint64 { return slices.Sorted(maps.Keys(c.Bytes)) }

// Within returns those of the sorted addresses that lie from one address up to, but without, another.
func Within(sorted []uint64, from, to uint64) []uint64 {
	first, _ := slices.BinarySearch(sorted, from)
	end, _ := slices.BinarySearch(sorted, to)
	return sorted[first:end]
}

// Shown returns the byte that a read of an address gives.
func (c *Controller) Shown(address uint64) uint64 {
	b := c.Bytes[address]
	if b.Effect != Plain {
		return b.Target
	}
	if b.Shows != 0 {
		return b.Shows
	}
	return address
}

// RulesAt returns the rules of a byte, which are none if a write just stores it.
func (c *Controller) RulesAt(address uint64) []Rule {
	switch b := c.Bytes[address]; b.Effect {
	case OnesSet:
		return []Rule{OnesSetting(address, b.Target)}
	case OnesClear:
		return []Rule{OnesClearing(address, b.Target)}
	default:
		return b.Rules
	}
}

// Targets returns the bytes that a write to an address can change.
func (c *Controller) Targets(address uint64) (targets []uint64) {
	for _, rule := range c.RulesAt(address) {
		if !slices.Contains(targets, rule.Target) {
			targets = append(targets, rule.Target)
		}
	}
	if targets == nil {
		return []uint64{address}
	}
	return targets
}

// Ports returns, for each byte, the described addresses at which a write can change it, in order.
func (c *Controller) Ports() map[uint64][]uint64 {
	ports := map[uint64][]uint64{}
	for _, address := range c.Addresses() {
		for _, target := range c.Targets(address) {
			ports[target] = append(ports[target], address)
		}
	}
	return ports
}

// IsStored reports whether a byte takes and shows what is written to it, whatever else that does.
func (c *Controller) IsStored(address uint64) bool {
	rules := c.RulesAt(address)
	stored := len(rules) == 0
	for _, r := range rules {
		if r.Target == address {
			stored = r.Mask.Op == SetBits && r.Mask.Address == address && r.Value.Op == Store && r.Value.Address == address
			if !stored {
				break
			}
		}
	}
	return stored && c.Shown(address) == address
}

// Controls reports whether a write to the device byte at address can change control bits.
func (c *Controller) Controls(address uint64) bool {
	rules := c.RulesAt(address)
	return len(rules) == 0 && c.Bytes[address].Control != 0 ||
		slices.ContainsFunc(rules, func(r Rule) bool { return c.Bytes[r.Target].Control != 0 })
}

// ByteShift returns the position of the lowest bit of byte number index in a value of size bytes.
func (p *Program) ByteShift(index, size int) int {
	if p.BigEndian {
		index = size - 1 - index
	}
	return 8 * index
}
