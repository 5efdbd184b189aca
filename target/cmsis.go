package target

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// A CMSIS device header has an enumerator NAME_IRQn for each line, a macro for each peripheral that casts its
// address to a struct, and often a macro KIND_REGISTER_FIELD for each field.

// eventWords are the parts of a line's name that tell apart the lines of one peripheral.
const eventWords = `UP|CC|BRK|TRG|COM|EV|ER|TX|RX\d?|SCE|LP|HP`

type cmsisReader struct {
	Header
	macros  []string
	members func(typedef string) []ir.Member
	part    *Part
	known   map[string]*Peripheral
}

// ReadCMSIS describes a part by its device header. lines has the enumerators, and members gives those of a struct.
func ReadCMSIS(h Header, lines map[string]int64, members func(typedef string) []ir.Member) *Part {
	part := &Part{From: h.Name(), Raisers: map[int][]*Peripheral{}, Names: map[int]string{}}
	r := cmsisReader{h, h.Macros(), members, part, map[string]*Peripheral{}}
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		line, stem := int(lines[name]), strings.TrimSuffix(name, "_IRQn")
		if _, twice := part.Names[line]; twice {
			delete(part.Raisers, line)
		} else if line >= 0 {
			part.Names[line], part.Raisers[line] = stem, r.raisers(stem)
		}
	}
	r.peripheral("EXTI")
	return part
}

// extiRange returns the inputs that a line such as EXTI9_5 serves.
func extiRange(line string) (first, last int, ok bool) {
	m := whole(`EXTI(\d\d?)(?:_(\d\d?))?`).FindStringSubmatch(line)
	if m == nil {
		return 0, 0, false
	}
	first, _ = strconv.Atoi(m[1])
	last, _ = strconv.Atoi(cmp.Or(m[2], m[1]))
	return min(first, last), max(first, last), max(first, last) < 32
}

// raisers returns the peripherals that a line is named after, or none unless they account for all of its name.
func (r *cmsisReader) raisers(line string) (found []*Peripheral) {
	if _, _, ok := extiRange(line); ok {
		line = "EXTI"
	}
	words, family, number := strings.Split(line, "_"), "", 0
	for len(words) > 0 {
		used := len(words)
		for used > 0 && r.peripheral(strings.Join(words[:used], "_")) == nil {
			used--
		}
		next, err := strconv.Atoi(words[0])
		switch name := strings.Join(words[:used], "_"); {
		case used > 0:
			found, family = append(found, r.peripheral(name)), strings.TrimRight(name, "0123456789")
			number, _ = strconv.Atoi(name[len(family):])
		case err == nil && found != nil && next > number && next < 64:
			// ADC1_2 and USART3_8 stand for a run of instances.
			for ; number < next; number++ {
				found = append(found, r.peripheral(family+strconv.Itoa(number+1)))
			}
		case found == nil || !whole(eventWords).MatchString(words[0]):
			return nil
		}
		words = words[max(used, 1):]
	}
	if slices.Contains(found, nil) {
		return nil
	}
	return found
}

// peripheral returns the one that a macro points to, or nil.
func (r *cmsisReader) peripheral(name string) *Peripheral {
	p, seen := r.known[name]
	for _, prefix := range []string{"", "NRF_", "LPC_"} {
		if _, defined := slices.BinarySearch(r.macros, prefix+name); !defined || seen || p != nil {
			continue
		}
		if typedef, address, ok := r.Cast(prefix + name); ok && typedef != "" {
			p = r.read(prefix+name, strings.TrimPrefix(typedef, prefix), address, r.members(typedef))
			r.part.Peripherals = append(r.part.Peripherals, p)
		}
	}
	r.known[name] = p
	return p
}

func (r *cmsisReader) read(name, typedef string, address uint64, members []ir.Member) *Peripheral {
	kind, _, _ := strings.Cut(strings.ToUpper(typedef), "_")
	p := &Peripheral{Block: Block{Name: name, From: address}, Kind: kind}
	if len(members) == 0 {
		p.To = address + BlockSize // no unit uses its type
	}
	for _, m := range members {
		register := PeripheralRegister{Name: m.Name, Address: address + uint64(m.Offset), Size: int(m.Shape.Size)}
		if p.To = register.Address + uint64(register.Size); m.Shape.Size > 4 || m.Shape.Kind == ir.Array || m.Name == "" {
			continue
		}
		// The registers of a DMA channel or stream have their own spellings.
		for _, spelling := range []string{m.Name, "Sx" + m.Name, m.Name + "1"} {
			if register.Fields == nil && (spelling == m.Name || strings.HasSuffix(kind, "DMA")) {
				register.Fields = r.fields(kind + "_" + spelling + "_")
			}
		}
		p.Registers = append(p.Registers, register)
	}
	return p
}

func (r *cmsisReader) fields(prefix string) (fields []Field) {
	first, _ := slices.BinarySearch(r.macros, prefix)
	for _, macro := range r.macros[first:] {
		name, ok := strings.CutPrefix(macro, prefix)
		if !ok {
			break
		}
		if strings.HasSuffix(name, "_Pos") || strings.HasSuffix(name, "_SHIFT") || strings.HasSuffix(name, "_WIDTH") {
			continue
		}
		name = strings.TrimSuffix(strings.TrimSuffix(name, "_Msk"), "_MASK")
		if _, mask, ok := r.Cast(macro); ok && !slices.Contains(fields, Field{Name: name, Mask: mask}) {
			fields = append(fields, Field{Name: name, Mask: mask})
		}
	}
	return fields
}
