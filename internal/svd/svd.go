// Package svd reads a chip's peripherals from its CMSIS-SVD file.
package svd

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irqcheck/irqcheck/internal/textfile"
	"github.com/irqcheck/irqcheck/ir"
	"github.com/irqcheck/irqcheck/target"
)

// number is a value in decimal, in hexadecimal after 0x, or in binary after #.
type number uint64

func (n *number) UnmarshalText(text []byte) error {
	digits, base := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(text))), "+"), 10
	if rest, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = rest, 16
	} else if rest, ok := strings.CutPrefix(digits, "#"); ok {
		digits, base = rest, 2
	}
	value, err := strconv.ParseUint(digits, base, 32)
	if *n = number(value); err != nil {
		return fmt.Errorf("%q is not a number of up to 32 bits", text)
	}
	return nil
}

// element is the device, a peripheral, a cluster, a register or a field. The format lets them share most of their parts.
type element struct {
	DerivedFrom string `xml:"derivedFrom,attr"`
	Name        string `xml:"name"`
	Description string `xml:"description"`
	Group       string `xml:"groupName"`
	Base        number `xml:"baseAddress"`
	Offset      number `xml:"addressOffset"`
	Size        number `xml:"size"`
	Dim         number `xml:"dim"`
	Increment   number `xml:"dimIncrement"`
	Modified    string `xml:"modifiedWriteValues"`
	BitOffset   number `xml:"bitOffset"`
	BitWidth    number `xml:"bitWidth"`
	LSB         number `xml:"lsb"`
	MSB         number `xml:"msb"`
	BitRange    string `xml:"bitRange"`
	Interrupts  []struct {
		Name  string `xml:"name"`
		Value int    `xml:"value"`
	} `xml:"interrupt"`
	Peripherals []element `xml:"peripherals>peripheral"`
	Registers   *element  `xml:"registers"`
	Plain       []element `xml:"register"`
	Clusters    []element `xml:"cluster"`
	Fields      []element `xml:"fields>field"`
}

// mostRegisters bounds what arrays in one peripheral may expand to.
const mostRegisters = 1 << 14

// Read returns the part that a file describes.
func Read(path string) (*target.Part, error) {
	text, err := textfile.Read(path, "")
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var device element
	if err = decoder.Decode(&device); err == nil && len(device.Peripherals) == 0 || errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s:1: not an SVD file: it has no <peripheral>", path)
	} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not XML: %s", path, syntax.Line, syntax.Msg)
	} else if line, _ := decoder.InputPos(); err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	part := &target.Part{From: filepath.Base(path), Raisers: map[int][]*target.Peripheral{}, Names: map[int]string{}}
	for _, e := range device.Peripherals {
		origin, err := e.origin(device.Peripherals)
		if err != nil {
			before, _, _ := strings.Cut(text, `derivedFrom="`+e.DerivedFrom+`"`)
			return nil, fmt.Errorf("%s:%d: %w", path, strings.Count(before, "\n")+1, err)
		}
		p := &target.Peripheral{Block: target.Block{Name: e.Name, From: uint64(e.Base), To: uint64(e.Base)}}
		p.Kind = strings.ToUpper(strings.TrimRight(cmp.Or(e.Group, origin.Group, e.Name), "0123456789"))
		for _, registers := range []*element{origin.Registers, e.Registers} {
			if registers != nil && e.Dim == 0 {
				addRegisters(p, registers, p.From, cmp.Or(e.Size, origin.Size, device.Size, 32))
			}
		}
		part.Peripherals = append(part.Peripherals, p)
		for _, i := range e.Interrupts {
			if !slices.Contains(part.Raisers[i.Value], p) {
				part.Raisers[i.Value], part.Names[i.Value] = append(part.Raisers[i.Value], p), strings.TrimSuffix(i.Name, "_IRQ")
			}
		}
	}
	part.CompleteShared()
	return part, nil
}

// origin returns the sibling from which an element takes what it lacks, or an empty one.
func (e *element) origin(siblings []element) (*element, error) {
	name := e.DerivedFrom
	for range siblings {
		i := slices.IndexFunc(siblings, func(s element) bool { return s.Name == name })
		if i < 0 {
			break
		}
		if name = siblings[i].DerivedFrom; name == "" || siblings[i].Registers != nil {
			return &siblings[i], nil
		}
	}
	if e.DerivedFrom == "" {
		return &element{}, nil
	}
	return &element{}, fmt.Errorf("%s is derived from %s, which is not described", e.Name, e.DerivedFrom)
}

func addRegisters(p *target.Peripheral, group *element, base uint64, size number) {
	for _, members := range [][]element{group.Plain, group.Clusters} {
		for _, e := range members {
			// One that derives from another peripheral's is left without fields.
			origin, _ := e.origin(members)
			bits := cmp.Or(e.Size, origin.Size, size)
			for i := uint64(0); i < uint64(max(e.Dim, 1)) && i < mostRegisters && len(p.Registers) < mostRegisters; i++ {
				address := base + uint64(e.Offset) + i*uint64(e.Increment)
				if len(e.Plain)+len(e.Clusters)+len(origin.Plain) > 0 {
					addRegisters(p, origin, address, bits)
					addRegisters(p, &e, address, bits)
					continue
				}
				r := e.register(origin, address, int(min(max(bits, 8), 32)/8))
				p.Registers, p.To = append(p.Registers, r), max(p.To, address+uint64(r.Size))
			}
		}
	}
}

var saysEnables = regexp.MustCompile(`(?i)interrupt\s+(enable|mask)|enables?\b.*\binterrupt`)

func (e *element) register(origin *element, address uint64, size int) target.PeripheralRegister {
	r := target.PeripheralRegister{Name: strings.NewReplacer("[%s]", "", "%s", "").Replace(e.Name), Address: address, Size: size}
	note := func(modified string, mask uint64) {
		switch modified {
		case "oneToClear":
			r.OneClears |= mask
		case "zeroToClear":
			r.ZeroClears |= mask
		}
	}
	fields := slices.Concat(origin.Fields, e.Fields)
	if len(fields) == 0 {
		note(e.Modified, ir.Mask(8*size))
	}
	for _, f := range fields {
		low, high := f.BitOffset+f.LSB, max(f.BitOffset+max(f.BitWidth, 1)-1, f.MSB)
		if f.BitRange != "" {
			_, _ = fmt.Sscanf(f.BitRange, "[%d:%d]", &high, &low) // a range that is none leaves bit 0
		}
		high += max(f.Dim, 1)*f.Increment - f.Increment
		mask := ir.Mask(int(min(high, 63))+1) >> low << low & ir.Mask(8*size)
		r.Fields = append(r.Fields, target.Field{Name: strings.ReplaceAll(f.Name, "%s", ""), Mask: mask, Enables: saysEnables.MatchString(f.Description)})
		note(cmp.Or(f.Modified, e.Modified), mask)
	}
	return r
}
