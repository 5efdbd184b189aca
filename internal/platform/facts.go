package platform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irqcheck/irqcheck/internal/config"
	"github.com/irqcheck/irqcheck/internal/suggest"
	"github.com/irqcheck/irqcheck/ir"
)

// applyFacts adds what the user states about variables and registers.
func (l *loader) applyFacts() error {
	for _, name := range l.config.Input {
		objects, err := l.variables("--input", name)
		if err != nil {
			return err
		}
		for _, id := range objects {
			l.program.Objects[id].Arbitrary = true
		}
	}
	for _, group := range l.config.Related {
		if err := l.relate(group); err != nil {
			return err
		}
	}
	for _, r := range l.config.Registers {
		if err := l.describeRegister(r); err != nil {
			return fmt.Errorf("register %s: %w", cmp.Or(r.Name, fmt.Sprintf("%#x", r.Address)), err)
		}
	}
	return nil
}

// variables returns the static variables of a name. One that no context can reach has no object.
func (l *loader) variables(setting, name string) ([]ir.ObjectID, error) {
	var found []ir.ObjectID
	var names []string
	for _, o := range l.program.Objects[ir.Device+1:] {
		if o.Storage != ir.Static {
			continue
		}
		if names = append(names, o.Name); o.Name == name {
			found = append(found, o.ID)
		}
	}
	if len(found) == 0 && !l.hasVariable(name) {
		return nil, fmt.Errorf("%s: the program has no global or static variable %s%s", setting, name, suggest.Hint(name, names))
	}
	return found, nil
}

func (l *loader) relate(group []string) error {
	var members []ir.ObjectID
	for _, name := range group {
		objects, err := l.variables("related", name)
		if err != nil {
			return err
		}
		members = append(members, objects...)
	}
	slices.Sort(members)
	members = slices.Compact(members)
	whole := func(id ir.ObjectID) ir.Span { return ir.Span{Object: id, To: l.program.Objects[id].Size} }
	for i, first := range members {
		for _, second := range members[i+1:] {
			if pair := [2]ir.Span{whole(first), whole(second)}; !slices.Contains(l.program.Related, pair) {
				l.program.Related = append(l.program.Related, pair)
			}
		}
	}
	return nil
}

func (l *loader) describeRegister(r config.Register) error {
	r.Address = l.target.RegisterAddress(r.Address)
	size := cmp.Or(r.Size, min(l.target.ABI.Int.Size, l.target.AtomicBytes))
	switch {
	case size < 1 || size > 8:
		return fmt.Errorf("size is %d, but must be from 1 to 8", size)
	case r.Address == 0 || r.Address > ir.Mask(l.program.PointerBits)-uint64(size-1):
		return fmt.Errorf("%#x is no address on %s", r.Address, l.target.Name)
	case (r.Driven|r.Stable|r.Reset)&^ir.Mask(8*size) != 0:
		return fmt.Errorf("some bits lie beyond its %d bytes", size)
	case r.Driven&r.Stable != 0:
		return fmt.Errorf("bits %#x are both driven and stable", r.Driven&r.Stable)
	}
	for i := range size {
		address, shift := r.Address+uint64(i), l.program.ByteShift(i, size)
		driven, stable := uint8(r.Driven>>shift), uint8(r.Stable>>shift)
		if _, gates := l.gateAt(address, driven); gates {
			return errors.New("an enable bit of the target cannot be driven")
		}
		b := l.program.Controller.Bytes[address]
		b.Name = cmp.Or(r.Name, b.Name)
		b.Driven, b.Control = b.Driven&^stable|driven, b.Control&^driven|stable
		b.Reset |= uint8(r.Reset >> shift)
		l.program.Controller.Bytes[address] = b
	}
	return nil
}
